"""The evaluator as the worker holds it."""

from typing import TYPE_CHECKING, Any, Callable, NamedTuple, Optional

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]
else:
    Array = Any


class Subject(NamedTuple):
    task: str
    score: Callable[..., Any]
    decimals: Optional[int] = None
    version: str = ""
    name: str = ""


class CannotStart(Exception):
    """The message names the cause and what to do about it."""

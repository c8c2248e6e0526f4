"""The evaluator as the worker holds it."""

from typing import TYPE_CHECKING, Any, Callable, NamedTuple, Optional, Tuple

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


class Adapter(NamedTuple):
    repository: str
    """On GitHub."""
    load: Callable[[Any], Subject]
    """Takes the checkout's folder, or None for an installed package."""
    installable: bool = False
    supplied: Tuple[str, ...] = ()
    """Rules that the adapter applies: C1 for an evaluator that takes head sizes."""


class CannotStart(Exception):
    """The message names the cause and what to do about it."""

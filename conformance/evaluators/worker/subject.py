"""The evaluator as the worker holds it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, NamedTuple, Optional, Sequence, Tuple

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
    notes: Sequence[str] = ()
    supplied: Sequence[str] = ()


class Entry(NamedTuple):
    """A function by which discovery knows an adapter's layout, in any file of any checkout."""

    function: str
    load: Callable[[Path, Path], Subject]
    """Takes the checkout's folder and that file."""


class Adapter(NamedTuple):
    repository: str
    """On GitHub."""
    load: Callable[[Any], Subject]
    """Takes the checkout's folder, or None for an installed package."""
    installable: bool = False
    supplied: Tuple[str, ...] = ()
    """Rules that the adapter applies: C1 for an evaluator that takes head sizes."""
    entry: Optional[Entry] = None


class CannotStart(Exception):
    """The message names the cause and what to do about it."""

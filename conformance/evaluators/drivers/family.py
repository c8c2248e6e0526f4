"""What a driver is given, and what it gives back."""

from pathlib import Path
from typing import Any, Callable, Iterable, NamedTuple, Optional, Sequence

from .outline import Code


class Site(NamedTuple):
    """A scorer in its checkout."""

    root: Path
    path: Path
    code: Code


class Subject(NamedTuple):
    """The evaluator as the worker holds it."""

    task: str
    score: Callable[..., Any]
    """Takes `(gt, pred, head_box)` or `(groups)`, and returns a result as docs/check.md lays it out."""
    notes: Iterable[str] = ()
    """Sentences for the report. A driver may add to them during a call."""
    supplied: Sequence[str] = ()
    """Rules that the driver applies: C1 for a scorer that takes head sizes."""
    decimals: Optional[int] = None


class Family(NamedTuple):
    name: str
    sign: bytes
    """A pattern. Only a file that holds it is parsed."""
    recognises: Callable[[Code], bool]
    load: Optional[Callable[[Site], Subject]]
    task: Optional[str] = "single"
    """None if it may be either."""
    suffix: str = ".py"
    reads_labels: bool = False
    """Its label file fixes the order of the joints, so a wrong joint id cannot be an order of its own."""

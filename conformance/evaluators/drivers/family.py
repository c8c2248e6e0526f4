"""What a driver declares."""

from typing import Any, Callable, NamedTuple, Optional

from .outline import Code


class Family(NamedTuple):
    name: str
    sign: bytes
    """A pattern. Only a file that holds it is parsed."""
    recognises: Callable[[Code], bool]
    score: Optional[Callable[..., Any]]
    """Takes a `Caller`, then `gt, pred, head_box` or `groups`. Returns a result, as in docs/check.md."""
    task: Optional[str] = "single"
    """None if it may be either."""
    suffix: str = ".py"
    reads_labels: bool = False
    """Its label file fixes the order of the joints, so a wrong joint id cannot be an order of its own."""
    takes_sizes: Callable[[Code], bool] = lambda code: False
    """Whether the driver computes the head sizes for this scorer, which then gets no credit for C1."""

"""What the runner needs of an evaluator, wherever it runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from conformance._answers import Reply
from conformance._scenes import Scene, Task


@dataclass(frozen=True)
class Launch:
    """How to start an evaluator: the options that `mpii check` and `mpii fuzz` share."""

    task: Task | None = None
    source: Path | None = None
    python: Path | None = None
    timeout: float = 30.0
    """Seconds for one case."""


@dataclass(frozen=True)
class Identity:
    """What an evaluator declares about itself."""

    name: str
    tasks: tuple[Task, ...]
    version: str = ""
    decimals: int | None = None
    """Decimals of a percentage to which it rounds its results, if it does."""
    reads_files: bool = False
    """It reads official files, and so takes the `file` tier."""
    exact: bool = False
    """It is held to the last bit, and must raise where the toolkit does."""
    supplied: tuple[str, ...] = ()
    """Rules that its adapter applies for it, and for which it gets no credit."""


class Evaluator(Protocol):
    @property
    def identity(self) -> Identity: ...

    def ask(self, scenes: Sequence[Scene]) -> Iterator[Reply]:
        """One reply for each scene, in order. Whatever happens on one scene, the rest are asked."""

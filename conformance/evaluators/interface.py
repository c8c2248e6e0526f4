"""What the runner needs of an evaluator, wherever it runs."""

import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Protocol

from msgspec import Meta

from conformance.answers import Reply
from conformance.cases import Scene, row_count
from conformance.evaluators.finding import Scorer
from mpii_ref import InputError
from mpii_ref.inputs import Task, require_task

MAX_MESSAGE = 1000
_Label = Annotated[str, Meta(max_length=MAX_MESSAGE)]


@dataclass(frozen=True)
class Launch:
    """How to start an evaluator: the options that `mpii check` and `mpii fuzz` share."""

    task: Task | None = None
    source: Path | None = None
    python: Path | None = None
    timeout: float = 30.0
    """Seconds for one small case."""

    def __post_init__(self) -> None:
        require_task(self.task)
        if not 0 < self.timeout <= 86400:
            raise InputError(
                f"--timeout is in seconds. Give a number above 0 and up to 86400, not {self.timeout}."
            )

    @property
    def interpreter(self) -> str:
        if self.python is None:
            return sys.executable
        # Not resolved: a virtual environment's interpreter is a link out of it.
        if found := shutil.which(self.python.expanduser().absolute()) or shutil.which(self.python):
            return str(found)
        raise InputError(
            f"{self.python} is not a program: give --python an interpreter, such as venv/bin/python"
        )


class Clock:
    """The time allowed for a scene. It grows with the scene, and with how slow the evaluator has been."""

    _TIMED_ROWS, _SMALL_ROWS, _MARGIN = 16, 200, 4

    def __init__(self, timeout: float) -> None:
        self._timeout, self._seconds_per_row = timeout, 0.0

    def allowance(self, scene: Scene) -> float:
        rows = row_count(scene)
        expected = self._seconds_per_row * rows if rows > self._TIMED_ROWS else 0
        return max(self._timeout * max(1, rows / self._SMALL_ROWS), self._MARGIN * expected)

    @contextmanager
    def timing(self, scene: Scene) -> Iterator[None]:
        start = time.monotonic()
        yield
        if (rows := row_count(scene)) >= self._TIMED_ROWS:
            self._seconds_per_row = max(self._seconds_per_row, (time.monotonic() - start) / rows)


@dataclass(frozen=True)
class Identity:
    """What an evaluator declares about itself."""

    name: _Label
    tasks: Annotated[tuple[Task, ...], Meta(min_length=1)]
    version: _Label = ""
    decimals: Annotated[int, Meta(ge=0, le=15)] | None = None
    """Decimals of a percentage to which it rounds its results, if it does."""
    reads_files: bool = False
    """It reads official files, and so takes the `file` tier."""
    exact: bool = False
    """It is held to the last bit, and must raise where the toolkit does."""
    supplied: tuple[_Label, ...] = ()
    """Rules that its driver applies for it, and for which it gets no credit."""
    notes: tuple[str, ...] = ()
    """Sentences for the report, on how it was found and called."""
    checkout: Path | None = None
    """The folder of the user's that holds the scorer, as an absolute path."""
    scorer: Scorer | None = None


class Evaluator(Protocol):
    identity: Identity

    def ask(self, scenes: Sequence[Scene]) -> Iterator[Reply]:
        """One reply for each scene, in order. Whatever happens on one scene, the rest are asked."""

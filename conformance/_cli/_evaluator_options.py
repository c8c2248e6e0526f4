"""The options that `check` and `fuzz` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from conformance._scoring.choices import Task

if TYPE_CHECKING:
    from conformance._evaluators.interface import Launch

DEFAULT_TIMEOUT = 30.0

TaskOption = Annotated[Task | None, typer.Option(help="By default, each task that the evaluator scores.")]
SourceOption = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="A built-in evaluator's checkout, or an edited toolkit.")
]
PythonOption = Annotated[
    Path | None, typer.Option(metavar="PATH", help="The interpreter for the evaluator. It needs only NumPy.")
]
TimeoutOption = Annotated[float, typer.Option(metavar="SECONDS", help="The time allowed for one case.")]


def launch_from(task: Task | None, source: Path | None, python: Path | None, timeout: float) -> "Launch":
    from conformance._evaluators.interface import Launch
    from mpii_ref import InputError

    if not 0 < timeout <= 86400:
        raise InputError(f"--timeout is in seconds. Give a number above 0 and up to 86400, not {timeout}.")
    return Launch(task.value if task else None, source, python, timeout)


def split_commas(values: list[str] | None) -> list[str]:
    """The names in a repeatable option, each of whose values may be a list."""
    return [part.strip().lower() for value in values or [] for part in value.split(",")]

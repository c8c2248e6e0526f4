"""The options that `check` and `fuzz` share."""

from pathlib import Path
from typing import Annotated

import typer

from mpii_ref.inputs import Task

TaskOption = Annotated[Task | None, typer.Option(help="By default, each task that the evaluator scores.")]
SourceOption = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="A built-in evaluator's checkout, or an edited toolkit.")
]
PythonOption = Annotated[
    Path | None, typer.Option(metavar="PATH", help="The interpreter for the evaluator. It needs only NumPy.")
]
TimeoutOption = Annotated[
    float, typer.Option(metavar="SECONDS", help="The time allowed for a small case. Large ones get more.")
]


def split_commas(values: list[str] | None) -> list[str]:
    """The names in a repeatable option, each of whose values may be a list."""
    return [part.strip().lower() for value in values or [] for part in value.split(",")]

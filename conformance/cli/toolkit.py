"""`mpii toolkit`"""

from pathlib import Path
from typing import Annotated

import typer

from matlab_eval import toolkit
from matlab_eval.status import all_parts

command = typer.Typer(
    help="Set up the official toolkit for live runs. Everything else works without it.", no_args_is_help=True
)


@command.command()
def add(source: Annotated[Path, typer.Argument(metavar="ZIP_OR_FOLDER")]) -> None:
    """Verify your copy of the toolkit by hash, and keep it in the cache folder (or in MPII_TOOLKIT)."""

    print(f"Verified, and kept in {toolkit.add(source)}")


@command.command()
def status() -> None:
    """Say what was found of Octave and the toolkit, and how to get what is missing."""

    parts = all_parts()
    for part in parts:
        print(f"{part.name:8} {'found' if part.found else 'missing':8} {part.detail}")
    ready = all(part.found for part in parts)
    print(
        "Live runs are ready." if ready else "Live runs need all three. Everything else works without them."
    )

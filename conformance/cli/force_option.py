"""The option that every command which writes a file shares."""

from typing import Annotated

import typer

ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace a file that would otherwise be kept, but never an input.")
]

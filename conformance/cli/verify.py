"""`mpii verify`"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options
from conformance.text import json_text
from conformance.verifying import Verification, exit_status, show, subject_text, verify
from mpii_ref import InputError

_SUBJECT = "After --, the evaluation command. Or else a log, a table, - for standard input, or a kept record."


def command(
    words: Annotated[list[str] | None, typer.Argument(metavar="FILE | -- COMMAND...", help=_SUBJECT)] = None,
    truth: Annotated[
        Path | None, typer.Option(metavar="GT", help="The labels, if the run opens none that we know.")
    ] = None,
    data: Annotated[
        tuple[Path, Path] | None, typer.Option(metavar="GT PRED", help="Judge FILE by these files.")
    ] = None,
    origin: Annotated[
        int | None,
        typer.Option(metavar="0|1", help="For --data: the number of the predictions' first pixel."),
    ] = None,
    outputs: options.Outputs = None,
    as_json: options.Json = False,
    markdown: options.Markdown = None,
    html: options.Html = None,
    force: options.Force = False,
) -> None:
    """Say whether the numbers that a command prints, or those in a log or a table, are the official ones.

    Exit status: 1 if a number is off, or else 2 if a Total could not be judged or the command failed.
    With --json, the command's own output goes to standard error.
    """
    is_command = "--" in sys.argv
    if not words or (len(words) > 1 and not is_command):
        raise InputError("give one file, or put -- before the command: mpii verify -- python test.py")
    subject = words if is_command else Path(words[0])
    rows: Sequence[Verification] = ()
    with os.fdopen(os.dup(1), "w") as output:
        if as_json:
            os.dup2(2, 1)  # The command's own output must not get into the JSON.
        try:
            rows = verify(
                subject,
                truth=truth,
                data=data,
                origin=origin,
                output=options.split_commas(outputs),
                markdown=markdown,
                html=html,
                force=force,
            )
        finally:
            if as_json:
                print(json_text(rows), file=output)
    if not as_json:
        show(subject_text(subject), rows)
    raise typer.Exit(exit_status(rows, narrowed=bool(outputs)))

"""`mpii verify`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from conformance.cli.evaluator_options import split_commas
from conformance.cli.force_option import ForceOption
from conformance.verifying import Request, exit_status, show, verified
from mpii_ref import InputError

_SUBJECT = "After --, the evaluation command. Or else a log, a table, - for standard input, or a kept record."


def command(
    words: Annotated[list[str] | None, typer.Argument(metavar="FILE | -- COMMAND...", help=_SUBJECT)] = None,
    truth: Annotated[
        Path | None, typer.Option(metavar="GT", help="The labels, if the run opens none that we know.")
    ] = None,
    data: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="GT PRED", help="Judge FILE against these predictions."),
    ] = None,
    origin: Annotated[
        int | None,
        typer.Option(metavar="0|1", help="For --data: the number of the predictions' first pixel."),
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option(
            "--output", metavar="NAME", help="Only this output: total, head, at.0.1, ... Repeatable."
        ),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON. The command's own output goes to standard error.")
    ] = False,
    markdown: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write Markdown.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page.")] = None,
    force: ForceOption = False,
) -> None:
    """Say whether the numbers that a command prints, or those in a log or a table, are the official ones.

    Exit status: 1 if a number is off, or else 2 if a Total could not be judged or the command failed.
    """
    is_command = "--" in sys.argv
    if not words or (len(words) > 1 and not is_command):
        raise InputError("give one file, or put -- before the command: mpii verify -- python test.py")
    request = Request(
        command=words if is_command else (),
        file=None if is_command else Path(words[0]),
        truth=truth,
        data=data,
        origin=origin,
        outputs=split_commas(outputs) or (),
        markdown=markdown,
        html=html,
        force=force,
        output_to_stderr=as_json,
    )
    rows = []
    try:
        rows = verified(request)
    finally:
        if as_json:
            print(f"[{', '.join(row.to_json() for row in rows)}]")
    if not as_json:
        show(request.subject, rows)
    raise typer.Exit(exit_status(rows, narrowed=bool(outputs)))

"""`mpii fuzz`"""

import math
import shlex
import signal
from pathlib import Path
from typing import Annotated

import typer

from conformance.api import own_files
from conformance.cli import options
from conformance.evaluators import Launch, open_command, open_evaluator
from conformance.fuzz import Bound, Fuzzing, unused_name
from conformance.selection import Selection
from mpii_ref import InputError
from mpii_ref.io import require_writable

_DEFAULT_COUNT = 1000


def command(
    evaluator: Annotated[str | None, typer.Argument(metavar="EVALUATOR", help="As for mpii check.")] = None,
    program: Annotated[
        str | None,
        typer.Option("--exec", metavar="COMMAND", help="A program that speaks the evaluator protocol."),
    ] = None,
    task: options.OneTask = None,
    source: options.Source = None,
    python: options.Python = None,
    timeout: options.Timeout = Launch.timeout,
    tiers: options.Tiers = None,
    outputs: options.Outputs = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same scenes.")] = 0,
    count: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help=f"Scenes to try. Default: {_DEFAULT_COUNT}, or no limit with --seconds."
        ),
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="N", help="Stop searching after this time.")
    ] = None,
    live: Annotated[bool, typer.Option("--live", help="Compare with the toolkit in Octave.")] = False,
    skip_known: Annotated[
        bool,
        typer.Option("--skip-known", help="Diagnose first, and look past what those deviations reproduce."),
    ] = False,
    save: Annotated[Path | None, options.file("Where to save a finding. Default: fuzz-case.json.")] = None,
    force: options.Force = False,
) -> None:
    """Search for a scene on which an evaluator disagrees with the reference, shrink it, and save it."""

    if (evaluator is None) == (program is None):
        raise InputError("give one evaluator: a name, file.py:function, module:function or --exec COMMAND.")
    if evaluator == "reference" and not live:
        raise InputError("the reference would be compared with itself. Add --live, to run the toolkit.")
    if seconds is not None and not seconds > 0:
        raise InputError(f"--seconds must be above 0, not {seconds:g}.")
    inputs = own_files([evaluator] if evaluator else [], [program] if program else [])
    require_writable(save or unused_name(), inputs, force=force)
    launch = Launch(task, source, python, timeout)
    bound = Bound(count or (math.inf if seconds else _DEFAULT_COUNT), seconds or math.inf)
    selection = Selection(options.split_commas(tiers), options.split_commas(outputs))
    opening = open_command(program or "", launch) if evaluator is None else open_evaluator(evaluator, launch)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Hypothesis would shrink a SystemExit.
    if saved := Fuzzing(selection, seed, bound, live, skip_known, save).run(opening):
        words = ["--exec", program or ""] if evaluator is None else [evaluator]
        patience = None if timeout == Launch.timeout else timeout
        given = {"--task": launch.task, "--source": source, "--python": python, "--timeout": patience}
        words += [word for flag, value in given.items() if value for word in (flag, str(value))]
        print(f"Saved. Replay it with: mpii check {shlex.join([*words, '--cases', str(saved)])}")
        raise typer.Exit(1)

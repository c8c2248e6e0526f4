"""`mpii fuzz`"""

import itertools
import math
import os
import shlex
import signal
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from conformance.api import own_files
from conformance.cases import TIERS, Case, MultiScene, SingleScene, cases_text
from conformance.checking import check_cases
from conformance.cli import options
from conformance.diagnosis import Finding
from conformance.evaluators import Evaluator, Launch, open_command, open_evaluator
from conformance.fuzz import Search
from conformance.reports import case_result, outcome
from conformance.selection import Selection
from conformance.terminal import progress_bar
from matlab_eval import Oracle
from mpii_ref.errors import InputError, counted
from mpii_ref.io import require_writable, write_text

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
    require_writable(save or _unused_name(), inputs, force=force)
    launch = Launch(task, source, python, timeout)
    most = count or (math.inf if seconds else _DEFAULT_COUNT)
    selection = Selection(options.split_commas(tiers), options.split_commas(outputs))
    opening = open_command(program or "", launch) if evaluator is None else open_evaluator(evaluator, launch)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Hypothesis would shrink a SystemExit.
    with Oracle() if live else nullcontext() as oracle, opening as opened:
        name = opened.identity.name
        selection.cases_for(opened.identity)  # Refuses a tier that the evaluator cannot take.
        known = _diagnose(opened) if skip_known else []
        with progress_bar(f"Fuzzing {name}") as show:
            search = Search(opened, oracle, selection.wanted, known, most, seconds or math.inf, show)
            search.run(selection.tiers or TIERS, seed)

    rival = "toolkit" if live else "reference"
    skipped = f", {search.skipped:,} with known deviations" if known else ""
    tally = f"{counted(search.tried, 'scene')} (seed {seed}, {search.unjudged:,} not judged{skipped})"
    if not search.finding:
        print(f"{name}: {'no new' if known else 'no'} disagreement with the {rival} in {tally}.")
        return
    case = search.finding.case
    print(f"{name} disagrees with the {rival}, after {tally}.")
    print(f"Shrunk to {case.id}, tier {case.tier}, with {_extent(case)}:")
    print(f"  {outcome(case_result(search.finding), most=4)}")
    why = f"Found by mpii fuzz with seed {seed}: {name} disagrees with the {rival}."
    save = save or _unused_name()
    write_text(save, cases_text([replace(case, why=why)]))

    words = ["--exec", program or ""] if evaluator is None else [evaluator]
    patience = None if timeout == Launch.timeout else timeout
    given = {"--task": launch.task, "--source": source, "--python": python, "--timeout": patience}
    words += [word for flag, value in given.items() if value for word in (flag, str(value))]
    print(f"Saved. Replay it with: mpii check {shlex.join([*words, '--cases', str(save)])}")
    raise typer.Exit(1)


def _diagnose(evaluator: Evaluator) -> list[Finding]:
    """From the whole corpus: the more evidence, the surer the diagnosis."""
    result = check_cases(evaluator, Selection().cases_for(evaluator.identity))
    ids = dict.fromkeys(finding.concrete.deviation.id for finding in result.findings)
    print(f"Looking past: {', '.join(ids) or 'nothing, since no deviation was diagnosed'}.", flush=True)
    return result.findings


def _extent(case: Case) -> str:
    scene, points = case.scene, counted(case.size, "point")
    if isinstance(scene, SingleScene):
        return f"{counted(len(scene.gt), 'person', 'people')} and {points}"
    if not isinstance(scene, MultiScene):
        return points
    people, poses = (sum(len(group[side]) for group in scene.groups) for side in ("gt", "pred"))
    parts = counted(len(scene.groups), "group"), counted(people, "person", "people"), counted(poses, "pose")
    return f"{', '.join(parts)} and {points}"


def _unused_name() -> Path:
    names = (f"fuzz-case-{count}.json" if count > 1 else "fuzz-case.json" for count in itertools.count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))

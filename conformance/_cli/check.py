"""`mpii check`"""

from pathlib import Path
from typing import Annotated

import typer

from conformance._cli._evaluator_options import (
    DEFAULT_TIMEOUT,
    PythonOption,
    SourceOption,
    TaskOption,
    TimeoutOption,
    launch_from,
    split_commas,
)
from conformance._cli._file_options import GroupsOption, OriginOption

_EVALUATORS = (
    "file.py:function, module:function, or a built-in name: reference, toolkit, mmeval, mmpose, hrnet, "
    "simplebaseline, paddledetection, vitpose, bearpaw, princeton-vl, poseval, pytorch-ppn."
)


def _several(flag: str, metavar: str, help_: str) -> object:
    return typer.Option(flag, metavar=metavar, help=f"{help_} Repeatable.")


def _file(help_: str) -> object:
    return typer.Option(metavar="FILE", help=help_)


def command(
    evaluators: Annotated[list[str] | None, typer.Argument(metavar="EVALUATOR...", help=_EVALUATORS)] = None,
    commands: Annotated[
        list[str] | None, _several("--exec", "COMMAND", "A program that speaks the evaluator protocol.")
    ] = None,
    task: TaskOption = None,
    source: SourceOption = None,
    python: PythonOption = None,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    tiers: Annotated[list[str] | None, _several("--tier", "TIER", "Only core, edge or file.")] = None,
    outputs: Annotated[
        list[str] | None, _several("--output", "NAME", "Only this output: total, head, columns, at.0.1, ...")
    ] = None,
    patterns: Annotated[
        list[str] | None, _several("--case", "ID", "Only this case, or those like 'single/head/*'.")
    ] = None,
    case_files: Annotated[
        list[Path] | None, _several("--cases", "FILE", "Run saved cases, as from mpii fuzz.")
    ] = None,
    baseline: Annotated[
        Path | None, _file("Exit 0 unless something has changed since this baseline.")
    ] = None,
    update: Annotated[bool, typer.Option("--update", help="Write the baseline.")] = False,
    data: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="GT PRED...", help="Measure costs on your files. Several are also ranked."),
    ] = None,
    groups: GroupsOption = None,
    subset: Annotated[Path | None, _file("For --data: pick people out of RELEASE, as valid.h5 does.")] = None,
    origin: OriginOption = 1,
    details: Annotated[bool, typer.Option("--details", help="Show every cause and failing case.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    html: Annotated[Path | None, _file("Also write a page with drawings.")] = None,
    markdown: Annotated[Path | None, _file("Also write Markdown.")] = None,
    junit: Annotated[Path | None, _file("Also write JUnit XML.")] = None,
) -> None:
    """Check evaluators against the toolkit's answers, and say why they differ."""
    from conformance._checking import Checking, DataFiles
    from conformance._evaluators import open_command, open_evaluator
    from conformance._reports.output import publish
    from conformance._scoring.outputs import require_writable
    from conformance._selection import Selection
    from mpii_ref import InputError

    # An option takes a fixed number of values, so further prediction files arrive among the arguments.
    more = [each for each in evaluators or [] if data and Path(each).suffix and ":" not in each]
    specs = [each for each in evaluators or [] if each not in more]
    if not specs and not commands:
        raise InputError(f"name an evaluator: {_EVALUATORS} For another language, give --exec COMMAND.")
    if source and len(specs) + len(commands or []) > 1:
        raise InputError("--source is for one evaluator. For several, set MPII_SOURCE_<NAME> for each.")
    if update and not baseline:
        raise InputError("--update writes a baseline. Name its file with --baseline FILE.")
    if not data and (groups or subset or origin != 1):
        raise InputError(
            "--groups, --subset and --origin describe the files of --data GT PRED. Give that too."
        )
    files = DataFiles(data[0], [data[1], *map(Path, more)], groups, subset, origin) if data else None
    reports = {"html": html, "markdown": markdown, "junit": junit}
    written = [path for path in (*reports.values(), baseline if update else None) if path]
    if len({path.resolve() for path in written}) < len(written):
        raise InputError("two outputs have the same file. Give each its own.")
    own_code = [Path(spec.rpartition(":")[0]) for spec in specs if ":" in spec]
    read = [*(data or ()), *map(Path, more), groups, subset, *(case_files or []), *own_code]
    for path in written:
        require_writable(path, read if path is baseline else [*read, baseline])

    launch = launch_from(task, source, python, timeout)
    selection = Selection(split_commas(tiers), split_commas(outputs), patterns or [], case_files or [])
    openings = [open_evaluator(spec, launch) for spec in specs]
    openings += [open_command(each, launch) for each in commands or []]
    results = Checking(selection, launch.task, files, baseline, update).run(openings)
    publish(results, reports, as_json, details)
    raise typer.Exit(0 if all(report.accepted for report, _ in results) else 1)

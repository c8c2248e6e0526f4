"""`mpii check`"""

from pathlib import Path
from typing import Annotated

import typer

from conformance.api import check_each
from conformance.cases import TIERS
from conformance.cli.evaluator_options import (
    PythonOption,
    SourceOption,
    TaskOption,
    TimeoutOption,
    split_commas,
)
from conformance.cli.file_options import GroupsOption, OriginOption
from conformance.cli.force_option import ForceOption
from conformance.evaluators import BUILTIN_NAMES, Launch, dry_run
from conformance.options import Options
from conformance.reports import print_reports
from mpii_ref import InputError

_EVALUATORS = (
    "A repository's folder, a source file, file.py:function, module:function, "
    f"or a built-in name: {', '.join(BUILTIN_NAMES)}."
)


def _several(flag: str, metavar: str, help_: str) -> object:
    return typer.Option(flag, metavar=metavar, help=f"{help_} Repeatable.")


def _file(help_: str) -> object:
    return typer.Option(metavar="FILE", help=help_)


def _is_data_file(argument: str) -> bool:
    path = Path(argument)
    return path.suffix not in ("", ".py", ".m") and ":" not in argument and not path.is_dir()


def command(
    evaluators: Annotated[list[str] | None, typer.Argument(metavar="EVALUATOR...", help=_EVALUATORS)] = None,
    commands: Annotated[
        list[str] | None, _several("--exec", "COMMAND", "A program that speaks the evaluator protocol.")
    ] = None,
    task: TaskOption = None,
    source: SourceOption = None,
    python: PythonOption = None,
    timeout: TimeoutOption = Launch.timeout,
    tiers: Annotated[list[str] | None, _several("--tier", "TIER", f"Only one of {', '.join(TIERS)}.")] = None,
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
    only_show: Annotated[
        bool, typer.Option("--dry-run", help="Show what would run, and run nothing.")
    ] = False,
    details: Annotated[bool, typer.Option("--details", help="Show every cause and failing case.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    html: Annotated[Path | None, _file("Also write a page with drawings.")] = None,
    markdown: Annotated[Path | None, _file("Also write Markdown.")] = None,
    junit: Annotated[Path | None, _file("Also write JUnit XML.")] = None,
    patch: Annotated[Path | None, _file("Write a diff that mends the known causes, for git apply.")] = None,
    force: ForceOption = False,
) -> None:
    """Check evaluators against the toolkit's answers, and say why they differ.

    This runs the evaluator's code. It cannot change your files, but check only code that you trust.
    """

    # An option takes a fixed number of values, so further prediction files arrive among the arguments.
    more = [each for each in evaluators or [] if data and _is_data_file(each)]
    specs = [each for each in evaluators or [] if each not in more]
    if not specs and not commands:
        raise InputError(f"name an evaluator: {_EVALUATORS} For another language, give --exec COMMAND.")
    if only_show:
        lines = [dry_run(each, Launch(task, source, python, timeout)) for each in specs]
        print("\n".join([*lines, *(f"would run: {each}" for each in commands or [])]))
        return
    options = Options(
        task=task,
        source=source,
        python=python,
        timeout=timeout,
        tier=split_commas(tiers),
        output=split_commas(outputs),
        case=patterns,
        cases=case_files or None,
        baseline=baseline,
        update=update,
        data=[*data, *more] if data else None,
        groups=groups,
        subset=subset,
        origin=origin,
        html=html,
        markdown=markdown,
        junit=junit,
        patch=patch,
        force=force,
    )
    reports = check_each(specs, commands or [], options)
    print_reports(reports, as_json, details)
    raise typer.Exit(0 if all(report.accepted for report in reports) else 1)

"""`mpii check`"""

from pathlib import Path
from typing import Annotated

import typer

from conformance.api import check_each
from conformance.cli import options
from conformance.evaluators import BUILTIN_NAMES, Launch, dry_run
from conformance.options import Options
from conformance.reports import print_reports
from conformance.text import json_text
from mpii_ref import InputError

_EVALUATORS = (
    "A repository's folder, a source file, file.py:function, module:function, "
    f"or a built-in name: {', '.join(BUILTIN_NAMES)}."
)


def _is_data_file(argument: str) -> bool:
    path = Path(argument)
    return path.suffix not in ("", ".py", ".m") and ":" not in argument and not path.is_dir()


def command(
    evaluators: Annotated[list[str] | None, typer.Argument(metavar="EVALUATOR...", help=_EVALUATORS)] = None,
    commands: Annotated[
        list[str] | None,
        options.several("--exec", "COMMAND", "A program that speaks the evaluator protocol."),
    ] = None,
    task: options.OneTask = None,
    source: options.Source = None,
    python: options.Python = None,
    timeout: options.Timeout = Launch.timeout,
    tiers: options.Tiers = None,
    outputs: options.Outputs = None,
    patterns: Annotated[
        list[str] | None, options.several("--case", "ID", "Only this case, or those like 'single/head/*'.")
    ] = None,
    case_files: Annotated[
        list[Path] | None, options.several("--cases", "FILE", "Run saved cases, as from mpii fuzz.")
    ] = None,
    baseline: Annotated[
        Path | None, options.file("Exit 0 unless something has changed since this baseline.")
    ] = None,
    update: Annotated[bool, typer.Option("--update", help="Write the baseline.")] = False,
    data: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="GT PRED...", help="Measure costs on your files. Several are also ranked."),
    ] = None,
    groups: options.Groups = None,
    subset: options.Subset = None,
    origin: options.Origin = 1,
    only_show: Annotated[
        bool, typer.Option("--dry-run", help="Show what would run, and run nothing.")
    ] = False,
    details: Annotated[bool, typer.Option("--details", help="Show every cause and failing case.")] = False,
    as_json: options.Json = False,
    html: options.Html = None,
    markdown: options.Markdown = None,
    junit: Annotated[Path | None, options.file("Also write JUnit XML.")] = None,
    patch: Annotated[
        Path | None, options.file("Write a diff that mends the known causes, for git apply.")
    ] = None,
    force: options.Force = False,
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
    given = Options(
        task=task,
        source=source,
        python=python,
        timeout=timeout,
        tier=options.split_commas(tiers),
        output=options.split_commas(outputs),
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
    reports = check_each(specs, commands or [], given)
    if as_json:
        print(json_text(reports))
    else:
        print_reports(reports, details)
    raise typer.Exit(0 if all(report.accepted for report in reports) else 1)

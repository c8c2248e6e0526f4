"""`mpii score`"""

from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from conformance.cli import options
from conformance.scoring import (
    BREAKDOWNS,
    METRICS,
    TABLE_FORMATS,
    Settings,
    render_json,
    score_files,
    with_intervals,
)
from conformance.terminal import note, show_problems, show_progress
from conformance.text import method_names
from mpii_ref import InputError
from mpii_ref.io import load_truth

if TYPE_CHECKING:
    Breakdown = Enum
    MetricName = str
    TableFormat = str
else:  # Typer lists the members of a Literal in the help, and these come from the registries.
    MetricName, TableFormat = Literal[tuple(METRICS)], Literal[tuple(TABLE_FORMATS)]
    # Typer has no list of Literals.
    Breakdown = Enum("Breakdown", {name: name for name in BREAKDOWNS}, type=str)


def command(
    gt: options.Truth,
    pred: Annotated[list[Path], typer.Argument(metavar="PRED", help="Predictions, one file a method.")],
    task: options.Task = "single",
    groups: options.Groups = None,
    split: options.Split = None,
    subset: options.Subset = None,
    labels: options.Labels = None,
    origin: options.Origin = 1,
    joints: options.Joints = None,
    metric: Annotated[
        MetricName | None, typer.Option(help="A paper's metric in place of the toolkit's pckh.")
    ] = None,
    threshold: Annotated[
        list[float] | None,
        typer.Option(
            metavar="X", help="By default 0.5, or 0.2 for pck-box and pck-torso. Repeat it for more Totals."
        ),
    ] = None,
    evaluators: Annotated[
        list[str] | None, options.several("--as", "EVALUATOR", "Add the row that this evaluator gives.")
    ] = None,
    source: options.Source = None,
    python: options.Python = None,
    by: Annotated[list[Breakdown] | None, typer.Option(help="Add a row for each subset. Repeatable.")] = None,
    worst: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="List the N people who are predicted worst.")
    ] = None,
    bootstrap: Annotated[
        bool,
        typer.Option(
            "--bootstrap",
            help="Give 95% intervals: for each difference from the first file, and each row of --by.",
        ),
    ] = False,
    name: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A method's name. Give it once for each file.")
    ] = None,
    form: Annotated[TableFormat, typer.Option("--format", help="The table's format.")] = "text",
    digits: Annotated[
        int,
        typer.Option(metavar="N", min=0, max=12, help="The table's decimals. CSV and JSON are unrounded."),
    ] = 1,
    as_json: options.Json = False,
    plots: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write the plots there.")] = None,
    plot_format: Annotated[Literal["png", "pdf", "svg"], typer.Option(help="The plots' format.")] = "png",
    force: options.Force = False,
    min_total: Annotated[
        float | None, typer.Option(metavar="X", help="Exit 1 if a Total is below X percent, or NaN.")
    ] = None,
) -> None:
    """Compute the official numbers for prediction files."""
    if as_json and form != "text":
        raise InputError("--json and --format both choose the output. Give one of them.")
    if bootstrap and len(pred) < 2 and not by:
        raise InputError(
            "--bootstrap compares methods or subsets. Give at least two prediction files, or --by."
        )
    if worst and form in ("csv", "latex"):
        raise InputError(f"--format {form} holds one table. For --worst, use text, markdown or --json.")
    if evaluators and metric not in (None, "pckh"):
        raise InputError("--as gives what an evaluator reports for PCKh or mAP. Leave --metric out.")
    if (source or python) and not evaluators:
        raise InputError("--source and --python say how to run an evaluator. Name one with --as.")
    if min_total is not None and not 0 <= min_total <= 100:
        raise InputError(f"--min-total is in percent. Give a number from 0 to 100, not {min_total}.")
    thresholds = list(dict.fromkeys(threshold or []))
    breakdowns = [each.value for each in dict.fromkeys(by or [])]
    settings = Settings(task, split, origin, options.joint_ids(joints), metric, thresholds, breakdowns, worst)
    names = method_names(pred, name or [])

    truth = load_truth(gt, labels=labels, subset=subset, groups=groups, progress=show_progress)
    scores = score_files(truth, pred, names, settings)
    if bootstrap:
        scores = with_intervals(scores)
    if evaluators:
        from conformance.scoring.conventions import with_conventions

        scores = with_conventions(scores, list(dict.fromkeys(evaluators)), task, source, python)
    if plots:
        from conformance.scoring.plots import write_plots

        write_plots(scores, plots, plot_format, [gt, *pred, groups, subset, labels], force)

    show_problems(
        labels or gt, dict.fromkeys(problem for score in scores for problem in score.truth_problems)
    )
    for score in scores:
        show_problems(score.file, score.problems)
    print(render_json(scores) if as_json else TABLE_FORMATS[form](scores, digits))
    # A Total of NaN is not enough either.
    low = [each for each in scores if min_total is not None and not each.whole.result.total >= min_total]
    for each in low:
        note(f"failed: {each.name} has Total {each.whole.result.total}, and --min-total is {min_total}")
    raise typer.Exit(1 if low else 0)

"""`mpii score`"""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from conformance.cli.file_options import GroupsOption, OriginOption, TaskOption
from conformance.scoring import (
    METRICS,
    TABLE_FORMATS,
    By,
    Score,
    Settings,
    render,
    render_json,
    score_file,
    with_differences,
)
from conformance.terminal import show_problems, show_progress
from conformance.text import method_names
from mpii_ref import InputError
from mpii_ref.errors import printable
from mpii_ref.io import Split, read_truth

if TYPE_CHECKING:
    MetricName = str
    TableFormat = str
else:  # Typer lists the members of a Literal in the help, and these come from the registries.
    MetricName, TableFormat = Literal[tuple(METRICS)], Literal[tuple(TABLE_FORMATS)]


def command(
    gt: Annotated[Path, typer.Argument(metavar="GT", help="Ground truth, in any of the usual formats.")],
    pred: Annotated[list[Path], typer.Argument(metavar="PRED", help="Predictions, one file a method.")],
    task: TaskOption = "single",
    groups: GroupsOption = None,
    split: Annotated[
        Split | None, typer.Option(help="RELEASE's split. By default, the one that the predictions fit.")
    ] = None,
    subset: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Pick people out of RELEASE, as valid.h5 lists them.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An annolist with test labels, to go with RELEASE.")
    ] = None,
    origin: OriginOption = 1,
    metric: Annotated[
        MetricName | None, typer.Option(help="A paper's metric in place of the toolkit's pckh.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="X", help="By default 0.5, or 0.2 for pck-box and pck-torso.")
    ] = None,
    by: Annotated[By | None, typer.Option(help="Add a row for each subset.")] = None,
    bootstrap: Annotated[
        bool, typer.Option("--bootstrap", help="Give a 95% interval for each difference from the first file.")
    ] = False,
    name: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A method's name. Give it once for each file.")
    ] = None,
    form: Annotated[TableFormat, typer.Option("--format", help="The table's format.")] = "text",
    as_json: Annotated[bool, typer.Option("--json", help="Print every value as JSON.")] = False,
    plots: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write the plots there.")] = None,
    plot_format: Annotated[Literal["png", "pdf", "svg"], typer.Option(help="The plots' format.")] = "png",
    min_total: Annotated[
        float | None, typer.Option(metavar="X", help="Exit 1 if a Total is below X percent, or NaN.")
    ] = None,
) -> None:
    """Compute the official numbers for prediction files."""

    if as_json and form != "text":
        raise InputError("--json and --format both choose the output. Give one of them.")
    if bootstrap and len(pred) < 2:
        raise InputError("--bootstrap compares methods. Give at least two prediction files.")
    if min_total is not None and not 0 <= min_total <= 100:
        raise InputError(f"--min-total is in percent. Give a number from 0 to 100, not {min_total}.")
    settings = Settings(task, split, origin, metric, threshold, by)
    names = method_names(pred, name or [])

    truth = read_truth(gt, labels=labels, subset=subset, groups=groups, progress=show_progress)
    scores = [score_file(truth, file, method, settings) for file, method in zip(pred, names, strict=True)]
    if bootstrap:
        scores = with_differences(scores)
    if plots:
        from conformance.scoring.plots import write_plots

        write_plots(scores, plots, plot_format, inputs=[gt, *pred, groups, subset, labels])

    show_problems(
        labels or gt, dict.fromkeys(problem for score in scores for problem in score.truth_problems)
    )
    for score in scores:
        show_problems(score.file, score.problems)
    print(render_json(scores) if as_json else render(scores, form))
    if min_total is not None:
        _gate(scores, min_total)


def _gate(scores: list[Score], min_total: float) -> None:

    totals = [(score.name, score.evaluation.result.total) for score in scores]
    failed = [(name, total) for name, total in totals if math.isnan(total) or total < min_total]
    for name, total in failed:
        print(f"failed: {printable(name)} has Total {total}, and --min-total is {min_total}", file=sys.stderr)
    if failed:
        raise typer.Exit(1)

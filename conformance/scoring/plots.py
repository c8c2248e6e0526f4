"""The toolkit's eight PCKh plots, a precision-recall plot for each joint, and one for each breakdown."""

import warnings
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import rcParamsDefault, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from conformance.scoring.records import Score
from conformance.scoring.single import PersonMetric
from conformance.text import heading
from mpii_ref import APResult, People, single
from mpii_ref.arrays import Floats
from mpii_ref.errors import counted, printable
from mpii_ref.io import replacing, require_writable
from mpii_ref.joints import JOINT_NAMES, SCORED

# Whatever the user's settings, names are not read as TeX, and text stays text in PDF and SVG.
_STYLE = {"text.parse_math": False, "svg.fonttype": "none", "pdf.fonttype": 42, "savefig.dpi": 150}
_OURS = {"Creator": "mpii-conformance"}  # By this, a later run knows that it may replace the file.
_LINES = cycler(linestyle=["-", "--", ":", "-."]) * rcParamsDefault["axes.prop_cycle"]
_MARKERS = cycler(marker=["o", "s", "D", "^"]) * rcParamsDefault["axes.prop_cycle"]
_STICKS: dict[str, list[tuple[int, ...]]] = {
    "0.3": [(9, 8), (12, 8, 13), (12, 2, 3, 13)],
    "tab:red": [(0, 1, 2), (10, 11, 12)],
    "tab:blue": [(5, 4, 3), (15, 14, 13)],
}


class _Curve(NamedTuple):
    """One method's line in one plot."""

    x: Floats
    y: Floats
    value: float


def write_plots(scores: list[Score], folder: Path, form: str, inputs: list[Path | None], force: bool) -> None:
    metric, methods = scores[0].metric, list(map(_curves, scores))
    drawings = {plot: partial(draw, plot, scores, [each[plot] for each in methods]) for plot in methods[0]}
    for by in dict.fromkeys(subset.bin.by for subset in scores[0].subsets):
        drawings[f"by-{by}"] = partial(draw_breakdown, by, scores)
    plots = {folder / f"{metric.id}-{plot}.{form}": drawing for plot, drawing in drawings.items()}
    for path in plots:
        require_writable(path, inputs, force=force, report=True)
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for path, drawing in plots.items():
            with replacing(path) as scratch:
                drawing().savefig(scratch, format=form, bbox_inches="tight", metadata=_OURS)


def _curves(score: Score) -> dict[str, _Curve]:
    metric, result = score.metric, score.whole.result
    if isinstance(result, APResult):
        curves = map(_Curve, result.recall, result.precision, result.joints)
        return dict(zip((JOINT_NAMES[joint] for joint in SCORED), curves, strict=True))
    assert isinstance(metric, PersonMetric)
    assert isinstance(score.data, People)
    counts, steps = single.count_curve(metric.distances(score.data)), single.THRESHOLDS
    return {"total": _Curve(steps, single.pool(counts, metric.items.pooled), result.total)} | {
        column: _Curve(steps, single.rates(counts)[:, places].mean(axis=1), result.columns[column])
        for column, places in metric.items.columns.items()
    }


def draw(plot: str, scores: list[Score], curves: list[_Curve]) -> Figure:
    figure = Figure(figsize=(5, 4))
    axes = figure.subplots()
    axes.set_prop_cycle(_LINES)
    for curve in curves:
        axes.plot(curve.x, curve.y, linewidth=1.8)
    metric, subject = scores[0].metric, heading(plot)
    if metric.id == "ap":
        axes.set(title=subject, xlabel="Recall, %", ylabel="Precision, %", xlim=(0, 100))
    else:
        title = f"{metric.label}: {subject}"
        axes.set(title=title, xlabel="Normalised distance", ylabel="Detection rate, %", xlim=(0, 0.5))
    axes.set_ylim(0, 101)
    axes.grid(alpha=0.3)
    names = [f"{printable(each.name)}  {curve.value:.1f}" for each, curve in zip(scores, curves, strict=True)]
    _legend(axes, names, str(metric).replace("mAP", "AP"))
    return figure


def draw_breakdown(by: str, scores: list[Score]) -> Figure:
    """For each row, a dot at each method's Total, with its interval if there is one."""
    methods = [{each.bin.name: each for each in score.subsets if each.bin.by == by} for score in scores]
    rows = {name: subset for method in methods for name, subset in method.items()}
    poses = {place: row.bin.pose for place, row in enumerate(rows.values()) if row.bin.pose is not None}
    row_height = max(0.8 if poses else 0.45, 0.15 * len(scores))
    figure = Figure(figsize=(5, row_height * len(rows) + 0.4))
    axes = figure.subplots()
    axes.set_prop_cycle(_MARKERS)
    for number, method in enumerate(methods):
        shift = 0.6 * ((number + 0.5) / len(scores) - 0.5)
        places = [list(rows).index(name) + shift for name in method]
        (dots,) = axes.plot([each.result.total for each in method.values()], places, ls="", clip_on=False)
        for place, each in zip(places, method.values(), strict=True):
            if each.interval:
                axes.hlines(place, *each.interval, color=dots.get_color())
    metric = scores[0].metric
    unit = ("group", "groups") if metric.id == "ap" else ("person", "people")
    labels = [f"{printable(name)}\n{counted(row.count, *unit)}" for name, row in rows.items()]
    axes.set_yticks(range(len(rows)), labels)
    intervals = ", with 95% intervals" if scores[0].whole.interval else ""
    axes.set(title=f"{metric} by {by}", xlabel=f"Total, %{intervals}", ylim=(len(rows) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    axes.set_yticks(np.arange(len(rows) - 1) + 0.5, minor=True)
    axes.grid(axis="y", which="minor", alpha=0.3)
    axes.tick_params(axis="y", which="both", length=0, pad=64 if poses else 4)
    for place, pose in poses.items():
        _stick_figure(
            axes.inset_axes((-0.21, place - 0.47, 0.2, 0.94), transform=axes.get_yaxis_transform()), pose
        )
    if poses:
        axes.set_xlabel(f"{axes.get_xlabel()}\nThe person's right side is red, and the left is blue.")
    _legend(axes, [printable(score.name) for score in scores], None)
    return figure


def _stick_figure(axes: Axes, pose: Floats) -> None:
    for colour, sticks in _STICKS.items():
        for joints in sticks:
            axes.plot(*pose[list(joints)].T, color=colour, linewidth=1.5, clip_on=False)
    axes.set(xlim=(-1.9, 1.9), ylim=(1.9, -1.9), aspect="equal")
    axes.set_axis_off()


def _legend(axes: Axes, names: list[str], title: str | None) -> None:
    """Beside the axes, so that it hides nothing however many methods there are."""
    blanks = ["-"] * len(names)
    legend = axes.legend(
        axes.lines, blanks, title=title, loc="upper left", bbox_to_anchor=(1, 1), frameon=False
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)  # A label that starts with _ would be dropped.

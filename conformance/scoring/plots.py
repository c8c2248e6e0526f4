"""The toolkit's eight PCKh plots, and a precision-recall plot for each joint."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle, product
from pathlib import Path

from matplotlib import style
from matplotlib.figure import Figure

from conformance.scoring.records import Curve, Metric, Score
from conformance.text import heading
from mpii_ref.errors import printable
from mpii_ref.io import replacing, require_writable

# Whatever the user's settings, names are not read as TeX, and text stays text in PDF and SVG.
_STYLE = {"text.parse_math": False, "svg.fonttype": "none", "pdf.fonttype": 42, "savefig.dpi": 150}
_LINES = list(product(("-", "--", ":", "-."), (f"C{index}" for index in range(10))))


def write_plots(scores: list[Score], folder: Path, form: str, inputs: Sequence[Path | None]) -> None:
    metric = scores[0].evaluation.metric
    plots: dict[Path, list[tuple[str, Curve]]] = defaultdict(list)
    for score in scores:
        for curve in score.evaluation.curves():
            plots[folder / f"{metric.id}-{curve.plot}.{form}"].append((score.name, curve))
    for path in plots:
        require_writable(path, inputs)
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for path, curves in plots.items():
            with replacing(path) as scratch:
                draw(metric, curves).savefig(scratch, format=form, bbox_inches="tight")


def draw(metric: Metric, curves: list[tuple[str, Curve]]) -> Figure:
    figure = Figure(figsize=(5, 4))
    axes = figure.subplots()
    lines = [
        axes.plot(curve.x, curve.y, linestyle=dashes, color=colour, linewidth=1.8)[0]
        for (_, curve), (dashes, colour) in zip(curves, cycle(_LINES))
    ]
    subject = heading(curves[0][1].plot)
    if metric.id == "ap":
        axes.set(title=subject, xlabel="Recall, %", ylabel="Precision, %", xlim=(0, 100), ylim=(0, 101))
    else:
        title = f"{metric.label}: {subject}"
        axes.set(
            title=title,
            xlabel="Normalised distance",
            ylabel="Detection rate, %",
            xlim=(0, 0.5),
            ylim=(0, 101),
        )
    axes.grid(alpha=0.3)
    # Beside the axes, so that it hides no curve however many methods there are.
    title = str(metric).replace("mAP", "AP")
    legend = axes.legend(
        lines, ["-"] * len(lines), title=title, loc="upper left", bbox_to_anchor=(1, 1), frameon=False
    )
    for text, (name, curve) in zip(legend.get_texts(), curves, strict=True):
        text.set_text(f"{printable(name)}  {curve.value:.1f}")  # A label that starts with _ would be dropped.
    return figure

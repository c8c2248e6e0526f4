"""A scene as a small, self-contained SVG, with the reference's verdict on each joint.

Mid-tone colours on no background read on light and dark pages, and shapes say the same as colours.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from conformance.answers import KEYS, OUTPUT_OF, SLOTS
from conformance.cases import Scene
from conformance.deviations import ConcreteDeviation, Run, count, run_with, start_of
from mpii_ref.arrays import Floats, is_present
from mpii_ref.errors import InputError
from mpii_ref.geometry import THRESHOLD
from mpii_ref.inputs import Task
from mpii_ref.joints import LIMBS, SCORED

Causes = Sequence[ConcreteDeviation]
_MOST_FIGURES = 4
_LEAST_EXTENT = 150  # In image pixels, so that the threshold around a lone joint fits its panel.
_CORNERS = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]  # Around a box: the corners that give x and y.
_WIDTH, _PANEL_HEIGHT, _LINE, _MARGIN = 340, 280, 15, 12
_GREY, _BLUE, _GREEN, _RED, _PURPLE = "#767d86", "#3a86d4", "#12966b", "#e0502a", "#a95fd6"
# By its name in the legend: a style, and the path commands that draw its symbol at a point.
_PENS = {
    "threshold": (f'stroke="{_BLUE}" opacity=".3"', "h0"),
    "other threshold": (f'stroke="{_PURPLE}" stroke-dasharray="2 2" fill="none"', "m-5 0a5 5 0 1 0 0-.1"),
    "head box": (f'stroke="{_GREY}" fill="none"', "m-4-5h8v10h-8z"),
    "ground truth": (f'stroke="{_GREY}" stroke-width="2"', "m-6 0h12"),
    "predicted pose": (f'stroke="{_BLUE}" stroke-dasharray="1 3"', "m-6 0h12"),
    "error": (f'stroke="{_RED}" stroke-width=".7"', "m-6 0h12"),
    "correct": (f'stroke="{_GREEN}" stroke-width="5"', "h0"),
    "wrong": (f'stroke="{_RED}" stroke-width="2"', "m-3-3l6 6m0-6l-6 6"),
    "not predicted": (f'stroke="{_RED}" stroke-width="1.5" fill="none"', "m-4 3h8l-4-7z"),
    "not counted": (f'stroke="{_GREY}" stroke-width="1.5" fill="none"', "m-3-3h6v6h-6z"),
    "verdict changes": (f'stroke="{_PURPLE}" stroke-width="1.5" fill="none"', "m-7 0l7-7 7 7-7 7z"),
}


def draw(scene: Scene, concrete: Causes = (), given: Causes = (), most: int = 4, key: str = "total") -> str:
    """One panel for each of the `most` telling people or groups. Empty if there is nothing to draw.

    With deviations, it also marks the joints that they judge otherwise, and their threshold if that differs.
    Those that are `given` hold on both sides. If `key` is a value of the curve, its threshold is used.
    No text of the scene is shown, so the result can go into a page as it is.
    """
    with np.errstate(all="ignore"):
        try:
            run, other = _runs(scene, concrete, given, key)
        except InputError:
            return ""
        return _Drawing(scene.task, run, other).svg(most) if len(run.gt) or len(run.pred) else ""


def _runs(scene: Scene, concrete: Causes, given: Causes, key: str) -> tuple[Run, Run]:
    """Without the deviations, and with them."""
    start = start_of(scene)
    run = run_with(scene.task, given, start)
    try:
        other = run_with(scene.task, [*given, *concrete], start)
    except InputError:
        other = run
    if (len(other.gt), len(other.pred)) != (len(run.gt), len(run.pred)):
        other = run  # It scores other people, so there is nothing to compare joint by joint.
    return _judged_for(key, run), _judged_for(key, other)


def _judged_for(key: str, run: Run) -> Run:
    """For a value of the curve, at the step from which it comes, which a deviation may have moved."""
    if (output := OUTPUT_OF[slot := KEYS.index(key)]) not in ("at", "curve"):
        return run
    usual, steps = slot - SLOTS[output].start, np.flatnonzero(run.curve == run.values[slot]).tolist()
    step = min(steps, key=lambda each: abs(each - usual), default=usual)
    return Run(**vars(run) | {"threshold": run.grid[step], "counts": count(run, run.grid[[step]])})


def _marks(task: Task, run: Run) -> NDArray[np.str_]:
    """(poses, 14): the pen for each scored joint, or "" for none."""
    if task == "multi":
        return np.select([~run.detected, run.true], ["", "correct"], "wrong")[:, SCORED]
    conditions = [np.isnan(run.distance), run.counts.first == 0, is_present(run.pred)]
    return np.select(conditions, ["not counted", "correct", "wrong"], "not predicted")[:, SCORED]


class _Drawing:
    """A panel is one person or one group. `_people` and `_poses` hold each panel's rows of the run."""

    def __init__(self, task: Task, run: Run, other: Run) -> None:
        self._task, self._run, self._other = task, run, other
        self._marks = _marks(task, run)
        self._changed = self._marks != _marks(task, other)
        if task == "single":
            self._partner = np.arange(len(run.pred))  # The person with whom each pose is compared, or -1.
            self._people = self._poses = list(self._partner[:, None])
        else:
            self._partner = np.full(len(run.pred), -1)
            self._partner[run.pairs.pose[run.chosen]] = run.pairs.person[run.chosen]
            self._people = np.split(np.arange(len(run.gt)), run.groups.people_per_group.cumsum()[:-1])
            self._poses = np.split(np.arange(len(run.pred)), run.groups.poses_per_group.cumsum()[:-1])

    def svg(self, most: int) -> str:
        total = len(self._people)
        shown = sorted(sorted(range(total), key=self._interest, reverse=True)[:most])
        has_crowd = any(len(self._people[panel]) > 1 or len(self._poses[panel]) > 1 for panel in shown)
        columns = 1 if has_crowd or len(shown) == 1 else 2
        width, drawn = _WIDTH // columns, ""
        for place, panel in enumerate(shown):
            left, top = place % columns * width, place // columns * _PANEL_HEIGHT
            area = f'x="{left}" y="{top}" width="{width}" height="{_PANEL_HEIGHT}"'
            drawn += f"<svg {area}>{self._panel(panel, width)}</svg>"
        bottom = math.ceil(len(shown) / columns) * _PANEL_HEIGHT
        pens = [pen for pen, (style, _) in _PENS.items() if f"<path {style} " in drawn]
        drawn += f'<g transform="translate(0 {bottom})">{_legend(pens)}</g>'
        bottom += (math.ceil(len(pens) / 3) + 1) * _LINE
        if total > most:
            unit = "people" if self._task == "single" else "groups"
            drawn += _text(4, bottom, f"Showing {most} of {total} {unit}.")
        label = "; ".join(", ".join(self._caption(panel)) for panel in shown)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{bottom + 4}" '
            f'viewBox="0 0 {_WIDTH} {bottom + 4}" role="img" aria-label="{label}" fill="{_GREY}" '
            f'stroke-linecap="round" font-family="sans-serif" font-size="11">{drawn}</svg>'
        )

    def _interest(self, panel: int) -> tuple[int, int]:
        people, poses = self._people[panel][:_MOST_FIGURES], self._poses[panel][:_MOST_FIGURES]
        oddities = np.isin(self._marks[poses], ["", "correct"], invert=True).sum()
        return int(self._changed[poses].sum()), int(oddities) + 16 * abs(len(people) - len(poses))

    def _caption(self, panel: int) -> list[str]:
        run, people, poses = self._run, self._people[panel], self._poses[panel]
        correct = (self._marks[poses] == "correct").sum(axis=1)
        counted = np.isin(self._marks[poses], ["correct", "wrong", "not predicted"]).sum(axis=1)
        if self._task == "single":
            at = "" if run.threshold == THRESHOLD else f" at {run.threshold:.3g}"
            score = f"{correct[0]} of {counted[0]} correct{at}"
            return [f"Person {panel + 1}", score, f"head size {run.head_size[panel]:.4g} px"]
        caption = [f"Group {panel + 1}"]
        for place, person in enumerate(self._partner[poses[:_MOST_FIGURES]]):
            fate = f"to person {person - people[0] + 1}" if person >= 0 else "unmatched"
            caption.append(f"pose {place + 1} {fate}: {correct[place]}/{counted[place]}")
        for name, rows in (("people", people), ("poses", poses)):
            if len(rows) > _MOST_FIGURES:
                caption.append(f"showing {_MOST_FIGURES} of {len(rows)} {name}")
        return caption if len(poses) else [*caption, "no pose, so not counted"]

    def _panel(self, panel: int, width: int) -> str:
        run, caption = self._run, self._caption(panel)
        people, poses = self._people[panel][:_MOST_FIGURES], self._poses[panel][:_MOST_FIGURES]
        figures = run.gt[people], run.pred[poses], run.head_box[people].reshape(-1, 2, 2)
        centre, extent = _bounds(*figures)
        # The figures get the room below the caption, and what lies outside goes to its edge.
        low, high = np.array([4, (len(caption) + 1) * _LINE]), np.array([width, _PANEL_HEIGHT]) - 4
        scale = ((high - low - 2 * _MARGIN) / extent).min()
        placed = [(points - centre) * scale + (low + high) / 2 for points in figures]
        if any(((points < low) | (points > high)).any() for points in placed):
            caption.append("far points are at the edge")
        gt, pred, boxes = (points.clip(low, high) for points in placed)

        radius = scale * run.threshold * run.head_size[people]
        other_radius = scale * self._other.threshold * self._other.head_size[people]
        differs = ~np.isclose(radius, other_radius)
        compared, is_paired = np.full_like(pred, np.nan), np.isin(self._partner[poses], people)
        compared[is_paired] = gt[np.searchsorted(people, self._partner[poses][is_paired])]
        spots = np.where(is_present(pred)[..., None], pred, compared)[:, SCORED]
        marks, errors = self._marks[poses], np.stack([compared, pred], axis=2)[:, SCORED]
        parts = [
            *map(_discs, gt[:, SCORED], radius),
            *map(_circles, gt[differs][:, SCORED], other_radius[differs]),
            _lines("head box", boxes[:, _CORNERS, [0, 1]]),
            _lines("ground truth", gt[:, LIMBS]) + _symbols("ground truth", gt, "h0"),
            # A lone pose on a lone person is told by its marks.
            _lines("predicted pose", pred[:, LIMBS]) if len(gt) > 1 or is_paired.tolist() != [True] else "",
            _lines("error", errors[marks == "wrong"]),
            *(_symbols(pen, spots[marks == pen]) for pen in _PENS),
            _symbols("verdict changes", spots[self._changed[poses]]),
            *(_text(4, _LINE * line, text) for line, text in enumerate(caption, 1)),
        ]
        return "".join(parts) + (_numbers(gt) if len(gt) > 1 else "")


def _bounds(gt: Floats, pred: Floats, boxes: Floats) -> tuple[Floats, Floats]:
    """The centre and extent of what is worth seeing: a point absurdly far from the rest is not."""
    truth = _finite(gt)
    points = np.vstack([truth, _finite(pred), _finite(boxes)])
    if not len(points):
        return np.zeros(2), np.ones(2)
    anchors = truth if len(truth) else points
    middle = np.quantile(anchors, 0.5, axis=0, method="lower")
    offsets = points - middle
    reach = 12 * np.clip(np.median(np.abs(anchors - middle).max(axis=1)), 100, 1e12)
    near = offsets[(np.abs(offsets) <= reach).all(axis=1)]
    low, high = near.min(axis=0, initial=0), near.max(axis=0, initial=0)
    return middle + (low + high) / 2, np.maximum(high - low, _LEAST_EXTENT)


def _finite(coordinates: Floats) -> Floats:
    return coordinates[np.isfinite(coordinates).all(axis=-1)]


def _legend(pens: list[str]) -> str:
    """Three in a row."""
    entries = ""
    for place, pen in enumerate(pens):
        x, y = _MARGIN + place % 3 * 112, _MARGIN + place // 3 * _LINE
        sample = _discs(np.array([x, y]), 6) if pen == "threshold" else _symbols(pen, np.array([x, y]))
        entries += sample + _text(x + 11, y + 4, pen)
    return entries


def _numbers(people: Floats) -> str:
    """Beside each person's highest joint, stepping down so that twins stay apart."""
    labels = ""
    for number, points in enumerate(map(_finite, people), 1):
        if len(points):
            x, y = points[points[:, 1].argmin()]
            labels += _text(x + 12, y + 9 * number - 6, str(number))
    return labels


def _symbols(pen: str, points: Floats, symbol: str = "") -> str:
    """The pen's own, unless another is given."""
    _, own = _PENS[pen]
    return _path(pen, [f"M{x:.0f} {y:.0f}{symbol or own}" for x, y in _finite(points)])


def _discs(centres: Floats, radius: float) -> str:
    """Each is a dot of a pen that is as wide as the disc."""
    dots = _symbols("threshold", centres)
    return f'<g stroke-width="{2 * radius:.1f}">{dots}</g>' if 0.1 < radius < _WIDTH else ""


def _circles(centres: Floats, radius: float) -> str:
    arc = f"m-{radius:.1f} 0a{radius:.1f} {radius:.1f} 0 1 0 0-.1"
    return _symbols("other threshold", centres, arc) if 0.1 < radius < _WIDTH else ""


def _lines(pen: str, lines: Floats) -> str:
    """Each of the `lines` is a row of points. One with an absent point is left out."""
    whole = lines[is_present(lines).all(axis=-1)]
    return _path(pen, ["M" + " ".join(f"{value:.0f}" for value in line.flat) for line in whole])


def _path(pen: str, commands: list[str]) -> str:
    style, _ = _PENS[pen]
    return f'<path {style} d="{"".join(commands)}"/>' if commands else ""


def _text(x: float, y: float, text: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}">{text}</text>'

"""Panels as SVG. Mid-tone colours on no background read on light and dark pages; shapes say the same."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from conformance.reports.drawing.panels import Mark, Panel
from mpii_ref.arrays import Floats, is_present
from mpii_ref.joints import LIMBS, SCORED

_WIDTH, _TALLEST, _LINE, _MARGIN = 340, 260, 14, 10
_GREY, _BLUE, _GREEN, _RED, _PURPLE = "#767d86", "#3a86d4", "#12966b", "#e0502a", "#a95fd6"


@dataclass(frozen=True)
class _Pen:
    meaning: str
    style: str
    sample: str
    """Path commands from a point: the symbol itself, or for lines what the legend shows."""

    def lines(self, commands: str, extra: str = "") -> str:
        return f'<path {self.style}{extra} d="{commands}"/>' if commands else ""

    def at(self, points: Floats, extra: str = "") -> str:
        return self.lines(
            "".join(f"M{_xy(point)}{self.sample}" for point in points[is_present(points)]), extra
        )


_TRUTH = _Pen("ground truth", f'stroke="{_GREY}" stroke-width="2"', "m-6 0h12")
_HEAD = _Pen("head box", f'stroke="{_GREY}" stroke-width="1"', "m-4-5h8v10h-8z")
_DISC = _Pen("threshold", f'stroke="{_BLUE}" opacity=".3"', "h0")
_POSE = _Pen("predicted pose", f'stroke="{_BLUE}" stroke-dasharray="1 3"', "m-6 0h12")
_ERROR = _Pen("", f'stroke="{_RED}" stroke-width=".7"', "")
_OTHER = _Pen("other threshold", f'stroke="{_PURPLE}" stroke-dasharray="2 2"', "m-5 0a5 5 0 1 0 0-.1")
_CHANGED = _Pen("verdict changes", f'stroke="{_PURPLE}" stroke-width="1.5"', "m-7 0l7-7 7 7-7 7z")
_MARKS = {
    Mark.CORRECT: _Pen("correct", f'stroke="{_GREEN}" stroke-width="5"', "h0"),
    Mark.WRONG: _Pen("wrong", f'stroke="{_RED}" stroke-width="2"', "m-3-3l6 6m0-6l-6 6"),
    Mark.NOT_PREDICTED: _Pen("not predicted", f'stroke="{_RED}" stroke-width="1.5"', "m-4 3h8l-4-7z"),
    Mark.NOT_COUNTED: _Pen("not counted", f'stroke="{_GREY}" stroke-width="1.5"', "m-3-3h6v6h-6z"),
}


@dataclass(frozen=True, eq=False)
class _View:
    """From image pixels to a panel's drawing area."""

    centre: Floats
    scale: float
    size: Floats

    def __call__(self, points: Floats) -> Floats:
        """What lies outside goes to the edge."""
        placed: Floats = ((points - self.centre) * self.scale + self.size / 2).clip(4, self.size - 4)
        return placed

    def hides(self, points: Floats) -> bool:
        return bool((np.abs(points - self.centre) * self.scale > self.size / 2).any())


def picture(panels: list[Panel], note: str) -> str:
    bounds = [_bounds(panel) for panel in panels]
    is_wide = any(extent[0] > 1.1 * extent[1] for _, extent in bounds)
    columns = 1 if is_wide or len(panels) == 1 else 2
    width = _WIDTH // columns
    parts, top = [], 0
    for first in range(0, len(panels), columns):
        row, row_bounds = panels[first : first + columns], bounds[first : first + columns]
        tallest = _TALLEST if len(panels) <= columns else 0.75 * _TALLEST
        scales = [min((width - 2 * _MARGIN) / extent[0], tallest / extent[1]) for _, extent in row_bounds]
        height = 2 * _MARGIN + round(
            max(scale * each[1][1] for scale, each in zip(scales, row_bounds, strict=True))
        )
        views = [
            _View(centre, scale, np.array([width, height]))
            for (centre, _), scale in zip(row_bounds, scales, strict=True)
        ]
        captions = [_caption(panel, view) for panel, view in zip(row, views, strict=True)]
        heading = _LINE * max(map(len, captions)) + 4
        for column, (panel, view, caption) in enumerate(zip(row, views, captions, strict=True)):
            left = column * width
            parts += [_text(left + 4, top + _LINE * line, text) for line, text in enumerate(caption, 1)]
            area = f'x="{left}" y="{top + heading}" width="{width}" height="{height}"'
            parts.append(f"<svg {area}>{_panel(panel, view)}</svg>")
        top += heading + height
    legend, bottom = _legend("".join(parts), top, note)
    label = "; ".join(", ".join(panel.caption) for panel in panels)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{bottom}" '
        f'viewBox="0 0 {_WIDTH} {bottom}" role="img" aria-label="{label}" fill="none" stroke-linecap="round" '
        f'font-family="sans-serif" font-size="11">{"".join(parts)}{legend}</svg>'
    )


def _bounds(panel: Panel) -> tuple[Floats, Floats]:
    """The centre and extent of what is worth seeing: a point absurdly far from the rest is not."""
    truth = _finite(panel.gt)
    points = np.vstack([truth, _finite(panel.pred), _finite(panel.head_box)])
    if not len(points):
        return np.zeros(2), np.array([4.0, 1.0])
    anchors = truth if len(truth) else points
    middle = np.sort(anchors, axis=0)[(len(anchors) - 1) // 2]
    offsets = points - middle
    reach = 12 * np.clip(np.median(np.abs(anchors - middle).max(axis=1)), 100, 1e12)
    near = offsets[(np.abs(offsets) <= reach).all(axis=1)]
    low, high = near.min(axis=0, initial=0), near.max(axis=0, initial=0)
    radii = np.concatenate([panel.radius, panel.other_radius])
    padding = radii[radii <= max(*(high - low), 100) / 2].max(initial=1)
    return middle + (low + high) / 2, high - low + 2 * padding


def _finite(coordinates: Floats) -> Floats:
    points = coordinates.reshape(-1, 2)
    return points[np.isfinite(points).all(axis=1)]


def _caption(panel: Panel, view: _View) -> list[str]:
    is_cut = view.hides(panel.gt) or view.hides(panel.pred)
    return [*panel.caption, "far points are at the edge"] if is_cut else panel.caption


def _panel(panel: Panel, view: _View) -> str:
    gt, pred = view(panel.gt), view(panel.pred)
    compared = np.concatenate([gt, np.full((1, 16, 2), np.nan)])[panel.person]
    place = np.where(is_present(pred)[..., None], pred, compared)
    wrong = panel.marks == Mark.WRONG
    parts = [
        *map(_discs, gt[:, SCORED], panel.radius * view.scale),
        *map(_circles, gt[:, SCORED], panel.other_radius * view.scale),
        _HEAD.lines("".join(map(_box, view(panel.head_box.reshape(-1, 2, 2))))),
        _TRUTH.lines(_limbs(gt) + "".join(f"M{_xy(point)}h0" for point in _finite(gt))),
        # A lone pose on a lone person is told by its marks.
        _POSE.lines(_limbs(pred)) if len(gt) > 1 or panel.person.tolist() != [0] else "",
        _ERROR.lines(_segments(zip(compared[wrong], pred[wrong], strict=True))),
        *(pen.at(place[panel.marks == mark]) for mark, pen in _MARKS.items()),
        _CHANGED.at(place[panel.changed]),
    ]
    return "".join(parts + (_numbers(gt) if len(gt) > 1 else []))


def _discs(centres: Floats, radius: float) -> str:
    return _DISC.at(centres, f' stroke-width="{2 * radius:.1f}"') if 0.1 < radius < _WIDTH else ""


def _circles(centres: Floats, radius: float) -> str:
    if not 0.1 < radius < _WIDTH:
        return ""
    arc = f"m-{radius:.1f} 0a{radius:.1f} {radius:.1f} 0 1 0 0-.1"
    return _OTHER.lines("".join(f"M{_xy(centre)}{arc}" for centre in _finite(centres)))


def _box(corners: Floats) -> str:
    (left, top), (right, bottom) = corners
    return "" if np.isnan(corners).any() else f"M{left:.0f} {top:.0f}H{right:.0f}V{bottom:.0f}H{left:.0f}z"


def _limbs(figures: Floats) -> str:
    return _segments((figure[first], figure[second]) for figure in figures for first, second in LIMBS)


def _segments(ends: Iterable[tuple[Floats, Floats]]) -> str:
    return "".join(f"M{_xy(start)} {_xy(end)}" for start, end in ends if not np.isnan(start + end).any())


def _numbers(people: Floats) -> list[str]:
    """Beside each person's highest joint, stepping down so that twins stay apart."""
    labels = []
    for number, points in enumerate(map(_finite, people), 1):
        if len(points):
            x, y = points[points[:, 1].argmin()]
            labels.append(_text(x + 12, y + 9 * number - 6, str(number)))
    return labels


def _legend(drawn: str, top: int, note: str) -> tuple[str, int]:
    pens = [_TRUTH, _HEAD, _DISC, _POSE, *_MARKS.values(), _OTHER, _CHANGED]
    parts, y = [], top
    for place, pen in enumerate(pen for pen in pens if f"<path {pen.style} " in drawn):
        x, y = 12 + place % 3 * 112, top + 12 + place // 3 * 17
        parts += [
            pen.at(np.array([[x, y]]), ' stroke-width="12"' * (pen is _DISC)),
            _text(x + 11, y + 4, pen.meaning),
        ]
    if note:
        y += 17
        parts.append(_text(4, y + 4, note))
    return "".join(parts), y + 10


def _text(x: float, y: float, text: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{_GREY}">{text}</text>'


def _xy(point: Floats) -> str:
    return f"{point[0]:.0f} {point[1]:.0f}"

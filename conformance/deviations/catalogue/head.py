"""Other normalisers than 0.6 times the head box's diagonal (C1)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from conformance.deviations.pipeline import Run, Step
from conformance.deviations.record import Deviation, Radius, changing
from mpii_ref.arrays import Floats, is_present
from mpii_ref.geometry import SC_BIAS
from mpii_ref.joints import HEAD_TOP, UPPER_NECK

_USE_DIAGONAL = "Use 0.6 * hypot(x2 - x1, y2 - y1) of the person's own ground-truth head box."
_head_size_as = partial(Deviation, fix=_USE_DIAGONAL, stage=Run.head_size)


def _sides(run: Run) -> Floats:
    sides: Floats = np.abs(run.head_box[:, 2:] - run.head_box[:, :2])
    return sides


def _span(run: Run, first: int, second: int) -> Floats:
    length: Floats = np.hypot(*(run.gt[:, first] - run.gt[:, second]).T)
    return length


def _segment_with_zeros(run: Run) -> Floats:
    return _span(Run(gt=np.where(is_present(run.gt)[..., None], run.gt, 0)), UPPER_NECK, HEAD_TOP)


def _joint_box(run: Run) -> Floats:
    longer: Floats = (np.fmax.reduce(run.gt, axis=1) - np.fmin.reduce(run.gt, axis=1)).max(axis=1)
    return longer


def _mean_size(size: Floats, run: Run) -> Floats:
    known = ~np.isnan(size)
    return np.full_like(size, size[known].sum() / known.sum())


def _normaliser(id_: str, what: str, instead: Step) -> Deviation:
    says = f"Errors are divided by {what}, not by 0.6 times the head box's diagonal."
    return _head_size_as(id_, says, instead=instead)


def _box_measure(id_: str, what: str, measure: Callable[[Floats], Floats]) -> Deviation:
    says = f"The head box is measured by its {what}, not by its diagonal."
    return _head_size_as(id_, says, instead=lambda run: SC_BIAS * measure(_sides(run)))


_of_size, _of_box = partial(changing, Run.head_size), partial(changing, Run.head_box)


DEVIATIONS = [
    _of_size(
        "head-factor",
        "Head size has the factor {} where the toolkit has 0.6 (SC_BIAS).",
        lambda size, factor: size / SC_BIAS * factor,
        fix="Multiply the head box's diagonal by 0.6.",
        parameter=Radius(1.0, 0.03, 30),
    ),
    _normaliser(
        "head-segment",
        "the head segment (upper neck to head top)",
        lambda run: _span(run, UPPER_NECK, HEAD_TOP),
    ),
    _normaliser(
        "head-segment-with-zeros",
        "the head segment, in which an end that is not annotated lies at (0, 0)",
        _segment_with_zeros,
    ),
    _box_measure("head-longer-side", "longer side", lambda sides: sides.max(axis=1)),
    _box_measure("head-mean-side", "mean side", lambda sides: sides.mean(axis=1)),
    _box_measure("head-height", "height", lambda sides: sides[:, 1]),
    _box_measure("head-width", "width", lambda sides: sides[:, 0]),
    _box_measure("head-area", "root area", lambda sides: np.sqrt(sides.prod(axis=1))),
    # Both at their customary threshold of 0.2, which is half of 0.4.
    _normaliser(
        "joint-box-normaliser",
        "the longer side of the box around the joints (PCK@0.2)",
        lambda run: 0.4 * _joint_box(run),
    ),
    _normaliser(
        "torso-normaliser",
        "the torso, from left shoulder to right hip (PCK@0.2)",
        lambda run: 0.4 * _span(run, 13, 2),
    ),
    _head_size_as(
        "fixed-normaliser",
        "Errors are divided by {} px for everybody, as in a training-time accuracy on heatmaps.",
        instead=lambda run, pixels: np.full(len(run.gt), pixels),
        parameter=Radius(6.4, 0.5, 5000),
    ),
    _head_size_as("head-size-averaged", "Everybody is measured by the mean head size.", then=_mean_size),
    _of_size(
        "head-size-rounded",
        "Head size is rounded to whole pixels.",
        np.round,
        fix="Keep it as a float.",
    ),
    _of_size(
        "head-size-at-least-one",
        "A head size under one pixel is raised to 1.",
        lambda size: np.maximum(size, 1),
        fix="Do not clamp it.",
        rare_input="a head size under one pixel",
    ),
    _of_size(
        "head-size-epsilon",
        "An epsilon of about 1e-6 is added to head size.",
        lambda size: size + 1e-6,
        fix="Add nothing, and leave 0/0 out.",
        rare_input="a head box that is NaN or of size zero",
    ),
    _of_box(
        "head-box-inclusive",
        "A pixel is added to the head box's width and height.",
        lambda box: box + np.array([0, 0, 1, 1]),
        fix="Use x2 - x1 and y2 - y1.",
    ),
    _of_box(
        "head-box-truncated",
        "The head box's corners are cut to whole pixels.",
        np.trunc,
        fix="Keep them as floats.",
    ),
    _of_box(
        "head-box-as-xywh",
        "The head box's second corner is read as its width and height.",
        lambda box: box * np.array([0, 0, 1, 1]),
        fix="The box is x1, y1, x2, y2.",
    ),
    _of_box(
        "head-box-ordered",
        "A side of the head box is 0 if its corners come in the other order.",
        lambda box: np.hstack([box[:, :2], np.maximum(box[:, :2], box[:, 2:])]),
        fix="Square the differences without clipping them.",
        rare_input="a head box with swapped corners",
    ),
]

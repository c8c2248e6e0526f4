"""Changes to the coordinates before they are measured (C3, C4, S9)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from conformance.deviations.pipeline import Run
from conformance.deviations.record import Choice, Deviation, Offset, Permutation, changing
from mpii_ref.arrays import Bools, Floats
from mpii_ref.joints import MIRRORED

_MARK = "Mark absent joints with a mask or NaN: zero and negative coordinates are real."
_AS_GIVEN = "Use the coordinates as they are given, in float64."


_of_pred, _of_gt = partial(changing, Run.pred, fix=_AS_GIVEN), partial(changing, Run.gt, fix=_AS_GIVEN)


def _unannotated(id_: str, says: str, where: Callable[[Floats, Floats], Bools], **more: Any) -> Deviation:
    return _of_gt(id_, f"A joint {says} is read as missing.", partial(_without, where), fix=_MARK, **more)


def _without(where: Callable[[Floats, Floats], Bools], points: Floats) -> Floats:
    return np.where(where(points[..., 0], points[..., 1])[..., None], np.nan, points)


def _narrowed_to(kind: type[np.floating]) -> Callable[[Floats], Floats]:
    return lambda points: points.astype(kind).astype(np.float64)


DEVIATIONS = [
    _unannotated(
        "origin-unannotated",
        "annotated at (0, 0)",
        lambda x, y: (x == 0) & (y == 0),
        rare_input="a label at (0, 0)",
    ),
    _unannotated(
        "zero-x-unannotated", "annotated at x = 0", lambda x, y: x == 0, rare_input="a label at x = 0"
    ),
    _unannotated("negative-unannotated", "with a negative coordinate", lambda x, y: (x < 0) | (y < 0)),
    _unannotated("nonpositive-unannotated", "with a coordinate <= 0", lambda x, y: (x <= 0) | (y <= 0)),
    _unannotated("up-to-one-unannotated", "with a coordinate <= 1", lambda x, y: (x <= 1) | (y <= 1)),
    _of_pred(
        "origin-unpredicted",
        "A prediction at (0, 0) is read as missing.",
        partial(_without, lambda x, y: (x == 0) & (y == 0)),
        fix=_MARK,
        rare_input="a prediction at (0, 0)",
    ),
    _of_pred("predictions-rounded", "Predictions are rounded to whole pixels.", np.round),
    _of_pred("predictions-truncated", "Predictions are cut to whole pixels.", np.trunc),
    _of_pred(
        "predictions-clipped",
        "Negative predicted coordinates are raised to 0.",
        lambda pred: np.maximum(pred, 0),
    ),
    _of_pred("axes-swapped", "Predictions are read as (y, x).", lambda pred: pred[..., ::-1]),
    _of_gt("truth-rounded", "Ground truth is rounded to whole pixels.", np.round),
    _of_gt("truth-truncated", "Ground truth is cut to whole pixels.", np.trunc),
    _of_gt(
        "truth-clipped",
        "Negative annotated coordinates are raised to 0.",
        lambda gt: np.maximum(gt, 0),
    ),
    _of_pred(
        "float32-coordinates",
        "Coordinates are narrowed to float32.",
        _narrowed_to(np.float32),
        rule="S9",
        rare_input="a joint right on the threshold",
    ),
    _of_pred(
        "float16-predictions",
        "Predictions are narrowed to float16.",
        _narrowed_to(np.float16),
        rule="S9",
    ),
    _of_pred(
        "predictions-with-few-decimals",
        "Predictions are rounded to {} decimals.",
        np.round,
        fix="Keep them at full precision, also in a text file.",
        parameter=Choice(2, (1, 2, 3, 4)),
        rare_input="a joint right on the threshold",
    ),
    _of_pred(
        "pixel-offset",
        "Predictions are moved by {} px against the ground truth.",
        np.add,
        fix="Keep both in one pixel frame. If it adds 1 to 0-based predictions, pass it pred - 1.",
        parameter=Offset((1, 1)),
    ),
    Deviation(
        "joint-permutation",
        "Annotated joints 0-15 are compared with the predicted joints {}.",
        "Put predictions in MPII's order: right ankle first, left wrist last.",
        Run.order,
        instead=lambda run, order: np.array(order),
        parameter=Permutation(MIRRORED),
    ),
]

"""Changes to the coordinates before they are measured (C3, C4, S9)."""

from collections.abc import Callable

import numpy as np

from conformance.deviations.pipeline import Run, Stage
from conformance.deviations.record import Choice, Deviation, Offset, Permutation
from mpii_ref.arrays import Bools, Floats
from mpii_ref.joints import MIRRORED

_AS_GIVEN = "Use the coordinates as they are given, in float64."


def _changing(
    id_: str,
    stage: Stage[Floats],
    says: str,
    change: Callable[[Floats], Floats],
    rule: str = "C4",
    rare_input: str = "",
) -> Deviation:
    return Deviation(
        id_,
        says,
        _AS_GIVEN,
        stage,
        rule=rule,
        then=lambda points, run: change(points),
        rare_input=rare_input,
    )


def _dropping(
    id_: str, stage: Stage[Floats], says: str, where: Callable[[Floats, Floats], Bools], rare_input: str = ""
) -> Deviation:
    def drop(points: Floats, run: Run) -> Floats:
        return np.where(where(points[..., 0], points[..., 1])[..., None], np.nan, points)

    fix = "Mark absent joints with a mask or NaN: zero and negative coordinates are real."
    return Deviation(id_, says, fix, stage, then=drop, rare_input=rare_input)


def _narrowed_to(kind: type[np.floating]) -> Callable[[Floats], Floats]:
    return lambda points: points.astype(kind).astype(np.float64)


DEVIATIONS = [
    _dropping(
        "origin-unannotated",
        Run.gt,
        "A joint annotated at (0, 0) is read as missing.",
        lambda x, y: (x == 0) & (y == 0),
        rare_input="a label at (0, 0)",
    ),
    _dropping(
        "zero-x-unannotated",
        Run.gt,
        "A joint annotated at x = 0 is read as missing.",
        lambda x, y: x == 0,
        rare_input="a label at x = 0",
    ),
    _dropping(
        "negative-unannotated",
        Run.gt,
        "A joint with a negative coordinate is read as missing.",
        lambda x, y: (x < 0) | (y < 0),
    ),
    _dropping(
        "nonpositive-unannotated",
        Run.gt,
        "A joint with a coordinate <= 0 is read as missing.",
        lambda x, y: (x <= 0) | (y <= 0),
    ),
    _dropping(
        "up-to-one-unannotated",
        Run.gt,
        "A joint with a coordinate <= 1 is read as missing.",
        lambda x, y: (x <= 1) | (y <= 1),
    ),
    _dropping(
        "origin-unpredicted",
        Run.pred,
        "A prediction at (0, 0) is read as missing.",
        lambda x, y: (x == 0) & (y == 0),
        rare_input="a prediction at (0, 0)",
    ),
    _changing("predictions-rounded", Run.pred, "Predictions are rounded to whole pixels.", np.round),
    _changing("predictions-truncated", Run.pred, "Predictions are cut to whole pixels.", np.trunc),
    _changing(
        "predictions-clipped",
        Run.pred,
        "Negative predicted coordinates are raised to 0.",
        lambda pred: np.maximum(pred, 0),
    ),
    _changing("axes-swapped", Run.pred, "Predictions are read as (y, x).", lambda pred: pred[..., ::-1]),
    _changing("truth-rounded", Run.gt, "Ground truth is rounded to whole pixels.", np.round),
    _changing("truth-truncated", Run.gt, "Ground truth is cut to whole pixels.", np.trunc),
    _changing(
        "truth-clipped",
        Run.gt,
        "Negative annotated coordinates are raised to 0.",
        lambda gt: np.maximum(gt, 0),
    ),
    _changing(
        "float32-coordinates",
        Run.pred,
        "Coordinates are narrowed to float32.",
        _narrowed_to(np.float32),
        rule="S9",
        rare_input="a joint right on the threshold",
    ),
    _changing(
        "float16-predictions",
        Run.pred,
        "Predictions are narrowed to float16.",
        _narrowed_to(np.float16),
        rule="S9",
    ),
    Deviation(
        "predictions-with-few-decimals",
        "Predictions are rounded to {} decimals.",
        "Keep them at full precision, also in a text file.",
        Run.pred,
        then=lambda pred, run, decimals: pred.round(decimals),
        parameter=Choice(2, (1, 2, 3, 4)),
        rare_input="a joint right on the threshold",
    ),
    Deviation(
        "pixel-offset",
        "Predictions are moved by {} px against the ground truth.",
        "Keep both in one pixel frame. If it adds 1 to 0-based predictions, pass it pred - 1.",
        Run.pred,
        then=lambda pred, run, offset: pred + offset,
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

"""Other distances and thresholds than the Euclidean error <= 0.5 (C2)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from conformance.deviations.pipeline import Run
from conformance.deviations.record import SINGLE, Choice, Deviation, Radius, changing
from mpii_ref import single
from mpii_ref.arrays import Floats
from mpii_ref.inputs import People


def _measured(id_: str, says: str, length: Callable[[Floats, Floats], Floats]) -> Deviation:
    def distance(run: Run) -> Floats:
        if isinstance(run.kept, People):
            error, size = np.where(np.isnan(run.pred), np.inf, run.pred) - run.gt, run.head_size
        else:
            error, size = run.pred[run.pairs.pose] - run.gt[run.pairs.person], run.head_size[run.pairs.person]
        return length(np.abs(error[..., 0]), np.abs(error[..., 1])) / size[:, None]

    return Deviation(id_, says, "Use sqrt(dx**2 + dy**2).", Run.distance, instead=distance)


_of_distance = partial(changing, Run.distance)

DEVIATIONS = [
    Deviation(
        "strict-threshold",
        "A joint exactly on the threshold counts as wrong.",
        "Compare with <=, not <, and keep the distances in float64.",
        Run.compare,
        instead=lambda run: lambda distance, thresholds: np.searchsorted(thresholds, distance, "right"),
        rare_input="a joint right on the threshold",
    ),
    Deviation(
        "threshold",
        "The table is taken at a threshold of {}, not 0.5.",
        "Evaluate at exactly 0.5. If it comes from a grid, make sure that the grid holds 0.5.",
        Run.threshold,
        instead=lambda run, threshold: threshold,
        parameter=Radius(0.526, 0.025, 25),
    ),
    _measured("manhattan-distance", "The error is |dx| + |dy|.", np.add),
    _measured("chebyshev-distance", "Each axis is held to the threshold on its own.", np.maximum),
    _measured(
        "squared-error",
        "The squared error in pixels is divided by head size.",
        lambda dx, dy: dx * dx + dy * dy,
    ),
    _of_distance(
        "squared-distance",
        "The squared distance is compared with the plain threshold.",
        np.square,
        fix="Take the root, or square the threshold too.",
    ),
    Deviation(
        "truth-and-prediction-swapped",
        "Ground truth and prediction are taken for each other.",
        "The parameters are gt, pred and head_box, in that order.",
        Run.distance,
        tasks=SINGLE,
        rule="S3",
        instead=lambda run: single.distances(run.pred, run.gt, run.head_size),
    ),
    _of_distance(
        "float32-distances",
        "Distances are rounded to float32 before they are compared.",
        lambda distance: distance.astype(np.float32).astype(np.float64),
        fix="Keep them in float64.",
        rare_input="a joint right on the threshold",
    ),
    _of_distance(
        "distances-rounded",
        "Distances are rounded to two decimals before they are compared.",
        lambda distance: distance.round(2),
        fix="Compare them unrounded.",
    ),
    _of_distance(
        "distances-with-few-decimals",
        "Distances are rounded to {} decimals before they are compared.",
        np.round,
        fix="Compare them unrounded.",
        parameter=Choice(3, (1, 3, 4, 5, 6)),
        rare_input="a joint very near the threshold",
    ),
]

"""Other thresholds for the curve, and other areas under it (S7, S8)."""

from collections.abc import Callable

import numpy as np

from conformance.deviations.pipeline import Run
from conformance.deviations.record import SINGLE, Deviation
from mpii_ref import single
from mpii_ref.arrays import Floats


def _area_as(id_: str, says: str, area: Callable[[Floats], float]) -> Deviation:
    fix = "Use the trapezoid rule over the 51 points, and divide by 0.5."
    return Deviation(id_, SINGLE, "S8", says, fix, Run.auc, instead=lambda run: area(run.curve))


DEVIATIONS = [
    Deviation(
        "at-next-threshold",
        SINGLE,
        "S7",
        "A value given for a threshold is that of the next one: @0.1 is PCKh@0.11.",
        "The grid starts at 0, so 0.1 is at index 10.",
        Run.at,
        then=lambda at, run: np.append(at[1:], at[-1]),
    ),
    Deviation(
        "at-previous-threshold",
        SINGLE,
        "S7",
        "A value given for a threshold is that of the one before: @0.1 is PCKh@0.09.",
        "The grid starts at 0, so 0.1 is at index 10.",
        Run.at,
        then=lambda at, run: np.append(at[0], at[:-1]),
    ),
    Deviation(
        "grid-starts-late",
        SINGLE,
        "S7",
        "The curve's thresholds run from 0.01 to 0.51.",
        "Use k * 0.01 for k from 0 to 50.",
        Run.grid,
        instead=lambda run: np.arange(1, 52) * 0.01,
    ),
    Deviation(
        "grid-ends-early",
        SINGLE,
        "S7",
        "The curve's 51 thresholds stop short of 0.5.",
        "Use k * 0.01 for k from 0 to 50.",
        Run.grid,
        instead=lambda run: np.linspace(0, 0.5, 51, endpoint=False),
    ),
    _area_as("auc-mean-of-points", "AUC is the mean of the 51 points.", lambda curve: curve.mean()),
    _area_as("auc-left-sum", "AUC is the mean of the first 50 points.", lambda curve: curve[:-1].mean()),
    _area_as("auc-right-sum", "AUC is the mean of the last 50 points.", lambda curve: curve[1:].mean()),
    Deviation(
        "auc-as-fraction",
        SINGLE,
        "S8",
        "AUC alone is a fraction, not percent.",
        "Multiply it by 100.",
        Run.auc,
        then=lambda auc, run: auc / 100,
    ),
    _area_as(
        "auc-not-rescaled",
        "AUC is over thresholds up to 0.5, not rescaled, so it is half.",
        lambda curve: single.area(curve) / 2,
    ),
]

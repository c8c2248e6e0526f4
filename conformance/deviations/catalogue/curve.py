"""Other thresholds for the curve, and other areas under it (S7, S8)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from conformance.deviations.pipeline import Run, totals_at
from conformance.deviations.record import SINGLE, Choice, Deviation, changing
from mpii_ref import single
from mpii_ref.arrays import Floats


def _area_as(id_: str, says: str, area: Callable[[Floats], float]) -> Deviation:
    fix = "Use the trapezoid rule over the 51 points, and divide by 0.5."
    return Deviation(id_, says, fix, Run.auc, instead=lambda run: area(run.curve))


_at_as = partial(changing, Run.at)


def _grid_as(id_: str, says: str, grid: Floats) -> Deviation:
    fix = "Use k * 0.01 for k from 0 to 50."
    return Deviation(id_, says, fix, Run.grid, instead=lambda run: grid)


def _mean_over(run: Run, grid: tuple[float, float, float]) -> float:
    first, last, step = (round(100 * each) for each in grid)
    return float(totals_at(run, np.arange(first, last + 1, step, dtype=np.float64) * 0.01).mean())


_GRIDS = [(first, 0.5, step) for step in (0.1, 0.05, 0.01) for first in (step, 0)]
_SEVERAL = Choice(_GRIDS[0], (*_GRIDS, (0.1, 0.5, 0.05), (0.5, 0.95, 0.05)))
_MEAN_OVER = "is the mean over the thresholds from {0[0]} to {0[1]}, in steps of {0[2]}."
_INDEX = "The grid starts at 0, so 0.1 is at index 10."
_ONE_THRESHOLD = "Report the value at that one threshold."

DEVIATIONS = [
    Deviation(
        "total-mean-of-thresholds",
        f"Total {_MEAN_OVER}",
        _ONE_THRESHOLD,
        Run.total,
        tasks=SINGLE,
        rule="S7",
        instead=_mean_over,
        parameter=_SEVERAL,
    ),
    Deviation(
        "at-mean-of-thresholds",
        f"The value given for a threshold {_MEAN_OVER}",
        _ONE_THRESHOLD,
        Run.at,
        instead=lambda run, grid: np.full(51, _mean_over(run, grid)),
        parameter=_SEVERAL,
    ),
    _at_as(
        "at-running-mean",
        "The value given for a threshold is the mean of the curve up to there.",
        lambda at: at.cumsum() / np.arange(1, 52),
        fix=_ONE_THRESHOLD,
    ),
    _at_as(
        "at-next-threshold",
        "A value given for a threshold is that of the next one: @0.1 is PCKh@0.11.",
        lambda at: np.append(at[1:], at[-1]),
        fix=_INDEX,
    ),
    _at_as(
        "one-at-next-threshold",
        "The value given for the threshold {} is that of the next one. Other thresholds are right.",
        lambda at, threshold: at[np.arange(51) + (np.arange(51) == round(100 * threshold))],
        fix=_INDEX,
        parameter=Choice(0.1, (0.05, 0.1, 0.2)),
    ),
    _at_as(
        "at-previous-threshold",
        "A value given for a threshold is that of the one before: @0.1 is PCKh@0.09.",
        lambda at: np.append(at[0], at[:-1]),
        fix=_INDEX,
    ),
    _grid_as(
        "grid-starts-late",
        "The curve's thresholds run from 0.01 to 0.51.",
        np.arange(1, 52, dtype=float) * 0.01,
    ),
    _grid_as(
        "grid-ends-early",
        "The curve's 51 thresholds stop short of 0.5.",
        np.linspace(0, 0.5, 51, endpoint=False),
    ),
    _area_as("auc-mean-of-points", "AUC is the mean of the 51 points.", lambda curve: curve.mean()),
    _area_as("auc-left-sum", "AUC is the mean of the first 50 points.", lambda curve: curve[:-1].mean()),
    _area_as("auc-right-sum", "AUC is the mean of the last 50 points.", lambda curve: curve[1:].mean()),
    Deviation(
        "auc-as-fraction",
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

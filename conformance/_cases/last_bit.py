"""Where a scene's answer hangs on the last bit, so that two correct evaluators may disagree."""

from collections.abc import Callable

import numpy as np

from mpii_ref import _ap
from mpii_ref._arrays import Bools, Floats
from mpii_ref._geometry import SC_BIAS, vector_length
from mpii_ref._inputs import Groups, People
from mpii_ref._joints import SCORED
from mpii_ref._pckh import THRESHOLDS

_NEAR = 1e-13  # Relative: some hundred units in the last place.
_EXACT_THRESHOLDS = (0.0, 0.25, 0.5)
_LENGTHS: list[Callable[[Floats, Floats], Floats]] = [
    vector_length,
    np.hypot,
    lambda dx, dy: np.sqrt(dx * dx + dy * dy),
]


def last_bit_steps(scored: People | Groups) -> tuple[int, ...]:
    """The steps of the curve at which the usual formulas for a length do, or could, decide differently."""
    with np.errstate(all="ignore"):
        if isinstance(scored, People):
            missing = np.isnan(scored.pred)
            error = np.where(missing, np.inf, scored.pred) - scored.gt
            # Where the error is NaN, reading half a prediction as none changes nothing, except to `hypot`.
            as_none = missing.any(axis=-1) & np.isnan(error).any(axis=-1)
            error[as_none] = np.inf - scored.gt[as_none]
            return tuple(np.flatnonzero(_unsteady(error[:, SCORED], scored.head_box)).tolist())
        pairs = _ap.pair_up(scored.people_per_group, scored.poses_per_group)
        error = scored.pred[pairs.pose] - scored.gt[pairs.person]
        return (50,) if _unsteady(error[:, SCORED], scored.head_box[pairs.person])[-1] else ()


def _unsteady(error: Floats, head_box: Floats) -> Bools:
    """(51,) for (N, 14, 2) errors and (N, 4) head boxes."""
    dx, dy = error[..., 0], error[..., 1]
    width, height = (head_box[:, 2:] - head_box[:, :2]).T
    diagonals = np.stack([length(width, height) for length in _LENGTHS])[..., None]
    sizes = SC_BIAS * diagonals
    distances = np.stack([length(dx, dy) for length in _LENGTHS])[:, None] / sizes
    distances = distances.reshape(len(_LENGTHS) ** 2, *dx.shape, 1)

    decisions = np.where(np.isnan(distances), -1, distances <= THRESHOLDS)
    disputed = (decisions != decisions[0]).any(axis=0)
    near = np.abs(distances[0] - THRESHOLDS) < _NEAR * THRESHOLDS
    # Whole numbers and an error along one axis leave no formula anything to round.
    whole = ((diagonals % 1 == 0) & (sizes % 1 == 0)).all(axis=0)
    exact = (whole & ((dx == 0) | (dy == 0)))[..., None] & (distances[0] == THRESHOLDS)
    exact &= np.isin(THRESHOLDS, _EXACT_THRESHOLDS)
    unsteady: Bools = (disputed | near & ~exact).any(axis=(0, 1))
    return unsteady

"""Single-person PCKh (rules S3-S8).

Conventions: points are (N, 16, 2) pixels in MPII's joint order, and head sizes are (N,) pixels. NaN in the
ground truth means not annotated, and the joint is left out. NaN in a prediction means missing, and the
joint is wrong. Results are in percent, and NaN where nothing was counted.

Arrays may be tensors or masked arrays, and a prediction may have a score as its third value. `mask` is
(N, 16), and 0 where a joint is not annotated. Labels that put absent joints at a spot such as (0, 0) need
it. `origin=0` says that the predictions count pixels from 0 and the labels from 1, and adds a pixel to them.

The stages, in order: `distances`, `first_correct`, `tally`, `rates` and `pool`, `column_means`, `area`.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mpii_ref.arrays import Bools, Floats, Ints, as_lengths, blocks, require_threshold
from mpii_ref.geometry import THRESHOLD
from mpii_ref.joints import SCORED, UPPER_BODY, named_columns
from mpii_ref.placeholders import checked_points

# Not k / 100, which differs at k = 35, 41 and 47 (S7).
THRESHOLDS: Floats = np.arange(51, dtype=np.float64) * 0.01


@dataclass(frozen=True, eq=False)
class PCKhResult:
    joints: Floats
    """(14,) in scored order: ids 0-5, 10-15, 8, 9."""
    columns: dict[str, float]
    upper_body: float
    total: float
    curve: Floats
    """(51,) Totals at the thresholds 0, 0.01, ... 0.5."""
    auc: float


class Tally(NamedTuple):
    correct: Ints
    """(thresholds, joints)"""
    counted: Ints
    """(joints,)"""


def pckh(
    gt: ArrayLike,
    pred: ArrayLike,
    head_size: ArrayLike,
    threshold: float = THRESHOLD,
    *,
    mask: ArrayLike | None = None,
    origin: int = 1,
) -> PCKhResult:
    """Score (N, 16, 2) predictions against (N, 16, 2) ground truth with (N,) head sizes.

    The table is taken at `threshold`. The curve and its area always run from 0 to 0.5.

    >>> gt = np.zeros((1, 16, 2))
    >>> pred = gt.copy()
    >>> pred[0, 9, 0] = 16  # the head top is more than half a head size off
    >>> result = pckh(gt, pred, [30])
    >>> result.columns["head"], round(result.total, 2)
    (50.0, 92.86)
    """
    gt, pred = checked_points(gt, pred, mask, origin)
    return score(gt, pred, as_lengths("head_size", head_size, len(gt)), threshold)


def score(gt: Floats, pred: Floats, head_size: Floats, threshold: float = THRESHOLD) -> PCKhResult:
    """`pckh` for what a reader returned, in which every joint that has a position is annotated."""
    require_threshold(threshold)
    tallies = [
        count_all(distances(gt[rows], pred[rows], head_size[rows]), threshold) for rows in blocks(len(gt))
    ]
    return summarise(Tally(*map(np.add.reduce, zip(*tallies, strict=True))))


def distances(gt: Floats, pred: Floats, head_size: Floats) -> Floats:
    """Each joint's error in head sizes (C2). A missing prediction is infinitely far away (S3)."""
    if np.isnan(pred.min(initial=0)):
        pred = np.where(np.isnan(pred), np.inf, pred)
    with np.errstate(all="ignore"):
        squares = pred - gt
        squares *= squares
        distance: Floats = squares[..., 0] + squares[..., 1]
        np.sqrt(distance, out=distance)
        distance /= head_size[:, None]
    return distance


def first_correct(distance: Floats, thresholds: Floats) -> Ints:
    """The index of the first rising threshold with distance <= threshold (C2); past the end if none."""
    return np.searchsorted(thresholds, distance)


def is_counted(distance: Floats) -> Bools:
    """A NaN distance leaves numerator and denominator alike (S4)."""
    return ~np.isnan(distance)


def tally(first: Ints, counted: Bools, steps: int) -> Tally:
    """Count, for each joint type, the people who are correct at each of `steps` thresholds."""
    return Tally(_reached(first, steps), counted.sum(axis=0))


def _reached(first: NDArray[np.signedinteger[Any]], steps: int) -> Ints:
    """(steps, joints): how many people have a `first` of at most each step."""
    joints = first.shape[1]
    places = first * joints + np.arange(joints, dtype=first.dtype)
    newly_correct = np.bincount(places.ravel(), minlength=steps * joints)
    return newly_correct[: steps * joints].reshape(steps, joints).cumsum(axis=0)


def count_correct(distance: Floats, thresholds: Floats) -> Tally:
    return tally(first_correct(distance, thresholds), is_counted(distance), len(thresholds))


def count_curve(distance: Floats) -> Tally:
    """`count_correct` for the curve's thresholds. They are evenly spaced, so no search is needed.

    Rounding finds the nearest threshold, and an exact comparison with it decides.
    """
    # Past the last threshold, 0.5, a wrong joint gets the index 51 or 52, and NaN gets 53.
    nearest = distance.clip(0, 0.51)
    np.fmin(nearest, 0.53, out=nearest)
    nearest *= 100
    first = np.rint(nearest, out=nearest).astype(np.int16)
    nearest *= 0.01  # As in THRESHOLDS, to the last bit.
    first += distance > nearest
    reached = _reached(first, 53)
    return Tally(reached[: len(THRESHOLDS)], reached[-1])


def count_all(distance: Floats, threshold: float) -> Tally:
    """The 51 rows of the curve, and then the row of the table. Officially that is the curve's last (S7)."""
    curve = count_curve(distance)
    table = curve if threshold == THRESHOLD else count_correct(distance, np.array([threshold], np.float64))
    return Tally(np.vstack([curve.correct, table.correct[-1]]), curve.counted)


def rates(counts: Tally) -> Floats:
    """Each joint type's PCKh at each threshold (S5)."""
    with np.errstate(invalid="ignore"):
        return 100 * (counts.correct / counts.counted)


def pool(counts: Tally, joints: list[int]) -> Floats:
    """PCKh over all counted joints of several types, at each threshold. It is not a mean of rates (S6)."""
    with np.errstate(invalid="ignore"):
        pooled: Floats = 100 * (counts.correct[:, joints].sum(axis=1) / counts.counted[joints].sum())
    return pooled


def area(curve: Floats) -> float:
    """The area under the curve, with its evenly spaced thresholds rescaled to [0, 1] (S8)."""
    return float((curve[:-1] + curve[1:]).sum() / (2 * (len(curve) - 1)))


def summarise(counts: Tally) -> PCKhResult:
    """The result, from the counts of `count_all`."""
    joints = rates(counts)[-1, SCORED]
    totals = pool(counts, SCORED)
    return PCKhResult(
        joints=joints,
        columns=named_columns(joints),
        upper_body=float(pool(counts, UPPER_BODY)[-1]),
        total=float(totals[-1]),
        curve=totals[:-1],
        auc=area(totals[:-1]),
    )

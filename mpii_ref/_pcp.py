"""Percentage of correct parts: PCP, and the PCPm of Andriluka et al.

Conventions: points are (N, 16, 2) pixels, NaN means absent, and results are in percent. A part is counted if
both its ends are annotated, and correct if both predicted ends lie within the threshold.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mpii_ref._arrays import Floats
from mpii_ref._geometry import THRESHOLD
from mpii_ref._pck import length, paired_rows
from mpii_ref._pckh import count_correct, pool, rates

# Each end is the middle of two joints, so that the torso needs only joints that the toolkit scores.
PARTS = {
    "torso": ((12, 13), (2, 3)),
    "right_upper_leg": ((2, 2), (1, 1)),
    "left_upper_leg": ((3, 3), (4, 4)),
    "right_lower_leg": ((1, 1), (0, 0)),
    "left_lower_leg": ((4, 4), (5, 5)),
    "right_upper_arm": ((12, 12), (11, 11)),
    "left_upper_arm": ((13, 13), (14, 14)),
    "right_forearm": ((11, 11), (10, 10)),
    "left_forearm": ((14, 14), (15, 15)),
    "head": ((8, 8), (9, 9)),
}
PART_JOINTS = np.array(list(PARTS.values()))
"""(10 parts, 2 ends, 2 joints)"""
PART_COLUMNS = {
    column: [place for place, part in enumerate(PARTS) if part.endswith(column)]
    for column in ("torso", "upper_leg", "lower_leg", "upper_arm", "forearm", "head")
}


@dataclass(frozen=True, eq=False)
class PCPResult:
    parts: Floats
    """(10,): torso; right and left upper leg, lower leg, upper arm and forearm; head."""
    columns: dict[str, float]
    total: float


def pcp(gt: ArrayLike, pred: ArrayLike, threshold: float = THRESHOLD) -> PCPResult:
    """The threshold is a share of the part's own length. A part of no length is left out.

    >>> gt = np.arange(32.0).reshape(1, 16, 2)
    >>> pred = gt.copy()
    >>> pred[0, 11] += 50  # the right elbow ends two of the ten parts
    >>> pcp(gt, pred).total
    80.0
    """
    return summarise_parts(own_length_distances(*paired_rows(gt, pred, threshold)), threshold)


def pcpm(gt: ArrayLike, pred: ArrayLike, threshold: float = THRESHOLD) -> PCPResult:
    """The threshold is a share of that part's mean length over all the people given."""
    return summarise_parts(mean_length_distances(*paired_rows(gt, pred, threshold)), threshold)


def own_length_distances(gt: Floats, pred: Floats) -> Floats:
    return _distances(gt, pred, _lengths(gt))


def mean_length_distances(gt: Floats, pred: Floats) -> Floats:
    lengths = _lengths(gt)
    known = np.isfinite(lengths)
    with np.errstate(invalid="ignore"):
        return _distances(
            gt, pred, np.where(known, lengths.sum(axis=0, where=known) / known.sum(axis=0), np.nan)
        )


def summarise_parts(distance: Floats, threshold: float) -> PCPResult:
    """As in PCKh, a column is the mean of its parts' rates, and Total pools all counted parts."""
    counts = count_correct(distance, np.array([threshold], dtype=np.float64))
    parts = rates(counts)[0]
    columns = {column: float(parts[places].mean()) for column, places in PART_COLUMNS.items()}
    return PCPResult(parts, columns, float(pool(counts, list(range(len(PARTS))))[0]))


def _ends(points: Floats) -> Floats:
    """(2 ends, N, 10 parts, 2)"""
    with np.errstate(all="ignore"):
        ends: Floats = points[:, PART_JOINTS].mean(axis=3).transpose(2, 0, 1, 3)
    return ends


def _lengths(gt: Floats) -> Floats:
    return length(*_ends(gt))


def _distances(gt: Floats, pred: Floats, size: Floats) -> Floats:
    """(N, 10): the error of each part's worse end, in units of `size`. A missing end is infinitely far."""
    errors = length(_ends(gt), _ends(pred))
    with np.errstate(all="ignore"):
        worse: Floats = np.where(np.isnan(errors), np.inf, errors).max(axis=0)
        return worse / np.where(size > 0, size, np.nan)

"""The metrics of the papers, which the toolkit does not have: variants of PCK, and PCP and PCPm.

Conventions are those of `pckh`: (N, 16, 2) pixels, NaN for absent, and results in percent. The PCK variants
differ from it only in the length that divides the error. A person whose length is unknown or zero is left
out. In PCP, a part is counted if both its ends are annotated, and correct if both are predicted well enough.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mpii_ref.arrays import Floats, is_present, require_threshold
from mpii_ref.geometry import THRESHOLD
from mpii_ref.joints import HEAD_TOP, JOINT_NAMES, UPPER_NECK
from mpii_ref.placeholders import checked_points
from mpii_ref.single import PCKhResult, count_all, count_correct, distances, pool, rates, summarise

PCK_THRESHOLD = 0.2
_LEFT_SHOULDER, _RIGHT_HIP = JOINT_NAMES.index("left_shoulder"), JOINT_NAMES.index("right_hip")


def pckh_segment(
    gt: ArrayLike,
    pred: ArrayLike,
    threshold: float = THRESHOLD,
    *,
    mask: ArrayLike | None = None,
    origin: int = 1,
) -> PCKhResult:
    """PCKh as Andriluka et al. define it: by the length from the upper neck to the head top."""
    return summarise_joints(segment_distances(*checked_points(gt, pred, mask, origin)), threshold)


def pck_box(
    gt: ArrayLike,
    pred: ArrayLike,
    threshold: float = PCK_THRESHOLD,
    *,
    mask: ArrayLike | None = None,
    origin: int = 1,
) -> PCKhResult:
    """PCK as Yang and Ramanan define it: by the longer side of the box around the annotated joints.

    >>> gt = np.zeros((1, 16, 2))
    >>> gt[0, 0] = 30, 100
    >>> pck_box(gt, gt + [20, 0]).total, pck_box(gt, gt + [21, 0]).total
    (100.0, 0.0)
    """
    return summarise_joints(box_distances(*checked_points(gt, pred, mask, origin)), threshold)


def pck_torso(
    gt: ArrayLike,
    pred: ArrayLike,
    threshold: float = PCK_THRESHOLD,
    *,
    mask: ArrayLike | None = None,
    origin: int = 1,
) -> PCKhResult:
    """PCK by the torso's diagonal, from the left shoulder to the right hip."""
    return summarise_joints(torso_distances(*checked_points(gt, pred, mask, origin)), threshold)


def segment_distances(gt: Floats, pred: Floats) -> Floats:
    return _relative(gt, pred, length(gt[:, UPPER_NECK], gt[:, HEAD_TOP]))


def torso_distances(gt: Floats, pred: Floats) -> Floats:
    return _relative(gt, pred, length(gt[:, _LEFT_SHOULDER], gt[:, _RIGHT_HIP]))


def box_distances(gt: Floats, pred: Floats) -> Floats:
    points = np.where(is_present(gt)[..., None], gt, np.nan)
    with np.errstate(invalid="ignore"):
        side = (np.fmax.reduce(points, axis=1) - np.fmin.reduce(points, axis=1)).max(axis=1)
    return _relative(gt, pred, side)


def length(start: Floats, end: Floats) -> Floats:
    with np.errstate(all="ignore"):
        lengths: Floats = np.sqrt(((end - start) ** 2).sum(axis=-1))
    return lengths


def _relative(gt: Floats, pred: Floats, size: Floats) -> Floats:
    return distances(gt, pred, np.where(size > 0, size, np.nan))


def summarise_joints(distance: Floats, threshold: float) -> PCKhResult:
    require_threshold(threshold)
    return summarise(count_all(distance, threshold))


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


def pcp(
    gt: ArrayLike,
    pred: ArrayLike,
    threshold: float = THRESHOLD,
    *,
    mask: ArrayLike | None = None,
    origin: int = 1,
) -> PCPResult:
    """The threshold is a share of the part's own length. A part of no length is left out.

    >>> gt = np.arange(32.0).reshape(1, 16, 2)
    >>> pred = gt.copy()
    >>> pred[0, 11] += 50  # the right elbow ends two of the ten parts
    >>> pcp(gt, pred).total
    80.0
    """
    return summarise_parts(own_length_distances(*checked_points(gt, pred, mask, origin)), threshold)


def pcpm(
    gt: ArrayLike,
    pred: ArrayLike,
    threshold: float = THRESHOLD,
    *,
    mask: ArrayLike | None = None,
    origin: int = 1,
) -> PCPResult:
    """The threshold is a share of that part's mean length over all the people given."""
    return summarise_parts(mean_length_distances(*checked_points(gt, pred, mask, origin)), threshold)


def own_length_distances(gt: Floats, pred: Floats) -> Floats:
    return _distances(gt, pred, length(*_ends(gt)))


def mean_length_distances(gt: Floats, pred: Floats) -> Floats:
    lengths = length(*_ends(gt))
    known = np.isfinite(lengths)
    with np.errstate(invalid="ignore"):
        return _distances(
            gt, pred, np.where(known, lengths.sum(axis=0, where=known) / known.sum(axis=0), np.nan)
        )


def summarise_parts(distance: Floats, threshold: float) -> PCPResult:
    """As in PCKh, a column is the mean of its parts' rates, and Total pools all counted parts."""
    require_threshold(threshold)
    counts = count_correct(distance, np.array([threshold], dtype=np.float64))
    parts = rates(counts)[0]
    columns = {column: float(parts[places].mean()) for column, places in PART_COLUMNS.items()}
    return PCPResult(parts, columns, float(pool(counts, list(range(len(PARTS))))[0]))


def _ends(points: Floats) -> Floats:
    """(2 ends, N, 10 parts, 2)"""
    with np.errstate(all="ignore"):
        ends: Floats = points[:, PART_JOINTS].mean(axis=3).transpose(2, 0, 1, 3)
    return ends


def _distances(gt: Floats, pred: Floats, size: Floats) -> Floats:
    """(N, 10): the error of each part's worse end, in units of `size`. A missing end is infinitely far."""
    errors = length(_ends(gt), _ends(pred))
    with np.errstate(all="ignore"):
        worse: Floats = np.where(np.isnan(errors), np.inf, errors).max(axis=0)
        return worse / np.where(size > 0, size, np.nan)

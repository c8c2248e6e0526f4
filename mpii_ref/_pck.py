"""The papers' PCK variants, which differ from the toolkit's PCKh only in the length that divides the error.

Conventions are those of `pckh`: (N, 16, 2) pixels, NaN for absent, 14 scored joints, results in percent.
A person whose length is unknown or zero is left out.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mpii_ref._arrays import Floats, as_paired_points, is_present
from mpii_ref._errors import InputError
from mpii_ref._geometry import THRESHOLD
from mpii_ref._joints import HEAD_TOP, JOINT_NAMES, SCORED, UPPER_BODY, UPPER_NECK, named_columns
from mpii_ref._pckh import PCKhResult, count_correct, count_curve, distances, pool, rates, summarise

PCK_THRESHOLD = 0.2


def pckh_segment(gt: ArrayLike, pred: ArrayLike, threshold: float = THRESHOLD) -> PCKhResult:
    """PCKh as Andriluka et al. define it: by the length from the upper neck to the head top."""
    return _pck(gt, pred, head_segment, threshold)


def pck_box(gt: ArrayLike, pred: ArrayLike, threshold: float = PCK_THRESHOLD) -> PCKhResult:
    """PCK as Yang and Ramanan define it: by the longer side of the box around the annotated joints.

    >>> gt = np.zeros((1, 16, 2))
    >>> gt[0, 0] = 30, 100
    >>> pck_box(gt, gt + [20, 0]).total, pck_box(gt, gt + [21, 0]).total
    (100.0, 0.0)
    """
    return _pck(gt, pred, box_side, threshold)


def pck_torso(gt: ArrayLike, pred: ArrayLike, threshold: float = PCK_THRESHOLD) -> PCKhResult:
    """PCK by the torso's diagonal, from the left shoulder to the right hip."""
    return _pck(gt, pred, torso_diagonal, threshold)


def head_segment(gt: Floats) -> Floats:
    return length(gt[:, UPPER_NECK], gt[:, HEAD_TOP])


def torso_diagonal(gt: Floats) -> Floats:
    return length(gt[:, JOINT_NAMES.index("left_shoulder")], gt[:, JOINT_NAMES.index("right_hip")])


def box_side(gt: Floats) -> Floats:
    points = np.where(is_present(gt)[..., None], gt, np.nan)
    with np.errstate(invalid="ignore"):
        side: Floats = (np.fmax.reduce(points, axis=1) - np.fmin.reduce(points, axis=1)).max(axis=1)
    return side


def length(start: Floats, end: Floats) -> Floats:
    with np.errstate(all="ignore"):
        lengths: Floats = np.sqrt(((end - start) ** 2).sum(axis=-1))
    return lengths


def relative_distances(gt: Floats, pred: Floats, size: Floats) -> Floats:
    return distances(gt, pred, np.where(size > 0, size, np.nan))


def summarise_at(distance: Floats, threshold: float) -> PCKhResult:
    """The table at any threshold. The curve and its area keep the toolkit's range, 0 to 0.5."""
    counts = count_correct(distance, np.array([threshold], dtype=np.float64))
    joints = rates(counts)[0, SCORED]
    return replace(
        summarise(count_curve(distance)),
        joints=joints,
        columns=named_columns(joints),
        upper_body=float(pool(counts, UPPER_BODY)[0]),
        total=float(pool(counts, SCORED)[0]),
    )


def paired_rows(gt: ArrayLike, pred: ArrayLike, threshold: float) -> tuple[Floats, Floats]:
    require_threshold(threshold)
    return as_paired_points(gt, pred)


def require_threshold(threshold: float) -> None:
    if not 0 <= threshold < np.inf:
        raise InputError(f"the threshold must be a finite number that is not negative, not {threshold}")


def _pck(gt: ArrayLike, pred: ArrayLike, size: Callable[[Floats], Floats], threshold: float) -> PCKhResult:
    gt, pred = paired_rows(gt, pred, threshold)
    return summarise_at(relative_distances(gt, pred, size(gt)), threshold)

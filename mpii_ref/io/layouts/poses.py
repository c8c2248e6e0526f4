"""Arrays of poses, in whichever order their axes are."""

from collections.abc import Sequence

import numpy as np

from mpii_ref.arrays import Floats, is_present
from mpii_ref.errors import InputError
from mpii_ref.joints import SCORED

# The axes of person, joint and coordinate. The first layout that fits is taken.
_LAYOUTS = ((0, 1, 2), (2, 1, 0), (2, 0, 1), (0, 2, 1))
_SAMPLED_ROWS, _ENOUGH_ROWS = 1000, 50
_HIGHEST_SCORE = 200  # In percent, and the peak of a heatmap may be over 1.


def fitting(array: Floats, joint_counts: tuple[int, ...]) -> Floats | None:
    """The array as (N, joints, 2 or 3), if it has one of these numbers of joints."""
    # An axis of length 1 is the people's only if no other is left for them.
    while 1 in array.shape[1:] and (array.ndim > 3 or (array.shape[1:2] == (1,) and array.ndim == 3)):
        array = array.squeeze(array.shape.index(1, 1))
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    layouts = [array.transpose(axes) for axes in _LAYOUTS] if array.ndim == 3 else []
    for joints in joint_counts:
        if array.ndim == 2 and array.shape[1] in (2 * joints, 3 * joints):
            return array.reshape(len(array), joints, array.shape[1] // joints)
        for poses in layouts:
            if poses.shape[1] == joints and poses.shape[2] in (2, 3):
                return poses
    return None


def as_rows(array: Floats, what: str, joint_counts: tuple[int, ...] = (16, 14)) -> Floats:
    if array.shape == (0,):
        return np.empty((0, joint_counts[0], 2))
    if (poses := fitting(array, joint_counts)) is None:
        shape = f"its {what} have the shape {array.shape}"
        if fitting(array, (17,)) is not None:
            raise InputError(f"{shape}: 17 joints are COCO's skeleton. Use a model of MPII's 16 joints.")
        if fitting(array, (15,)) is not None:
            raise InputError(f"{shape}. Give the order of its 15 joints, as with --joints openpose.")
        raise InputError(
            f"{shape}. Save N x {joint_counts[0]} x 2 pixel coordinates, with NaN for an unknown joint."
        )
    if len(poses) and array.shape[-1] == poses[0].size:
        return _from_flat_rows(poses)
    return poses


def _from_flat_rows(poses: Floats) -> Floats:
    """A flat row does not say which numbers are which. Scores are small, and one person's x are alike."""
    count, joints, values = poses.shape
    if values == 3:
        points, scores = np.hsplit(poses.reshape(count, -1), [2 * joints])
        if 0 < 2 * _sample(scores).max() < _sample(poses[..., 2]).max():
            poses = np.dstack([points.reshape(count, joints, 2), scores])
        if np.median(_sample(poses[..., 2])) > _HIGHEST_SCORE:
            raise InputError("every third number of its rows is too large for a score. Give x, y, score.")
    points = _sample(poses[..., :2]).reshape(-1, 2 * joints)
    points -= np.median(points, axis=0)
    next_to, half_apart = (np.median(np.abs(points[:, step:] - points[:, :-step])) for step in (1, joints))
    if count >= _ENOUGH_ROWS and 2 * (next_to + 1) < half_apart:
        raise InputError("its rows seem to hold all x and then all y. Give x, y, x, y, or name the columns.")
    return poses


def _sample(values: Floats) -> Floats:
    return np.nan_to_num(values[:: len(values) // _SAMPLED_ROWS + 1], posinf=0, neginf=0)


def corners(boxes: Floats, middles: Floats) -> Floats:
    """(N, 2, 2) from x1, y1, x2, y2, unless the boxes fit these points as x, y, width and height."""
    plain, sized = boxes.reshape(-1, 2, 2), boxes.reshape(-1, 2, 2).cumsum(axis=1)
    from_plain, from_sized = (np.abs(each.mean(axis=1) - middles) for each in (plain, sized))
    fits = (from_sized < plain[:, 1]).all(axis=1) & (from_sized.sum(axis=1) < from_plain.sum(axis=1))
    return sized if 2 * fits.sum() > is_present(middles).sum() else plain


def with_all_joints(poses: Floats, joints: Sequence[int] | None = None) -> Floats:
    """Rows of MPII's 16 joints. `joints` is the id at each place, or -1. 14 are in scored order."""
    if joints is None and poses.shape[1] == 16:
        return poses
    whole = np.full((len(poses), 17, poses.shape[2]), np.nan)
    whole[:, list(joints or SCORED)] = poses
    return whole[:, :16]

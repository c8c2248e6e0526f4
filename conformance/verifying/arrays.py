"""What an array of a run holds: labels, predictions, or a value for each joint. Only its content counts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Bools, Floats, Ints, blocks, is_present
from mpii_ref.io import GroundTruth
from mpii_ref.joints import HEAD_TOP, SCORED, UPPER_NECK

_LIMBS = [joint for joint in SCORED if joint not in (UPPER_NECK, HEAD_TOP)]  # These are in whole pixels.
_OFFSETS = (0, -1, 1)
_SPAN = 1 << 16  # More pixels than any image has on a side.
_PROBED = 64
_LEAST_SAME = 3  # With so many joints exactly in place, and two thirds of all, a pose is a person's labels.
_BY_CHANCE = 0.1  # Far fewer of the poses of a model in whole pixels pass for labels.
_LEAST_CORRELATION = 0.6  # Even a poor model puts each pose where its person is in the image.
_ALIKE = 1e-3  # Pixels. It allows for single precision.
_AGREEMENT = 0.998  # A public copy has a few damaged joints. A pixel changes three times as many hits.


def as_rows(array: NDArray[Any], fourteen: list[int]) -> NDArray[Any]:
    """As (people, 16, 2 or 3) for poses, as (people, 16), or empty. `fourteen` has the ids of 14 joints."""
    array = array.squeeze()
    joints = next((count for count in (16, 14) if count in array.shape), None)
    if joints is None:
        is_flat = array.ndim > 0 and array.shape[-1] in (32, 48)
        return array.reshape(-1, 16, array.shape[-1] // 16) if is_flat else np.empty(0)
    axis = 1 if array.shape[1:2] == (joints,) else array.shape.index(joints)
    array = array.transpose(axis, *range(axis), *range(axis + 1, array.ndim))  # np.moveaxis is far slower.
    if array.ndim == 3:
        array = array.transpose(1, 0, 2) if array.shape[2] in (2, 3) else array.transpose(2, 0, 1)
    elif array.ndim == 2:
        array = array[None] if array.shape[1] in (2, 3) and axis == 0 else array.T
    else:
        array = array[None]
    if joints == 16:
        return array
    full = np.full((len(array), 16, *array.shape[2:]), np.nan)
    full[:, fourteen] = array
    return full


class Directory:
    """Finds out whose labels some poses are."""

    def __init__(self, people: GroundTruth) -> None:
        self._limbs = people.gt[:, _LIMBS]
        codes = _codes(self._limbs).ravel()
        self._order = np.argsort(codes, kind="stable")
        self._codes = codes[self._order]

    def identify(self, poses: Floats) -> tuple[Ints, int]:
        """Each row's person or -1, and the pixels by which the poses are greater than the labels."""
        poses = poses.astype(np.promote_types(poses.dtype, np.float32), copy=False)
        probe = poses[:: len(poses) // _PROBED + 1, _LIMBS, :2]
        for offset in _OFFSETS:
            if (self._persons(probe - offset) >= 0).mean() > _BY_CHANCE:
                parts = [self._persons(poses[rows, _LIMBS, :2] - offset) for rows in blocks(len(poses))]
                return np.concatenate(parts), offset
        return np.full(len(poses), -1), 0

    def has_labels(self, poses: Floats) -> bool:
        return poses.ndim == 3 and bool((self.identify(poses[:_PROBED])[0] >= 0).mean() > 0.9)

    def _persons(self, limbs: Floats) -> Ints:
        codes = _codes(limbs)
        places = np.searchsorted(self._codes, codes).clip(max=len(self._codes) - 1)
        owners = np.where(
            (self._codes[places] == codes) & (codes >= 0), self._order[places] // len(_LIMBS), -1
        )
        votes = ((owners[:, :, None] == owners[:, None, :]) & (owners[:, None, :] >= 0)).sum(axis=2)
        persons = owners[np.arange(len(owners)), votes.argmax(axis=1)]
        theirs = self._limbs[persons]
        same = (np.abs(limbs - theirs) < _ALIKE).all(axis=2).sum(axis=1)
        # Joints that the run has blanked, as it may the occluded ones, say nothing against it.
        compared = (is_present(theirs) & _is_placed(limbs)).sum(axis=1)
        enough = same >= np.minimum(_LEAST_SAME, compared)
        return np.where(enough & (3 * same >= 2 * compared) & (persons >= 0), persons, -1)


def _is_placed(limbs: Floats) -> Bools:
    """Absent joints are NaN, or lie in the image's corner."""
    return np.asarray(np.isfinite(limbs).all(axis=2) & (limbs > 1 + _ALIKE).any(axis=2))


def _codes(limbs: Floats) -> Ints:
    with np.errstate(invalid="ignore"):
        x, y = np.moveaxis(np.rint(limbs).astype(np.int64) + _SPAN // 2, 2, 0)
    return np.where(_is_placed(limbs), (np.arange(len(_LIMBS)) * _SPAN + x) * _SPAN + y, -1)


def follows(pred: Floats, gt: Floats) -> bool:
    """The poses move about the images with these people, which those in a crop or a mirror do not."""
    step = len(gt) // (4 * _PROBED) + 1
    ours, theirs = pred[::step, :, :2], gt[::step]
    usable = np.isfinite(ours).all(axis=2) & is_present(theirs) & ours.any(axis=2)
    rows = usable.any(axis=1)
    if rows.sum() < _LEAST_SAME:
        return False
    counts = usable.sum(axis=1)[rows, None]
    centres = [np.where(usable[..., None], each, 0).sum(axis=1)[rows] / counts for each in (ours, theirs)]
    with np.errstate(all="ignore"):
        return all(
            np.corrcoef(centres[0][:, axis], centres[1][:, axis])[0, 1] > _LEAST_CORRELATION
            for axis in (0, 1)
        )


def shift_between(first: Floats, second: Floats, gt: Floats) -> int | None:
    """The whole pixels by which the second poses are greater at every annotated joint, if that is all."""
    counted = is_present(gt)[:, SCORED] & (is_present(first) & is_present(second))[:, SCORED]
    gaps = (second - first)[:, SCORED][counted]
    return next((shift for shift in _OFFSETS if (np.abs(gaps - shift) < _ALIKE).all()), None)


def shows_errors(values: NDArray[Any], errors: Floats, head_size: Floats) -> bool:
    """Whether the run made these values of these errors in pixels: as distances in any unit, or as hits."""
    values = np.hypot(values[..., 0], values[..., 1]) if values.ndim == 3 else values
    with np.errstate(all="ignore"):
        if np.isin(values[np.isfinite(values)], (0, 1)).all():
            usable = np.isfinite(errors) & np.isfinite(values)
            hits = values[usable][np.argsort((errors / head_size[:, None])[usable])] == 1
            count = int(hits.sum())
            return bool(
                0.01 < hits.mean() < 0.99 and hits[:count].sum() > count - (1 - _AGREEMENT) * len(hits) / 2
            )
        values, errors = values[:_PROBED], errors[:_PROBED]
        usable = (values > 0) & np.isfinite(values) & (errors > 0)
        for power in (1, 2):
            ratios = np.sort(np.where(usable, values / errors**power, np.nan), axis=1)
            steps = (ratios[:, 1:] / ratios[:, :-1]).ravel()
            if (steps := steps[np.isfinite(steps)]).size > _PROBED and (steps < 1 + _ALIKE).mean() > 0.9:
                return True
    return False

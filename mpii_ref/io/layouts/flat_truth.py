"""The layouts of ground truth that have a row for each person."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Bools, Floats, as_lengths
from mpii_ref.errors import InputError, Problem, counted
from mpii_ref.io.variables import (
    Arrays,
    Sheet,
    annolist_of,
    numbers,
    record_from_arrays,
    texts,
    with_all_joints,
)
from mpii_ref.joints import COLUMNS, HEAD_TOP, UPPER_NECK
from mpii_ref.official import Annolist

HEAD_SIZE_PER_SCALE = 25
# valid.h5 holds a crop, which is larger than MPII's scale says, and lower by 15 pixels for each unit of it.
CROP_ZOOM, CROP_DROP = 1.25, 15
# The original scales have 15 decimals, and the ends of the head 4. A few values may be round by chance.
_COARSE_SCALE, _COARSE_POINT, _ENOUGH_SCALES, _ENOUGH_POINTS = 3, 2, 3, 100
_SHARED_BY_CHANCE = 0.01


@dataclass(frozen=True, eq=False)
class FlatTruth:
    annolist: Annolist
    head_size: Floats | None = None
    activities: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, dtype=np.str_))
    validation: Bools | None = None
    problems: tuple[Problem, ...] = ()


def is_flat_truth(arrays: Arrays) -> bool:
    """Whether it can be nothing else. A table may be predictions too."""
    found = arrays.keys() & _LAYOUTS
    return bool(found) and (found != {"joints_vis"} or "scale" in arrays)  # Results may keep the mask.


def flat_truth(arrays: Arrays) -> FlatTruth | None:
    """The points of `arrays` are changed in place, since a copy would double the memory."""
    for variable, read in _LAYOUTS.items():
        if variable in arrays:
            return read(arrays)
    if (sheet := record_from_arrays(Sheet, arrays)) and len(sheet.scale):
        return _sheet(sheet)
    if {"center", "scale", "image"} <= arrays.keys() and "preds" not in arrays:
        return _unlabelled(arrays)
    return None


def _tompson(arrays: Arrays) -> FlatTruth:
    points = numbers(arrays, "pos_gt_src", (16, 2, -1)).transpose(2, 0, 1)
    points[_mask(arrays, "jnt_missing", (16, len(points))).T] = np.nan
    boxes = numbers(arrays, "headboxes_src", (2, 2, len(points))).reshape(4, len(points)).T
    return FlatTruth(annolist_of(points, head_box=boxes))


def _newell(arrays: Arrays) -> FlatTruth:
    points = numbers(arrays, "part", (-1, 16, 2))
    count, missing = len(points), _is_at(points, 0)
    points[missing] = np.nan
    occluded = ~_mask(arrays, "visible", missing.shape) & ~missing if "visible" in arrays else None
    scale, position = _optional(arrays, "scale", (count,)), None
    if scale is not None:
        scale = scale / CROP_ZOOM
        if (position := _optional(arrays, "center", (count, 2))) is not None:
            position[:, 1] -= CROP_DROP * scale
    names = texts(arrays, "imgname", count)
    annolist = annolist_of(points, occluded=occluded, names=names, position=position, scale=scale)
    return FlatTruth(annolist, _lengths(arrays, "normalize", count))


def _hrnet(arrays: Arrays) -> FlatTruth:
    points = numbers(arrays, "joints", (-1, 16, 2))
    points[~_mask(arrays, "joints_vis", points.shape[:2])] = np.nan
    scale = _scales(arrays, "scale", len(points))
    position, names = _optional(arrays, "center", (len(points), 2)), texts(arrays, "image", len(points))
    annolist = annolist_of(points, names=names, position=position, scale=scale)
    return FlatTruth(annolist, HEAD_SIZE_PER_SCALE * scale, problems=tuple(_rounded_scales(scale)))


def _bearpaw(arrays: Arrays) -> FlatTruth:
    joints = numbers(arrays, "joint_self", (-1, 16, 3))
    count, points = len(joints), joints[..., :2]
    missing = _is_at(points, 0) | _is_at(points, -1)
    points[missing] = np.nan
    scale = _scales(arrays, "scale_provided", count)
    annolist = annolist_of(
        points,
        occluded=(joints[..., 2] == 0) & ~missing,
        names=texts(arrays, "image", count),
        position=_optional(arrays, "objpos", (count, 2)),
        scale=scale,
    )
    validation = _mask(arrays, "isValidation", (count,)) if "isValidation" in arrays else None
    problems = *_rounded_scales(scale), *_borrowed_joints(points)
    return FlatTruth(annolist, HEAD_SIZE_PER_SCALE * scale, validation=validation, problems=problems)


def _sheet(sheet: Sheet) -> FlatTruth:
    joints = with_all_joints(sheet.points)
    points = joints[..., :2]
    hidden = joints[..., 2] == 0 if joints.shape[2] == 3 else np.zeros(points.shape[:2], dtype=bool)
    missing = _is_at(points, -1) | (hidden & _is_at(points, 0))
    points[missing] = np.nan
    scale = _scales({"Scale": sheet.scale}, "Scale", len(points))
    annolist = annolist_of(points, occluded=hidden & ~missing, names=sheet.images, scale=scale)
    # The published table has an empty list where an image has no category.
    activities = np.where(sheet.activities == "[]", "", sheet.activities)
    problems = *_rounded_scales(scale), *_rounded_points(points)
    return FlatTruth(annolist, HEAD_SIZE_PER_SCALE * scale, activities, problems=problems)


def _unlabelled(arrays: Arrays) -> FlatTruth:
    """test.json, which says only where each person is."""
    position = numbers(arrays, "center", (-1, 2))
    count = len(position)
    nothing, scale = np.broadcast_to(np.nan, (count, 16, 2)), numbers(arrays, "scale", (count,))
    return FlatTruth(
        annolist_of(nothing, names=texts(arrays, "image", count), position=position, scale=scale)
    )


# Each layout is known by one variable.
_LAYOUTS: dict[str, Callable[[Arrays], FlatTruth]] = {
    "pos_gt_src": _tompson,
    "part": _newell,
    "joints_vis": _hrnet,
    "joint_self": _bearpaw,
}


def _is_at(points: Floats, value: float) -> Bools:
    at: Bools = (points[..., 0] == value) & (points[..., 1] == value)
    return at


def _optional(arrays: Arrays, name: str, shape: tuple[int, ...]) -> Floats | None:
    """The metric does not need it, so a variable of another shape is passed over."""
    found = arrays.get(name)
    return (
        numbers(arrays, name)
        if found is not None and found.shape == shape and found.dtype.kind in "iuf"
        else None
    )


def _lengths(arrays: Arrays, name: str, count: int) -> Floats:
    return as_lengths(f"its {name}", numbers(arrays, name, (count,)), count)


def _scales(arrays: Arrays, name: str, count: int) -> Floats:
    scale = _lengths(arrays, name, count)
    if np.isnan(scale).any():
        raise InputError(f"its record {np.isnan(scale).argmax() + 1:,} has no {name}. Use the complete file.")
    return scale


def _mask(arrays: Arrays, name: str, shape: tuple[int, ...]) -> Bools:
    values = numbers(arrays, name, shape)
    if np.isnan(values).any():
        raise InputError(f"its {name} has a missing value. Give 0 or 1 for each.")
    return values > 0


def _decimals(values: Floats, at_most: int) -> int | None:
    """How many decimals it takes to write all the values, if those are few."""
    with np.errstate(all="ignore"):
        fitting = (
            places for places in range(at_most + 1) if np.allclose(values, values.round(places), 0, 1e-9)
        )
        return next(fitting, None)


def _rounded_scales(scale: Floats) -> Iterator[Problem]:
    if (places := _decimals(scale, _COARSE_SCALE)) is not None and len(np.unique(scale)) >= _ENOUGH_SCALES:
        step = 10**-places
        error = HEAD_SIZE_PER_SCALE * step / 2
        yield _inexact(f"scales are rounded to {step:g}, so its head sizes may be off by {error:g} pixels")


def _rounded_points(points: Floats) -> Iterator[Problem]:
    ends = points[:, [UPPER_NECK, HEAD_TOP]]
    ends = ends[np.isfinite(ends)]
    if len(ends) >= _ENOUGH_POINTS and (places := _decimals(ends, _COARSE_POINT)) is not None:
        yield _inexact(
            f"coordinates are rounded to {10**-places:g}, where MPII's head joints have four decimals"
        )


def _borrowed_joints(points: Floats) -> Iterator[Problem]:
    """In bearpaw's first mpii_annotations.json, many joints that are not annotated are another person's."""
    ankles = points[:, list(COLUMNS["ankle"])].reshape(-1, 4)
    with_head = np.hstack([ankles, points[:, HEAD_TOP]])
    different = np.unique(with_head[np.isfinite(with_head).all(axis=1)], axis=0)
    count = len(different) - len(np.unique(different[:, :4], axis=0))
    if count > _SHARED_BY_CHANCE * len(points):
        yield Problem(
            "borrowed-joints",
            f"in the whole file, {counted(count, 'person has', 'people have')} exactly the ankles of "
            "somebody else. Joints that MPII does not annotate seem to be filled in from other people, which "
            "lowers the score. Use detections.mat, valid.json or RELEASE.",
        )


def _inexact(what: str) -> Problem:
    return Problem(
        "rounded-ground-truth",
        f"its {what}. A joint near the threshold may fall on the other side. For the exact number, use "
        "detections.mat, valid.json or RELEASE.",
    )

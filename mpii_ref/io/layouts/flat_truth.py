"""The layouts of ground truth that have a row for each person."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Bools, Floats, as_lengths
from mpii_ref.errors import InputError, Problem, counted
from mpii_ref.geometry import scaled_diagonal
from mpii_ref.io.layouts.poses import LABEL_NAME, as_rows, fitting, with_all_joints
from mpii_ref.io.variables import (
    POSES,
    Arrays,
    annolist_of,
    beside,
    corners,
    keys_in,
    leaf,
    numbers,
    optional,
)
from mpii_ref.joints import COLUMNS, HEAD_TOP, UPPER_NECK
from mpii_ref.official import Annolist
from mpii_ref.placeholders import is_placeholder

HEAD_SIZE_PER_SCALE = 25
# valid.h5 holds a crop, which is larger than MPII's scale says, and lower by 15 pixels for each unit of it.
CROP_ZOOM, CROP_DROP = 1.25, 15
# The original scales have 15 decimals, and the ends of the head 4. A few values may be round by chance.
_COARSE_SCALE, _COARSE_POINT, _ENOUGH_SCALES, _ENOUGH_POINTS = 3, 2, 3, 100
_SHARED_BY_CHANCE = 0.01
_LARGEST_SCALE = 50  # Such a person is 10,000 pixels high.
_HEAD_BOXES = "head_?(b?box|rect)(es)?|bbox_head"
_HEAD_SIZES = "normalize", "head_size"
_SCALES = "scale_provided", "scale"


@dataclass(frozen=True, eq=False)
class FlatTruth:
    annolist: Annolist
    head_size: Floats | None = None
    activities: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, dtype=np.str_))
    validation: Bools | None = None
    keys: Arrays = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()


def label_variable(arrays: Arrays) -> str | None:
    """The name of the labelled joints, if there is an array that can be nothing else."""
    fields = beside(arrays)
    # Results may keep the mask, or the scale.
    is_masked = "joints_vis" in fields and "scale" in fields
    for name in arrays:
        in_coco = name == "annotations.keypoints" and "score" not in fields and _has_head_size(fields)
        if in_coco or leaf(name) in ("pos_gt_src", "joint_self") or name == "part":
            return name
        if is_masked and leaf(name) == "joints" and "pred" not in name:
            return name
    return None


def _has_head_size(fields: Arrays) -> bool:
    return any(re.fullmatch("|".join([_HEAD_BOXES, *_HEAD_SIZES, *_SCALES]), name) for name in fields)


def flat_truth(arrays: Arrays) -> FlatTruth | None:
    """The points of `arrays` are changed in place, since a copy would double the memory."""
    names = [name for name in arrays if POSES.fullmatch(leaf(name)) and "pred" not in name.lower()]
    names.sort(key=lambda name: (not LABEL_NAME.search(name), fitting(arrays[name], (16, 14)) is None))
    variable = label_variable(arrays) or next(iter(names), "")
    fields = beside(arrays, variable)
    if leaf(variable) == "pos_gt_src":
        return _tompson(fields)
    if variable and (variable == label_variable(arrays) or _has_head_size(fields)):
        return _people(as_rows(numbers(arrays, variable), "labels"), leaf(variable), fields)
    if {"center", "scale", "image"} <= fields.keys() and not any(map(POSES.fullmatch, fields)):
        # test.json says only where each person is.
        nothing = np.full((len(numbers(fields, "center", (-1, 2))), 16, 2), np.nan)
        return _people(nothing, "", fields)
    return None


def _tompson(fields: Arrays) -> FlatTruth:
    points = numbers(fields, "pos_gt_src", (16, 2, -1)).transpose(2, 0, 1)
    has_mask = "jnt_missing" in fields
    points[_mask(fields, "jnt_missing", (16, len(points))).T if has_mask else is_placeholder(points)] = np.nan
    boxes = numbers(fields, "headboxes_src", (2, 2, len(points))).reshape(4, len(points)).T
    return FlatTruth(annolist_of(points, head_box=boxes))


def _people(rows: Floats, variable: str, fields: Arrays) -> FlatTruth:
    joints, count = with_all_joints(rows), len(rows)
    points = joints[..., :2]
    absent, hidden = _absent_and_hidden(joints, variable, fields)
    points[absent] = np.nan
    keys = keys_in(fields, count)
    names = keys.pop("image", fields.get("name"))
    position = optional(fields, "center|centre|objpos", (count, 2))
    if variable == "part" and (scale := optional(fields, "scale", (count,))) is not None:
        scale = scale / CROP_ZOOM
        position = None if position is None else position - np.outer(scale, [0, CROP_DROP])
    else:
        scale = next((_scales(fields, name, count) for name in _SCALES if name in fields), None)
        position = None if variable == "part" else position
    head_size = next((_lengths(fields, name, count) for name in _HEAD_SIZES if name in fields), None)
    problems = list(_borrowed_joints(points) if variable == "joint_self" else ())
    if (boxes := optional(fields, _HEAD_BOXES, (count, 4))) is not None:
        boxes = corners(boxes, points[:, [UPPER_NECK, HEAD_TOP]].mean(axis=1)).reshape(count, 4)
        head_size = scaled_diagonal(boxes)
    elif head_size is None:
        if scale is None or variable == "part":
            raise InputError(
                "it has no head sizes. Give each person a head_box, a head_size or MPII's scale."
            )
        head_size = HEAD_SIZE_PER_SCALE * scale
        problems += _rounded_scales(scale) if variable else ()
        problems += _rounded_points(points) if "category" in fields or "name" in fields else ()
    annolist = annolist_of(
        points,
        head_box=boxes,
        occluded=hidden & ~absent,
        names=_texts(names, count),
        position=position,
        scale=scale,
    )
    # The published table has an empty list where an image has no category.
    activities = _texts(fields.get("category"), count)
    return FlatTruth(
        annolist,
        head_size,
        np.empty(0, dtype=np.str_) if activities is None else np.where(activities == "[]", "", activities),
        _mask(fields, "is_validation", (count,)) if "is_validation" in fields else None,
        {key: keys[key] for key in keys.keys() & {"image_id", "id"}},
        tuple(problems),
    )


def _absent_and_hidden(joints: Floats, variable: str, fields: Arrays) -> tuple[Bools, Bools]:
    points, shape = joints[..., :2], joints.shape[:2]
    flags = joints[..., 2] if joints.shape[2] == 3 else np.ones(shape)
    if variable == "part" and "visible" in fields:
        flags = _mask(fields, "visible", shape).astype(np.float64)
    if variable.endswith("keypoints") and joints.shape[2] == 3:  # COCO's flags are absent, hidden, visible.
        return (flags == 0) | is_placeholder(points) & flags.all(), (flags == 1) & (flags == 2).any()
    hidden = (flags == 0) & (variable == "part" or (flags > 0).any())  # HRNet's third value is always 0.
    if "joints_vis" in fields:
        has_axes = fields["joints_vis"].ndim == 3  # HRNet marks x and y, and adds a 0.
        marks = _mask(fields, "joints_vis", (*shape, -1) if has_axes else shape)
        return ~(marks[..., 0] if has_axes else marks), hidden
    at_zero, at_minus_one = ((points[..., 0] == spot) & (points[..., 1] == spot) for spot in (0, -1))
    at_zero &= (flags == 0) | (variable in ("part", "joint_self"))
    absent = at_zero | (at_minus_one & (variable != "part")) | is_placeholder(points)
    return absent | np.isnan(points[..., 0]), hidden


def _texts(array: NDArray[np.generic] | None, count: int) -> NDArray[np.str_] | None:
    is_text = array is not None and array.dtype.kind == "U" and array.shape == (count,)
    return np.asarray(array, dtype=np.str_) if is_text else None


def _lengths(arrays: Arrays, name: str, count: int) -> Floats:
    return as_lengths(f"its {name}", numbers(arrays, name, (count,)), count)


def _scales(arrays: Arrays, name: str, count: int) -> Floats:
    if arrays[name].shape == (count, 2):  # Data loaders give it for x and for y.
        if not np.allclose(np.nan_to_num(np.diff(numbers(arrays, name))), 0):
            raise InputError(
                f"its {name} is a pair of different numbers, which is a crop's. Give MPII's scale."
            )
        arrays = {name: arrays[name][:, 0]}
    scale = _lengths(arrays, name, count)
    if 2 * (scale > _LARGEST_SCALE).sum() > count:
        raise InputError(f"its {name} looks like pixels. Give MPII's scale, whose unit is 200 pixels.")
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

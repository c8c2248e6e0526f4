"""The layouts of ground truth that have a row for each person."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mpii_ref.arrays import Bools, Floats, as_lengths
from mpii_ref.errors import InputError, Problem, counted
from mpii_ref.geometry import CROP_DROP, CROP_ZOOM, HEAD_SIZE_PER_SCALE
from mpii_ref.io.labels import Truth
from mpii_ref.io.layouts.poses import as_rows, corners, with_all_joints
from mpii_ref.io.names import LABEL_NAME, beside, keys_in, leaf, names_poses, optional
from mpii_ref.io.variables import Arrays, numbers
from mpii_ref.joints import COLUMNS, HEAD_TOP, UPPER_NECK
from mpii_ref.official import annolist_of
from mpii_ref.placeholders import is_placeholder

# The original scales have 15 decimals, and the ends of the head 4. A few values may be round by chance.
_COARSE_SCALE, _COARSE_POINT, _ENOUGH_SCALES, _ENOUGH_POINTS = 3, 2, 3, 100
_SHARED_BY_CHANCE = 0.01
_LARGEST_SCALE = 50  # Such a person is 10,000 pixels high.
_HEAD_BOXES = "head(_?(b?box|rect)(es)?)?|bbox_head"
_MASKS = re.compile("(gt_)?((joint|keypoint)s?_(vis|visible|mask)|mask|annotated|target_weight)")
_SIZES = re.compile(f"{_HEAD_BOXES}|normalize|head_?size|scale(_provided)?")


def label_variable(arrays: Arrays) -> str | None:
    """The name of the labelled joints, if they can be nothing else. Results may keep a mask or a scale."""
    fields = beside(arrays)
    known = {"pos_gt_src", "part", "joint_self"} | (
        {"joints"} if {"joints_vis", "scale"} <= fields.keys() else set()
    )
    names = [name for name in arrays if leaf(name) in known and "pred" not in name and arrays[name].ndim != 1]
    if "annotations.keypoints" in arrays and "score" not in fields and any(map(_SIZES.fullmatch, fields)):
        names.append("annotations.keypoints")
    return next(iter(names), None)


def flat_truth(path: Path, arrays: Arrays) -> Truth | None:
    """The points of `arrays` are changed in place, since a copy would double the memory."""
    names = [name for name in filter(names_poses, arrays) if "pred" not in name.lower()]
    names.sort(key=lambda name: (not LABEL_NAME.search(name), -arrays[name].ndim))
    variable = label_variable(arrays) or next(iter(names), "")
    fields = beside(arrays, variable)
    if leaf(variable) == "pos_gt_src":
        points = numbers(fields, "pos_gt_src", (16, 2, -1)).transpose(2, 0, 1)
        if "jnt_missing" in fields:
            points[_mask(fields, "jnt_missing", (16, len(points))).T] = np.nan
        if not np.isnan(points).any():
            points[is_placeholder(points)] = np.nan
        boxes = numbers(fields, "headboxes_src", (2, 2, len(points))).reshape(4, len(points)).T
        return Truth(path, annolist_of(points, head_box=boxes), flat=True)
    if variable and any(map(_SIZES.fullmatch, fields)):
        joints = with_all_joints(as_rows(numbers(arrays, variable), "labels"))
        return _people(path, joints, leaf(variable), fields)
    if {"center", "scale", "image"} <= fields.keys() and not any(map(names_poses, fields)):
        # test.json says only where each person is.
        return _people(path, np.full((len(numbers(fields, "center", (-1, 2))), 16, 2), np.nan), "", fields)
    return None


def _people(path: Path, joints: Floats, variable: str, fields: Arrays) -> Truth:
    points, count = joints[..., :2], len(joints)
    absent, hidden = _absent_and_hidden(joints, variable, fields)
    points[absent] = np.nan
    position, scale = optional(fields, "center|centre|objpos", (count, 2)), _scales(fields, count)
    if variable == "part" and scale is not None:
        scale = scale / CROP_ZOOM
        position = None if position is None else position - np.outer(scale, [0, CROP_DROP])
    problems = list(_borrowed_joints(points) if variable == "joint_self" else ())
    head_size = None
    if (boxes := optional(fields, _HEAD_BOXES, (count, 4))) is not None:
        boxes = corners(boxes, points[:, [UPPER_NECK, HEAD_TOP]].mean(axis=1)).reshape(count, 4)
    elif name := min(fields.keys() & {"normalize", "head_size", "headsize"}, default=None):
        head_size = as_lengths(f"its {name}", numbers(fields, name, (count,)), count)
    elif scale is None or variable == "part":
        raise InputError("it has no head sizes. Give each person a head_box, a head_size or MPII's scale.")
    elif np.isnan(scale).any() and variable:
        raise InputError(f"its record {np.isnan(scale).argmax() + 1:,} has no scale. Use the complete file.")
    else:
        head_size = HEAD_SIZE_PER_SCALE * scale
        problems += _rounded_scales(scale) if variable else ()
        problems += _rounded_points(points) if variable == "joints" and "joints_vis" not in fields else ()
    texts = {name: of for name, of in fields.items() if of.dtype.kind == "U" and of.shape == (count,)}
    keys = keys_in(fields, count)
    names = keys.get("image", texts.get("name"))
    # The published table has an empty list where an image has no category.
    activities = texts.get("category", np.empty(0, dtype=np.str_))
    return Truth(
        path,
        annolist_of(
            points, head_box=boxes, occluded=hidden & ~absent, names=names, position=position, scale=scale
        ),
        head_size=head_size,
        flat=True,
        activities=np.where(activities == "[]", "", activities),
        validation=_mask(fields, "is_validation", (count,)) if "is_validation" in fields else None,
        keys={key: keys[key] for key in keys.keys() & {"image_id", "id"}},
        problems=tuple(problems),
    )


def _absent_and_hidden(joints: Floats, variable: str, fields: Arrays) -> tuple[Bools, Bools]:
    """A mask is believed, unless it marks nothing. Without one, a joint is absent at a placeholder."""
    x, y, shape = joints[..., 0], joints[..., 1], joints.shape[:2]
    flags = joints[..., 2] if joints.shape[2] == 3 else np.broadcast_to(1.0, shape)
    hidden = (flags == 0) & (flags > 0).any()  # HRNet's third value is always 0.
    if (visible := optional(fields, "vis(ible|ibility)?", shape)) is not None:
        hidden = visible == 0
    if name := next(filter(_MASKS.fullmatch, fields), None):
        has_axes = fields[name].ndim == 3  # HRNet marks x and y, and adds a 0.
        marks = _mask(fields, name, (*shape, -1))[..., 0] if has_axes else _mask(fields, name, shape)
        return is_placeholder(joints[..., :2]) if marks.all() else ~marks, hidden
    if variable.endswith("keypoints") and flags.any() and not flags.all():
        return flags == 0, (flags == 1) & (flags == 2).any()  # COCO's flags are absent, hidden and visible.
    at_zero = (x == 0) & (y == 0) & (hidden | (variable in ("part", "joint_self")))
    at_minus_one = (x == -1) & (y == -1) & (variable != "part")
    return at_zero | at_minus_one | is_placeholder(joints[..., :2]), hidden


def _scales(fields: Arrays, count: int) -> Floats | None:
    if not (name := max(fields.keys() & {"scale", "scale_provided"}, default=None)):
        return None
    if fields[name].shape == (count, 2):  # Data loaders give it for x and for y.
        if not np.allclose(np.nan_to_num(np.diff(numbers(fields, name))), 0):
            raise InputError(f"its {name} is a pair of different numbers, as a crop's is. Give MPII's scale.")
        fields = {name: fields[name][:, 0]}
    scale = as_lengths(f"its {name}", numbers(fields, name, (count,)), count)
    if 2 * (scale > _LARGEST_SCALE).sum() > count:
        raise InputError(f"its {name} looks like pixels. Give MPII's scale, whose unit is 200 pixels.")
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

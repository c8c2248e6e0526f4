"""Predictions in every known layout."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from mpii_ref.arrays import Floats, require_origin
from mpii_ref.errors import InputError, Problem, WrongKindError, about
from mpii_ref.io.decoding import Progress, read_arrays
from mpii_ref.io.layouts.flat_truth import is_flat_truth
from mpii_ref.io.variables import (
    Arrays,
    Extras,
    Sheet,
    annolist_of,
    inventory,
    numbers,
    record_from_arrays,
    texts,
    whole_numbers,
    with_all_joints,
)
from mpii_ref.joints import SCORED
from mpii_ref.official import Annolist, Release

Form = Literal["rows", "groups", "submission"]

# The axes of person, joint and coordinate. The first layout that fits is taken.
_LAYOUTS = ((0, 1, 2), (2, 1, 0), (2, 0, 1), (0, 2, 1))
_SAMPLED_ROWS, _HIGHEST_SCORE = 1000, 2  # The peak of a heatmap may be a little over 1.
_SCORES = re.compile(r"score|conf|max_?val|prob|^arr_\d", re.IGNORECASE)
_NO_POSES = re.compile(r"(^|_)gt($|_)|truth|label|target|score|conf|vis", re.IGNORECASE)
_FOURTEEN = Problem(
    "fourteen-joints",
    "it has 14 joints, which are read in the scored order: right ankle, knee, hip; left hip, knee, ankle; "
    "right wrist, elbow, shoulder; left shoulder, elbow, wrist; upper neck, head top.",
)


@dataclass(frozen=True, eq=False)
class Predictions:
    path: Path
    form: Form
    annolist: Annolist
    """With one entry for each row, group or entry of the file."""
    variable: str = "pred"
    problems: tuple[Problem, ...] = ()
    """What was noticed while reading."""
    count_hint: str = ""
    """What may explain it, if the number of rows turns out to be wrong."""


def read_predictions(path: Path, origin: int = 1, progress: Progress | None = None) -> Predictions:
    """The coordinates are moved into the ground truth's frame, whose first pixel is 1."""
    require_origin(origin)
    arrays = read_arrays(path, progress)
    with about(path):
        predictions = _recognise(path, arrays)
        if not len(predictions.annolist):
            raise InputError("its predictions are an empty list. Check the code that saved them.")
    if origin == 1:
        return predictions
    given = predictions.annolist
    for points in (given.points, given.written_points):
        points += 1  # In place, since a copy would double the memory.
    return replace(predictions, annolist=replace(given, single_class=np.zeros_like(given.single_class)))


def _recognise(path: Path, arrays: Arrays) -> Predictions:
    annolist, extras = record_from_arrays(Annolist, arrays), record_from_arrays(Extras, arrays)
    is_truth = is_flat_truth(arrays) or record_from_arrays(Release, arrays) is not None
    if annolist is not None and extras and (extras.variable == "pred" or not (is_truth or "preds" in arrays)):
        return Predictions(path, "submission", annolist, extras.variable, extras.problems)
    if is_truth and "preds" not in arrays:
        raise WrongKindError(
            "it holds ground truth, not predictions. Put the predictions after the ground truth."
        )
    if sheet := record_from_arrays(Sheet, arrays):
        rows = _from_arrays(path, {"preds": sheet.points, "image": sheet.images})
        hint = (
            f"Rows with nothing in them, such as line {sheet.empty_lines[0]:,}, are not counted: "
            "write NaN for a person without joints. "
            if len(sheet.empty_lines)
            else ""
        )
        return replace(rows, count_hint=hint)
    return _from_arrays(path, arrays)


def _from_arrays(path: Path, arrays: Arrays) -> Predictions:
    poses = _with_scores_in_place(_as_rows(numbers(arrays, _variable(arrays))))
    if poses.shape[2] == 2 and (scores := _scores(arrays, poses.shape[:2])) is not None:
        poses = np.dstack([poses, scores])
    problems = (_FOURTEEN,) if poses.shape[1] == len(SCORED) else ()
    poses = with_all_joints(poses)
    per_group = whole_numbers(arrays, "poses_per_group") if "poses_per_group" in arrays else None
    if per_group is not None and per_group.sum() != len(poses):
        raise InputError(
            f"its poses_per_group adds up to {per_group.sum():,}, but it has {len(poses):,} poses. "
            "Give the number of poses in each group, with 0 for an empty one."
        )
    # Groups of one pose without scores are rows with an instance axis.
    if per_group is None or (poses.shape[2] == 2 and (per_group == 1).all()):
        annolist = annolist_of(poses, names=texts(arrays, "image", len(poses)))
        return Predictions(path, "rows", annolist, problems=problems)
    if poses.shape[2] != 3:
        raise InputError(
            "its poses are in groups, but have no scores. Give each joint as x, y and score, or save single "
            "people as N x 16 x 2."
        )
    return Predictions(path, "groups", annolist_of(poses, per_entry=per_group), problems=problems)


def _variable(arrays: Arrays) -> str:
    if "preds" in arrays:
        return "preds"
    plain = {name: array for name, array in arrays.items() if "/" not in name and array.dtype.kind in "iuf"}
    candidates = [name for name, array in plain.items() if _fitting(array, (16, 14)) is not None]
    # An array of another skeleton is taken too, so that its refusal can say so.
    candidates = candidates or [name for name, array in plain.items() if array.ndim == 3]
    candidates = [name for name in candidates if not _NO_POSES.search(name)] or candidates
    candidates = [name for name in candidates if "pred" in name.lower()] or candidates
    candidates = [name for name in candidates if plain[name].ndim > 2] or candidates
    if len(candidates) > 1:
        several = inventory({name: plain[name] for name in candidates})
        raise InputError(f"it has several arrays that could be the poses: {several}. Name one preds.")
    if not candidates:
        raise InputError(
            f"it has no array of numbers named preds: it holds {inventory(arrays)}. Save the N x 16 x 2 "
            "predictions as preds, outside any cell, struct or group."
        )
    return candidates[0]


def _fitting(array: Floats, joint_counts: tuple[int, ...]) -> Floats | None:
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


def _as_rows(array: Floats) -> Floats:
    if array.shape == (0,):
        return np.empty((0, 16, 2))
    if (poses := _fitting(array, (16, 14))) is not None:
        return poses
    shape = f"its predictions have the shape {array.shape}"
    if _fitting(array, (17,)) is not None:
        raise InputError(
            f"{shape}: 17 joints are COCO's skeleton. Use a model that predicts MPII's 16 joints."
        )
    raise InputError(
        f"{shape}. Save N x 16 x 2 pixel coordinates in MPII's joint order, with NaN for a joint not "
        "predicted."
    )


def _with_scores_in_place(poses: Floats) -> Floats:
    """A row may be all the coordinates and then all the scores. Only its last third then stays small."""
    count, joints, values = poses.shape
    rows = poses[:: count // _SAMPLED_ROWS + 1].reshape(-1, joints * values)
    small = ~(np.abs(rows) > _HIGHEST_SCORE).any(axis=0)
    if values == 2 or not np.array_equal(small, np.arange(3 * joints) >= 2 * joints):
        return poses
    points, scores = np.hsplit(poses.reshape(count, -1), [2 * joints])
    return np.dstack([points.reshape(count, joints, 2), scores])


def _scores(arrays: Arrays, shape: tuple[int, ...]) -> Floats | None:
    """The one array beside the coordinates that has a number for each joint, and is named like scores."""
    wanted = tuple(length for length in shape if length != 1)
    found = []
    for name, array in arrays.items():
        if _SCORES.search(name) and array.dtype.kind in "iuf":
            fitting = [each for each in (array.squeeze(), array.squeeze().T) if each.shape == wanted]
            found += fitting[:1]
    return found[0].reshape(shape) if len(found) == 1 else None

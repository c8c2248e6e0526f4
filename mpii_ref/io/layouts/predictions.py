"""Predictions in every known layout."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from mpii_ref.arrays import Floats, require_origin
from mpii_ref.errors import InputError, about
from mpii_ref.io.decoding import Progress, read_arrays
from mpii_ref.io.layouts.truth import is_flat_truth
from mpii_ref.io.variables import (
    Arrays,
    Extras,
    annolist_of,
    inventory,
    numbers,
    record_from_arrays,
    whole_numbers,
)
from mpii_ref.official import Annolist, Release

Form = Literal["rows", "groups", "submission"]

# The axes of person, joint and coordinate. The first layout that fits is taken.
_LAYOUTS = ((0, 1, 2), (2, 1, 0), (2, 0, 1))


@dataclass(frozen=True, eq=False)
class Predictions:
    path: Path
    form: Form
    annolist: Annolist
    """With one entry for each row, group or entry of the file."""
    variable: str = "pred"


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
    moved = replace(given, points=given.points + 1, single_class=np.zeros_like(given.single_class))
    return replace(predictions, annolist=moved)


def _recognise(path: Path, arrays: Arrays) -> Predictions:
    annolist, extras = record_from_arrays(Annolist, arrays), record_from_arrays(Extras, arrays)
    is_truth = is_flat_truth(arrays) or record_from_arrays(Release, arrays) is not None
    if annolist is not None and extras and (extras.variable == "pred" or not (is_truth or "preds" in arrays)):
        return Predictions(path, "submission", annolist, extras.variable)
    if is_truth and "preds" not in arrays:
        raise InputError(
            "it holds ground truth, not predictions. Put the predictions after the ground truth."
        )
    poses = _as_rows(numbers(arrays, _variable(arrays)))
    if "poses_per_group" not in arrays:
        return Predictions(path, "rows", annolist_of(poses))
    per_group = whole_numbers(arrays, "poses_per_group")
    if per_group.sum() != len(poses):
        raise InputError(
            f"its poses_per_group adds up to {per_group.sum():,}, but it has {len(poses):,} poses. "
            "Give the number of poses in each group, with 0 for an empty one."
        )
    if poses.shape[2] != 3:
        raise InputError(
            "its poses are in groups, but have no scores. Give each joint as x, y and score, or save single "
            "people as N x 16 x 2."
        )
    return Predictions(path, "groups", annolist_of(poses, per_entry=per_group))


def _variable(arrays: Arrays) -> str:
    if "preds" in arrays:
        return "preds"
    candidates = [name for name, array in arrays.items() if array.ndim == 3 and "/" not in name]
    if len(candidates) != 1:
        raise InputError(
            f"it has no array of numbers named preds: it holds {inventory(arrays)}. Save the N x 16 x 2 "
            "predictions as preds, outside any cell, struct or group."
        )
    return candidates[0]


def _as_rows(array: Floats) -> Floats:
    layouts = [array.transpose(axes) for axes in _LAYOUTS] if array.ndim == 3 else []
    layouts = [poses for poses in layouts if poses.shape[2] in (2, 3)]
    for poses in layouts:
        if poses.shape[1] == 16:
            return poses
    shape = f"its predictions have the shape {array.shape}"
    if any(poses.shape[1] == 17 for poses in layouts):
        raise InputError(
            f"{shape}: 17 joints are COCO's skeleton. Use a model that predicts MPII's 16 joints."
        )
    raise InputError(
        f"{shape}. Save N x 16 x 2 pixel coordinates in MPII's joint order, with NaN for a joint not "
        "predicted."
    )

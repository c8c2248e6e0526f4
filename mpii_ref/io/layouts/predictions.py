"""Predictions in every known layout."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from mpii_ref.arrays import Floats, require_origin
from mpii_ref.errors import InputError, Problem, WrongKindError
from mpii_ref.io.decoding import Progress, reading
from mpii_ref.io.keys import Keys
from mpii_ref.io.layouts.flat_truth import label_variable
from mpii_ref.io.layouts.poses import as_rows, corners, fitting, with_all_joints
from mpii_ref.io.names import LABEL_NAME, beside, key_named, keys_in, leaf, names_poses, optional
from mpii_ref.io.variables import Arrays, inventory, is_note, numbers, record_from_arrays, whole_numbers
from mpii_ref.joints import SCORED
from mpii_ref.official import Annolist, annolist_of

Form = Literal["rows", "groups", "submission"]

_SCORES = r".*(score|conf|max_?val|prob).*|arr_\d"
_NO_POSES = re.compile(r"score|conf|vis")
_IS_TRUTH = "it holds ground truth, not predictions. Put the predictions after the ground truth."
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
    problems: tuple[Problem, ...] = ()
    """What was noticed while reading."""
    keys: Keys = field(default_factory=dict)
    """What the rows say of whose they are, and each pose's own `score`."""
    joints: Sequence[int] = range(16)
    """The id at each place of the file."""


def read_predictions(
    path: Path, origin: int = 1, progress: Progress | None = None, joints: Sequence[int] | None = None
) -> Predictions:
    """The coordinates are moved into the ground truth's frame, whose first pixel is 1."""
    require_origin(origin)
    with reading(path, progress) as arrays:
        predictions = _recognise(path, arrays, joints)
        if not len(predictions.annolist):
            raise InputError("its predictions are an empty list. Check the code that saved them.")
    if origin == 1:
        return predictions
    given = predictions.annolist
    for points in (given.points, given.written_points):
        points += 1  # In place, since a copy would double the memory.
    return replace(predictions, annolist=replace(given, single_class=np.zeros_like(given.single_class)))


def _recognise(path: Path, arrays: Arrays, joints: Sequence[int] | None) -> Predictions:
    annolist = record_from_arrays(Annolist, arrays)
    is_release = (annolist is not None and annolist.variable == "RELEASE") or "Release/img_train" in arrays
    is_other = is_release or "preds" in arrays or label_variable(arrays)
    if annolist is not None and (annolist.variable == "pred" or not is_other):
        return Predictions(path, "submission", annolist, annolist.problems)
    if is_release and "preds" not in arrays:
        raise WrongKindError(_IS_TRUTH)
    counts = (len(joints),) if joints else (16, 14)
    variable = "preds" if "preds" in arrays else _variable(arrays, counts)
    fields = beside(arrays, variable)
    poses = as_rows(numbers(arrays, variable), "predictions", counts)
    if poses.shape[2] == 2 and (scores := optional(fields, _SCORES, poses.shape[:2])) is not None:
        poses = np.dstack([poses, scores])
    problems = [_FOURTEEN] if poses.shape[1] == len(SCORED) and not joints else []
    joints = SCORED if problems else joints
    poses = with_all_joints(poses, joints)
    keys = _keys(fields, poses)
    for name in filter(key_named, fields):
        if is_note(fields[name]) and fields[name] != "text" and not keys.keys() & {"image", "index"}:
            problems.append(Problem("image-names", f"its {name} is {fields[name]}, so it pairs no rows."))
    per_group = whole_numbers(arrays, "poses_per_group") if "poses_per_group" in arrays else None
    if per_group is not None and per_group.sum() != len(poses):
        raise InputError(
            f"its poses_per_group adds up to {per_group.sum():,}, but it has {len(poses):,} poses. "
            "Give the number of poses in each group, with 0 for an empty one."
        )
    # Groups of one pose without scores are rows with an instance axis.
    if per_group is None or (poses.shape[2] == 2 and (per_group == 1).all()):
        form: Form = "rows"
        annolist = annolist_of(poses, names=keys.get("image"))
    elif poses.shape[2] == 3:
        form, annolist = "groups", annolist_of(poses, per_entry=per_group)
    else:
        raise InputError(
            "its poses are in groups, but have no scores. Give each joint as x, y and score, or save single "
            "people as N x 16 x 2."
        )
    return Predictions(path, form, annolist, tuple(problems), keys, joints or range(16))


def _variable(arrays: Arrays, joint_counts: tuple[int, ...]) -> str:
    """One that is named like poses counts whatever it holds, so that no other is scored in its place."""
    plain = [name for name in arrays if "/" not in name]
    real = [name for name in plain if arrays[name].dtype.kind in "iuf"]
    shaped = [name for name in real if fitting(arrays[name], joint_counts) is not None]
    named = [name for name in filter(names_poses, plain) if arrays[name].ndim > 1 or is_note(arrays[name])]
    names = shaped + [
        name
        for name in named
        if name not in shaped and ("pred" in leaf(name) or name.startswith("pred") or not shaped)
    ]
    # An array of another skeleton is taken too, so that its refusal can say so.
    if not (names := names or [name for name in real if arrays[name].ndim == 3]):
        raise InputError(
            f"it has no array of numbers named preds: it holds {inventory(arrays)}. Save the N x 16 x 2 "
            "predictions as preds, or as the field keypoints of each record."
        )
    labels = label_variable(arrays)
    names = [
        name for name in names if "pred" in leaf(name) or not (name == labels or LABEL_NAME.search(name))
    ]
    # gt_valid.mat has a pos_pred_src, which nobody scores.
    if set(map(leaf, names)) <= {"joints_vis"} or labels == "pos_gt_src":
        raise WrongKindError(_IS_TRUTH)
    names = [name for name in names if not _NO_POSES.search(leaf(name))] or names
    most = max(name.lower().count("pred") for name in names)
    if len(names := [name for name in names if name.lower().count("pred") == most]) > 1:
        several = inventory({name: arrays[name] for name in names})
        raise InputError(f"it has several arrays that could be the poses: {several}. Name one preds.")
    return names[0]


def _keys(fields: Arrays, poses: Floats) -> Keys:
    count = len(poses)
    position = optional(fields, "(center|centre|objpos|position)s?", (count, 2))
    if position is None and (boxes := optional(fields, "bbox(es)?", (count, 4))) is not None:
        middles = (np.fmin.reduce(poses, axis=1) + np.fmax.reduce(poses, axis=1))[:, :2] / 2
        position = corners(boxes, middles).mean(axis=1)
    more = {"position": position, "score": optional(fields, "score", (count,))}
    return keys_in(fields, count) | {key: values for key, values in more.items() if values is not None}

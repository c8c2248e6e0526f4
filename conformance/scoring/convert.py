"""Rewriting labels or predictions in another layout.

What a conversion loses is not predicted: the new file is read back, and compared with the source.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conformance.scoring.convert_labels import LABEL_WRITERS, Labels
from conformance.scoring.convert_predictions import PREDICTION_WRITERS, WITH_GROUPS, Poses
from mpii_ref import InputError
from mpii_ref.arrays import Bools, is_present
from mpii_ref.errors import Problem, about, counted
from mpii_ref.inputs import Task
from mpii_ref.io import (
    GroundTruth,
    Predictions,
    Split,
    Truth,
    checked_labels,
    chosen_people,
    labels_at,
    load_truth,
    read_predictions,
    replacing,
)
from mpii_ref.official import Flag

LABEL_LAYOUTS = tuple(LABEL_WRITERS)
LAYOUTS = (*LABEL_LAYOUTS, *PREDICTION_WRITERS)

Fields = dict[str, NDArray[Any]]
"""What a file says, by its name in a message, with a row for each person."""

_HOW_MADE = {
    "head boxes": "Each is a square that gives the same head size",
    "positions": "Each is the middle of the annotated joints",
    "scales": "Each is the head size over 25",
    "scores": "Each is 1",
}
_NOISE = 1e-9


@dataclass(frozen=True)
class Conversion:
    summary: str
    problems: list[Problem]
    """Those of the source, which the new file inherits."""
    losses: list[str]


def convert_labels(truth: Truth, split: Split | None, layout: str, target: Path) -> Conversion:
    people, problems = checked_labels(truth, split)
    labels = _labels(truth, split, people)
    if len(unknown := np.flatnonzero(~np.isfinite(people.head_size))):
        with about(truth.path):
            raise InputError(f"its person {unknown[0] + 1:,} has no head size. Give every person a head box.")
    with replacing(target) as scratch:
        LABEL_WRITERS[layout](labels, scratch)
        written = load_truth(scratch)
    count = len(people.gt)
    rows = np.arange(count)
    before = _label_fields(people, np.array(labels.activities or [""] * count))
    activities = written.activities if len(written.activities) else np.full(count, "")
    losses = list(
        _differences(before, _label_fields(labels_at(written, rows), activities), "person", "people")
    )
    if labels.release_indices is not None and written.release_indices is None:
        losses.append("lost: each person's indices into RELEASE")
    if written.flat and (labels.people_per_entry != 1).any():
        losses.append("lost: the groups, so that it serves only the single-person task")
    if others := len(truth.annolist.points) - len(np.unique(chosen_people(truth, split)[0])):
        losses.append(f"left out: {counted(others, 'other person', 'other people')} of the source")
    if layout in ("gt-json", "gt-bearpaw") and (people.image_names == "").any():
        losses.append("missing: image names, which the source lacks and a data loader needs")
    return Conversion(counted(count, "person", "people"), problems, losses)


def _labels(truth: Truth, split: Split | None, people: GroundTruth) -> Labels:
    annolist = truth.annolist
    rows, per_group = chosen_people(truth, split)
    entries = annolist.entry_of_rect[rows]
    if per_group is None:
        per_group = np.ones_like(rows) if truth.release or truth.flat else annolist.rects_per_entry
    indices = truth.release_indices
    if truth.release:
        indices = np.array([entries, rows - annolist.first_rect[entries]])
    elif indices is not None:
        indices = indices[:, rows]
    return Labels(
        people,
        per_group,
        activities=truth.activities[entries].tolist() if len(truth.activities) else [],
        release_indices=indices,
        validation=np.full(len(rows), split != "train"),
    )


def _label_fields(people: GroundTruth, activities: NDArray[np.str_]) -> Fields:
    return {
        "joints": people.gt,
        "head sizes": people.head_size,
        "head boxes": people.head_box,
        "marks of occluded joints": people.occluded,
        "image names": people.image_names,
        "positions": people.position,
        "scales": people.scale,
        "torso and head rotations": np.hstack([people.torso_rotation, people.head_rotation]),
        "activities": activities,
    }


def convert_predictions(predictions: Predictions, task: Task, layout: str, target: Path) -> Conversion:
    with about(predictions.path):
        poses = _poses(predictions, task)
        if poses.per_group is not None and layout not in WITH_GROUPS:
            raise InputError(
                f"it has groups, which {layout} cannot hold. Choose from {', '.join(WITH_GROUPS)}."
            )
    with replacing(target) as scratch:
        PREDICTION_WRITERS[layout](poses, scratch)
        written = _poses(read_predictions(scratch), task)
    losses = list(_differences(_pose_fields(poses), _pose_fields(written), "pose", "poses"))
    summary = counted(len(poses.preds), "pose")
    if poses.per_group is not None:
        summary += f" in {counted(len(poses.per_group), 'group')}"
    if predictions.form == "submission":
        losses += _lost_of_submission(predictions, poses)
    return Conversion(summary, list(predictions.problems), losses)


def _poses(predictions: Predictions, task: Task) -> Poses:
    annolist = predictions.annolist
    preds, names = annolist.points, annolist.names[annolist.entry_of_rect]
    in_groups = task == "multi" or (predictions.form == "groups" and (annolist.rects_per_entry != 1).any())
    if in_groups and predictions.form == "rows":
        raise InputError(
            "it has rows of poses, and does not say which group each is for. Leave out --task multi."
        )
    has_scores = not np.isnan(annolist.scores).all()
    if in_groups and len(preds) and not has_scores:
        raise InputError(
            "its poses have no scores, which the multi-person task needs. Leave out --task multi."
        )
    if in_groups or has_scores:
        preds = np.dstack([preds, annolist.scores])
    if in_groups:
        return Poses(preds, names, annolist.rects_per_entry)
    if predictions.form != "submission":
        return Poses(preds, names, None)
    if annolist.has_position.any():  # The toolkit passes over the other rectangles (S2).
        return Poses(preds[annolist.has_position], names[annolist.has_position], None)
    if (annolist.rects_per_entry != 1).any():
        raise InputError(
            "it has several poses in an entry, and no objpos. If they are groups, give --task multi."
        )
    return Poses(preds, names, None)


def _lost_of_submission(predictions: Predictions, poses: Poses) -> Iterator[str]:
    annolist = predictions.annolist
    yield "lost: the structure of a submission, which mpii submit makes again"
    if count := int(np.count_nonzero(annolist.flags & (Flag.REPEATED_ID | Flag.UNKNOWN_ID))):
        yield f"lost: points with a repeated or unknown id, in {counted(count, 'pose')}"
    if poses.per_group is not None:
        if count := int(np.count_nonzero(annolist.present & ~is_present(annolist.points))):
            yield f"lost: {counted(count, 'point')} without coordinates, which counted as false (M2)"
        if annolist.single_class.any():
            yield "changed: coordinates of single class are now measured in double precision (M10)"


def _pose_fields(poses: Poses) -> Fields:
    scores = poses.preds[..., 2] if poses.preds.shape[2] == 3 else np.full(len(poses.preds), np.nan)
    return {"joints": poses.preds[..., :2], "scores": scores, "image names": poses.image_names}


def _differences(before: Fields, after: Fields, one: str, many: str) -> Iterator[str]:
    for name, old in before.items():
        new = after[name]
        had, has = _is_given(old), _is_given(new)
        if count := int(np.count_nonzero(had & ~has)):
            yield f"lost: the {name} of {counted(count, one, many)}"
        if count := int(np.count_nonzero(has & ~had)):
            yield f"made up: the {name} of {counted(count, one, many)}. {_HOW_MADE[name]}."
        if (both := had & has).any():
            same = (
                np.isclose(old, new, _NOISE, _NOISE, equal_nan=True) if old.dtype.kind == "f" else old == new
            )
            if count := int(np.count_nonzero(both & _anywhere(~same))):
                yield f"changed: the {name} of {counted(count, one, many)}"


def _is_given(values: NDArray[Any]) -> Bools:
    return _anywhere(~np.isnan(values) if values.dtype.kind == "f" else values != values.dtype.type())


def _anywhere(marks: Bools) -> Bools:
    return np.asarray(marks.any(axis=tuple(range(1, marks.ndim))))

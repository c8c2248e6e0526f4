"""Labels in each layout, with the fields that the layout's own readers load."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from conformance.evaluators.drivers.layouts import gt_h5_variables, gt_json_fields, gt_mat_variables, masked
from conformance.scoring.audit import members, validation_set
from conformance.scoring.convert.changes import Conversion, differences, known, missing
from conformance.scoring.convert.files import Fields, Writer, write_csv, write_hdf5, write_records
from matlab_eval.files import point_list
from matlab_eval.mat_file import EmptyStruct, write_mat
from mpii_ref.arrays import Floats, Ints, is_present, rows_of_each
from mpii_ref.errors import InputError, about, counted
from mpii_ref.geometry import CROP_DROP, CROP_ZOOM, HEAD_SIZE_PER_SCALE, SC_BIAS
from mpii_ref.io import (
    GroundTruth,
    Split,
    Truth,
    checked_labels,
    chosen_people,
    labels_at,
    load_truth,
    replacing,
)
from mpii_ref.joints import HEAD_TOP, JOINT_NAMES, PELVIS, THORAX, UPPER_NECK
from mpii_ref.official import HEAD_FIELDS, ROTATION_FIELDS

_PEOPLE = "person", "people"


@dataclass(frozen=True, eq=False)
class _Labels:
    truth: Truth
    rows: Ints
    people: GroundTruth
    people_per_entry: Ints
    """An entry is a group, or one person of the single-person task."""

    @property
    def activities(self) -> NDArray[np.str_]:
        entries = self.truth.annolist.entry_of_rect[self.rows]
        return self.truth.activities[entries] if len(self.truth.activities) else np.full(len(entries), "")

    @property
    def indices(self) -> Floats:
        """(N, 2): each person's image and place in RELEASE, from 0."""
        unknown = np.full(len(self.truth.annolist.points), np.nan)
        columns = [self.truth.keys.get(key, unknown)[self.rows] for key in ("index", "person")]
        return np.column_stack(columns).astype(np.float64)

    @property
    def visible(self) -> Floats:
        """A file in which no joint at all is marked as occluded does not tell which are visible."""
        visible = is_present(self.people.gt) & ~self.people.occluded
        return np.where(self.truth.annolist.occluded.any(), visible, np.nan)

    @property
    def scale_for_head(self) -> Floats:
        """For layouts whose head size is 25 times the scale. The source's is kept if it is exact."""
        scale, size = self.people.scale, self.people.head_size
        return np.where(HEAD_SIZE_PER_SCALE * scale == size, scale, size / HEAD_SIZE_PER_SCALE)

    @property
    def head_box(self) -> Floats:
        """Where there is none, a square around the head whose diagonal gives the same head size."""
        centre = np.nan_to_num(self.people.gt[:, [UPPER_NECK, HEAD_TOP]].mean(axis=1))
        half_side = self.people.head_size[:, None] / SC_BIAS / np.sqrt(8)
        square = np.hstack([centre - half_side, centre + half_side])
        return np.where(np.isnan(self.people.head_box), square, self.people.head_box)

    def described(self) -> Fields:
        people = self.people
        return {
            "joints": people.gt,
            "head sizes": people.head_size,
            "head boxes": people.head_box,
            "marks of occluded joints": people.occluded,
            "image names": people.image_names,
            "positions": people.position,
            "scales": people.scale,
            "torso and head rotations": np.hstack([people.torso_rotation, people.head_rotation]),
            "activities": self.activities,
            "indices into RELEASE": self.indices,
        }


def convert_labels(truth: Truth, split: Split | None, to: str, target: Path) -> Conversion:
    people, problems = checked_labels(truth, split)
    if len(unknown := np.flatnonzero(~np.isfinite(people.head_size))):
        with about(truth.path):
            raise InputError(f"its person {unknown[0] + 1:,} has no head size. Give every person a head box.")
    rows, per_entry = chosen_people(truth, split)
    if per_entry is None:
        per_entry = np.ones_like(rows) if truth.release or truth.flat else truth.annolist.rects_per_entry
    fields_of, write, reader = LABEL_LAYOUTS[to]
    fields = fields_of(labels := _Labels(truth, rows, people, per_entry))
    with replacing(target) as scratch:
        write(scratch, known(fields))
        new = load_truth(scratch)
    everybody = np.arange(len(rows))
    written = _Labels(new, everybody, labels_at(new, everybody), new.annolist.rects_per_entry)

    remarks = list(differences(labels.described(), written.described(), *_PEOPLE))
    if new.flat and (per_entry != 1).any():
        remarks.append("lost: the groups, so that it serves only the single-person task")
    if others := len(truth.annolist.points) - len(np.unique(rows)):
        remarks.append(f"left out: {counted(others, 'other person', 'other people')} of the source")
    if new.validation is not None:
        marked = counted(int(new.validation.sum()), *_PEOPLE)
        remarks.append(f"marked as validation: {marked}. The loader trains on any others")
        if np.isnan(labels.visible).any():
            remarks.append("made up: the visibility of each joint. The layout needs a value, so each is 1")
    if lacking := list(missing(fields, reader, *_PEOPLE)):
        remarks += lacking if truth.release else [*lacking, "To get them, convert RELEASE with --subset"]
    return Conversion(counted(len(rows), *_PEOPLE), problems, remarks)


def _gt_mat(labels: _Labels) -> Fields:
    variables = gt_mat_variables(*masked(labels.people.gt), labels.head_box)
    return variables | {"jnt_missing": 1.0 * variables["jnt_missing"]}  # MATLAB's integers would saturate.


def _gt_json(labels: _Labels) -> Fields:
    people = labels.people
    fields = gt_json_fields(*masked(people.gt), labels.scale_for_head)
    return fields | {"image": people.image_names, "center": people.position}


def _gt_h5(labels: _Labels) -> Fields:
    people = labels.people
    scale = np.where(np.isnan(people.scale), labels.scale_for_head, people.scale)
    across, down = (people.gt[:, THORAX] - people.gt[:, PELVIS]).T
    return gt_h5_variables(masked(people.gt)[0], labels.visible, people.head_size) | {
        "imgname": people.image_names,
        "center": people.position + np.outer(scale, [0, CROP_DROP]),
        "scale": CROP_ZOOM * scale,
        "torsoangle": np.nan_to_num(90 + np.degrees(np.arctan2(down, across))),  # valid.h5's 0 is unknown.
        "index": labels.indices[:, 0],
        "person": labels.indices[:, 1],
    }


def _gt_csv(labels: _Labels) -> Fields:
    """Its reader finds the joints by their place, from the third column on."""
    points = np.where(is_present(labels.people.gt)[..., None], labels.people.gt, -1)
    columns: Fields = {"": np.arange(len(points)), "NAME": labels.people.image_names}
    for joint, name in enumerate(JOINT_NAMES):
        heading = name.replace("right_", "r ").replace("left_", "l ").replace("_", " ")
        columns[f"{heading}_X"], columns[f"{heading}_Y"] = points[:, joint].T
    columns["Scale"] = labels.scale_for_head
    if len(labels.truth.activities):
        columns["Category"] = np.where(labels.activities == "", "[]", labels.activities)  # As published.
    return columns


def _gt_bearpaw(labels: _Labels) -> Fields:
    (points, annotated), marks = masked(labels.people.gt), labels.truth.validation
    validation = members(labels.people, validation_set().people) if marks is None else marks[labels.rows]
    return {
        "isValidation": 1.0 * validation,
        "img_paths": labels.people.image_names,
        "objpos": labels.people.position,
        "joint_self": np.dstack([points, annotated & ~labels.people.occluded]),
        "scale_provided": labels.scale_for_head,
    }


def _gt_annolist(labels: _Labels) -> Fields:
    people, annotated, visible = labels.people, is_present(labels.people.gt), labels.visible
    names = *HEAD_FIELDS, *ROTATION_FIELDS, "scale"
    rotations = np.hstack([people.torso_rotation, people.head_rotation]).reshape(len(annotated), -1)
    numbers = np.column_stack([labels.head_box, rotations, people.scale])
    joints = people.gt if np.isnan(visible).all() else np.dstack([people.gt, visible])

    def rect(row: int) -> Fields:
        points = point_list(joints[row], annotated[row], "is_visible")
        return _given(names, numbers[row]) | {
            "annopoints": {"point": points or EmptyStruct(("id", "x", "y"))},
            "objpos": _given(("x", "y"), people.position[row]) or None,
        }

    entries = [
        {
            "image": {"name": str(people.image_names[rows[0]]) if len(rows) else ""},
            "annorect": list(map(rect, rows)),
        }
        for rows in rows_of_each(labels.people_per_entry)
    ]
    images, places = labels.indices.T + 1
    return {"annolist": entries, "RELEASE_img_index": images, "RELEASE_person_index": places}


def _given(names: tuple[str, ...], values: Floats) -> Fields:
    return {name: value for name, value in zip(names, values.tolist(), strict=True) if not math.isnan(value)}


# How each layout's fields are made and written, and who reads them.
LABEL_LAYOUTS: dict[str, tuple[Callable[[_Labels], Fields], Writer, str]] = {
    "gt-mat": (_gt_mat, write_mat, "HRNet's scorer"),
    "gt-json": (_gt_json, write_records, "HRNet's loader"),
    "gt-h5": (_gt_h5, write_hdf5, "the stacked hourglass's loaders"),
    "gt-csv": (_gt_csv, write_csv, "the notebook of mpii_dataset.csv"),
    "gt-bearpaw": (_gt_bearpaw, write_records, "pytorch-pose's loader"),
    "gt-annolist": (_gt_annolist, write_mat, "pytorch-pose's scripts"),
}

"""Writing labels in each layout. Every writer gets people who have a head size."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from conformance.scoring.convert_files import write_csv, write_hdf5, write_mat, write_records
from mpii_ref.arrays import Bools, Floats, Ints, is_present
from mpii_ref.geometry import SC_BIAS
from mpii_ref.io import CROP_DROP, CROP_ZOOM, HEAD_SIZE_PER_SCALE, GroundTruth
from mpii_ref.joints import HEAD_TOP, JOINT_NAMES, UPPER_NECK
from mpii_ref.official import HEAD_FIELDS, ROTATION_FIELDS, EmptyStruct, to_matlab

# HRNet finds its columns by these names.
_SHORT_NAMES = {"pelvis": "pelv", "thorax": "thor", "upper_neck": "neck", "head_top": "head"}


@dataclass(frozen=True, eq=False)
class Labels:
    people: GroundTruth
    people_per_entry: Ints
    """An entry is a group, or one person of the single-person task."""
    activities: list[str]
    """Of each person, or empty."""
    release_indices: Ints | None
    """(2, N) each person's image and place in RELEASE, from 0, if the source tells."""
    validation: Bools
    """Who is marked as a validation person, in a layout that must say."""

    @property
    def annotated(self) -> Bools:
        return is_present(self.people.gt)

    def points(self, absent: float) -> Floats:
        return np.where(self.annotated[..., None], self.people.gt, absent)

    @property
    def scale_for_head(self) -> Floats:
        """For layouts whose head size is 25 times the scale. The source's is kept if it is exact."""
        scale, size = self.people.scale, self.people.head_size
        return np.where(HEAD_SIZE_PER_SCALE * scale == size, scale, size / HEAD_SIZE_PER_SCALE)

    @property
    def position(self) -> Floats:
        return np.where(np.isnan(self.people.position), _middle(self.people.gt), self.people.position)

    @property
    def head_box(self) -> Floats:
        """Where there is none, a square around the head whose diagonal gives the same head size."""
        centre = _middle(self.people.gt[:, [UPPER_NECK, HEAD_TOP]])
        half_side = self.people.head_size[:, None] / SC_BIAS / np.sqrt(8)
        square = np.hstack([centre - half_side, centre + half_side])
        return np.where(np.isnan(self.people.head_box), square, self.people.head_box)


def _middle(points: Floats) -> Floats:
    """Of the box around each row's points, or (0, 0) if it has none."""
    middle: Floats = np.nan_to_num((np.fmin.reduce(points, axis=1) + np.fmax.reduce(points, axis=1)) / 2)
    return middle


def _gt_mat(labels: Labels, path: Path) -> None:
    names = [_SHORT_NAMES.get(name) or name[0] + name.split("_")[1][:3] for name in JOINT_NAMES]
    joints_first = np.moveaxis(labels.points(absent=0), 0, -1)
    write_mat(
        path,
        {
            "pos_gt_src": joints_first,
            "jnt_missing": 1.0 - labels.annotated.T,
            "headboxes_src": labels.head_box.T.reshape(2, 2, -1),
            "dataset_joints": np.array([names], dtype=object),
            "pos_pred_src": np.zeros_like(joints_first),  # Some scripts load it, and then replace it.
        },
    )


def _gt_json(labels: Labels, path: Path) -> None:
    write_records(
        path,
        {
            "joints_vis": labels.annotated.astype(int),
            "joints": labels.points(absent=-1),
            "image": labels.people.image_names,
            "scale": labels.scale_for_head,
            "center": labels.position,
        },
    )


def _gt_h5(labels: Labels, path: Path) -> None:
    people = labels.people
    scale = np.where(np.isnan(people.scale), labels.scale_for_head, people.scale)
    variables = {
        "part": labels.points(absent=0),
        "visible": 1.0 * (labels.annotated & ~people.occluded),
        "normalize": people.head_size,
        "imgname": np.char.encode(people.image_names, "utf-8"),
        "center": labels.position + np.outer(scale, [0, CROP_DROP]),
        "scale": CROP_ZOOM * scale,
    }
    if labels.release_indices is not None:
        variables["index"], variables["person"] = labels.release_indices.astype(np.float64)
    write_hdf5(path, variables)


def _gt_csv(labels: Labels, path: Path) -> None:
    points = labels.points(absent=-1)
    columns: dict[str, Any] = {"NAME": labels.people.image_names}
    for joint, name in enumerate(JOINT_NAMES):
        heading = name.replace("right_", "r ").replace("left_", "l ").replace("_", " ")
        columns[f"{heading}_X"], columns[f"{heading}_Y"] = points[:, joint].T
    columns["Scale"] = labels.scale_for_head
    write_csv(path, columns | ({"Category": labels.activities} if labels.activities else {}))


def _gt_bearpaw(labels: Labels, path: Path) -> None:
    write_records(
        path,
        {
            "isValidation": 1.0 * labels.validation,
            "img_paths": labels.people.image_names,
            "objpos": labels.position,
            "joint_self": np.dstack([labels.points(absent=0), labels.annotated & ~labels.people.occluded]),
            "scale_provided": labels.scale_for_head,
        },
    )


def _gt_annolist(labels: Labels, path: Path) -> None:
    people, boxes, annotated = labels.people, labels.head_box, labels.annotated

    def rect(row: int) -> dict[str, Any]:
        points = [
            {"id": joint, "x": x, "y": y, "is_visible": not people.occluded[row, joint]}
            for joint, (x, y) in enumerate(people.gt[row].tolist())
            if annotated[row, joint]
        ]
        rotations = np.append(people.torso_rotation[row], people.head_rotation[row])
        numbers = dict(
            zip(
                (*HEAD_FIELDS, *ROTATION_FIELDS, "scale"),
                [*boxes[row], *rotations, people.scale[row]],
                strict=True,
            )
        )
        x, y = people.position[row]
        return {name: number for name, number in numbers.items() if not np.isnan(number)} | {
            "annopoints": {"point": points or EmptyStruct(("id", "x", "y"))},
            "objpos": None if np.isnan(x) else {"x": x, "y": y},
        }

    entries = [
        {
            "image": {"name": str(people.image_names[rows[0]]) if len(rows) else ""},
            "annorect": list(map(rect, rows)),
        }
        for rows in np.split(np.arange(len(boxes)), labels.people_per_entry.cumsum())[:-1]
    ]
    variables = {"annolist": to_matlab(entries)}
    if labels.release_indices is not None:
        variables["RELEASE_img_index"], variables["RELEASE_person_index"] = labels.release_indices + 1.0
    write_mat(path, variables)


LABEL_WRITERS: dict[str, Callable[[Labels, Path], None]] = {
    "gt-mat": _gt_mat,
    "gt-json": _gt_json,
    "gt-h5": _gt_h5,
    "gt-csv": _gt_csv,
    "gt-bearpaw": _gt_bearpaw,
    "gt-annolist": _gt_annolist,
}

"""Writing the two submission files."""

from pathlib import Path
from typing import Any

import numpy as np

from matlab_eval.mat_file import EmptyStruct, write_mat
from mpii_ref.inputs import Task
from mpii_ref.io import Predictions, Truth, match_groups, match_people, replacing
from mpii_ref.official import Annolist, split_images


def write_submission(truth: Truth, predictions: Predictions, task: Task, path: Path) -> None:
    labels, poses = truth.annolist, predictions.annolist
    if task == "single":
        assert truth.release is not None
        images, pairing = split_images(truth.release), match_people(truth, predictions, "test")
        pose_of = dict(zip(pairing.truth_rows.tolist(), pairing.pred_rows.tolist(), strict=True))

        def rect(row: int) -> dict[str, Any]:
            x, y = labels.position[row].tolist()
            return {
                "scale": None if np.isnan(labels.scale[row]) else float(labels.scale[row]),
                "objpos": {"x": x, "y": y} if labels.has_position[row] else None,
                "annopoints": _annopoints(poses, pose_of[row], "x", "y") if row in pose_of else None,
            }

        # Every rectangle of an image keeps its place, so that none shifts (S2).
        rows = _rows_of_entries(labels)
        rects = [list(map(rect, rows[image])) for image in images]
    else:
        images, rows = match_groups(truth, predictions, "test").images, _rows_of_entries(poses)
        rects = [[{"annopoints": _annopoints(poses, row, "x", "y", "score")} for row in own] for own in rows]
    names = labels.names[images].tolist()
    entries = [{"image": {"name": name}, "annorect": own} for name, own in zip(names, rects, strict=True)]
    with replacing(path) as scratch:
        write_mat(scratch, {"pred": entries})


def _rows_of_entries(annolist: Annolist) -> list[range]:
    return list(map(range, annolist.first_rect, annolist.first_rect + annolist.rects_per_entry))


def _annopoints(poses: Annolist, row: int, *fields: str) -> dict[str, Any]:
    values = np.column_stack([poses.points[row], poses.scores[row]]).tolist()
    points = [
        {"id": joint, **dict(zip(fields, values[joint], strict=False))}
        for joint in np.flatnonzero(poses.present[row]).tolist()
    ]
    return {"point": points or EmptyStruct(("id", *fields))}

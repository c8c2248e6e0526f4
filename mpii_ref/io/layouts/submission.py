"""Writing the two submission files."""

from pathlib import Path
from typing import Any

import numpy as np

from mpii_ref.arrays import Ints
from mpii_ref.io.writing import replacing
from mpii_ref.official import Annolist, EmptyStruct, Pairing, to_matlab

Record = dict[str, Any]


def single_submission(truth: Annolist, images: Ints, poses: Annolist, pairing: Pairing) -> list[Record]:
    """An entry for each image, with no labels, and every rectangle in its place so that none shifts (S2)."""
    pose_of = dict(zip(pairing.truth_rows.tolist(), pairing.pred_rows.tolist(), strict=True))

    def rect(row: int) -> Record:
        x, y = truth.position[row].tolist()
        return {
            "scale": None if np.isnan(truth.scale[row]) else float(truth.scale[row]),
            "objpos": {"x": x, "y": y} if truth.has_position[row] else None,
            "annopoints": _annopoints(poses, pose_of[row], ("x", "y")) if row in pose_of else None,
        }

    rows = _rows_of_entries(truth)
    return [_entry(truth, image, [rect(row) for row in rows[image]]) for image in images]


def multi_submission(truth: Annolist, images: Ints, poses: Annolist) -> list[Record]:
    """An entry for each group."""
    return [
        _entry(truth, image, [{"annopoints": _annopoints(poses, row, ("x", "y", "score"))} for row in rows])
        for image, rows in zip(images, _rows_of_entries(poses), strict=True)
    ]


def write_submission(path: Path, entries: list[Record]) -> None:
    from scipy.io import savemat

    with replacing(path) as scratch, scratch.open("wb") as stream:
        savemat(stream, {"pred": to_matlab(entries)}, do_compression=True)


def _rows_of_entries(annolist: Annolist) -> list[range]:
    return list(map(range, annolist.first_rect, annolist.first_rect + annolist.rects_per_entry))


def _entry(truth: Annolist, image: int, rects: list[Record]) -> Record:
    return {"image": {"name": str(truth.names[image])}, "annorect": rects}


def _annopoints(poses: Annolist, row: int, fields: tuple[str, ...]) -> Record:
    values = np.column_stack([poses.points[row], poses.scores[row]]).tolist()
    points = [
        {"id": joint, **dict(zip(fields, values[joint], strict=False))}
        for joint in np.flatnonzero(poses.present[row]).tolist()
    ]
    return {"point": points or EmptyStruct(("id", *fields))}

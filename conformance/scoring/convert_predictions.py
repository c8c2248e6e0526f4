"""Writing predictions in each layout."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conformance.scoring.convert_files import with_nulls, write_csv, write_hdf5, write_mat, write_records
from mpii_ref.arrays import Floats, Ints
from mpii_ref.joints import JOINT_NAMES


@dataclass(frozen=True, eq=False)
class Poses:
    preds: Floats
    """(N, 16, 2), or (N, 16, 3) with scores."""
    image_names: NDArray[np.str_]
    per_group: Ints | None

    @property
    def variables(self) -> dict[str, Any]:
        return {"preds": self.preds} | ({} if self.per_group is None else {"poses_per_group": self.per_group})

    @property
    def names(self) -> dict[str, Any]:
        return {"image": self.image_names} if (self.image_names != "").any() else {}


def _npy(poses: Poses, path: Path) -> None:
    with path.open("wb") as stream:
        np.save(stream, poses.preds)


def _npz(poses: Poses, path: Path) -> None:
    with path.open("wb") as stream:
        np.savez(stream, **poses.variables)


def _json(poses: Poses, path: Path) -> None:
    lists = poses.preds if poses.per_group is None else np.split(poses.preds, poses.per_group.cumsum())[:-1]
    path.write_text(json.dumps(list(map(with_nulls, lists))), encoding="utf-8")


def _csv(poses: Poses, path: Path) -> None:
    # The row's number keeps a person without joints from looking like an empty row.
    columns = {"row": np.arange(len(poses.preds))} | poses.names
    for joint, name in enumerate(JOINT_NAMES):
        columns |= zip((f"{name}_x", f"{name}_y", f"{name}_score"), poses.preds[:, joint].T, strict=False)
    write_csv(path, columns)


def _coco(poses: Poses, path: Path) -> None:
    count, _, values = poses.preds.shape
    keypoints = poses.preds if values == 3 else np.dstack([poses.preds, np.ones((count, 16))])
    known = np.isfinite(keypoints[..., 2])
    score = keypoints[..., 2].sum(axis=1, where=known) / np.maximum(known.sum(axis=1), 1)
    fields = {"image_id": np.arange(count), "category_id": [1] * count, "score": score}
    write_records(path, fields | poses.names | {"keypoints": keypoints.reshape(count, -1)})


PREDICTION_WRITERS: dict[str, Callable[[Poses, Path], None]] = {
    "npy": _npy,
    "npz": _npz,
    "mat": lambda poses, path: write_mat(path, poses.variables),
    "h5": lambda poses, path: write_hdf5(path, poses.variables),
    "json": _json,
    "csv": _csv,
    "coco": _coco,
}
WITH_GROUPS = ("npz", "mat", "h5", "json")

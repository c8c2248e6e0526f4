"""The files that the toolkit's entry points read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from matlab_eval.mat_file import mat_bytes
from mpii_ref.arrays import Bools, Floats, is_present
from mpii_ref.inputs import Task
from mpii_ref.io import require_writable
from mpii_ref.official import HEAD_FIELDS, MatValue

Record = dict[str, Any]

# The file that holds each variable.
_TRUTH_FILES = {"annolist": "annolist_dataset_v12.mat", "RELEASE": "mpii_human_pose_v1_u12.mat"}
FILE_NAMES = {
    "single": _TRUTH_FILES | {"pred": "pred_keypoints_mpii.mat"},
    "multi": _TRUTH_FILES | {"groups": "groups_v12.mat", "pred": "pred_keypoints_mpii_multi.mat"},
}


@dataclass(frozen=True, eq=False)
class OfficialFiles:
    """Ground truth and a submission, as plain trees that `mat_file` describes. Indices are 1-based."""

    task: Task
    annolist: list[Record]
    img_train: list[int]
    single_person: list[list[int]]
    pred: list[Record]
    groups: list[list[list[int]]] = field(default_factory=list)

    def variables(self) -> dict[str, MatValue]:
        """As SciPy reads them from the very files that the toolkit gets."""
        from scipy.io import loadmat

        return {name: loadmat(BytesIO(file), mat_dtype=True)[name] for name, file in self._files().items()}

    def write(self, folder: Path, force: bool = False) -> None:
        """Write the files into `folder`, under their official names. Existing ones need `force`."""
        for file in FILE_NAMES[self.task].values():
            require_writable(folder / file, [], force=force)
        for name, content in self._files().items():
            (folder / FILE_NAMES[self.task][name]).write_bytes(content)

    def _files(self) -> dict[str, bytes]:
        release = {
            "img_train": np.array([self.img_train], dtype=np.float64),
            "single_person": tuple(self.single_person),
        }
        groups = tuple(tuple(of_image) or None for of_image in self.groups)
        trees = {"annolist": self.annolist, "RELEASE": release, "groups": groups, "pred": self.pred}
        return {name: mat_bytes(name, trees[name]) for name in FILE_NAMES[self.task]}


def single_files(gt: Floats, pred: Floats, head_box: Floats) -> OfficialFiles:
    """One test image for each person. A point with one NaN coordinate is written as it is."""
    written = np.isnan(np.stack([gt, pred])).sum(axis=-1) < 2
    people = [_rect(*person) for person in zip(gt, written[0], head_box, strict=True)]
    poses = [_rect(*pose) for pose in zip(pred, written[1], strict=True)]
    return OfficialFiles(
        task="single",
        annolist=_entries([rect] for rect in people),
        img_train=[0] * len(gt),
        single_person=[[1]] * len(gt),
        pred=_entries([rect] for rect in poses),
    )


def multi_files(groups: list[dict[str, Floats]]) -> OfficialFiles:
    """One test image for each group. A point with a NaN coordinate is left out."""
    return OfficialFiles(
        task="multi",
        annolist=_entries(map(_people, groups)),
        img_train=[0] * len(groups),
        single_person=[[]] * len(groups),
        pred=_entries([_rect(pose, is_present(pose)) for pose in group["pred"]] for group in groups),
        groups=[[list(range(1, len(group["gt"]) + 1))] for group in groups],
    )


def _people(group: Mapping[str, Floats]) -> list[Record]:
    return [_rect(gt, is_present(gt), box) for gt, box in zip(group["gt"], group["head_box"], strict=True)]


def _entries(rects: Iterable[list[Record]]) -> list[Record]:
    return [{"image": {"name": f"{index + 1}.jpg"}, "annorect": each} for index, each in enumerate(rects)]


def _rect(points: Floats, written: Bools, head_box: Floats | None = None) -> Record:
    head = {} if head_box is None else dict(zip(HEAD_FIELDS, head_box.tolist(), strict=True))
    return {**head, "objpos": {"x": 0, "y": 0}, "annopoints": {"point": point_list(points, written)}}


def point_list(points: Floats, written: Bools, third: str = "score") -> list[Record]:
    """The written ones of (16, 2) points, or of (16, 3) with a value for the field `third`."""
    rows = zip(np.flatnonzero(written).tolist(), points[written].tolist(), strict=True)
    return [dict(zip(("id", "x", "y", third), (joint, *values), strict=False)) for joint, values in rows]

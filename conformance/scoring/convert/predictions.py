"""Predictions in each layout. The keys that say whom a row belongs to are copied where they have a place."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from conformance.scoring.convert.changes import Conversion, differences, known, missing
from conformance.scoring.convert.files import Fields, Writer, write_csv, write_hdf5, write_records
from conformance.text import json_text
from matlab_eval.mat_file import write_mat
from mpii_ref.arrays import Floats, Ints, is_present
from mpii_ref.errors import InputError, about, counted
from mpii_ref.inputs import Task
from mpii_ref.io import Predictions, image_keys, pair_rows, read_predictions, replacing
from mpii_ref.joints import JOINT_NAMES
from mpii_ref.official import Flag

_WITH_GROUPS, _WITHOUT_KEYS = ("npz", "mat", "h5", "json"), ("npy", "json")
_IDS = {
    "image": "image names",
    "image_id": "image ids",
    "index": "indices",
    "id": "ids",
    "person": "person ids",
}


class _Poses(NamedTuple):
    preds: Floats
    """(N, 16, 2), or (N, 16, 3) with scores."""
    keys: Fields
    per_group: Ints | None

    @property
    def scores(self) -> Floats:
        return self.preds[..., 2] if self.preds.shape[2] == 3 else np.full(self.preds.shape[:2], np.nan)

    def described(self) -> Fields:
        count = len(self.preds)
        return {
            "joints": self.preds[..., :2],
            "scores": self.scores,
            "pose scores": self.keys.get("score", np.full(count, np.nan)),
            "positions": self.keys.get("position", np.full((count, 2), np.nan)),
        } | {
            name: np.array(image_keys(self.keys.get(key, np.full(count, ""))), str)
            for key, name in _IDS.items()
        }


def convert_predictions(predictions: Predictions, task: Task, to: str, target: Path) -> Conversion:
    with about(predictions.path):
        poses = _poses(predictions, task)
        if poses.per_group is not None and to not in _WITH_GROUPS:
            raise InputError(f"it has groups, which {to} cannot hold. Choose from {', '.join(_WITH_GROUPS)}.")
        if to in _WITHOUT_KEYS and poses.per_group is None and _is_shuffled(poses):
            raise InputError(f"its rows are out of order, and {to} cannot say whose each is. Choose npz.")
    fields_of, write = PREDICTION_LAYOUTS[to]
    fields = fields_of(poses)
    with replacing(target) as scratch:
        write(scratch, known(fields) if to == "coco" else fields)
        written = _poses(read_predictions(scratch), task)
    remarks = list(differences(poses.described(), written.described(), "pose"))
    if to == "coco":
        remarks += missing(fields, "pycocotools", "pose")
    if predictions.form == "submission":
        remarks += _lost_of_submission(predictions, poses)
    groups = "" if poses.per_group is None else f" in {counted(len(poses.per_group), 'group')}"
    return Conversion(counted(len(poses.preds), "pose") + groups, list(predictions.problems), remarks)


def _is_shuffled(poses: _Poses) -> bool:
    """As far as the keys show that without any labels."""
    try:
        order = pair_rows(poses.keys, poses.preds, {"image": np.full(len(poses.preds), "")})
    except InputError:
        return True
    return order is not None and bool((np.diff(order) < 0).any())


def _poses(predictions: Predictions, task: Task) -> _Poses:
    annolist, is_submission = predictions.annolist, predictions.form == "submission"
    keys = (
        known({"image": annolist.names[annolist.entry_of_rect]}) if is_submission else dict(predictions.keys)
    )
    for name in keys.keys() & _IDS:  # Ids are read as floats.
        if keys[name].dtype.kind == "f" and (keys[name] % 1 == 0).all():
            keys[name] = keys[name].astype(np.int64)
    has_scores, is_crowded = not np.isnan(annolist.scores).all(), (annolist.rects_per_entry != 1).any()
    preds = np.dstack([annolist.points, annolist.scores])
    if task == "multi" or (predictions.form == "groups" and is_crowded):
        if predictions.form == "rows":
            raise InputError("it does not say which group each pose is for. Leave out --task multi.")
        if len(preds) and not has_scores:
            raise InputError("its poses have no scores, which groups need. Leave out --task multi.")
        return _Poses(preds, {} if is_submission else keys, annolist.rects_per_entry)
    if is_submission and annolist.has_position.any():  # The toolkit passes over the other rectangles (S2).
        preds, keys = preds[annolist.has_position], {name: keys[name][annolist.has_position] for name in keys}
    elif is_crowded:
        raise InputError("an entry has several poses, and no objpos. If they are groups, give --task multi.")
    return _Poses(preds if has_scores else preds[..., :2], keys, None)


def _lost_of_submission(predictions: Predictions, poses: _Poses) -> Iterator[str]:
    annolist = predictions.annolist
    yield "lost: the structure of a submission, which mpii submit makes again"
    if count := int(np.count_nonzero(annolist.flags & (Flag.REPEATED_ID | Flag.UNKNOWN_ID))):
        yield f"lost: points with a repeated or unknown id, in {counted(count, 'pose')}"
    if poses.per_group is not None:
        if count := int(np.count_nonzero(annolist.present & ~is_present(annolist.points))):
            yield f"lost: {counted(count, 'point')} without coordinates, which counted as false (M2)"
        if annolist.single_class.any():
            yield "changed: coordinates of single class are now measured in double precision (M10)"


def _variables(poses: _Poses) -> Fields:
    groups = {} if poses.per_group is None else {"poses_per_group": poses.per_group}
    return {"preds": poses.preds} | groups | poses.keys


def _columns(poses: _Poses) -> Fields:
    # Without a key, a person who has no joints would look like an empty row.
    columns = dict(poses.keys) or {"row": np.arange(len(poses.preds))}
    if "position" in columns:
        columns["center_x"], columns["center_y"] = columns.pop("position").T
    for joint, name in enumerate(JOINT_NAMES):
        columns |= zip((f"{name}_x", f"{name}_y", f"{name}_score"), poses.preds[:, joint].T, strict=False)
    return columns


def _coco(poses: _Poses) -> Fields:
    count = len(poses.preds)
    keypoints = poses.preds if poses.preds.shape[2] == 3 else np.dstack([poses.preds, np.ones((count, 16))])
    stems = poses.described()["image names"]
    are_numbers = all(re.fullmatch("[0-9]{1,15}", stem) for stem in stems)
    return {
        "image_id": stems.astype(np.int64) if are_numbers else np.full(count, np.nan),
        "category_id": np.ones(count, int),
        "score": np.ma.masked_invalid(poses.scores).mean(axis=1).filled(np.nan),
        "keypoints": keypoints.reshape(count, -1),
    } | poses.keys


def _write_npy(path: Path, fields: Fields) -> None:
    with path.open("wb") as stream:
        np.save(stream, fields["preds"])


def _write_npz(path: Path, fields: Fields) -> None:
    with path.open("wb") as stream:
        np.savez(stream, **fields)


def _write_lists(path: Path, fields: Fields) -> None:
    lists = fields["preds"]
    if "poses_per_group" in fields:
        lists = np.split(lists, fields["poses_per_group"].cumsum())[:-1]
    path.write_text(json_text(lists), encoding="utf-8")


PREDICTION_LAYOUTS: dict[str, tuple[Callable[[_Poses], Fields], Writer]] = {
    "npy": (_variables, _write_npy),
    "npz": (_variables, _write_npz),
    "mat": (_variables, write_mat),
    "h5": (_variables, write_hdf5),
    "json": (_variables, _write_lists),
    "csv": (_columns, write_csv),
    "coco": (_coco, write_records),
}

"""JSON files: lists of records, which are labels or results, and predictions as nested lists."""

import json
from typing import IO, Any

import numpy as np

from mpii_ref.arrays import Floats
from mpii_ref.errors import InputError, counted
from mpii_ref.io.variables import Arrays, listing, unread

# A list of records is known by its first field here, and each record must then have the whole set.
_LABELS = (("joints_vis", "joints", "scale"), ("joint_self", "scale_provided"))
_RESULTS = ("keypoints", "preds", "pred", "pred_keypoints", "pred_joints")
_OPTIONAL = ("scale", "center", "objpos", "isValidation", "keypoint_scores", "scores", "maxvals")
_IMAGE_FIELDS = ("image", "img_paths", "img_path", "file_name", "image_path", "image_id")


def decode(source: IO[bytes]) -> Arrays:
    try:
        document = json.load(source)
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and error.msg == "Extra data" and error.colno == 1:
            raise InputError(
                f"its line {error.lineno:,} begins another JSON value, as in JSON Lines. Save one list."
            ) from error
        raise InputError(f"it is not whole and valid JSON ({error}). Copy or save it again.") from error
    if isinstance(document, list):
        return _records(document) if _is_records(document) else _poses(document)
    if "preds" in document:
        others = {name: value for name, value in document.items() if name != "preds"}
        preds = document["preds"]
        return _variables(others) | (_records(preds) if _is_records(preds) else _poses(preds))
    lists = [value for value in document.values() if _is_records(value)]
    if len(lists) > 1:  # A COCO file lists its images and categories too.
        lists = [records for records in lists if _required(_opened(records[0]))]
    return _records(lists[0]) if len(lists) == 1 else _variables(document)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _variables(document: dict[str, Any]) -> Arrays:
    arrays: Arrays = {}
    for key, value in document.items():
        name = key.replace("/", "_")
        try:
            arrays[name] = _numbers(name, value)
        except InputError:
            if name == "poses_per_group":
                raise
            arrays |= unread(name, counted(len(value), "record") if _is_records(value) else "not numbers")
    return arrays


def _opened(record: Any) -> Any:
    """mmpose keeps a result one level down."""
    inner = record.get("pred_instances") if isinstance(record, dict) else None
    return record | inner if isinstance(inner, dict) else record


def _required(first: dict[str, Any]) -> tuple[str, ...]:
    """The fields that every record needs. Results have just one, and a list of unknown kind has none."""
    kinds = [*_LABELS, *((field,) for field in _RESULTS)]
    if "joints" not in first:
        kinds.append(("center",))
    elif "scale" not in first:
        kinds.append(("joints",))
    return next((fields for fields in kinds if fields[0] in first), ())


def _records(records: list[Any]) -> Arrays:
    """An array for each known field."""
    records = list(map(_opened, records))
    first = records[0]
    if not (required := _required(first)):
        raise InputError(
            f"it is a list of {counted(len(records), 'record')} with the fields {listing(first) or 'none'}. "
            "Results need the field keypoints. Labels need joints, joints_vis and scale, or joint_self."
        )
    fields = [*required, *(field for field in _OPTIONAL if field in first and field not in required)]
    arrays: Arrays = {}
    for field in fields:
        has_it = [isinstance(record, dict) and field in record for record in records]
        if field in required or field == "isValidation":
            if not all(has_it):
                raise InputError(
                    f"its record {has_it.index(False) + 1:,} has no {field}. Every record needs "
                    f"{', '.join(dict.fromkeys([*required, field]))}."
                )
            arrays[field] = _numbers(field, [record[field] for record in records])
        elif all(has_it):
            arrays |= _variables({field: [record[field] for record in records]})
    # An image_id is an image's name only if it looks like one.
    for field in _IMAGE_FIELDS:
        if isinstance(name := first.get(field), str) and (field != "image_id" or "." in name):
            arrays["image"] = np.array([str(record.get(field) or "") for record in records])
            break
    poses = required[0] if len(required) == 1 and required != ("center",) else None
    return {"preds" if name == poses else name: array for name, array in arrays.items()}


def _poses(lists: Any) -> Arrays:
    """Rows of joints, or groups of them, which are one level deeper and may differ in length."""
    if isinstance(lists, list) and lists and all(map(_is_group, lists)):
        poses = [pose for group in lists for pose in group]
        return {
            "preds": _numbers("poses", poses) if poses else np.empty((0, 16, 3)),
            "poses_per_group": np.array([len(group) for group in lists]),
        }
    return {"preds": _numbers("poses", lists)}


def _is_group(value: Any) -> bool:
    for _ in range(3):
        if not isinstance(value, list):
            return False
        if not value:
            return True
        value = value[0]
    return True


def _numbers(name: str, lists: Any) -> Floats:
    try:
        return np.array(lists, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"its {name} are not equally long lists of numbers ({str(error)[:80]}). "
            "Give every pose all 16 joints, with null for each unknown coordinate."
        ) from error

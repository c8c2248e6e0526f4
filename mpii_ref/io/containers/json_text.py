"""JSON files: HRNet's and mmpose's ground truth, and predictions as nested lists."""

import json
from typing import Any

import numpy as np

from mpii_ref.arrays import Floats
from mpii_ref.errors import InputError
from mpii_ref.io.variables import Arrays, Monitor

_PERSON_FIELDS = ("joints", "joints_vis", "scale")


def decode(content: bytes, monitor: Monitor) -> Arrays:
    monitor.admit(len(content))
    try:
        document = json.loads(content)
    except ValueError as error:
        raise InputError(
            f"it is not a MAT, HDF5 or NumPy file, nor whole and valid JSON ({error}). "
            "Save it in one of these formats."
        ) from error
    if isinstance(document, dict) and "preds" in document:
        counts = {name: _numbers(name, document[name]) for name in document.keys() & {"poses_per_group"}}
        return _poses(document["preds"]) | counts
    if not isinstance(document, list):
        raise InputError('its JSON is neither a list nor an object with "preds". Save the poses as a list.')
    return _people(document) if document and isinstance(document[0], dict) else _poses(document)


def _people(people: list[Any]) -> Arrays:
    for number, person in enumerate(people, 1):
        missing = [field for field in _PERSON_FIELDS if not isinstance(person, dict) or field not in person]
        if missing:
            raise InputError(
                f"its record {number:,} has no {missing[0]}. Ground truth needs joints, joints_vis and scale "
                "(the test set's are withheld), and predictions are nested lists of numbers."
            )
    arrays: Arrays = {field: _numbers(field, [one[field] for one in people]) for field in _PERSON_FIELDS}
    return arrays | {"image": np.array([str(person.get("image") or "") for person in people])}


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
    except (TypeError, ValueError) as error:
        raise InputError(
            f"its {name} are not equally long lists of numbers ({str(error)[:80]}). "
            "Give every pose all 16 joints, with null for each unknown coordinate."
        ) from error

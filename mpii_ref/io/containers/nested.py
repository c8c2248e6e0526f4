"""From dicts and lists, as JSON and MATLAB's structs and cells have them, to named arrays.

A list of records becomes a column for each field. A field inside another is named `outer.inner`.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mpii_ref.errors import InputError
from mpii_ref.io.names import IMAGE_NAME, leaf, names_poses
from mpii_ref.io.tables import by_joint, joint_id
from mpii_ref.io.variables import Arrays, note

_POINT = "id", "x", "y", "score"


def flattened(document: dict[str, Any]) -> Arrays:
    arrays: Arrays = {}
    for name, value in _fields(document).items():
        if isinstance(value, np.ndarray) and value.dtype.kind in "OU":
            value = value.tolist()
        if _is_records(value):
            arrays |= {f"{name}.{field}".lstrip("."): array for field, array in _columns(value).items()}
        elif isinstance(value, list) and value and leaf(name) in ("", "preds") and all(map(_is_group, value)):
            poses = [pose for group in value for pose in group]
            arrays["preds"] = column(poses) if poses else np.empty((0, 16, 3))
            arrays["poses_per_group"] = np.array([len(group) for group in value])
        elif isinstance(value, list):
            arrays[name or "preds"] = column(value)
        else:
            arrays[name] = note("text") if isinstance(value, str) else column([value])[0, ...]
    return arrays


def _fields(record: Any, outer: str = "") -> dict[str, Any]:
    fields = {}
    for key, value in record.items() if isinstance(record, dict) else ():
        name = f"{outer}.{key}".strip(".").replace("/", "_")
        if not isinstance(value, dict):
            fields[name] = value
        elif value and all(_is_point(of) and joint_id(at) is not None for at, of in value.items()):
            fields[name] = [dict(zip(_POINT, [at, *of], strict=False)) for at, of in value.items()]
        elif value and all(at.isdigit() or IMAGE_NAME.fullmatch(at) for at in value):
            fields[name] = [
                {"id" if at.isdigit() else "image": at} | (of if isinstance(of, dict) else {"preds": of})
                for at, of in value.items()
            ]
        else:
            fields |= _fields(value, name)
    return fields


def _is_point(value: Any) -> bool:
    return isinstance(value, list) and len(value) in (2, 3) and not isinstance(value[0], list | dict)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _is_group(value: Any) -> bool:
    """Whether it is a list of poses, which is one level deeper than a pose. It may be empty."""
    for _ in range(3):
        if not isinstance(value, list):
            return False
        if not value:
            return True
        value = value[0]
    return True


def _columns(items: list[Any]) -> Arrays:
    records = [record for item in items for record in _one_for_each_pose(_fields(item))]
    arrays = {}
    for name in dict.fromkeys(name for record in records for name in record):
        arrays[name] = column([record.get(name) for record in records])
        if names_poses(name) and (lacking := [at for at, of in enumerate(records, 1) if name not in of]):
            arrays[name] = note(f"it is missing in record {lacking[0]:,}")
    return arrays


def _one_for_each_pose(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A record may hold all the poses of an image or of a batch, as lists or as records of their own."""
    for name, value in record.items():
        if _holds_poses(name) and _is_records(value) and any(map(names_poses, value[0])):
            outer = {field: of for field, of in record.items() if field != name}
            return (outer | _fields(each) for each in value)
    count = next((len(of) for name, of in record.items() if _is_group(of) and _holds_poses(name)), None)
    return (
        {name: of[at] if isinstance(of, list) and len(of) == count else of for name, of in record.items()}
        for at in range(1 if count is None else count)
    )


@cache
def _holds_poses(name: str) -> bool:
    return names_poses(name) or leaf(name) in ("people", "persons", "instances")


def column(values: list[Any]) -> NDArray[Any]:
    """Text, or numbers with NaN for null, or else a note of why it is neither."""
    first = next((value for value in values if isinstance(value, str) or _is_records(value)), None)
    if isinstance(first, str):
        return np.array(["" if value is None else str(value).strip() for value in values])
    try:
        return _numbers(values) if first is None else _listed_joints(values)
    except InputError as error:
        return note(str(error).rstrip("."))
    except (TypeError, ValueError, OverflowError):
        return note("it is not equally long lists of numbers. Give null for an unknown one")


def _numbers(values: Any) -> NDArray[np.float64]:
    with suppress(ValueError):
        return np.array(values, dtype=np.float64)
    if not isinstance(values, list):
        raise TypeError
    # A null, or an empty list, may stand for a whole joint or a whole pose.
    parts = list(map(_numbers, values))
    shape = max((part.shape for part in parts if part.size), key=len, default=())
    return np.array([np.full(shape, np.nan) if np.isnan(part).all() else part for part in parts])


def _listed_joints(people: list[Any]) -> NDArray[Any]:
    """Each person is a list of objects such as {id, x, y}. Without ids, they are in order."""
    listed = [(at, *joint) for at, joints in enumerate(people) for joint in enumerate(joints or ())]
    joints = [
        {"id": place} | {key.lower(): of for key, of in _fields(joint).items()} for _, place, joint in listed
    ]
    third = [key for key in ("score", "confidence", "is_visible", "visibility", "v") if key in joints[0]]
    ids = [next(joint[key] for key in ("joint", "name", "id") if key in joint) for joint in joints]
    values = np.column_stack(
        [_numbers([joint.get(key) for joint in joints]) for key in ["x", "y", *third[:1]]]
    )
    if np.isnan(values).all():
        return note("records without x and y")
    return by_joint(np.array([at for at, *_ in listed]), len(people), np.array(ids), values)

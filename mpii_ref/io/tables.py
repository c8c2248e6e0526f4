"""From columns of single numbers to arrays of poses, whichever container the table came in.

Headings such as `pred_x0` and `r ankle_X` give the arrays `pred.joints` and `joints`. A lone pair, such as
`center_x` and `center_y`, gives `center`. A table with a row for each joint gets a row for each person.
"""

import re
from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Floats, Ints
from mpii_ref.errors import InputError, counted
from mpii_ref.io.names import key_named, leaf, words
from mpii_ref.io.variables import Arrays, is_note, listing, note, numbers
from mpii_ref.joints import JOINT_NAMES, SCORED

_AXES = re.compile("(x)|(y)|(s|scores?|c|conf|confidence|p|prob|likelihood|v|vis|visible|visibility)")
_SPELLINGS = {
    "ankle": "an?kl?e?",
    "knee": "knee?",
    "wrist": "wri?s?t?",
    "elbow": "elbo?w?",
    "shoulder": "sho|sho?u?lde?r?",
    "pelvis": "pe?lv?i?s?",
    "thorax": "tho?ra?x?|thx",
    "upper_neck": "(u|up|upper)?neck",
    "head_top": "head|h(ead)?top|top(of)?head",
}
_JOINT_COLUMN = re.compile(r"(joint|key_?point|kpt?|(body_?)?part|landmark)(_(id|idx|index|name|no))?")
_NUMBERED = ".numbered"
_WIDTHS = 28, 32, 42, 48
_BEYOND_PIXELS = 100_000


def _spelling(joint: str) -> str:
    side, _, part = joint.partition("_")
    if side not in ("left", "right"):
        return _SPELLINGS[joint]
    side, part = f"({side[0]}t?|{side})", f"({_SPELLINGS.get(part, part)})"
    return f"{side}{part}|{part}{side}"


_JOINT = re.compile("|".join(f"(?P<{joint}>{_spelling(joint)})" for joint in JOINT_NAMES))


def _joint_named(text: str) -> int | None:
    found = _JOINT.fullmatch(text)
    return JOINT_NAMES.index(str(found.lastgroup)) if found else None


def joint_id(text: str) -> int | None:
    return int(text) if text.isdecimal() else _joint_named("".join(words(text)))


def with_poses(arrays: Arrays, is_table: bool) -> Arrays:
    """In a true table, columns whose headings do not tell x from y are taken by their order."""
    sets: dict[str, dict[int | None, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    for heading in arrays:
        if "/" not in heading and (meaning := _meaning(heading)):
            name, joint, axis = meaning
            if sets[name][joint].setdefault(axis, heading) != heading and axis < 2:
                raise InputError(f"it has two columns for {heading.strip()}. Keep one of them.")
    pairs = {
        name: {joint: axes for joint, axes in joints.items() if {0, 1} <= axes.keys()}
        for name, joints in sets.items()
    }
    lone = {name: joints.pop(None) for name, joints in pairs.items() if None in joints}
    if len(lone) in (14, 16) and not any(pairs.values()):  # The joints have names that we do not know.
        pairs, lone = {_NUMBERED: dict(enumerate(lone.values()))}, {}
    found = {name or "joints": _stacked(arrays, [axes], 0) for name, axes in lone.items()}
    found |= dict(_pose_or_box(arrays, name, joints) for name, joints in pairs.items() if joints)
    if any(len(joints) > 2 for joints in pairs.values()) or any(each.ndim > 1 for each in arrays.values()):
        return arrays | found
    ids = next((name for name in arrays if _JOINT_COLUMN.fullmatch(leaf(name))), "id")
    if lone and ids in arrays and arrays[ids].ndim:
        return _by_person(arrays | found, ids)
    return _by_order(arrays) if is_table and not lone else arrays | found


def _meaning(heading: str) -> tuple[str, int | None, int] | None:
    """What else the heading says, the joint's id or number if it has one, and the axis."""
    parts = words(heading)
    if parts and _joint_named(parts[-1]) is None and _joint_named(parts[-1][:-1]) is not None:
        parts[-1:] = parts[-1][:-1], parts[-1][-1]  # Such as ranklex.
    axes = {place: found.lastindex for place, word in enumerate(parts) if (found := _AXES.fullmatch(word))}
    if not axes:
        return None
    axis = (axes[max(axes)] or 0) - 1
    del parts[max(axes)]
    digits = [word for word in parts if word.isdigit()]
    for start, end in product(range(len(parts)), range(len(parts), 0, -1)):
        joint = _joint_named("".join(parts[start:end]))
        # With a number behind it, as in head_x1, it is the corner of a box.
        if joint is not None and not any(map(str.isdigit, parts[end:])):
            return ".".join(word for word in parts[:start] + parts[end:] if word.isalpha()), joint, axis
    name = ".".join(filter(str.isalpha, parts))
    return (name + _NUMBERED, int(digits[-1]), axis) if digits else (name, None, axis)


def _pose_or_box(arrays: Arrays, name: str, joints: dict[Any, dict[int, str]]) -> tuple[str, NDArray[Any]]:
    ids = SCORED if joints.keys() == set(SCORED) else sorted(joints)
    points = _stacked(arrays, [joints[joint] for joint in ids], slice(None))
    counts_up = name.endswith(_NUMBERED) and ids[-1] - ids[0] < len(ids)
    if counts_up and len(ids) == 2:
        return "_".join(name.split(".")[:-1]) or "box", points.reshape(*points.shape[:1], -1)
    if not (ids is SCORED or len(ids) == 16 == ids[-1] + 1 or (counts_up and len(ids) >= len(SCORED))):
        lacking = listing(name for joint, name in enumerate(JOINT_NAMES) if joint not in joints)
        points = note(f"it has x and y for {len(ids)} of MPII's 16 joints, and not for {lacking}")
    return f"{name}.joints".lstrip("."), points


def _stacked(arrays: Arrays, joints: list[dict[int, str]], kept: int | slice) -> NDArray[Any]:
    values = 3 if all(2 in axes for axes in joints) else 2
    try:
        columns = [[numbers(arrays, axes[axis]) for axis in range(values)] for axes in joints]
        points = np.moveaxis(np.array(columns), (0, 1), (-2, -1))[..., kept, :]
        _require_no_separators(points[..., :2])
        return points
    except ValueError as error:  # It matters only if these are the poses.
        return note(str(error).replace(" cannot be read:", ":").rstrip("."))


def _by_order(arrays: Arrays) -> Arrays:
    """Columns of text are passed over, as are empty ends, and a person's score after the joints."""
    names = [name for name, array in arrays.items() if array.dtype.kind == "f" or is_note(array)]
    names = [name for name in names if not key_named(name)]
    while names and len(names) not in _WIDTHS:
        first, last = numbers(arrays, names[0]), numbers(arrays, names[-1])
        if np.isnan(last).all() or np.isnan(first).all():
            names.pop(-1 if np.isnan(last).all() else 0)
        elif not (first % 1).any() and (first.max() > _BEYOND_PIXELS or _numbers_rows(first)):
            arrays = arrays | {"id": arrays[names.pop(0)]}
        elif len(names) in (29, 33) and ((last >= 0) & (last <= 1)).all():
            names.pop()
        else:
            break
    if len(names) not in _WIDTHS:
        raise InputError(
            f"it is a table with {counted(len(names), 'column')} of numbers, and no headings that name x and "
            "y. Give 32 columns, x and y for each of MPII's 16 joints, or headings such as x0, y0, x1, y1."
        )
    rows = np.column_stack([numbers(arrays, name) for name in names])
    _require_no_separators(rows[:, [at for at in range(28) if len(names) < 42 or at % 3 < 2]])
    return arrays | {"joints": rows}


def _require_no_separators(points: Floats) -> None:
    """Whole pixels with 1.042 for a thousand have fractions only where the thousands would be."""
    sizes = np.abs(points[np.isfinite(points)])
    broken = sizes[sizes % 1 > 0]
    if len(broken) and 1 < broken.min() <= broken.max() < min(10, sizes.max()) and sizes.max() < 1000:
        raise InputError(
            f"its number {broken[0]:.3f} may have a decimal mark or a thousands separator, since no larger "
            "coordinate has a fraction. Save it without thousands separators."
        )


def _numbers_rows(values: Floats) -> bool:
    """In any order, and perhaps with a few repeats."""
    different = np.unique(values)
    return bool(
        different[0] in (0, 1) and (np.diff(different) == 1).all() and 2 * len(different) > len(values)
    )


def _by_person(arrays: Arrays, joint: str) -> Arrays:
    """Rows are one person's if they have the same keys. A joint that comes again begins the next person."""
    ids = arrays[joint]
    columns = {name: array for name, array in arrays.items() if array.ndim and array.shape[:1] == ids.shape}
    keys = [array.tolist() for name, array in columns.items() if key_named(name) and name != joint]
    keys = [key for key in keys if len(set(key)) < len(key)]  # Others only number the lines.
    seen: dict[Any, int] = defaultdict(int)
    people: dict[Any, int] = {}
    owners = []
    for *key, each in zip(*keys, ids.tolist(), strict=True):
        seen[(*key, each)] += 1
        owners.append(people.setdefault((*key, seen[(*key, each)]), len(people)))
    if len(owners) != len(people) * len(set(ids.tolist())) and max(seen.values()) > 1:
        raise InputError(
            "it has a row for each joint, but does not tell whose each row is. Add a column named index, or "
            "give every person a row for every joint."
        )
    owner = np.array(owners, dtype=np.intp)
    first = np.unique(owner, return_index=True)[1]
    return arrays | {
        name: by_joint(owner, len(first), ids, array)
        if array.dtype.kind == "f" and not np.array_equal(array, array[first][owner], equal_nan=True)
        else array[first]
        for name, array in columns.items()
    }


def by_joint(owner: Ints, people: int, ids: NDArray[Any], values: Floats) -> Floats:
    """(people, 16, ...) from a value for each joint, which is given by its name or number."""
    labels, inverse = np.unique(ids, return_inverse=True)
    joints: list[Any] = list(map(joint_id, labels)) if ids.dtype.kind == "U" else labels.tolist()
    counts_up = ids.dtype.kind != "U" and len(joints) in (14, 16) and joints[-1] - joints[0] < len(joints)
    if counts_up and joints[0] == 1:
        joints = list(range(len(joints)))
    if unknown := [label for label, joint in zip(labels, joints, strict=True) if joint not in range(16)]:
        raise InputError(
            f"its joint {str(unknown[0])!r} is none of MPII's 16. Use their names, or the ids 0 to 15."
        )
    place = np.array(joints, dtype=np.intp)[inverse]
    if len(np.unique(16 * owner + place)) < len(place):
        raise InputError("it gives a person one joint twice. Keep one of them.")
    poses = np.full((people, len(joints) if counts_up and joints[0] == 0 else 16, *values.shape[1:]), np.nan)
    poses[owner, place] = values
    return poses

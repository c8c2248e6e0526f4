"""Which columns of a table hold which joint: by their headings if those say, and otherwise by their order."""

import re
from collections import defaultdict
from itertools import product

from mpii_ref.errors import InputError
from mpii_ref.io.variables import listing
from mpii_ref.joints import JOINT_NAMES, SCORED

Columns = list[list[int]]
"""For each joint, the columns of x and y, and perhaps of a third value. Of 14 joints, in scored order."""

_AXES = {"x": 0, "y": 1} | dict.fromkeys(
    [
        "s",
        "score",
        "scores",
        "c",
        "conf",
        "confidence",
        "p",
        "prob",
        "likelihood",
        "v",
        "vis",
        "visible",
        "visibility",
    ],
    2,
)
_MOST_WORDS = 12
_PARTS = {
    "ankle": "ank(le)?",
    "knee": "knee?",
    "hip": "hip",
    "wrist": "wri(st)?",
    "elbow": "elb(ow)?",
    "shoulder": "sho(ulder)?",
    "pelvis": "pelv(is)?",
    "thorax": "thor(ax)?",
    "upper_neck": "(upper)?neck",
    "head_top": "head(top)?|top(of)?head",
}


def _pattern(joint: str) -> str:
    if joint in _PARTS:
        return _PARTS[joint]
    side, part = joint.split("_")
    side = f"({side[0]}|{side})"
    return f"{side}{_PARTS[part]}|{_PARTS[part]}{side}"


def words(heading: str) -> list[str]:
    """
    >>> words("leftKnee_X (px)"), words("x10"), words("hip (y)")
    (['left', 'knee', 'x'], ['x', '10'], ['hip', 'y'])
    """
    bare = re.sub(r"\((?![xyXY]\)).*?\)|\[(?![xyXY]\])\D*?\]", "", heading)
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d{1,9}", bare)[-_MOST_WORDS:]]


def by_heading(headings: list[str]) -> Columns | None:
    """None if the headings do not tell x from y."""
    labelled = []
    for column, heading in enumerate(headings):
        stem, _, number = heading.rpartition(".")  # pandas numbers a repeated heading: x, x.1, x.2.
        parts = words(stem if number.isdigit() and stem in headings else heading)
        # Some write the axis and the joint as one word, such as ranklex.
        if len(parts) == 1 and _joint_named(parts[0][:-1]) is not None:
            parts = [parts[0][:-1], parts[0][-1]]
        if places := [place for place, word in enumerate(parts) if word in _AXES]:
            axis = _AXES[parts.pop(places[-1])]
            labelled.append((column, axis, parts))
    if not {0, 1} <= {axis for _, axis, _ in labelled}:
        return None

    # Headings such as pred_x0 and gt_x0 differ in what is left of them, and so make two sets.
    sets: dict[tuple[str, str], dict[int, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
    seen = [0, 0, 0]
    for column, axis, parts in labelled:
        key, joint = _identify(parts)
        if joint is None:
            joint = seen[axis]
            seen[axis] += 1
        if sets[key][joint].setdefault(axis, column) != column:
            raise InputError(f"it has two columns for {headings[column].strip()}. Keep one of them.")
    complete = [columns for (kind, _), joints in sets.items() if (columns := _in_order(joints, kind))]
    if len(complete) > 1:
        raise InputError("its columns hold several poses in each row. Keep only one set of x and y columns.")
    if complete:
        return complete[0]
    (kind, _), joints = max(sets.items(), key=lambda item: len(item[1]))
    whole = [joint for joint, axes in joints.items() if {0, 1} <= axes.keys()]
    lacking = listing(name for joint, name in enumerate(JOINT_NAMES) if joint not in whole)
    raise InputError(
        f"its headings give x and y for {len(whole)} of MPII's 16 joints"
        + (f", and not for {lacking}" if kind == "named" else "")
        + ". Give each person one row, with an x and a y column for each joint."
    )


def _identify(parts: list[str]) -> tuple[tuple[str, str], int | None]:
    """How a heading identifies its joint, with what else it says; and the joint's id or number."""
    for start, end in product(range(len(parts)), range(len(parts), 0, -1)):
        joint = _joint_named("".join(parts[start:end]))
        # With a number behind it, as in head_x1, it is the corner of a box.
        if joint is not None and not any(map(str.isdigit, parts[end:])):
            return (
                "named",
                "".join(word for word in parts[:start] + parts[end:] if not word.isdigit()),
            ), joint
    if len(numbers := [word for word in parts if word.isdigit()]) == 1:
        return ("numbered", "".join(word for word in parts if not word.isdigit())), int(numbers[0])
    return ("unknown", ""), None


def _joint_named(text: str) -> int | None:
    return next((joint for joint, name in enumerate(JOINT_NAMES) if re.fullmatch(_pattern(name), text)), None)


def _in_order(joints: dict[int, dict[int, int]], kind: str) -> Columns | None:
    whole = sorted(joint for joint, axes in joints.items() if {0, 1} <= axes.keys())
    if whole == sorted(SCORED):
        whole = SCORED
    elif len(whole) not in ((16,) if kind == "named" else (14, 16)) or whole[-1] - whole[0] >= len(whole):
        return None
    values = 3 if all(2 in joints[joint] for joint in whole) else 2
    return [[joints[joint][axis] for axis in range(values)] for joint in whole]


def by_order(columns: list[int]) -> Columns | None:
    """Joint after joint, as x and y or as x, y and a score."""
    for joints in (16, 14):
        for values in (2, 3):
            if len(columns) == joints * values:
                return [columns[at : at + values] for at in range(0, len(columns), values)]
    return None

"""What a key, a column or an unpacked name asks for: `head_x2`, `lwri_vis`, `pred_x`, `j3_y`."""

import re
from functools import lru_cache
from typing import NamedTuple, Optional

from .vocabulary import joint_named, role_of, side_of, spaced

_BOX_PARTS = {
    "x1": r"x ?(1|0|min)|min x|left",
    "y1": r"y ?(1|0|min)|min y|top",
    "x2": r"x ?(2|max)|max x|right",
    "y2": r"y ?(2|max)|max y|bottom",
    "width": r"w|width",
    "height": r"h|height",
    "sides": r"wh|hw",
    "first corner": r"tl|ul|top ?left|min|pt? 1",
    "second corner": r"br|lr|bottom ?right|max|pt? 2",
}
_BOX = r"(?:(?:gt )?(?:head ?|h ?)?(?:b?box|rect|bb) |(?:gt )?head |hb? ?)"
_AXIS = re.compile(r"(?:^|\s)(?:([pgt]|gt|pr|pred)?([xy])s?|([xy])([pgt]))(?:\s|$)")
_JOINT_ID = r"(joint|kp|kpt|keypoint|part|point|j) ?(id|idx|index|num)|j|joint|keypoint"


class Field(NamedTuple):
    role: str
    """As in vocabulary.py, or `joint_id` or `joint_name`."""
    side: str = ""
    part: str = ""
    """`x` or `y` of a point, or a part of the head box."""
    joint: Optional[int] = None


@lru_cache(maxsize=4096)
def field_of(key: str, source: str) -> Field:
    """A number in a key that `source` never spells out was put there by a loop over the joints."""
    words, numbers = spaced(key), re.findall(r"\d+", key)
    is_numbered = bool(numbers) and not re.search(rf"(?<!\w){re.escape(key.split()[-1])}(?!\w)", source)
    part = "" if is_numbered else _box_part(key, source)
    if part:
        return Field("head_box", part=part)
    if re.fullmatch(_JOINT_ID, words) and not numbers:
        return Field("joint_id")
    if re.fullmatch(r"(joint|keypoint|part|kp) name", words):
        return Field("joint_name")
    role, side, axis = role_of(key), side_of(key.replace("head", "")), _AXIS.search(words)
    # `y_true` is a coordinate only if there is an `x_true` too.
    sibling = re.sub("[xy](?![a-rt-z]{2})", lambda match: "xy"[match.group() == "x"], key.lower())
    is_paired = len(key) == 1 or key not in source or sibling in source.lower()
    is_paired = is_paired and not re.fullmatch("[xy] (val|valid|test|train|batch)", words)
    if axis and is_paired and role in ("", "gt", "pred", "points"):
        letter = axis.group(1) or axis.group(4) or ""
        side, role = side or ("pred" if letter[:1] == "p" else "gt" if letter else ""), "points"
        part = axis.group(2) or axis.group(3)
    joint = int(numbers[-1]) if is_numbered else joint_named(key)
    if joint is None and "head" in words.split() and (part or role == "mask"):
        joint = 9
    role = role or ("points" if joint is not None else "")
    return Field(role, role if role in ("gt", "pred") else side, part, joint)


def _box_part(key: str, source: str) -> str:
    tokens = " ".join(re.findall(r"[a-z]+|\d+", re.sub(r"([a-z])([A-Z])", r"\1 \2", key).lower()))
    if joint_named(key) is not None:
        return ""
    for part, pattern in _BOX_PARTS.items():
        is_bare = re.fullmatch(r"[xy] ?(\d|min|max)", tokens) and re.fullmatch(pattern, tokens)
        if is_bare or re.fullmatch(f"{_BOX}(?:{pattern})", tokens):
            counts_from_zero = (
                key.endswith("1") and f"{key.split()[-1][:-1]}2" not in source and part[0] in "xy"
            )
            return f"{part[0]}2" if counts_from_zero else part
    origin = re.fullmatch(rf"{_BOX}([xy])", tokens)
    has_extent = origin and (not tokens.startswith("head ") or re.search(r"head_?(w|width)\b|box", source))
    return f"{origin.group(1)}1" if origin and has_extent else ""

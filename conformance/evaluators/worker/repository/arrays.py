"""The layouts of poses, masks, head boxes and head sizes as arrays."""

import re
from typing import TYPE_CHECKING, Callable, Dict

import numpy as np

from ..subject import Array
from .python2 import bare_code
from .vocabulary import spaced

if TYPE_CHECKING:
    from .feeding import Feed

_AXES = {
    "people, joints, xy": (0, 1, 2),
    "joints, xy, people": (1, 2, 0),
    "xy, joints, people": (2, 1, 0),
    "people, xy, joints": (0, 2, 1),
    "joints, people, xy": (1, 0, 2),
    "people, 1, joints, xy": (0, 1, 2),
    "people, joints times xy": (0, 1, 2),
}
_CORNER_FROM_CORNER = re.compile(r"(\w+)\[(?::, ?)?[01](?:, ?:)*\] ?- ?\1\[(?::, ?)?[01](?:, ?:)*\]")
_BOX_PARTS: Dict[str, Callable[[Array, Array, Array, Array], Array]] = {
    "x1": lambda x1, y1, x2, y2: x1.copy(),
    "y1": lambda x1, y1, x2, y2: y1.copy(),
    "x2": lambda x1, y1, x2, y2: x2.copy(),
    "y2": lambda x1, y1, x2, y2: y2.copy(),
    "width": lambda x1, y1, x2, y2: abs(x2 - x1),
    "height": lambda x1, y1, x2, y2: abs(y2 - y1),
    "sides": lambda x1, y1, x2, y2: np.stack([abs(x2 - x1), abs(y2 - y1)], axis=1),
    "first corner": lambda x1, y1, x2, y2: np.stack([x1, y1], axis=1),
    "second corner": lambda x1, y1, x2, y2: np.stack([x2, y2], axis=1),
}


def third_value(name: str, role: str) -> str:
    return f"a third value in {name} of {role}"


def make(feed: "Feed", name: str, role: str, people_first: bool, part: str) -> Array:
    if not part:
        return np.array(_whole(feed, name, role, people_first), order="C")
    if role == "head_box":
        return _BOX_PARTS[part](*feed.head_box[feed.rows].T)
    values = feed.points(role)[..., "xy".index(part)]
    is_turned = not people_first and not feed.choose("the axes", list(_AXES)).startswith("people")
    return values.T.copy() if is_turned else values


def _whole(feed: "Feed", name: str, role: str, people_first: bool) -> Array:
    if role in ("head_box", "head_size", "scale"):
        return _boxes(feed, name) if role == "head_box" else _sizes(feed, name, role)
    if role == "ids":
        return np.arange(len(feed.gt))[feed.rows]
    axes = "people, joints, xy" if people_first else feed.choose("the axes", list(_AXES))
    if role != "pred" and not people_first:
        axes = feed.choose("the labels' own axes", [axes, *(each for each in _AXES if each != axes)])
    if role in ("occluded", "confidence"):
        flags = feed.occluded(name, is_known=False) if role == "occluded" else feed.confidences()
        return flags if axes.startswith("people") else flags.T
    if role in ("mask", "missing"):
        return _mask(feed, name, role, axes)
    points = feed.points(role)
    if feed.choose(third_value(name, role), (False, True)):
        feed.facts |= {"flags"} if role == "gt" else set()
        absent = feed.conventions.absent_flag
        flags = np.where(feed.annotated(), 1, absent) if role == "gt" else feed.confidences()
        points = np.dstack([points, flags])
    if not people_first:
        feed.remarks[axes] = f"arrays have the axes ({axes})"
    points = points.transpose(_AXES[axes])
    return (
        points[:, None] if ", 1," in axes else points.reshape(len(points), -1) if "times" in axes else points
    )


def _mask(feed: "Feed", name: str, role: str, axes: str) -> Array:
    mask = feed.annotated()
    feed.facts.add("mask")
    hides = role == "missing" or (spaced(name) == "mask" and feed.choose("the mask hides", (False, True)))
    # One remark stands for all of `lwri_vis`, `rwri_vis` and so on.
    feed.remarks[spaced(name).rpartition(" ")[2]] = (
        f"{name} marks the joints that are {'not ' * hides}annotated"
    )
    mask = (mask ^ hides).astype(feed.choose(f"the type of {name}", (bool, float, int)))
    width = feed.choose(f"the shape of {name}", (0, 1, 3, 2))
    if width:
        return mask[..., None].repeat(width, axis=2).transpose(_AXES[axes])
    return mask if axes.startswith("people") else mask.T


def _boxes(feed: "Feed", name: str) -> Array:
    boxes = feed.head_box[feed.rows]
    corners = boxes.reshape(-1, 2, 2)
    layouts = {
        "x1, y1, x2, y2": boxes,
        "two corners": corners,
        "two corners, with people last": corners.transpose(1, 2, 0),
        "x1, y1, x2, y2, with people last": boxes.T,
        "x, y, width, height": np.hstack([corners.min(axis=1), abs(corners[:, 1] - corners[:, 0])]),
    }
    is_cornered = "corner" in name or _CORNER_FROM_CORNER.search(feed.text)
    suggested = "x, y, width, height" if "xywh" in name else "two corners" if is_cornered else ""
    # Code that promises corners and takes them for sides has a fault, and no convention.
    if re.search(r"xyxy|x1,? ?y1,? ?x2", feed.text) and not re.search(r"xywh|\bw, ?h\b|width", feed.text):
        del layouts["x, y, width, height"]
    likeliest = sorted(layouts, key=lambda each: each != suggested)
    layout = feed.choose(f"the layout of {name}", likeliest)
    feed.remarks[name] = f"{name} is the head box, as {layout}"
    return layouts[layout]


def _sizes(feed: "Feed", name: str, role: str) -> Array:
    # A scorer that has the factor 0.6 in its source may apply it to what it is given.
    measures = {} if "diag" in name.lower() else {"the head size": 1.0}
    if not measures or re.search(r"\.6\b|(?i:sc_bias)", bare_code(feed.text)):
        measures["the head box's diagonal"] = 0.6
    measures.update({"MPII's scale": 25.0} if "scale" in name.lower() else {})
    # MPII's scale is a height in units of 200 pixels.
    is_mpiis = re.fullmatch("(gt |all )?scales?( provided)?", spaced(name)) and re.search(
        r"\b200\b", bare_code(feed.text)
    )
    measures = {"MPII's scale": 25.0} if is_mpiis else measures
    measure = feed.choose(f"what {name} measures", list(measures))
    feed.remarks[name] = f"{name} is {measure}"
    feed.facts |= {"guessed"} if role == "scale" and not is_mpiis else set()
    sizes = feed.sizes(measures[measure])
    width = feed.choose(f"the shape of {name}", (0, 1, 2, 16))
    return sizes[:, None].repeat(width, axis=1) if width else sizes

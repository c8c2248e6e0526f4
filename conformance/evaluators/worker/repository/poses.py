"""The forms of one person's pose: an array, a mapping from joints, or a list with or without gaps."""

from typing import TYPE_CHECKING, Any, Dict, List

import numpy as np

from ..subject import Array
from . import records, survey

if TYPE_CHECKING:
    from .places import Place

_SPARSE = "a list of the annotated joints"
_ROWS = "a row of id, x and y for each annotated joint"
_POSE_FORMS = ("an array", "a mapping from joints", _SPARSE, "a list with None", "points of None", _ROWS)


def pose_at(place: "Place", pose: Array, natural: Any = None) -> Any:
    feed = place.feed
    form = feed.choose(f"each pose of {place.role}", _POSE_FORMS[: 3 if place.role == "pred" else None])
    if form == "a mapping from joints":
        return by_joint(place)
    if form != "an array":
        feed.remarks[f"{place.role} pose"] = f"each pose of {place.role} is {form}"
        return _listed(place, pose, form)
    layout = feed.choose(f"the axes of a pose of {place.role}", ("joints, xy", "flat", "xy, joints"))
    if layout != "joints, xy":
        return place._replace(role="").shown(pose.ravel() if layout == "flat" else pose.T.copy())
    if place.is_batch_of_one():
        return place._replace(role="").shown(pose[None])
    return place.shown(pose) if natural is None else records.placed(natural, place)


def _listed(place: "Place", pose: Array, form: str) -> Any:
    points: List[Any] = [place._replace(joint=j).shown(pose[j]) for j in range(len(pose))]
    present = listed_joints(place)
    if form == _ROWS:
        return place.shown(np.column_stack([present, pose[present]]), has_parts=False)
    if form == _SPARSE:
        place.feed.facts.add("sparse")
        points = [points[joint] for joint in present]
        if "atleast_1d" in place.feed.text:  # As SciPy gives a struct array.
            return records.objects(points, place._replace(role=""))
    else:
        absent = None if form == "a list with None" else [None] * pose.shape[1]
        points = [point if joint in present else absent for joint, point in enumerate(points)]
    return records.Items(points, place._replace(role=""))


def listed_joints(place: "Place") -> List[int]:
    """Those of this person that a layout without gaps lists."""
    if place.side == "pred":
        return list(range(len(place.feed.order)))
    place.feed.facts.add("mask")
    return [
        int(each) for each in np.flatnonzero(place.feed.once("annotated", place.feed.annotated)[place.person])
    ]


def by_joint(place: "Place") -> Any:
    feed, side = place.feed, place.side or "gt"
    names = survey.joint_names(feed.text)
    options = ("ids", "names", "ids as text")
    keys = feed.choose("the keys of a pose", options[::-1] if place.kind == "list" else options)
    feed.remarks[f"{side} pose"] = f"each pose of {side} maps the joints' {keys} to points"
    place = place._replace(role=side, side=side)
    points: Dict[Any, Any] = {}
    for joint in listed_joints(place):
        key = {"ids": joint, "names": names[feed.order[joint]], "ids as text": str(joint)}[keys]
        points[key] = place._replace(joint=joint).value(side)
    return records.Keyed(points, place)


def wish_for_no_gaps(place: "Place") -> None:
    """Code that reads a point's id expects only the annotated joints."""
    place.feed.wish(f"each pose of {place.side or 'gt'}", _POSE_FORMS.index(_SPARSE))

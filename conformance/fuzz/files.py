"""Strategies for official structures: an array scene laid out over images, then given a few oddities."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from itertools import chain, product
from math import inf, nan
from typing import Any

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from conformance.cases import FileScene, as_files, records_in
from conformance.fuzz.arrays import array_scenes
from matlab_eval.files import Record
from matlab_eval.mat_file import EmptyStruct
from mpii_ref.inputs import Task
from mpii_ref.official import HEAD_FIELDS

Change = Callable[[st.DrawFn, FileScene], None]
_CLASSES = [np.float32, np.float32, np.float32, np.int32, np.uint8, np.int16, np.int64]
_FIELD_SETS = [("x",), ("y",), ("x", "y")]
_RARELY = st.sampled_from([False, False, False, True])


@st.composite
def file_scenes(draw: st.DrawFn, task: Task) -> FileScene:
    plain = as_files(draw(array_scenes(task, edge=draw(st.booleans()))))
    scene = replace(plain, single_person=[list(listed) for listed in plain.single_person])  # Not shared.
    for changes, most in ((_LAYOUTS, 3), (_IRREGULARITIES, 5)):
        for _ in range(draw(st.integers(0, most))):
            draw(st.sampled_from(changes))(draw, scene)
    assume(not is_known_difference(scene))
    return scene


def is_known_difference(scene: FileScene) -> bool:
    """Broken files that the reference refuses, though the toolkit may answer. See docs/toolkit.md."""
    if len(scene.single_person) < len(scene.img_train) or not any("annorect" in e for e in scene.annolist):
        return True
    if scene.task == "single":
        return not any(rect.get("objpos") for rect in _all(scene.pred, "annorect"))
    is_stray = any(isinstance(entry.get("annorect"), int) for entry in scene.annolist)
    return is_stray or any(
        _joints_lacking(ours, scene.annolist) & _joints_lacking(theirs, scene.pred)
        for ours, theirs in ((1, 1), (1, 2), (2, 1))
    )


def _joints_lacking(coordinates: int, entries: list[Record]) -> set[Any]:
    points = _all(entries, "point")
    return {each.get("id") for each in points if sum(each.get(axis) is None for axis in "xy") == coordinates}


def _some(draw: st.DrawFn, items: list[Any]) -> list[Any]:
    """One of the items, or all of them: a struct array lacks a field only if every element does."""
    return items if not items or draw(_RARELY) else [draw(st.sampled_from(items))]


def _entries(draw: st.DrawFn, scene: FileScene) -> list[Record]:
    return _some(draw, draw(st.sampled_from([scene.pred, scene.annolist])))


def _rects(draw: st.DrawFn, scene: FileScene) -> list[Record]:
    return _some(draw, _all(_entries(draw, scene), "annorect"))


def lists_in(tree: list[Record], field: str) -> list[list[Record]]:
    """Each entry's rectangles, under "annorect", or each rectangle's points, under "point"."""
    return [each[field] for each in records_in(tree) if isinstance(each.get(field), list)]


def _all(tree: list[Record], field: str) -> list[Record]:
    return list(chain.from_iterable(lists_in(tree, field)))


def _points(draw: st.DrawFn, scene: FileScene) -> list[Record]:
    if draw(_RARELY):  # The same joints on both sides, where oddities meet.
        points = _all(scene.annolist + scene.pred, "point")
        ids = [point.get("id") for point in _some(draw, points)]
        return [point for point in points if point.get("id") in ids]
    return _some(draw, _all(_rects(draw, scene), "point"))


Choice = Callable[[st.DrawFn, FileScene], list[Record]]


def _setting(choose: Choice, field_sets: list[tuple[str, ...]], values: list[Any]) -> Change:
    """Give some fields an odd value. `...` removes them, and a class stores their numbers in that class."""

    def change(draw: st.DrawFn, scene: FileScene) -> None:
        fields, value = draw(st.sampled_from(field_sets)), draw(st.sampled_from(values))
        for record, field in product(choose(draw, scene), fields):
            if value is ...:
                record.pop(field, None)
            elif not isinstance(value, type):
                record[field] = deepcopy(value)
            elif isinstance(record.get(field), int | float):
                record[field] = _cast(record[field], value)

    return change


def _cast(value: float, kind: Any) -> Any:
    if kind is np.float32:
        return kind(value)
    lowest, highest = (0, 255) if kind is np.uint8 else (-9999, 9999)
    return kind(np.clip(np.nan_to_num(float(value)), lowest, highest))


def _rearrange(draw: st.DrawFn, items: list[Any]) -> None:
    """Reverse the items, or repeat or remove one."""
    if not items:
        return
    change = draw(st.sampled_from(["reverse", "repeat", "remove"]))
    place = draw(st.integers(0, len(items) - 1))
    if change == "reverse":
        items.reverse()
    elif change == "repeat":
        items.insert(draw(st.integers(0, len(items))), deepcopy(items[place]))
    else:
        del items[place]


def _rearrange_points(draw: st.DrawFn, scene: FileScene) -> None:
    for points in lists_in(_rects(draw, scene), "point")[:2]:
        _rearrange(draw, points)


def _rearrange_rects(draw: st.DrawFn, scene: FileScene) -> None:
    for rects in lists_in(_entries(draw, scene), "annorect")[:1]:
        _rearrange(draw, rects)


def _rearrange_images(draw: st.DrawFn, scene: FileScene) -> None:
    lists: list[list[Any]] = [scene.pred, scene.annolist, scene.img_train, scene.single_person, scene.groups]
    _rearrange(draw, draw(st.sampled_from(lists)))


def _merge_images(draw: st.DrawFn, scene: FileScene) -> None:
    """Put the people of the last two test images into one."""
    if scene.img_train[-2:] != [0, 0]:
        return
    del scene.img_train[-1]
    people, listed = scene.annolist.pop()["annorect"], scene.single_person.pop()
    before = len(scene.annolist[-1]["annorect"])
    scene.annolist[-1]["annorect"] += people
    scene.single_person[-1] += [before + person for person in listed]
    if scene.task == "single":
        poses = scene.pred.pop()["annorect"]
        scene.pred[-1]["annorect"] += poses
    else:
        groups = scene.groups.pop()
        scene.groups[-1] += [[before + member for member in members] for members in groups]


def _add_training_image(draw: st.DrawFn, scene: FileScene) -> None:
    model, place = draw(st.integers(0, len(scene.annolist) - 1)), draw(st.integers(0, len(scene.annolist)))
    scene.img_train.insert(place, 1)
    lists: list[list[Any]] = [scene.annolist, scene.single_person, scene.groups]
    for items in filter(None, lists):
        items.insert(place, deepcopy(items[model]))


def _relist(draw: st.DrawFn, scene: FileScene) -> None:
    """Change who is in `single_person`, or in a group. Each scored group keeps an entry."""
    lists = scene.single_person + [members for of_image in scene.groups for members in of_image]
    before = _is_scored(scene)
    draw(st.sampled_from(lists))[:] = draw(st.lists(st.sampled_from([1, 1, 1, 2, 2, 3, 0, 9]), max_size=3))
    if scene.task == "multi":
        entries = iter(scene.pred[:])
        filled = [next(entries) if was else {"annorect": []} for was in before]
        scene.pred[:] = [entry for entry, scored in zip(filled, _is_scored(scene), strict=True) if scored]


def _is_scored(scene: FileScene) -> list[bool]:
    return [
        not train and bool(members) and set(members).isdisjoint(listed)
        for train, listed, of_image in zip(scene.img_train, scene.single_person, scene.groups, strict=False)
        for members in of_image
    ]


_HEAD_SETS = [*((field,) for field in HEAD_FIELDS), ("x1", "x2"), ("x1", "y1"), ("x1", "y2"), HEAD_FIELDS]
_NO_POINTS: list[Any] = [{"point": []}, None, ..., {"points": 1}, {"point": EmptyStruct(("id", "x", "y"))}]

_LAYOUTS: list[Change] = [_merge_images, _add_training_image, _relist]
"""These keep the files consistent."""
_IRREGULARITIES: list[Change] = [
    _rearrange_points,
    _rearrange_rects,
    _rearrange_images,
    _setting(_points, [("id",)], [0, 1, 6, 9, 15, 16, -1, 0.5, nan, None, ...]),
    _setting(_points, _FIELD_SETS, [nan, None, None, inf, ...]),
    _setting(_points, [("score",)], [nan, 0.5, None, ...]),
    _setting(_points, [("is_visible",)], [False, True, "0", "1", None]),
    _setting(_points, _FIELD_SETS, _CLASSES),
    _setting(_points, [("id",), ("score",)], _CLASSES),
    _setting(_rects, _HEAD_SETS, [None, None, nan, ...]),
    _setting(_rects, _HEAD_SETS, _CLASSES),
    _setting(_rects, [("objpos",)], [None, ..., {"x": nan, "y": None}]),
    _setting(_rects, [("annopoints",)], _NO_POINTS),
    _setting(_entries, [("image",)], [{"name": "other.jpg"}, {"name": None}, "1.jpg", None, ...]),
    _setting(_entries, [("annorect",)], [[], EmptyStruct(("annopoints",)), 7, ...]),
]

"""The scenes that are one removal smaller than a given one, the largest removals first."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from conformance.cases import MultiScene, Scene, SingleScene
from mpii_ref.arrays import Floats

Arrays = dict[str, Floats]
_FEW = 24  # Beyond this many rows, trying each row and each point would take minutes.


def pruned(scene: Scene) -> Iterator[Scene]:
    """One person, and one group, always stay: the official files cannot say less."""
    if isinstance(scene, SingleScene):
        arrays = {"gt": scene.gt, "pred": scene.pred, "head_box": scene.head_box}
        for less in (*_without_a_row(arrays, list(arrays), least=1), *_without_points(arrays)):
            yield SingleScene(**less)
    elif isinstance(scene, MultiScene):
        yield from map(MultiScene, _smaller_groups(scene.groups))
    else:
        yield from (replace(scene, annolist=less) for less in _without_a_record(scene.annolist))
        yield from (replace(scene, pred=less) for less in _without_a_record(scene.pred))


def _smaller_groups(groups: list[Arrays]) -> Iterator[list[Arrays]]:
    if len(groups) > _FEW:
        there = ~np.isnan(np.concatenate([group["gt"] for group in groups])).all(axis=(0, 2))
        yield from (
            [_without_joint(group, int(joint)) for group in groups] for joint in np.flatnonzero(there)
        )
        return
    if len(groups) > 1:
        yield from (groups[:place] + groups[place + 1 :] for place in range(len(groups)))
    for place, group in enumerate(groups):
        rows = (
            *_without_a_row(group, ["gt", "head_box"], least=1),
            *_without_a_row(group, ["pred"], least=0),
        )
        for less in (*rows, *_without_points(group)):
            yield [*groups[:place], less, *groups[place + 1 :]]


def _without_a_row(arrays: Arrays, names: list[str], least: int) -> Iterator[Arrays]:
    if least < (count := len(arrays[names[0]])) <= _FEW:
        for row in range(count):
            yield arrays | {name: np.delete(arrays[name], row, axis=0) for name in names}


def _without_points(arrays: Arrays) -> Iterator[Arrays]:
    """A joint type on both sides at once, since half of a hit is a miss; then single points."""
    there = {side: ~np.isnan(arrays[side]).all(axis=-1) for side in ("gt", "pred")}
    for joint in np.flatnonzero(there["gt"].any(axis=0) & there["pred"].any(axis=0)):
        yield _without_joint(arrays, int(joint))
    for side, present in there.items():
        for row, joint in np.argwhere(present) if len(arrays[side]) <= _FEW else ():
            yield arrays | {side: _blanked(arrays[side], row, joint)}


def _without_joint(arrays: Arrays, joint: int) -> Arrays:
    return arrays | {side: _blanked(arrays[side], slice(None), joint) for side in ("gt", "pred")}


def _blanked(points: Floats, row: int | slice, joint: int) -> Floats:
    less = points.copy()
    less[row, joint] = np.nan
    return less


def _without_a_record(tree: Any, name: str = "") -> Iterator[Any]:
    """Only points go. Images and rectangles pair by position, so their removal makes another scene."""
    if isinstance(tree, dict):
        for key, value in tree.items():
            yield from (tree | {key: less} for less in _without_a_record(value, key))
    elif isinstance(tree, list):
        for place, item in enumerate(tree):
            choices = [[]] if name == "point" else ([less] for less in _without_a_record(item))
            yield from (tree[:place] + choice + tree[place + 1 :] for choice in choices)

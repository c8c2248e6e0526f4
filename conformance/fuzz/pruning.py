"""The scenes that are one removal smaller than a given one, the largest removals first."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

import numpy as np

from conformance.cases import MultiScene, Scene, SingleScene
from conformance.fuzz.files import lists_in
from mpii_ref.arrays import Floats

Arrays = dict[str, Floats]
_ALL = slice(None)
_SIDES = ("gt", "pred")
_FEW = 24  # Beyond this many rows, trying each row and each point would take minutes.


def pruned(scene: Scene) -> Iterator[Scene]:
    """One person, and one group, always stay: the official files cannot say less."""
    if isinstance(scene, SingleScene):
        arrays = vars(scene)
        for less in (*_without_a_row(arrays, list(arrays), least=1), *_without_points(arrays)):
            yield SingleScene(**less)
    elif isinstance(scene, MultiScene):
        yield from map(MultiScene, _smaller_groups(scene.groups))
    else:  # Only points go. Images and rectangles pair by position, so their removal makes another scene.
        for rect, points in enumerate(lists_in(scene.annolist + scene.pred, "point")):
            for place in range(len(points)):
                files = deepcopy(scene)
                del lists_in(files.annolist + files.pred, "point")[rect][place]
                yield files


def _smaller_groups(groups: list[Arrays]) -> Iterator[list[Arrays]]:
    if len(groups) > _FEW:
        there = ~np.isnan(np.concatenate([group["gt"] for group in groups])).all(axis=(0, 2))
        yield from ([_blanked(group, joint) for group in groups] for joint in np.flatnonzero(there).tolist())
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
    there = {side: ~np.isnan(arrays[side]).all(axis=-1) for side in _SIDES}
    for joint in np.flatnonzero(there["gt"].any(axis=0) & there["pred"].any(axis=0)):
        yield _blanked(arrays, int(joint))
    for side, present in there.items():
        for row, joint in np.argwhere(present) if len(arrays[side]) <= _FEW else ():
            yield _blanked(arrays, joint, row, [side])


def _blanked(arrays: Arrays, joint: int, row: int | slice = _ALL, sides: Sequence[str] = _SIDES) -> Arrays:
    less = deepcopy(arrays)
    for side in sides:
        less[side][row, joint] = np.nan
    return less

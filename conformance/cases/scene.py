"""What an evaluator is asked to score. A scene holds inputs only, never an expected value."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from matlab_eval.files import OfficialFiles, Record, multi_files, single_files
from mpii_ref.arrays import Floats, Ints
from mpii_ref.geometry import SC_BIAS, scaled_diagonal
from mpii_ref.inputs import Groups, People, Task, pack_groups
from mpii_ref.official import pair_tables, parse_variables


@dataclass(frozen=True, eq=False)
class SingleScene:
    task: ClassVar[Task] = "single"
    gt: Floats
    """(N, 16, 2)"""
    pred: Floats
    """(N, 16, 2)"""
    head_box: Floats
    """(N, 4)"""


@dataclass(frozen=True, eq=False)
class MultiScene:
    task: ClassVar[Task] = "multi"
    groups: list[dict[str, Floats]]
    """Each with "gt" (G, 16, 2), "head_box" (G, 4) and "pred" (P, 16, 3)."""


FileScene = OfficialFiles
Scene = SingleScene | MultiScene | FileScene


def arrays_of(scene: SingleScene | MultiScene, *names: str) -> list[Floats]:
    """By name, and within a name by group."""
    parts = [vars(scene)] if isinstance(scene, SingleScene) else scene.groups
    return [part[name] for name in names for part in parts]


def read_only(scene: SingleScene | MultiScene) -> SingleScene | MultiScene:
    """A case's scene is made once, and then handed to every caller."""
    for array in arrays_of(scene, "gt", "head_box", "pred"):
        array.flags.writeable = False
    return scene


def as_files(scene: Scene) -> FileScene:
    """The scene as official structures."""
    if isinstance(scene, SingleScene):
        return single_files(scene.gt, scene.pred, scene.head_box)
    return multi_files(scene.groups) if isinstance(scene, MultiScene) else scene


def row_count(scene: Scene) -> int:
    """Its people, or in the multi-person task its people or poses: the measure by which a scene is large."""
    if isinstance(scene, MultiScene):
        return sum(max(len(group["gt"]), len(group["pred"])) for group in scene.groups)
    return len(scene.pred)


def point_count(scene: Scene) -> int:
    """How many points a reader must look at: the measure by which a witness is smallest."""
    if isinstance(scene, FileScene):
        return sum("id" in record for record in records_in([scene.annolist, scene.pred]))
    arrays = arrays_of(scene, "gt", "pred")
    return sum(int((~np.isnan(array[..., :2])).any(axis=-1).sum()) for array in arrays)


def records_in(tree: Any) -> Iterator[Record]:
    """Every struct in a part of the official structures, in file order."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    for item in tree if isinstance(tree, list) else ():
        yield from records_in(item)


def read_scene(scene: Scene) -> People | Groups:
    if isinstance(scene, SingleScene):
        occluded = np.zeros((len(scene.gt), 16), dtype=bool)
        return People(scene.gt, scene.pred, scene.head_box, scaled_diagonal(scene.head_box), occluded)
    if isinstance(scene, MultiScene):
        return pack_groups(scene.groups)
    return pair_tables(parse_variables(scene.variables()))


def as_scene(scored: People | Groups) -> SingleScene | MultiScene:
    """The inverse of `read_scene`. Labels that have only head sizes get boxes with the right diagonal."""
    made_up = (scored.head_size / SC_BIAS)[:, None] * np.array([0, 0, 0.6, 0.8])
    head_box = np.where(np.isnan(scored.head_box).all(axis=1, keepdims=True), made_up, scored.head_box)
    if isinstance(scored, People):
        return SingleScene(scored.gt, scored.pred, head_box)
    points = np.where(scored.predicted[..., None], np.dstack([scored.pred, scored.scores]), np.nan)
    return in_groups(scored.people_per_group, scored.poses_per_group, scored.gt, head_box, points)


def in_groups(people: Ints, poses: Ints, gt: Floats, head_box: Floats, pred: Floats) -> MultiScene:
    """`people` and `poses` say how many rows each group takes."""
    parts = zip(_split(gt, people), _split(head_box, people), _split(pred, poses), strict=True)
    return MultiScene([{"gt": gt, "head_box": box, "pred": pred} for gt, box, pred in parts])


def _split(rows: Floats, counts: Ints) -> list[Floats]:
    return [rows[start:stop] for start, stop in pairwise([0, *np.cumsum(counts).tolist()])]

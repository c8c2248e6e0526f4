"""What the metrics score: people paired with their predictions, and groups paired with their poses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from mpii_ref.arrays import Bools, Floats, Ints, as_labels, as_rows, is_present, ranges, require_origin
from mpii_ref.errors import InputError
from mpii_ref.geometry import scaled_diagonal
from mpii_ref.placeholders import Spots

Task = Literal["single", "multi"]
TASKS: tuple[Task, ...] = get_args(Task)


def require_task(task: str | None) -> None:
    if task not in (None, *TASKS):
        raise InputError(f"{task!r} is no task. Choose from {', '.join(TASKS)}.")


@dataclass(frozen=True, eq=False)
class People:
    """N people of the single-person task."""

    gt: Floats
    """(N, 16, 2)"""
    pred: Floats
    """(N, 16, 2)"""
    head_box: Floats
    """(N, 4)"""
    head_size: Floats
    """(N,)"""
    occluded: Bools
    """(N, 16): marked as not visible. The metric never reads it (C4)."""


@dataclass(frozen=True, eq=False)
class Groups:
    """All groups of the multi-person task, packed one after another: G people and P poses in all."""

    people_per_group: Ints
    gt: Floats
    """(G, 16, 2)"""
    annotated: Bools
    """(G, 16). In a file, a point can be present with NaN coordinates (M2)."""
    head_box: Floats
    """(G, 4)"""
    head_size: Floats
    """(G,)"""
    poses_per_group: Ints
    pred: Floats
    """(P, 16, 2)"""
    predicted: Bools
    """(P, 16)"""
    scores: Floats
    """(P, 16)"""
    single_gt: Bools
    """(G, 16). These three say which values a file stored in single precision (M10)."""
    single_head: Bools
    """(G,)"""
    single_pred: Bools
    """(P, 16)"""


Scored = People | Groups
_OF_PEOPLE = "gt", "annotated", "head_box", "head_size", "single_gt", "single_head"
OF_POSES = "pred", "predicted", "scores", "single_pred"


def pack_groups(groups: Iterable[Mapping[str, ArrayLike]]) -> Groups:
    """Pack [{"gt": (G, 16, 2), "head_box": (G, 4), "pred": (P, 16, 3)}], where NaN means absent."""
    people, boxes, poses = [np.empty((0, 16, 2))], [np.empty((0, 4))], [np.empty((0, 16, 3))]
    for index, group in enumerate(groups):
        if not isinstance(group, Mapping) or not {"gt", "head_box", "pred"} <= group.keys():
            raise InputError(f"groups[{index}] must be a mapping with the keys gt, head_box and pred")
        people.append(as_labels(f"gt of groups[{index}]", group["gt"], group.get("mask")))
        boxes.append(as_rows(f"head_box of groups[{index}]", group["head_box"], (4,), len(people[-1])))
        poses.append(as_rows(f"pred of groups[{index}]", group["pred"], (16, 3)))
    gt, head_box, pred = np.concatenate(people), np.concatenate(boxes), np.concatenate(poses)
    return Groups(
        people_per_group=np.array([len(rows) for rows in people[1:]], dtype=np.intp),
        gt=gt,
        annotated=is_present(gt),
        head_box=head_box,
        head_size=scaled_diagonal(head_box),
        poses_per_group=np.array([len(rows) for rows in poses[1:]], dtype=np.intp),
        pred=np.ascontiguousarray(pred[..., :2]),
        predicted=is_present(pred),
        scores=pred[..., 2],
        single_gt=np.zeros((len(gt), 16), dtype=bool),
        single_head=np.zeros(len(gt), dtype=bool),
        single_pred=np.zeros((len(pred), 16), dtype=bool),
    )


def as_groups(
    groups: Groups | Iterable[Mapping[str, ArrayLike]], origin: int, may_repeat: bool = False
) -> tuple[Groups, Spots]:
    """Packed, with the poses in the ground truth's frame; and the spots of the labels that had no mask."""
    require_origin(origin)
    if isinstance(groups, Groups):
        packed, spots = groups, Spots()
    else:
        packed = pack_groups(listed := list(groups))
        unmasked = np.array([group.get("mask") is None for group in listed], dtype=bool)
        spots = Spots.of(packed.gt[unmasked.repeat(packed.people_per_group)], may_repeat)
    if origin == 1:
        return packed, spots
    # The moved coordinates are doubles.
    return replace(packed, pred=packed.pred + 1, single_pred=np.zeros_like(packed.single_pred)), spots


def join_groups(batches: list[Groups]) -> Groups:
    fields = (vars(batch).values() for batch in (pack_groups([]), *batches))
    return Groups(*map(np.concatenate, zip(*fields, strict=True)))


def row_sizes(scored: Scored) -> tuple[Ints, Ints]:
    """The people and the poses of each row. A row is a group, or one person with one pose."""
    if isinstance(scored, Groups):
        return scored.people_per_group, scored.poses_per_group
    ones = np.ones(len(scored.gt), dtype=np.intp)
    return ones, ones


def take(scored: Scored, truth: Ints, pred: Ints | None = None) -> Scored:
    """A copy with the people of the rows `truth`, and the poses of the rows `pred` or else of the same."""
    pred = truth if pred is None else pred
    if isinstance(scored, People):
        rows = dict.fromkeys(vars(scored), truth) | {"pred": pred}
        return replace(scored, **{name: getattr(scored, name)[at] for name, at in rows.items()})
    people, poses = row_sizes(scored)
    taken = with_members(scored, members(people, truth), members(poses, pred))
    return replace(taken, people_per_group=people[truth], poses_per_group=poses[pred])


def members(per_group: Ints, groups: Ints | slice, most: int | None = None) -> Ints:
    return ranges((np.cumsum(per_group) - per_group)[groups], per_group[groups].clip(0, most))


def with_members(groups: Groups, people: Ints, poses: Ints) -> Groups:
    """The sizes of the groups are left to the caller."""
    rows = dict.fromkeys(_OF_PEOPLE, people) | dict.fromkeys(OF_POSES, poses)
    return replace(groups, **{name: getattr(groups, name)[at] for name, at in rows.items()})

"""Multi-person average precision (rules M2-M10).

Conventions: a group has G people, as (G, 16, 2) pixels with (G, 4) head boxes, and P predicted poses, as
(P, 16, 3) rows of x, y and score. A joint with a NaN coordinate is absent, and a pose that is all NaN is a
pose with no points. Results are in percent. Tensors, masked arrays, `origin` and a group's (G, 16) `mask`
are taken as by `pckh`.

The stages, in order: `pair_up`, `distances`, `fit`, `assign`, `label`, `count_positives`, `rank`,
`precision_recall`, `area`. From `fit` on, a joint axis is in scored order.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mpii_ref.arrays import Bools, Floats, Ints, Scalar, blocks, ranges, require_threshold
from mpii_ref.geometry import THRESHOLD, vector_length
from mpii_ref.inputs import Groups, as_groups
from mpii_ref.joints import SCORED, named_columns

_POSES_RANKED_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class APResult:
    joints: Floats
    """(14,) in scored order: ids 0-5, 10-15, 8, 9."""
    columns: dict[str, float]
    total: float
    precision: tuple[Floats, ...]
    """For each scored joint, the precision after each of its detections, by falling score."""
    recall: tuple[Floats, ...]


class Pairs(NamedTuple):
    """Every pose with every person of its group, ordered by pose and then by person."""

    pose: Ints
    person: Ints

    def in_blocks(self) -> list["Pairs"]:
        return [Pairs(self.pose[rows], self.person[rows]) for rows in blocks(len(self.pose))]


class Curves(NamedTuple):
    """(joints, P) fractions, for the poses in ranked order. Only those that are `detected` are steps."""

    precision: Floats
    recall: Floats
    detected: Bools


def average_precision(
    groups: Groups | Iterable[Mapping[str, ArrayLike]], threshold: float = THRESHOLD, *, origin: int = 1
) -> APResult:
    """Score [{"gt": (G, 16, 2), "head_box": (G, 4), "pred": (P, 16, 3)}], or groups as a reader returns them.

    >>> found = np.zeros((16, 3))
    >>> stray = found + [500, 0, 1]  # far from everybody, and more confident
    >>> group = {"gt": np.zeros((1, 16, 2)), "head_box": [[0, 0, 30, 40]], "pred": [found, stray]}
    >>> average_precision([group]).total
    50.0
    """
    require_threshold(threshold)
    packed, spots = as_groups(groups, origin)
    spots.checked()
    return summarise(
        packed, true_detections(packed, threshold), count_positives(packed.annotated, packed)[SCORED]
    )


def true_detections(groups: Groups, threshold: float = THRESHOLD) -> Bools:
    """(P, 14): which joints of each pose are true."""
    pairs = pair_up(groups.people_per_group, groups.poses_per_group)
    matches = np.concatenate([distances(groups, some) <= threshold for some in pairs.in_blocks()])[:, SCORED]
    chosen = assign(fit(matches, groups.annotated[:, SCORED], pairs), pairs)
    return label(matches, chosen, pairs, len(groups.pred))


def pair_up(people_per_group: Ints, poses_per_group: Ints) -> Pairs:
    first_person = np.cumsum(people_per_group) - people_per_group
    candidates = np.repeat(people_per_group, poses_per_group)
    return Pairs(
        pose=np.repeat(np.arange(len(candidates)), candidates),
        person=ranges(np.repeat(first_person, poses_per_group), candidates),
    )


def distances(groups: Groups, pairs: Pairs) -> Floats:
    """(pairs, 16) errors in head sizes (C2). NaN, which never matches, where a point is absent (M2)."""
    pred, gt = groups.pred[pairs.pose].T, groups.gt[pairs.person].T
    size = groups.head_size[pairs.person, None]
    # One single-precision operand makes an operation single (M10).
    narrow = groups.single_pred[pairs.pose] | groups.single_gt[pairs.person]
    narrow_head = groups.single_head[pairs.person, None]
    with np.errstate(all="ignore"):
        error = vector_length(*(pred - gt)).T
        if not (narrow.any() or narrow_head.any()):
            return error / size
        error = np.where(narrow, vector_length(*(pred.astype(np.float32) - gt.astype(np.float32))).T, error)
        narrow |= narrow_head
        return np.where(narrow, error.astype(np.float32) / size.astype(np.float32), error / size)


def fit(matches: Bools, annotated: Bools, pairs: Pairs) -> Floats:
    """The share of a person's annotated joints that a pose matches; 0 for a person with none (M3)."""
    share: Floats = matches.sum(axis=1) / np.maximum(annotated.sum(axis=1), 1)[pairs.person]
    return share


def assign(fits: Floats, pairs: Pairs) -> Ints:
    """The matched pairs. Poses choose, then people choose, and a loser gets no second choice (M4)."""
    kept = best_for_each(pairs.pose, fits, np.flatnonzero(fits > 0))
    return best_for_each(pairs.person, fits, kept)


def best_for_each(owner: Ints, fits: Floats, among: Ints) -> Ints:
    """Of the pairs `among`, each owner's best. The first wins a tie."""
    by_fit = among[np.argsort(-fits[among], kind="stable")]
    return by_fit[np.unique(owner[by_fit], return_index=True)[1]]


def label(matches: Bools, chosen: Ints, pairs: Pairs, poses: int) -> Bools:
    """A joint is true if its pose is matched and the joint itself matches (M5)."""
    true = np.zeros((poses, matches.shape[1]), dtype=bool)
    true[pairs.pose[chosen]] = matches[chosen]
    return true


def count_positives(annotated: Bools, groups: Groups) -> Ints:
    """(16,) annotated joints, of only those groups that have a pose (M6)."""
    in_group_with_pose = np.repeat(groups.poses_per_group > 0, groups.people_per_group)
    positives: Ints = annotated[in_group_with_pose].sum(axis=0)
    return positives


def rank(scores: Floats) -> Ints:
    """(joints, P) poses by falling score, with NaN first and ties in file order (M7)."""
    # A stable sort is several times slower than a plain one. So sort plainly, and then settle the ties.
    falling = np.ascontiguousarray(-np.fmin(scores, np.inf).T)
    order = falling.argsort()
    ranked = _in_order(falling.T, order)
    level = np.ones_like(order)  # Equal scores share a level, and that of NaN is 0.
    level[:, 1:] = ranked[:, 1:] != ranked[:, :-1]
    level = level.cumsum(axis=1) * ~_in_order(np.isnan(scores), order)
    by_level_and_pose: Ints = np.sort(level * len(scores) + order)
    return by_level_and_pose % len(scores)


def _in_order(values: NDArray[Scalar], order: Ints) -> NDArray[Scalar]:
    """(P, joints) values as (joints, P), with each joint's poses in its own order."""
    return values.T.take(order + len(values) * np.arange(len(order))[:, None])


def precision_recall(true: Bools, predicted: Bools, order: Ints, positives: Ints) -> Curves:
    """One step for each detection, in ranked order. Tied scores are not merged (M7)."""
    detected, found = _in_order(predicted, order), _in_order(true, order).cumsum(axis=1)
    with np.errstate(invalid="ignore"):
        return Curves(found / detected.cumsum(axis=1), found / positives[:, None], detected)


def area(curves: Curves) -> Floats:
    """The area under each curve, with precision made non-increasing. With no detections it is 0 (M8)."""
    envelope = np.maximum.accumulate(curves.precision[:, ::-1], axis=1)[:, ::-1]
    gain = np.diff(curves.recall, axis=1, prepend=0)
    ap: Floats = 100 * np.sum(gain * envelope, axis=1, where=curves.detected)
    return ap


def summarise(groups: Groups, true: Bools, positives: Ints) -> APResult:
    """Total is the plain mean of the 14 APs (M9)."""
    areas: list[Floats] = []
    precision: list[Floats] = []
    recall: list[Floats] = []
    # With many poses, the curves of all joints at once would take more memory than the poses do.
    step = len(SCORED) if len(true) <= _POSES_RANKED_AT_ONCE else 1
    for some in (slice(first, first + step) for first in range(0, len(SCORED), step)):
        order = rank(groups.scores[:, SCORED[some]])
        curves = precision_recall(true[:, some], groups.predicted[:, SCORED[some]], order, positives[some])
        areas.append(area(curves))
        precision += _at_detections(curves.precision, curves.detected)
        recall += _at_detections(curves.recall, curves.detected)
    joints = np.concatenate(areas)
    return APResult(joints, named_columns(joints), float(joints.mean()), tuple(precision), tuple(recall))


def _at_detections(fractions: Floats, detected: Bools) -> list[Floats]:
    return [100 * row[steps] for row, steps in zip(fractions, detected, strict=True)]

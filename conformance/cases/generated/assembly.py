"""The last step of every generator: making a scene that every correct evaluator scores alike.

Coordinates become multiples of 1/16 px, so that float32 and a shift of one pixel are exact. No distance
stays near a threshold, and no two scores are equal, even in float32.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from conformance.cases.generated.dice import length
from conformance.cases.scene import MultiScene, SingleScene, in_groups
from mpii_ref.arrays import Bools, Floats, Ints
from mpii_ref.multi import pair_up

_PIXEL_PARTS, _SCORE_PARTS = 16, 2**22
_MARGIN = 1e-5  # In head sizes: a hundred times the rounding error of float32.


class Bodies(NamedTuple):
    """People with all 16 joints, also those that the scene will leave out."""

    joints: Floats
    head_box: Floats
    annotated: Bools

    @property
    def head_size(self) -> Floats:
        return 0.6 * length(self.head_box[:, 2:] - self.head_box[:, :2])

    @property
    def gt(self) -> Floats:
        return np.where(self.annotated[..., None], _on_grid(self.joints), np.nan)


class Poses(NamedTuple):
    """In file order."""

    group: Ints
    points: Floats
    scores: Floats
    predicted: Bools

    def take(self, rows: Ints) -> "Poses":
        return Poses(self.group[rows], self.points[rows], self.scores[rows], self.predicted[rows])


def single_scene(bodies: Bodies, guesses: Floats) -> SingleScene:
    gt, everybody = bodies.gt, np.arange(len(guesses))
    pred = _clear_of(_near_a_step, _on_grid(guesses), everybody, gt, bodies.head_size)
    return SingleScene(gt, pred, bodies.head_box)


def multi_scene(people_per_group: Ints, bodies: Bodies, poses: Poses) -> MultiScene:
    poses_per_group = np.bincount(poses.group, minlength=len(people_per_group))
    gt, (pose, person) = bodies.gt, pair_up(people_per_group, poses_per_group)
    points = _clear_of(_near_half, _on_grid(poses.points), pose, gt[person], bodies.head_size[person])
    pred = np.where(poses.predicted[..., None], np.dstack([points, _distinct(poses.scores)]), np.nan)
    return in_groups(people_per_group, poses_per_group, gt, bodies.head_box, pred)


def places_in_groups(counts: Ints) -> tuple[Ints, Ints]:
    """For each member, its group and its place in that group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def _on_grid(points: Floats) -> Floats:
    return np.floor(points * _PIXEL_PARTS + 0.5) / _PIXEL_PARTS


def _near_a_step(distances: Floats) -> Bools:
    return np.abs(distances - np.floor(distances * 100 + 0.5) / 100) < _MARGIN


def _near_half(distances: Floats) -> Bools:
    return np.abs(distances - 0.5) < _MARGIN


def _clear_of(
    is_near: Callable[[Floats], Bools], points: Floats, rows: Ints, gt: Floats, head_size: Floats
) -> Floats:
    """Move points to the right until none is near a threshold. `points[rows]` is compared with `gt`."""
    while (near := is_near(length(points[rows] - gt) / head_size[:, None])).any():
        pair, joint = np.nonzero(near)
        points[rows[pair], joint, 0] += 1 / _PIXEL_PARTS
        again = np.isin(rows, rows[pair])
        rows, gt, head_size = rows[again], gt[again], head_size[again]
    return points


def _distinct(scores: Floats) -> Floats:
    """Round down, then raise each score just enough to lie above the one before it in rank."""
    parts = np.floor(scores.ravel() * _SCORE_PARTS)
    order, places = np.argsort(parts, kind="stable"), np.arange(parts.size)
    parts[order] = np.maximum.accumulate(parts[order] - places) + places
    return parts.reshape(scores.shape) / _SCORE_PARTS

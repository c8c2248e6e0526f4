"""Stick figures with chosen errors, from which the drafts and the fuzzer build scenes.

Coordinates are whole or binary fractions, so that a driver's shift of one pixel is exact. The head size is
30 px, so a joint is correct within 15 px. A hit is well inside any plausible radius and a miss well outside,
so that a case answers to the mistake that it is about, and to few others.
"""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from mpii_ref.arrays import Floats

Error = tuple[float, float]
NAN, INF = float("nan"), float("inf")
EXACT, HIT, MISS, ABSENT = (0.0, 0.0), (2.0, 1.0), (23.0, 67.0), (NAN, NAN)
ALL = tuple(range(16))

BODY = np.array(
    [
        *((162, 520), (168, 430), (174, 340), (226, 340), (232, 430), (238, 520)),
        *((200, 340), (200, 212), (200, 190), (200, 150)),
        *((116, 330), (134, 272), (158, 212), (242, 212), (266, 272), (284, 330)),
    ],
    dtype=np.float64,
)
_HEAD_CORNER = np.array([185.0, 150.0, 185.0, 150.0])


@dataclass(frozen=True, eq=False)
class Figure:
    """A person, with one prediction for them."""

    gt: Floats
    head_box: Floats
    pred: Floats

    def moved(self, dx: float, dy: float = 0) -> "Figure":
        step = np.array([dx, dy])
        return Figure(self.gt + step, self.head_box + np.tile(step, 2), self.pred + step)

    def placing(self, joint: int, gt: Error | None = None, pred: Error | None = None) -> "Figure":
        """Set a joint's coordinates outright."""
        placed = deepcopy(self)
        placed.gt[joint] = self.gt[joint] if gt is None else gt
        placed.pred[joint] = self.pred[joint] if pred is None else pred
        return placed

    def pose(self, score: float | Iterable[float] = 0.5) -> Floats:
        """The prediction as a pose, with one score for all joints or one for each."""
        scores = np.broadcast_to(np.array(score if isinstance(score, int | float) else list(score)), 16)
        return np.where(
            np.isnan(self.pred).all(axis=1, keepdims=True), NAN, np.column_stack([self.pred, scores])
        )


def figure(
    errors: Mapping[int, Error] | None = None,
    *,
    rest: Error = HIT,
    miss: Iterable[int] = (),
    absent: Iterable[int] = (),
    unannotated: Iterable[int] = (),
    head: tuple[float, ...] = (0, 0, 30, 40),
) -> Figure:
    """`absent` joints are not predicted. `head` is relative to the top left of the usual head box."""
    chosen = dict.fromkeys(miss, MISS) | dict.fromkeys(absent, ABSENT) | dict(errors or {})
    gt = BODY.copy()
    gt[list(unannotated)] = NAN
    return Figure(gt, _HEAD_CORNER + head, BODY + np.array([chosen.get(joint, rest) for joint in ALL]))


def group(members: Iterable[Figure], *poses: Floats) -> dict[str, Floats]:
    members = list(members)
    return {
        "gt": np.array([each.gt for each in members]),
        "head_box": np.array([each.head_box for each in members]),
        "pred": np.array(poses).reshape(-1, 16, 3),
    }

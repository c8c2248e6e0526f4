"""Seeded scenes that look like real data, for the mistakes that no draft foresaw."""

import random
from collections.abc import Iterator

import numpy as np

from conformance.cases.case import Draft
from conformance.cases.figures import BODY, NAN, Figure, group
from mpii_ref.arrays import Floats
from tools.drafts.scenes import core, groups, people


def drafts() -> Iterator[Draft]:
    for seed in range(1, 13):
        dice = _Dice(seed)
        crowd = [_person(dice, complete=place == 0) for place in range(2 + seed % 4)]
        why = "People of several sizes, with gaps in annotation and prediction."
        yield core(f"random/{seed:02}", "C1 C2 S3 S4 S5 S6 S7 S8", why, people(*crowd))
        why = "Overlapping people, with duplicate, mixed-up and missing poses."
        scene = groups(*(_crowd(dice) for _ in range(1 + seed % 2)))
        yield core(f"random/{seed:02}", "C1 C2 M3 M4 M5 M6 M7 M8 M9", why, scene)


class _Dice:
    """Uses only `random()`, the one stream that Python promises to keep."""

    def __init__(self, seed: int) -> None:
        self._stream = random.Random(seed)

    def between(self, low: float, high: float, *shape: int) -> Floats:
        draws = np.array([self._stream.random() for _ in range(int(np.prod(shape)))]).reshape(shape)
        scaled: Floats = low + (high - low) * draws
        return scaled

    def below(self, count: int) -> int:
        return int(self.between(0, count))


def _eighths(values: Floats) -> Floats:
    return np.round(values * 8) / 8


def _person(dice: _Dice, complete: bool = False) -> Figure:
    scale = dice.between(0.6, 1.8)
    gt = np.round(BODY * scale + dice.between(-12, 12, 16, 2))
    half_head = dice.between(11, 24, 2) * scale
    head_box = np.round(np.concatenate([gt[8:10].mean(axis=0) + side * half_head for side in (-1, 1)]))
    pred = _guess(dice, gt, scale)
    if not complete:
        gt[dice.between(0, 1, 16) < 0.2] = NAN
    return Figure(gt, head_box, pred)


def _guess(dice: _Dice, gt: Floats, scale: Floats) -> Floats:
    pred = _eighths(gt + dice.between(-1, 1, 16, 2) * dice.between(0, 30, 16, 1) * scale)
    pred[dice.between(0, 1, 16) < 0.06] = NAN
    return pred


def _crowd(dice: _Dice) -> dict[str, Floats]:
    members = [_person(dice).moved(dice.below(60), dice.below(20)) for _ in range(2 + dice.below(2))]
    poses = []
    for _ in range(1 + dice.below(4)):
        first, second = (members[dice.below(len(members))] for _ in range(2))
        mixed = np.where(dice.between(0, 1, 16, 1) < 0.7, first.pred, second.pred)
        scores = np.round(dice.between(0.1, 1, 16) * 4096) / 4096
        poses.append(Figure(first.gt, first.head_box, mixed + dice.below(5)).pose(scores))
    return group(members, *poses)

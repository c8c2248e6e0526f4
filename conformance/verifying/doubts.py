"""What is worth saying of the predictions themselves, and what forbids calling their score official."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from conformance.verifying.choice import Choice
from conformance.verifying.scorings import Scoring
from mpii_ref import single
from mpii_ref.arrays import is_present
from mpii_ref.errors import Problem, counted
from mpii_ref.io import coordinate_problems, take_people
from mpii_ref.joints import SCORED

_MISPAIRED = ("shifted-rows", "wrong-order")
_BY_CHANCE = 0.005  # The share of joints that a model with fractions of pixels hits exactly.
_ENOUGH_PEOPLE, _NEARLY_ALL = 20, 0.98


def remarks(scoring: Scoring, choice: Choice) -> Iterator[str]:
    if scoring.groups:
        return
    earlier = (each.moved(-each.shift) for each in choice.others if each.time <= scoring.time)
    is_added = scoring.shift > 0 or any(each.shift_to(scoring) == 1 for each in earlier)
    other = single.score(scoring.gt, scoring.pred + (-1 if is_added else 1), scoring.head_size)
    values = f"the toolkit's Total is {other.total:.2f}, and {other.curve[10]:.2f} at 0.1"
    if is_added:
        without = f"Without it, {values}."
        yield "The run adds a pixel to its predictions, as it must if they count from 0. " + without
    else:
        yield f"The predictions are scored as counting pixels from 1. If they count from 0, {values}."
    for each in _problems(scoring):
        yield f"{each.message[0].upper()}{each.message[1:]} [{each.code}]"


def doubts(scoring: Scoring, choice: Choice) -> Iterator[str]:
    if not scoring.labels.is_known:
        yield "These labels are no set that we know, so nothing is official. Give known ones with --truth."
    if scoring.groups:
        return
    if any(each.code in _MISPAIRED for each in _problems(scoring)):
        yield "Some predictions seem to have been compared with the wrong people."
    gt, pred = scoring.gt[:, SCORED], scoring.pred[:, SCORED]
    copied = (np.abs(pred - gt) < 1e-3).all(axis=2)
    has_fractions = (pred != np.rint(pred)).any(axis=2)[~copied].mean() > 0.9 if not copied.all() else True
    if has_fractions and copied.sum() > _BY_CHANCE * is_present(gt).sum():
        yield f"{counted(int(copied.sum()), 'predicted joint')} lie exactly on the labels."
    if any(_is_mended(each, scoring) for each in choice.others if each.coverage == scoring.coverage):
        yield "The run changed some predictions, and always for the better, as only the labels allow."


@lru_cache(1)
def _problems(scoring: Scoring) -> list[Problem]:
    return coordinate_problems(scoring.data, take_people(scoring.labels.people, scoring.persons))


def _is_mended(before: Scoring, after: Scoring) -> bool:
    """Some poses are as they were, and nearly all others are nearer to the labels."""
    _, old, new = np.intersect1d(before.persons, after.persons, return_indices=True)
    gt = after.gt[new][:, SCORED]
    errors = [np.linalg.norm(pred[:, SCORED] - gt, axis=2) for pred in (before.pred[old], after.pred[new])]
    changed = np.abs(errors[0] - errors[1]) > 1e-3
    gains = np.nansum(errors[0] - errors[1], axis=1)[changed.any(axis=1)]
    is_partial = changed.sum() < 0.8 * is_present(gt).sum()
    return bool(is_partial and len(gains) >= _ENOUGH_PEOPLE and (gains > 0).mean() > _NEARLY_ALL)

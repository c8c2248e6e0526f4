"""The reference with deviations applied, checked as any evaluator is."""

import random
from functools import cache

import numpy as np

from conformance.answers import OUTPUT_OF
from conformance.checking import check_cases
from conformance.deviations.catalogue import for_task, in_order
from conformance.deviations.mutant import Mutant
from conformance.deviations.pipeline import READING
from conformance.deviations.record import Count, conflict
from conformance.evaluators import Identity
from conformance.selection import Selection
from mpii_ref.inputs import TASKS

EACH = [(task, deviation) for task in TASKS for deviation in for_task(task)]
IDS = [f"{task}-{deviation.id}" for task, deviation in EACH]

# Arrays cannot hold visibility, or a point that is present and NaN.
_ABOUT_POINTS_IN_FILES = {"visible-only", "nan-truth-is-absent", "nan-prediction-is-absent"}


def needs_files(deviation):
    return deviation.id in _ABOUT_POINTS_IN_FILES or (deviation.stage in READING and not deviation.raises_on)


@cache
def cases_for(identity):
    return sorted(Selection().cases_for(identity), key=lambda case: case.large)


class MutantEvaluator(Mutant):
    def __init__(self, task, deviations, outputs):
        concrete = in_order(each.example() for each in deviations)
        super().__init__(task, concrete)
        if outputs:
            self._reported = np.isin(OUTPUT_OF, outputs)
        name = " + ".join(each.deviation.id for each in concrete)
        self.identity = Identity(name, (task,), reads_files=any(map(needs_files, deviations)))


def mutant(task, deviations, outputs=()):
    return MutantEvaluator(task, deviations, outputs)


def checked(evaluator):
    return check_cases(evaluator, cases_for(evaluator.identity))


def drawn_sets(task, size, count, seed):
    """Sets of deviations that can hold together, with at most the one fault of size that a search names."""
    chance, found = random.Random(f"{task}/{size}/{seed}"), []
    pool = [each for each in for_task(task) if not each.raises_on]
    while len(found) < count:
        drawn = chance.sample(pool, size)
        of_size = [each for each in drawn if isinstance(each.parameter, Count) or "counters" in each.id]
        if len(of_size) <= 1 and not any(
            conflict(a, b) for place, a in enumerate(drawn) for b in drawn[:place]
        ):
            found.append(drawn)
    return found

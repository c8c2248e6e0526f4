"""The few suspects that together give a row's printed numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from conformance.answers import KEYS
from conformance.deviations import Run, conflict, run_with
from conformance.verifying.suspects import Suspect
from conformance.verifying.text import Number
from mpii_ref.arrays import Floats
from mpii_ref.inputs import Groups, People, Task

_SINGLE_PRECISION = 1e-4  # Points.
_MOST_GUESSES = 3
PREDICTED = 3  # A deviation that gives so many numbers, and has no rival, was not fitted to them all.


class Fit(NamedTuple):
    """Greater is better."""

    printed: int
    """So many numbers come out to the digits printed."""
    returned: int
    """So many of them are also what a function returned, to all its digits."""


@dataclass(frozen=True, eq=False)
class Theory:
    suspects: tuple[Suspect, ...]
    values: dict[str, float]
    missed: list[str]
    """The outputs that do not come out as they were printed."""
    fit: Fit
    pred: Floats
    """The predictions as it has them scored."""
    rivals: dict[Suspect, list[Suspect]] = field(default_factory=dict)
    """For each suspect, the others that would do as well in its place."""


@dataclass(frozen=True, eq=False)
class Trial:
    data: People | Groups
    numbers: dict[str, Number]
    returned: Floats
    """The numbers that the run's functions returned, in rising order."""

    def of(self, suspects: Sequence[Suspect] = ()) -> Theory:
        task: Task = "multi" if isinstance(self.data, Groups) else "single"
        data, shown_as = self.data, dict[str, str]()
        for each in sorted(suspects, key=lambda each: each.left_out is not None):
            shown_as |= each.shown_as
            if each.labels:
                data = replace(data, gt=each.labels[0], head_size=each.labels[1])
            if each.left_out is not None:
                data = replace(data, gt=np.where(each.left_out, np.nan, data.gt))
        outputs = {key.partition(".")[0] for key in ("head", "upper_body", *self.numbers, *shown_as.values())}
        deviations = [each.deviation for each in suspects if each.deviation]
        run = run_with(task, deviations, Run(scored=data), outputs)
        values = {key: float(run.values[KEYS.index(shown_as.get(key, key))]) for key in self.numbers}
        missed = [key for key, value in values.items() if not self.numbers[key].fits(value)]
        fitting = np.array([value for key, value in values.items() if key not in missed])
        low, high = np.searchsorted(self.returned, [fitting - _SINGLE_PRECISION, fitting + _SINGLE_PRECISION])
        return Theory(tuple(suspects), values, missed, Fit(len(fitting), int((low < high).sum())), run.pred)

    def best(self, seen: list[Suspect], guesses: Sequence[Suspect] = ()) -> Theory:
        """What was given, unless the numbers speak for less of it, or for one more thing that was seen.

        Then come the guesses that mend the numbers which it misses.
        """
        given = [each for each in seen if each.is_given]
        starts = [given, *([one for one in given if one is not each] for each in given), []]
        starts += [[*given, each] for each in seen if not each.is_given]
        theories = list(map(self.of, dict.fromkeys(map(tuple, starts))))
        first = max(theories, key=lambda each: each.fit)
        # A second mistake can spoil every number. Then only the guesses tell the starts apart.
        is_open = not first.fit.printed and len(self.numbers) >= PREDICTED
        grown = [self._grown(each, guesses) for each in (theories if is_open else [first])]
        return max(grown, key=lambda each: each.fit)

    def _grown(self, theory: Theory, guesses: Sequence[Suspect]) -> Theory:
        helpful: dict[Suspect, Theory] = {}
        for _ in range(_MOST_GUESSES):
            if not theory.missed:
                break
            # What helped in the last round is tried first. It often mends another output, and saves a round.
            helpful = self._helpful(theory, list(helpful)) or self._helpful(theory, guesses)
            if not helpful:
                break
            best, grown = max(helpful.items(), key=lambda pair: pair[1].fit)
            equals = [
                each for each, one in helpful.items() if (one.fit, one.missed) == (grown.fit, grown.missed)
            ]
            equals.remove(best)
            theory = replace(grown, rivals=theory.rivals | {best: equals})
        return theory

    def _helpful(self, theory: Theory, guesses: Sequence[Suspect]) -> dict[Suspect, Theory]:
        free = [each for each in guesses if not any(_excludes(each, one) for one in theory.suspects)]
        trials = ((each, self.of([*theory.suspects, each])) for each in free)
        return {each: trial for each, trial in trials if trial.fit.printed > theory.fit.printed}


def _excludes(first: Suspect, second: Suspect) -> bool:
    if first.deviation and second.deviation:
        return conflict(first.deviation.deviation, second.deviation.deviation)
    return first is second

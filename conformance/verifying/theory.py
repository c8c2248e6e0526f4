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
    fit: Fit
    pred: Floats
    """The predictions as it has them scored."""
    rivals: dict[Suspect, list[Suspect]] = field(default_factory=dict)
    """For each suspect, those that would do as well in its place."""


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
        run = run_with(
            task, [each.deviation for each in suspects if each.deviation], Run(scored=data), outputs
        )
        values = {key: float(run.values[KEYS.index(shown_as.get(key, key))]) for key in self.numbers}
        fitting = [value for key, value in values.items() if self.numbers[key].fits(value)]
        low, high = np.searchsorted(
            self.returned, np.add.outer([-_SINGLE_PRECISION, _SINGLE_PRECISION], fitting)
        )
        return Theory(tuple(suspects), values, Fit(len(fitting), int((low < high).sum())), run.pred)

    def explain(self, seen: list[Suspect], guesses: list[Suspect]) -> Theory:
        """What was seen comes first."""
        given = [each for each in seen if each.is_given]
        starts = [given, *([one for one in given if one is not each] for each in given), []]
        starts += [[*given, each] for each in seen if not each.is_given]
        theories = [self.of(start) for start in dict.fromkeys(map(tuple, starts))]
        best = max(theories, key=lambda each: each.fit)
        if best.fit.printed:
            return self._grown(best, guesses)
        # Two choices that are fitted to one number nearly always give it.
        is_rich = len(self.numbers) >= _MOST_GUESSES
        grown = [self._grown(each, guesses) for each in theories[: None if is_rich else 1]]
        return max(grown, key=lambda each: each.fit)

    def _fitting(self, theory: Theory) -> list[str]:
        return [key for key, value in theory.values.items() if self.numbers[key].fits(value)]

    def _grown(self, theory: Theory, guesses: list[Suspect]) -> Theory:
        helpful: dict[Suspect, Theory] = {}
        for _ in range(_MOST_GUESSES):
            if theory.fit.printed == len(self.numbers):
                break
            # What helped in the last round is tried first. It often mends another output, and saves a round.
            helpful = self._helpful(theory, list(helpful)) or self._helpful(theory, guesses)
            if not helpful:
                break
            best, grown = max(helpful.items(), key=lambda pair: pair[1].fit)
            equals = [
                each
                for each, other in helpful.items()
                if each is not best
                and other.fit == grown.fit
                and self._fitting(other) == self._fitting(grown)
            ]
            theory = replace(grown, rivals=theory.rivals | {best: equals})
        return theory

    def _helpful(self, theory: Theory, guesses: list[Suspect]) -> dict[Suspect, Theory]:
        free = [each for each in guesses if not any(_excludes(each, one) for one in theory.suspects)]
        trials = ((each, self.of([*theory.suspects, each])) for each in free)
        return {each: trial for each, trial in trials if trial.fit.printed > theory.fit.printed}


def _excludes(first: Suspect, second: Suspect) -> bool:
    if first.deviation and second.deviation:
        return conflict(first.deviation.deviation, second.deviation.deviation)
    return first is second

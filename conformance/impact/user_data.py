"""Costs on the user's own ground truth and prediction files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import msgspec
import numpy as np

from conformance.answers import TOTAL
from conformance.deviations import READING, ConcreteDeviation, Run, run_with
from conformance.impact.cost import Cost, difference
from conformance.terminal import show_problems, show_progress
from conformance.text import method_names
from mpii_ref.arrays import Floats, Ints
from mpii_ref.inputs import Groups, People, Task
from mpii_ref.io import load_truth, read_predictions, scoring_input


class Standing(msgspec.Struct, frozen=True):
    """Ranks start at 1. Equal Totals share one, and NaN comes last."""

    name: str
    official: float
    deviating: float
    official_rank: int
    deviating_rank: int


@dataclass(frozen=True, eq=False)
class UserData:
    task: Task
    names: list[str]
    scored: list[People | Groups]

    def cost(self, concrete: ConcreteDeviation) -> Cost | None:
        """Of the prediction file that moves most. None if these files cannot show it."""
        if not self.shows(concrete):
            return None
        costs = map(partial(difference, self.task), self._official, self._values([concrete]))
        return max(costs, key=lambda cost: cost.severity)

    def ranking(self, concrete: ConcreteDeviation) -> list[Standing]:
        """In the order of the files, under a deviation that they can show."""
        return self.standings(self._values([concrete])[:, TOTAL])

    def standings(self, totals: Floats) -> list[Standing]:
        official = self._official[:, TOTAL]
        columns = official, totals, _ranks(official), _ranks(totals)
        return [Standing(*row) for row in zip(self.names, *(each.tolist() for each in columns), strict=True)]

    def lacks_boxes_for(self, concrete: ConcreteDeviation) -> bool:
        """The deviation uses more of a head box than its diagonal, and the ground truth has no boxes."""
        lacks_boxes = np.isnan(self.scored[0].head_box).all()
        return bool(lacks_boxes and concrete.deviation.rule == "C1" and not self.shows(concrete))

    def shows(self, concrete: ConcreteDeviation) -> bool:
        """The files are already read, so a crash or another reading leaves no trace in them.

        A deviation needs something that the ground truth lacks if making that up changes its result.
        """
        if concrete.deviation.stage in READING:
            return False
        given = self.scored[0]
        completed = _completed(given)
        if completed is given:
            return True
        first, second = (run_with(self.task, [concrete], Run(scored=each)) for each in (given, completed))
        return np.array_equal(first.values, second.values, equal_nan=True)

    @cached_property
    def _official(self) -> Floats:
        return self._values([])

    def _values(self, concrete: Sequence[ConcreteDeviation]) -> Floats:
        return np.array([run_with(self.task, concrete, Run(scored=each)).values for each in self.scored])


def load_user_data(
    gt: Path,
    files: list[Path],
    task: Task,
    groups: Path | None = None,
    subset: Path | None = None,
    origin: int = 1,
) -> UserData:
    """The last three are the options of `mpii score`. It warns as that does."""
    truth = load_truth(gt, subset=subset, groups=groups, progress=show_progress)
    loaded = [
        scoring_input(truth, read_predictions(file, origin, show_progress), task, None) for file in files
    ]
    show_problems(gt, loaded[0].truth_problems)
    for file, each in zip(files, loaded, strict=True):
        show_problems(file, each.problems)
    return UserData(task, method_names(files, []), [each.data for each in loaded])


def _completed(scored: People | Groups) -> People | Groups:
    """With made-up head boxes and visibility, where a flat ground truth has none."""
    if isinstance(scored, Groups):
        return scored
    if np.isnan(scored.head_box).all():
        scored = replace(scored, head_box=np.tile([10.0, 10.0, 40.0, 50.0], (len(scored.gt), 1)))
    return scored if scored.occluded.any() else replace(scored, occluded=~scored.occluded)


def _ranks(totals: Floats) -> Ints:
    known = np.nan_to_num(totals, nan=-np.inf)
    ranks: Ints = 1 + (known > known[:, None]).sum(axis=1)
    return ranks

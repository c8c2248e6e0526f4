"""The change that deviations make to the results: on any input, and as stored from the public files."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from conformance.answers import KEYS, OUTPUT_OF, TASK_OUTPUTS, TOTAL, named_keys
from conformance.deviations import ConcreteDeviation, Deviation, Run, run_with
from conformance.stored import read_stored
from mpii_ref.arrays import Floats, Ints
from mpii_ref.inputs import Task

_NOISE = 1e-9
_COLUMNS = np.flatnonzero(named_keys(["columns"]))
# Of the thresholds, papers quote only 0.1.
_OTHERS = np.flatnonzero(named_keys(["joints", "upper_body", "auc", "curve", "at.0.1"]))


class Cost(msgspec.Struct, frozen=True):
    """Changes in points, deviating minus official. NaN where just one of the two is undefined."""

    total: float
    worst_column: str
    """Empty if no column moves."""
    column: float
    other_output: str
    """The key of the value that moves most, apart from Total and the columns. Empty if none moves."""
    other: float

    @property
    def changes(self) -> dict[str, float]:
        return {"total": self.total, self.worst_column: self.column, self.other_output: self.other}

    @property
    def severity(self) -> tuple[float, ...]:
        """Sorts by Total, then by column, then by the rest. An undefined result is the worst."""
        changes = self.total, self.column, self.other
        return tuple(math.inf if math.isnan(change) else abs(change) for change in changes)


def measure(task: Task, concrete: Sequence[ConcreteDeviation], start: Run) -> Cost:
    return difference(task, run_with(task, (), start).values, run_with(task, concrete, start).values)


def difference(task: Task, official: Floats, deviating: Floats) -> Cost:
    change = deviating - official
    change[(np.abs(change) < _NOISE) | (np.isnan(official) & np.isnan(deviating))] = 0
    change[~np.isin(OUTPUT_OF, TASK_OUTPUTS[task])] = 0
    return Cost(float(change[TOTAL]), *_largest(change, _COLUMNS), *_largest(change, _OTHERS))


def _largest(change: Floats, slots: Ints) -> tuple[str, float]:
    """argmax takes NaN for the largest. Rounding lets the first of equal changes win on every machine."""
    slot = slots[np.argmax(np.abs(change[slots]).round(9))]
    return (KEYS[slot], float(change[slot])) if change[slot] else ("", 0.0)


PATH = Path(__file__).with_name("costs.json")
FORMAT, VERSION = "mpii-costs", 1
COMMAND = "python -m tools.regenerate"


class TaskCosts(msgspec.Struct):
    label: str
    official_total: float
    figures: dict[str, list[list[Any]]]
    """By deviation id: a parameter's value, and the fields of its `Cost`. The first is at the example."""
    reasons: dict[str, str]
    """Why a deviation has no figure."""


class StoredCosts(msgspec.Struct):
    format: str
    version: int
    command: str
    tasks: dict[Task, TaskCosts]
    experiments: dict[str, dict[str, float]]


@cache
def stored_costs() -> StoredCosts:
    return read_stored(PATH, FORMAT, VERSION, StoredCosts)


def stored_label(task: Task) -> str:
    return stored_costs().tasks[task].label


def stored_cost(task: Task, concrete: ConcreteDeviation) -> Cost | None:
    """None unless it was measured at this very value of the parameter."""
    for value, *stored in stored_costs().tasks[task].figures.get(concrete.deviation.id, []):
        if np.array_equal(value, concrete.value):
            fields: list[Any] = [math.nan if each is None else each for each in stored]
            return Cost(*fields)
    return None


def why_no_figure(task: Task, deviation: Deviation) -> str:
    return stored_costs().tasks[task].reasons.get(deviation.id, "It is newer than the stored costs.")

"""The change that deviations make to the results on one input."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np

from conformance._answers import COLUMN_SLOTS, KEYS, OUTPUT_OF, TOTAL
from conformance._deviations import in_order
from conformance._deviations.chain import Run, evaluate, reference_chain
from conformance._deviations.mutant import TASK_OUTPUTS
from conformance._deviations.record import Applied, altered
from conformance._scenes import Task
from mpii_ref._arrays import Floats, Ints

_NOISE = 1e-9
_COLUMNS = np.arange(len(KEYS))[COLUMN_SLOTS]
# Of the thresholds, papers quote only 0.1.
_OTHERS = np.array(
    [
        slot
        for slot, key in enumerate(KEYS)
        if slot != TOTAL and slot not in _COLUMNS and (OUTPUT_OF[slot] != "at" or key == "at.0.1")
    ]
)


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
    def severity(self) -> tuple[float, ...]:
        """Sorts by Total, then by column, then by the rest. An undefined result is the worst."""
        changes = self.total, self.column, self.other
        return tuple(math.inf if math.isnan(change) else abs(change) for change in changes)


def run_with(task: Task, applied: Sequence[Applied], start: Run) -> Run:
    return evaluate(altered(reference_chain(task), in_order(applied)), start)


def measure(task: Task, applied: Sequence[Applied], start: Run) -> Cost:
    return difference(task, run_with(task, (), start).values, run_with(task, applied, start).values)


def totals(task: Task, applied: Sequence[Applied], start: Run) -> tuple[float, float]:
    """The official Total, and the deviating one."""
    official, deviating = (float(run_with(task, each, start).values[TOTAL]) for each in ((), applied))
    return official, deviating


def difference(task: Task, official: Floats, deviating: Floats) -> Cost:
    change = deviating - official
    change[(np.abs(change) < _NOISE) | (np.isnan(official) & np.isnan(deviating))] = 0
    change[~np.isin(OUTPUT_OF, TASK_OUTPUTS[task])] = 0
    return Cost(float(change[TOTAL]), *_largest(change, _COLUMNS), *_largest(change, _OTHERS))


def _largest(change: Floats, slots: Ints) -> tuple[str, float]:
    """argmax takes NaN for the largest. Rounding lets the first of equal changes win on every machine."""
    slot = slots[np.argmax(np.abs(change[slots]).round(9))]
    return (KEYS[slot], float(change[slot])) if change[slot] else ("", 0.0)

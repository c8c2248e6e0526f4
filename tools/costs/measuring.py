"""Measuring the whole catalogue on the public files."""

import re
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from conformance.answers import TOTAL
from conformance.deviations import READING, ConcreteDeviation, Deviation, Run, for_task, run_with
from conformance.impact.cost import (
    COMMAND,
    FORMAT,
    VERSION,
    Cost,
    StoredCosts,
    TaskCosts,
    difference,
    measure,
    stored_costs,
)
from mpii_ref.inputs import Task
from tools.costs.experiments import run_experiments
from tools.costs.public_files import (
    SKELETON,
    PublicFiles,
    Variables,
    read_public_files,
    release,
    separated_people,
)

_DECIMALS = 6
_COMMON_VALUES: dict[str, list[Any]] = {
    "head-factor": [0.5, 0.75, 0.8],
    "threshold": [0.1, 0.2, 0.45, 0.49, 0.51, 0.55, 1.0],
    "pixel-offset": [(-1, -1), (0.5, 0.5), (-0.5, -0.5)],
    "low-scores-dropped": [0.05, 0.2, 0.3, 0.5],
    "results-rounded": [0, 2, 3],
}
# A 0 for these would speak of what the files lack, not of the deviation.
_NOT_SHOWN = {
    "paired-by-name": "The public predictions have no image names.",
    "paired-within-image": "It matters only when a rectangle is extra or missing.",
    "predicted-head-box": "The public predictions have no head boxes.",
    "repeated-member-once": "The public groups come without their member lists.",
}


def measure_catalogue(folder: Path) -> StoredCosts:
    """Without the skeleton of RELEASE, the stored figures that need it are kept."""
    public, separated = read_public_files(folder), None
    if (folder / SKELETON).exists():
        separated = public["single"].variables | {"RELEASE": release(separated_people(folder))}
    # By convention every validation person is scored, which would hide this one.
    own_files = {"everybody-scored": separated}
    return StoredCosts(
        FORMAT,
        VERSION,
        COMMAND,
        {task: _measure_task(task, files, own_files) for task, files in public.items()},
        {
            name: {key: round(float(value), _DECIMALS) for key, value in results.items()}
            for name, results in run_experiments(public, separated).items()
        },
    )


def without_measuring() -> StoredCosts:
    """The stored costs for today's catalogue. A new deviation, or one with a new example, has no figure."""
    tasks = {}
    for task, stored in stored_costs().tasks.items():
        costs = tasks[task] = TaskCosts(stored.label, stored.official_total, {}, {})
        for deviation in sorted(for_task(task), key=lambda each: each.id):
            figures = stored.figures.get(deviation.id)
            if figures and np.array_equal(figures[0][0], deviation.example().value):
                costs.figures[deviation.id] = figures
            else:
                costs.reasons[deviation.id] = stored.reasons.get(
                    deviation.id, "It has not been measured yet."
                )
    return msgspec.structs.replace(stored_costs(), tasks=tasks)


def as_text(costs: StoredCosts) -> str:
    """Indented JSON, with each deviation on one line."""
    text = msgspec.json.format(msgspec.json.encode(costs), indent=1).decode()
    return re.sub(r"\n {5,}|\n {4}(?=\])", "", text) + "\n"


def _measure_task(task: Task, files: PublicFiles, own_files: dict[str, Variables | None]) -> TaskCosts:
    arrays = Run(scored=files.data.scored[0])
    official = run_with(task, (), arrays).values

    def cost(concrete: ConcreteDeviation) -> Cost:
        if concrete.deviation.id in own_files:
            return measure(task, [concrete], Run(files=own_files[concrete.deviation.id]))
        start = Run(files=files.variables) if concrete.deviation.stage in READING else arrays
        return difference(task, official, run_with(task, [concrete], start).values)

    costs = TaskCosts(files.label, round(float(official[TOTAL]), _DECIMALS), {}, {})
    for deviation in sorted(for_task(task), key=lambda each: each.id):
        if deviation.raises_on:
            strikes = deviation.raises_on(arrays.scored)
            costs.reasons[deviation.id] = (
                f"It {'raises' if strikes else 'does not raise'} on the public files."
            )
        elif deviation.id in _NOT_SHOWN:
            costs.reasons[deviation.id] = _NOT_SHOWN[deviation.id]
        elif deviation.id in own_files and not own_files[deviation.id]:
            costs.figures[deviation.id] = stored_costs().tasks[task].figures[deviation.id]
        else:
            costs.figures[deviation.id] = [_figure(each, cost(each)) for each in _at_common_values(deviation)]
    return costs


def _at_common_values(deviation: Deviation) -> list[ConcreteDeviation]:
    return [
        deviation.example(),
        *(ConcreteDeviation(deviation, value) for value in _COMMON_VALUES.get(deviation.id, [])),
    ]


def _figure(concrete: ConcreteDeviation, cost: Cost) -> list[object]:
    total, column, other = (
        round(change, _DECIMALS) + 0.0 for change in (cost.total, cost.column, cost.other)
    )
    return [
        concrete.value,
        total,
        cost.worst_column if column else "",
        column,
        cost.other_output if other else "",
        other,
    ]

"""The costs that were measured on the public files, and ship with the package."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from conformance._costs.cost import Cost
from conformance._deviations.record import Applied, Deviation
from conformance._scenes import Task
from conformance._stored import read_stored

PATH = Path(__file__).with_name("costs.json")
FORMAT, VERSION = "mpii-costs", 1
COMMAND = "python -m conformance._costs DATA_FOLDER"


class Figure(msgspec.Struct, array_like=True):
    """A parameter's value and the fields of a `Cost`, with None for NaN."""

    value: Any
    total: float | None
    worst_column: str
    column: float | None
    other_output: str
    other: float | None

    @property
    def cost(self) -> Cost:
        total, column, other = (
            math.nan if it is None else it for it in (self.total, self.column, self.other)
        )
        return Cost(total, self.worst_column, column, self.other_output, other)


class TaskCosts(msgspec.Struct):
    label: str
    official_total: float
    figures: dict[str, list[Figure]]
    """By deviation id. The first is at the parameter's example."""
    reasons: dict[str, str]
    """Why a deviation has no figure."""


class StoredCosts(msgspec.Struct):
    format: str
    version: int
    command: str
    tasks: dict[Task, TaskCosts]
    experiments: dict[str, dict[str, float]]


@cache
def stored() -> StoredCosts:
    return read_stored(PATH, FORMAT, VERSION, StoredCosts)


def stored_label(task: Task) -> str:
    return stored().tasks[task].label


def stored_cost(task: Task, applied: Applied) -> tuple[Applied, Cost] | None:
    """The deviation as it was measured, and its cost: at this value if stored, else at the example."""
    figures = stored().tasks[task].figures.get(applied.deviation.id)
    if not figures:
        return None
    for figure in figures:
        if np.array_equal(figure.value, applied.value):
            return applied, figure.cost
    return applied.deviation.example(), figures[0].cost


def why_no_figure(task: Task, deviation: Deviation) -> str:
    return stored().tasks[task].reasons.get(deviation.id, "It is newer than the stored costs.")

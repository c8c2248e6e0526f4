"""What each deviation costs on the benchmark scenes, beside its stored cost on the real files."""

import math
from dataclasses import dataclass
from typing import Any

from conformance.answers import TOTAL
from conformance.cases import benchmark_case
from conformance.deviations import CATALOGUE, READING, ConcreteDeviation, run_with, start_of
from conformance.impact import stored_costs
from conformance.text import markdown_table
from mpii_ref.inputs import TASKS, Task

LEAST_COST = 0.3
_BY_CHANCE = "Its cost is an accident of {}, which no summary figure tells."
# Why a scene made from summary figures need not come near the real cost.
EXCUSES = {
    "visible-only": "A scene does not say which joints are occluded.",
    **dict.fromkeys(
        (id_ for id_, deviation in CATALOGUE.items() if deviation.stage in READING),
        "It is about the official files, and a scene is arrays.",
    ),
    **dict.fromkeys(("counters-wrap", "total-counters-wrap"), _BY_CHANCE.format("the exact counts")),
    "first-head-for-all": _BY_CHANCE.format("who comes first"),
}


@dataclass(frozen=True)
class Row:
    id: str
    parameter: Any
    real: float
    synthetic: float | None
    """None if it cannot be run on a scene."""

    @property
    def is_near(self) -> bool:
        """Within a third of the real cost, or undefined just as that is."""
        if self.synthetic is None:
            return False
        if math.isnan(self.real):
            return math.isnan(self.synthetic)
        return abs(self.synthetic - self.real) <= abs(self.real) / 3

    @property
    def excuse(self) -> str:
        return "" if self.is_near else EXCUSES.get(self.id, "")


def comparison(task: Task) -> list[Row]:
    """A row for each stored cost of `LEAST_COST` or more in Total."""
    case = benchmark_case(task)
    start, official = start_of(case.scene), case.outputs["total"]

    def cost(concrete: ConcreteDeviation) -> float | None:
        if concrete.deviation.stage in READING:
            return None
        return float(run_with(task, [concrete], start).values[TOTAL] - official)

    return [
        Row(id_, value, math.nan if total is None else total, cost(ConcreteDeviation(CATALOGUE[id_], value)))
        for id_, figures in stored_costs().tasks[task].figures.items()
        for value, total, *_ in figures
        if total is None or abs(total) >= LEAST_COST
    ]


def main() -> None:
    for task in TASKS:
        rows = comparison(task)
        cells = [
            [row.id, _parameter(row.parameter), _change(row.real), _change(row.synthetic), row.excuse]
            for row in rows
        ]
        print(f"{task}: {sum(row.is_near for row in rows)} of {len(rows)} costs are within a third.\n")
        print(
            *markdown_table([["Deviation", "Parameter", "Real files", "Scene", "Why far"], *cells]),
            "",
            sep="\n",
        )


def _change(points: float | None) -> str:
    return "not run" if points is None else "NaN" if math.isnan(points) else f"{points:+.2f}"


def _parameter(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)


if __name__ == "__main__":
    main()

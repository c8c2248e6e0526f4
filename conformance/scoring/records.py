"""What scoring one prediction file yields. Tables and plots are drawn from these alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from conformance.scoring.breakdowns import Bin
from mpii_ref import APResult, PCKhResult, PCPResult
from mpii_ref.arrays import Ints
from mpii_ref.errors import Problem
from mpii_ref.inputs import Groups, People

Result = PCKhResult | PCPResult | APResult
WeightedTotal = Callable[[Ints], float]
"""A row's Total, with each of its people or groups taken that many times."""
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Metric:
    id: str
    label: str
    rules: str
    """Whose definition it is: the toolkit's, or a paper's."""
    threshold: float

    def __str__(self) -> str:
        return f"{self.label}@{self.threshold!r}"


class Interval(NamedTuple):
    """The central 95% of the resampled values."""

    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Subset:
    """One row: all of a file's people or groups, or those of one bin of a breakdown."""

    bin: Bin
    count: int
    """Its people or groups."""
    results: Mapping[float, Result]
    """At each threshold. The first is the table's."""
    weighting: Callable[[], WeightedTotal]
    """It does the work that all resamples share, which only the bootstrap needs."""
    interval: Interval | None = None

    @property
    def result(self) -> Result:
        return next(iter(self.results.values()))

    @property
    def at(self) -> dict[float, float]:
        """Total at each threshold, where several were asked for."""
        return {at: result.total for at, result in self.results.items()} if len(self.results) > 1 else {}


@dataclass(frozen=True)
class Convention:
    """What another evaluator gives for the same labels and predictions."""

    name: str
    version: str
    predicted: bool
    """It was not run, and the outputs follow from its known deviations."""
    deviations: list[str]
    notes: list[str]
    outputs: dict[str, Any]


@dataclass(frozen=True)
class WorstPerson:
    row: int
    """Counted from 1."""
    image: str
    total: float
    """The percentage of their counted joints or parts that are correct."""
    counted: int
    median_error: float
    """In the unit of the threshold."""
    wrong: list[str]


@dataclass(frozen=True)
class Difference:
    """In Total, from the baseline, with a 95% interval."""

    baseline: str
    total: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Score:
    name: str
    file: Path
    data: People | Groups
    metric: Metric
    whole: Subset
    subsets: list[Subset]
    signature: str
    truth_problems: list[Problem]
    problems: list[Problem]
    worst: list[WorstPerson] | None = None
    difference: Difference | None = None
    conventions: list[Convention] = field(default_factory=list)

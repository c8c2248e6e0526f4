"""What scoring one prediction file yields. Tables and plots are drawn from these alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from mpii_ref import APResult, PCKhResult, PCPResult
from mpii_ref.arrays import Floats, Ints
from mpii_ref.errors import Problem
from mpii_ref.inputs import Groups, People

Result = PCKhResult | PCPResult | APResult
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

    by: str
    name: str
    count: int
    """Its people or groups."""
    result: Result
    at: dict[float, float]
    """Total at each threshold, where several were asked for."""
    weighted_total: Callable[[Ints], float]
    """Total, with each of its people or groups taken that many times."""
    pose: Floats | None = None
    interval: Interval | None = None


@dataclass(frozen=True, eq=False)
class Curve:
    """One method's line in one plot."""

    plot: str
    x: Floats
    y: Floats
    value: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A metric, applied to one file's people or groups."""

    metric: Metric
    whole: Subset
    subsets: list[Subset]
    problems: list[Problem]
    curves: Callable[[], Iterator[Curve]]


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
    evaluation: Evaluation
    signature: str
    truth_problems: list[Problem]
    problems: list[Problem]
    worst: list[WorstPerson] | None = None
    difference: Difference | None = None
    conventions: list[Convention] = field(default_factory=list)

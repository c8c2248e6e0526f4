"""What scoring one prediction file yields. Tables and plots are drawn from these alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mpii_ref import APResult, PCKhResult, PCPResult
from mpii_ref.arrays import Floats, Ints
from mpii_ref.errors import Problem

Result = PCKhResult | PCPResult | APResult
By = Literal["visibility", "activity"]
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


@dataclass(frozen=True, eq=False)
class Subset:
    name: str
    count: int
    """Its people or groups."""
    result: Result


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
    count: int
    result: Result
    subsets: list[Subset]
    problems: list[Problem]
    curves: Callable[[], Iterator[Curve]]
    weighted_total: Callable[[Ints], float]
    """Total, with each person or group taken that many times."""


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
    evaluation: Evaluation
    signature: str
    truth_problems: list[Problem]
    problems: list[Problem]
    difference: Difference | None = None

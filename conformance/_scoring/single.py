"""Evaluating people, by the toolkit's PCKh or by a paper's metric."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from conformance._scoring.choices import By, MetricName
from conformance._scoring.records import Curve, Evaluation, Metric, Result, Subset
from mpii_ref import InputError, _pck, _pckh, _pcp
from mpii_ref._arrays import Bools, Floats, Ints
from mpii_ref._geometry import THRESHOLD
from mpii_ref._inputs import People
from mpii_ref._io.messages import Caveat
from mpii_ref._joints import COLUMNS, SCORED


@dataclass(frozen=True)
class _Items:
    """What a metric judges: joints, or parts."""

    name: str
    pooled: list[int]
    columns: Mapping[str, Sequence[int]]
    summarise: Callable[[Floats, float], Result]
    occluded: Callable[[Bools], Bools]


_JOINTS = _Items("joint", SCORED, COLUMNS, _pck.summarise_at, lambda joints: joints)
_PARTS = _Items(
    "part",
    list(range(len(_pcp.PARTS))),
    _pcp.PART_COLUMNS,
    _pcp.summarise_parts,
    lambda joints: np.asarray(joints[:, _pcp.PART_JOINTS].any(axis=(2, 3))),
)


def _divided_by(size: Callable[[Floats], Floats]) -> Callable[[People], Floats]:
    return lambda people: _pck.relative_distances(people.gt, people.pred, size(people.gt))


_METRICS: dict[str, tuple[Metric, _Items, Callable[[People], Floats]]] = {
    metric.id: (metric, items, distances)
    for metric, items, distances in [
        (
            Metric("pckh", "PCKh", "evalMPII", THRESHOLD),
            _JOINTS,
            lambda people: _pckh.distances(people.gt, people.pred, people.head_size),
        ),
        (Metric("pckh-segment", "PCKh-segment", "paper", THRESHOLD), _JOINTS, _divided_by(_pck.head_segment)),
        (Metric("pck-box", "PCK-box", "paper", _pck.PCK_THRESHOLD), _JOINTS, _divided_by(_pck.box_side)),
        (
            Metric("pck-torso", "PCK-torso", "paper", _pck.PCK_THRESHOLD),
            _JOINTS,
            _divided_by(_pck.torso_diagonal),
        ),
        (
            Metric("pcp", "PCP", "paper", THRESHOLD),
            _PARTS,
            lambda people: _pcp.own_length_distances(people.gt, people.pred),
        ),
        (
            Metric("pcpm", "PCPm", "paper", THRESHOLD),
            _PARTS,
            lambda people: _pcp.mean_length_distances(people.gt, people.pred),
        ),
    ]
}


def evaluate_people(
    people: People, name: MetricName, threshold: float | None, by: By | None, activities: NDArray[np.str_]
) -> Evaluation:
    metric, items, distances = _METRICS[name.value]
    metric = metric if threshold is None else replace(metric, threshold=threshold)
    distance = distances(people)
    result = items.summarise(distance, metric.threshold)

    def subset(name: str, chosen: Bools) -> Subset:
        own = np.where(chosen, distance, np.nan)
        count = int(_pckh.is_counted(own[:, items.pooled]).any(axis=1).sum())
        return Subset(name, count, items.summarise(own, metric.threshold))

    correct = (distance[:, items.pooled] <= metric.threshold).sum(axis=1)
    counted = _pckh.is_counted(distance[:, items.pooled]).sum(axis=1)
    return Evaluation(
        metric=metric,
        count=len(distance),
        result=result,
        subsets=[subset(*each) for each in _masks(people, items, by, activities).items()],
        caveats=list(_nan_columns(result, items)),
        curves=lambda: _curves(distance, items, result),
        weighted_total=lambda weights: _rate(weights, correct, counted),
    )


def _rate(weights: Ints, correct: Ints, counted: Ints) -> float:
    with np.errstate(invalid="ignore"):
        return float(100 * (weights @ correct) / (weights @ counted))


def _masks(people: People, items: _Items, by: By | None, activities: NDArray[np.str_]) -> dict[str, Bools]:
    if by is By.ACTIVITY:
        return {name: (activities == name)[:, None] for name in np.unique(activities).tolist()}
    if by is None:
        return {}
    if not people.occluded.any():
        raise InputError(
            "it marks no joint as occluded, which --by visibility needs. Use RELEASE, detections.mat or "
            "valid.h5."
        )
    occluded = items.occluded(people.occluded)
    return {"visible": ~occluded, "occluded": occluded}


def _nan_columns(result: Result, items: _Items) -> Iterator[Caveat]:
    if columns := [column for column, value in result.columns.items() if np.isnan(value)]:
        yield Caveat(
            "nan-column",
            f"NaN in {', '.join(columns)}: a {items.name} of each is never counted, because nobody has it "
            f"annotated along with a usable size (S4, C6). Total pools the {items.name}s that are counted.",
        )


def _curves(distance: Floats, items: _Items, result: Result) -> Iterator[Curve]:
    counts, thresholds = _pckh.count_curve(distance), _pckh.THRESHOLDS
    yield Curve("total", thresholds, _pckh.pool(counts, items.pooled), result.total)
    for column, places in items.columns.items():
        rates = _pckh.rates(counts)[:, list(places)].mean(axis=1)
        yield Curve(column, thresholds, rates, result.columns[column])

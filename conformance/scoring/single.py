"""Evaluating people, by the toolkit's PCKh or by a paper's metric."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from conformance.scoring.records import By, Curve, Evaluation, Metric, Result, Subset
from mpii_ref import InputError, papers, single
from mpii_ref.arrays import Bools, Floats, Ints
from mpii_ref.errors import Problem
from mpii_ref.geometry import THRESHOLD
from mpii_ref.inputs import People
from mpii_ref.joints import COLUMNS, SCORED

_Score = Callable[[Floats, Floats, float], Result]


@dataclass(frozen=True)
class _Items:
    """What a metric judges: joints, or parts."""

    name: str
    pooled: list[int]
    columns: Mapping[str, Sequence[int]]
    summarise: Callable[[Floats, float], Result]
    occluded: Callable[[Bools], Bools]


_JOINTS = _Items(
    "joint", SCORED, COLUMNS, lambda *given: single.summarise(single.count_all(*given)), lambda joints: joints
)
_PARTS = _Items(
    "part",
    list(range(len(papers.PARTS))),
    papers.PART_COLUMNS,
    papers.summarise_parts,
    lambda joints: np.asarray(joints[:, papers.PART_JOINTS].any(axis=(2, 3))),
)


@dataclass(frozen=True)
class _Definition:
    metric: Metric
    items: _Items
    score: Callable[[People, float], Result]
    """The reference's public function."""
    distances: Callable[[People], Floats]
    """Its first stage, from which subsets, intervals and plots are made."""


def _pck(
    id_: str, label: str, threshold: float, score: _Score, size: Callable[[Floats], Floats]
) -> _Definition:
    return _Definition(
        Metric(id_, label, "paper", threshold),
        _JOINTS,
        lambda people, threshold: score(people.gt, people.pred, threshold),
        lambda people: papers.relative_distances(people.gt, people.pred, size(people.gt)),
    )


def _pcp(label: str, score: _Score, distances: Callable[[Floats, Floats], Floats]) -> _Definition:
    return _Definition(
        Metric(label.lower(), label, "paper", THRESHOLD),
        _PARTS,
        lambda people, threshold: score(people.gt, people.pred, threshold),
        lambda people: distances(people.gt, people.pred),
    )


METRICS = {
    each.metric.id: each
    for each in [
        _Definition(
            Metric("pckh", "PCKh", "evalMPII", THRESHOLD),
            _JOINTS,
            lambda people, threshold: single.pckh(people.gt, people.pred, people.head_size, threshold),
            lambda people: single.distances(people.gt, people.pred, people.head_size),
        ),
        _pck("pckh-segment", "PCKh-segment", THRESHOLD, papers.pckh_segment, papers.head_segment),
        _pck("pck-box", "PCK-box", papers.PCK_THRESHOLD, papers.pck_box, papers.box_side),
        _pck("pck-torso", "PCK-torso", papers.PCK_THRESHOLD, papers.pck_torso, papers.torso_diagonal),
        _pcp("PCP", papers.pcp, papers.own_length_distances),
        _pcp("PCPm", papers.pcpm, papers.mean_length_distances),
    ]
}


def evaluate_people(
    people: People, name: str, threshold: float | None, by: By | None, activities: NDArray[np.str_]
) -> Evaluation:
    definition = METRICS[name]
    items = definition.items
    metric = definition.metric if threshold is None else replace(definition.metric, threshold=threshold)
    result = definition.score(people, metric.threshold)
    distances = cache(lambda: definition.distances(people))

    def subset(name: str, chosen: Bools) -> Subset:
        own = np.where(chosen, distances(), np.nan)
        count = int(single.is_counted(own[:, items.pooled]).any(axis=1).sum())
        return Subset(name, count, items.summarise(own, metric.threshold))

    @cache
    def correct_and_counted() -> tuple[Ints, Ints]:
        pooled = distances()[:, items.pooled]
        return (pooled <= metric.threshold).sum(axis=1), single.is_counted(pooled).sum(axis=1)

    return Evaluation(
        metric=metric,
        count=len(people.gt),
        result=result,
        subsets=[subset(*each) for each in _masks(people, items, by, activities).items()],
        problems=list(_nan_columns(result, items)),
        curves=lambda: _curves(distances(), items, result),
        weighted_total=lambda weights: _rate(weights, *correct_and_counted()),
    )


def _rate(weights: Ints, correct: Ints, counted: Ints) -> float:
    with np.errstate(invalid="ignore"):
        return float(100 * (weights @ correct) / (weights @ counted))


def _masks(people: People, items: _Items, by: By | None, activities: NDArray[np.str_]) -> dict[str, Bools]:
    if by == "activity":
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


def _nan_columns(result: Result, items: _Items) -> Iterator[Problem]:
    if columns := [column for column, value in result.columns.items() if np.isnan(value)]:
        yield Problem(
            "nan-column",
            f"NaN in {', '.join(columns)}: a {items.name} of each is never counted, because nobody has it "
            f"annotated along with a usable size (S4, C6). Total pools the {items.name}s that are counted.",
        )


def _curves(distance: Floats, items: _Items, result: Result) -> Iterator[Curve]:
    counts, thresholds = single.count_curve(distance), single.THRESHOLDS
    yield Curve("total", thresholds, single.pool(counts, items.pooled), result.total)
    for column, places in items.columns.items():
        rates = single.rates(counts)[:, list(places)].mean(axis=1)
        yield Curve(column, thresholds, rates, result.columns[column])

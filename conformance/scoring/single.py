"""Evaluating people, by the toolkit's PCKh or by a paper's metric."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from conformance.scoring.breakdowns import Bin
from conformance.scoring.records import Curve, Evaluation, Metric, Result, Subset, WorstPerson
from mpii_ref import papers, single
from mpii_ref.arrays import Bools, Floats, Ints, blocks, is_present
from mpii_ref.errors import Problem
from mpii_ref.geometry import THRESHOLD
from mpii_ref.inputs import People
from mpii_ref.joints import COLUMNS, JOINT_NAMES, SCORED

_Score = Callable[..., Result]


@dataclass(frozen=True)
class _Items:
    """What a metric judges: joints, or parts."""

    name: str
    names: Sequence[str]
    pooled: list[int]
    columns: Mapping[str, Sequence[int]]
    summarise: Callable[[Floats, float], Result]
    occluded: Callable[[Bools], Bools]


_JOINTS = _Items(
    "joint",
    JOINT_NAMES,
    SCORED,
    COLUMNS,
    lambda *given: single.summarise(single.count_all(*given)),
    lambda joints: joints,
)
_PARTS = _Items(
    "part",
    list(papers.PARTS),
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
    """The reference's function. A reader has settled which joints are annotated."""
    distances: Callable[[People], Floats]
    """Its first stage, from which subsets, intervals and plots are made."""


def _head_distances(people: People) -> Floats:
    distances = np.empty((len(people.gt), 16))
    for rows in blocks(len(distances)):
        distances[rows] = single.distances(people.gt[rows], people.pred[rows], people.head_size[rows])
    return distances


def _pck(
    id_: str, label: str, threshold: float, score: _Score, size: Callable[[Floats], Floats]
) -> _Definition:
    return _Definition(
        Metric(id_, label, "paper", threshold),
        _JOINTS,
        lambda people, threshold: score(people.gt, people.pred, threshold, mask=is_present(people.gt)),
        lambda people: papers.relative_distances(people.gt, people.pred, size(people.gt)),
    )


def _pcp(label: str, score: _Score, distances: Callable[[Floats, Floats], Floats]) -> _Definition:
    return _Definition(
        Metric(label.lower(), label, "paper", THRESHOLD),
        _PARTS,
        lambda people, threshold: score(people.gt, people.pred, threshold, mask=is_present(people.gt)),
        lambda people: distances(people.gt, people.pred),
    )


METRICS = {
    each.metric.id: each
    for each in [
        _Definition(
            Metric("pckh", "PCKh", "evalMPII", THRESHOLD),
            _JOINTS,
            lambda people, threshold: single.score(people.gt, people.pred, people.head_size, threshold),
            _head_distances,
        ),
        _pck("pckh-segment", "PCKh-segment", THRESHOLD, papers.pckh_segment, papers.head_segment),
        _pck("pck-box", "PCK-box", papers.PCK_THRESHOLD, papers.pck_box, papers.box_side),
        _pck("pck-torso", "PCK-torso", papers.PCK_THRESHOLD, papers.pck_torso, papers.torso_diagonal),
        _pcp("PCP", papers.pcp, papers.own_length_distances),
        _pcp("PCPm", papers.pcpm, papers.mean_length_distances),
    ]
}


def evaluate_people(
    people: People, name: str, thresholds: Sequence[float], breakdowns: Mapping[str, list[Bin]]
) -> Evaluation:
    definition = METRICS[name]
    items = definition.items
    metric = replace(definition.metric, threshold=thresholds[0]) if thresholds else definition.metric
    result = definition.score(people, metric.threshold)
    distances = cache(lambda: definition.distances(people))

    def row(by: str, chosen: Bin, count: int, own: Result, distance: Callable[[], Floats]) -> Subset:
        counts = cache(lambda threshold: _correct_and_counted(distance()[:, items.pooled], threshold))
        at = {each: items.summarise(distance(), each).total for each in thresholds[1:]}
        return Subset(
            by,
            chosen.name,
            count,
            own,
            {metric.threshold: own.total, **at} if at else {},
            lambda weights: _rate(weights, *counts(metric.threshold)),
            chosen.pose,
        )

    def subset(by: str, chosen: Bin) -> Subset:
        own = distances()[chosen.members]
        if chosen.occluded is not None:
            own[items.occluded(people.occluded)[chosen.members] != chosen.occluded] = np.nan
            own = own[single.is_counted(own[:, items.pooled]).any(axis=1)]
        return row(by, chosen, len(own), items.summarise(own, metric.threshold), lambda: own)

    return Evaluation(
        metric=metric,
        whole=row("", Bin("", np.ones(len(people.gt), dtype=bool)), len(people.gt), result, distances),
        subsets=[subset(by, each) for by, bins in breakdowns.items() for each in bins],
        problems=list(_nan_columns(result, items)),
        curves=lambda: _curves(distances(), items, result),
    )


def worst_people(people: People, metric: Metric, images: NDArray[np.str_], count: int) -> list[WorstPerson]:
    """By the share that is correct, then by the median error. People with nothing counted are left out."""
    items = METRICS[metric.id].items
    distance = METRICS[metric.id].distances(people)[:, items.pooled]
    correct, counted = _correct_and_counted(distance, metric.threshold)
    rows = np.flatnonzero(counted)
    totals = 100 * correct[rows] / counted[rows]
    ordered, each = np.sort(distance[rows], axis=1), np.arange(len(rows))  # NaN sorts last.
    errors = ordered[each, (counted[rows] - 1) // 2] / 2 + ordered[each, counted[rows] // 2] / 2
    worst = np.lexsort([-errors, totals])[:count]
    return [
        WorstPerson(
            row=int(row) + 1,
            image=str(images[row]),
            total=float(total),
            counted=int(counted[row]),
            median_error=float(error),
            wrong=[items.names[items.pooled[at]] for at in np.flatnonzero(distance[row] > metric.threshold)],
        )
        for row, total, error in zip(rows[worst], totals[worst], errors[worst], strict=True)
    ]


def _correct_and_counted(distance: Floats, threshold: float) -> tuple[Ints, Ints]:
    return (distance <= threshold).sum(axis=1), single.is_counted(distance).sum(axis=1)


def _rate(weights: Ints, correct: Ints, counted: Ints) -> float:
    with np.errstate(invalid="ignore"):
        return float(100 * (weights @ correct) / (weights @ counted))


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

"""Evaluating people, by the toolkit's PCKh or by a paper's metric."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from conformance.scoring.breakdowns import Bin
from conformance.scoring.records import Metric, Result, Subset, WeightedTotal, WorstPerson
from mpii_ref import papers, single
from mpii_ref.arrays import Floats, Ints, blocks
from mpii_ref.errors import Problem
from mpii_ref.geometry import THRESHOLD
from mpii_ref.inputs import People
from mpii_ref.joints import COLUMNS, JOINT_NAMES, SCORED


@dataclass(frozen=True)
class _Items:
    """What a metric judges: joints, or parts."""

    name: str
    names: Sequence[str]
    pooled: list[int]
    columns: Mapping[str, Sequence[int]]
    summarise: Callable[[Floats, float], Result]
    joints: Ints
    """For each item, the joints that it is made of."""


_JOINTS = _Items("joint", JOINT_NAMES, SCORED, COLUMNS, papers.summarise_joints, np.arange(16)[:, None])
_PARTS = _Items(
    "part",
    list(papers.PARTS),
    list(range(len(papers.PARTS))),
    papers.PART_COLUMNS,
    papers.summarise_parts,
    papers.PART_JOINTS.reshape(-1, 4),
)


@dataclass(frozen=True)
class PersonMetric(Metric):
    items: _Items
    distances: Callable[[People], Floats]
    """The reference's first stage. A reader has settled which joints are annotated."""


def _head_distances(people: People) -> Floats:
    distances = np.empty((len(people.gt), 16))
    for rows in blocks(len(distances)):
        distances[rows] = single.distances(people.gt[rows], people.pred[rows], people.head_size[rows])
    return distances


def _paper(
    label: str, threshold: float, items: _Items, distances: Callable[[Floats, Floats], Floats]
) -> PersonMetric:
    return PersonMetric(label.lower(), label, "paper", threshold, items, lambda of: distances(of.gt, of.pred))


METRICS = {
    each.id: each
    for each in [
        PersonMetric("pckh", "PCKh", "evalMPII", THRESHOLD, _JOINTS, _head_distances),
        _paper("PCKh-segment", THRESHOLD, _JOINTS, papers.segment_distances),
        _paper("PCK-box", papers.PCK_THRESHOLD, _JOINTS, papers.box_distances),
        _paper("PCK-torso", papers.PCK_THRESHOLD, _JOINTS, papers.torso_distances),
        _paper("PCP", THRESHOLD, _PARTS, papers.own_length_distances),
        _paper("PCPm", THRESHOLD, _PARTS, papers.mean_length_distances),
    ]
}


def evaluate_people(
    people: People, metric: PersonMetric, thresholds: Sequence[float], bins: list[Bin]
) -> Iterator[Subset]:
    items, distances = metric.items, cache(partial(metric.distances, people))
    for chosen in bins:
        if metric.id == "pckh" and not chosen.by:  # By blocks, to spare the memory of all the distances.
            pckh = {at: single.score(people.gt, people.pred, people.head_size, at) for at in thresholds}
            yield Subset(chosen, len(people.gt), pckh, lambda: _weighting(distances(), metric))
            continue
        own = distances()[chosen.members]
        if chosen.occluded is not None:
            own[people.occluded[chosen.members][:, items.joints].any(axis=2) != chosen.occluded] = np.nan
            own = own[single.is_counted(own[:, items.pooled]).any(axis=1)]
        results = {at: items.summarise(own, at) for at in thresholds}
        yield Subset(chosen, len(own), results, partial(_weighting, own, metric))


def worst_people(
    people: People, metric: PersonMetric, images: NDArray[np.str_], count: int
) -> list[WorstPerson]:
    """By the share that is correct, then by the median error. People with nothing counted are left out."""
    items = metric.items
    distance = metric.distances(people)[:, items.pooled]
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


def _weighting(distance: Floats, metric: PersonMetric) -> WeightedTotal:
    correct, counted = _correct_and_counted(distance[:, metric.items.pooled], metric.threshold)

    def total(weights: Ints) -> float:
        with np.errstate(invalid="ignore"):
            return float(100 * (weights @ correct) / (weights @ counted))

    return total


def nan_columns(result: Result, items: _Items) -> Iterator[Problem]:
    if columns := [column for column, value in result.columns.items() if np.isnan(value)]:
        yield Problem(
            "nan-column",
            f"NaN in {', '.join(columns)}: a {items.name} of each is never counted, because nobody has it "
            f"annotated along with a usable size (S4, C6). Total pools the {items.name}s that are counted.",
        )

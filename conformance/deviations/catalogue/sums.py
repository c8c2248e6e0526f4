"""Sums that go wrong once there are many rows: means of batches, and counters that are too narrow."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conformance.deviations.catalogue.rows import row_total
from conformance.deviations.pipeline import Counts, Run, Step, reference_pipeline
from conformance.deviations.record import Choice, Count, Deviation
from mpii_ref import multi, single
from mpii_ref.arrays import Floats, Ints

_Narrowing = Callable[[Ints, Any], NDArray[Any]]
_WIDE = "Count in Python's integers, or in 64 bits."
_INTEGERS = ("uint8", "int8", "int16", "uint16")
# The largest values of those classes, and where bfloat16 and float16 stop rising by 1.
_CEILINGS = (2048, 255, 127, 256, 32767, 65535)


def _mean(values: Floats, rows: int, batch: int, weighted: bool) -> Floats:
    """A batch that has no value is passed over."""
    weights = np.diff(np.arange(0, rows, batch), append=rows)[:, None] if weighted else 1
    weights = weights * ~np.isnan(values)
    mean: Floats = (np.nan_to_num(values) * weights).sum(axis=0) / weights.sum(axis=0)
    return mean


def _of_batches(measure: Step, run: Run, batch: int, weighted: bool) -> Floats:
    if len(run.gt) <= batch:
        return np.asarray(measure(run))
    results = []
    for start in range(0, len(run.gt), batch):
        rows = slice(start, start + batch)
        part = Run(**vars(run) | {"gt": run.gt[rows], "distance": run.distance[rows]})
        first, steps = run.counts.first[rows], len(run.counts.tally.correct)
        part.counts = Counts(first, single.tally(first, single.is_counted(part.distance), steps))
        results.append(measure(part))
    return _mean(np.vstack(results), len(run.gt), batch, weighted)


def ap_of_each_batch(run: Run, batch: int) -> Floats:
    groups, rows = run.groups, row_total(run.groups)
    edges = [*range(0, rows, batch), rows]
    poses, people = (
        np.append(0, each.cumsum())[edges] for each in (groups.poses_per_group, groups.people_per_group)
    )
    countable = run.countable & np.repeat(groups.poses_per_group > 0, groups.people_per_group)[:, None]
    ranks, true, results = np.argsort(run.ranking, axis=1), run.true & run.detected, []
    for place in range(len(edges) - 1):
        order = poses[place] + np.argsort(ranks[:, poses[place] : poses[place + 1]], axis=1)
        positives = countable[people[place] : people[place + 1]].sum(axis=0)
        results.append(multi.area(multi.precision_recall(true, run.detected, order, positives)))
    return np.reshape(results, (-1, 16))


def _ap_of_batches(run: Run, batch: int, weighted: bool) -> Floats:
    if (rows := row_total(run.groups)) <= batch:
        return multi.area(run.curves)
    results = ap_of_each_batch(run, batch)
    has_nan = np.isnan(results).any(axis=0)  # One NaN spreads, as in M9.
    return np.where(has_nan, np.nan, _mean(results, rows, batch, weighted))


def _means_of_batches(prefix: str, weighted: bool) -> Iterator[Deviation]:
    how = ", weighted by their sizes." if weighted else "."

    yield Deviation(
        f"{prefix}mean-of-batches",
        "A result is the mean of batches of {}" + how,
        "Add up the counts of all batches, and divide once. mpii_ref.PCKhMeter does that.",
        Run.pooling,
        then=lambda pooling, _, batch: partial(_of_batches, pooling, batch=batch, weighted=weighted),
        also={
            stage: partial(_of_batches, reference_pipeline("single")[stage], weighted=weighted)
            for stage in (Run.joints, Run.upper_body)
        },
        parameter=Count(32, row_total),
    )
    yield Deviation(
        f"ap-{prefix}mean-of-batches",
        "AP is the mean of batches of {} groups" + how,
        "Pool the detections of all batches before ranking them. mpii_ref.APMeter does that.",
        Run.ap,
        rule="M7",
        instead=lambda run, batch: _ap_of_batches(run, batch, weighted),
        parameter=Count(32, row_total),
    )


def _narrow(name: str, says: str, narrowing: _Narrowing, parameter: Choice) -> Iterator[Deviation]:
    """The counters of each joint may be narrow, or those of Total."""

    def per_joint(run: Run, limit: Any) -> Callable[[single.Tally], single.Tally]:
        return lambda tally: single.Tally(*(narrowing(counts, limit) for counts in tally))

    def pooled(run: Run, limit: Any) -> Floats:
        sums = (narrowing(each[..., run.total_joints].sum(axis=-1), limit) for each in run.counts.tally)
        return np.asarray(100 * np.divide(*sums))

    for id_, whose, rule, stage, step in (
        ("counters", "each joint", "S5", Run.counter, per_joint),
        ("total-counters", "Total", "S6", Run.pooling, lambda _, limit: partial(pooled, limit=limit)),
    ):
        sentence = f"The counts of {whose} {says}"
        yield Deviation(f"{id_}-{name}", sentence, _WIDE, stage, rule=rule, instead=step, parameter=parameter)


def _true_count_stopping(curves: multi.Curves, run: Run, limit: int) -> multi.Curves:
    true = np.take_along_axis((run.true & run.detected).T, run.ranking, axis=1)
    found = np.minimum(true.cumsum(axis=1), limit)
    return curves._replace(
        precision=found / curves.detected.cumsum(axis=1), recall=found / run.positives[:, None]
    )


def _stored_as(counts: Ints, kind: str) -> Floats:
    return np.asarray(counts).astype(kind).astype(np.float64)


DEVIATIONS = [
    *_means_of_batches("", weighted=False),
    *_means_of_batches("weighted-", weighted=True),
    Deviation(
        "true-count-stops",
        "The running count of true detections stops rising at {}, as a narrow or half-precision one does.",
        _WIDE,
        Run.curves,
        then=_true_count_stopping,
        parameter=Choice(2048, _CEILINGS[:4]),
    ),
    *_narrow("wrap", "wrap around, because they are kept as {}.", _stored_as, Choice("uint8", _INTEGERS)),
    *_narrow(
        "stop",
        "stop rising at {}, as a narrow counter or a half-precision sum does.",
        np.minimum,
        Choice(2048, _CEILINGS),
    ),
    *_narrow("rounded", "are rounded to {}.", _stored_as, Choice("float16", ("float16",))),
]

"""The reference's stages as a chain of named steps, any of which a deviation can replace.

A stage takes the `Run` so far, and its result becomes the run's attribute of the same name. Joint axes hold
all 16 joints in id order until `joints`, since some evaluators score pelvis and thorax.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from conformance._answers import COLUMN_SLOTS, KEYS, OUTPUT_KEYS, SLOTS
from conformance._reading import Tables, pair_tables, parse_variables
from conformance._scenes import Task
from mpii_ref import _ap, _pckh
from mpii_ref._arrays import Bools, Floats, Ints, is_present
from mpii_ref._geometry import THRESHOLD, scaled_diagonal
from mpii_ref._inputs import Groups, People
from mpii_ref._joints import COLUMNS, SCORED, UPPER_BODY, column_means
from mpii_ref._matlab import MatValue

ALL_JOINTS = list(range(16))


class Counts(NamedTuple):
    first: Ints
    """(N, 16): the first threshold at which each joint is correct."""
    tally: _pckh.Tally


class Run:
    """The input, as `files` or as `scored`, and the result of each stage."""

    files: Mapping[str, MatValue]
    variables: Mapping[str, MatValue]
    tables: Tables
    scored: People | Groups

    order: Ints
    """Which predicted joint is compared with each annotated one."""
    gt: Floats
    pred: Floats
    head_box: Floats
    head_size: Floats
    distance: Floats
    """(N, 16) for people, and (pairs, 16) for groups."""
    threshold: float
    compare: Callable[[Floats, Floats], Ints]
    total_joints: list[int]
    joints: Floats
    columns: Floats
    total: float
    values: Floats
    """One for each of `KEYS`."""

    counts: Counts
    rates: Callable[[_pckh.Tally], Floats]
    pooling: Callable[["Run", Counts], Floats]
    upper_body: float
    grid: Floats
    curve: Floats
    at: Floats
    auc: float

    pairs: _ap.Pairs
    annotated: Bools
    predicted: Bools
    scores: Floats
    matches: Bools
    fit_joints: list[int]
    fit: Floats
    chosen: Ints
    true: Bools
    detected: Bools
    positives: Ints
    ranking: Ints
    curves: _ap.Curves
    ap: Floats

    def __init__(self, **known: Any) -> None:
        self.__dict__ = known

    @property
    def groups(self) -> Groups:
        assert isinstance(self.scored, Groups)
        return self.scored


Stage = Callable[[Run], Any]
Chain = dict[str, Stage]


def _head_size(run: Run) -> Floats:
    # A file may give head sizes and no boxes, or measure them in single precision.
    return run.scored.head_size if run.head_box is run.scored.head_box else scaled_diagonal(run.head_box)


def count(run: Run, thresholds: Floats) -> Counts:
    first = run.compare(run.distance, thresholds)
    return Counts(first, _pckh.tally(first, _pckh.is_counted(run.distance), len(thresholds)))


def _pooled(run: Run, counts: Counts) -> Floats:
    return _pckh.pool(counts.tally, run.total_joints)


def _still_present(present: Bools, before: Floats, after: Floats) -> Bools:
    """A point that an earlier stage made NaN is absent. One that a file stored as NaN is not (M2)."""
    return present & (is_present(after) | ~is_present(before))


def _group_distances(run: Run) -> Floats:
    groups = replace(run.groups, gt=run.gt, pred=run.pred, head_size=run.head_size)
    return _ap.distances(groups, run.pairs, ALL_JOINTS)


def _values(run: Run) -> Floats:
    values = np.full(len(KEYS), np.nan)
    values[COLUMN_SLOTS] = run.__dict__.get("columns", np.nan)
    for output in ("total", "joints", "upper_body", "auc", "curve", "at"):
        if output in run.__dict__:
            values[SLOTS[output]] = run.__dict__[output]
    return values


READING: Chain = {
    "variables": lambda run: run.files,
    "tables": lambda run: parse_variables(run.variables),
    "scored": lambda run: pair_tables(run.tables),
}
_GEOMETRY: Chain = {
    "order": lambda run: np.arange(16),
    "pred": lambda run: run.scored.pred.take(run.order, axis=1),
    "gt": lambda run: run.scored.gt,
    "head_box": lambda run: run.scored.head_box,
    "head_size": _head_size,
}
_DECISION: Chain = {"threshold": lambda run: THRESHOLD, "compare": lambda run: _pckh.first_correct}
_PCKH: Chain = {
    "distance": lambda run: _pckh.distances(run.gt, run.pred, run.head_size),
    **_DECISION,
    "counts": lambda run: count(run, np.array([run.threshold])),
    "rates": lambda run: _pckh.rates,
    "total_joints": lambda run: SCORED,
    "pooling": lambda run: _pooled,
    "total": lambda run: run.pooling(run, run.counts)[0],
    "upper_body": lambda run: _pckh.pool(run.counts.tally, UPPER_BODY)[0],
    "joints": lambda run: run.rates(run.counts.tally)[0, SCORED],
}
_CURVE: Chain = {
    "grid": lambda run: _pckh.THRESHOLDS,
    "curve": lambda run: run.pooling(run, count(run, run.grid)),
    "at": lambda run: run.curve,
    "auc": lambda run: _pckh.area(run.curve),
}
_AP: Chain = {
    "pairs": lambda run: _ap.pair_up(run.groups.people_per_group, run.groups.poses_per_group),
    "annotated": lambda run: _still_present(run.groups.annotated, run.scored.gt, run.gt),
    "predicted": lambda run: _still_present(
        run.groups.predicted[:, run.order], run.scored.pred[:, run.order], run.pred
    ),
    "distance": _group_distances,
    **_DECISION,
    "matches": lambda run: run.compare(run.distance, np.array([run.threshold])) == 0,
    "fit_joints": lambda run: SCORED,
    "fit": lambda run: _ap.fit(run.matches[:, run.fit_joints], run.annotated[:, run.fit_joints], run.pairs),
    "chosen": lambda run: _ap.assign(run.fit, run.pairs),
    "true": lambda run: _ap.label(run.matches, run.chosen, run.pairs, len(run.pred)),
    "detected": lambda run: run.predicted,
    "positives": lambda run: _ap.count_positives(run.annotated, run.groups),
    "scores": lambda run: run.groups.scores[:, run.order],
    "ranking": lambda run: _ap.rank(run.scores),
    "curves": lambda run: _ap.precision_recall(
        run.true & run.detected, run.detected, run.ranking, run.positives
    ),
    "ap": lambda run: _ap.area(run.curves),
    "total_joints": lambda run: SCORED,
    "total": lambda run: run.ap[run.total_joints].mean(),
    "joints": lambda run: run.ap[SCORED],
}
_COLUMNS: Chain = {"columns": lambda run: column_means(run.joints)}
_SERVES = {
    "upper_body": ["upper_body"],
    "joints": ["joints", *COLUMNS],
    "columns": list(COLUMNS),
    "grid": ["curve", "at", "auc"],
    "curve": ["curve", "at", "auc"],
    "at": ["at"],
    "auc": ["auc"],
}


def reference_chain(task: Task, outputs: Collection[str] = OUTPUT_KEYS) -> Chain:
    """Without the stages that none of the `outputs` needs."""
    metric = _AP if task == "multi" else _PCKH | _CURVE
    chain = READING | _GEOMETRY | metric | _COLUMNS | {"values": _values}
    needless = {name for name, served in _SERVES.items() if not any(each in outputs for each in served)}
    return {name: stage for name, stage in chain.items() if name not in needless}


def evaluate(chain: Chain, start: Run) -> Run:
    """Run every stage. A run that starts from arrays has nothing to read."""
    run = Run(**start.__dict__)
    with np.errstate(all="ignore"):
        for name, stage in chain.items():
            if name not in READING or "files" in start.__dict__:
                run.__dict__[name] = stage(run)
    return run

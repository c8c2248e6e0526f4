"""The reference's stages as a pipeline, in which a deviation can replace any one.

The step of each stage takes the `Run` so far, and its result becomes that stage's attribute of the run. Joint
axes hold all 16 joints in id order until `joints`, since some evaluators score pelvis and thorax.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar, overload

import numpy as np

from conformance.answers import COLUMN_SLOTS, KEYS, OUTPUT_KEYS, SLOTS
from mpii_ref import multi, single
from mpii_ref.arrays import Bools, Floats, Ints, is_present
from mpii_ref.geometry import THRESHOLD, scaled_diagonal
from mpii_ref.inputs import Groups, People, Task
from mpii_ref.joints import COLUMNS, SCORED, UPPER_BODY, column_means
from mpii_ref.official import MatValue, Tables, pair_tables, parse_variables

ALL_JOINTS = list(range(16))
_Result = TypeVar("_Result")


class Counts(NamedTuple):
    first: Ints
    """(N, 16): the first threshold at which each joint is correct."""
    tally: single.Tally


class Stage(Generic[_Result]):
    """A named place in the pipeline, and the main rule that is carried out there."""

    def __init__(self, rule: str) -> None:
        self.rule = rule

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, run: None, owner: type) -> "Stage[_Result]": ...
    @overload
    def __get__(self, run: "Run", owner: type) -> _Result: ...
    def __get__(self, run: "Run | None", owner: type) -> "Stage[_Result] | _Result":
        if run is None:
            return self
        # A result lies in the run's own dictionary, where Python looks first.
        raise AttributeError(f"the stage {self.name} has not run")


class Run:
    """The input, as `files` or as `scored`, and the result of each stage.

    `Run.head_size` is the stage, and `run.head_size` is its result.
    """

    files = Stage[Mapping[str, MatValue]]("C3")
    variables = Stage[Mapping[str, MatValue]]("C3")
    tables = Stage[Tables]("S1")
    scored = Stage[People | Groups]("C5")

    kept = Stage[People | Groups]("S1")
    """Those of `scored` that are scored indeed: all, each once."""
    order = Stage[Ints]("C3")
    """Which predicted joint is compared with each annotated one."""
    gt = Stage[Floats]("C4")
    pred = Stage[Floats]("C4")
    head_box = Stage[Floats]("C1")
    head_size = Stage[Floats]("C1")
    distance = Stage[Floats]("C2")
    """(N, 16) for people, and (pairs, 16) for groups."""
    threshold = Stage[float]("C2")
    compare = Stage[Callable[[Floats, Floats], Ints]]("C2")
    total_joints = Stage[list[int]]("S6")
    joints = Stage[Floats]("S5")
    columns = Stage[Floats]("C6")
    total = Stage[float]("S6")
    values = Stage[Floats]("S5")
    """One for each of `KEYS`."""

    counter = Stage[Callable[[single.Tally], single.Tally]]("S5")
    """What becomes of counts when they are stored."""
    counts = Stage[Counts]("S4")
    rates = Stage[Callable[[single.Tally], Floats]]("S5")
    pooling = Stage[Callable[["Run", Counts], Floats]]("S6")
    upper_body = Stage[float]("S6")
    grid = Stage[Floats]("S7")
    curve = Stage[Floats]("S7")
    at = Stage[Floats]("S7")
    auc = Stage[float]("S8")

    pairs = Stage[multi.Pairs]("M1")
    annotated = Stage[Bools]("M2")
    predicted = Stage[Bools]("M2")
    scores = Stage[Floats]("M7")
    matches = Stage[Bools]("C2")
    fit_joints = Stage[list[int]]("M3")
    fit = Stage[Floats]("M3")
    chosen = Stage[Ints]("M4")
    true = Stage[Bools]("M5")
    detected = Stage[Bools]("M5")
    countable = Stage[Bools]("M6")
    """(G, 16): the joints that are positives, if their group counts."""
    positives = Stage[Ints]("M6")
    ranking = Stage[Ints]("M7")
    curves = Stage[multi.Curves]("M7")
    ap = Stage[Floats]("M8")

    def __init__(self, **known: Any) -> None:
        self.__dict__ = known

    @property
    def groups(self) -> Groups:
        assert isinstance(self.kept, Groups)
        return self.kept


Step = Callable[[Run], Any]
Pipeline = dict[Stage[Any], Step]


def _head_size(run: Run) -> Floats:
    # A file may give head sizes and no boxes, or measure them in single precision.
    return run.kept.head_size if run.head_box is run.kept.head_box else scaled_diagonal(run.head_box)


def count(run: Run, thresholds: Floats) -> Counts:
    first = run.compare(run.distance, thresholds)
    return Counts(first, run.counter(single.tally(first, single.is_counted(run.distance), len(thresholds))))


def _unchanged(tally: single.Tally) -> single.Tally:
    return tally


def _pooled(run: Run, counts: Counts) -> Floats:
    return single.pool(counts.tally, run.total_joints)


def _still_present(present: Bools, before: Floats, after: Floats) -> Bools:
    """A point that an earlier stage made NaN is absent. One that a file stored as NaN is not (M2)."""
    return present & (is_present(after) | ~is_present(before))


def _group_distances(run: Run) -> Floats:
    groups = replace(run.groups, gt=run.gt, pred=run.pred, head_size=run.head_size)
    return multi.distances(groups, run.pairs)


def _values(run: Run) -> Floats:
    values = np.full(len(KEYS), np.nan)
    values[COLUMN_SLOTS] = run.__dict__.get("columns", np.nan)
    for output in ("total", "joints", "upper_body", "auc", "curve", "at"):
        if output in run.__dict__:
            values[SLOTS[output]] = run.__dict__[output]
    return values


READING: Pipeline = {
    Run.variables: lambda run: run.files,
    Run.tables: lambda run: parse_variables(run.variables),
    Run.scored: lambda run: pair_tables(run.tables),
}
_GEOMETRY: Pipeline = {
    Run.kept: lambda run: run.scored,
    Run.order: lambda run: np.arange(16),
    Run.pred: lambda run: run.kept.pred.take(run.order, axis=1),
    Run.gt: lambda run: run.kept.gt,
    Run.head_box: lambda run: run.kept.head_box,
    Run.head_size: _head_size,
}
_DECISION: Pipeline = {Run.threshold: lambda run: THRESHOLD, Run.compare: lambda run: single.first_correct}
_PCKH: Pipeline = {
    Run.distance: lambda run: single.distances(run.gt, run.pred, run.head_size),
    **_DECISION,
    Run.counter: lambda run: _unchanged,
    Run.counts: lambda run: count(run, np.array([run.threshold])),
    Run.rates: lambda run: single.rates,
    Run.total_joints: lambda run: SCORED,
    Run.pooling: lambda run: _pooled,
    Run.total: lambda run: run.pooling(run, run.counts)[0],
    Run.upper_body: lambda run: single.pool(run.counts.tally, UPPER_BODY)[0],
    Run.joints: lambda run: run.rates(run.counts.tally)[0, SCORED],
}
_CURVE: Pipeline = {
    Run.grid: lambda run: single.THRESHOLDS,
    Run.curve: lambda run: run.pooling(run, count(run, run.grid)),
    Run.at: lambda run: run.curve,
    Run.auc: lambda run: single.area(run.curve),
}
_AP: Pipeline = {
    Run.pairs: lambda run: multi.pair_up(run.groups.people_per_group, run.groups.poses_per_group),
    Run.annotated: lambda run: _still_present(run.groups.annotated, run.kept.gt, run.gt),
    Run.predicted: lambda run: _still_present(
        run.groups.predicted[:, run.order], run.kept.pred[:, run.order], run.pred
    ),
    Run.distance: _group_distances,
    **_DECISION,
    Run.matches: lambda run: run.compare(run.distance, np.array([run.threshold])) == 0,
    Run.fit_joints: lambda run: SCORED,
    Run.fit: lambda run: multi.fit(
        run.matches[:, run.fit_joints], run.annotated[:, run.fit_joints], run.pairs
    ),
    Run.chosen: lambda run: multi.assign(run.fit, run.pairs),
    Run.true: lambda run: multi.label(run.matches, run.chosen, run.pairs, len(run.pred)),
    Run.detected: lambda run: run.predicted,
    Run.countable: lambda run: run.annotated,
    Run.positives: lambda run: multi.count_positives(run.countable, run.groups),
    Run.scores: lambda run: run.groups.scores[:, run.order],
    Run.ranking: lambda run: multi.rank(run.scores),
    Run.curves: lambda run: multi.precision_recall(
        run.true & run.detected, run.detected, run.ranking, run.positives
    ),
    Run.ap: lambda run: multi.area(run.curves),
    Run.total_joints: lambda run: SCORED,
    Run.total: lambda run: run.ap[run.total_joints].mean(),
    Run.joints: lambda run: run.ap[SCORED],
}
_COLUMNS: Pipeline = {Run.columns: lambda run: column_means(run.joints)}
_SERVES = {
    Run.upper_body: ["upper_body"],
    Run.joints: ["joints", *COLUMNS],
    Run.columns: list(COLUMNS),
    Run.grid: ["curve", "at", "auc"],
    Run.curve: ["curve", "at", "auc"],
    Run.at: ["at"],
    Run.auc: ["auc"],
}


def reference_pipeline(task: Task, outputs: Collection[str] = OUTPUT_KEYS) -> Pipeline:
    """Without the stages that none of the `outputs` needs."""
    metric = _AP if task == "multi" else _PCKH | _CURVE
    pipeline = READING | _GEOMETRY | metric | _COLUMNS | {Run.values: _values}
    needless = {stage for stage, served in _SERVES.items() if not any(each in outputs for each in served)}
    return {stage: step for stage, step in pipeline.items() if stage not in needless}


def evaluate(pipeline: Pipeline, start: Run) -> Run:
    """Run every stage. A run that starts from arrays has nothing to read."""
    run = Run(**start.__dict__)
    with np.errstate(all="ignore"):
        for stage, step in pipeline.items():
            if stage not in READING or "files" in start.__dict__:
                run.__dict__[stage.name] = step(run)
    return run

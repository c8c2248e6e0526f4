"""The reference's stages as a pipeline, in which a deviation can replace any one.

The step of each stage takes the `Run` so far, and its result becomes that stage's attribute of the run. Joint
axes hold all 16 joints in id order until `joints`, since some evaluators score pelvis and thorax.
"""

from collections.abc import Callable, Collection, Mapping, Set
from dataclasses import KW_ONLY, dataclass, replace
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
Step = Callable[["Run"], Any]
Pooling = Callable[["Run"], Floats]
"""From a run to its Total at each threshold of its `counts`."""


class Counts(NamedTuple):
    first: Ints
    """(N, 16): the first threshold at which each joint is correct."""
    tally: single.Tally


@dataclass(eq=False)
class Stage(Generic[_Result]):
    """A named place in the pipeline, the main rule that is carried out there, and the reference's step."""

    rule: str
    step: Step | None = None
    """That of both tasks. Otherwise `pckh` is that of the single-person task, and `ap` that of the other."""
    _: KW_ONLY
    pckh: Step | None = None
    ap: Step | None = None
    serves: Set[str] = frozenset(OUTPUT_KEYS)
    """The outputs that need it."""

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


def _head_size(run: "Run") -> Floats:
    # A file may give head sizes and no boxes, or measure them in single precision.
    return run.kept.head_size if run.head_box is run.kept.head_box else scaled_diagonal(run.head_box)


def count(run: "Run", thresholds: Floats) -> Counts:
    first = run.compare(run.distance, thresholds)
    return Counts(first, run.counter(single.tally(first, single.is_counted(run.distance), len(thresholds))))


def totals_at(run: "Run", thresholds: Floats) -> Floats:
    return run.pooling(Run(**vars(run) | {"counts": count(run, thresholds)}))


def _pooled(run: "Run") -> Floats:
    return single.pool(run.counts.tally, run.total_joints)


def _annotated(run: "Run") -> Bools:
    """A point that an earlier stage made NaN is absent. One that a file stored as NaN is not (M2)."""
    return run.groups.annotated & (is_present(run.gt) | ~is_present(run.kept.gt))


def _predicted(run: "Run") -> Bools:
    """As `_annotated`."""
    stored_as_nan = ~is_present(run.kept.pred)[:, run.order]
    return run.groups.predicted[:, run.order] & (is_present(run.pred) | stored_as_nan)


def _group_distances(run: "Run") -> Floats:
    groups = replace(run.groups, gt=run.gt, pred=run.pred, head_size=run.head_size)
    return multi.distances(groups, run.pairs)


def _fit(run: "Run") -> Floats:
    return multi.fit(run.matches[:, run.fit_joints], run.annotated[:, run.fit_joints], run.pairs)


def _curves(run: "Run") -> multi.Curves:
    return multi.precision_recall(run.true & run.detected, run.detected, run.ranking, run.positives)


def _values(run: "Run") -> Floats:
    values = np.full(len(KEYS), np.nan)
    values[COLUMN_SLOTS] = run.__dict__.get("columns", np.nan)
    for output in ("total", "joints", "upper_body", "auc", "curve", "at"):
        if output in run.__dict__:
            values[SLOTS[output]] = run.__dict__[output]
    return values


class Run:
    """The input, as `files` or as `scored`, and the result of each stage, in the order in which they run.

    `Run.head_size` is the stage, and `run.head_size` is its result.
    """

    files: Mapping[str, MatValue]
    variables = Stage[Mapping[str, MatValue]]("C3", lambda run: run.files)
    tables = Stage[Tables]("S1", lambda run: parse_variables(run.variables))
    scored = Stage[People | Groups]("C5", lambda run: pair_tables(run.tables))

    kept = Stage[People | Groups]("S1", lambda run: run.scored)
    """Those of `scored` that are scored indeed: all, each once."""
    order = Stage[Ints]("C3", lambda run: np.arange(16))
    """Which predicted joint is compared with each annotated one."""
    pred = Stage[Floats]("C4", lambda run: run.kept.pred.take(run.order, axis=1))
    gt = Stage[Floats]("C4", lambda run: run.kept.gt)
    head_box = Stage[Floats]("C1", lambda run: run.kept.head_box)
    head_size = Stage[Floats]("C1", _head_size)
    pairs = Stage[multi.Pairs](
        "M1", ap=lambda run: multi.pair_up(run.groups.people_per_group, run.groups.poses_per_group)
    )
    annotated = Stage[Bools]("M2", ap=_annotated)
    predicted = Stage[Bools]("M2", ap=_predicted)
    distance = Stage[Floats](
        "C2", pckh=lambda run: single.distances(run.gt, run.pred, run.head_size), ap=_group_distances
    )
    """(N, 16) for people, and (pairs, 16) for groups."""
    threshold = Stage[float]("C2", lambda run: THRESHOLD)
    compare = Stage[Callable[[Floats, Floats], Ints]]("C2", lambda run: single.first_correct)

    counter = Stage[Callable[[single.Tally], single.Tally]]("S5", pckh=lambda run: lambda tally: tally)
    """What becomes of counts when they are stored."""
    counts = Stage[Counts]("S4", pckh=lambda run: count(run, np.array([run.threshold])))
    rates = Stage[Callable[[single.Tally], Floats]]("S5", pckh=lambda run: single.rates)

    matches = Stage[Bools]("C2", ap=lambda run: run.compare(run.distance, np.array([run.threshold])) == 0)
    fit_joints = Stage[list[int]]("M3", ap=lambda run: SCORED)
    fit = Stage[Floats]("M3", ap=_fit)
    chosen = Stage[Ints]("M4", ap=lambda run: multi.assign(run.fit, run.pairs))
    true = Stage[Bools]("M5", ap=lambda run: multi.label(run.matches, run.chosen, run.pairs, len(run.pred)))
    detected = Stage[Bools]("M5", ap=lambda run: run.predicted)
    countable = Stage[Bools]("M6", ap=lambda run: run.annotated)
    """(G, 16): the joints that are positives, if their group counts."""
    positives = Stage[Ints]("M6", ap=lambda run: multi.count_positives(run.countable, run.groups))
    scores = Stage[Floats]("M7", ap=lambda run: run.groups.scores[:, run.order])
    ranking = Stage[Ints]("M7", ap=lambda run: multi.rank(run.scores))
    curves = Stage[multi.Curves]("M7", ap=_curves)
    ap = Stage[Floats]("M8", ap=lambda run: multi.area(run.curves))

    total_joints = Stage[list[int]]("S6", lambda run: SCORED)
    pooling = Stage[Pooling]("S6", pckh=lambda run: _pooled)
    grid = Stage[Floats]("S7", pckh=lambda run: single.THRESHOLDS, serves={"curve", "at", "auc"})
    curve = Stage[Floats]("S7", pckh=lambda run: totals_at(run, run.grid), serves=grid.serves)
    at = Stage[Floats]("S7", pckh=lambda run: run.curve, serves={"at"})
    auc = Stage[float]("S8", pckh=lambda run: single.area(run.curve), serves={"auc"})
    total = Stage[float](
        "S6", pckh=lambda run: run.pooling(run)[0], ap=lambda run: run.ap[run.total_joints].mean()
    )
    upper_body = Stage[float](
        "S6", pckh=lambda run: single.pool(run.counts.tally, UPPER_BODY)[0], serves={"upper_body"}
    )
    joints = Stage[Floats](
        "S5",
        pckh=lambda run: run.rates(run.counts.tally)[0, SCORED],
        ap=lambda run: run.ap[SCORED],
        serves={"joints", *COLUMNS},
    )
    columns = Stage[Floats]("C6", lambda run: column_means(run.joints), serves=set(COLUMNS))
    values = Stage[Floats]("S5", _values)
    """One for each of `KEYS`."""

    def __init__(self, **known: Any) -> None:
        self.__dict__ = known

    @property
    def groups(self) -> Groups:
        assert isinstance(self.kept, Groups)
        return self.kept


Pipeline = dict[Stage[Any], Step]
_STAGES = [each for each in vars(Run).values() if isinstance(each, Stage)]
READING = (Run.variables, Run.tables, Run.scored)


def reference_pipeline(task: Task, outputs: Collection[str] = OUTPUT_KEYS, reads: bool = True) -> Pipeline:
    """Without the stages that none of the `outputs` needs. A run that starts from arrays `reads` nothing."""
    pipeline = {}
    for stage in _STAGES:
        step = stage.step or (stage.pckh if task == "single" else stage.ap)
        if step and not stage.serves.isdisjoint(outputs) and (reads or stage not in READING):
            pipeline[stage] = step
    return pipeline

"""An evaluator's answers, and how far a set of deviations is from reproducing them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from conformance.answers import OUTPUT_KEYS, OUTPUT_OF, TOTAL, Answer
from conformance.cases import Case, FileScene, row_count
from conformance.deviations import (
    ConcreteDeviation,
    Pipeline,
    Run,
    Stage,
    altered,
    conflict,
    in_order,
    reference_pipeline,
    start_of,
)
from conformance.verdicts import Verdict, tolerance
from mpii_ref.arrays import Bools, Floats, Ints
from mpii_ref.errors import InputError
from mpii_ref.inputs import Task

_ROWS_PER_WORK = 200
_LARGE_RUNS_KEPT = 3  # A run of a large case takes megabytes.
_ROUNDING = 1e-14
_UNDEFINED = 1e3  # Stands for NaN, so that one subtraction compares NaN too.
_WEIGHTS = np.array([1 / len(OUTPUT_KEYS[output]) for output in OUTPUT_OF])
_Key = frozenset[ConcreteDeviation]


class Observation:
    """Some values of one answer. It keeps what each set of deviations made of it, for all evidence."""

    def __init__(self, verdict: Verdict, decimals: int | None, slots: Ints) -> None:
        assert isinstance(verdict.reply, Answer)
        self.verdict, self.case = verdict, verdict.case
        self._decimals, self.slots = decimals, slots
        self.actual = np.fmin(verdict.reply.values[self.slots], _UNDEFINED)
        self.tolerance = tolerance(decimals)[self.slots]
        self.weights = _WEIGHTS[self.slots]
        self.from_files = isinstance(self.case.scene, FileScene)
        self.outputs = set(OUTPUT_OF[self.slots].tolist())
        self.stages = reference_pipeline(self.case.task, self.outputs, self.from_files).keys()
        self.work_per_stage = 1 + row_count(self.case.scene) // _ROWS_PER_WORK
        self.runs: dict[_Key, Run | None] = {}
        self.gaps: dict[_Key, Floats] = {}
        self.misfits: dict[_Key, float] = {}

    @cached_property
    def start(self) -> Run:
        return start_of(self.case.scene)

    def only(self, is_kept: Bools) -> "Observation":
        return self if is_kept.all() else Observation(self.verdict, self._decimals, self.slots[is_kept])


def observed(verdicts: Iterable[Verdict], decimals: int | None) -> list[Observation]:
    return [
        Observation(each, decimals, np.flatnonzero(each.judged)) for each in verdicts if each.judged.any()
    ]


class Evidence:
    """Makes each hypothesis once, and counts the stages that were run, by which a search is bounded."""

    def __init__(self, task: Task, observations: Iterable[Observation]) -> None:
        self.task = task
        self.observations = [each for each in observations if len(each.slots)]
        self.outputs = {output for each in self.observations for output in each.outputs}
        self.stages = {stage for each in self.observations for stage in each.stages}
        self.pipeline = reference_pipeline(task)
        self.work = 0
        self._known: dict[tuple[ConcreteDeviation, ...], Hypothesis] = {}

    def of_cases(self, is_chosen: Callable[[Case], bool]) -> "Evidence":
        return Evidence(self.task, (each for each in self.observations if is_chosen(each.case)))

    def of_outputs(self, outputs: list[str]) -> "Evidence":
        keys = np.isin(OUTPUT_OF, outputs)
        return Evidence(self.task, (each.only(keys[each.slots]) for each in self.observations))

    def hypothesis(
        self, concrete: Iterable[ConcreteDeviation] = (), near: "Hypothesis | None" = None
    ) -> "Hypothesis":
        key = in_order(each for each in concrete if each.deviation.stage in self.stages)
        if key not in self._known:
            self._known[key] = Hypothesis(self, key, near)
        return self._known[key]

    @cached_property
    def measuring(self) -> "Evidence":
        """The cases that measure a parameter: their Totals if possible, which other outputs do not blur."""
        rulers = Evidence(self.task, self.named("ruler/"))
        has_totals = all(each.slots[0] == TOTAL for each in rulers.observations)
        return rulers.of_outputs(["total"]) if has_totals else rulers

    def settled(self, members: Sequence[ConcreteDeviation]) -> "Hypothesis":
        """These deviations, on the evidence less the values that they get wrong only by a last bit.

        Another radius puts other joints exactly on a threshold, where the evaluator's formulas decide.
        """
        hypothesis, reference = self.hypothesis(members), self.hypothesis()
        steady = {}
        for each in hypothesis.unexplained():
            low, high = hypothesis.last_bit_range(each)
            is_within = (low - each.tolerance <= each.actual) & (each.actual <= high + each.tolerance)
            if (is_excused := is_within & hypothesis.wrong(each)).any():
                is_excused &= np.equal(*reference.last_bit_range(each))  # The reference has no tie there.
                steady[each] = each.only(~is_excused)
        if not steady:
            return hypothesis
        return Evidence(self.task, (steady.get(each, each) for each in self.observations)).hypothesis(members)

    def named(self, prefix: str) -> list[Observation]:
        named = (each for each in self.observations if each.case.id.startswith(f"{self.task}/{prefix}"))
        return [each for each in named if not each.case.id.endswith("/fresh")]


class Hypothesis:
    """A set of deviations. It reuses the stages that it has in common with a `near` one."""

    def __init__(
        self, evidence: Evidence, members: tuple[ConcreteDeviation, ...], near: "Hypothesis | None"
    ) -> None:
        self.evidence, self.members, self._near = evidence, members, near
        self._key = frozenset(members)
        self._margin = sum(each.margin(value) for each, value in members if each.margin)
        self._ranged = {each.stage for each, _ in members if each.between}
        changed = self._key ^ near._key if near else self._key
        stages = {stage for each, _ in changed for stage in (each.stage, *each.also)}
        self._changes = self._steps(stages, end=0)
        self._pipeline: Pipeline = (near._pipeline if near else evidence.pipeline) | self._changes

    def plus(self, added: ConcreteDeviation) -> "Hypothesis":
        kept = [each for each in self.members if not conflict(each.deviation, added.deviation)]
        return self.evidence.hypothesis([*kept, added], self)

    def minus(self, *removed: ConcreteDeviation) -> "Hypothesis":
        return self.evidence.hypothesis([each for each in self.members if each not in removed], self)

    def gap(self, observation: Observation) -> Floats:
        """By how much each predicted value exceeds the answer; 0 where they agree."""
        if self._key not in observation.gaps:
            observation.gaps[self._key] = self._new_gap(observation)
        return observation.gaps[self._key]

    def wrong(self, observation: Observation) -> Bools:
        wrong: Bools = self.gap(observation) != 0
        return wrong

    def misfit(self, observation: Observation) -> float:
        """One for each wrong output, and up to one more for how wrong, which gives a search a slope."""
        if self._key not in observation.misfits:
            gap = np.abs(self.gap(observation))
            if not gap.any():
                return observation.misfits.setdefault(self._key, 0.0)
            size = np.abs(observation.actual) + np.abs(observation.actual + self.gap(observation)) + 1e-9
            slope = (np.minimum(gap, 100) / 100 + np.minimum(gap / size, 1)) / 2
            observation.misfits[self._key] = float(observation.weights @ (np.sign(gap) + slope))
        return observation.misfits[self._key]

    def total_misfit(self, observations: Sequence[Observation] | None = None) -> float:
        return sum(map(self.misfit, self.evidence.observations if observations is None else observations))

    def unexplained(self) -> list[Observation]:
        return [each for each in self.evidence.observations if self.misfit(each)]

    def wrong_outputs(self, observations: Iterable[Observation]) -> set[str]:
        return {
            output for each in observations for output in OUTPUT_OF[each.slots[self.wrong(each)]].tolist()
        }

    def last_bit_range(self, observation: Observation) -> tuple[Floats, Floats]:
        """The lowest and the highest values, if every distance may be off by a rounding error."""
        distance, run = self._pipeline[Run.distance], self._run(observation)

        def values(factor: float) -> Floats:
            return self._values(observation, run, {Run.distance: lambda run: distance(run) * factor})

        first, second = values(1 + _ROUNDING), values(1 - _ROUNDING)
        return np.minimum(first, second), np.maximum(first, second)

    def _new_gap(self, observation: Observation) -> Floats:
        run, near = self._run(observation), self._near
        if run is None:
            return np.full(len(observation.slots), _UNDEFINED)
        if near and run is near._run(observation) and self._as_loose_as(near):
            return near.gap(observation)
        predicted = np.fmin(run.values[observation.slots], _UNDEFINED)
        if self._ranged:
            other = np.fmin(self._values(observation, run, self._steps(self._ranged, end=1)), _UNDEFINED)
            predicted = observation.actual.clip(np.minimum(predicted, other), np.maximum(predicted, other))
        gap = predicted - observation.actual
        return np.where(np.abs(gap) <= observation.tolerance + self._margin, 0, gap)

    def _as_loose_as(self, other: "Hypothesis") -> bool:
        return not self._ranged and not other._ranged and self._margin == other._margin

    def _values(self, observation: Observation, before: Run | None, steps: Pipeline) -> Floats:
        """What it predicts with these other steps."""
        run = self._resume(observation, before, steps)
        return run.values[observation.slots] if run else np.full(len(observation.slots), np.nan)

    def _run(self, observation: Observation) -> Run | None:
        """The run that gives the lowest values. None if the files cannot be read in this way."""
        runs = observation.runs  # The latest in use comes last.
        if self._key in runs:
            run = runs.pop(self._key)
        else:
            before = self._near._run(observation) if self._near else None
            run = self._resume(observation, before, self._changes)
        runs[self._key] = run
        if len(runs) > _LARGE_RUNS_KEPT and observation.case.large:
            del runs[next(iter(runs))]
        return run

    def _steps(self, stages: set[Stage[Any]], end: int) -> Pipeline:
        """The steps of these stages that give the lowest (0) or the highest (1) values."""
        steps = {stage: self.evidence.pipeline[stage] for stage in stages}
        for each in self.members:
            if each.deviation.between and each.deviation.stage in steps:
                steps[each.deviation.stage] = each.step(each.deviation.between[end])
        return altered(steps, [each for each in self.members if not each.deviation.loose])

    def _resume(self, observation: Observation, before: Run | None, changes: Pipeline) -> Run | None:
        """Run only the `changes`, until one gives another result than `before`, and all stages from there."""
        run = Run(**(before or observation.start).__dict__)
        diverged = before is None
        try:
            for stage in observation.stages:
                if diverged or stage in changes:
                    self.evidence.work += observation.work_per_stage
                    result = (changes.get(stage) or self._pipeline[stage])(run)
                    diverged = diverged or not _same(result, run.__dict__[stage.name])
                    run.__dict__[stage.name] = result
        except InputError:
            return None
        return run if diverged else before


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return first.tobytes() == second.tobytes()
    return first is second

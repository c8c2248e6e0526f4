"""An evaluator's answers, and how far a set of deviations is from reproducing them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from conformance.answers import OUTPUT_KEYS, OUTPUT_OF, TOTAL, Answer
from conformance.cases import FileScene, row_count
from conformance.deviations import (
    READING,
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
from mpii_ref.arrays import Bools, Floats
from mpii_ref.errors import InputError
from mpii_ref.inputs import Task

_ROWS_PER_WORK = 200
_LARGE_RUNS_KEPT = 8
_ROUNDING = 1e-14
_UNDEFINED = 1e3  # Stands for NaN, so that one subtraction compares NaN too.
_WEIGHTS = np.array([1 / len(OUTPUT_KEYS[output]) for output in OUTPUT_OF])


class Observation:
    """One answered case."""

    def __init__(self, verdict: Verdict, decimals: int | None, judged: Bools) -> None:
        assert isinstance(verdict.reply, Answer)
        self.verdict = verdict
        self.id = verdict.case.id
        self.slots = np.flatnonzero(judged)
        self.actual = np.fmin(verdict.reply.values[self.slots], _UNDEFINED)
        self.tolerance = tolerance(decimals)[self.slots]
        self.weights = _WEIGHTS[self.slots]
        self.from_files = isinstance(verdict.case.scene, FileScene)
        self.is_large = verdict.case.large
        self.work_per_stage = 1 + row_count(verdict.case.scene) // _ROWS_PER_WORK

    @cached_property
    def start(self) -> Run:
        return start_of(self.verdict.case.scene)


class Evidence:
    """Makes each hypothesis once, and counts the stages that were run, by which a search is bounded."""

    def __init__(
        self,
        task: Task,
        verdicts: Iterable[Verdict],
        decimals: int | None,
        steady: Mapping[Verdict, Bools] | None = None,
    ) -> None:
        """`steady` holds the values to go by, for the verdicts of which some are to be passed over."""
        self.task, self._decimals = task, decimals
        judged = {verdict: verdict.judged for verdict in verdicts} | dict(steady or {})
        self.observations = [
            Observation(each, decimals, judged[each]) for each in judged if judged[each].any()
        ]
        outputs = {output for each in self.observations for output in set(OUTPUT_OF[each.slots])}
        self.pipeline = reference_pipeline(task, outputs)
        if not any(each.from_files for each in self.observations):
            self.pipeline = {stage: step for stage, step in self.pipeline.items() if stage not in READING}
        self.work = 0
        # A run of a large case takes megabytes, so only the latest are kept.
        self.large_run = lru_cache(_LARGE_RUNS_KEPT)(Hypothesis.new_run)
        self._known: dict[tuple[ConcreteDeviation, ...], Hypothesis] = {}

    def hypothesis(
        self, concrete: Iterable[ConcreteDeviation] = (), near: "Hypothesis | None" = None
    ) -> "Hypothesis":
        key = in_order(each for each in concrete if each.deviation.stage in self.pipeline)
        if key not in self._known:
            self._known[key] = Hypothesis(self, key, near)
        return self._known[key]

    @cached_property
    def measuring(self) -> "Evidence":
        """The cases that measure a parameter: their Totals if possible, which other outputs do not blur."""
        verdicts = [each.verdict for each in self.named("ruler/")]
        if all(verdict.judged[TOTAL] for verdict in verdicts):
            verdicts = [replace(verdict, judged=OUTPUT_OF == "total") for verdict in verdicts]
        return Evidence(self.task, verdicts, self._decimals)

    def settled(self, members: Iterable[ConcreteDeviation]) -> "Hypothesis":
        """These deviations, on the evidence less the values that they get wrong only by a last bit.

        Another radius puts other joints exactly on a threshold, where the evaluator's formulas decide.
        """
        hypothesis, reference = self.hypothesis(members), self.hypothesis()
        steady = {}
        for each in hypothesis.unexplained():
            low, high = hypothesis.last_bit_range(each)
            is_within = (low - each.tolerance <= each.actual) & (each.actual <= high + each.tolerance)
            if not (is_excused := is_within & hypothesis.wrong(each)).any():
                continue
            is_excused &= np.equal(*reference.last_bit_range(each))  # The reference has no tie there.
            steady[each.verdict] = each.verdict.judged.copy()
            steady[each.verdict][each.slots[is_excused]] = False
        if not steady:
            return hypothesis
        verdicts = (each.verdict for each in self.observations)
        return Evidence(self.task, verdicts, self._decimals, steady).hypothesis(hypothesis.members)

    def named(self, prefix: str) -> list[Observation]:
        named = (each for each in self.observations if each.id.startswith(f"{self.task}/{prefix}"))
        return [each for each in named if not each.id.endswith("/fresh")]


class Hypothesis:
    """A set of deviations. It reuses the stages that it has in common with a `near` one."""

    def __init__(
        self, evidence: Evidence, concrete: tuple[ConcreteDeviation, ...], near: "Hypothesis | None"
    ) -> None:
        self.evidence, self.members, self._near = evidence, concrete, near
        self._margin = sum(each.deviation.margin(each.value) for each in concrete if each.deviation.margin)
        self._ranged = [each for each in concrete if each.deviation.between]
        self._pipeline = self._pipeline_at(0)
        changed = set(concrete) ^ set(near.members) if near else set()
        self._changed = {
            stage for each, _ in changed if not each.margin for stage in (each.stage, *each.also)
        }
        self._runs: dict[Observation, Run | None] = {}
        self._gaps: dict[Observation, Floats] = {}
        self._misfits: dict[Observation, float] = {}

    def plus(self, added: ConcreteDeviation) -> "Hypothesis":
        kept = [each for each in self.members if not conflict(each.deviation, added.deviation)]
        return self.evidence.hypothesis([*kept, added], self)

    def minus(self, *removed: ConcreteDeviation) -> "Hypothesis":
        return self.evidence.hypothesis([each for each in self.members if each not in removed], self)

    def gap(self, observation: Observation) -> Floats:
        """By how much each predicted value exceeds the answer; 0 where they agree."""
        if observation not in self._gaps:
            low = self.run(observation)
            if self._near and low is self._near.run(observation) and self._as_loose_as(self._near):
                self._gaps[observation] = self._near.gap(observation)
            else:
                self._gaps[observation] = self._gap(observation, low)
        return self._gaps[observation]

    def wrong(self, observation: Observation) -> Bools:
        wrong: Bools = self.gap(observation) != 0
        return wrong

    def misfit(self, observation: Observation) -> float:
        """One for each wrong output, and up to one more for how wrong, which gives a search a slope."""
        if observation not in self._misfits:
            gap = np.abs(self.gap(observation))
            if not gap.any():
                return self._misfits.setdefault(observation, 0.0)
            size = np.abs(observation.actual) + np.abs(observation.actual + self.gap(observation)) + 1e-9
            slope = (np.minimum(gap, 100) / 100 + np.minimum(gap / size, 1)) / 2
            self._misfits[observation] = float(observation.weights @ (np.sign(gap) + slope))
        return self._misfits[observation]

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

        def values(factor: float) -> Floats:
            nudged = self._pipeline | {Run.distance: lambda run: self._pipeline[Run.distance](run) * factor}
            run = self._resume(nudged, observation, self.run(observation), {Run.distance})
            return run.values[observation.slots] if run else np.full(len(observation.slots), np.nan)

        first, second = values(1 + _ROUNDING), values(1 - _ROUNDING)
        return np.minimum(first, second), np.maximum(first, second)

    def run(self, observation: Observation) -> Run | None:
        """None if the files cannot be read in this way."""
        if observation.is_large:
            return self.evidence.large_run(self, observation)
        if observation not in self._runs:
            self._runs[observation] = self.new_run(observation)
        return self._runs[observation]

    def new_run(self, observation: Observation) -> Run | None:
        before = self._near.run(observation) if self._near else None
        return self._resume(self._pipeline, observation, before, self._changed)

    def _as_loose_as(self, other: "Hypothesis") -> bool:
        return not self._ranged and not other._ranged and self._margin == other._margin

    def _pipeline_at(self, end: int) -> Pipeline:
        """The pipeline that gives the lowest (0) or the highest (1) values."""
        pipeline = self.evidence.pipeline | {
            each.deviation.stage: each.step(each.deviation.between[end])
            for each in self._ranged
            if each.deviation.between
        }
        return altered(pipeline, [each for each in self.members if not each.deviation.loose])

    @cached_property
    def _highest_pipeline(self) -> Pipeline:
        return self._pipeline_at(1)

    def _gap(self, observation: Observation, low: Run | None) -> Floats:
        if low is None:
            return np.full(len(observation.slots), _UNDEFINED)
        predicted = np.fmin(low.values[observation.slots], _UNDEFINED)
        if self._ranged:
            stages = {each.deviation.stage for each in self._ranged}
            high = self._resume(self._highest_pipeline, observation, low, stages) or low
            other = np.fmin(high.values[observation.slots], _UNDEFINED)
            predicted = np.clip(
                observation.actual, np.minimum(predicted, other), np.maximum(predicted, other)
            )
        gap = predicted - observation.actual
        return np.where(np.abs(gap) <= observation.tolerance + self._margin, 0, gap)

    def _resume(
        self, pipeline: Pipeline, observation: Observation, before: Run | None, changed: set[Stage[Any]]
    ) -> Run | None:
        """Run only the `changed` stages, until one gives another result than `before`, and all from there."""
        run = Run(**(before or observation.start).__dict__)
        diverged = before is None
        try:
            for stage, step in pipeline.items():
                if (diverged or stage in changed) and (observation.from_files or stage not in READING):
                    self.evidence.work += observation.work_per_stage
                    result = step(run)
                    diverged = diverged or not _same(result, run.__dict__[stage.name])
                    run.__dict__[stage.name] = result
        except InputError:
            return None
        return run if diverged else before


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return first.tobytes() == second.tobytes()
    return first is second

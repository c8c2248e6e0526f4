"""An evaluator's answers, and how far a set of deviations is from reproducing them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from conformance._answers import OUTPUT_KEYS, OUTPUT_OF, TOTAL, Answer
from conformance._deviations import in_order
from conformance._deviations.chain import READING, Chain, Run, reference_chain
from conformance._deviations.mutant import start_of
from conformance._deviations.record import Applied, altered, conflict
from conformance._scenes import FileScene, Task
from conformance._verdicts import Verdict, tolerance
from mpii_ref._arrays import Bools, Floats
from mpii_ref._errors import InputError

_UNDEFINED = 1e3  # Stands for NaN, so that one subtraction compares NaN too.
_WEIGHTS = np.array([1 / len(OUTPUT_KEYS[output]) for output in OUTPUT_OF])


class Clue:
    """One answered case."""

    def __init__(self, verdict: Verdict, decimals: int | None) -> None:
        assert isinstance(verdict.reply, Answer)
        self.verdict = verdict
        self.id = verdict.case.id
        self.slots = np.flatnonzero(verdict.judged)
        self.actual = np.fmin(verdict.reply.values[self.slots], _UNDEFINED)
        self.tolerance = tolerance(decimals)[self.slots]
        self.weights = _WEIGHTS[self.slots]
        self.from_files = isinstance(verdict.case.scene, FileScene)

    @cached_property
    def start(self) -> Run:
        return start_of(self.verdict.case.scene)


class Evidence:
    """Makes each hypothesis once, and counts the stages that were run, by which a search is bounded."""

    def __init__(self, task: Task, verdicts: Iterable[Verdict], decimals: int | None) -> None:
        self.task, self._decimals = task, decimals
        self.clues = [Clue(verdict, decimals) for verdict in verdicts if verdict.judged.any()]
        outputs = {output for clue in self.clues for output in set(OUTPUT_OF[clue.slots])}
        self.chain = reference_chain(task, outputs)
        if not any(clue.from_files for clue in self.clues):
            self.chain = {name: stage for name, stage in self.chain.items() if name not in READING}
        self.work = 0
        self._known: dict[tuple[Applied, ...], Hypothesis] = {}

    def suppose(self, applied: Iterable[Applied] = (), near: "Hypothesis | None" = None) -> "Hypothesis":
        key = in_order(each for each in applied if each.deviation.stage in self.chain)
        if key not in self._known:
            self._known[key] = Hypothesis(self, key, near)
        return self._known[key]

    @cached_property
    def rulers(self) -> "Evidence":
        """The rulers, if possible by their Totals alone, which mistakes in other outputs do not blur."""
        verdicts = [clue.verdict for clue in self.named("ruler/")]
        if all(verdict.judged[TOTAL] for verdict in verdicts):
            verdicts = [replace(verdict, judged=OUTPUT_OF == "total") for verdict in verdicts]
        return Evidence(self.task, verdicts, self._decimals)

    def named(self, prefix: str) -> list[Clue]:
        return [clue for clue in self.clues if clue.id.startswith(f"{self.task}/{prefix}")]


class Hypothesis:
    """A set of deviations. It reuses the stages that it has in common with a `near` one."""

    def __init__(self, evidence: Evidence, applied: tuple[Applied, ...], near: "Hypothesis | None") -> None:
        self.evidence, self.applied, self._near = evidence, applied, near
        self._slack = sum(each.deviation.slack(each.value) for each in applied if each.deviation.slack)
        self._ranged = [each for each in applied if each.deviation.between]
        self._chain = self._chain_at(0)
        changed = set(applied) ^ set(near.applied) if near else set()
        self._changed = {each.deviation.stage for each in changed if not each.deviation.slack}
        self._runs: dict[Clue, Run | None] = {}
        self._gaps: dict[Clue, Floats] = {}
        self._misfits: dict[Clue, float] = {}

    def plus(self, added: Applied) -> "Hypothesis":
        kept = [each for each in self.applied if not conflict(each.deviation, added.deviation)]
        return self.evidence.suppose([*kept, added], self)

    def minus(self, *removed: Applied) -> "Hypothesis":
        return self.evidence.suppose([each for each in self.applied if each not in removed], self)

    def gap(self, clue: Clue) -> Floats:
        """By how much each predicted value exceeds the answer; 0 where they agree."""
        if clue not in self._gaps:
            low = self.run(clue)
            if self._near and low is self._near.run(clue) and self._as_loose_as(self._near):
                self._gaps[clue] = self._near.gap(clue)
            else:
                self._gaps[clue] = self._gap(clue, low)
        return self._gaps[clue]

    def wrong(self, clue: Clue) -> Bools:
        wrong: Bools = self.gap(clue) != 0
        return wrong

    def misfit(self, clue: Clue) -> float:
        """One for each wrong output, and up to one more for how wrong, which gives a search a slope."""
        if clue not in self._misfits:
            gap = np.abs(self.gap(clue))
            if not gap.any():
                return self._misfits.setdefault(clue, 0.0)
            size = np.abs(clue.actual) + np.abs(clue.actual + self.gap(clue)) + 1e-9
            slope = (np.minimum(gap, 100) / 100 + np.minimum(gap / size, 1)) / 2
            self._misfits[clue] = float(clue.weights @ (np.sign(gap) + slope))
        return self._misfits[clue]

    def total_misfit(self, clues: Sequence[Clue] | None = None) -> float:
        return sum(map(self.misfit, self.evidence.clues if clues is None else clues))

    def unexplained(self) -> list[Clue]:
        return [clue for clue in self.evidence.clues if self.misfit(clue)]

    def run(self, clue: Clue) -> Run | None:
        """None if the files cannot be read in this way."""
        if clue not in self._runs:
            before = self._near.run(clue) if self._near else None
            self._runs[clue] = self._resume(self._chain, clue, before, self._changed)
        return self._runs[clue]

    def _as_loose_as(self, other: "Hypothesis") -> bool:
        return not self._ranged and not other._ranged and self._slack == other._slack

    def _chain_at(self, end: int) -> Chain:
        """The chain that gives the lowest (0) or the highest (1) values."""
        chain = self.evidence.chain | {
            each.deviation.stage: each.deviation.between[end]
            for each in self._ranged
            if each.deviation.between
        }
        return altered(chain, [each for each in self.applied if not each.deviation.loose])

    @cached_property
    def _highest_chain(self) -> Chain:
        return self._chain_at(1)

    def _gap(self, clue: Clue, low: Run | None) -> Floats:
        if low is None:
            return np.full(len(clue.slots), _UNDEFINED)
        predicted = np.fmin(low.values[clue.slots], _UNDEFINED)
        if self._ranged:
            stages = {each.deviation.stage for each in self._ranged}
            high = self._resume(self._highest_chain, clue, low, stages) or low
            other = np.fmin(high.values[clue.slots], _UNDEFINED)
            predicted = np.clip(clue.actual, np.minimum(predicted, other), np.maximum(predicted, other))
        gap = predicted - clue.actual
        return np.where(np.abs(gap) <= clue.tolerance + self._slack, 0, gap)

    def _resume(self, chain: Chain, clue: Clue, before: Run | None, changed: set[str]) -> Run | None:
        """Run only the `changed` stages, until one gives another result than `before`, and all from there."""
        run = Run(**(before or clue.start).__dict__)
        diverged = before is None
        try:
            for name, stage in chain.items():
                if (diverged or name in changed) and (clue.from_files or name not in READING):
                    self.evidence.work += 1
                    result = stage(run)
                    diverged = diverged or not _same(result, run.__dict__[name])
                    run.__dict__[name] = result
        except InputError:
            return None
        return run if diverged else before


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return first.tobytes() == second.tobytes()
    return first is second

"""What the evaluator itself gives on the benchmark scene and on the user's files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from conformance.answers import KEYS, OUTPUT_OF, TASK_OUTPUTS, Answer, NoAnswer, Reply
from conformance.cases import as_scene
from conformance.checking import Check
from conformance.deviations import ConcreteDeviation, Run, run_with, start_of
from conformance.evaluators import Evaluator
from conformance.impact.user_data import UserData
from conformance.verdicts import WrongValue, differs, tolerance
from mpii_ref.arrays import Bools, Floats
from mpii_ref.inputs import Groups, People, Task

BENCHMARK = "benchmark"
# Real files have joints on a threshold. A correct formula may round them either way, and float32 further.
_LAST_BIT, _FLOAT32 = 1e-12, 1e-5
_NO_BOXES = NoAnswer("crash", "it needs head boxes, and the ground truth has only head sizes")


class Impact(msgspec.Struct, frozen=True):
    data: str
    task: Task
    output: str
    official: float
    observed: float | None
    """None if the evaluator could not be run."""
    predicted: float | None
    """What the named causes give. None if there are none."""


@dataclass(frozen=True, eq=False)
class Measurement:
    """One run of the evaluator on one data set. The arrays have a value for each of `KEYS`."""

    name: str
    is_benchmark: bool
    task: Task
    start: Run
    official: Floats
    reply: Reply
    causes: list[ConcreteDeviation]
    wrong: Bools
    mispredicted: Bools

    def observed(self, slot: int) -> float | None:
        reply = self.reply
        return float(reply.values[slot]) if isinstance(reply, Answer) and reply.reported[slot] else None

    def value(self, slot: int) -> WrongValue:
        assert isinstance(self.reply, Answer)
        return WrongValue(KEYS[slot], float(self.official[slot]), float(self.reply.values[slot]))

    def rows(self, slots: Bools) -> Iterator[Impact]:
        predicted = run_with(self.task, self.causes, self.start).values.tolist() if self.causes else None
        for slot in np.flatnonzero(slots).tolist():
            values = float(self.official[slot]), self.observed(slot), predicted[slot] if predicted else None
            yield Impact(self.name, self.task, KEYS[slot], *values)


def measure_impact(evaluator: Evaluator, check: Check, data: UserData | None) -> list[Measurement]:
    measurements = [_on_benchmark(check, task) for task in check.benchmarks]
    if data and data.task in check.benchmarks:
        measurements += (
            _on_file(evaluator, check, data, *each) for each in zip(data.names, data.scored, strict=True)
        )
    return measurements


def causes_in(check: Check, task: Task) -> list[ConcreteDeviation]:
    return [finding.concrete for finding in check.findings if finding.task == task]


def _on_benchmark(check: Check, task: Task) -> Measurement:
    verdict, causes = check.benchmarks[task], causes_in(check, task)
    assert isinstance(verdict.case.expected, Answer)
    start, official = start_of(verdict.case.scene), verdict.case.expected.values
    mispredicted = np.isin(OUTPUT_OF, list(check.mispredicted.get(task, ())))
    return Measurement(
        BENCHMARK, True, task, start, official, verdict.reply, causes, verdict.wrong, mispredicted
    )


def _on_file(
    evaluator: Evaluator, check: Check, data: UserData, name: str, scored: People | Groups
) -> Measurement:
    task, causes, start = data.task, causes_in(check, data.task), Run(scored=scored)
    official = run_with(task, (), start).values
    (reply,) = [_NO_BOXES] if any(map(data.lacks_boxes_for, causes)) else evaluator.ask([as_scene(scored)])
    wrong = mispredicted = np.zeros(len(KEYS), dtype=bool)
    if isinstance(reply, Answer):
        allowed = tolerance(check.identity.decimals)
        judged = reply.reported & np.isin(OUTPUT_OF, TASK_OUTPUTS[task])

        def is_outside(deviations: Sequence[ConcreteDeviation], nudge: float) -> Bools:
            nudged = (replace(scored, head_size=scored.head_size * (1 + each)) for each in (-nudge, nudge))
            low, high = np.sort(
                [run_with(task, deviations, Run(scored=each)).values for each in nudged], axis=0
            )
            nearest = np.where(np.isnan(reply.values), low, reply.values.clip(low, high))
            return np.asarray(judged & differs(reply.values, nearest, allowed))

        ever_wrong = np.any([verdict.wrong for verdict in check.verdicts], axis=0)
        wrong = np.where(
            ever_wrong, judged & differs(reply.values, official, allowed), is_outside((), _LAST_BIT)
        )
        if causes and all(data.shows(each) and not each.deviation.loose for each in causes):
            mispredicted = is_outside(causes, _FLOAT32) & check.is_whole
    return Measurement(name, False, task, start, official, reply, causes, wrong, mispredicted)

"""Whether the scorer's values equal the toolkit's, output by output."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, TypeVar

import msgspec
import numpy as np

from conformance.answers import KEYS, OUTPUT_OF, TASK_OUTPUTS, NoAnswer
from conformance.checking import Check
from conformance.deviations import run_with
from conformance.diagnosis import Finding, accounts_for
from conformance.impact.cost import stored_cost
from conformance.impact.observed import Measurement
from conformance.verdicts import Verdict, WrongValue, differs, tolerance
from mpii_ref.arrays import Bools
from mpii_ref.errors import printable
from mpii_ref.inputs import Task

Status = Literal["official", "equal", "off", "unknown"]
"""`equal`: at benchmark size it is the official value, and it differs only on rare input."""
_Judged = TypeVar("_Judged", Measurement, Verdict)
_RIGHT = "the benchmark scene shows no difference"
_RARE_AT_SIZE = ("/crowd/", "/ties/")
_VISIBLE = 0.005  # The least that shows in two decimals.


class Safety(msgspec.Struct, frozen=True):
    task: Task
    output: str
    """An output or, if it is off or just one of its values is reported, a value such as `at.0.1`."""
    status: Status
    data: str = ""
    """Where it is off: as in `impact`, or the id of a large case."""
    official: float | None = None
    observed: float | None = None
    causes: list[str] = []
    """The deviations that account for the difference. None if they do not, or not in full."""
    rare_inputs: list[str] = []
    reason: str = ""
    """Why it is unknown."""


def safety_of(
    check: Check, measurements: Sequence[Measurement], reported: dict[Task, Bools], altered: Sequence[str]
) -> Iterator[Safety]:
    """`altered` names the checkout's label files that are."""
    for task, slots in reported.items():
        # The user's own files matter more to them than the benchmark scene.
        measured = sorted(
            (each for each in measurements if each.task == task), key=lambda each: each.is_benchmark
        )
        for output in TASK_OUTPUTS[task]:
            if (own := slots & (output == OUTPUT_OF)).any():
                yield _Output(check, task, output, own).safety(measured, altered)


class _Output:
    def __init__(self, check: Check, task: Task, output: str, slots: Bools) -> None:
        self._check, self._task, self._slots, self._output = check, task, slots, output
        self._name = KEYS[slots.argmax()] if slots.sum() == 1 else output
        self._findings = [
            each for each in check.findings if each.task == task and output in (each.outputs or [output])
        ]
        self._failures = [
            verdict
            for verdict in check.verdicts
            if verdict.case.task == task
            and verdict.failed
            and (verdict.wrong[slots].any() or not verdict.wrong.any())
        ]

    def safety(self, measurements: Sequence[Measurement], altered: Sequence[str]) -> Safety:
        if not self._check.repeatable:
            return self._unknown("its answers depend on earlier calls, or on chance")
        if off := [each for each in measurements if each.wrong[self._slots].any()]:
            return self._off_in([each for each in off if each.is_benchmark == off[0].is_benchmark])
        for each in measurements:
            if isinstance(each.reply, NoAnswer):
                data = "the benchmark scene" if each.is_benchmark else each.name
                return self._unknown(f"it gave no answer on {data}: {each.reply.message}")
        for verdict in reversed(self._failures):
            if verdict.case.large and not any(topic in verdict.case.id for topic in _RARE_AT_SIZE):
                return self._off_on(verdict)
        if altered:
            return self._unknown(f"{_RIGHT}, but that has our labels, and {altered[0]} is altered")
        if not self._check.is_whole:
            return self._unknown(f"{_RIGHT}, but not all core cases were run")
        return self._equal() if self._failures else Safety(self._task, self._name, "official")

    def _off_in(self, measurements: Sequence[Measurement]) -> Safety:
        measurement, slot = self._worst(measurements)

        def moves_it(finding: Finding) -> bool:
            alone = run_with(self._task, [finding.concrete], measurement.start).values
            return bool(differs(alone, measurement.official, tolerance(None))[slot])

        is_predicted = not measurement.mispredicted[slot] and self._check.is_whole
        # Real files can show a cause in an output in which no case does.
        of_task = (each for each in self._check.findings if each.task == self._task)
        causes = list(filter(moves_it, of_task)) if is_predicted else []
        return self._off(measurement.name, measurement.value(slot), causes)

    def _off_on(self, verdict: Verdict) -> Safety:
        case = verdict.case.id
        if not verdict.wrong.any():
            return self._unknown(f"it gave no answer on {case}: {verdict.message}")
        _, slot = self._worst([verdict])
        causes = [each for each in self._findings if case in each.cases and self._is_explained(verdict)]
        return self._off(case, verdict.value(slot), causes)

    def _off(self, data: str, value: WrongValue, causes: Sequence[Finding]) -> Safety:
        are_confirmed = all(each.confirmed for each in causes)
        ids = [each.concrete.deviation.id for each in causes] if are_confirmed else []
        return Safety(self._task, value.key, "off", printable(data), value.expected, value.actual, ids)

    def _equal(self) -> Safety:
        """Equal only if it is known on which input it differs, and real files do not have that."""
        left = [each for each in self._failures if not self._is_explained(each)]
        if ordinary := [each for each in left if each.case.tier == "core"]:
            return self._unknown(f"{_RIGHT}, but {ordinary[0].case.id} fails for no known reason")
        if self._output in self._check.mispredicted.get(self._task, ()):
            return self._unknown(f"{_RIGHT}, but the causes mispredict a fresh one")
        for each in self._findings:
            if self._costs_on_real_files(each):
                return self._unknown(f"{_RIGHT}, but {each.concrete.deviation.id} changes it on real files")
        inputs = [_rare_input(each) for each in self._findings]
        inputs += [f"input like that of {printable(each.case.id)}" for each in left[:3]]
        causes = [each.concrete.deviation.id for each in self._findings if each.confirmed]
        return Safety(self._task, self._name, "equal", causes=causes, rare_inputs=list(dict.fromkeys(inputs)))

    def _worst(self, judged: Sequence[_Judged]) -> tuple[_Judged, int]:
        """Where this output is furthest off, and the slot of that value."""
        wrong = ((each, int(slot)) for each in judged for slot in np.flatnonzero(each.wrong & self._slots))
        return max(wrong, key=lambda place: _gap(place[0].value(place[1])))

    def _is_explained(self, verdict: Verdict) -> bool:
        if verdict not in self._check.unexplained:
            return True
        own = replace(verdict, judged=verdict.judged & self._slots)
        return any(own.wrong) and accounts_for(self._check.findings, own, self._check.identity.decimals)

    def _costs_on_real_files(self, finding: Finding) -> bool:
        cost = stored_cost(self._task, finding.concrete)
        return cost is not None and not abs(cost.changes.get(self._name, 0)) < _VISIBLE

    def _unknown(self, reason: str) -> Safety:
        return Safety(self._task, self._name, "unknown", reason=printable(reason))


def _gap(value: WrongValue) -> float:
    return float(np.nan_to_num(abs(value.actual - value.expected), nan=np.inf))


def _rare_input(finding: Finding) -> str:
    deviation, value = finding.concrete
    if finding.confirmed and deviation.rare_input:
        return deviation.rare_input.format(value)
    return f"input like that of {printable(finding.witness.case.id)}"

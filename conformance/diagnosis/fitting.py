"""Fitting a set of deviations to the answers: small cases before large, all outputs before single ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from conformance.answers import OUTPUT_KEYS, OUTPUT_OF
from conformance.deviations import ConcreteDeviation
from conformance.diagnosis.evidence import Evidence, Hypothesis
from conformance.diagnosis.search import Search
from conformance.verdicts import Verdict
from mpii_ref.inputs import Task

Members = tuple[ConcreteDeviation, ...]
_WORK, _WORK_FOR_TOTAL, _WORK_FOR_OTHERS = 120_000, 40_000, 5_000
"""Stages that may run without progress."""


@dataclass(frozen=True)
class Fitting:
    task: Task
    decimals: int | None

    def fit(self, verdicts: Sequence[Verdict]) -> Members:
        """A set that reproduces every answer or, failing that, those of as many outputs as it can."""
        found = self.extended(verdicts, ())
        ordinary = [each for each in verdicts if each.case.tier != "edge" or "/ruler/" in each.case.id]
        if not self.hypothesis(found.members, ordinary).unexplained():
            return found.members
        if self._has_nothing_to_set_aside(found):
            return found.members
        by_output = self._by_output(ordinary, found.members)
        if not self.hypothesis(by_output, ordinary).unexplained():
            # The degenerate cases misled the first search. From here, they may be within reach.
            whole = self.extended(verdicts, by_output, _WORK_FOR_TOTAL)
            return by_output if self.hypothesis(whole.members, ordinary).unexplained() else whole.members
        return min(found.members, by_output, key=lambda members: self._shortfall(members, ordinary))

    @staticmethod
    def _has_nothing_to_set_aside(found: Hypothesis) -> bool:
        """There is one output, and only large cases are unexplained, so another search would be the same."""
        outputs = {output for each in found.evidence.observations for output in OUTPUT_OF[each.slots]}
        return len(outputs) == 1 and all(each.verdict.case.large for each in found.unexplained())

    def _by_output(self, verdicts: Sequence[Verdict], partial: Members) -> Members:
        """Total comes first. An output that nothing explains is set aside, to hide no other's cause."""
        members: Members = ()
        explained: list[str] = []
        for output in OUTPUT_KEYS:
            if not any(verdict.judged[output == OUTPUT_OF].any() for verdict in verdicts):
                continue
            chosen = [_only(verdict, [*explained, output]) for verdict in verdicts]
            work = _WORK_FOR_TOTAL if output == "total" else _WORK_FOR_OTHERS
            found = self.extended(chosen, members if explained else partial, work)
            if not found.unexplained():
                explained.append(output)
                members = (
                    Search(found.evidence).smallest(found).members if found.members != members else members
                )
        return members

    def extended(self, verdicts: Sequence[Verdict], start: Members, work: int = _WORK) -> Hypothesis:
        """The small cases are searched. The large ones then choose among equals, and show size faults."""
        base = Evidence(self.task, verdicts, self.decimals).hypothesis(start)
        search = Search(base.evidence, work)
        small_cases = [verdict for verdict in verdicts if not verdict.case.large]
        small = Evidence(self.task, small_cases, self.decimals).hypothesis(start)
        if small.unexplained():
            if sized := search.with_count(base):
                return sized
            base = base.evidence.hypothesis(Search(small.evidence, work).best(small).members)
        if not (settled := base.evidence.settled(base.members)).unexplained():
            return settled
        # A fault of size that shows on few rows too has misled the search, which is then no base for it.
        bases = dict.fromkeys([base, base.evidence.hypothesis(start)] if small.unexplained() else [])
        return (
            search.repaired(base)
            or search.with_count(base)
            or next(filter(None, (search.with_count(each, on_few_rows=True) for each in bases)), base)
        )

    def hypothesis(self, members: Members, verdicts: Sequence[Verdict]) -> Hypothesis:
        return Evidence(self.task, verdicts, self.decimals).settled(members)

    def _shortfall(self, members: Members, verdicts: Sequence[Verdict]) -> tuple[bool, int, float]:
        hypothesis = self.hypothesis(members, verdicts)
        wrong = hypothesis.wrong_outputs(hypothesis.evidence.observations)
        return "total" in wrong, len(wrong), hypothesis.total_misfit()


def _only(verdict: Verdict, outputs: list[str]) -> Verdict:
    return replace(verdict, judged=verdict.judged & np.isin(OUTPUT_OF, outputs))

"""A check: ask an evaluator, judge its replies, and find out why they differ."""

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.answers import NoAnswer
from conformance.cases import Case, Raises
from conformance.diagnosis import Finding, diagnose
from conformance.evaluators import Evaluator, Identity
from conformance.terminal import track
from conformance.verdicts import EVERYTHING, Verdict, judge
from mpii_ref.arrays import Bools

_NOT_ASKED = NoAnswer("crash", "not asked, since the toolkit raises")


@dataclass(frozen=True, eq=False)
class Check:
    identity: Identity
    verdicts: list[Verdict]
    findings: list[Finding]
    unexplained: list[Verdict]
    """Answers that the findings do not reproduce, and other failures that they do not account for."""

    @property
    def conforms(self) -> bool:
        outcomes = {verdict.outcome for verdict in self.verdicts}
        return outcomes - {"unjudged"} == {"pass"}

    @property
    def explained(self) -> bool:
        """The findings reproduce every answer, and there was one."""
        answered = any(verdict.outcome in ("pass", "wrong") for verdict in self.verdicts)
        return answered and not any(verdict.outcome in ("pass", "wrong") for verdict in self.unexplained)


def check_cases(
    evaluator: Evaluator, cases: Sequence[Case], wanted: Bools = EVERYTHING, controls: Sequence[Case] = ()
) -> Check:
    """`controls` are asked only if there is something to diagnose, and serve only that."""
    verdicts = verdicts_of(evaluator, cases, wanted)
    failed = {verdict.case.id for verdict in verdicts if verdict.failed}
    tasks = dict.fromkeys(verdict.case.task for verdict in verdicts if verdict.failed)
    evidence = verdicts + verdicts_of(evaluator, [c for c in controls if c.task in tasks], wanted)
    findings: list[Finding] = []
    unexplained: list[Verdict] = []
    for task in tasks:
        of_task = [verdict for verdict in evidence if verdict.case.task == task]
        small = [verdict for verdict in of_task if not verdict.case.large]
        if not any(verdict.failed for verdict in small):
            unexplained += [verdict for verdict in of_task if verdict.failed and verdict in verdicts]
            continue
        diagnosis = diagnose(task, small, evaluator.identity.decimals)
        findings += [finding for finding in diagnosis.findings if finding.cases & failed]
        unexplained += [verdict for verdict in diagnosis.unexplained if verdict in verdicts]
    return Check(evaluator.identity, verdicts, findings, unexplained)


def verdicts_of(evaluator: Evaluator, cases: Sequence[Case], wanted: Bools = EVERYTHING) -> list[Verdict]:
    identity = evaluator.identity
    asked = [case for case in cases if identity.exact or not isinstance(case.expected, Raises)]
    replies = track(evaluator.ask([case.scene for case in asked]), identity.name, len(asked))
    reply_to = dict(zip(asked, replies, strict=True))
    return [judge(case, reply_to.get(case, _NOT_ASKED), identity, wanted) for case in cases]

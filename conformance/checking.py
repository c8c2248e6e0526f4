"""A check: ask an evaluator, ask it again, judge its replies, and find out why they differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from conformance.answers import Answer, NoAnswer, named_keys
from conformance.cases import Case, benchmark_case
from conformance.diagnosis import Diagnosis, Finding, diagnose
from conformance.evaluators import Evaluator, Identity
from conformance.terminal import track
from conformance.verdicts import EVERYTHING, Verdict, differs, judge, tolerance
from mpii_ref.arrays import Bools
from mpii_ref.errors import InputError, printable
from mpii_ref.inputs import Task

UNREPEATABLE = "its answer depends on earlier calls, or on chance: it gave another when it was asked again"
_NOT_ASKED = NoAnswer("crash", "not asked, since the toolkit raises")
_ASKED_AGAIN = 12


@dataclass(frozen=True, eq=False)
class Check:
    identity: Identity
    verdicts: list[Verdict]
    findings: list[Finding]
    unexplained: list[Verdict]
    """Answers that the findings do not reproduce, and other failures that they do not account for."""
    mispredicted: dict[Task, frozenset[str]]
    """The outputs in which the findings got a fresh scene wrong."""
    benchmarks: dict[Task, Verdict]
    """The benchmark scene is asked whatever cases were picked."""
    repeatable: bool
    is_whole: bool
    """No core case was left out."""

    @property
    def conforms(self) -> bool:
        outcomes = {verdict.outcome for verdict in self.verdicts}
        return outcomes - {"unjudged"} == {"pass"}

    @property
    def explained(self) -> bool:
        """The findings reproduce every answer, to fresh scenes too, and there was one."""
        answered = any(verdict.outcome in ("pass", "wrong") for verdict in self.verdicts)
        left = any(verdict.outcome in ("pass", "wrong") for verdict in self.unexplained)
        return answered and not left and not any(self.mispredicted.values())


def check_cases(
    evaluator: Evaluator, cases: Sequence[Case], wanted: Bools = EVERYTHING, controls: Sequence[Case] = ()
) -> Check:
    """`controls` are asked only if there is something to diagnose, and serve only that."""
    ask, identity = partial(verdicts_of, evaluator, wanted=wanted), evaluator.identity
    benchmarks = {case.task: benchmark_case(case.task) for case in cases}
    in_turn = dict.fromkeys([*sorted(cases, key=lambda case: case.large), *benchmarks.values()])
    verdict_of = {verdict.case: verdict for verdict in ask(list(in_turn))}
    _refuse_lookalikes(identity, [verdict_of[case] for case in cases], wanted)
    wavering = _wavering(evaluator, [verdict_of[case] for case in cases], wanted)

    diagnoses: dict[Task, Diagnosis] = {}
    for task in () if wavering else dict.fromkeys(case.task for case in cases if verdict_of[case].failed):
        evidence = [verdict for case, verdict in verdict_of.items() if case.task == task]
        # Large cases take long, and tell nothing about the failure of a small one.
        at_size = any(case.large and verdict_of[case].failed for case in cases)
        unasked = [case for case in controls if case.task == task and case not in verdict_of]
        evidence += ask([case for case in unasked if at_size or not case.large])
        diagnoses[task] = diagnose(task, evidence, identity.decimals, ask)
    unexplained = [each for found in diagnoses.values() for each in found.unexplained if each.case in cases]
    # What an evaluator keeps from its first call shows only if it is started afresh.
    if (doubted := [each for each in unexplained if each.wrong.any()]) and hasattr(evaluator, "stop"):
        evaluator.stop()
        wavering = _wavering(evaluator, doubted, wanted)

    verdicts = [wavering.get(case, verdict_of[case]) for case in cases]
    failed = {verdict.case.id for verdict in verdicts if verdict.failed}
    if wavering:
        diagnoses = {}
        unexplained = sorted(
            (v for v in verdicts if v.failed), key=lambda v: (v.case not in wavering, v.case.size)
        )
    return Check(
        identity,
        verdicts,
        [finding for found in diagnoses.values() for finding in found.findings if finding.cases & failed],
        unexplained,
        {task: found.mispredicted for task, found in diagnoses.items()},
        {task: verdict_of[case] for task, case in benchmarks.items()},
        repeatable=not wavering,
        is_whole=not any(case.tier == "core" for case in controls),
    )


def verdicts_of(evaluator: Evaluator, cases: Sequence[Case], wanted: Bools = EVERYTHING) -> list[Verdict]:
    identity = evaluator.identity
    asked = [case for case in cases if identity.exact or isinstance(case.expected, Answer)]
    replies = track(evaluator.ask([case.scene for case in asked]), identity.name, len(asked))
    reply_to = dict(zip(asked, replies, strict=True))
    return [judge(case, reply_to.get(case, _NOT_ASKED), identity, wanted) for case in cases]


def _refuse_lookalikes(identity: Identity, verdicts: Sequence[Verdict], wanted: Bools) -> None:
    """An evaluator must not conform while a value that seems to be an output goes unjudged."""
    if any(verdict.failed for verdict in verdicts):
        return
    answers = [verdict.reply for verdict in verdicts if isinstance(verdict.reply, Answer)]
    for key, output in (each for answer in answers for each in answer.lookalikes):
        if (named_keys([output]) & wanted).any():
            raise InputError(
                f"{printable(identity.name)} returns {key[:40]!r}, which looks like {output} but is not "
                f"judged. Return it as {output!r}, in the form of docs/check.md, or leave it out."
            )


def _wavering(evaluator: Evaluator, verdicts: Sequence[Verdict], wanted: Bools) -> dict[Case, Verdict]:
    """The cases that change when some small ones are asked again: in reverse order, and one twice."""
    answered = [verdict for verdict in verdicts if verdict.judged.any() and not verdict.case.large]
    sample = answered[:: -(len(answered) // _ASKED_AGAIN + 1)]
    wavering = {}
    for some in (sample, sample[-1:]):
        again = verdicts_of(evaluator, [each.case for each in some], wanted)
        for first, second in zip(some, again, strict=True):
            if second.outcome != "timeout" and not _is_same(first, second, evaluator.identity.decimals):
                shown = first if first.failed or not second.failed else second
                outcome = shown.outcome if shown.failed else "wrong"
                message = "; ".join(filter(None, [UNREPEATABLE, shown.message]))
                wavering[first.case] = replace(shown, outcome=outcome, message=message)
    return wavering


def _is_same(first: Verdict, second: Verdict, decimals: int | None) -> bool:
    if not (isinstance(first.reply, Answer) and isinstance(second.reply, Answer)):
        return False
    if not first.failed and not second.failed:
        return True
    return not differs(first.reply.values, second.reply.values, tolerance(decimals))[first.judged].any()

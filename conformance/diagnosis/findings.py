"""Diagnosis: why an evaluator's answers differ, from those answers alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from conformance.answers import OUTPUT_KEYS, OUTPUT_OF, NoAnswer
from conformance.cases import read_scene
from conformance.deviations import ConcreteDeviation, Mutant, for_task, start_of
from conformance.diagnosis.evidence import Evidence, Hypothesis, Observation
from conformance.diagnosis.search import Search
from conformance.verdicts import Verdict, WrongValue
from mpii_ref.inputs import Task


@dataclass(frozen=True, eq=False)
class Finding:
    concrete: ConcreteDeviation
    task: Task
    outputs: tuple[str, ...]
    """The outputs that it changes; none for a crash."""
    witness: Verdict
    """The smallest case that shows it, and if possible nothing else."""
    shown_by: WrongValue | None
    """The witness's value that it changes; None for a crash."""
    cases: frozenset[str]
    """The ids of the failing cases in which it has a part."""
    equally: tuple[ConcreteDeviation, ...] = ()
    """Deviations that fit the answers just as well."""


@dataclass(frozen=True, eq=False)
class Diagnosis:
    findings: list[Finding]
    unexplained: list[Verdict]
    """The answers that the findings do not reproduce, and the other failures that they do not account for."""


def diagnose(task: Task, verdicts: Sequence[Verdict], decimals: int | None) -> Diagnosis:
    """`verdicts` are all of one task, passes included: they rule explanations out."""
    findings, unexplained = _crashes(task, verdicts)
    if any(verdict.wrong.any() for verdict in verdicts):
        with np.errstate(all="ignore"):
            search = Search(Evidence(task, verdicts, decimals))
            best = search.best()
            remaining = [
                observation.verdict
                for observation in best.evidence.observations
                if _has_no_cause(best, observation)
            ]
            for member in best.members:
                findings.append(
                    _finding(best, member, [] if remaining else search.alternatives(best, member))
                )
        # Another reading of the files can be the cause of a crash too.
        unexplained = [verdict for verdict in unexplained if not accounts_for(findings, verdict, decimals)]
        unexplained += remaining
    return Diagnosis(findings, sorted(unexplained, key=lambda verdict: verdict.case.size))


def accounts_for(findings: Iterable[Finding], verdict: Verdict, decimals: int | None) -> bool:
    """Whether the findings, taken together, reproduce this answer or this crash."""
    task = verdict.case.task
    concrete = [finding.concrete for finding in findings if finding.task == task]
    if verdict.judged.any():
        with np.errstate(all="ignore"):
            answering = [each for each in concrete if not each.deviation.raises_on]
            return not Evidence(task, [verdict], decimals).hypothesis(answering).unexplained()
    if verdict.outcome != "crash":
        return not verdict.failed
    return isinstance(Mutant(task, concrete).reply(start_of(verdict.case.scene)), NoAnswer)


def _has_no_cause(explanation: Hypothesis, observation: Observation) -> bool:
    """Nor has a wrong answer that the reference gives too."""
    is_the_references = not explanation.evidence.hypothesis().misfit(observation)
    return bool(explanation.misfit(observation)) or (observation.verdict.failed and is_the_references)


def _finding(explanation: Hypothesis, member: ConcreteDeviation, equally: list[ConcreteDeviation]) -> Finding:
    plain = explanation.evidence.hypothesis()
    rest, alone = explanation.minus(member), plain.plus(member)
    fixed = {
        observation: rest.wrong(observation) & ~explanation.wrong(observation)
        for observation in explanation.evidence.observations
    }
    fixed = {observation: mask for observation, mask in fixed.items() if mask.any()}
    outputs = {output for observation, mask in fixed.items() for output in OUTPUT_OF[observation.slots[mask]]}

    def clarity(observation: Observation) -> tuple[bool, bool, bool, bool, int]:
        case, slots = observation.verdict.case, observation.slots[fixed[observation]]
        shows = observation.verdict.wrong[slots].any()
        is_sole_cause = not alone.wrong(observation)[fixed[observation]].any()
        return (
            not shows,
            not is_sole_cause,
            member.deviation.rule_in(case.task) not in case.rules,
            case.tier != "core",
            case.size,
        )

    # Where two members each suffice for a wrong answer, neither one's removal shows.
    explained = (
        observation
        for observation in explanation.evidence.observations
        if not explanation.misfit(observation)
    )
    involved = [
        *fixed,
        *(
            observation
            for observation in explained
            if plain.misfit(observation) and not alone.misfit(observation)
        ),
    ]
    witness = min(fixed, key=clarity)
    slots = witness.slots[fixed[witness]]
    return Finding(
        concrete=member,
        task=explanation.evidence.task,
        outputs=tuple(output for output in OUTPUT_KEYS if output in outputs),
        witness=witness.verdict,
        shown_by=witness.verdict.value(int(slots[np.argmax(witness.verdict.wrong[slots])])),
        cases=frozenset(observation.id for observation in involved if observation.verdict.failed),
        equally=tuple({each.deviation: each for each in equally}.values()),
    )


def _crashes(task: Task, verdicts: Sequence[Verdict]) -> tuple[list[Finding], list[Verdict]]:
    """Name known crashes only if, together, they strike exactly the cases that crashed."""
    unanswered = [verdict for verdict in verdicts if verdict.failed and not verdict.wrong.any()]
    crashed = {verdict for verdict in unanswered if verdict.outcome == "crash"}
    if not crashed:
        return [], unanswered
    scored = {v: read_scene(v.case.scene) for v in verdicts if v in crashed or v.judged.any()}
    strikes = {
        each: {verdict for verdict in scored if each.raises_on(scored[verdict])}
        for each in for_task(task)
        if each.raises_on
    }
    strikes = {each: struck for each, struck in strikes.items() if struck <= crashed}
    if set().union(*strikes.values()) != crashed:
        return [], unanswered
    findings, left = [], set(crashed)
    while left:
        deviation = max(strikes, key=lambda each: len(strikes[each] & left))
        witness = min(strikes[deviation] & left, key=lambda verdict: (verdict.case.size, verdict.case.id))
        cases = frozenset(verdict.case.id for verdict in strikes[deviation])
        findings.append(Finding(ConcreteDeviation(deviation), task, (), witness, None, cases))
        left -= strikes[deviation]
    return findings, [verdict for verdict in unanswered if verdict not in crashed]

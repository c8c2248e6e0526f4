"""From the answers to findings: fit a set of deviations, test it on fresh scenes, and find the witnesses."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from conformance.answers import OUTPUT_KEYS, OUTPUT_OF, Answer, NoAnswer
from conformance.cases import Case, benchmark_case, read_scene
from conformance.deviations import ConcreteDeviation, Deviation, Mutant, for_task, start_of
from conformance.diagnosis.evidence import Evidence, Hypothesis, Observation, observed
from conformance.diagnosis.fitting import extended, fit
from conformance.diagnosis.search import Search
from conformance.diagnosis.trials import as_trial, trials, variations
from conformance.verdicts import Verdict, WrongValue
from mpii_ref.inputs import Task

Ask = Callable[[Sequence[Case]], list[Verdict]]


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
    confirmed: bool
    """It predicted answers that it was not fitted to. Otherwise it is only suspected."""
    equally: tuple[ConcreteDeviation, ...] = ()
    """Deviations that fit the answers just as well."""


@dataclass(frozen=True, eq=False)
class Diagnosis:
    findings: list[Finding]
    unexplained: list[Verdict]
    """The answers that the findings do not reproduce, and the other failures that they do not account for."""
    mispredicted: frozenset[str] = frozenset()
    """The outputs in which the findings got a fresh scene wrong."""


def diagnose(task: Task, verdicts: Sequence[Verdict], decimals: int | None, ask: Ask) -> Diagnosis:
    """`verdicts` are all of one task, passes included: they rule explanations out."""
    findings, unexplained = _crashes(task, verdicts, ask)
    mispredicted: set[str] = set()
    wrong = [verdict for verdict in verdicts if verdict.wrong.any()]
    # Enough deviations together can make any constant, so an answer that never changes gets no cause.
    if not _varying(verdicts):
        unexplained += wrong
    elif wrong:
        with np.errstate(all="ignore"):
            best, fresh = _fitted_and_tested(task, verdicts, decimals, ask)
            recorded = [each for each in best.evidence.observations if each.verdict in verdicts]
            mispredicted = best.wrong_outputs(fresh)
            search, is_whole = Search(best.evidence), not best.unexplained()
            best = search.with_plainest_radius(best) if is_whole else best
            for member in best.members:
                equally = search.alternatives(best, member) if is_whole else []
                findings += _finding(best, member, recorded, fresh, equally)
            remaining = [each.verdict for each in recorded if _has_no_cause(best, each)]
        # Another reading of the files can be the cause of a crash too.
        unexplained = [verdict for verdict in unexplained if not accounts_for(findings, verdict, decimals)]
        unexplained += remaining
    return Diagnosis(findings, sorted(unexplained, key=lambda each: each.case.size), frozenset(mispredicted))


def accounts_for(findings: Iterable[Finding], verdict: Verdict, decimals: int | None) -> bool:
    """Whether the findings, taken together, reproduce this answer or this crash."""
    task = verdict.case.task
    deviations = [finding.concrete for finding in findings if finding.task == task]
    if verdict.judged.any():
        with np.errstate(all="ignore"):
            answering = [each for each in deviations if not each.deviation.raises_on]
            return not Evidence(task, observed([verdict], decimals)).settled(answering).unexplained()
    if verdict.outcome != "crash":
        return not verdict.failed
    return isinstance(Mutant(task, deviations).reply(start_of(verdict.case.scene)), NoAnswer)


def _fitted_and_tested(
    task: Task, verdicts: Sequence[Verdict], decimals: int | None, ask: Ask
) -> tuple[Hypothesis, list[Observation]]:
    """The set, on all the evidence, and the part of that which it was not fitted to.

    If fresh scenes refute a set that fitted everything else, it is fitted once more, and tested on new ones.
    """
    held_out = [verdict for verdict in verdicts if verdict.case is benchmark_case(task)]
    fitted = Evidence(task, observed((each for each in verdicts if each not in held_out), decimals))
    members = fit(fitted)
    for attempt in range(2):
        on_fitted = fitted.settled(members)
        held_out += ask(trials(on_fitted, attempt)) if members else []
        everything = Evidence(task, fitted.observations + observed(held_out, decimals))
        best = everything.settled(members)
        fresh = [each for each in best.evidence.observations if each.verdict in held_out]
        if attempt or on_fitted.unexplained() or not best.wrong_outputs(fresh):
            break
        refitted = extended(everything, members)
        if refitted.unexplained():
            break
        members, fitted, held_out = refitted.members, everything, []
    return best, fresh


def _varying(verdicts: Sequence[Verdict]) -> set[str]:
    """The outputs that have more than one value. Predicting any other is no feat."""
    answers = [
        np.where(each.judged, each.reply.values, np.nan)
        for each in verdicts
        if isinstance(each.reply, Answer)
    ]
    values = np.reshape(answers, (-1, len(OUTPUT_OF)))
    lowest, highest = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    return set(OUTPUT_OF[lowest < highest].tolist())


def _has_no_cause(explanation: Hypothesis, observation: Observation) -> bool:
    """Nor has a wrong answer that the reference gives too."""
    if explanation.misfit(observation):
        return True
    is_wrong = observation.verdict.wrong[observation.slots].any()
    return bool(is_wrong) and not explanation.evidence.hypothesis().misfit(observation)


def _is_absorbed(explanation: Hypothesis, realistic: Observation) -> bool:
    """A family of behaviours on rare input is at work in a realistic scene, where it fits any small error."""
    families = [each for each in explanation.members if each.deviation.between and each.deviation.rare_input]
    return explanation.minus(*families).misfit(realistic) > explanation.misfit(realistic)


def _finding(
    explanation: Hypothesis,
    member: ConcreteDeviation,
    recorded: list[Observation],
    fresh: list[Observation],
    equally: list[ConcreteDeviation],
) -> list[Finding]:
    """None if the member mends no answer to a case."""
    plain = explanation.evidence.hypothesis()
    rest, alone = explanation.minus(member), plain.plus(member)
    mended = {each: rest.wrong(each) & ~explanation.wrong(each) for each in (*recorded, *fresh)}

    def mended_outputs(observations: list[Observation]) -> set[str]:
        return {output for each in observations for output in OUTPUT_OF[each.slots[mended[each]]].tolist()}

    def clarity(observation: Observation) -> tuple[bool, bool, bool, bool, bool, int]:
        case, slots = observation.case, observation.slots[mended[observation]]
        shows = observation.verdict.wrong[slots].any()
        is_sole_cause = not alone.wrong(observation)[mended[observation]].any()
        is_about_it = member.deviation.rule_in(case.task) in case.rules
        return not shows, case.large, not is_sole_cause, not is_about_it, case.tier != "core", case.size

    if not (showing := [each for each in recorded if mended[each].any()]):
        return []
    # Where two members each suffice for a wrong answer, neither one's removal shows.
    explained = (each for each in recorded if not explanation.misfit(each))
    involved = [*showing, *(each for each in explained if plain.misfit(each) and not alone.misfit(each))]
    witness = min(showing, key=clarity)
    slots, outputs = witness.slots[mended[witness]], mended_outputs(recorded)
    # Where an output is not explained in full, an unknown mistake may mimic a member on rare input. Then only
    # realistic scenes, on which the set must be right throughout, can confirm it.
    large = [each for each in recorded if each.case.large]
    realistic = [
        each for each in fresh if "/benchmark/" in each.case.id and not _is_absorbed(explanation, each)
    ]
    foretold = mended_outputs(fresh) - explanation.wrong_outputs(recorded)
    foretold |= mended_outputs(realistic) - explanation.wrong_outputs(large)
    foretold &= _varying([each.verdict for each in fresh]) - explanation.wrong_outputs(fresh)
    finding = Finding(
        concrete=member,
        task=explanation.evidence.task,
        outputs=tuple(output for output in OUTPUT_KEYS if output in outputs),
        witness=witness.verdict,
        shown_by=witness.verdict.value(int(slots[np.argmax(witness.verdict.wrong[slots])])),
        cases=frozenset(each.case.id for each in involved if each.verdict.failed),
        confirmed=bool(foretold),
        equally=tuple({each.deviation: each for each in equally}.values()),
    )
    return [finding]


def _crashes(task: Task, verdicts: Sequence[Verdict], ask: Ask) -> tuple[list[Finding], list[Verdict]]:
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
        confirmed = _crashes_again(deviation, witness.case, ask)
        findings.append(Finding(ConcreteDeviation(deviation), task, (), witness, None, cases, confirmed))
        left -= strikes[deviation]
    return findings, [verdict for verdict in unanswered if verdict not in crashed]


def _crashes_again(deviation: Deviation, witness: Case, ask: Ask) -> bool:
    varied = filter(None, (as_trial(witness, scene) for scene in variations(witness, random.Random(0))))
    struck = [case for case in varied if deviation.raises_on and deviation.raises_on(read_scene(case.scene))]
    return {verdict.outcome for verdict in ask(struck)} == {"crash"}

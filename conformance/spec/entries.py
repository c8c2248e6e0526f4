"""What `mpii quirks` knows about an id, with every number worked out. These fields are its JSON."""

import difflib
import math
from typing import Literal

import msgspec

from conformance.answers import KEYS, OUTPUT_OF, TOTAL, Answer
from conformance.cases import Case, all_recorded_cases, case_named, recorded_cases
from conformance.deviations import CATALOGUE, ConcreteDeviation, Deviation, Mutant, start_of
from conformance.impact import Cost, stored_cost, stored_costs, stored_label, why_no_figure
from conformance.spec.quirks import QUIRKS, Contrast, Quirk
from conformance.spec.rules import RULES
from conformance.spec.searching import search
from conformance.verdicts import differs, tolerance
from mpii_ref.errors import InputError
from mpii_ref.inputs import TASKS, Task

Value = float | Literal["raises"]

_QUOTED = KEYS.index("at.0.1")


class Witness(msgspec.Struct, frozen=True):
    case: str
    why: str
    output: str
    toolkit: Value
    other: Value


def witness_in(case: Case, concrete: ConcreteDeviation) -> Witness | None:
    """The first value that differs, which is Total if that does."""
    reply = Mutant(case.task, [concrete]).reply(start_of(case.scene))
    expected, slot = case.expected, TOTAL
    if isinstance(expected, Answer) and isinstance(reply, Answer):
        moved = expected.reported & differs(reply.values, expected.values, tolerance(None))
        if not moved.any():
            return None
        first = int(moved.argmax())
        slot = _QUOTED if OUTPUT_OF[first] == "at" and moved[_QUOTED] else first
    elif not isinstance(expected, Answer) and not isinstance(reply, Answer):
        return None
    toolkit: Value = float(expected.values[slot]) if isinstance(expected, Answer) else "raises"
    other: Value = float(reply.values[slot]) if isinstance(reply, Answer) else "raises"
    return Witness(case.id, case.why, KEYS[slot], toolkit, other)


def smallest_witness(task: Task, concrete: ConcreteDeviation) -> Witness | None:
    """Preferring a case of its rule, then a Total that moves, then the core tier, then few points."""
    fair = [case for case in recorded_cases(task) if case.fair.any()]
    fair.sort(key=lambda case: (case.large, case.tier != "core", case.size))
    for cases in ([case for case in fair if concrete.deviation.rule in case.rules], fair):
        found = []
        for witness in filter(None, (witness_in(case, concrete) for case in cases)):
            if witness.output == "total" and _has_two_numbers(witness):
                return witness
            found.append(witness)
        if found:
            return max(found, key=_has_two_numbers)
    return None


def _has_two_numbers(witness: Witness) -> bool:
    return all(
        isinstance(value, float) and not math.isnan(value) for value in (witness.toolkit, witness.other)
    )


class Comparison(msgspec.Struct, frozen=True):
    """The toolkit against one other reading."""

    task: Task
    deviation: str | None
    reading: str
    witness: Witness | None
    cost: Cost | None
    cost_note: str
    """The data on which the cost was measured, or why there is none."""


class QuirkEntry(msgspec.Struct, frozen=True, tag_field="kind", tag="quirk"):
    id: str
    title: str
    rules: list[str]
    papers: str | None
    toolkit: str
    comparisons: list[Comparison]
    real_data: str | None


class RuleEntry(msgspec.Struct, frozen=True, tag_field="kind", tag="rule"):
    id: str
    title: str
    statement: str
    cases: list[str]
    quirks: list[str]
    deviations: list[str]


class DeviationEntry(msgspec.Struct, frozen=True, tag_field="kind", tag="deviation"):
    id: str
    title: str
    rule: str
    fix: str
    comparisons: list[Comparison]
    quirks: list[str]


Entry = QuirkEntry | RuleEntry | DeviationEntry


def look_up(given: str) -> Entry:
    name = given.strip().lower().replace("_", "-")
    if name in QUIRKS:
        return quirk_entry(QUIRKS[name])
    if name in CATALOGUE:
        return deviation_entry(CATALOGUE[name])
    if name.upper() in RULES:
        return rule_entry(name.upper())
    known = {id_.lower(): id_ for id_ in (*QUIRKS, *CATALOGUE, *RULES)}
    near = [known[id_] for id_ in difflib.get_close_matches(name, known, cutoff=0.75)] or search(given)[:3]
    hint = f"Did you mean {' or '.join(near)}? " if near else ""
    raise InputError(f"no quirk, rule or deviation matches {given!r}. {hint}`mpii quirks` lists the quirks.")


def quirk_entry(quirk: Quirk) -> QuirkEntry:
    official = {str(task): stored_costs().tasks[task].official_total for task in TASKS}
    return QuirkEntry(
        id=quirk.id,
        title=quirk.title,
        rules=quirk.rules.split(),
        papers=quirk.papers or None,
        toolkit=quirk.toolkit,
        comparisons=list(map(_compare, quirk.contrasts)),
        real_data=quirk.real_data.format(**official, **stored_costs().experiments) or None,
    )


def rule_entry(rule_id: str) -> RuleEntry:
    return RuleEntry(
        id=rule_id,
        title=RULES[rule_id].title,
        statement=RULES[rule_id].statement,
        cases=[case.id for case in all_recorded_cases() if rule_id in case.rules],
        quirks=[quirk.id for quirk in QUIRKS.values() if rule_id in quirk.rules.split()],
        deviations=[each.id for each in CATALOGUE.values() if each.rule == rule_id],
    )


def deviation_entry(deviation: Deviation) -> DeviationEntry:
    return DeviationEntry(
        id=deviation.id,
        title=deviation.example().sentence,
        rule=deviation.rule,
        fix=deviation.fix,
        comparisons=[_compare(Contrast(task, deviation)) for task in deviation.tasks],
        quirks=[
            quirk.id
            for quirk in QUIRKS.values()
            if any(each.deviation is deviation for each in quirk.contrasts)
        ],
    )


def _compare(contrast: Contrast) -> Comparison:
    task, concrete = contrast.task, contrast.deviation.example()
    witness = (
        witness_in(case_named(contrast.case), concrete) if contrast.case else smallest_witness(task, concrete)
    )
    if contrast.deviation not in CATALOGUE.values():
        return Comparison(task, None, concrete.sentence, witness, None, "")
    found = stored_cost(task, concrete)
    cost, note = (found, stored_label(task)) if found else (None, why_no_figure(task, contrast.deviation))
    return Comparison(task, contrast.deviation.id, concrete.sentence, witness, cost, note)

"""What `mpii quirks` knows about an id, with every number worked out. These fields are its JSON."""

import difflib

import msgspec

from conformance._cases.corpus import all_recorded_cases
from conformance._costs import Cost, stored_cost, stored_label
from conformance._costs.stored import stored, why_no_figure
from conformance._deviations import CATALOGUE
from conformance._deviations.record import Deviation
from conformance._quirks.catalogue import QUIRKS, Contrast, Quirk
from conformance._quirks.witness import Witness, case_named, smallest_witness, witness_in
from conformance._rules import RULES
from conformance._scenes import TASKS, Task
from mpii_ref._errors import InputError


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
    containing = [id_ for id_ in known if len(name) > 2 and name in id_]
    near = list(dict.fromkeys(difflib.get_close_matches(name, known, cutoff=0.75) + containing))[:5]
    hint = f"Did you mean {' or '.join(known[id_] for id_ in near)}? " if near else ""
    raise InputError(
        f"no quirk, rule or deviation has the id {given!r}. {hint}`mpii quirks` lists the quirks."
    )


def quirk_entry(quirk: Quirk) -> QuirkEntry:
    official = {str(task): stored().tasks[task].official_total for task in TASKS}
    return QuirkEntry(
        id=quirk.id,
        title=quirk.title,
        rules=quirk.rules.split(),
        papers=quirk.papers or None,
        toolkit=quirk.toolkit,
        comparisons=list(map(_compare, quirk.contrasts)),
        real_data=quirk.real_data.format(**official, **stored().experiments) or None,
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
    task, applied = contrast.task, contrast.deviation.example()
    witness = (
        witness_in(case_named(contrast.case), applied) if contrast.case else smallest_witness(task, applied)
    )
    if contrast.deviation not in CATALOGUE.values():
        return Comparison(task, None, applied.sentence, witness, None, "")
    found = stored_cost(task, applied)
    cost, note = (found[1], stored_label(task)) if found else (None, why_no_figure(task, contrast.deviation))
    return Comparison(task, contrast.deviation.id, applied.sentence, witness, cost, note)

"""The sentences and tables that the formats share, as plain text."""

import math
import shlex

from conformance.reports.build import BENCHMARK_DATA, USER_DATA
from conformance.reports.model import CaseResult, Cause, LabelFile, OutputVerdict, Report, Tally
from conformance.text import heading, number
from conformance.verdicts import WrongValue
from mpii_ref.errors import counted
from mpii_ref.joints import COLUMNS

RESULT_KEYS = "total, joints, columns, upper_body, auc, curve and at"
_UNANSWERED = {"crash": "Crashes", "timeout": "Timeouts", "not_reported": "Empty answers"}


def joined(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def altered(labels: LabelFile) -> str:
    return f"The label file {labels.file} is altered: {labels.says}. mpii audit lists the details."


def notes(report: Report) -> list[str]:
    others = (each for each in report.label_files if each.status != "altered")
    return [*report.notes, *(f"Audited {each.file}, apart from the scorer: {each.says}." for each in others)]


def verdict(report: Report) -> str:
    judged = sum(case.outcome != "unjudged" for case in report.cases)
    failed = sum(case.failed for case in report.cases)
    if report.conforms:
        return f"conforms on {counted(judged, 'case')}."
    if not judged:
        return "could not be judged: no correct evaluator is bound by the chosen cases."
    if not failed:
        return f"does not conform. No case fails, but {report.altered[0].file} is altered."
    confirmed = sum(cause.confirmed for cause in report.causes)
    suspected, unexplained = len(report.causes) - confirmed, len(report.unexplained)
    is_answered = any(case.outcome in ("pass", "wrong") for case in report.cases)
    if not report.repeatable:
        reason = "its answers depend on earlier calls, or on chance"
    elif confirmed and not suspected and not unexplained and (report.explained or not is_answered):
        reason = f"{counted(confirmed, 'cause explains', 'causes explain')} all of them"
    else:
        counts = {
            f"{counted(confirmed, 'cause')} found": confirmed,
            f"{counted(suspected, 'cause')} suspected": suspected,
            f"{unexplained} unexplained": unexplained,
            "fresh scenes show more": not report.explained and not unexplained,
        }
        reason = "; ".join(text for text, count in counts.items() if count)
    return f"does not conform. {failed} of {judged} cases fail: {reason}."


def says(cause: Cause) -> str:
    return cause.says if cause.confirmed else f"Suspected, and not confirmed: {cause.says}"


def details(cause: Cause) -> list[str]:
    return [
        *(f"Or, fitting equally well, {other}: {says}" for other, says in cause.equally.items()),
        f"{cost(cause)}. Affects {affected(cause)}.",
        f"Witness {cause.witness.id}: {outcome(cause.witness)}",
        f"Fix, at {cause.where}: {cause.fix}" if cause.where else f"Fix: {cause.fix}",
    ]


def table(report: Report, task: str) -> list[list[str]]:
    """Failing cases, by tier and output."""
    outputs = [each for each in report.outputs if each.task == task and each.judged]
    return [[task, "failing", *(heading(each.output) for each in outputs)]] + [
        [tally.tier, _failing(tally), *(_cell(each, tally) for each in outputs)]
        for tally in report.tiers
        if tally.task == task
    ]


def tasks(report: Report) -> list[str]:
    return list(dict.fromkeys(tally.task for tally in report.tiers))


def _failing(tally: Tally) -> str:
    return f"{tally.failed} of {sum(tally.outcomes.values()) - tally.outcomes['unjudged']}"


def _cell(output: OutputVerdict, tally: Tally) -> str:
    return str(output.wrong.get(tally.tier, "ok" if tally.tier in output.judged else "-"))


def table_notes(report: Report) -> str:
    outcomes = [case.outcome for case in report.cases]
    notes = [f"{name}: {outcomes.count(each)}." for each, name in _UNANSWERED.items() if each in outcomes]
    has_curve = any(each.output == "curve" and each.judged for each in report.outputs)
    lacking = [each.output for each in report.outputs if not each.judged]
    if absent := dict.fromkeys(heading(output) for output in lacking if not (has_curve and output == "at")):
        notes.append(f"Not reported: {', '.join(absent)}.")
    if report.ignored_keys:
        notes.append(f"Ignored keys: {', '.join(report.ignored_keys)}. The known ones are {RESULT_KEYS}.")
    if "unjudged" in outcomes:
        notes.append(f"Not judged: {outcomes.count('unjudged')} (last bit, or the toolkit raises).")
    return " ".join(notes)


def outcome(case: CaseResult, most: int = 3) -> str:
    values = list(map(_value, case.wrong[:most])) or [case.outcome.replace("_", " ")]
    if len(case.wrong) > most:
        values.append(f"and {len(case.wrong) - most} more")
    return "; ".join(values) + (f": {case.message}" if case.message else "")


def _value(value: WrongValue) -> str:
    digits = next((n for n in (6, 12) if number(value.actual, n) != number(value.expected, n)), 17)
    return f"{heading(value.key)} is {number(value.actual, digits)}, not {number(value.expected, digits)}"


def affected(cause: Cause) -> str:
    names = list(map(heading, cause.outputs))
    if len(columns := [heading(output) for output in cause.outputs if output in COLUMNS]) > 2:
        names = list(dict.fromkeys("columns" if name in columns else name for name in names))
    return ", ".join(names) or "whether it answers at all"


def cost(cause: Cause) -> str:
    if not (measured := cause.cost):
        return "Cost: not measured"
    changes = measured.changes
    text = ", ".join(f"{heading(key)} {points(change)}" for key, change in changes.items() if key)
    text = text if set(map(points, changes.values())) != {"0"} else "none"
    data = cause.cost_data if cause.cost_data in (USER_DATA, BENCHMARK_DATA) else "public predictions"
    return f"Cost on {data}: {text}" + (", and it reorders your methods" if cause.reorders else "")


def points(change: float) -> str:
    if math.isnan(change):
        return "undefined"
    return "0" if abs(change) < 0.00005 else f"{change:+.2f}" if abs(change) >= 0.005 else f"{change:+.4f}"


def cost_basis(report: Report) -> str:
    """It says why a cause may have one figure in the first lines, and another as its cost."""
    sources = dict.fromkeys(cause.cost_data for cause in report.causes if cause.cost)
    stored = "; ".join(source for source in sources if source not in (USER_DATA, BENCHMARK_DATA))
    text = "A cost is in points, for one cause alone. The first lines can differ, since they hold all causes"
    if stored:
        return f"{text} and come from other data. Costs on public predictions are stored for {stored}."
    return f"{text}." if sources else ""


def remedies(report: Report) -> list[str]:
    """What became of the patch, or else what can be done."""
    patch, lines = report.patch, []
    if patch and patch.file and patch.folder:
        left = [heading(each.output) for each in patch.safety if each.status in ("off", "unknown")]
        lines = [
            f"Wrote a patch. On a patched copy, it mends {joined(patch.mends)}.",
            f"After it, the scorer is still off, or not known to be right, in {joined(left)}."
            if left
            else "After it, each of the scorer's values equals the toolkit's at benchmark size.",
            f"It leaves {joined(patch.remains)}." if patch.remains else "It leaves no known cause.",
            f"To apply it: {shlex.join(['git', '-C', patch.folder, 'apply', patch.file])}",
        ]
    elif patch:
        lines = [f"No patch was written: {patch.reason}."]
    elif known := [cause.id for cause in report.causes if cause.where]:
        lines = [f"--patch FILE tries the known edits for {joined(known)}, and writes their diff."]
    if any(case.failed and case.task == "single" for case in report.cases):
        lines.append("mpii scorer prints a scorer that conforms, for you to copy.")
    return lines


def ranking(report: Report) -> list[list[str]]:
    rows = [["method", "official", "rank", "observed", "rank"]]
    for row in sorted(report.ranking, key=lambda row: row.official_rank):
        official = f"{row.official:.2f}", str(row.official_rank)
        rows.append([row.name, *official, f"{row.deviating:.2f}", str(row.deviating_rank)])
    return rows


def ranking_verdict(report: Report) -> str:
    moves = any(row.official_rank != row.deviating_rank for row in report.ranking)
    order = "" if len(report.ranking) < 2 else " The ranking changes." if moves else " The ranking stays."
    return f"Total on {USER_DATA}, as the evaluator itself gave it.{order}"


def gate_verdict(report: Report) -> str:
    assert report.gate
    gate, new = report.gate, set(report.gate.new_cases)
    known = counted(gate.known_failures, "known failure")
    if report.altered:
        text = "Gate failed: a label file is altered, which no baseline accepts. Restore it."
    elif gate.updated:
        text = f"Baseline written, with {known}."
    elif gate.passed:
        text = f"Gate passed: nothing changed, with {known}."
    else:
        text = f"Gate failed: {counted(len(gate.changes), 'case')} changed. If intended, run with --update."
    if new:
        failing = sum(case.failed for case in report.cases if case.id in new)
        text += f" {counted(len(new), 'new case')} ({failing} failing) not in the baseline: use --update."
    if gate.unpinned_outputs:
        text += f" The baseline does not cover {', '.join(map(heading, gate.unpinned_outputs))}."
    return text

"""The sentences and tables that the formats share."""

import math
import shlex
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from conformance.reports.build import BENCHMARK_DATA, USER_DATA
from conformance.reports.formats import INDENT, Line, Parts
from conformance.reports.model import CaseResult, Cause, LabelFile, Report
from conformance.text import heading, told_apart
from conformance.verdicts import FAILURES, WrongValue
from mpii_ref.errors import counted
from mpii_ref.joints import COLUMNS

RESULT_KEYS = "total, joints, columns, upper_body, auc, curve and at"
_UNANSWERED = {"crash": "Crashes", "timeout": "Timeouts", "not_reported": "Empty answers"}


def joined(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def altered(labels: LabelFile) -> str:
    return f"The label file {labels.file} is altered: {labels.says}. mpii audit lists the details."


def tallies(report: Report) -> Parts:
    """How the evaluator was called, and for each task its failing cases by tier and output."""
    unaltered = (each for each in report.label_files if each.status != "altered")
    audits = [f"Audited {each.file}, apart from the scorer: {each.says}." for each in unaltered]
    found, *others = [*report.notes, *audits] or [""]
    yield from (Line(found, "note"), Line(" ".join(others), "note"))
    for task, of_task in groupby(report.tiers, attrgetter("task")):
        outputs = [each for each in report.outputs if each.task == task and each.judged]
        table = [[task, "failing", *(heading(each.output) for each in outputs)]]
        for tally in of_task:
            tier, failed = tally.tier, sum(tally.outcomes[each] for each in FAILURES)
            cells = [str(each.wrong.get(tier, "ok" if tier in each.judged else "-")) for each in outputs]
            table.append([tier, f"{failed} of {failed + tally.outcomes['pass']}", *cells])
        yield table
    yield Line(" ".join(_left_out(report)), "note")


def _left_out(report: Report) -> Iterator[str]:
    outcomes = Counter[str](case.outcome for case in report.cases)
    yield from (f"{name}: {outcomes[each]}." for each, name in _UNANSWERED.items() if each in outcomes)
    has_curve = any(each.output == "curve" and each.judged for each in report.outputs)
    lacking = [each.output for each in report.outputs if not each.judged]
    if absent := dict.fromkeys(heading(output) for output in lacking if not (has_curve and output == "at")):
        yield f"Not reported: {', '.join(absent)}."
    if report.ignored_keys:
        yield f"Ignored keys: {', '.join(report.ignored_keys)}. The known ones are {RESULT_KEYS}."
    if "unjudged" in outcomes:
        yield f"Not judged: {outcomes['unjudged']} (last bit, or the toolkit raises)."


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


def outcome(case: CaseResult, most: int = 3) -> str:
    values = list(map(_value, case.wrong[:most])) or [case.outcome.replace("_", " ")]
    if len(case.wrong) > most:
        values.append(f"and {len(case.wrong) - most} more")
    return "; ".join(values) + (f": {case.message}" if case.message else "")


def _value(value: WrongValue) -> str:
    actual, expected = told_apart(value.actual, value.expected)
    return f"{heading(value.key)} is {actual}, not {expected}"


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
    text = text if any(changes.values()) else "none"
    data = cause.cost_data if cause.cost_data in (USER_DATA, BENCHMARK_DATA) else "public predictions"
    return f"Cost on {data}: {text}" + (", and it reorders your methods" if cause.reorders else "")


def points(change: float) -> str:
    if math.isnan(change):
        return "undefined"
    return "0" if not change else f"{change:+.2f}" if abs(change) >= 0.005 else f"{change:+.2g}"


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


def ranking(report: Report) -> Parts:
    if not report.ranking:
        return []
    moves = any(row.official_rank != row.deviating_rank for row in report.ranking)
    order = "" if len(report.ranking) < 2 else " The ranking changes." if moves else " The ranking stays."
    table = [["method", "official", "rank", "observed", "rank"]]
    for row in sorted(report.ranking, key=lambda row: row.official_rank):
        official = f"{row.official:.2f}", str(row.official_rank)
        table.append([row.name, *official, f"{row.deviating:.2f}", str(row.deviating_rank)])
    return [Line(f"Total on {USER_DATA}, as the evaluator itself gave it.{order}", gap=True), table]


def gate_lines(report: Report, most: int | None = None) -> Iterator[Line]:
    if not (gate := report.gate):
        return
    known = counted(gate.known_failures, "known failure")
    if report.altered:
        text = "Gate failed: a label file is altered, which no baseline accepts. Restore it."
    elif gate.updated:
        text = f"Baseline written, with {known}."
    elif gate.passed:
        text = f"Gate passed: nothing changed, with {known}."
    else:
        text = f"Gate failed: {counted(len(gate.changes), 'case')} changed. If intended, run with --update."
    if new := gate.new_cases:
        failing = sum(case.failed for case in report.cases if case.id in new)
        text += f" {counted(len(new), 'new case')} ({failing} failing) not in the baseline: use --update."
    if gate.unpinned_outputs:
        text += f" The baseline does not cover {', '.join(map(heading, gate.unpinned_outputs))}."
    yield Line(title=text, status="pass" if gate.passed else "fail", gap=True)
    yield from listed(list(map(str, gate.changes)), most)


def listed(items: list[str], most: int | None, title: str = "") -> Iterator[Line]:
    if items:
        yield Line(title=title, gap=True)
    yield from (Line(item, mark=INDENT) for item in items[:most])
    if most and len(items) > most:
        yield Line(f"and {len(items) - most} more: see --details", "note", INDENT)

"""The sentences and tables that the formats share, as plain text."""

import math

from conformance.reports.build import BENCHMARK_DATA, USER_DATA
from conformance.reports.model import CaseResult, Cause, OutputVerdict, Report, Tally
from conformance.text import heading, number
from mpii_ref.errors import counted

RESULT_KEYS = "total, joints, columns, upper_body, auc, curve and at"
UNJUDGED = "its answer hangs on the last bit, or the toolkit raises"


def label(key: str) -> str:
    """The name of an output, or of one of its values."""
    output, _, part = key.partition(".")
    if output == "at":
        return f"PCKh@{part or 't'}"
    if part:
        return f"the curve at {part}" if output == "curve" else part.replace("_", " ")
    return heading(output)


def verdict(report: Report) -> str:
    judged = sum(case.outcome != "unjudged" for case in report.cases)
    failed = sum(case.failed for case in report.cases)
    if report.conforms:
        return f"conforms on {counted(judged, 'case')}."
    if not judged:
        return "could not be judged: no correct evaluator is bound by the chosen cases."
    confirmed = sum(cause.confirmed for cause in report.causes)
    if not report.repeatable:
        reason = "its answers depend on earlier calls, or on chance"
    elif (
        confirmed == len(report.causes)
        and confirmed
        and not report.unexplained
        and (report.explained or not _answered(report))
    ):
        reason = f"{counted(confirmed, 'cause')} {'explains' if confirmed == 1 else 'explain'} all of them"
    else:
        counts = {f"{counted(confirmed, 'cause')} found": confirmed}
        counts |= {f"{counted(count := len(report.causes) - confirmed, 'cause')} suspected": count}
        counts |= {f"{len(report.unexplained)} unexplained": len(report.unexplained)}
        is_mispredicted = not report.explained and not report.unexplained
        reason = "; ".join(
            [text for text, count in counts.items() if count] + ["fresh scenes show more"] * is_mispredicted
        )
    return f"does not conform. {failed} of {judged} cases fail: {reason}."


def _answered(report: Report) -> bool:
    return any(case.outcome in ("pass", "wrong") for case in report.cases)


def says(cause: Cause) -> str:
    return cause.says if cause.confirmed else f"Suspected, and not confirmed: {cause.says}"


def table(report: Report, task: str) -> list[list[str]]:
    """Failing cases, by tier and output."""
    outputs = [each for each in report.outputs if each.task == task and each.judged]
    return [[task, "failing", *(label(each.output) for each in outputs)]] + [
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
    notes = [
        f"{name}: {outcomes.count(outcome)}."
        for outcome, name in {
            "crash": "Crashes",
            "timeout": "Timeouts",
            "not_reported": "Empty answers",
        }.items()
        if outcome in outcomes
    ]
    has_curve = any(each.output == "curve" and each.judged for each in report.outputs)
    lacking = [each.output for each in report.outputs if not each.judged]
    if absent := dict.fromkeys(label(output) for output in lacking if not (has_curve and output == "at")):
        notes.append(f"Not reported: {', '.join(absent)}.")
    if report.ignored_keys:
        notes.append(f"Ignored keys: {', '.join(report.ignored_keys)}. The known ones are {RESULT_KEYS}.")
    if "unjudged" in outcomes:
        notes.append(f"Not judged: {outcomes.count('unjudged')} (last bit, or the toolkit raises).")
    return " ".join(notes)


def outcome(case: CaseResult, most: int = 3) -> str:
    message = f": {case.message}" if case.message else ""
    if not case.wrong:
        return case.outcome.replace("_", " ") + message
    shown = []
    for each in case.wrong[:most]:
        digits = next((n for n in (6, 12) if number(each.actual, n) != number(each.expected, n)), 17)
        shown.append(
            f"{label(each.key)} is {number(each.actual, digits)}, not {number(each.expected, digits)}"
        )
    return (
        "; ".join(shown)
        + (f"; and {len(case.wrong) - most} more" if len(case.wrong) > most else "")
        + message
    )


def affected(cause: Cause) -> str:
    names = list(map(label, cause.outputs))
    columns = [
        name for name in names if name in ("Head", "Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle")
    ]
    if len(columns) > 2:
        names = [name for name in names if name not in columns]
        names.insert("Total" in names, "columns")
    return ", ".join(names) or "whether it answers at all"


def cost(cause: Cause) -> str:
    if not (measured := cause.cost):
        return "not measured"
    changes = {"total": measured.total}
    if measured.worst_column:
        changes[measured.worst_column] = measured.column
    if measured.other_output:
        changes[measured.other_output] = measured.other
    text = ", ".join(f"{label(key)} {points(change)}" for key, change in changes.items())
    text = text if set(map(points, changes.values())) != {"0"} else "none"
    text += f" on {BENCHMARK_DATA}" * (cause.cost_data == BENCHMARK_DATA)
    return text + (", and it reorders your methods" if cause.reorders else "")


def points(change: float) -> str:
    if math.isnan(change):
        return "undefined"
    return "0" if abs(change) < 0.00005 else f"{change:+.2f}" if abs(change) >= 0.005 else f"{change:+.4f}"


def cost_basis(report: Report) -> str:
    sources = dict.fromkeys(cause.cost_data for cause in report.causes if cause.cost)
    stored = "; ".join(source for source in sources if source not in (USER_DATA, BENCHMARK_DATA))
    if USER_DATA not in sources:
        unless = "Unless they name the benchmark scene, costs" if BENCHMARK_DATA in sources else "Costs"
        return f"{unless} are in points, as stored for {stored}." if stored else ""
    others = ", ".join(
        cause.id
        for cause in report.causes
        if cause.cost and cause.cost_data not in (USER_DATA, BENCHMARK_DATA)
    )
    rest = f" They cannot show {others}: that cost is as stored for {stored}." if stored else ""
    return f"Costs are in points, on {USER_DATA}.{rest}"


def ranking(report: Report) -> list[list[str]]:
    return [["method", "official", "rank", "observed", "rank"]] + [
        [
            row.name,
            f"{row.official:.2f}",
            str(row.official_rank),
            f"{row.deviating:.2f}",
            str(row.deviating_rank),
        ]
        for row in sorted(report.ranking, key=lambda row: row.official_rank)
    ]


def ranking_verdict(report: Report) -> str:
    moves = any(row.official_rank != row.deviating_rank for row in report.ranking)
    order = "" if len(report.ranking) < 2 else " The ranking changes." if moves else " The ranking stays."
    return f"Total on {USER_DATA}, as the evaluator itself gave it.{order}"


def gate_verdict(report: Report) -> str:
    assert report.gate
    gate, new = report.gate, set(report.gate.new_cases)
    if gate.updated:
        text = f"Baseline written, with {counted(gate.known_failures, 'known failure')}."
    elif gate.passed:
        text = f"Gate passed: nothing changed, with {counted(gate.known_failures, 'known failure')}."
    else:
        text = f"Gate failed: {counted(len(gate.changes), 'case')} changed. If intended, run with --update."
    if new:
        failing = sum(case.failed for case in report.cases if case.id in new)
        text += (
            f" {counted(len(new), 'new case')} ({failing} failing) not in the baseline: --update adds them."
        )
    if gate.unpinned_outputs:
        text += f" The baseline does not cover {', '.join(map(label, gate.unpinned_outputs))}."
    return text

"""The report for a terminal, which is one screen unless details are asked for, and as Markdown."""

from collections.abc import Sequence

from conformance.reports import wording
from conformance.reports.formats import Line, Parts, as_markdown, as_text, print_parts
from conformance.reports.leading import opening
from conformance.reports.model import Report

_IN_FULL = 3
_LISTED, _LISTED_IN_MARKDOWN = 5, 20


def print_reports(reports: Sequence[Report], details: bool) -> None:
    for place, report in enumerate(reports):
        print_parts([Line(title=report.title, gap=place > 0), *_for_terminal(report, details)])


def plain_text(report: Report) -> str:
    return as_text([Line(title=report.title), *_for_terminal(report, details=False)]).plain


def markdown_report(reports: Sequence[Report]) -> str:
    return "\n".join(as_markdown(f"Evaluator {report.title}", _for_markdown(report)) for report in reports)


def _for_terminal(report: Report, details: bool) -> Parts:
    most = None if details else _LISTED
    yield from opening(report)
    yield Line(wording.verdict(report), title=report.title, gap=True)
    yield from _findings(report, most, all_in_full=details or len(report.causes) == _IN_FULL + 1)
    failing, steps = [case for case in report.cases if case.failed], wording.remedies(report)
    if details:
        unexplained = {case.id for case in report.unexplained}
        explained = [f"{case.id}: {wording.outcome(case)}" for case in failing if case.id not in unexplained]
        yield from wording.listed(explained, most, "Explained failures:")
    elif failing:
        steps.insert(0, _next_step(report))
    for place, step in enumerate(steps if report.patch else [" ".join(steps)]):
        yield Line(step, gap=not place)
    yield from wording.gate_lines(report, most)
    if report.gate:
        yield from wording.listed([f"new: {case}" for case in report.gate.new_cases], most)


def _for_markdown(report: Report) -> Parts:
    yield from opening(report)
    yield Line(f"It {wording.verdict(report)}")
    yield from wording.gate_lines(report, _LISTED_IN_MARKDOWN)
    yield from _findings(report, _LISTED_IN_MARKDOWN, all_in_full=True)
    yield from map(Line, wording.remedies(report))


def _findings(report: Report, most: int | None, all_in_full: bool) -> Parts:
    yield from wording.tallies(report)
    for place, cause in enumerate(report.causes):
        says, in_full = f"({cause.rule}) {wording.says(cause)}", all_in_full or place < _IN_FULL
        if cause.equally and not in_full:
            says += f" Or, fitting equally well: {', '.join(cause.equally)}."
        mark = f"{place + 1}. "
        yield Line(says, mark=mark, title=cause.id, gap=not place)
        if in_full:
            yield from (Line(detail, mark=" " * len(mark)) for detail in wording.details(cause))
    yield Line(wording.cost_basis(report), "note")
    yield from wording.ranking(report)
    unexplained = [f"{case.id}: {wording.outcome(case)}" for case in report.unexplained]
    yield from wording.listed(unexplained, most, "Unexplained, smallest first:")


def _next_step(report: Report) -> str:
    if all(case.outcome in ("not_reported", "unjudged") for case in report.cases):
        return f"Next: return Total as a number, or a mapping with any of {wording.RESULT_KEYS}."
    if not report.causes:
        return "Next: mpii quirks CASE_ID prints a case, --case ID runs one, and --html FILE draws them."
    pin = "" if report.gate else "; --baseline FILE --update to pin these"
    return f"Next: --details for every cost, witness and fix; mpii quirks {report.causes[0].id}{pin}."

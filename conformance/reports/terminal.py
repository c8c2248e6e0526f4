"""The report for a terminal: one screen, unless details are asked for. Plain when piped."""

import io
from collections.abc import Sequence

from rich.text import Text

from conformance.reports import wording
from conformance.reports.formats import STYLES, Printer
from conformance.reports.leading import opening
from conformance.reports.model import Cause, Report

_IN_FULL = 3
_LISTED = 5


def print_reports(reports: Sequence[Report], as_json: bool, details: bool) -> None:
    if as_json:
        print(f"[{', '.join(report.to_json() for report in reports)}]")
        return
    for place, report in enumerate(reports):
        _ReportPrinter(details).report(report, first=not place)


def as_text(report: Report) -> str:
    text = io.StringIO()
    _ReportPrinter(details=False, file=text).report(report, first=True)
    return text.getvalue().rstrip()


class _ReportPrinter(Printer):
    def __init__(self, details: bool, file: io.StringIO | None = None) -> None:
        super().__init__(file)
        self._details = details

    def report(self, report: Report, first: bool) -> None:
        self.line(report.title, "bold", gap=not first)
        for status, sentence in opening(report):
            self.line(sentence, STYLES.get(status, ""), indent=2)
        self.line(Text.assemble((report.title, "bold"), " ", wording.verdict(report)), gap=True)
        found, *others = wording.notes(report) or [""]
        for paragraph in (found, " ".join(others)):
            self.line(paragraph, "dim")
        for task in wording.tasks(report):
            self.table(wording.table(report, task))
        self.line(wording.table_notes(report), "dim")
        for place, cause in enumerate(report.causes):
            self._cause(place, cause, self._details or place < _IN_FULL or len(report.causes) == _IN_FULL + 1)
        self.line(wording.cost_basis(report), "dim")
        if report.ranking:
            self.line(wording.ranking_verdict(report), gap=True)
            self.table(wording.ranking(report), gap=False)
        unexplained = {case.id: f"{case.id}: {wording.outcome(case)}" for case in report.unexplained}
        self._list("Unexplained, smallest first:", list(unexplained.values()))
        steps = []
        if self._details:
            failing = [case for case in report.cases if case.failed and case.id not in unexplained]
            self._list("Explained failures:", [f"{case.id}: {wording.outcome(case)}" for case in failing])
        elif any(case.failed for case in report.cases):
            steps = [_next_step(report)]
        steps += wording.remedies(report)
        for place, line in enumerate(steps if report.patch else [" ".join(steps)]):
            self.line(line, gap=not place)
        if gate := report.gate:
            self.line(wording.gate_verdict(report), "bold green" if gate.passed else "bold red", gap=True)
            self._list("", list(map(str, gate.changes)))
            self._list("", [f"new: {case}" for case in gate.new_cases])

    def _cause(self, place: int, cause: Cause, in_full: bool) -> None:
        name = Text.assemble((cause.id, "bold"), f" ({cause.rule}) {wording.says(cause)}")
        if cause.equally and not in_full:
            name.append(f" Or, fitting equally well: {', '.join(cause.equally)}.")
        self.line(name, indent=3, gap=not place, mark=f"{place + 1}. ")
        for line in wording.details(cause) if in_full else ():
            self.line(line, indent=3)

    def _list(self, title: str, lines: list[str]) -> None:
        if lines:
            self.line(title, "bold", gap=True)
        shown = lines if self._details else lines[:_LISTED]
        for line in shown:
            self.line(line, indent=2)
        if len(lines) > len(shown):
            self.line(f"and {len(lines) - len(shown)} more: see --details", "dim", indent=2)


def _next_step(report: Report) -> str:
    if all(case.outcome in ("not_reported", "unjudged") for case in report.cases):
        return f"Next: return Total as a number, or a mapping with any of {wording.RESULT_KEYS}."
    if not report.causes:
        return "Next: mpii quirks CASE_ID prints a case, --case ID runs one, and --html FILE draws them."
    pin = "" if report.gate else "; --baseline FILE --update to pin these"
    return f"Next: --details for every cost, witness and fix; mpii quirks {report.causes[0].id}{pin}."

"""The report for a terminal: one screen, unless details are asked for. Plain when piped."""

import io
import itertools
import sys
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from conformance.reports import wording
from conformance.reports.leading import headline
from conformance.reports.model import Cause, Report
from conformance.text import aligned

_IN_FULL = 3
_LISTED = 5
_STYLES = {"official": "green", "equal": "green", "off": "red", "unknown": "yellow"}


def show(reports: Sequence[Report], details: bool) -> None:
    console = Console(highlight=False, markup=False, emoji=False, soft_wrap=not sys.stdout.isatty())
    for place, report in enumerate(reports):
        _Printer(console, details).report(report, first=not place)


def as_text(report: Report) -> str:
    text = io.StringIO()
    console = Console(
        file=text,
        highlight=False,
        markup=False,
        emoji=False,
        soft_wrap=True,
        force_jupyter=False,
        color_system=None,
    )
    _Printer(console, details=False).report(report, first=True)
    return text.getvalue().rstrip()


class _Printer:
    def __init__(self, console: Console, details: bool) -> None:
        self._console, self._details = console, details

    def report(self, report: Report, first: bool) -> None:
        self._line(report.title, "bold", gap=not first)
        for status, sentence in headline(report):
            self._line(sentence, _STYLES[status], indent=2)
        for caution in report.cautions:
            self._line(f"Caution: {caution}", "yellow", indent=2)
        self._line(Text.assemble((report.title, "bold"), " ", wording.verdict(report)), gap=True)
        for note in report.notes:
            self._line(note, "dim")
        for task in wording.tasks(report):
            self._table(wording.table(report, task))
        self._line(wording.table_notes(report), "dim")
        for place, cause in enumerate(report.causes):
            self._cause(place, cause, self._details or place < _IN_FULL or len(report.causes) == _IN_FULL + 1)
        self._line(wording.cost_basis(report), "dim")
        if report.ranking:
            self._line(wording.ranking_verdict(report), gap=True)
            self._table(wording.ranking(report), gap=False)
        self._list(
            "Unexplained, smallest first:", [f"{c.id}: {wording.outcome(c)}" for c in report.unexplained]
        )
        if self._details:
            unexplained = {case.id for case in report.unexplained}
            failing = [case for case in report.cases if case.failed and case.id not in unexplained]
            self._list("Explained failures:", [f"{case.id}: {wording.outcome(case)}" for case in failing])
        elif not report.conforms:
            self._line(_next_step(report), gap=True)
        if gate := report.gate:
            self._line(wording.gate_verdict(report), "bold green" if gate.passed else "bold red", gap=True)
            self._list("", list(map(str, gate.changes)))
            self._list("", [f"new: {case}" for case in gate.new_cases])

    def _cause(self, place: int, cause: Cause, in_full: bool) -> None:
        name = Text.assemble((cause.id, "bold"), f" ({cause.rule}) {wording.says(cause)}")
        self._line(name, indent=3, gap=not place, mark=f"{place + 1}. ")
        for other, says in cause.equally.items():
            self._line(f"Or, fitting equally well, {other}: {says}", indent=3)
        if in_full:
            self._line(f"Cost: {wording.cost(cause)}. Affects {wording.affected(cause)}.", indent=3)
            self._line(f"Witness {cause.witness.id}: {wording.outcome(cause.witness)}", indent=3)
            self._line(f"Fix: {cause.fix}", indent=3)

    def _table(self, rows: list[list[str]], gap: bool = True) -> None:
        """Columns that the terminal has no room for go below, with the first one repeated."""
        cells = aligned(rows)
        ends = itertools.accumulate(len(cell) + 2 for cell in cells[0])
        fitting = max(2, sum(self._console.soft_wrap or end - 2 <= self._console.width for end in ends))
        if gap:
            self._console.print()
        for place, row in enumerate(cells):
            line = Text("  ".join(row[:fitting]), "" if place else "bold")
            line.highlight_regex(r"(?<= )ok\b", "green")
            self._console.print(line, soft_wrap=True)
        if fitting < len(rows[0]):
            self._table([[row[0], *row[fitting:]] for row in rows], gap=False)

    def _list(self, title: str, lines: list[str]) -> None:
        if lines:
            self._line(title, "bold", gap=True)
        shown = lines if self._details else lines[:_LISTED]
        for line in shown:
            self._line(line, indent=2)
        if len(lines) > len(shown):
            self._line(f"and {len(lines) - len(shown)} more: see --details", "dim", indent=2)

    def _line(
        self, text: str | Text, style: str = "", indent: int = 0, gap: bool = False, mark: str = ""
    ) -> None:
        """`mark` stands in the indent of the first line."""
        if not text:
            return
        if gap:
            self._console.print()
        line, console = Text(text, style) if isinstance(text, str) else text, self._console
        margin = mark.ljust(indent)
        for part in [line] if console.soft_wrap else line.wrap(console, console.width - len(margin)):
            part.rstrip()
            console.print(Text(margin) + part, soft_wrap=True)
            margin = " " * len(margin)


def _next_step(report: Report) -> str:
    if all(case.outcome in ("not_reported", "unjudged") for case in report.cases):
        return f"Next: return Total as a number, or a mapping with any of {wording.RESULT_KEYS}."
    if not report.causes:
        return "Next: mpii quirks CASE_ID prints a case, --case ID runs one, and --html FILE draws them."
    steps = ["--details for every cost, witness and fix", f"mpii quirks {report.causes[0].id}"]
    return (
        "Next: "
        + "; ".join(steps if report.gate else [*steps, "--baseline FILE --update to pin these"])
        + "."
    )

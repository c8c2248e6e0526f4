"""Handing reports on: to standard output, to files and to pytest. Renderers are imported on demand."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Literal

from conformance.checking import Check
from conformance.reports import wording
from conformance.reports.model import Report
from mpii_ref.io import write_text


def print_reports(reports: Sequence[Report], as_json: bool, details: bool) -> None:
    if as_json:
        print(f"[{', '.join(report.to_json() for report in reports)}]")
    else:
        from conformance.reports import terminal

        terminal.show(reports, details)


def write_reports(reports: Sequence[Report], checks: Sequence[Check], files: Mapping[str, Path]) -> None:
    for form, path in files.items():
        render = import_module(f"{__package__}.{form}").render
        write_text(path, render(reports, checks) if form == "html" else render(reports))


Ending = Literal["pass", "fail", "xfail", "skip"]


def endings(report: Report) -> Iterator[tuple[str, Ending, str]]:
    """Each case's id, its ending, and the reason."""
    gate = report.gate
    changes = {change.case: change for change in gate.changes} if gate else {}
    causes = f"\nIts deviations: {', '.join(report.deviations)}." * bool(report.deviations)
    for case in report.cases:
        outcome, more = wording.outcome(case), f"\nThe case: {case.why}\nmpii check says more."
        if case.outcome == "unjudged":
            yield case.id, "skip", wording.UNJUDGED
        elif case.id in changes:
            remedy = "If that is intended, update the baseline with mpii check --update."
            yield case.id, "fail", f"{changes[case.id]}\n{remedy}{more}"
        elif not case.failed:
            yield case.id, "pass", ""
        elif gate:
            kind = "newer than the baseline" if case.id in gate.new_cases else "known failure"
            yield case.id, "xfail", f"{kind}: {outcome}"
        else:
            yield case.id, "fail", outcome + causes + more

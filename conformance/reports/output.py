"""Handing reports on: to standard output and to files. Renderers are imported on demand."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path

from conformance.checking import Check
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

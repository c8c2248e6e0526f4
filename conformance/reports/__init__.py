"""The result of a check: `model` holds it, `build` fills it in, and each format has a renderer."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from conformance.checking import Check
from conformance.reports import html, junit
from conformance.reports.build import case_result, report_of
from conformance.reports.entries import describe, listing
from conformance.reports.formats import BULLET, INDENT, Line, Parts, as_markdown, print_parts, render_page
from conformance.reports.junit import endings
from conformance.reports.model import LabelFile, Patch, Report
from conformance.reports.summary import markdown, print_reports
from conformance.reports.wording import outcome
from mpii_ref.io import write_text


def write_reports(reports: Sequence[Report], checks: Sequence[Check], files: Mapping[str, Path]) -> None:
    for form, path in files.items():
        if form == "html":
            write_text(path, html.render(reports, checks))
        else:
            write_text(path, junit.render(reports) if form == "junit" else markdown(reports))

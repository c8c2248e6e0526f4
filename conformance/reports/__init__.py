"""The result of a check: `model` holds it, `build` fills it in, and each format has a renderer."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from conformance.checking import Check
from conformance.reports import html, junit, markdown
from conformance.reports.build import report_of
from conformance.reports.formats import STYLES, Printer, markdown_bullets, markdown_rows, render_page
from conformance.reports.junit import endings
from conformance.reports.model import LabelFile, Patch, Report
from conformance.reports.terminal import print_reports
from mpii_ref.io import write_text


def write_reports(reports: Sequence[Report], checks: Sequence[Check], files: Mapping[str, Path]) -> None:
    for form, path in files.items():
        if form == "html":
            write_text(path, html.render(reports, checks))
        else:
            write_text(path, junit.render(reports) if form == "junit" else markdown.render(reports))

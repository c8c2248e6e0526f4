"""Sending the reports to standard output and to files."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from conformance._check import Check
from conformance._reports.model import Report
from mpii_ref._atomic import write_text


def publish(
    results: Sequence[tuple[Report, Check]], files: Mapping[str, Path | None], as_json: bool, details: bool
) -> None:
    """Each renderer is imported only if it is asked for."""
    reports = [report for report, _ in results]
    if as_json:
        print(json.dumps(msgspec.json.decode(msgspec.json.encode(reports))))  # NaN as null, in ASCII.
    else:
        from conformance._reports import terminal

        terminal.show(reports, details)
    if path := files["markdown"]:
        from conformance._reports import markdown

        write_text(path, markdown.render(reports))
    if path := files["junit"]:
        from conformance._reports import junit

        write_text(path, junit.render(reports))
    if path := files["html"]:
        from conformance._reports import html

        write_text(path, html.render(reports, [check for _, check in results]))

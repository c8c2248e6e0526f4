"""The result of a check: `model` holds it, `build` fills it in, and each format has a renderer."""

from conformance.reports.build import report_of
from conformance.reports.formats import STYLES, Printer, markdown_bullets, markdown_rows, render_page
from conformance.reports.leading import cell, headline
from conformance.reports.model import Report
from conformance.reports.output import endings, print_reports, write_reports

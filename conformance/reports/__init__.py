"""The result of a check: `model` holds it, `build` fills it in, and each format has a renderer."""

from conformance.reports.build import report_of
from conformance.reports.formats import STYLES, Printer, markdown_bullets, markdown_rows, render_page
from conformance.reports.junit import endings
from conformance.reports.leading import cell, headline
from conformance.reports.model import LabelFile, Patch, Report
from conformance.reports.output import print_reports, write_reports

"""The result of a check: `model` holds it, `build` fills it in, and each format has a renderer."""

from conformance.reports.build import case_result, report_of
from conformance.reports.entries import describe, listing
from conformance.reports.formats import BULLET, INDENT, Line, Parts, as_markdown, print_parts, render_page
from conformance.reports.html import html_report
from conformance.reports.junit import endings, junit_report
from conformance.reports.model import LabelFile, Patch, Report
from conformance.reports.summary import markdown_report, print_reports
from conformance.reports.wording import outcome

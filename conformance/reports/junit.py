"""The report as JUnit XML: a suite for each evaluator, and a test for each case."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformance.reports import wording
from conformance.reports.model import FORMAT_VERSION, CaseResult, Report

_COUNTED_AS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


def render(reports: Sequence[Report]) -> str:
    root = Element("testsuites", name="mpii-conformance")
    root.extend(map(_suite, reports))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(report: Report) -> Element:
    suite = Element("testsuite", name=report.title)
    properties = SubElement(suite, "properties")
    for name, value in {"format_version": FORMAT_VERSION, "deviations": " ".join(report.deviations)}.items():
        SubElement(properties, "property", name=name, value=str(value))
    results = {case.id: _result(report, case) for case in report.cases}
    if report.gate:
        results |= {change.case: ("failure", str(change)) for change in report.gate.changes}
    for case, result in results.items():
        test = SubElement(suite, "testcase", classname=report.name, name=case)
        if result:
            # Some CI systems show the attribute, and others only the text.
            SubElement(test, result[0], message=result[1]).text = result[1]
    suite.set("tests", str(len(results)))
    for tag, attribute in _COUNTED_AS.items():
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    return suite


def _result(report: Report, case: CaseResult) -> tuple[str, str] | None:
    if case.outcome == "unjudged":
        return "skipped", wording.UNJUDGED
    if not case.failed:
        return None
    if report.gate:
        kind = "new case" if case.id in report.gate.new_cases else "known failure"
        return "skipped", f"{kind}: {wording.outcome(case)}"
    return "error" if case.outcome in ("crash", "timeout") else "failure", wording.outcome(case)

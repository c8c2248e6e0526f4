"""The report as tests, with one for each case: for pytest, and as JUnit XML."""

from collections.abc import Sequence
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformance.reports import wording
from conformance.reports.leading import NOT_RUN
from conformance.reports.model import FORMAT_VERSION, Report

Ending = Literal["pass", "fail", "error", "xfail", "skip"]
_TAGS = {"fail": "failure", "error": "error", "xfail": "skipped", "skip": "skipped"}
_COUNTED_AS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


def endings(report: Report) -> dict[str, tuple[Ending, str]]:
    """How each test ends, and why. One fails whenever the command would."""
    tests: dict[str, tuple[Ending, str]] = {}
    causes = f"\nIts deviations: {', '.join(report.deviations)}." if report.deviations else ""
    for case in report.cases:
        if case.outcome == "unjudged":
            tests[case.id] = "skip", "its answer hangs on the last bit, or the toolkit raises"
        elif not case.failed:
            tests[case.id] = "pass", ""
        elif report.gate:
            kind = "newer than the baseline" if case.id in report.gate.new_cases else "known failure"
            tests[case.id] = "xfail", f"{kind}: {wording.outcome(case)}"
        else:
            reason = f"{wording.outcome(case)}{causes}\nThe case: {case.why}\nmpii check says more."
            tests[case.id] = "error" if case.outcome in ("crash", "timeout") else "fail", reason
    for change in report.gate.changes if report.gate else ():
        tests[change.case] = "fail", f"{change}\nIf that is intended, run mpii check with --update."
    return tests | {f"labels/{each.file}": ("fail", wording.altered(each)) for each in report.altered}


def junit_report(reports: Sequence[Report]) -> str:
    root = Element("testsuites", name="mpii-conformance")
    root.extend(map(_suite, reports))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(report: Report) -> Element:
    tests = endings(report)
    suite = Element("testsuite", name=report.title, tests=str(len(tests)))
    properties = SubElement(suite, "properties")
    for name, value in {"format_version": FORMAT_VERSION, "deviations": " ".join(report.deviations)}.items():
        SubElement(properties, "property", name=name, value=str(value))
    for case, (ending, reason) in tests.items():
        test = SubElement(suite, "testcase", classname=report.name, name=case)
        if ending != "pass":
            # Some CI systems show the attribute, and others only the text.
            SubElement(test, _TAGS[ending], message=reason.partition("\n")[0]).text = reason
    SubElement(suite, "system-out").text = NOT_RUN
    for tag, attribute in _COUNTED_AS.items():
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    return suite

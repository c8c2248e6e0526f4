"""The report as one self-contained page, with no script."""

from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from conformance.answers import KEYS, OUTPUT_KEYS
from conformance.cases import Case
from conformance.checking import Check
from conformance.deviations import ConcreteDeviation, run_with, start_of
from conformance.diagnosis import Finding
from conformance.impact import Safety
from conformance.reports import leading, wording
from conformance.reports.drawing import draw
from conformance.reports.formats import render_page
from conformance.reports.model import FORMAT_VERSION, Cause, Report
from conformance.spec import RULES
from conformance.text import number

_DRAWN = 12  # Of the unexplained cases; the rest are listed.


def render(reports: Sequence[Report], checks: Sequence[Check]) -> str:
    outputs = {each.output for report in reports for each in report.outputs}
    rules = {each.rule for report in reports for each in report.rules if each.verdict != "untested"}
    return render_page(
        Path(__file__).with_name("page.html"),
        wording=wording,
        leading=leading,
        format_version=FORMAT_VERSION,
        evaluators=[_evaluator(*each) for each in zip(reports, checks, strict=True)],
        outputs=[output for output in OUTPUT_KEYS if output in outputs],
        rules={id_: rule for id_, rule in RULES.items() if id_ in rules},
        safety_of=_safety_of,
        causes_of=_causes_of,
    )


def _safety_of(report: Report, task: str, output: str) -> list[Safety]:
    return [each for each in report.safety if (each.task, each.output.partition(".")[0]) == (task, output)]


def _causes_of(report: Report, task: str, output: str) -> list[Cause]:
    return [cause for cause in report.causes if cause.task == task and output in cause.outputs]


def _evaluator(report: Report, check: Check) -> dict[str, object]:
    finding_of = {(each.concrete.deviation.id, each.task): each for each in check.findings}
    return {
        "report": report,
        "witnesses": [_witness(finding_of[cause.id, cause.task]) for cause in report.causes],
        "unexplained": [_figure(verdict.case) for verdict in check.unexplained[:_DRAWN]],
    }


def _witness(finding: Finding) -> dict[str, str]:
    case, value = finding.witness.case, finding.shown_by
    if not value:
        return _figure(case, [finding.concrete])
    alone = run_with(case.task, [finding.concrete], start_of(case.scene)).values[KEYS.index(value.key)]
    effect = f"{wording.label(value.key)} is {number(value.expected)}, and {number(alone)} with the cause."
    return _figure(case, [finding.concrete], value.key) | {"why": f"{case.why} {effect}"}


def _figure(case: Case, concrete: Sequence[ConcreteDeviation] = (), key: str = "total") -> dict[str, str]:
    return {"why": case.why, "picture": "" if case.large else Markup(draw(case.scene, concrete, key=key))}

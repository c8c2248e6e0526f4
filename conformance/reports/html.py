"""The report as one self-contained page, with no script."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from conformance.answers import KEYS, OUTPUT_KEYS, Answer
from conformance.cases import Case
from conformance.checking import Check
from conformance.deviations import ConcreteDeviation, Mutant, start_of
from conformance.diagnosis import Finding
from conformance.impact import Safety, causes_in
from conformance.reports import leading, wording
from conformance.reports.drawing import draw
from conformance.reports.formats import render_page
from conformance.reports.model import FORMAT_VERSION, Report
from conformance.spec import RULES
from conformance.text import heading, number

_DRAWN = 12  # Of the unexplained cases; the rest are listed.


def render(reports: Sequence[Report], checks: Sequence[Check]) -> str:
    outputs = {each.output for report in reports for each in report.outputs}
    return render_page(
        Path(__file__).with_name("page.html"),
        wording=wording,
        leading=leading,
        format_version=FORMAT_VERSION,
        evaluators=[_evaluator(*each) for each in zip(reports, checks, strict=True)],
        outputs=[output for output in OUTPUT_KEYS if output in outputs],
        heading=heading,
        rules=RULES,
        safety_of=_safety_of,
    )


def _safety_of(report: Report, task: str, output: str) -> list[Safety]:
    return [each for each in report.safety if (each.task, each.output.partition(".")[0]) == (task, output)]


def _evaluator(report: Report, check: Check) -> dict[str, object]:
    finding_of = {(each.concrete.deviation.id, each.task): each for each in check.findings}
    return {
        "report": report,
        "witnesses": [_witness(finding_of[cause.id, cause.task], check) for cause in report.causes],
        "unexplained": [_figure(verdict.case) for verdict in check.unexplained[:_DRAWN]],
    }


def _witness(finding: Finding, check: Check) -> dict[str, str]:
    """It shows the cause alone or, if that makes no difference in this case, on top of the other causes."""
    case, cause, key = (
        finding.witness.case,
        finding.concrete,
        finding.shown_by.key if finding.shown_by else "total",
    )
    others = [each for each in causes_in(check, case.task) if each is not cause]
    for given, setting in (([], "Alone"), (others, "On top of the other causes")):
        replies = [Mutant(case.task, each).reply(start_of(case.scene)) for each in (given, [*given, cause])]
        shown = [number(each.values[KEYS.index(key)]) for each in replies if isinstance(each, Answer)]
        if len(set(shown)) == 2:
            effect = f"{setting}, this cause moves {heading(key)} from {shown[0]} to {shown[1]}."
            return _figure(case, [cause], given=given, key=key) | {"effect": effect}
    return _figure(case, [cause])


def _figure(case: Case, concrete: Sequence[ConcreteDeviation] = (), **options: Any) -> dict[str, str]:
    picture = "" if case.large else Markup(draw(case.scene, concrete, **options))
    return {"why": case.why, "effect": "", "picture": picture}

"""The report as one self-contained page, with no script."""

from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from conformance.answers import OUTPUT_KEYS
from conformance.checking import Check
from conformance.impact import Safety
from conformance.reports import wording
from conformance.reports.drawing import draw
from conformance.reports.formats import render_page
from conformance.reports.leading import cell, headline
from conformance.reports.model import FORMAT_VERSION, Cause, Report
from conformance.spec import RULES
from conformance.verdicts import Verdict

_DRAWN = 12  # Of the unexplained cases; the rest are listed.
_HERE = Path(__file__).parent
_WORDS = {"wording": wording, "headline": headline, "cell": cell}


def render(reports: Sequence[Report], checks: Sequence[Check]) -> str:
    outputs = {each.output for report in reports for each in report.outputs}
    rules = {each.rule for report in reports for each in report.rules if each.verdict != "untested"}
    return render_page(
        _HERE / "page.html",
        **_WORDS,
        format_version=FORMAT_VERSION,
        evaluators=[_evaluator(*each) for each in zip(reports, checks, strict=True)],
        outputs=[output for output in OUTPUT_KEYS if output in outputs],
        rules={id_: rule for id_, rule in RULES.items() if id_ in rules},
        safety_of=_safety_of,
        causes_of=_causes_of,
    )


def fragment(report: Report) -> str:
    """For a notebook, whose own styles it leaves alone."""
    return render_page(_HERE / "notebook.html", **_WORDS, report=report)


def _safety_of(report: Report, task: str, output: str) -> Safety | None:
    return next(
        (each for each in report.safety if (each.task, each.output.partition(".")[0]) == (task, output)), None
    )


def _causes_of(report: Report, task: str, output: str) -> list[Cause]:
    return [cause for cause in report.causes if cause.task == task and output in cause.outputs]


def _evaluator(report: Report, check: Check) -> dict[str, object]:
    return {
        "report": report,
        "witnesses": [_witness(check, cause) for cause in report.causes],
        "unexplained": list(map(_figure, check.unexplained[:_DRAWN])),
    }


def _witness(check: Check, cause: Cause) -> dict[str, str]:
    (finding,) = (
        each for each in check.findings if (each.concrete.deviation.id, each.task) == (cause.id, cause.task)
    )
    case = finding.witness.case
    return {"why": case.why, "picture": "" if case.large else Markup(draw(case.scene, [finding.concrete]))}


def _figure(verdict: Verdict) -> dict[str, str]:
    return {
        "why": verdict.case.why,
        "picture": "" if verdict.case.large else Markup(draw(verdict.case.scene)),
    }

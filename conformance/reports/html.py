"""The report as one self-contained page, with no script."""

from collections.abc import Sequence
from pathlib import Path

from conformance.answers import KEYS, OUTPUT_KEYS, Answer
from conformance.checking import Check
from conformance.deviations import Mutant, start_of
from conformance.impact import Safety, causes_in
from conformance.reports import leading, wording
from conformance.reports.drawing import draw
from conformance.reports.formats import render_page
from conformance.reports.model import FORMAT_VERSION, Cause, Report
from conformance.spec import RULES
from conformance.text import heading, number

_DRAWN = 12  # Of the unexplained cases; the rest are listed.


def html_report(reports: Sequence[Report], checks: Sequence[Check]) -> str:
    outputs = {each.output for report in reports for each in report.outputs}
    return render_page(
        Path(__file__).with_name("page.html"),
        wording=wording,
        leading=leading,
        format_version=FORMAT_VERSION,
        reports=reports,
        checks=checks,
        outputs=[output for output in OUTPUT_KEYS if output in outputs],
        heading=heading,
        rules=RULES,
        safety_of=_safety_of,
        witness_of=_witness_of,
        unexplained_pictures=_unexplained_pictures,
    )


def _safety_of(report: Report, task: str, output: str) -> list[Safety]:
    return [each for each in report.safety if (each.task, each.output.partition(".")[0]) == (task, output)]


def _unexplained_pictures(check: Check) -> list[str]:
    return ["" if each.case.large else draw(each.case.scene) for each in check.unexplained[:_DRAWN]]


def _witness_of(cause: Cause, check: Check) -> tuple[str, str]:
    """A picture and a sentence: of the cause alone or, if that makes no difference, on top of the others."""
    findings = {(each.concrete.deviation.id, each.task): each for each in check.findings}
    finding = findings[cause.id, cause.task]
    case, concrete = finding.witness.case, finding.concrete
    key = finding.shown_by.key if finding.shown_by else "total"
    others = [each for each in causes_in(check, case.task) if each is not concrete]
    start = start_of(case.scene)
    for given, setting in (([], "Alone"), (others, "On top of the other causes")):
        replies = [Mutant(case.task, each).reply(start) for each in (given, [*given, concrete])]
        shown = [number(each.values[KEYS.index(key)]) for each in replies if isinstance(each, Answer)]
        if len(set(shown)) == 2:
            effect = f"{setting}, this cause moves {heading(key)} from {shown[0]} to {shown[1]}."
            return "" if case.large else draw(case.scene, [concrete], given, key=key), effect
    return "" if case.large else draw(case.scene, [concrete]), ""

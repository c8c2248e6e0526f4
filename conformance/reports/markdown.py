"""The report as Markdown, for a pull request or a CI summary."""

from collections.abc import Iterator, Sequence

from conformance.reports import wording
from conformance.reports.formats import markdown_bullets, markdown_rows
from conformance.reports.leading import opening
from conformance.reports.model import Report
from conformance.text import for_markdown


def render(reports: Sequence[Report]) -> str:
    return "\n\n".join(block for report in reports for block in _blocks(report) if block) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"## Evaluator {for_markdown(report.title)}"
    yield markdown_bullets([sentence for _, sentence in opening(report)])
    yield f"It {for_markdown(wording.verdict(report))}"
    yield markdown_bullets(wording.notes(report))
    if report.gate:
        yield f"**{for_markdown(wording.gate_verdict(report))}**"
        yield markdown_bullets(list(map(str, report.gate.changes)))
    for task in wording.tasks(report):
        yield markdown_rows(wording.table(report, task))
    yield for_markdown(wording.table_notes(report))
    for place, cause in enumerate(report.causes, 1):
        name = f"{place}. **{cause.id}** ({cause.rule}) {for_markdown(wording.says(cause))}"
        yield f"{name}\n{markdown_bullets(wording.details(cause), indent='    ')}"
    yield for_markdown(wording.cost_basis(report))
    yield markdown_bullets(wording.remedies(report))
    if report.ranking:
        yield from (wording.ranking_verdict(report), markdown_rows(wording.ranking(report)))
    if report.unexplained:
        yield "### Unexplained, smallest first"
        yield markdown_bullets([f"Case {case.id}: {wording.outcome(case)}" for case in report.unexplained])

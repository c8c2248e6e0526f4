"""The report as Markdown, for a pull request or a CI summary."""

from collections.abc import Iterator, Sequence

from conformance.reports import wording
from conformance.reports.formats import markdown_bullets, markdown_rows
from conformance.reports.leading import headline
from conformance.reports.model import Report
from conformance.text import for_markdown


def render(reports: Sequence[Report]) -> str:
    return "\n\n".join(block for report in reports for block in _blocks(report) if block) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"## Evaluator {for_markdown(report.title)}"
    yield markdown_bullets(
        [sentence for _, sentence in headline(report)] + [f"Caution: {each}" for each in report.cautions]
    )
    yield f"It {wording.verdict(report)}"
    yield markdown_bullets(report.notes)
    if report.gate:
        yield f"**{for_markdown(wording.gate_verdict(report))}**"
        yield markdown_bullets(list(map(str, report.gate.changes)))
    for task in wording.tasks(report):
        yield markdown_rows(wording.table(report, task))
    yield for_markdown(wording.table_notes(report))
    for place, cause in enumerate(report.causes, 1):
        yield (
            f"{place}. **{cause.id}** ({cause.rule}) {for_markdown(wording.says(cause))}\n"
            + markdown_bullets(
                [
                    *(f"Or, fitting equally well, {other}: {says}" for other, says in cause.equally.items()),
                    f"Cost: {wording.cost(cause)}. Affects {wording.affected(cause)}.",
                    f"Witness {cause.witness.id}: {wording.outcome(cause.witness)}",
                    f"Fix: {cause.fix}",
                ],
                indent="    ",
            )
        )
    yield for_markdown(wording.cost_basis(report))
    if report.ranking:
        yield from (wording.ranking_verdict(report), markdown_rows(wording.ranking(report)))
    if report.unexplained:
        yield "### Unexplained, smallest first"
        yield markdown_bullets([f"Case {case.id}: {wording.outcome(case)}" for case in report.unexplained])

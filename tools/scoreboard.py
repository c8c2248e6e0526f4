"""docs/evaluators.md, which has a section for each built-in evaluator."""

import re
from contextlib import nullcontext

import jinja2

from conformance.api import check_opened
from conformance.evaluators import Evaluator, adapter_of
from conformance.options import settings_of
from conformance.reports import Report, headline, wording
from conformance.text import for_markdown


def full_report(evaluator: Evaluator) -> Report:
    return check_opened([nullcontext(evaluator)], settings_of({}, []))[0]


def section(report: Report) -> str:
    return template("section").render(
        report=report,
        repository=adapter_of(report.name).repository,
        headline=[sentence for _, sentence in headline(report)],
        kept=[each.rule for each in report.rules if each.verdict == "pass"],
        cost=wording.cost,
    )


def scoreboard(old_page: str, sections: dict[str, str]) -> str:
    """An evaluator without a new section keeps its old one, since few people have every checkout."""
    old = {match[1]: match[0] for match in re.finditer(r"^## (\S+)\n.*?(?=^\n## |\Z)", old_page, re.M | re.S)}
    by_name = dict(sorted((old | sections).items()))
    totals = {name: re.findall(r"^- (Total\b.*?\.)(?: |$)", text, re.M)[0] for name, text in by_name.items()}
    return template("evaluators").render(sections=by_name.values(), totals=totals)


def template(name: str) -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("tools"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["text"] = for_markdown
    return templates.get_template(f"{name}.md.j2")

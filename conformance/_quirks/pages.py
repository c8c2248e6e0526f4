"""The generated pages of the docs, and their pictures."""

import re
from pathlib import Path

import jinja2

from conformance._cases.corpus import all_recorded_cases
from conformance._costs import stored_cost
from conformance._costs.stored import stored, why_no_figure
from conformance._deviations import CATALOGUE
from conformance._deviations.record import Deviation
from conformance._drawing import draw
from conformance._quirks.catalogue import AS_PUBLISHED, QUIRKS
from conformance._quirks.entries import quirk_entry, rule_entry
from conformance._quirks.witness import Witness, case_named
from conformance._quirks.wording import both_values, cost_text, output_name
from conformance._rules import KNOWN_DIFFERENCES, RULES, SECTIONS
from conformance._scenes import Task
from conformance._scoring.escaping import for_markdown
from mpii_ref._atomic import write_text
from mpii_ref._joints import COLUMNS, JOINT_NAMES, SCORED

COMMAND = "python -m conformance._quirks"
_PAGES, _PICTURES = ("quirks.md", "rules.md", "deviations.md"), "quirks"


def generated_files() -> dict[str, str]:
    """By their paths within the docs."""
    files = {}
    quirks = [quirk_entry(quirk) for quirk in QUIRKS.values()]
    pictures: dict[str, dict[str, Witness]] = {entry.id: {} for entry in quirks}
    for entry in quirks:
        for contrast, comparison in zip(QUIRKS[entry.id].contrasts, entry.comparisons, strict=True):
            if contrast.pictured and (witness := comparison.witness):
                path = f"{_PICTURES}/{contrast.deviation.id}.svg"
                files[path] = (
                    draw(case_named(witness.case).scene, [contrast.deviation.example()], most=2) + "\n"
                )
                pictures[entry.id][path] = witness
    context = {
        "command": COMMAND,
        "stored": stored(),
        "quirks": quirks,
        "pictures": pictures,
        "as_published": AS_PUBLISHED,
        "rules": list(map(rule_entry, RULES)),
        "sections": SECTIONS,
        "differences": KNOWN_DIFFERENCES,
        "case_count": len(all_recorded_cases()),
        "joint_names": JOINT_NAMES,
        "scored": SCORED,
        "columns": COLUMNS,
        "deviations": CATALOGUE.values(),
        "cost_cell": _cost_cell,
    }
    templates = _templates()
    return files | {page: templates.get_template(f"{page}.j2").render(context) for page in _PAGES}


def files_in(docs: Path) -> list[Path]:
    """Those that an earlier run left."""
    return [path for pattern in (*_PAGES, f"{_PICTURES}/*.svg") for path in docs.glob(pattern)]


def write_pages(docs: Path) -> list[Path]:
    files = {docs / name: text for name, text in generated_files().items()}
    for path, text in files.items():
        write_text(path, text)
    for path in set(files_in(docs)) - set(files):
        path.unlink()
    return list(files)


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("conformance._quirks"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {
        "text": _as_markdown,
        "both_values": both_values,
        "cost_text": cost_text,
        "output_name": output_name,
    }
    return templates


def _as_markdown(text: str) -> str:
    """Backticks keep their meaning, and nothing else has any."""
    return re.sub(r"(`[^`]*`)|[^`]+", lambda match: match[1] or for_markdown(match[0]), text)


def _cost_cell(task: Task, deviation: Deviation) -> str:
    if task not in deviation.tasks:
        return ""
    found = stored_cost(task, deviation.example())
    return cost_text(found[1]) if found else why_no_figure(task, deviation)

"""The generated pages of the docs, and their pictures."""

import re
from pathlib import Path

import jinja2

from conformance.cases import all_recorded_cases, case_named
from conformance.deviations import CATALOGUE, Deviation
from conformance.impact import stored_cost, stored_costs
from conformance.reports.drawing import draw
from conformance.reports.entries import cost_text
from conformance.spec import QUIRKS, RULES
from conformance.spec.entries import Witness, quirk_entry
from conformance.text import for_markdown, heading, told_apart
from mpii_ref.io import write_text
from mpii_ref.joints import COLUMNS, JOINT_NAMES, SCORED
from tools.sightings import by_sighting

COMMAND = "python -m tools.regenerate"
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
        "stored": stored_costs(),
        "quirks": quirks,
        "pictures": pictures,
        "rules": RULES,
        "case_count": len(all_recorded_cases()),
        "joint_names": JOINT_NAMES,
        "scored": SCORED,
        "columns": COLUMNS,
        "deviations": CATALOGUE.values(),
        "sighted": by_sighting(),
        "cost": _cost,
        "told_apart": told_apart,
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
        loader=jinja2.PackageLoader("tools"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {
        "text": _as_markdown,
        "cost_text": cost_text,
        "heading": heading,
    }
    return templates


def _as_markdown(text: str) -> str:
    """Backticks keep their meaning, and nothing else has any."""
    return re.sub(r"(`[^`]*`)|[^`]+", lambda match: match[1] or for_markdown(match[0]), text)


def _cost(deviation: Deviation) -> str:
    """On the public files of its first task."""
    found = stored_cost(deviation.tasks[0], deviation.example())
    return cost_text(found) if found else "-"

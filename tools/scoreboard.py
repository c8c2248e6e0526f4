"""Each evaluator's check, beside its own figures on the public files."""

from contextlib import nullcontext
from pathlib import Path

import jinja2

from conformance.answers import KEYS, Answer
from conformance.api import check_opened
from conformance.cases import Scene, as_scene, with_thresholds
from conformance.evaluators import ADAPTERS, Evaluator, Launch, adapter_of, open_evaluator
from conformance.impact import stored_label
from conformance.options import settings_of
from conformance.reports import Report, wording
from conformance.text import for_markdown
from mpii_ref.inputs import Task
from tools.costs.public_files import read_public_files

_SHOWN = ("total", "head", "at.0.1")
_PATIENT = Launch(timeout=300)


def scoreboard(data_folder: Path) -> str:
    scenes = real_scenes(data_folder)
    rows: dict[Task, list[tuple[Report | None, list[str]]]] = {task: [] for task in scenes}
    with open_evaluator("reference", _PATIENT) as reference:
        for task, scene in scenes.items():
            rows[task].append((None, _figures(reference, scene)))
    for name in ADAPTERS:
        with open_evaluator(name, _PATIENT) as evaluator:
            (task,) = evaluator.identity.tasks
            rows[task].append((full_report(evaluator), _figures(evaluator, scenes[task])))
    return _template("evaluators").render(rows=rows, stored_label=stored_label, section=section)


def full_report(evaluator: Evaluator) -> Report:
    return check_opened([nullcontext(evaluator)], settings_of({}, []))[0]


def section(report: Report) -> str:
    return _template("section").render(
        report=report,
        repository=adapter_of(report.name).repository,
        reported=[wording.label(each.output) for each in report.outputs if each.judged],
        kept=[each.rule for each in report.rules if each.verdict == "pass"],
        cost=wording.cost,
    )


def real_scenes(data_folder: Path) -> dict[Task, Scene]:
    return {task: as_scene(files.data.scored[0]) for task, files in read_public_files(data_folder).items()}


def _figures(evaluator: Evaluator, scene: Scene) -> list[str]:
    (answer,) = evaluator.ask([scene])
    assert isinstance(answer, Answer), answer
    answer = with_thresholds(answer) if evaluator.identity.exact else answer
    decimals = min(evaluator.identity.decimals or 2, 2)
    slots = map(KEYS.index, _SHOWN if scene.task == "single" else _SHOWN[:2])
    return [f"{answer.values[slot]:.{decimals}f}" if answer.reported[slot] else "" for slot in slots]


def _template(name: str) -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("tools"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["text"] = for_markdown
    return templates.get_template(f"{name}.md.j2")

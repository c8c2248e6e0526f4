"""Checks one checkout, patches a copy, and judges its README. Scorers that answer alike share a record."""

import hashlib
import subprocess
import tempfile
from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from conformance import check, load_cases, verify
from conformance.answers import KEYS, Answer, Reply
from conformance.api import check_opened
from conformance.cases import FileScene, Scene, row_count, with_thresholds
from conformance.evaluators import (
    Declined,
    Evaluator,
    Launch,
    checkout_version,
    open_evaluator,
    reference_reply,
)
from conformance.options import Settings
from mpii_ref import InputError
from mpii_ref.inputs import Task
from tools.census.records import Patched, Repository, Scorer

_SHOWN = ("total", "head", "at.0.1")
_SMALL = 16
_TIMEOUT = 120


def measure(
    folder: Path, scenes: Mapping[Task, Scene], known: dict[str, Scorer], python: Path | None = None
) -> Repository:
    """Adds its scorer to `known`. `python` is for a scorer that needs packages which we lack."""
    found, totals = _checked(folder, scenes, known, python), _readme_totals(folder)
    is_single = found.answers and known[found.answers].task == "single"
    patch = _patched(folder, python) if is_single else "none"
    return structs.replace(found, patch=patch, consistent_rows=totals["consistent"], off_rows=totals["off"])


def _readme_totals(folder: Path) -> Counter[str]:
    """The statuses of the Totals in its top README. A translation would count each row again."""
    for readme in (each for each in folder.iterdir() if each.name.lower() == "readme.md"):
        with suppress(InputError):  # It has no result.
            rows = [row for row in verify(readme) if "total" in row.outputs]
            # We name no project for a row that fits no known convention, and may be a slip of the pen.
            return Counter(
                row.outputs["total"].status
                for row in rows
                if row.causes or row.outputs["total"].status != "off"
            )
    return Counter()


def _patched(folder: Path, python: Path | None) -> Patched:
    for interpreter in dict.fromkeys([None, python]):
        with tempfile.TemporaryDirectory() as scratch, suppress(Declined):
            patch = check(folder, patch=Path(scratch, "a.patch"), python=interpreter, timeout=_TIMEOUT).patch
            if not (patch and patch.file):
                break
            subprocess.run(["git", "-C", folder, "apply", "--check", patch.file], check=True)
            return "all" if all(each.status in ("official", "equal") for each in patch.safety) else "some"
    return "none"


def _checked(
    folder: Path, scenes: Mapping[Task, Scene], known: dict[str, Scorer], python: Path | None
) -> Repository:
    name, commit = folder.name.replace("+", "/", 1), checkout_version(folder)
    for interpreter in dict.fromkeys([None, python]):
        try:
            with open_evaluator(str(folder), Launch(python=interpreter, timeout=_TIMEOUT)) as evaluator:
                found, answers = evaluator.identity.scorer, _identify(evaluator, scenes, known)
                assert found
                assert found.family
                file = str(found.relative)
                return Repository(name, commit, file, found.code.line, found.family.name, answers)
        except Declined as declined:
            found = declined.scorer
        if not (found and found.family):
            break
    if not found:
        return Repository(name, commit)
    family = found.family.name if found.family else ""
    return Repository(name, commit, str(found.relative), found.code.line, family)


def _identify(evaluator: Evaluator, scenes: Mapping[Task, Scene], known: dict[str, Scorer]) -> str:
    task = evaluator.identity.tasks[0]
    evaluator.identity = replace(evaluator.identity, tasks=(task,))
    arrays = [case.scene for case in load_cases(task) if not isinstance(case.scene, FileScene)]
    real, *replies = evaluator.ask([scenes[task], *(scene for scene in arrays if row_count(scene) <= _SMALL)])
    answers = hashlib.sha256(repr([task, *map(_rounded, [real, *replies])]).encode()).hexdigest()[:12]
    if answers not in known:
        (report,) = check_opened([nullcontext(evaluator)], Settings({}))
        official = reference_reply(scenes[task])
        assert isinstance(official, Answer)
        known[answers] = Scorer(
            task,
            report.conforms,
            next((each.status for each in report.safety if each.output == "total"), "unknown"),
            min(evaluator.identity.decimals or 2, 2),
            _shown(real),
            _shown(with_thresholds(official) if task == "single" else official),
            [cause.id for cause in report.causes if cause.confirmed],
            [cause.id for cause in report.causes if not cause.confirmed],
            report.explained and not report.unexplained,
        )
    return answers


def _rounded(reply: Reply) -> list[str]:
    """To three decimals, so that float32 alone does not set a scorer apart."""
    if not isinstance(reply, Answer):
        return [reply.outcome]
    return [
        f"{key} {value:.3f}"
        for key, value, has in zip(KEYS, reply.values, reply.reported, strict=True)
        if has
    ]


def _shown(reply: Reply) -> dict[str, float]:
    slots = {key: KEYS.index(key) for key in _SHOWN}
    if not isinstance(reply, Answer):
        return {}
    values = {key: round(float(reply.values[slot]), 4) for key, slot in slots.items() if reply.reported[slot]}
    return {key: value for key, value in values.items() if value == value}

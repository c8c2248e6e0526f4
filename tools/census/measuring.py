"""Runs one checkout's scorer. Scorers that answer alike are checked in full only once."""

import hashlib
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from conformance import load_cases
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
from conformance.options import settings_of
from mpii_ref.inputs import Task
from tools.census.records import Repository, Scorer

_SHOWN = ("total", "head", "at.0.1")
_SMALL = 16


def measure(
    folder: Path, scenes: Mapping[Task, Scene], known: dict[str, Scorer], python: Path | None = None
) -> Repository:
    """Adds its scorer to `known`. `python` is for a scorer that needs packages which we lack."""
    name, commit = folder.name.replace("+", "/", 1), checkout_version(folder)
    for interpreter in dict.fromkeys([None, python]):
        try:
            with open_evaluator(str(folder), Launch(python=interpreter, timeout=120)) as evaluator:
                source, root = evaluator.identity.scorer, evaluator.identity.checkout
                assert source
                assert root
                file, answers = source.file.relative_to(root).as_posix(), _identify(evaluator, scenes, known)
                return Repository(name, commit, file, source.line, source.family, answers)
        except Declined as declined:
            found = declined.scorer
        if not (found and found.family):
            break
    if not found:
        return Repository(name, commit)
    family = found.family.name if found.family else ""
    return Repository(name, commit, str(found.file), found.code.line, family)


def _identify(evaluator: Evaluator, scenes: Mapping[Task, Scene], known: dict[str, Scorer]) -> str:
    task = evaluator.identity.tasks[0]
    evaluator.identity = replace(evaluator.identity, tasks=(task,))
    arrays = [case.scene for case in load_cases(task) if not isinstance(case.scene, FileScene)]
    real, *replies = evaluator.ask([scenes[task], *(scene for scene in arrays if row_count(scene) <= _SMALL)])
    answers = hashlib.sha256(repr([task, *map(_rounded, [real, *replies])]).encode()).hexdigest()[:12]
    if answers not in known:
        (report,) = check_opened([nullcontext(evaluator)], settings_of({}, []))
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

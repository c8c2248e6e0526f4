"""Runs one checkout's scorer. Scorers that answer alike are checked in full only once."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from conformance import load_cases
from conformance.answers import KEYS, Answer, Reply
from conformance.api import check_opened
from conformance.cases import FileScene, Scene, row_count, with_thresholds
from conformance.evaluators import Evaluator, Launch, checkout_version, open_evaluator, reference_reply
from conformance.options import settings_of
from mpii_ref import InputError
from mpii_ref.inputs import Task
from tools.census.records import Repository, Scorer

_SHOWN = ("total", "head", "at.0.1")
_SMALL = 16
_REASONS = {
    r"found no MPII scorer.*(heatmaps)": "No scorer of coordinates was found, only one of heatmaps.",
    r"found no MPII scorer.*(names no head size)": "Its only PCK uses no head size.",
    r"found no MPII scorer": "No MPII scorer was found.",
    r"scoring needs (\w+)": "Its scoring needs `{}`, which was not installed.",
    r"is incomplete": "It holds a part of the toolkit, without an entry point.",
    r"passed the proof|could not be driven": "No way of calling it passed the proof.",
    r"": "It could not be driven.",
}


def measure(
    folder: Path, scenes: Mapping[Task, Scene], known: dict[str, Scorer], python: Path | None = None
) -> Repository:
    """Adds its scorer to `known`. `python` is for a scorer that needs packages which we lack."""
    name, commit = folder.name.replace("+", "/", 1), checkout_version(folder)
    for launch in (Launch(timeout=120), Launch(python=python, timeout=120)):
        try:
            with open_evaluator(str(folder), launch) as evaluator:
                scorer = evaluator.identity.notes[0].removeprefix("Found ").removesuffix(".")
                return Repository(
                    name, commit, scorer, _identify(evaluator, scenes, known), "", bool(launch.python)
                )
        except InputError as error:
            message = str(error)
        if not (python and "scoring needs" in message):
            break
    reason = next(
        say.format(*m.groups()) for sign, say in _REASONS.items() if (m := re.search(sign, message, re.S))
    )
    tried = re.search(r"^(.*, line \d+\)) (?:cannot|could not|is incomplete)", message, re.M)
    return Repository(name, commit, tried[1] if tried else "", reason=reason)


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

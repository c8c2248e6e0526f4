"""The row that another evaluator gives: by running it, or else from its stored deviations.

This module loads the evaluators and the catalogue, so `mpii score` imports it only for `--as`.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from conformance.answers import Answer, NoAnswer, Reply, named_keys
from conformance.cases import as_scene
from conformance.deviations import CATALOGUE, ConcreteDeviation, Mutant, Run
from conformance.evaluators import Evaluator, Launch, open_evaluator
from conformance.scoring.records import Convention, Score
from mpii_ref import InputError
from mpii_ref.inputs import Groups, People, Task

PATH = Path(__file__).with_name("conventions.json")


class Stored(msgspec.Struct, frozen=True):
    """What a check found out about a built-in evaluator."""

    version: str
    task: Task
    decimals: int | None
    outputs: list[str]
    deviations: dict[str, Any]
    """Each id, with its parameter."""

    def reply(self, data: People | Groups) -> Reply:
        deviations = [ConcreteDeviation(CATALOGUE[id_], value) for id_, value in self.deviations.items()]
        reply = Mutant(self.task, deviations).reply(Run(scored=data))
        if isinstance(reply, NoAnswer):
            return reply
        values = reply.values if self.decimals is None else reply.values.round(self.decimals)
        return Answer(values, named_keys(self.outputs))


def stored_conventions() -> dict[str, Stored]:
    return msgspec.json.decode(PATH.read_bytes(), type=dict[str, Stored])


def with_conventions(
    scores: list[Score], evaluators: Sequence[str], task: Task, source: Path | None, python: Path | None
) -> list[Score]:
    if source and len(evaluators) > 1:
        raise InputError("--source is for one evaluator. For several, set MPII_SOURCE_<NAME> for each.")
    rows = [_rows(name, scores, task, Launch(task, source, python)) for name in evaluators]
    return [replace(score, conventions=own) for score, *own in zip(scores, *rows, strict=True)]


def _rows(name: str, scores: list[Score], task: Task, launch: Launch) -> list[Convention]:
    stored = stored_conventions().get(name)
    if stored:
        _require_task(name, [stored.task], task)
    opened = False
    try:
        with open_evaluator(name, launch) as evaluator:
            opened = True
            return _run(name, evaluator, scores, task)
    except InputError as error:
        # Whoever names a checkout or an interpreter wants that code run, and no prediction.
        if opened or not stored or launch.source or launch.python:
            raise
        return _predicted(name, stored, scores, str(error))


def _run(name: str, evaluator: Evaluator, scores: list[Score], task: Task) -> list[Convention]:
    identity = evaluator.identity
    _require_task(name, identity.tasks, task)
    notes = [
        f"{name} {identity.version}".strip() + " was run on these labels and predictions.",
        *identity.notes,
    ]
    replies = evaluator.ask([as_scene(score.data) for score in scores])
    return [
        Convention(
            name, identity.version, False, [], notes, _outputs(reply, f"{name} failed on {score.file}")
        )
        for score, reply in zip(scores, replies, strict=True)
    ]


def _predicted(name: str, stored: Stored, scores: list[Score], reason: str) -> list[Convention]:
    notes = [
        f"{name} was not run. {reason.removesuffix('.')}.",
        f"Its row is predicted from the deviations confirmed in version {stored.version}: "
        f"{', '.join(stored.deviations)}.",
    ]
    outputs = (_outputs(stored.reply(score.data), f"{name} would fail on {score.file}") for score in scores)
    return [Convention(name, stored.version, True, list(stored.deviations), notes, each) for each in outputs]


def _require_task(name: str, tasks: Sequence[Task], task: Task) -> None:
    if task not in tasks:
        raise InputError(f"{name} scores the {tasks[0]}-person task, and these files are for --task {task}.")


def _outputs(reply: Reply, failure: str) -> dict[str, Any]:
    """Only what the evaluator reports, under the names of an evaluator's result."""
    if isinstance(reply, NoAnswer):
        raise InputError(f"{failure}: {reply.message}")
    if not reply.reported.any():
        raise InputError(f"{failure}: its result has no output that is known, such as total.")
    return reply.outputs()

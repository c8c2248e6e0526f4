"""Proves a binding that was written in advance, on code that may have changed since.

A scorer that discovery drives has passed the same proof in the worker, as part of finding its binding.
"""

import numpy as np

from conformance.answers import KEYS, OUTPUT_KEYS, NoAnswer, Reply
from conformance.cases import MultiScene, Scene, SingleScene
from conformance.evaluators.interface import Evaluator
from conformance.evaluators.worker.repository import probes
from conformance.evaluators.worker.repository.vocabulary import COLUMN_JOINTS, SCORED
from mpii_ref import InputError
from mpii_ref.inputs import Task

_JOINTS_OF = {**COLUMN_JOINTS, **{key: {j} for key, j in zip(OUTPUT_KEYS["joints"], SCORED, strict=True)}}


def prove(evaluator: Evaluator, label: str) -> None:
    """Perfect predictions must get full marks, distant ones none, and each joint must count."""
    for task in evaluator.identity.tasks:
        if failure := _failure(evaluator, task):
            raise InputError(f"{label} could not be driven, so there is no verdict: {failure}")


def _failure(evaluator: Evaluator, task: Task) -> str:
    spoiled = [
        probes.moved(probes.FAR, probes.FAR, joints=joints) for joints in ([], range(16), *zip(SCORED))
    ]
    replies = []
    for reply in evaluator.ask([_scene(task, each) for each in spoiled]):
        if isinstance(reply, NoAnswer):
            return f"on a plain scene of {probes.PEOPLE} people, it fails with {reply.message}"
        replies.append(_values(reply))
    best, worst, *without = replies
    # Its joints, if it has them: a Total may fall short by a fault, such as counting a joint that MPII lacks.
    main = [key for key in OUTPUT_KEYS["joints"] if key in best] or ["total"]
    if not all(abs(best.get(key, 0) - 100) < 0.01 for key in main):
        return "perfect predictions do not get full marks"
    if not all(abs(worst.get(key, 1)) < 0.01 for key in main):
        return "distant predictions do not score 0"
    for joint, values in zip(SCORED, without, strict=True):
        moved = {key for key in best if not np.isclose(values.get(key, np.nan), best[key], equal_nan=True)}
        if not moved & set(main) or any(joint not in _JOINTS_OF.get(key, {joint}) for key in moved):
            return f"spoiling joint {joint} moves {', '.join(sorted(moved)[:5]) or 'no output'}"
    return ""


def _values(reply: Reply) -> dict[str, float]:
    assert not isinstance(reply, NoAnswer)
    return {
        key: float(value) for key, value, has in zip(KEYS, reply.values, reply.reported, strict=True) if has
    }


def _scene(task: Task, probe: probes.Scene) -> Scene:
    if task == "single":
        return SingleScene(*probe)
    poses = np.dstack([probe.pred, np.linspace(0.9, 0.2, probes.PEOPLE * 16).reshape(-1, 16)])
    people = zip(probe.gt[:, None], probe.head_box[:, None], poses[:, None], strict=True)
    return MultiScene([{"gt": gt, "head_box": box, "pred": pose} for gt, box, pose in people])

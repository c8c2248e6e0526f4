"""Valid inputs on which an evaluator raises, where the toolkit answers (S11 and M11 list its only errors)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from conformance.deviations.pipeline import Run
from conformance.deviations.record import MULTI, SINGLE, Deviation
from mpii_ref.arrays import Bools, is_present
from mpii_ref.inputs import TASKS, People, Task
from mpii_ref.joints import SCORED

_KEEP_AXIS = "Keep a list of one as a list: np.squeeze and loadmat's squeeze_me take its axis away."


def _crash(id_: str, tasks: tuple[Task, ...], when: str, fix: str, on: Callable[[Any], Any]) -> Deviation:
    """`when` completes the sentence "It raises"."""
    return Deviation(
        id_,
        f"It raises {when}.",
        fix,
        Run.scored,
        tasks=tasks,
        rule="S11" if "single" in tasks else "M11",
        raises_on=lambda scored: bool(on(scored)),
        rare_input=f"{when.removeprefix('on ')}, on which it raises" if when.startswith("on ") else "",
    )


def _counted(people: People) -> Bools:
    return (is_present(people.gt) & ~np.isnan(people.head_size)[:, None])[:, SCORED]


DEVIATIONS = [
    _crash(
        "crash-on-zero-head",
        TASKS,
        "on a zero-size head box",
        "Let the division give Inf or NaN. Inf is wrong, and PCKh does not count a joint at 0/0.",
        lambda scored: (scored.head_size == 0).any(),
    ),
    _crash(
        "crash-on-empty-joint",
        SINGLE,
        "when nobody has a joint type",
        "Report NaN for that joint, and take Total from the counts, not the rates.",
        lambda people: not _counted(people).any(axis=0).all(),
    ),
    _crash(
        "crash-on-nothing-counted",
        SINGLE,
        "when no joint at all is counted",
        "Report NaN.",
        lambda people: not _counted(people).any(),
    ),
    _crash(
        "crash-on-nothing-annotated",
        SINGLE,
        "when no scored joint is annotated",
        "Report NaN.",
        lambda people: not is_present(people.gt)[:, SCORED].any(),
    ),
    _crash(
        "crash-on-missing-prediction",
        SINGLE,
        "on a prediction that is NaN",
        "Count it as wrong.",
        lambda people: np.isnan(people.pred).any(),
    ),
    _crash(
        "crash-on-one-person",
        SINGLE,
        "when there is one person only",
        _KEEP_AXIS,
        lambda people: len(people.gt) == 1,
    ),
    _crash(
        "crash-on-one-group",
        MULTI,
        "when there is one group only",
        _KEEP_AXIS,
        lambda groups: len(groups.people_per_group) == 1,
    ),
    _crash(
        "crash-on-empty-group",
        MULTI,
        "on a group with no pose",
        "Skip such a group.",
        lambda groups: (groups.poses_per_group == 0).any(),
    ),
    _crash(
        "crash-on-one-point-pose",
        MULTI,
        "on a pose with one point",
        _KEEP_AXIS,
        lambda groups: (groups.predicted.sum(axis=1) == 1).any(),
    ),
    _crash(
        "crash-on-pointless-pose",
        MULTI,
        "on a pose with no points",
        "Treat it as a pose that fits nobody.",
        lambda groups: (groups.predicted.sum(axis=1) == 0).any(),
    ),
    _crash(
        "crash-on-one-point-person",
        MULTI,
        "on a person with one annotated point",
        _KEEP_AXIS,
        lambda groups: (groups.annotated.sum(axis=1) == 1).any(),
    ),
    _crash(
        "crash-on-pointless-person",
        MULTI,
        "on a person with no annotated points",
        "Treat them as a person who fits nobody.",
        lambda groups: (groups.annotated.sum(axis=1) == 0).any(),
    ),
]

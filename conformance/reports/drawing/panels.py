"""What to draw for each person or group: the points, and the verdict on each."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from conformance.answers import KEYS, OUTPUT_OF, SLOTS
from conformance.cases import Scene
from conformance.deviations import ConcreteDeviation, Run, count, run_with, start_of
from mpii_ref.arrays import Bools, Floats, Ints, is_present
from mpii_ref.errors import InputError
from mpii_ref.geometry import THRESHOLD
from mpii_ref.inputs import Task
from mpii_ref.joints import SCORED

Causes = Sequence[ConcreteDeviation]
_MOST_FIGURES = 4
_IS_SCORED = np.isin(np.arange(16), SCORED)


class Mark(IntEnum):
    NONE = 0
    CORRECT = 1
    WRONG = 2
    NOT_PREDICTED = 3
    NOT_COUNTED = 4


@dataclass(frozen=True, eq=False)
class Panel:
    """G people and P poses."""

    caption: list[str]
    gt: Floats
    head_box: Floats
    radius: Floats
    other_radius: Floats
    """(G,) under the deviations; NaN where it is the same."""
    pred: Floats
    person: Ints
    """(P,) the person with whom each pose is compared, or -1."""
    marks: Ints
    """(P, 16)"""
    changed: Bools
    """(P, 16): the deviations judge it otherwise."""

    @property
    def interest(self) -> tuple[int, int]:
        oddities = int((self.marks > Mark.CORRECT).sum()) + 16 * abs(len(self.gt) - len(self.pred))
        return int(self.changed.sum()), oddities


def panels_of(scene: Scene, concrete: Causes, given: Causes, key: str) -> list[Panel]:
    start = start_of(scene)
    run = run_with(scene.task, given, start)
    try:
        other = run_with(scene.task, [*given, *concrete], start)
    except InputError:
        other = run
    if (len(other.gt), len(other.pred)) != (len(run.gt), len(run.pred)):
        other = run  # It scores other people, so there is nothing to compare joint by joint.
    if (output := OUTPUT_OF[slot := KEYS.index(key)]) in ("at", "curve"):
        run, other = (_at_step(each, slot - SLOTS[output].start, each.values[slot]) for each in (run, other))
    radius, other_radius = (each.threshold * each.head_size for each in (run, other))
    other_radius = np.where(np.isclose(radius, other_radius), np.nan, other_radius)
    marks = _marks(scene.task, run)
    changed = marks != _marks(scene.task, other)
    partner = _partners(scene.task, run)

    def panel(caption: list[str], people: slice, poses: slice) -> Panel:
        place = partner[poses] - people.start
        return Panel(
            caption=caption,
            gt=run.gt[people],
            head_box=run.head_box[people],
            radius=radius[people],
            other_radius=other_radius[people],
            pred=run.pred[poses],
            person=np.where((place >= 0) & (place < people.stop - people.start), place, -1),
            marks=marks[poses],
            changed=changed[poses],
        )

    if scene.task == "single":
        rows = [slice(row, row + 1) for row in range(len(marks))]
        return [panel(_person_caption(row, marks, run), row, row) for row in rows]
    return [
        panel(_group_caption(number, people, poses, marks, partner), _first(people), _first(poses))
        for number, (people, poses) in enumerate(
            zip(_slices(run.groups.people_per_group), _slices(run.groups.poses_per_group), strict=True), 1
        )
    ]


def _at_step(run: Run, step: int, value: float) -> Run:
    """Judged at the step of its curve from which `value` comes, which a deviation may have moved."""
    step = min(np.flatnonzero(run.curve == value).tolist(), key=lambda each: abs(each - step), default=step)
    return Run(**vars(run) | {"threshold": run.grid[step], "counts": count(run, run.grid[[step]])})


def _marks(task: Task, run: Run) -> Ints:
    if task == "multi":
        marks = np.select([~run.detected, run.true], [Mark.NONE, Mark.CORRECT], Mark.WRONG)
    else:
        marks = np.select(
            [np.isnan(run.distance), run.counts.first == 0, is_present(run.pred)],
            [Mark.NOT_COUNTED, Mark.CORRECT, Mark.WRONG],
            Mark.NOT_PREDICTED,
        )
    return np.where(_IS_SCORED, marks, Mark.NONE)


def _partners(task: Task, run: Run) -> Ints:
    if task == "single":
        return np.arange(len(run.pred))
    partner = np.full(len(run.pred), -1)
    partner[run.pairs.pose[run.chosen]] = run.pairs.person[run.chosen]
    return partner


def _slices(lengths: Ints) -> list[slice]:
    return [slice(end - length, end) for end, length in zip(lengths.cumsum(), lengths, strict=True)]


def _first(figures: slice) -> slice:
    return slice(figures.start, min(figures.stop, figures.start + _MOST_FIGURES))


def _person_caption(row: slice, marks: Ints, run: Run) -> list[str]:
    correct = (marks[row] == Mark.CORRECT).sum()
    counted = np.isin(marks[row], [Mark.CORRECT, Mark.WRONG, Mark.NOT_PREDICTED]).sum()
    return [
        f"Person {row.stop}",
        f"{correct} of {counted} correct"
        + ("" if run.threshold == THRESHOLD else f" at {run.threshold:.3g}"),
        f"head size {run.head_size[row.start]:.4g} px",
    ]


def _group_caption(number: int, people: slice, poses: slice, marks: Ints, partner: Ints) -> list[str]:
    caption = [f"Group {number}"]
    for place, person in enumerate(partner[_first(poses)]):
        own = marks[poses.start + place]
        fate = f"to person {person - people.start + 1}" if person >= 0 else "unmatched"
        caption.append(f"pose {place + 1} {fate}: {(own == Mark.CORRECT).sum()}/{(own > Mark.NONE).sum()}")
    for name, figures in (("people", people), ("poses", poses)):
        if figures != _first(figures):
            caption.append(f"showing {_MOST_FIGURES} of {figures.stop - figures.start} {name}")
    return caption if poses.stop > poses.start else [*caption, "no pose, so not counted"]

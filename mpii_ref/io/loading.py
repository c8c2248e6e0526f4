"""From the files of ground truth and predictions to what the metrics score."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Bools, Ints, is_present, take_rows
from mpii_ref.errors import InputError, InputWarning, Problem, about
from mpii_ref.inputs import Groups, People, Task
from mpii_ref.io.classes import mixed_classes
from mpii_ref.io.labels import GroundTruth, Truth, labels_at
from mpii_ref.io.layouts.predictions import Predictions, read_predictions
from mpii_ref.io.layouts.truth import load_truth
from mpii_ref.io.matching import (
    Split,
    groups_by_split,
    labelled_split,
    match_groups,
    match_people,
    scored_rows,
)
from mpii_ref.io.problems import (
    coordinate_problems,
    copied_labels,
    group_problems,
    inexact_labels,
    is_copy,
    people_problems,
    toolkit_failures,
)
from mpii_ref.multi import pair_up
from mpii_ref.official import multi_toolkit_errors, paired_groups, paired_people, single_toolkit_errors

AnyPath = str | PathLike[str]


@dataclass(frozen=True, eq=False)
class ScoringInput:
    data: People | Groups
    activities: NDArray[np.str_] | None
    """Of each person or group, where the ground truth has them."""
    truth_problems: list[Problem]
    problems: list[Problem]
    """Those about the predictions."""
    labels: GroundTruth
    """All that the ground truth says of the people in `data.gt`."""


def ground_truth(truth: Truth, split: Split | None = None) -> GroundTruth:
    """The people who would be scored: with a groups file, those of the multi-person task."""
    return labels_at(truth, *chosen_people(truth, split))


def chosen_people(truth: Truth, split: Split | None) -> tuple[Ints, Ints | None]:
    """Their rectangles, and with a groups file the size of each group."""
    if truth.groups is None:
        return scored_rows(truth, split), None
    members = groups_by_split(truth, split)[labelled_split(truth, split)]
    return members.rows, members.per_group


def checked_labels(truth: Truth, split: Split | None) -> tuple[GroundTruth, list[Problem]]:
    """As `ground_truth`, with what `mpii score` would say of them. Raises if there are no labels."""
    rows, people_per_group = chosen_people(truth, split)
    people = labels_at(truth, rows, people_per_group)
    _require_labels(truth, is_present(people.gt))
    return people, [
        *truth.problems,
        *mixed_classes(truth.annolist, rows, people.gt),
        *inexact_labels(people.gt),
    ]


def scoring_input(truth: Truth, predictions: Predictions, task: Task, split: Split | None) -> ScoringInput:
    if truth.flat:  # A file without labels is a worse fault than a number of rows that does not fit it.
        _require_labels(truth, truth.annolist.present)
    return (_groups if task == "multi" else _people)(truth, predictions, split)


def _people(truth: Truth, predictions: Predictions, split: Split | None) -> ScoringInput:
    labels, poses = truth.annolist, predictions.annolist
    match = match_people(truth, predictions, split)
    rows = match.pairing.truth_rows
    errors = single_toolkit_errors(labels, poses, match.pairing)
    truth_problems, problems = _check(truth, rows, predictions, errors)
    if errors:  # There is no official number to imitate.
        labels, poses = labels.as_written(), poses.as_written()
    people = paired_people(labels, poses, match.pairing)
    if truth.head_size is not None:
        people = replace(people, head_size=take_rows(truth.head_size, rows))
    truth_problems += mixed_classes(labels, rows, people.gt)
    problems += mixed_classes(poses, match.pairing.pred_rows, people.pred)
    problems += people_problems(labels, predictions, match)
    problems += coordinate_problems(people, labels_at(truth, rows), predictions.joints)
    problems += copied_labels(int(is_copy(people.gt, people.pred).sum()), len(rows))
    truth_problems += inexact_labels(people.gt)
    activities = _activities(truth, labels.entry_of_rect[rows])
    return ScoringInput(
        people, activities, truth_problems, problems, labels_at(replace(truth, annolist=labels), rows)
    )


def _groups(truth: Truth, predictions: Predictions, split: Split | None) -> ScoringInput:
    labels, poses = truth.annolist, predictions.annolist
    members = match_groups(truth, predictions, split)
    truth_problems, problems = _check(
        truth, members.rows, predictions, multi_toolkit_errors(labels, members, poses)
    )
    # The toolkit raises on any point of integer class that it measures (M11).
    groups = paired_groups(labels.as_written(), members, poses.as_written())
    truth_problems += mixed_classes(labels, members.rows, groups.gt)
    problems += mixed_classes(poses, np.arange(len(groups.pred)), groups.pred)
    copied = np.zeros(len(groups.gt), dtype=bool)
    for pose, person in pair_up(groups.people_per_group, groups.poses_per_group).in_blocks():
        copied[person[is_copy(groups.gt[person], groups.pred[pose])]] = True
    problems += group_problems(labels, predictions, members)
    people = labels_at(truth, members.rows, members.per_group)
    problems += coordinate_problems(groups, people, predictions.joints)
    problems += copied_labels(int(copied.sum()), len(groups.gt))
    return ScoringInput(groups, _activities(truth, members.images), truth_problems, problems, people)


def _check(
    truth: Truth, rows: Ints, predictions: Predictions, problems: list[Problem]
) -> tuple[list[Problem], list[Problem]]:
    """Raise, naming the file at fault, for what cannot be scored. Returns the problems of each file."""
    _require_labels(truth, take_rows(truth.annolist.present, rows))
    with about(truth.labels or truth.path):
        truth_problems = [*truth.problems, *toolkit_failures(problems, of_truth=True)]
    with about(predictions.path):
        return truth_problems, [*predictions.problems, *toolkit_failures(problems, of_truth=False)]


def _require_labels(truth: Truth, annotated: Bools) -> None:
    if not annotated.any():
        with about(truth.labels or truth.path):
            raise InputError(
                f"it has no annotated joints for the {len(annotated):,} people to score. If you have "
                "a file of their labels, give it with --labels, beside RELEASE. Otherwise make a submission "
                "with mpii submit."
            )


def _activities(truth: Truth, entries: Ints) -> NDArray[np.str_] | None:
    return truth.activities[entries] if len(truth.activities) else None


def read_ground_truth(
    path: AnyPath,
    *,
    split: Split | None = None,
    subset: AnyPath | None = None,
    labels: AnyPath | None = None,
    groups: AnyPath | None = None,
) -> GroundTruth:
    """The labels of the people to score, from any file that `mpii score` takes as ground truth.

    The keywords are the options of `mpii score`. Of RELEASE, it gives the training split's single people by
    default, and the test split's with `labels`. Raises InputError, and warns with InputWarning.
    """
    people, problems = checked_labels(_load(path, subset=subset, labels=labels, groups=groups), split)
    _warn(problems, stacklevel=3)
    # Each field becomes an array of its own, which a caller may change or turn into a tensor.
    return GroundTruth(**{name: np.array(values, order="C") for name, values in vars(people).items()})


def read_people(
    gt: AnyPath,
    pred: AnyPath,
    *,
    split: Split | None = None,
    subset: AnyPath | None = None,
    labels: AnyPath | None = None,
    origin: int = 1,
) -> People:
    """The scored people of the single-person task, with `gt`, `pred`, `head_size`, `head_box` and `occluded`.

    The keywords are the options of `mpii score`. Raises InputError, and warns with InputWarning.
    """
    return cast(People, _read("single", gt, pred, split, origin, subset=subset, labels=labels))


def read_groups(
    gt: AnyPath,
    pred: AnyPath,
    *,
    groups: AnyPath | None = None,
    split: Split | None = None,
    labels: AnyPath | None = None,
    origin: int = 1,
) -> Groups:
    """The scored groups of the multi-person task, to pass to `average_precision`. Their fields are private.

    The keywords are the options of `mpii score`. Raises InputError, and warns with InputWarning.
    """
    return cast(Groups, _read("multi", gt, pred, split, origin, groups=groups, labels=labels))


def _read(
    task: Task, gt: AnyPath, pred: AnyPath, split: Split | None, origin: int, **beside: AnyPath | None
) -> People | Groups:
    loaded = scoring_input(_load(gt, **beside), read_predictions(Path(pred), origin), task, split)
    _warn(loaded.truth_problems + loaded.problems, stacklevel=4)
    return loaded.data


def _load(gt: AnyPath, **beside: AnyPath | None) -> Truth:
    paths = {name: Path(path) for name, path in beside.items() if path is not None}
    return load_truth(Path(gt), progress=None, **paths)


def _warn(problems: Iterable[Problem], stacklevel: int) -> None:
    for problem in problems:
        warnings.warn(f"{problem.message} [{problem.code}]", InputWarning, stacklevel=stacklevel)

"""From the files of ground truth and predictions to what the metrics score."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import take_rows
from mpii_ref.errors import InputWarning, Problem
from mpii_ref.inputs import Groups, People, Task
from mpii_ref.io.labels import GroundTruth, Truth, labels_at, require_labels, with_predictions
from mpii_ref.io.layouts.predictions import Predictions, read_predictions
from mpii_ref.io.layouts.truth import load_truth
from mpii_ref.io.matching import Split, chosen_people, match_groups, match_people
from mpii_ref.io.problems import coordinate_problems, group_problems, people_problems, truth_problems
from mpii_ref.official import multi_toolkit_errors, paired_groups, single_toolkit_errors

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


def checked_labels(truth: Truth, split: Split | None) -> tuple[GroundTruth, list[Problem]]:
    """As `ground_truth`, with what `mpii score` would say of them. Raises if there are no labels."""
    rows, per_group = chosen_people(truth, split)
    people = labels_at(truth, rows, per_group)
    return people, truth_problems(truth, rows, people)


def scoring_input(truth: Truth, predictions: Predictions, task: Task, split: Split | None) -> ScoringInput:
    if truth.flat:  # A file without labels is a worse fault than a number of rows that does not fit it.
        require_labels(truth, truth.annolist.present)
    labels, poses = truth.annolist, predictions.annolist
    data: People | Groups
    if task == "multi":
        members = match_groups(truth, predictions, split)
        rows, entries, errors = members.rows, members.images, multi_toolkit_errors(labels, members, poses)
        people = labels_at(truth, rows, members.per_group)
        # The toolkit raises on any point of integer class that it measures (M11).
        data = paired_groups(labels.as_written(), members, poses.as_written())
        found = group_problems(truth, predictions, members, errors)
    else:
        pairing = match_people(truth, predictions, split)
        rows, errors = pairing.truth_rows, single_toolkit_errors(labels, poses, pairing)
        if errors:  # There is no official number to imitate.
            labels, poses = labels.as_written(), poses.as_written()
        as_read, entries = replace(truth, annolist=labels), labels.entry_of_rect[rows]
        people = labels_at(as_read, rows)
        data = with_predictions(people, take_rows(poses.points, pairing.pred_rows))
        found = people_problems(as_read, predictions, pairing, errors, data.pred)
    of_truth = truth_problems(truth, rows, people, errors)
    problems = [*found, *coordinate_problems(data, people, predictions.joints)]
    activities = truth.activities[entries] if len(truth.activities) else None
    return ScoringInput(data, activities, of_truth, problems, people)


def read_truth(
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

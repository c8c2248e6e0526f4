"""From ground truth and predictions, as read, to what the metrics score."""

from dataclasses import dataclass, replace
from os import PathLike
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mpii_ref._ap import pair_up
from mpii_ref._arrays import Ints
from mpii_ref._errors import InputError
from mpii_ref._inputs import Groups, People
from mpii_ref._io.label_traps import copied_labels, inexact_labels, is_copy
from mpii_ref._io.matching import Split, match_groups, match_people
from mpii_ref._io.messages import Caveat, about
from mpii_ref._io.predictions import Predictions
from mpii_ref._io.traps import group_traps, people_traps, toolkit_failures, wrong_units
from mpii_ref._io.truth import Truth
from mpii_ref._objections import Objection, multi_objections, single_objections
from mpii_ref._pairing import paired_groups, paired_people

Task = Literal["single", "multi"]
AnyPath = str | PathLike[str]


@dataclass(frozen=True, eq=False)
class ScoringInput:
    data: People | Groups
    activities: NDArray[np.str_] | None
    """Of each person or group, where the ground truth has them."""
    truth_caveats: list[Caveat]
    caveats: list[Caveat]
    """Those about the predictions."""


def scoring_input(truth: Truth, predictions: Predictions, task: Task, split: Split | None) -> ScoringInput:
    return (_groups if task == "multi" else _people)(truth, predictions, split)


def _people(truth: Truth, predictions: Predictions, split: Split | None) -> ScoringInput:
    labels, poses = truth.annolist, predictions.annolist
    match = match_people(truth, predictions, split)
    rows = match.pairing.truth_rows
    truth_caveats, caveats = _check(truth, rows, predictions, single_objections(labels, poses, match.pairing))
    people = paired_people(labels, poses, match.pairing)
    if truth.head_size is not None:
        people = replace(people, head_size=truth.head_size[rows])
    caveats += people_traps(labels, predictions, match)
    caveats += wrong_units(people.pred, people.gt)
    caveats += copied_labels(int(is_copy(people.gt, people.pred).sum()), len(rows))
    truth_caveats += inexact_labels(people.gt)
    return ScoringInput(people, _activities(truth, labels.entry_of_rect[rows]), truth_caveats, caveats)


def _groups(truth: Truth, predictions: Predictions, split: Split | None) -> ScoringInput:
    labels, poses = truth.annolist, predictions.annolist
    members = match_groups(truth, predictions, split)
    truth_caveats, caveats = _check(
        truth, members.rows, predictions, multi_objections(labels, members, poses)
    )
    groups = paired_groups(labels, members, poses)
    copied = np.zeros(len(groups.gt), dtype=bool)
    for pose, person in pair_up(groups.people_per_group, groups.poses_per_group).in_blocks():
        copied[person[is_copy(groups.gt[person], groups.pred[pose])]] = True
    caveats += group_traps(labels, predictions, members)
    caveats += wrong_units(groups.pred, groups.gt)
    caveats += copied_labels(int(copied.sum()), len(groups.gt))
    return ScoringInput(groups, _activities(truth, members.images), truth_caveats, caveats)


def _check(
    truth: Truth, rows: Ints, predictions: Predictions, objections: list[Objection]
) -> tuple[list[Caveat], list[Caveat]]:
    """Raise, naming the file at fault, for what cannot be scored. Returns the caveats of each file."""
    with about(truth.labels or truth.path):
        if not truth.annolist.present[rows].any():
            raise InputError(
                f"it has no annotated joints for the {len(rows):,} people to score. The test set's are "
                "withheld: if you have them, give them with --labels, and otherwise make a submission with "
                "mpii submit."
            )
        truth_caveats = list(toolkit_failures(objections, of_truth=True))
    with about(predictions.path):
        return truth_caveats, list(toolkit_failures(objections, of_truth=False))


def _activities(truth: Truth, entries: Ints) -> NDArray[np.str_] | None:
    return truth.activities[entries] if len(truth.activities) else None

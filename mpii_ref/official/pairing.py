"""Who is scored, and against which prediction: the rules for official structures (C5, S1, S2, M1)."""

from dataclasses import dataclass

import numpy as np

from mpii_ref.arrays import Floats, Ints, blocks, ranges, take_rows
from mpii_ref.errors import InputError
from mpii_ref.geometry import scaled_diagonal
from mpii_ref.inputs import Groups, People
from mpii_ref.official.annolist import Annolist, Flag, Release


@dataclass(frozen=True, eq=False)
class Pairing:
    """For the single-person task: rows of the ground truth, and the rows of the submission that they get."""

    truth_rows: Ints
    pred_rows: Ints
    images: Ints
    """The entries of the ground truth that the submission covers."""


@dataclass(frozen=True, eq=False)
class Members:
    """For the multi-person task: the scored groups, as rows of the ground truth, group after group."""

    images: Ints
    per_group: Ints
    rows: Ints


def split_images(release: Release, train: bool = False) -> Ints:
    return np.flatnonzero(release.img_train == int(train))


def positioned_rows(annolist: Annolist, entries: Ints) -> Ints:
    """The rectangles of these entries that have an `objpos`, laid in one row."""
    rows = ranges(annolist.first_rect[entries], annolist.rects_per_entry[entries])
    return rows[annolist.has_position[rows]]


def single_person_rows(truth: Annolist, release: Release) -> Ints:
    """The rectangles that `single_person` lists. Indices that do not exist are ignored (S1)."""
    image, person = release.single_person[release.single_person[:, 0] < len(truth)].T
    exists = (person >= 0) & (person < truth.rects_per_entry[image])
    rows: Ints = truth.first_rect[image[exists]] + person[exists]
    return rows


def pair_single(truth: Annolist, release: Release, submission: Annolist, train: bool = False) -> Pairing:
    """Pair by place in the row of all rectangles, so that an extra or missing one shifts the rest (S2)."""
    images = split_images(release, train)
    _require_entries(submission, len(images), "image")
    _require_images(truth, images)
    truth_row = positioned_rows(truth, images)
    pred_row = positioned_rows(submission, np.arange(len(submission)))
    places = np.flatnonzero(np.isin(truth_row, single_person_rows(truth, release)))
    if len(places) and places[-1] >= len(pred_row):
        raise InputError(
            f"the predictions have {len(pred_row):,} rectangles with an objpos, but the last scored person "
            f"is number {places[-1] + 1:,} (S2). Keep every rectangle of the ground truth, with its objpos."
        )
    return Pairing(truth_row[places], pred_row[places], images)


def paired_people(truth: Annolist, submission: Annolist, pairing: Pairing) -> People:
    rows = pairing.truth_rows
    gt, pred = take_rows(truth.points, rows), take_rows(submission.points, pairing.pred_rows)
    return People(
        gt, pred, take_rows(truth.head_box, rows), head_sizes(truth, rows), take_rows(truth.occluded, rows)
    )


def head_sizes(truth: Annolist, rows: Ints) -> Floats:
    """A head box of single class is measured in single precision."""
    boxes = take_rows(truth.head_box, rows)
    sizes = np.concatenate([scaled_diagonal(boxes[some]) for some in blocks(len(boxes))])
    narrow = truth.flags[rows] & Flag.SINGLE_HEAD_BOX > 0
    sizes[narrow] = scaled_diagonal(boxes[narrow].astype(np.float32))
    return sizes


def scored_groups(
    truth: Annolist, release: Release, groups: list[tuple[int, Ints]], train: bool = False
) -> Members:
    """The groups of the split that are not empty and have no member in `single_person` (M1)."""
    in_split = set(split_images(release, train).tolist())
    _require_images(truth, split_images(release, train))
    if (last := max(in_split, default=-1)) > groups[-1][0]:
        raise InputError(
            f"RELEASE describes image {last + 1:,}, but the groups file has only {groups[-1][0] + 1:,}. "
            "Use the groups file that belongs to this RELEASE."
        )
    single = set(map(tuple, release.single_person.tolist()))
    scored = [
        (image, members)
        for image, members in groups
        if image in in_split and len(members) and single.isdisjoint((image, one) for one in members.tolist())
    ]
    images = np.array([image for image, _ in scored], dtype=np.intp)
    per_group = np.array([len(members) for _, members in scored], dtype=np.intp)
    image = np.repeat(images, per_group)
    person = np.concatenate([np.empty(0, dtype=np.intp), *(members for _, members in scored)])
    missing = (person < 0) | (person >= truth.rects_per_entry[image])
    if missing.any():
        raise InputError(
            f"a group of image {image[missing][0] + 1:,} names person {person[missing][0] + 1}, who does not "
            "exist (M11). Use the groups file that belongs to this ground truth."
        )
    return Members(images, per_group, truth.first_rect[image] + person)


def entries_as_groups(truth: Annolist) -> Members:
    """For a bare annolist that has one entry for each group."""
    return Members(np.arange(len(truth)), truth.rects_per_entry, np.arange(len(truth.points)))


def paired_groups(truth: Annolist, members: Members, submission: Annolist) -> Groups:
    _require_entries(submission, len(members.per_group), "group")
    rows = members.rows
    return Groups(
        people_per_group=members.per_group,
        gt=_with_empty_as_zero(truth, rows),
        annotated=truth.present[rows],
        head_box=truth.head_box[rows],
        head_size=head_sizes(truth, rows),
        poses_per_group=submission.rects_per_entry,
        pred=_with_empty_as_zero(submission, slice(None)),
        predicted=submission.present,
        scores=submission.scores,
        single_gt=truth.single_class[rows],
        single_head=truth.flags[rows] & Flag.SINGLE_HEAD_BOX > 0,
        single_pred=submission.single_class,
    )


def _with_empty_as_zero(annolist: Annolist, rows: Ints | slice) -> Floats:
    """A point without coordinates matches another such. Against any other point it is refused (M11)."""
    points, empty = annolist.points[rows], annolist.point_flags[rows] & Flag.EMPTY_COORDINATES > 0
    return np.where(empty[..., None], 0.0, points) if empty.any() else points


def _require_entries(submission: Annolist, wanted: int, unit: str) -> None:
    if len(submission) != wanted:
        raise InputError(
            f"the predictions have {len(submission):,} entries, but the ground truth has {wanted:,} {unit}s "
            f"(C5). Give one entry for each {unit}, in the ground truth's order."
        )


def _require_images(truth: Annolist, images: Ints) -> None:
    if len(images) and images[-1] >= len(truth):
        raise InputError(
            f"RELEASE describes image {images[-1] + 1:,}, but the annolist has only {len(truth):,}. "
            "Use the annolist that belongs to this RELEASE."
        )

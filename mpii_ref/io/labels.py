"""A ground truth as its files have it, and the people in it."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Bools, Floats, Ints, take_rows
from mpii_ref.errors import InputError, Problem, about
from mpii_ref.inputs import People
from mpii_ref.io.variables import Arrays
from mpii_ref.official import Annolist, Flag, Release, head_sizes


@dataclass(frozen=True, eq=False)
class Truth:
    path: Path
    annolist: Annolist
    release: Release | None = None
    head_size: Floats | None = None
    """Of each rectangle, where the file has no head boxes."""
    flat: bool = False
    """The file has rows of people, and no entries that could be groups."""
    activities: NDArray[np.str_] = field(default_factory=lambda: np.empty(0, dtype=np.str_))
    """Of each entry, or empty."""
    labels: Path | None = None
    """The file of the annolist, where that is not `path`."""
    subset: Ints | None = None
    """The chosen rectangles, in order."""
    groups: list[tuple[int, Ints]] | None = None
    validation: Bools | None = None
    """Of each person, where the file holds both training and validation people."""
    keys: Arrays = field(default_factory=dict)
    """Each rectangle's `image_id` and `id`, and its `index` and `person` in RELEASE, where they are known."""
    problems: tuple[Problem, ...] = ()
    """What was noticed while reading."""


@dataclass(frozen=True, eq=False)
class GroundTruth:
    """The labels of N people, in the order of their predictions. What a file lacks is NaN, False or empty."""

    gt: Floats
    """(N, 16, 2) pixels, NaN where a joint is not annotated."""
    head_size: Floats
    """(N,)"""
    head_box: Floats
    """(N, 4) as x1, y1, x2, y2."""
    occluded: Bools
    """(N, 16): annotated, and marked as not visible."""
    image_names: NDArray[np.str_]
    """(N,)"""
    group: Ints
    """(N,) the index of each person's group. Without a groups file, it is that of their entry in the file."""
    position: Floats
    """(N, 2): MPII's rough position of the person, `objpos`."""
    scale: Floats
    """(N,) MPII's rough height of the person, in units of 200 pixels."""
    torso_rotation: Floats
    """(N, 3, 3), from `torso_r11` to `torso_r33` row by row."""
    head_rotation: Floats
    """(N, 3, 3)"""


def labels_at(truth: Truth, rows: Ints, per_group: Ints | None = None) -> GroundTruth:
    """The people at these rectangles of the annolist."""
    annolist = truth.annolist
    # Where the toolkit measures them at all, it joins x and y into one class (S9). Elsewhere it raises.
    if per_group is not None or (annolist.flags[rows] & Flag.INTEGER_HEAD_BOX).any():
        annolist = annolist.as_written()
    entries, rotations = annolist.entry_of_rect[rows], take_rows(annolist.rotations, rows)
    return GroundTruth(
        gt=take_rows(annolist.points, rows),
        head_size=head_sizes(annolist, rows) if truth.head_size is None else take_rows(truth.head_size, rows),
        head_box=take_rows(annolist.head_box, rows),
        occluded=take_rows(annolist.occluded, rows),
        image_names=take_rows(annolist.names, entries),
        group=entries if per_group is None else np.repeat(np.arange(len(per_group)), per_group),
        position=take_rows(annolist.position, rows),
        scale=take_rows(annolist.scale, rows),
        torso_rotation=rotations[:, 0],
        head_rotation=rotations[:, 1],
    )


def require_labels(truth: Truth, annotated: Bools) -> None:
    if not annotated.any():
        with about(truth.labels or truth.path):
            raise InputError(
                f"it has no annotated joints for the {len(annotated):,} people to score. If you have "
                "a file of their labels, give it with --labels, beside RELEASE. Otherwise make a submission "
                "with mpii submit."
            )


def take_people(labels: GroundTruth, rows: Ints | slice) -> GroundTruth:
    return GroundTruth(**{name: values[rows] for name, values in vars(labels).items()})


def with_predictions(labels: GroundTruth, pred: Floats) -> People:
    return People(labels.gt, pred, labels.head_box, labels.head_size, labels.occluded)

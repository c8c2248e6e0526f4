"""Ground truth in every known layout, and the files that go with RELEASE."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Bools, Floats, Ints
from mpii_ref.errors import InputError, Problem, WrongKindError, about
from mpii_ref.io.decoding import Progress, read_arrays
from mpii_ref.io.layouts.flat_truth import flat_truth
from mpii_ref.io.layouts.subset import release_indices, subset_rows
from mpii_ref.io.variables import POSES, Arrays, Extras, GroupsFile, inventory, leaf, record_from_arrays
from mpii_ref.official import Annolist, Release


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
    release_indices: Ints | None = None
    """(2, R) each rectangle's image and place in RELEASE, where another file than RELEASE has them."""
    keys: Arrays = field(default_factory=dict)
    """Each rectangle's `image_id` and `id`, where the file has them, as COCO's layout does."""
    problems: tuple[Problem, ...] = ()
    """What was noticed while reading."""


def load_truth(
    path: Path,
    *,
    labels: Path | None = None,
    subset: Path | None = None,
    groups: Path | None = None,
    progress: Progress | None = None,
) -> Truth:
    arrays = read_arrays(path, progress)
    release = record_from_arrays(Release, arrays)
    annolist = _read_labels(labels, progress) if labels else None
    with about(path):
        if release is None:
            truth = _without_release(path, arrays)
            for option, given in {"--labels": labels, "--subset": subset, "--groups": groups}.items():
                if given:
                    raise InputError(f"it is not a RELEASE file, which {option} needs. Leave {option} out.")
            with suppress(InputError):  # Scoring does not need them.
                indices = release_indices(arrays)
                if indices is not None and indices.shape[1] == len(truth.annolist.points):
                    return replace(truth, release_indices=indices)
            return truth
        annolist = record_from_arrays(Annolist, arrays) if annolist is None else annolist
        if annolist is None:
            raise InputError("its RELEASE has no annolist. Give the annolist's file with --labels.")
    if len(annolist) != len(release.img_train):
        with about(labels or path):
            raise InputError(
                f"its annolist has {len(annolist):,} entries, but RELEASE describes "
                f"{len(release.img_train):,} images. Use the annolist that belongs to this RELEASE."
            )
    extras = record_from_arrays(Extras, arrays)
    truth = Truth(
        path,
        annolist,
        release,
        labels=labels,
        subset=_read_subset(subset, annolist, progress) if subset else None,
        groups=_read_groups(groups) if groups else None,
        problems=extras.problems if extras else (),
    )
    has_activities = extras is not None and len(extras.activities) == len(annolist)
    return replace(truth, activities=extras.activities) if extras and has_activities else truth


def _without_release(path: Path, arrays: Arrays) -> Truth:
    annolist, extras = record_from_arrays(Annolist, arrays), record_from_arrays(Extras, arrays)
    if annolist is not None and extras and extras.variable != "pred":
        # The toolkit needs image names only to pick people out of RELEASE, so their lack is no fault here.
        named = replace(annolist, has_name=np.ones_like(annolist.has_name))
        return Truth(path, named, problems=extras.problems)
    if flat := flat_truth(arrays):
        return Truth(path, flat=True, **vars(flat))
    poses = [name for name in arrays if POSES.fullmatch(leaf(name))]
    if annolist is not None or (poses and all("pred" in name for name in poses)):
        raise WrongKindError("it holds predictions, not ground truth. Put the ground truth first.")
    if poses:
        raise InputError(
            "it has no head sizes, which ground truth gives as scale, head_size or head_box. If it holds "
            "predictions, put the ground truth first."
        )
    raise InputError(
        f"it is not MPII ground truth: it holds {inventory(arrays)}. Put first a RELEASE file, an annolist, "
        "gt_valid.mat, valid.h5, valid.json, mpii_annotations.json or a CSV file of labels."
    )


def _read_labels(path: Path, progress: Progress | None) -> Annolist:
    arrays = read_arrays(path, progress)
    annolist = record_from_arrays(Annolist, arrays)
    with about(path):
        if annolist is None:
            raise InputError(
                f"it has no annolist: it holds {inventory(arrays)}. --labels takes annolist_dataset_v12.mat."
            )
    return annolist


def _read_groups(path: Path) -> list[tuple[int, Ints]]:
    arrays = read_arrays(path)
    groups = record_from_arrays(GroupsFile, arrays)
    with about(path):
        if groups is None:
            raise InputError(
                f"it has no cell named groups: it holds {inventory(arrays)}. --groups takes groups_v12.mat."
            )
    return groups.listed()


def _read_subset(path: Path, annolist: Annolist, progress: Progress | None) -> Ints:
    arrays = read_arrays(path, progress)
    with about(path):
        return subset_rows(arrays, annolist)

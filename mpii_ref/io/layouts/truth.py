"""Ground truth in every known layout, and the files that go with RELEASE."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from mpii_ref.arrays import Ints
from mpii_ref.errors import InputError, WrongKindError, about
from mpii_ref.io.decoding import Progress, read_arrays
from mpii_ref.io.labels import Truth
from mpii_ref.io.layouts.flat_truth import flat_truth
from mpii_ref.io.layouts.subset import release_indices, subset_rows
from mpii_ref.io.names import names_poses
from mpii_ref.io.variables import Arrays, Extras, inventory, record_from_arrays
from mpii_ref.official import Annolist, Release

Read = TypeVar("Read")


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
    annolist = _read_beside(labels, progress, _labels) if labels else None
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
        subset=_read_beside(subset, progress, partial(subset_rows, subset, annolist)) if subset else None,
        groups=_read_beside(groups, progress, _groups) if groups else None,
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
    if flat := flat_truth(path, arrays):
        return flat
    poses = list(filter(names_poses, arrays))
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


def _read_beside(path: Path, progress: Progress | None, read: Callable[[Arrays], Read]) -> Read:
    arrays = read_arrays(path, progress)
    with about(path):
        return read(arrays)


def _labels(arrays: Arrays) -> Annolist:
    if (annolist := record_from_arrays(Annolist, arrays)) is None:
        raise InputError(f"it has no annolist: it holds {inventory(arrays)}. --labels takes an annolist.")
    return annolist


def _groups(arrays: Arrays) -> list[tuple[int, Ints]]:
    if "Groups/sizes" not in arrays:
        raise InputError(f"it has no cell named groups: it holds {inventory(arrays)}. Give groups_v12.mat.")
    images, sizes = arrays["Groups/sizes"]
    return list(zip(images.tolist(), np.split(arrays["Groups/members"], sizes.cumsum()), strict=False))

"""Ground truth in every known layout, and the files that go with RELEASE."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from mpii_ref.arrays import Ints
from mpii_ref.errors import InputError, WrongKindError, about
from mpii_ref.io.decoding import Progress, reading
from mpii_ref.io.labels import Truth
from mpii_ref.io.layouts.flat_truth import flat_truth
from mpii_ref.io.layouts.subset import release_indices, subset_rows
from mpii_ref.io.names import names_poses
from mpii_ref.io.variables import Arrays, Extras, inventory, record_from_arrays
from mpii_ref.official import Annolist, Release


def load_truth(
    path: Path,
    *,
    labels: Path | None = None,
    subset: Path | None = None,
    groups: Path | None = None,
    progress: Progress | None = None,
) -> Truth:
    with reading(path, progress) as arrays:
        annolist, extras = record_from_arrays(Annolist, arrays), record_from_arrays(Extras, arrays)
        if (release := record_from_arrays(Release, arrays)) is None:
            truth = _without_release(path, arrays, annolist, extras)
            for option, given in {"--labels": labels, "--subset": subset, "--groups": groups}.items():
                if given:
                    raise InputError(f"it is not a RELEASE file, which {option} needs. Leave {option} out.")
            with suppress(InputError):  # Scoring does not need them.
                indices = release_indices(arrays)
                if indices is not None and indices.shape[1] == len(truth.annolist.points):
                    truth.keys["index"], truth.keys["person"] = indices
            return truth
    if labels:
        with reading(labels, progress) as arrays:
            annolist = record_from_arrays(Annolist, arrays)
    with about(labels or path):
        if annolist is None:
            raise InputError(f"it has no annolist: it holds {inventory(arrays)}. Give one with --labels.")
        if len(annolist) != len(release.img_train):
            raise InputError(
                f"its annolist has {len(annolist):,} entries, but RELEASE describes "
                f"{len(release.img_train):,} images. Use the annolist that belongs to this RELEASE."
            )
    entries = annolist.entry_of_rect
    keys = {"index": entries, "person": np.arange(len(entries)) - annolist.first_rect[entries]}
    problems = extras.problems if extras else ()
    truth = Truth(path, annolist, release, labels=labels, keys=keys, problems=problems)
    if extras and len(extras.activities) == len(annolist):
        truth = replace(truth, activities=extras.activities)
    if subset:
        with reading(subset, progress) as arrays:
            truth = replace(truth, subset=subset_rows(subset, annolist, arrays))
    if groups:
        with reading(groups, progress) as arrays:
            truth = replace(truth, groups=_groups(arrays))
    return truth


def _without_release(path: Path, arrays: Arrays, annolist: Annolist | None, extras: Extras | None) -> Truth:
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


def _groups(arrays: Arrays) -> list[tuple[int, Ints]]:
    if "Groups/sizes" not in arrays:
        raise InputError(f"it has no cell named groups: it holds {inventory(arrays)}. Give groups_v12.mat.")
    images, sizes = arrays["Groups/sizes"]
    return list(zip(images.tolist(), np.split(arrays["Groups/members"], sizes.cumsum()), strict=False))

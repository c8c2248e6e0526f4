"""Ground truth in every known layout, and the files that go with RELEASE."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Bools, Floats, Ints, as_lengths
from mpii_ref.errors import InputError, about
from mpii_ref.io.decoding import Progress, read_arrays
from mpii_ref.io.variables import (
    Arrays,
    Extras,
    GroupsFile,
    annolist_of,
    inventory,
    numbers,
    record_from_arrays,
    whole_numbers,
)
from mpii_ref.official import Annolist, Release

HEAD_SIZE_PER_SCALE = 25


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
    )
    has_activities = extras is not None and len(extras.activities) == len(annolist)
    return replace(truth, activities=extras.activities) if extras and has_activities else truth


def is_flat_truth(arrays: Arrays) -> bool:
    return not arrays.keys().isdisjoint({"pos_gt_src", "part", "joints_vis"})


def _without_release(path: Path, arrays: Arrays) -> Truth:
    annolist, extras = record_from_arrays(Annolist, arrays), record_from_arrays(Extras, arrays)
    if annolist is not None and extras and extras.variable != "pred":
        # The toolkit needs image names only to pick people out of RELEASE, so their lack is no fault here.
        return Truth(path, replace(annolist, has_name=np.ones_like(annolist.has_name)))
    if "pos_gt_src" in arrays:
        return _tompson(path, arrays)
    if "part" in arrays:
        return _newell(path, arrays)
    if "joints_vis" in arrays:
        return _hrnet(path, arrays)
    if annolist is not None or "preds" in arrays:
        raise InputError("it holds predictions, not ground truth. Put the ground truth first.")
    raise InputError(
        f"it is not MPII ground truth: it holds {inventory(arrays)}. Put first a RELEASE file, an annolist, "
        "gt_valid.mat, valid.h5 or valid.json."
    )


def _tompson(path: Path, arrays: Arrays) -> Truth:
    points = numbers(arrays, "pos_gt_src", (16, 2, -1)).transpose(2, 0, 1)
    missing = _mask(arrays, "jnt_missing", (16, len(points))).T
    boxes = numbers(arrays, "headboxes_src", (2, 2, len(points))).reshape(4, len(points)).T
    return Truth(path, annolist_of(_without(points, missing), head_box=boxes), flat=True)


def _newell(path: Path, arrays: Arrays) -> Truth:
    points = numbers(arrays, "part", (-1, 16, 2))
    missing = (points == 0).all(axis=2)
    occluded = ~_mask(arrays, "visible", missing.shape) & ~missing if "visible" in arrays else None
    names = _names(arrays, "imgname", len(points))
    annolist = annolist_of(_without(points, missing), occluded=occluded, names=names)
    return Truth(path, annolist, head_size=_lengths(arrays, "normalize", len(points)), flat=True)


def _hrnet(path: Path, arrays: Arrays) -> Truth:
    points = numbers(arrays, "joints", (-1, 16, 2))
    missing = ~_mask(arrays, "joints_vis", points.shape[:2])
    scale = _lengths(arrays, "scale", len(points))
    if np.isnan(scale).any():
        raise InputError(f"its record {np.isnan(scale).argmax() + 1:,} has no scale. Use the complete file.")
    annolist = annolist_of(_without(points, missing), names=_names(arrays, "image", len(points)), scale=scale)
    return Truth(path, annolist, head_size=HEAD_SIZE_PER_SCALE * scale, flat=True)


def _lengths(arrays: Arrays, name: str, count: int) -> Floats:
    return as_lengths(f"its {name}", numbers(arrays, name, (count,)), count)


def _mask(arrays: Arrays, name: str, shape: tuple[int, ...]) -> Bools:
    values = numbers(arrays, name, shape)
    if np.isnan(values).any():
        raise InputError(f"its {name} has a missing value. Give 0 or 1 for every joint.")
    return values > 0


def _without(points: Floats, missing: Bools) -> Floats:
    return np.where(missing[..., None], np.nan, points)


def _names(arrays: Arrays, name: str, count: int) -> NDArray[np.str_] | None:
    names = arrays.get(name)
    return names if names is not None and names.dtype.kind == "U" and names.shape == (count,) else None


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
        if "RELEASE_img_index" in arrays:
            image = whole_numbers(arrays, "RELEASE_img_index") - 1
            person = whole_numbers(arrays, "RELEASE_person_index", len(image)) - 1
        elif "index" in arrays:
            image = whole_numbers(arrays, "index")
            person = whole_numbers(arrays, "person", len(image))
        else:
            raise InputError(
                f"it has no indices into RELEASE: it holds {inventory(arrays)}. "
                "--subset takes train.h5, valid.h5, test.h5 or detections.mat."
            )
        # An image that does not exist has no people.
        people = np.append(annolist.rects_per_entry, 0)[np.clip(image, -1, len(annolist))]
        fits = (person >= 0) & (person < people)
        if fits.all() and (names := _names(arrays, "imgname", len(image))) is not None:
            fits = (names == annolist.names[image]) | (annolist.names[image] == "")
        if not fits.all():
            raise InputError(
                f"its row {fits.argmin() + 1:,} names an image or a person that RELEASE does not have at "
                "that index. Use an index file that was made from this RELEASE."
            )
    rows: Ints = annolist.first_rect[image] + person
    return rows

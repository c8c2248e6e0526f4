"""Ground truth in every known layout, and the files that go with RELEASE."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from mpii_ref.arrays import Ints, equal_pairs, is_present
from mpii_ref.errors import InputError, WrongKindError, about
from mpii_ref.io.decoding import Progress, reading
from mpii_ref.io.keys import image_keys
from mpii_ref.io.labels import Truth
from mpii_ref.io.layouts.flat_truth import flat_truth
from mpii_ref.io.names import keys_in, names_poses
from mpii_ref.io.variables import Arrays, inventory, record_from_arrays, whole_numbers
from mpii_ref.multi import best_for_each
from mpii_ref.official import Annolist, Release

# Copies of the labels cut coordinates to whole pixels, and round scales to three decimals.
_SAME_PLACE, _SAME_SCALE = 1, 1e-3


def load_truth(
    path: Path,
    *,
    labels: Path | None = None,
    subset: Path | None = None,
    groups: Path | None = None,
    progress: Progress | None = None,
) -> Truth:
    with reading(path, progress) as arrays:
        annolist = record_from_arrays(Annolist, arrays)
        if (release := record_from_arrays(Release, arrays)) is None:
            truth = _without_release(path, arrays, annolist)
            for option, given in {"--labels": labels, "--subset": subset, "--groups": groups}.items():
                if given:
                    raise InputError(f"it is not a RELEASE file, which {option} needs. Leave {option} out.")
            with suppress(InputError):  # Scoring does not need them.
                indices = _release_indices(arrays)
                if indices is not None and indices.shape[1] == len(truth.annolist.points):
                    truth.keys["index"], truth.keys["person"] = indices
            return truth
    activities = arrays["Activities/names"]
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
    truth = Truth(path, annolist, release, labels=labels, keys=keys, problems=annolist.problems)
    if len(activities) == len(annolist):
        truth = replace(truth, activities=activities)
    if subset:
        with reading(subset, progress) as arrays:
            truth = replace(truth, subset=_subset_rows(subset, annolist, arrays))
    if groups:
        with reading(groups, progress) as arrays:
            truth = replace(truth, groups=_groups(arrays))
    return truth


def _without_release(path: Path, arrays: Arrays, annolist: Annolist | None) -> Truth:
    if annolist is not None and annolist.variable != "pred":
        # The toolkit needs image names only to pick people out of RELEASE, so their lack is no fault here.
        named = replace(annolist, has_name=np.ones_like(annolist.has_name))
        return Truth(path, named, problems=annolist.problems)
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


def _release_indices(arrays: Arrays) -> Ints | None:
    """(2, N): each person's image in RELEASE, and their place in that image, if the file says."""
    for images, people, first in (("RELEASE_img_index", "RELEASE_person_index", 1), ("index", "person", 0)):
        if images in arrays:
            image = whole_numbers(arrays, images)
            return np.array([image, whole_numbers(arrays, people, len(image))]) - first
    return None


def _subset_rows(path: Path, annolist: Annolist, arrays: Arrays) -> Ints:
    """The rectangles that the file lists, in its order: by their indices, or by their image and place."""
    if (indices := _release_indices(arrays)) is not None:
        image, person = indices
    elif (flat := flat_truth(path, arrays)) and (flat.annolist.names != "").any():
        listed = np.arange(len(flat.annolist))
        if flat.validation is not None and flat.validation.any():
            listed = listed[flat.validation]
        rows = find_people(flat.annolist, annolist)[listed]
        if len(lost := listed[rows < 0]):
            raise InputError(
                f"its record {lost[0] + 1:,} is a person of {flat.annolist.names[lost[0]]} whom RELEASE "
                "does not have: nobody there has the same joints, position or scale. Use a file that was "
                "made from this RELEASE."
            )
        return rows
    else:
        raise InputError(
            f"it has no indices into RELEASE, and no image names: it holds {inventory(arrays)}. "
            "--subset takes files such as valid.json, valid.h5 or detections.mat."
        )
    # An image that does not exist has no people.
    people = np.append(annolist.rects_per_entry, 0)[np.clip(image, -1, len(annolist))]
    fits = (person >= 0) & (person < people)
    if fits.all() and (names := keys_in(arrays, len(image)).get("image")) is not None:
        fits = (names == annolist.names[image]) | (annolist.names[image] == "")
    if not fits.all():
        raise InputError(
            f"its row {fits.argmin() + 1:,} names an image or a person that RELEASE does not have at "
            "that index. Use an index file that was made from this RELEASE."
        )
    indexed: Ints = annolist.first_rect[image] + person
    return indexed


def find_people(people: Annolist, annolist: Annolist) -> Ints:
    """For each person, the rectangle of the same image that is most like them, or -1 if none is."""
    names, others = (np.array(image_keys(each.names), str)[each.entry_of_rect] for each in (people, annolist))
    person, row = equal_pairs(names, others)
    ours, theirs = people.points[person], annolist.points[row]
    compared = is_present(ours) & is_present(theirs)
    near = np.isclose(ours, theirs, 0, _SAME_PLACE).all(axis=2)
    same_joints = compared.any(axis=1) & (near | ~compared).all(axis=1)
    same_spot = np.isclose(people.position[person], annolist.position[row], 0, _SAME_PLACE / 2).all(axis=1)
    same_scale = np.isclose(people.scale[person], annolist.scale[row], 0, _SAME_SCALE)
    likeness = 4.0 * same_joints + 2 * same_spot + same_scale
    best = best_for_each(person, likeness, np.flatnonzero(likeness))
    rows = np.full(len(names), -1)
    rows[person[best]] = row[best]
    return rows

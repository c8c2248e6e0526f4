"""The files that pick people out of RELEASE: by their indices, or by their image and where they are in it."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from mpii_ref.arrays import Ints, is_present, ranges
from mpii_ref.errors import InputError
from mpii_ref.io.keys import image_keys
from mpii_ref.io.layouts.flat_truth import flat_truth
from mpii_ref.io.names import keys_in
from mpii_ref.io.variables import Arrays, inventory, whole_numbers
from mpii_ref.multi import best_for_each
from mpii_ref.official import Annolist

# Copies of the labels cut coordinates to whole pixels, and round scales to three decimals.
_SAME_PLACE, _SAME_SCALE = 1, 1e-3


def release_indices(arrays: Arrays) -> Ints | None:
    """(2, N): each person's image in RELEASE, and their place in that image, if the file says."""
    for images, people, first in (("RELEASE_img_index", "RELEASE_person_index", 1), ("index", "person", 0)):
        if images in arrays:
            image = whole_numbers(arrays, images)
            return np.array([image, whole_numbers(arrays, people, len(image))]) - first
    return None


def subset_rows(path: Path, annolist: Annolist, arrays: Arrays) -> Ints:
    """The rectangles of the annolist that the file lists, in the file's order."""
    if (indices := release_indices(arrays)) is not None:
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
    entries = defaultdict(list)
    for entry, name in enumerate(image_keys(annolist.names)):
        entries[name].append(entry)
    names = image_keys(people.names[people.entry_of_rect])
    pairs = [(at, entry) for at, name in enumerate(names) for entry in entries[name]]
    person, entry_of_pair = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    sizes = annolist.rects_per_entry[entry_of_pair]
    person, row = np.repeat(person, sizes), ranges(annolist.first_rect[entry_of_pair], sizes)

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

"""Pairing rows with people by what the rows say of themselves: an index, an image's name or an image's id.

The labelled joints play no part in it, since choosing by them would flatter the score.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Floats, Ints
from mpii_ref.errors import InputError, counted
from mpii_ref.joints import COLUMNS

Keys = dict[str, NDArray[Any]]
"""A value for each row under `image`, `image_id`, `index`, `id`, `person`, and `position` as (N, 2)."""
Link = tuple[list[str], list[str]]
"""The values of one key: those of the rows, and those of the people."""

# What each key of a row may be compared with. `row` is a person's place in the labels, and the people's
# `index` is that of their image in RELEASE.
_COUNTERPARTS = {
    "image": ("image",),
    "image_id": ("image_id", "image", "row"),
    "index": ("row", "index"),
    "id": ("id", "image", "row"),
    "person": ("row",),
}
_FOLDER_OR_SUFFIX = re.compile(r".*[/\\]|\.(jpe?g|png|0)$", re.IGNORECASE)
_SAME_POSE = 0.05  # Pixels. A repeated person is predicted again, in another batch.
_CLEARLY_NEARER, _CROSSED_BY_CHANCE = 3, 5
_MOST_IN_IMAGE = 100  # A number above this is no place in an image.
# CRC-32 of the validation people's images, sorted and in their own order.
_VALIDATION_IMAGES, _VALIDATION_ORDER = 0x0748EE79, 0x1EA04578


def image_keys(values: NDArray[Any]) -> list[str]:
    """Names, paths and numbers in a form that can be compared.

    >>> image_keys(np.array(["images/000025245.jpg", "25245.0", "a.PNG"]))
    ['25245', '25245', 'a']
    """
    stems = (_FOLDER_OR_SUFFIX.sub("", str(value).strip()) for value in values.tolist())
    return [stem.lstrip("0") or "0" if stem.isdecimal() else stem for stem in stems]


def pair_rows(rows: Keys, poses: Floats, people: Keys) -> Ints | None:
    """The row of each person, or None if the keys say nothing, so that only the order can tell.

    `people` needs `image`, whose names may be empty. Raises InputError if the keys do not fit the people.
    """
    if not (links := _links(rows, people)):
        _require_validation_order(rows, len(people["image"]))
        return None
    rows_of, people_of = (_places(link[side] for link in links.values()) for side in (0, 1))
    order = np.empty(len(people["image"]), dtype=np.intp)
    undecided = crossed = 0
    middles = poses[:, [*COLUMNS["shoulder"], *COLUMNS["hip"]], :2].mean(axis=1)
    for key in rows_of | people_of:
        found, members = rows_of[key], people_of[key]
        if len(found) > len(members) > 0:
            found = _without_repeats(found, poses, len(members))
        if len(found) != len(members):
            what = " and ".join(
                f"{field} {value or 'unknown'}" for field, value in zip(links, key, strict=True)
            )
            raise InputError(
                f"it has {counted(len(found), 'row')} for {what}, where the labels have "
                f"{counted(len(members), 'person', 'people')}. Give one row for each person of these labels. "
                f"If the rows are in the labels' order already, leave out {' and '.join(links)}."
            )
        if len(found) > 1:
            told = _by_position(rows.get("position"), found, members, people) or _by_number(
                rows, found, members, people
            )
            undecided += told is None
            crossed += (told or _by_position(middles, found, members, people) or found) != found
            found = told or found
        order[members] = found
    # The poses only show that the order is of no use. They never choose.
    if undecided and crossed >= _CROSSED_BY_CHANCE and (np.diff(order) < 0).any():
        raise InputError(
            f"the people of {crossed:,} images are in another order than in the labels, and nothing tells "
            f"apart those of {counted(undecided, 'image')}. Give each row its index or its center."
        )
    return order


def _links(rows: Keys, people: Keys) -> dict[str, Link]:
    """The keys to pair by. One that does not fit is among them if it should, so that it is refused."""
    links: dict[str, Link] = {}
    last_resort: dict[str, Link] = {}
    for field in filter(rows.__contains__, _COUNTERPARTS):
        given = image_keys(rows[field])
        different = set(given)
        options = _counterparts(field, people)
        wanted = min(options, key=lambda values: len(different.symmetric_difference(values)), default=[])
        fits, nearly = different == set(wanted), 2 * len(different.intersection(wanted)) > len(set(wanted))
        steps = set(np.diff(np.array(given, dtype=float))) if all(map(str.isdecimal, given)) else {-1}
        counts = (
            steps <= {0} or steps <= {1} or (field == "image_id" and given[0] in "01" and steps <= {0, 1})
        )
        if fits and (field == "image" or not counts):
            both = [*links.values(), (given, wanted)]
            # An `id` may number anything, so it gives way to the keys before it.
            if field != "id" or _places(of for of, _ in both).keys() == _places(of for _, of in both).keys():
                links[field] = given, wanted
        elif counts:
            last_resort |= {field: (given, wanted)} if fits else {}
        elif (field == "image" and options) or (field == "image_id" and nearly):
            links[field] = given, wanted
        elif (
            nearly or (field == "index" and min(steps) < 0) or (field == "image_id" and all(people["image"]))
        ):
            last_resort[field] = given, wanted
    return links or dict(list(last_resort.items())[:1])


def _counterparts(field: str, people: Keys) -> list[list[str]]:
    options = []
    known = people | {"row": np.arange(len(people["image"]))}
    for name in filter(known.__contains__, _COUNTERPARTS[field]):
        options += [known[name], known[name] + 1] if name in ("row", "index") else [known[name]]
    return [keys for keys in map(image_keys, options) if all(keys)]


def _places(columns: Iterable[list[str]]) -> dict[tuple[str, ...], list[int]]:
    places = defaultdict(list)
    for place, key in enumerate(zip(*columns, strict=True)):
        places[key].append(place)
    return places


def _without_repeats(found: list[int], poses: Floats, wanted: int) -> list[int]:
    """A distributed sampler fills its last batches with people who have been seen already."""
    kept = found[:1]
    for at, row in enumerate(found[1:], 1):
        same = np.isclose(poses[kept, :, :2], poses[row, :, :2], 0, _SAME_POSE, equal_nan=True)
        if not same.all(axis=(1, 2)).any() or len(kept) + len(found) - at <= wanted:
            kept.append(row)
    return kept


def _by_position(
    positions: Floats | None, found: list[int], members: list[int], people: Keys
) -> list[int] | None:
    """The rows of one image in the order of its people, if each is clearly nearest to a person of its own."""
    if positions is None or "position" not in people:
        return None
    spots = np.array([people[name][members] for name in ("position", "crop_centre") if name in people])
    distance = np.fmin.reduce(np.linalg.norm(spots[:, :, None] - positions[found], axis=3))
    nearest, second = np.sort(distance)[:, :2].T
    chosen = [found[at] for at in distance.argmin(axis=1)]
    return chosen if (_CLEARLY_NEARER * nearest < second).all() and set(chosen) == set(found) else None


def _by_number(rows: Keys, found: list[int], members: list[int], people: Keys) -> list[int] | None:
    """The same, if the rows have their places in the image."""
    numbers = rows.get("person", rows.get("index"))
    if numbers is None or numbers.dtype.kind == "U" or numbers.max() > _MOST_IN_IMAGE:
        return None
    ordered = sorted(found, key=numbers.__getitem__)
    places = people["person"][members] if "person" in people else np.array(members)
    return [ordered[rank] for rank in places.argsort().argsort()]


def _require_validation_order(rows: Keys, people: int) -> None:
    """gt_valid.mat and detections.mat name no images, but their order is known."""
    for field in rows.keys() & {"image", "image_id"}:
        images = image_keys(rows[field])
        digests = [zlib.crc32(" ".join(each).encode()) for each in (sorted(images), images)]
        if len(images) == people and digests[0] == _VALIDATION_IMAGES and digests[1] != _VALIDATION_ORDER:
            raise InputError(
                f"by their {field}, its rows are not in the validation set's order, and the labels name no "
                "images to pair them by. Score it against valid.json or valid.h5, or give each row its index."
            )

"""Which people or groups of the ground truth a prediction file is for."""

from collections.abc import Mapping
from typing import Literal, get_args

import numpy as np

from mpii_ref.arrays import Bools, Ints
from mpii_ref.errors import InputError, about
from mpii_ref.geometry import CROP_DROP
from mpii_ref.io.keys import Keys, pair_rows
from mpii_ref.io.labels import Truth
from mpii_ref.io.layouts.predictions import Predictions
from mpii_ref.io.limits import require_group_sizes
from mpii_ref.official import (
    Members,
    Pairing,
    entries_as_groups,
    pair_single,
    positioned_rows,
    scored_groups,
    single_person_rows,
    split_images,
)

Split = Literal["train", "test"]

_UNITS = {"rows": "rows", "groups": "groups", "submission": "entries"}
_IF_MULTI = "For multi-person predictions, give --task multi."
_USE_THEIRS = "Use the ground truth that these predictions were made for."
_MOST_REPEATS = 1024  # A distributed sampler repeats fewer people than it has processes.

# What a length means in the real data set.
_KNOWN_COUNTS = {
    2958: ("validation predictions", "validation people"),
    22246: ("predictions for Tompson's training people", "training people"),
    11731: ("test-set predictions, for all people with a position", "test people"),
    7247: ("test-set predictions", "test people"),
    6908: ("a single-person test submission", "test images"),
    1758: ("a multi-person test submission", "test groups"),
    3844: ("multi-person predictions for the training set", "training groups"),
}


def match_people(truth: Truth, predictions: Predictions, split: Split | None) -> Pairing:
    if truth.groups is not None:
        raise InputError("--groups is for the multi-person task. Give --task multi, or leave it out.")
    _require_split_used(truth, split)
    with about(predictions.path):
        # Groups of one are rows with an instance axis.
        if predictions.form == "groups" and (predictions.annolist.rects_per_entry != 1).any():
            raise InputError("it holds poses for groups. Give --task multi.")
        if predictions.form != "submission" or truth.validation is not None or truth.subset is not None:
            return _match_rows(truth, predictions, split)
        if truth.release is None:
            unit = "people" if truth.flat else "entries"
            _fitting(predictions, {"": [len(truth.annolist)]}, unit, _USE_THEIRS)
            _require_rects(predictions, truth.annolist.rects_per_entry)
            rows = np.arange(len(truth.annolist.points))
            return Pairing(rows, rows, np.arange(len(truth.annolist)))
        images = {name: split_images(truth.release, name == "train") for name in _splits(split)}
        remedy = f"Give one entry for each image of the split. {_IF_MULTI}"
        chosen = _fitting(predictions, {name: [len(each)] for name, each in images.items()}, "images", remedy)
        return pair_single(truth.annolist, truth.release, predictions.annolist, chosen == "train")


def _match_rows(truth: Truth, predictions: Predictions, split: Split | None) -> Pairing:
    lists, given = _lists(truth, split), len(predictions.annolist)
    # The usual meaning wins where two lists are equally long.
    rows = min((rows for each in lists.values() for rows in each), key=lambda rows: abs(len(rows) - given))
    order = None
    if predictions.keys and abs(len(rows) - given) <= _MOST_REPEATS:
        order = pair_rows(predictions.keys, predictions.annolist.points, _people_keys(truth, rows))
    if order is None:
        remedy = f"{_USE_THEIRS} Give one row for each person, with NaN for one without joints."
        if "" not in lists:
            remedy = (
                "Give one row for each. To score validation people, use mpii score with --subset valid.h5."
            )
        _fitting(predictions, {name: list(map(len, each)) for name, each in lists.items()}, "people", remedy)
        _require_rects(predictions, np.ones_like(rows))
        order = np.arange(given)
    scored = _is_scored(truth, rows)
    return Pairing(rows[scored], order[scored], truth.annolist.entry_of_rect[rows])


def _people_keys(truth: Truth, rows: Ints) -> Keys:
    """What rows of predictions can say to name these rectangles. It is for `pair_rows`."""
    labels = truth.annolist
    entries, position = labels.entry_of_rect[rows], labels.position[rows]
    keys = {key: values[rows] for key, values in truth.keys.items()}
    crop_centre = position + np.outer(labels.scale[rows], [0, CROP_DROP])
    return keys | {"image": labels.names[entries], "position": position, "crop_centre": crop_centre}


def chosen_people(truth: Truth, split: Split | None) -> tuple[Ints, Ints | None]:
    """The rectangles to score where no predictions tell the split, and the sizes of any groups."""
    _require_split_used(truth, split)
    # RELEASE has the labels of the training split, and a file beside it is given for the test split's.
    name = split or ("test" if truth.labels else "train")
    if truth.groups is not None:
        members = groups_by_split(truth, split)[name]
        return members.rows, members.per_group
    lists = _lists(truth, split)
    rows = (lists.get("") or lists[name])[0]
    return rows[_is_scored(truth, rows)], None


def _lists(truth: Truth, split: Split | None) -> dict[str, list[Ints]]:
    """For each split, the lists of people whom rows may be for, with the usual one first."""
    if (marked := truth.validation) is not None:
        parts = [~marked] if split else [marked, ~marked, np.ones_like(marked)]
        return {"": [np.flatnonzero(part) for part in parts if part.any() or split]}
    if truth.release is None or truth.subset is not None:
        return {"": [np.arange(len(truth.annolist.points)) if truth.subset is None else truth.subset]}
    # Those who have a position: just the scored ones, or all (S1).
    images = {name: split_images(truth.release, name == "train") for name in _splits(split)}
    positioned = {name: positioned_rows(truth.annolist, each) for name, each in images.items()}
    return {name: [rows[_is_scored(truth, rows)], rows] for name, rows in positioned.items()}


def _is_scored(truth: Truth, rows: Ints) -> Bools:
    if truth.release is None:
        return np.ones(len(rows), dtype=bool)
    # By convention every training person of a subset is scored. Otherwise only the separated ones are.
    in_training = truth.release.img_train[truth.annolist.entry_of_rect[rows]] != 0
    scored = np.isin(rows, single_person_rows(truth.annolist, truth.release))
    return scored if truth.subset is None else scored | in_training


def _require_split_used(truth: Truth, split: Split | None) -> None:
    if truth.validation is not None and split not in (None, "train"):
        raise InputError(
            f"{truth.path}: it has training and validation people. Give --split train, or no --split."
        )
    if split and truth.validation is None and (truth.release is None or truth.subset is not None):
        raise InputError(f"{truth.path}: --split applies only to a RELEASE without --subset. Leave it out.")


def match_groups(truth: Truth, predictions: Predictions, split: Split | None) -> Members:
    candidates = groups_by_split(truth, split)
    with about(predictions.path):
        if predictions.form == "rows":
            raise InputError(
                "it has rows of poses, and does not say which group each is for. Add the variable "
                "poses_per_group, give each pose's image, or give --task single."
            )
        counts = {name: [len(members.images)] for name, members in candidates.items()}
        remedy = "Give one entry for each group, even an empty one."
        members = candidates[_fitting(predictions, counts, "groups", remedy)]
        require_group_sizes(predictions.annolist.rects_per_entry, members.per_group)
    return members


def groups_by_split(truth: Truth, split: Split | None) -> dict[str, Members]:
    _require_split_used(truth, split)
    with about(truth.path):
        if truth.flat or truth.subset is not None:
            raise InputError(
                "single people cannot be scored as groups. The multi-person task needs RELEASE with --groups "
                "and no --subset, or an annolist with one entry for each group."
            )
        if truth.release is None:
            return {"": entries_as_groups(truth.annolist)}
        if truth.groups is None:
            raise InputError(
                "RELEASE does not list the groups. Give the toolkit's groups_v12.mat with --groups."
            )
        return {
            name: scored_groups(truth.annolist, truth.release, truth.groups, name == "train")
            for name in _splits(split)
        }


def _splits(split: Split | None) -> tuple[str, ...]:
    if split not in (None, *get_args(Split)):
        raise InputError(f"split must be 'train' or 'test', not {split!r}")
    return (split,) if split else ("test", "train")


def _fitting(predictions: Predictions, counts: Mapping[str, list[int]], unit: str, remedy: str) -> str:
    """The split, of those offered, that has as many people, images or groups as the predictions."""
    given = len(predictions.annolist)
    fitting = [name for name, allowed in counts.items() if given in allowed]
    if len(fitting) > 1:
        raise InputError("its length fits both the test and the training split. Choose one with --split.")
    if not fitting:
        wanted = [
            f"{' or '.join(f'{count:,}' for count in dict.fromkeys(allowed))} {unit} in the {name} split"
            if name
            else f"{allowed[0]:,} {_known_as(allowed[0], unit)}"
            for name, allowed in counts.items()
        ]
        has = f"{given:,} {_UNITS[predictions.form]}"
        has = f"{has} are {_KNOWN_COUNTS[given][0]}" if given in _KNOWN_COUNTS else f"it has {has}"
        raise InputError(f"{has}; this ground truth has {', and '.join(wanted)}. {remedy}")
    return fitting[0]


def _known_as(count: int, unit: str) -> str:
    known = _KNOWN_COUNTS[count][1] if count in _KNOWN_COUNTS else unit
    return known if known.endswith(unit) else unit


def _require_rects(predictions: Predictions, wanted: Ints) -> None:
    given = predictions.annolist.rects_per_entry
    if len(differing := np.flatnonzero(given != wanted)):
        entry = differing[0]
        raise InputError(
            f"its entry {entry + 1:,} has {given[entry]} rectangles, where the ground truth has "
            f"{wanted[entry]}. Give one for each person. {_IF_MULTI}"
        )

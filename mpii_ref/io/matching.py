"""Which people or groups of the ground truth a prediction file is for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from mpii_ref.arrays import Bools, Ints
from mpii_ref.errors import InputError, about
from mpii_ref.io.layouts.predictions import Predictions
from mpii_ref.io.layouts.truth import Truth
from mpii_ref.io.limits import require_group_sizes
from mpii_ref.official import (
    Members,
    Pairing,
    Release,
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


@dataclass(frozen=True, eq=False)
class Match:
    pairing: Pairing
    by_position: bool = False
    """Rectangles were paired by their place in one row, which can shift (S2)."""


def match_people(truth: Truth, predictions: Predictions, split: Split | None) -> Match:
    if truth.groups is not None:
        raise InputError("--groups is for the multi-person task. Give --task multi, or leave it out.")
    _require_split_used(truth, split)
    with about(predictions.path):
        if predictions.form == "groups":
            if (predictions.annolist.rects_per_entry != 1).any():
                raise InputError("it holds poses for groups. Give --task multi.")
            predictions = replace(predictions, form="rows")  # They have an instance axis.
        if truth.validation is not None:
            parts = _parts(truth.validation, split)
            # The usual meaning wins where two parts are equally long.
            rows = next((rows for rows in parts if len(rows) == len(predictions.annolist)), parts[0])
            return _match_listed(truth, rows, predictions)
        if truth.release is None:
            return _match_all(truth, predictions)
        if truth.subset is not None:
            return _match_listed(truth, truth.subset, predictions, _scored_in_subsets(truth, truth.release))
        if predictions.form == "rows":
            return _match_rows(truth, truth.release, predictions, split)
        images = {name: split_images(truth.release, name == "train") for name in _splits(split)}
        remedy = f"Give one entry for each image of the split. {_IF_MULTI}"
        chosen = _fitting(predictions, {name: [len(each)] for name, each in images.items()}, "images", remedy)
        pairing = pair_single(truth.annolist, truth.release, predictions.annolist, chosen == "train")
        return Match(pairing, by_position=True)


def scored_rows(truth: Truth, split: Split | None) -> Ints:
    """The people of the single-person task, where no predictions tell which split is meant."""
    _require_split_used(truth, split)
    if truth.validation is not None:
        return _parts(truth.validation, split)[0]
    if truth.release is None:
        return np.arange(len(truth.annolist.points))
    if truth.subset is not None:
        return truth.subset[np.isin(truth.subset, _scored_in_subsets(truth, truth.release))]
    images = split_images(truth.release, labelled_split(truth, split) == "train")
    positioned = positioned_rows(truth.annolist, images)
    return positioned[np.isin(positioned, single_person_rows(truth.annolist, truth.release))]


def _parts(validation: Bools, split: Split | None) -> list[Ints]:
    """What may be meant in a file that marks its validation people: those, the others, or all."""
    parts = [~validation] if split else [validation, ~validation, np.ones_like(validation)]
    return [np.flatnonzero(part) for part in parts if part.any() or split]


def _require_split_used(truth: Truth, split: Split | None) -> None:
    if truth.validation is not None and split not in (None, "train"):
        raise InputError(
            f"{truth.path}: it has training and validation people. Give --split train, or no --split."
        )
    if split and truth.validation is None and (truth.release is None or truth.subset is not None):
        raise _split_unused(truth)


def labelled_split(truth: Truth, split: Split | None) -> str:
    """RELEASE has the labels of the training split, and a file beside it is given for the test split's."""
    return _splits(split or ("test" if truth.labels else "train"))[0]


def match_groups(truth: Truth, predictions: Predictions, split: Split | None) -> Members:
    candidates = groups_by_split(truth, split)
    with about(predictions.path):
        if predictions.form == "rows":
            raise InputError(
                "it has rows of poses, and does not say which group each is for. Add the variable "
                "poses_per_group, or give --task single."
            )
        counts = {name: [len(members.images)] for name, members in candidates.items()}
        remedy = "Give one entry for each group, even an empty one."
        members = candidates[_fitting(predictions, counts, "groups", remedy)]
        require_group_sizes(predictions.annolist.rects_per_entry, members.per_group)
    return members


def groups_by_split(truth: Truth, split: Split | None) -> dict[str, Members]:
    if split and truth.release is None:
        raise _split_unused(truth)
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


def _split_unused(truth: Truth) -> InputError:
    return InputError(f"{truth.path}: --split applies only to a RELEASE file without --subset. Leave it out.")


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
            else describe_wanted(allowed[0], unit)
            for name, allowed in counts.items()
        ]
        raise InputError(
            f"{describe_given(given, _UNITS[predictions.form])}; this ground truth has "
            f"{', and '.join(wanted)}. {predictions.count_hint}{remedy}"
        )
    return fitting[0]


def _match_all(truth: Truth, predictions: Predictions) -> Match:
    rows = np.arange(len(truth.annolist.points))
    if predictions.form == "rows":
        return _match_listed(truth, rows, predictions)
    remedy = "Use the ground truth that these predictions were made for."
    _fitting(predictions, {"": [len(truth.annolist)]}, "people" if truth.flat else "entries", remedy)
    _require_rects(predictions, truth.annolist.rects_per_entry)
    return Match(Pairing(rows, rows, np.arange(len(truth.annolist))))


def _match_listed(truth: Truth, rows: Ints, predictions: Predictions, scored: Ints | None = None) -> Match:
    """One entry of the predictions for each of `rows`, of which only those in `scored` count."""
    remedy = "Use the ground truth that these predictions were made for, with one row for each person."
    _fitting(predictions, {"": [len(rows)]}, "people", remedy)
    _require_rects(predictions, np.ones_like(rows))
    places = np.arange(len(rows)) if scored is None else np.flatnonzero(np.isin(rows, scored))
    return Match(Pairing(rows[places], places, truth.annolist.entry_of_rect[rows]))


def _scored_in_subsets(truth: Truth, release: Release) -> Ints:
    """By convention every listed training person is scored, but of test people only the separated ones."""
    in_training = np.flatnonzero(release.img_train[truth.annolist.entry_of_rect] != 0)
    return np.concatenate([in_training, single_person_rows(truth.annolist, release)])


def _match_rows(truth: Truth, release: Release, predictions: Predictions, split: Split | None) -> Match:
    """Rows are for the people of a split who have a position: all of them, or just the scored ones (S1)."""
    single = single_person_rows(truth.annolist, release)
    lists = {}
    for name in _splits(split):
        positioned = positioned_rows(truth.annolist, split_images(release, name == "train"))
        lists[name] = [positioned[np.isin(positioned, single)], positioned]
    counts = {name: [len(rows) for rows in each] for name, each in lists.items()}
    remedy = "Give one row for each. To score validation people, use mpii score with --subset valid.h5."
    chosen = _fitting(predictions, counts, "people", remedy)
    rows = lists[chosen][counts[chosen].index(len(predictions.annolist))]
    return _match_listed(truth, rows, predictions, single)


def _require_rects(predictions: Predictions, wanted: Ints) -> None:
    given = predictions.annolist.rects_per_entry
    if len(differing := np.flatnonzero(given != wanted)):
        entry = differing[0]
        raise InputError(
            f"its entry {entry + 1:,} has {given[entry]} rectangles, where the ground truth has "
            f"{wanted[entry]}. Give one for each person. {_IF_MULTI}"
        )


def describe_given(count: int, unit: str) -> str:
    """
    >>> describe_given(7247, "rows")
    '7,247 rows are test-set predictions'
    """
    if count in _KNOWN_COUNTS:
        return f"{count:,} {unit} are {_KNOWN_COUNTS[count][0]}"
    return f"it has {count:,} {unit}"


def describe_wanted(count: int, unit: str) -> str:
    """
    >>> describe_wanted(2958, "people")
    '2,958 validation people'
    """
    known = _KNOWN_COUNTS[count][1] if count in _KNOWN_COUNTS else unit
    return f"{count:,} {known if known.endswith(unit) else unit}"

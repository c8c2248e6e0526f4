"""What may have made a printed number differ: what was seen in the run, and what the catalogue knows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np
from msgspec.structs import replace as replace_struct

from conformance.deviations import CATALOGUE, ConcreteDeviation
from conformance.scoring.audit import compare
from conformance.text import heading
from conformance.verifying.choice import Choice
from conformance.verifying.labels import LabelFile, Labels
from conformance.verifying.model import Stage
from conformance.verifying.record import Look
from conformance.verifying.scorings import Scoring
from mpii_ref.arrays import Bools, Floats, Ints, is_present
from mpii_ref.errors import counted
from mpii_ref.geometry import THRESHOLD
from mpii_ref.joints import COLUMNS, SCORED
from mpii_ref.single import distances

# A few numbers cannot tell two hundred deviations apart. These are the customary ones, likeliest first.
_CUSTOMARY: dict[Stage, tuple[str, ...]] = {
    "formula": (
        *("head-top-only", "total-mean-of-joints", "total-with-pelvis-and-thorax", "at-next-threshold"),
        *("columns-pooled", "total-mean-of-people", "head-factor", "threshold", "head-segment"),
        *("head-longer-side", "head-mean-side", "head-height", "head-width", "head-size-averaged"),
        *("head-box-as-xywh", "torso-normaliser", "joint-box-normaliser", "neck-only", "total-without-head"),
        *("total-without-neck", "total-of-first-fourteen", "unannotated-wrong", "unannotated-correct"),
        *("manhattan-distance", "chebyshev-distance", "squared-distance", "predictions-rounded"),
        *("predictions-truncated", "strict-threshold", "at-previous-threshold"),
        *("upper-body-with-head", "upper-body-mean-of-joints"),
        *("auc-mean-of-points", "auc-not-rescaled", "mean-of-batches", "weighted-mean-of-batches"),
        *("map-counts-a-nose", "map-weighted", "empty-groups-counted", "unmatched-poses-ignored"),
        *("unannotated-detections-ignored", "only-matched-people-count", "greedy-by-score", "pose-score"),
        *("ap-11-point", "ap-101-point", "ap-without-envelope", "ap-is-recall"),
    ),
    "selection": (
        *("visible-only", "incomplete-person-skipped", "incomplete-skeleton-skipped"),
        *("nonpositive-unannotated", "up-to-one-unannotated", "negative-unannotated"),
        *("missing-prediction-skipped", "last-batch-dropped"),
    ),
    "printing": ("last-batch-only",),
}
_VALUES: dict[str, tuple[float, ...]] = {
    "head-factor": (1.0, 0.5, 0.7, 0.75, 0.8, 0.65),
    "threshold": (0.55, 0.6, 0.2, 0.4, 0.45, 0.3, 0.25, 0.1, 0.51, 0.49, 0.7, 0.75, 0.8, 1.0),
}
_BATCHES = (32, 64, 16, 128)
_HEADLINES = ("total", "upper_body", *COLUMNS, "auc")
_STRAY = 0.02  # So many wrong joints may be among the hits of a run whose labels differ a little.
_MOVED = 0.02  # Pixels.


@dataclass(frozen=True, eq=False)
class Suspect:
    """It acts in one of three ways: on what is scored, on the formula, or on the values."""

    id: str
    says: str
    stage: Stage
    where: str | None
    labels: tuple[Floats, Floats] | None = None
    """The joints and the head sizes that were scored against."""
    left_out: Bools | None = None
    deviation: ConcreteDeviation | None = None
    shown_as: dict[str, str] = field(default_factory=dict)
    """For a printed output, the one whose value it has."""
    is_seen: bool = False
    is_given: bool = False
    """The scorer had nothing else, so it is assumed unless the numbers speak against it."""
    is_public: bool = False
    """It is the damage of a public copy of the labels, which by itself makes no number off."""


def place_of(look: Look) -> str:
    return f"{look.file}:{look.line}"


def customary(scoring: Scoring, choice: Choice, printed: list[str]) -> Iterator[Suspect]:
    task = "multi" if scoring.groups else "single"
    # A guess has no line. It lies most likely in the file that returned the numbers.
    where = next((look.file for look in (choice.birth, *scoring.looks[-1:]) if look), None)
    thresholds = {value: look for look in reversed(choice.looks) for value in look.thresholds}
    for value, look in thresholds.items():
        if value != 0.5:
            yield replace(_deviation("threshold", value, "formula", place_of(look)), is_seen=True)
    batches = [scoring.batch] if len(scoring.looks) > 1 and scoring.batch > 1 else _BATCHES
    for stage, deviations in _CUSTOMARY.items():
        for id_ in (each for each in deviations if task in CATALOGUE[each].tasks):
            yield from (
                _deviation(id_, value, stage, where)
                for value in (batches if "batch" in id_ else _VALUES.get(id_, [None]))
            )
    for shown, meant in permutations(_HEADLINES, 2):
        if shown in printed and "total" in (shown, meant):
            says = f"{heading(meant)} is printed as {heading(shown)}."
            yield Suspect("another-value-printed", says, "printing", None, shown_as={shown: meant})
        if {shown, meant} <= set(printed) and shown < meant:
            says = f"{heading(shown)} and {heading(meant)} are exchanged."
            yield Suspect(
                "another-value-printed", says, "printing", None, shown_as={shown: meant, meant: shown}
            )


def _deviation(id_: str, value: object, stage: Stage, where: str | None) -> Suspect:
    deviation = ConcreteDeviation(CATALOGUE[id_], value)
    return Suspect(id_, deviation.sentence, stage, where, deviation=deviation)


def seen(scoring: Scoring, choice: Choice, labels: Labels) -> Iterator[Suspect]:
    files = [
        _from_file(file, persons, scoring, labels)
        for file, persons in labels.opened.items()
        if file.alterations or _has_other_joints(file, persons, labels)
    ]
    yield from files
    if scoring.groups:
        return
    truth = labels.people.gt[scoring.persons]
    masks = [(look, rows) for look, rows in choice.values if len(rows) == len(truth)]
    if scoring.gt is not None:
        gt = scoring.gt[..., :2] + scoring.shift
        stored = [truth, *(each.labels[0] for each in files if each.labels)]
        is_stored = np.any([(np.abs(gt - each) <= _MOVED).all(axis=2) for each in stored], axis=0)
        is_blank = ~is_stored & ~(scoring.gt[..., :2] > _MOVED).any(axis=2)
        look = replace_struct(scoring.looks[-1], moment="local")
        masks += [(look, each) for each in (~is_blank, *np.moveaxis(scoring.gt, 2, 0)[2:])]
        gaps = [(np.abs(gt - each) > _MOVED).any(axis=2) & ~is_blank for each in stored]
        if moved := min(int(each[:, SCORED].sum()) for each in gaps):
            says = f"The run had moved {counted(moved, 'joint')} of the labels when it scored them."
            moved_gt = np.where(np.isnan(truth), truth, gt), labels.people.head_size[scoring.persons]
            yield Suspect(
                "changed-joints", says, "labels", place_of(scoring.looks[-1]), moved_gt, is_seen=True
            )
    yield from _from_masks(masks, scoring, labels)


def _has_other_joints(file: LabelFile, persons: Ints, labels: Labels) -> bool:
    theirs, ours = file.people.gt[persons >= 0], labels.people.gt[persons[persons >= 0]]
    return not np.allclose(theirs[:, SCORED], ours[:, SCORED], 0, _MOVED, equal_nan=True)


def _from_file(file: LabelFile, persons: Ints, scoring: Scoring, labels: Labels) -> Suspect:
    gt, head_size = labels.people.gt.copy(), labels.people.head_size.copy()
    gt[persons[persons >= 0]] = file.people.gt[persons >= 0]
    head_size[persons[persons >= 0]] = file.people.head_size[persons >= 0]
    altered = gt[scoring.persons], head_size[scoring.persons]
    says = "; ".join(file.alterations.values()) or "the labels are an inexact public copy"
    id_ = next(iter(file.alterations), "inexact-copy")
    has_other = any(each is not file and not each.alterations for each in labels.opened)
    suspect = Suspect(id_, f"In {file.path.name}, {says}.", "labels", str(file.path), altered, is_seen=True)
    return replace(suspect, is_given=not (file.alterations and has_other), is_public=not file.alterations)


def _from_masks(arrays: list[tuple[Look, Floats]], scoring: Scoring, labels: Labels) -> Iterator[Suspect]:
    """Any array of flags may be the mask, unless it marks only joints that are right."""
    gt, head_size = labels.people.gt[scoring.persons], labels.people.head_size[scoring.persons]
    annotated, wrong = (
        is_present(gt)[:, SCORED],
        distances(gt, scoring.pred, head_size)[:, SCORED] > THRESHOLD,
    )
    masks: dict[bytes, tuple[Look, Bools]] = {}
    for look, array in arrays:
        flags = array[:, SCORED]
        if np.isin(flags, (0, 1)).all():
            lacking = flags[~annotated]
            means_absent = lacking.mean() > 0.5 if lacking.size and flags[annotated].mean() < 0.5 else False
            left_out = annotated & (flags == means_absent)
            are_hits = (wrong & ~left_out).sum() < _STRAY * wrong.sum()
            if not are_hits and (left_out.tobytes() not in masks or look.moment == "argument"):
                masks[left_out.tobytes()] = look, left_out
    given = [
        key for key, (look, _) in masks.items() if look.moment == "argument" and look in scoring.looks[-1:]
    ]
    for key, (look, left_out) in masks.items():
        if left_out.any():
            yield replace(_left_out(left_out, look, scoring, labels), is_given=given == [key])


def _left_out(left_out: Bools, look: Look, scoring: Scoring, labels: Labels) -> Suspect:
    gt = labels.people.gt[scoring.persons]
    annotated, mask = is_present(gt)[:, SCORED], np.zeros((len(gt), 16, 1), dtype=bool)
    mask[:, SCORED, 0] = left_out
    id_, says = (
        "joints-left-out",
        f"{left_out.sum():,} of {annotated.sum():,} annotated joints were left out.",
    )
    people = left_out.any(axis=1)
    masked = replace(
        labels.people, gt=np.where(mask, np.nan, gt), head_size=labels.people.head_size[scoring.persons]
    )
    comparison = labels.source.known and compare(masked, labels.source.known.people)
    if (left_out[people] == annotated[people]).all():
        id_, says = "people-left-out", f"{len(gt) - people.sum():,} of {labels.size:,} people were scored."
    elif comparison and comparison.hidden.sum() > 0.9 * people.sum():
        id_, says = (
            "visible-only",
            f"Occluded joints were left out: {left_out.sum():,} of {annotated.sum():,}.",
        )
    return Suspect(id_, says, "selection", place_of(look), left_out=mask, is_seen=True)

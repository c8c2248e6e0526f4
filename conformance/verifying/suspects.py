"""What may have made a printed number differ: what was seen in the run, and what the catalogue knows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import permutations

import numpy as np
from msgspec.structs import replace as replace_struct

from conformance.deviations import CATALOGUE, ConcreteDeviation
from conformance.scoring.audit import compare
from conformance.text import heading
from conformance.verifying.choice import Choice
from conformance.verifying.labels import LabelFile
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
_IS_SCORED = np.isin(np.arange(16), SCORED)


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


def customary(scoring: Scoring, choice: Choice, printed: list[str]) -> Iterator[Suspect]:
    task = "multi" if scoring.groups else "single"
    # A guess has no line. It lies most likely in the file that returned the numbers.
    where = next((look.file for look in (choice.birth, *scoring.looks[-1:]) if look), None)
    thresholds = {value: look for look in reversed(choice.looks) for value in look.thresholds}
    for value, look in thresholds.items():
        if value != 0.5:
            yield replace(_deviation("threshold", value, "formula", look.place), is_seen=True)
    batches = [scoring.batch] if scoring.batch > 1 else _BATCHES
    for stage, deviations in _CUSTOMARY.items():
        for id_ in (each for each in deviations if task in CATALOGUE[each].tasks):
            for parameter in batches if "batch" in id_ else _VALUES.get(id_, [None]):
                yield _deviation(id_, parameter, stage, where)
    misprint = partial(Suspect, "another-value-printed", stage="printing", where=None)
    for shown, meant in permutations(_HEADLINES, 2):
        if shown in printed and "total" in (shown, meant):
            yield misprint(f"{heading(meant)} is printed as {heading(shown)}.", shown_as={shown: meant})
        if {shown, meant} <= set(printed) and shown < meant:
            says = f"{heading(shown)} and {heading(meant)} are exchanged."
            yield misprint(says, shown_as={shown: meant, meant: shown})


def _deviation(id_: str, value: object, stage: Stage, where: str | None) -> Suspect:
    deviation = ConcreteDeviation(CATALOGUE[id_], value)
    return Suspect(id_, deviation.sentence, stage, where, deviation=deviation)


def seen(scoring: Scoring, choice: Choice) -> Iterator[Suspect]:
    files = [
        one for file, persons in scoring.labels.opened.items() for one in _from_file(file, persons, scoring)
    ]
    yield from files
    if scoring.groups:
        return
    truth = scoring.gt
    arrays = [(look, rows) for look, _, rows in choice.values if len(rows) == len(truth)]
    if scoring.beside is not None:
        gt, look = scoring.beside[..., :2] + scoring.shift, replace_struct(scoring.looks[-1], moment="local")
        stored = [truth, *(each.labels[0] for each in files if each.labels)]
        is_stored = np.any([(np.abs(gt - each) <= _MOVED).all(axis=2) for each in stored], axis=0)
        is_blank = ~is_stored & ~(scoring.beside[..., :2] > _MOVED).any(axis=2)
        arrays += [(look, each) for each in (~is_blank, *np.moveaxis(scoring.beside, 2, 0)[2:])]
        gaps = [(np.abs(gt - each) > _MOVED).any(axis=2) & ~is_blank for each in stored]
        if moved := min(int(each[:, SCORED].sum()) for each in gaps):
            says = f"The run had moved {counted(moved, 'joint')} of the labels when it scored them."
            moved_gt = np.where(np.isnan(truth), truth, gt), scoring.head_size
            yield Suspect("changed-joints", says, "labels", look.place, moved_gt, is_seen=True)
    yield from _from_masks(arrays, scoring)


def _from_file(file: LabelFile, persons: Ints, scoring: Scoring) -> Iterator[Suspect]:
    """Nothing, if it has the labels that give the official value."""
    ours, shared = scoring.labels.people, persons >= 0
    gt, head_size = ours.gt.copy(), ours.head_size.copy()
    gt[persons[shared]], head_size[persons[shared]] = file.people.gt[shared], file.people.head_size[shared]
    if not file.alterations and np.allclose(gt[:, SCORED], ours.gt[:, SCORED], 0, _MOVED, equal_nan=True):
        return
    altered = gt[scoring.persons], head_size[scoring.persons]
    says = "; ".join(file.alterations.values()) or "the labels are an inexact public copy"
    id_ = next(iter(file.alterations), "inexact-copy")
    has_other = any(each is not file and not each.alterations for each in scoring.labels.opened)
    suspect = Suspect(id_, f"In {file.path.name}, {says}.", "labels", str(file.path), altered, is_seen=True)
    yield replace(suspect, is_given=not (file.alterations and has_other), is_public=not file.alterations)


def _from_masks(arrays: list[tuple[Look, Floats]], scoring: Scoring) -> Iterator[Suspect]:
    """Any array of flags may be the mask, unless it marks only joints that are right."""
    annotated = is_present(scoring.gt) & _IS_SCORED
    wrong = annotated & (distances(scoring.gt, scoring.pred, scoring.head_size) > THRESHOLD)
    masks: dict[bytes, tuple[Look, Bools]] = {}
    for look, flags in arrays:
        if np.isin(flags[:, SCORED], (0, 1)).all():
            lacking = flags[_IS_SCORED & ~annotated]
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
            id_, says = _omission(left_out, annotated, scoring)
            suspect = Suspect(id_, says, "selection", look.place, left_out=left_out[..., None], is_seen=True)
            yield replace(suspect, is_given=given == [key])


def _omission(left_out: Bools, annotated: Bools, scoring: Scoring) -> tuple[str, str]:
    """The id of the cause, and what it says."""
    labels, people = scoring.labels, left_out.any(axis=1)
    if (left_out[people] == annotated[people]).all():
        return "people-left-out", f"{(~people).sum():,} of {labels.size:,} people were scored."
    gt = np.where(left_out[..., None], np.nan, scoring.gt)
    masked = replace(labels.people, gt=gt, head_size=scoring.head_size)
    comparison = labels.source.known and compare(masked, labels.source.known.people)
    if comparison and comparison.hidden.sum() > 0.9 * people.sum():
        return "visible-only", f"Occluded joints were left out: {left_out.sum():,} of {annotated.sum():,}."
    return "joints-left-out", f"{left_out.sum():,} of {annotated.sum():,} annotated joints were left out."

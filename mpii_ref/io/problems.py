"""Problems that the toolkit passes over in silence: in the predictions, and in known copies of the labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Floats, Ints, is_present, take_rows
from mpii_ref.errors import InputError, Problem, counted, printable
from mpii_ref.inputs import Groups, People
from mpii_ref.io.keys import image_keys
from mpii_ref.io.labels import GroundTruth, Truth, require_labels
from mpii_ref.io.layouts.predictions import Predictions
from mpii_ref.io.mistakes import is_unfilled, usual_mistakes
from mpii_ref.joints import HEAD_TOP, JOINT_NAMES, SCORED, UPPER_NECK
from mpii_ref.multi import Pairs, pair_up
from mpii_ref.official import Annolist, Flag, Members, Pairing

_CROP_REACH, _SAMPLED_ROWS = 512, 1000
_FLAG_PROBLEMS = {
    Flag.REPEATED_ID: ("repeated-id", "a joint id twice. Only the first point counts (C3)."),
    Flag.UNKNOWN_ID: ("unknown-id", "a point whose id is empty or outside 0-15. It is ignored (C3)."),
    Flag.EMPTY_X | Flag.EMPTY_Y: (
        "empty-coordinate",
        "a point with one empty coordinate. The other is used twice (S10).",
    ),
}

_VALIDATION_PEOPLE, _TRAINING_PEOPLE = 2958, 22246
# The rows and ids at which gt_valid.mat has a zeroed coordinate.
_DAMAGED = (
    (682, 786, 1081, 1897, 2636, 2739, 2763, 2763, 2763, 2763, 2775, 2897, 2921),
    (0, 5, 9, 11, 9, 0, 0, 1, 4, 5, 9, 9, 9),
)
_COPY_NOISE = 1e-3  # gt_valid.mat differs from the annotations by 1e-4 pixels.
_EXACT = "For the exact number, use detections.mat, valid.json or RELEASE."


def truth_problems(
    truth: Truth, rows: Ints, people: GroundTruth, errors: Iterable[Problem] = ()
) -> list[Problem]:
    """Of the `people` at the rectangles `rows`. Raises for what cannot be scored."""
    require_labels(truth, take_rows(truth.annolist.present, rows))
    failures = _failures(truth.labels or truth.path, [each for each in errors if each.of_truth])
    mixed = _mixed_classes(truth.annolist, rows, people.gt)
    return [*truth.problems, *failures, *mixed, *_inexact_labels(people.gt)]


def _failures(path: Path, errors: Iterable[Problem]) -> Iterator[Problem]:
    """Warn of what the toolkit would raise on in one file, if the meaning is plain. Otherwise raise."""
    for error in errors:
        if error.fatal:
            raise InputError(printable(f"{path}: {error.message}"))
        yield replace(error, message=f"the organisers' code would fail ({error.rule}): {error.message}")


def people_problems(
    truth: Truth, predictions: Predictions, pairing: Pairing, errors: Iterable[Problem], pred: Floats
) -> Iterator[Problem]:
    """`errors` are the toolkit's, and `pred` are the points that are scored."""
    labels, poses = truth.annolist, predictions.annolist
    yield from _as_read(predictions, errors, pairing.pred_rows, pred)
    if predictions.form == "submission":  # Rows have been paired by their names.
        if truth.release is not None and truth.subset is None:
            yield from _shift(labels, poses, pairing)
        yield from _names(labels.names[pairing.images], poses.names)
    yield from _points(predictions, pairing.pred_rows)
    each = np.arange(len(pred))
    yield from _copied_labels(take_rows(labels.points, pairing.truth_rows), pred, Pairs(each, each))


def group_problems(
    truth: Truth, predictions: Predictions, members: Members, errors: Iterable[Problem]
) -> Iterator[Problem]:
    poses, rows = predictions.annolist, np.arange(len(predictions.annolist.points))
    gt, pred = take_rows(truth.annolist.as_written().points, members.rows), poses.as_written().points
    yield from _as_read(predictions, errors, rows, pred)
    yield from _names(truth.annolist.names[members.images], poses.names)
    yield from _points(predictions, rows)
    present = poses.present[:, SCORED]
    if count := (present & ~is_present(poses.points)[:, SCORED]).sum():
        message = "NaN coordinates make a false positive (M2), in {}. Leave such points out."
        yield Problem("nan-point", message.format(counted(count, "point")))
    if count := (present & np.isnan(poses.scores)[:, SCORED]).sum():
        message = "a NaN score ranks above all others (M7), in {}. Give each point a number."
        yield Problem("nan-score", message.format(counted(count, "point")))
    scored = poses.present & np.isin(np.arange(16), SCORED)
    lowest = poses.scores.min(where=scored, initial=np.inf)
    if len(rows) > 1 and lowest == poses.scores.max(where=scored, initial=-np.inf):
        message = "all scores are equal, so the order of the file decides the ranking (M7). Give confidences."
        yield Problem("tied-scores", message)
    yield from _copied_labels(gt, pred, pair_up(members.per_group, poses.rects_per_entry))


def _as_read(predictions: Predictions, errors: Iterable[Problem], rows: Ints, pred: Floats) -> list[Problem]:
    failures = _failures(predictions.path, [each for each in errors if not each.of_truth])
    return [*predictions.problems, *failures, *_mixed_classes(predictions.annolist, rows, pred)]


def _mixed_classes(annolist: Annolist, rows: Ints, points: Floats) -> Iterator[Problem]:
    """MATLAB stores a whole double in the smallest integer type that holds it, and SciPy keeps that type.

    `points` are those that are scored for the rectangles `rows`: either joined, or as written.
    """
    if len(annolist.joined) and (count := int(np.isin(annolist.joined[:, 0], rows).sum())):
        outcome = "The toolkit gives no number for this, so the points are read unchanged, as written."
        if np.array_equal(points, annolist.points[rows], equal_nan=True):
            outcome = "The toolkit scores the changed points (S9), and so does this. Save them as double."
        yield Problem(
            "mixed-classes",
            f"in {counted(count, 'point')}, x and y are of different number classes, so that one rounds or "
            "saturates the other. That happens when SciPy loads a file without mat_dtype=True, and saves it "
            f"again. {outcome}",
        )


def coordinate_problems(
    data: People | Groups, labels: GroundTruth, joints: Sequence[int] = range(16)
) -> list[Problem]:
    """`joints` are the ids in the file's order."""
    mistakes = list(usual_mistakes(data, labels, joints))
    filled = np.flatnonzero(~is_unfilled(data.pred))
    reach, wanted = _reach(data.pred[filled[:: len(filled) // _SAMPLED_ROWS + 1]]), _reach(data.gt)
    # The fit needs enough people and a fair model, and coordinates that stay near the origin need neither.
    is_fitted = any(each.code == "crop-transform" for each in mistakes)
    if reach <= _CROP_REACH and 2 * reach < wanted and not is_fitted:
        message = (
            f"the coordinates look normalised, or like those of a crop: 99% are within {reach:.4g}, and the "
            f"ground truth's within {wanted:.0f}. Transform them back to the pixels of the whole image."
        )
        return [Problem("crop-transform", message)]
    return mistakes


def _reach(points: Floats) -> float:
    """What 99% of the coordinates stay within, so that a stray point hides nothing. NaN if there is none."""
    sample = points[:: len(points) // _SAMPLED_ROWS + 1]
    sizes = np.sort(np.abs(sample[np.isfinite(sample)]))
    return float(sizes[len(sizes) * 99 // 100]) if len(sizes) else np.nan


def _shift(truth: Annolist, submission: Annolist, pairing: Pairing) -> Iterator[Problem]:
    wanted, given = (
        np.bincount(annolist.entry_of_rect[annolist.has_position], minlength=len(annolist))
        for annolist in (truth, submission)
    )
    wanted = wanted[pairing.images]
    # Behind the image of the last scored person, a difference moves nobody.
    reached = submission.entry_of_rect[pairing.pred_rows].max(initial=-1) + 1
    for entry in np.flatnonzero(wanted[:reached] != given[:reached])[:1]:
        yield Problem(
            "shifted-rectangles",
            f"entry {entry + 1:,} has {counted(given[entry], 'rectangle')} with an objpos, where the ground "
            f"truth has {wanted[entry]}. That shifts any later predictions to the wrong people (S2). Keep "
            "every rectangle of the ground truth, with its objpos, and add none.",
        )


def _names(wanted: NDArray[np.str_], given: NDArray[np.str_]) -> Iterator[Problem]:
    named = np.flatnonzero((wanted != given) & (wanted != "") & (given != ""))
    keys = zip(named, image_keys(wanted[named]), image_keys(given[named]), strict=True)
    if differing := [entry for entry, ours, theirs in keys if ours != theirs]:
        entry = differing[0]
        message = (
            f"the image name disagrees in {counted(len(differing), 'entry', 'entries')}: entry {entry + 1:,} "
            f"is for {given[entry]}, but is scored against {wanted[entry]}. Entries pair by position (C5), "
            "so keep the ground truth's order."
        )
        yield Problem("image-names", printable(message))


def _points(predictions: Predictions, rows: Ints) -> Iterator[Problem]:
    flags = predictions.annolist.flags[rows]
    seen = np.asarray(predictions.annolist.present[rows].any(axis=0))
    if (variable := predictions.annolist.variable) != "pred":
        message = f"the organisers' code would fail: the variable is {variable}. Name it pred."
        yield Problem("toolkit-would-fail", printable(message))
    if predictions.form == "submission" and not seen[0] and seen[1:15].all():
        message = (
            "the ids look 1-based: none is 0. Each joint is scored as its neighbour. MPII's ids are 0-15."
        )
        yield Problem("one-based-ids", message)
        flags = flags & ~int(Flag.UNKNOWN_ID)
    elif len(rows) and (never := [JOINT_NAMES[joint] for joint in SCORED if not seen[joint]]):
        what = "any scored joint" if len(never) == len(SCORED) else ", ".join(never)
        yield Problem("joint-never-predicted", f"no pose has {what}, which therefore scores 0.")
    for flag, (code, what) in _FLAG_PROBLEMS.items():
        if count := int(np.count_nonzero(flags & int(flag))):
            yield Problem(code, f"{counted(count, 'pose has', 'poses have')} {what}")


def _inexact_labels(gt: Floats) -> Iterator[Problem]:
    if len(gt) == _VALIDATION_PEOPLE and (gt[_DAMAGED] == 0).any(axis=1).all():
        message = "this is gt_valid.mat, in which 13 scored joints have a coordinate set to zero."
        yield Problem("damaged-ground-truth", f"{message} {_EXACT}")
    if len(gt) in (_VALIDATION_PEOPLE, _TRAINING_PEOPLE) and in_whole_pixels(gt):
        message = (
            "its coordinates are cut to whole pixels, as in valid.h5, which moves PCKh@0.1 by up to 0.6."
        )
        yield Problem("truncated-ground-truth", f"{message} {_EXACT}")


def in_whole_pixels(gt: Floats) -> bool:
    """The ends of MPII's heads were computed from their boxes, so nearly all of them are fractional."""
    ends = gt[:, [UPPER_NECK, HEAD_TOP]]
    ends = ends[np.isfinite(ends)]
    return bool(len(ends) and (ends == np.rint(ends)).all())


def _copied_labels(gt: Floats, pred: Floats, pairs: Pairs) -> Iterator[Problem]:
    """A person is copied if they have scored joints, and one of their poses is on every one of them."""
    copied = np.zeros(len(gt), dtype=bool)
    for poses, people in pairs.in_blocks():
        annotated = is_present(own := gt[people])[:, SCORED]
        with np.errstate(all="ignore"):
            near = np.abs(pred[poses] - own) <= _COPY_NOISE
        on_it = (near[..., 0] & near[..., 1])[:, SCORED]
        copied[people[annotated.any(axis=1) & (on_it | ~annotated).all(axis=1)]] = True
    if 2 * copied.sum() >= len(gt) > 0:
        yield Problem(
            "identical-to-ground-truth",
            f"the predictions are identical to the ground truth for {copied.sum():,} of {len(gt):,} people. "
            "If the file began as a copy of the annolist, replace every point.",
        )

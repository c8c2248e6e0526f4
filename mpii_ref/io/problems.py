"""Problems that the toolkit passes over in silence: in the predictions, and in known copies of the labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Bools, Floats, Ints, blocks, is_present
from mpii_ref.errors import InputError, Problem, counted, printable
from mpii_ref.inputs import Groups, People
from mpii_ref.io.labels import GroundTruth
from mpii_ref.io.layouts.predictions import Predictions
from mpii_ref.io.matching import Match
from mpii_ref.io.mistakes import is_unfilled, usual_mistakes
from mpii_ref.joints import HEAD_TOP, JOINT_NAMES, SCORED, UPPER_NECK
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


def toolkit_failures(problems: Iterable[Problem], *, of_truth: bool) -> Iterator[Problem]:
    """Warn of what the toolkit would raise on in one file, if the meaning is plain. Otherwise raise."""
    for problem in problems:
        if problem.of_truth != of_truth:
            continue
        if problem.fatal:
            raise InputError(problem.message)
        message = f"the organisers' code would fail ({problem.rule}): {problem.message}"
        yield replace(problem, message=message)


def people_problems(truth: Annolist, predictions: Predictions, match: Match) -> Iterator[Problem]:
    if match.by_position:
        yield from _shift(truth, predictions.annolist, match.pairing)
    if predictions.form == "submission":  # Rows have been paired by their names.
        yield from _names(truth.names[match.pairing.images], predictions.annolist.names)
    yield from _points(predictions, match.pairing.pred_rows)


def group_problems(truth: Annolist, predictions: Predictions, members: Members) -> Iterator[Problem]:
    poses = predictions.annolist
    yield from _names(truth.names[members.images], poses.names)
    yield from _points(predictions, np.arange(len(poses.points)))
    present = poses.present[:, SCORED]
    if count := (present & ~is_present(poses.points)[:, SCORED]).sum():
        message = "NaN coordinates make a false positive (M2), in {}. Leave such points out."
        yield Problem("nan-point", message.format(counted(count, "point")))
    if count := (present & np.isnan(poses.scores)[:, SCORED]).sum():
        message = "a NaN score ranks above all others (M7), in {}. Give each point a number."
        yield Problem("nan-score", message.format(counted(count, "point")))
    scored = poses.present & np.isin(np.arange(16), SCORED)
    lowest, highest = (
        poses.scores.min(where=scored, initial=np.inf),
        poses.scores.max(where=scored, initial=-np.inf),
    )
    if len(poses.points) > 1 and lowest == highest:
        message = "all scores are equal, so the order of the file decides the ranking (M7). Give confidences."
        yield Problem("tied-scores", message)


def pose_problems(labels: GroundTruth, pred: Floats) -> list[Problem]:
    """The usual mistakes in (N, 16, 2) predictions for these people, in the labels' frame."""
    people = People(labels.gt, pred, labels.head_box, labels.head_size, labels.occluded)
    return coordinate_problems(people, labels)


def coordinate_problems(
    data: People | Groups, labels: GroundTruth, joints: Sequence[int] = range(16)
) -> list[Problem]:
    """`joints` are the ids in the file's order."""
    mistakes = list(usual_mistakes(data, labels, joints))
    filled = np.flatnonzero(~is_unfilled(data.pred))
    reach, wanted = _reach(data.pred[filled[:: len(filled) // _SAMPLED_ROWS + 1]]), _reach(data.gt)
    # The fit needs enough people and a fair model, and coordinates that stay near the origin need neither.
    if (
        reach <= _CROP_REACH
        and 2 * reach < wanted
        and all(each.code != "crop-transform" for each in mistakes)
    ):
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
    differing = [
        (entry + 1, wanted[entry], given[entry])
        for entry in np.flatnonzero((wanted != given) & (wanted != "") & (given != ""))
        # Folders, in either style, and extensions differ between copies of the data set.
        if PureWindowsPath(str(wanted[entry])).stem != PureWindowsPath(str(given[entry])).stem
    ]
    if differing:
        entry, ours, theirs = differing[0]
        message = (
            f"the image name disagrees in {counted(len(differing), 'entry', 'entries')}: entry {entry:,} is "
            f"for {theirs}, but is scored against {ours}. Entries pair by position (C5), so keep the ground "
            "truth's order."
        )
        yield Problem("image-names", printable(message))


def _points(predictions: Predictions, rows: Ints) -> Iterator[Problem]:
    flags = predictions.annolist.flags[rows]
    seen = np.asarray(predictions.annolist.present[rows].any(axis=0))
    if predictions.variable != "pred":
        message = f"the organisers' code would fail: the variable is {predictions.variable}. Name it pred."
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


def inexact_labels(gt: Floats) -> Iterator[Problem]:
    if len(gt) == _VALIDATION_PEOPLE and (gt[_DAMAGED] == 0).any(axis=1).all():
        message = "this is gt_valid.mat, in which 13 scored joints have a coordinate set to zero."
        yield Problem("damaged-ground-truth", f"{message} {_EXACT}")
    if len(gt) not in (_VALIDATION_PEOPLE, _TRAINING_PEOPLE):
        return
    # The ends of the head were computed from its box, so nearly all of them are fractional.
    head = gt[:, [UPPER_NECK, HEAD_TOP]]
    if not (head[np.isfinite(head)] % 1).any():
        message = (
            "its coordinates are cut to whole pixels, as in valid.h5, which moves PCKh@0.1 by up to 0.6."
        )
        yield Problem("truncated-ground-truth", f"{message} {_EXACT}")


def is_copy(gt: Floats, pred: Floats) -> Bools:
    """For each row: the person has scored joints, and the pose is on every one of them."""
    return np.concatenate([_is_copy(gt[rows], pred[rows]) for rows in blocks(len(gt))])


def _is_copy(gt: Floats, pred: Floats) -> Bools:
    annotated = is_present(gt)[:, SCORED]
    with np.errstate(all="ignore"):
        error = pred - gt
    near = np.abs(error, out=error) <= _COPY_NOISE
    on_it = (near[..., 0] & near[..., 1])[:, SCORED]
    return np.asarray(annotated.any(axis=1) & (on_it | ~annotated).all(axis=1))


def copied_labels(copies: int, people: int) -> Iterator[Problem]:
    if 2 * copies >= people > 0:
        yield Problem(
            "identical-to-ground-truth",
            f"the predictions are identical to the ground truth for {copies:,} of {people:,} people. "
            "If the file began as a copy of the annolist, replace every point.",
        )

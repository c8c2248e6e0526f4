"""The silent traps in a prediction file that show without any labels."""

from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath

import numpy as np
from numpy.typing import NDArray

from mpii_ref._annolist import Annolist, Flaw
from mpii_ref._arrays import Floats, Ints, is_present
from mpii_ref._errors import InputError
from mpii_ref._io.matching import Match
from mpii_ref._io.messages import Caveat, counted, printable
from mpii_ref._io.predictions import Predictions
from mpii_ref._joints import JOINT_NAMES, SCORED
from mpii_ref._objections import Objection
from mpii_ref._pairing import Members, Pairing

_NORMALISED_REACH, _CROP_REACH = 2, 512
_SAMPLED_ROWS = 1000
_FLAWS = {
    Flaw.REPEATED_ID: ("repeated-id", "a joint id twice. Only the first point counts (C3)."),
    Flaw.UNKNOWN_ID: ("unknown-id", "a point whose id is empty or outside 0-15. It is ignored (C3)."),
    Flaw.EMPTY_X | Flaw.EMPTY_Y: (
        "empty-coordinate",
        "a point with one empty coordinate. The other is used twice (S10).",
    ),
}


def toolkit_failures(objections: Iterable[Objection], *, of_truth: bool) -> Iterator[Caveat]:
    """Warn of what the toolkit would raise on in one file, if the meaning is plain. Otherwise raise."""
    for objection in objections:
        if objection.of_truth != of_truth:
            continue
        if not objection.plain:
            raise InputError(objection.message)
        message = f"the organisers' code would fail ({objection.rule}): {objection.message}"
        yield Caveat("toolkit-would-fail", message)


def people_traps(truth: Annolist, predictions: Predictions, match: Match) -> Iterator[Caveat]:
    if match.by_position:
        yield from _shift(truth, predictions.annolist, match.pairing)
    yield from _names(truth.names[match.pairing.images], predictions.annolist.names)
    yield from _points(predictions, match.pairing.pred_rows)


def group_traps(truth: Annolist, predictions: Predictions, members: Members) -> Iterator[Caveat]:
    poses = predictions.annolist
    yield from _names(truth.names[members.images], poses.names)
    yield from _points(predictions, np.arange(len(poses.points)))
    present = poses.present[:, SCORED]
    if count := (present & ~is_present(poses.points)[:, SCORED]).sum():
        message = "NaN coordinates make a false positive (M2), in {}. Leave such points out."
        yield Caveat("nan-point", message.format(counted(count, "point")))
    if count := (present & np.isnan(poses.scores[:, SCORED])).sum():
        message = "a NaN score ranks above all others (M7), in {}. Give each point a number."
        yield Caveat("nan-score", message.format(counted(count, "point")))
    scores = poses.scores[:, SCORED][present]
    if len(poses.points) > 1 and len(scores) and (scores == scores[0]).all():
        message = "all scores are equal, so the order of the file decides the ranking (M7). Give confidences."
        yield Caveat("tied-scores", message)


def wrong_units(pred: Floats, reference: Floats) -> Iterator[Caveat]:
    """Predictions that stay near the origin, while the people are all over the images."""
    reach, wanted = _reach(pred), _reach(reference)
    if reach <= _CROP_REACH and 2 * reach < wanted:
        code, look = ("normalised", "normalised")
        if reach > _NORMALISED_REACH:
            code, look = ("heatmap-space", "like those of a heatmap or crop")
        yield Caveat(
            code,
            f"the coordinates look {look}: 99% are within {reach:.4g}, and the ground truth's within "
            f"{wanted:.0f}. Transform them back to the pixels of the whole image.",
        )


def _reach(points: Floats) -> float:
    """What 99% of the coordinates stay within, so that a stray point hides nothing. NaN if there is none."""
    sample = points[:: len(points) // _SAMPLED_ROWS + 1]
    sizes = np.sort(np.abs(sample[np.isfinite(sample)]))
    return float(sizes[len(sizes) * 99 // 100]) if len(sizes) else np.nan


def _shift(truth: Annolist, submission: Annolist, pairing: Pairing) -> Iterator[Caveat]:
    wanted, given = (
        np.bincount(annolist.entry_of_rect[annolist.has_position], minlength=len(annolist))
        for annolist in (truth, submission)
    )
    wanted = wanted[pairing.images]
    # Behind the image of the last scored person, a difference moves nobody.
    reached = submission.entry_of_rect[pairing.pred_rows].max(initial=-1) + 1
    for entry in np.flatnonzero(wanted[:reached] != given[:reached])[:1]:
        yield Caveat(
            "shifted-rectangles",
            f"entry {entry + 1:,} has {counted(given[entry], 'rectangle')} with an objpos, where the ground "
            f"truth has {wanted[entry]}. That shifts any later predictions to the wrong people (S2). Keep "
            "every rectangle of the ground truth, with its objpos, and add none.",
        )


def _names(wanted: NDArray[np.str_], given: NDArray[np.str_]) -> Iterator[Caveat]:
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
        yield Caveat("image-names", printable(message))


def _points(predictions: Predictions, rows: Ints) -> Iterator[Caveat]:
    flaws = predictions.annolist.flaws[rows]
    seen = np.asarray(predictions.annolist.present[rows].any(axis=0))
    if predictions.variable != "pred":
        message = f"the organisers' code would fail: the variable is {predictions.variable}. Name it pred."
        yield Caveat("toolkit-would-fail", printable(message))
    if predictions.form == "submission" and not seen[0] and seen[1:15].all():
        message = (
            "the ids look 1-based: none is 0. Each joint is scored as its neighbour. MPII's ids are 0-15."
        )
        yield Caveat("one-based-ids", message)
        flaws = flaws & ~int(Flaw.UNKNOWN_ID)
    elif len(rows) and (never := [JOINT_NAMES[joint] for joint in SCORED if not seen[joint]]):
        what = "any scored joint" if len(never) == len(SCORED) else ", ".join(never)
        yield Caveat("joint-never-predicted", f"no pose has {what}, which therefore scores 0.")
    for flaw, (code, what) in _FLAWS.items():
        if count := int(np.count_nonzero(flaws & int(flaw))):
            yield Caveat(code, f"{counted(count, 'pose has', 'poses have')} {what}")

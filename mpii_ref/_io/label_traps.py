"""The traps that show only beside the labels: copied labels, and validation files known to be inexact."""

from collections.abc import Iterator

import numpy as np

from mpii_ref._arrays import Bools, Floats, is_present
from mpii_ref._io.messages import Caveat
from mpii_ref._joints import HEAD_TOP, SCORED, UPPER_NECK

_VALIDATION_PEOPLE, _TRAINING_PEOPLE = 2958, 22246
# The rows and ids at which gt_valid.mat has a zeroed coordinate.
_DAMAGED = (
    (682, 786, 1081, 1897, 2636, 2739, 2763, 2763, 2763, 2763, 2775, 2897, 2921),
    (0, 5, 9, 11, 9, 0, 0, 1, 4, 5, 9, 9, 9),
)
_COPY_NOISE = 1e-3  # gt_valid.mat differs from the annotations by 1e-4 pixels.
_EXACT = "For the exact number, use detections.mat, valid.json or RELEASE."


def inexact_labels(gt: Floats) -> Iterator[Caveat]:
    if len(gt) == _VALIDATION_PEOPLE and (gt[_DAMAGED] == 0).any(axis=1).all():
        message = "this is gt_valid.mat, in which 13 scored joints have a coordinate set to zero."
        yield Caveat("damaged-ground-truth", f"{message} {_EXACT}")
    # The ends of the head were computed from its box, so nearly all of them are fractional.
    head = gt[:, [UPPER_NECK, HEAD_TOP]]
    if len(gt) in (_VALIDATION_PEOPLE, _TRAINING_PEOPLE) and not (head[np.isfinite(head)] % 1).any():
        message = (
            "its coordinates are cut to whole pixels, as in valid.h5, which moves PCKh@0.1 by up to 0.6."
        )
        yield Caveat("truncated-ground-truth", f"{message} {_EXACT}")


def is_copy(gt: Floats, pred: Floats) -> Bools:
    """For each row: the person has scored joints, and the pose is on every one of them."""
    annotated = is_present(gt)[:, SCORED]
    with np.errstate(all="ignore"):
        error = pred - gt
    near = np.abs(error, out=error) <= _COPY_NOISE
    on_it = (near[..., 0] & near[..., 1])[:, SCORED]
    return np.asarray(annotated.any(axis=1) & (on_it | ~annotated).all(axis=1))


def copied_labels(copies: int, people: int) -> Iterator[Caveat]:
    if 2 * copies >= people > 0:
        yield Caveat(
            "identical-to-ground-truth",
            f"the predictions are identical to the ground truth for {copies:,} of {people:,} people. "
            "If the file began as a copy of the annolist, replace every point.",
        )

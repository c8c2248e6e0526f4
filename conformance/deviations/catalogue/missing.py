"""Other treatments of what is absent or undefined in the single-person task (S3, S4)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from conformance.deviations.pipeline import Run, count
from conformance.deviations.record import SINGLE, Deviation
from mpii_ref import single
from mpii_ref.arrays import Bools, Floats, is_present
from mpii_ref.joints import SCORED

_LEFT_OUT, _WRONG, _CORRECT = np.nan, np.inf, 0.0
_COUNT_MISSING = "Count a missing prediction as wrong."
_LEAVE_OUT = (
    "First keep a missing prediction wrong: pred = np.where(np.isnan(pred), np.inf, pred). "
    "Then leave a joint whose distance is NaN out of numerator and denominator."
)
_DIVIDE = (
    "Divide the length of the error, not each axis, by the head size, even if that is 0. "
    "An inexact joint is then wrong. Leave an exact one (0/0) out of the counts."
)


def _treating(
    id_: str, rule: str, says: str, fix: str, distance: float, where: Callable[[Run], ArrayLike], **more: Any
) -> Deviation:
    def treat(before: Floats, run: Run) -> Floats:
        return np.where(where(run), distance, before)

    return Deviation(id_, says, fix, Run.distance, tasks=SINGLE, rule=rule, then=treat, **more)


def _missing(run: Run) -> Bools:
    return is_present(run.gt) & ~is_present(run.pred)


def _lacks_a_prediction(run: Run) -> Bools:
    return np.asarray(~is_present(run.pred).all(axis=1, keepdims=True))


def _zero_head(run: Run) -> Bools:
    zero: Bools = run.head_size[:, None] == 0
    return zero


def _unannotated(run: Run) -> Bools:
    return ~is_present(run.gt)


def _curve_with_huge_heads(run: Run) -> Floats:
    if not (is_zero := _zero_head(run)).any():
        return run.pooling(run, count(run, run.grid))
    huge = single.distances(run.gt, run.pred, np.full(len(run.gt), 1e6))
    later = Run(**run.__dict__ | {"distance": np.where(is_zero, huge, run.distance)})
    return run.pooling(later, count(later, run.grid))


DEVIATIONS = [
    Deviation(
        "undefined-distance-wrong",
        "An annotated joint whose distance is NaN (0/0, or a NaN head box) counts as wrong.",
        _LEAVE_OUT,
        Run.distance,
        tasks=SINGLE,
        rule="S4",
        then=lambda distance, run: np.where(np.isnan(distance) & is_present(run.gt), _WRONG, distance),
        rare_input="a head box that is NaN or of size zero",
    ),
    _treating(
        "missing-prediction-skipped",
        "S3",
        "A joint that is not predicted is left out, not wrong.",
        _COUNT_MISSING,
        _LEFT_OUT,
        _missing,
        rare_input="a joint that is not predicted",
    ),
    _treating(
        "missing-person-skipped",
        "S3",
        "A person with no predicted joint is left out, not wrong.",
        _COUNT_MISSING,
        _LEFT_OUT,
        lambda run: ~is_present(run.pred).any(axis=1, keepdims=True),
        rare_input="a person with no predicted joint",
    ),
    _treating(
        "missing-prediction-correct",
        "S3",
        "A joint that is not predicted counts as correct.",
        "Test distance <= threshold: `not distance > threshold` is true for NaN.",
        _CORRECT,
        _missing,
        rare_input="a joint that is not predicted",
    ),
    _treating(
        "missing-prediction-always-wrong",
        "S4",
        "A joint that is not predicted is wrong even if its head box or ground truth makes the distance NaN.",
        "Put a missing prediction at infinity, and then leave out NaN distances.",
        _WRONG,
        _missing,
        rare_input="a missing prediction beside a NaN or infinite label",
    ),
    _treating(
        "infinite-truth-unpredicted-wrong",
        "S4",
        "A joint that is annotated at infinity and not predicted is wrong, not left out.",
        "Put a missing prediction at infinity before you subtract: Inf - Inf is NaN.",
        _WRONG,
        lambda run: _missing(run) & np.isinf(run.gt).any(axis=-1),
        rare_input="a missing prediction beside a NaN or infinite label",
    ),
    _treating(
        "infinite-truth-skipped",
        "S4",
        "A joint annotated at infinity is left out, not wrong.",
        "Test for NaN, not for being finite.",
        _LEFT_OUT,
        lambda run: np.isinf(run.gt).any(axis=-1),
        rare_input="a label at infinity",
    ),
    _treating(
        "unannotated-wrong", "S4", "An unannotated joint counts as wrong.", _LEAVE_OUT, _WRONG, _unannotated
    ),
    _treating(
        "unannotated-correct",
        "S4",
        "An unannotated joint counts as correct.",
        "Mask the counts, not the distances: a distance times 0 is within every threshold.",
        _CORRECT,
        _unannotated,
    ),
    _treating(
        "incomplete-person-skipped",
        "S4",
        "A person with any unannotated joint is left out.",
        "Leave out joints, not people.",
        _LEFT_OUT,
        lambda run: _unannotated(run)[:, SCORED].any(axis=1, keepdims=True),
    ),
    _treating(
        "incomplete-skeleton-skipped",
        "S4",
        "A person who lacks any of the 16 joints, even pelvis or thorax, is left out.",
        "Leave out joints, not people.",
        _LEFT_OUT,
        lambda run: _unannotated(run).any(axis=1, keepdims=True),
    ),
    _treating(
        "incomplete-prediction-skipped",
        "S3",
        "One joint that is not predicted leaves the whole person out.",
        "Count that joint as wrong, and score the others.",
        _LEFT_OUT,
        _lacks_a_prediction,
        rare_input="a joint that is not predicted",
    ),
    _treating(
        "incomplete-prediction-wrong",
        "S3",
        "One joint that is not predicted makes every joint of the person wrong.",
        "Count that joint as wrong, and score the others.",
        _WRONG,
        lambda run: _lacks_a_prediction(run) & is_present(run.gt),
        rare_input="a joint that is not predicted",
    ),
    _treating(
        "zero-head-skipped",
        "S4",
        "A person with a zero-size head box is left out.",
        _DIVIDE,
        _LEFT_OUT,
        _zero_head,
        rare_input="a head box that is NaN or of size zero",
    ),
    Deviation(
        "zero-head-huge-in-curve",
        "In the curve, such as PCKh@0.1, a zero head size becomes 1e6 px, so that person is correct.",
        "Do not overwrite head sizes in place between thresholds.",
        Run.curve,
        rule="S4",
        instead=_curve_with_huge_heads,
        rare_input="a head box that is NaN or of size zero",
    ),
    _treating(
        "zero-head-exact-correct",
        "S4",
        "With a zero-size head box, an exact prediction counts as correct.",
        _DIVIDE,
        _CORRECT,
        lambda run: _zero_head(run) & (run.gt == run.pred).all(axis=-1),
        rare_input="a head box that is NaN or of size zero",
    ),
    Deviation(
        "missing-prediction-at-origin",
        "A joint that is not predicted is taken to be at (0, 0).",
        "Turn a NaN prediction into Inf, not into 0.",
        Run.pred,
        tasks=SINGLE,
        rule="S3",
        then=lambda pred, run: np.where(np.isnan(pred), 0, pred),
        rare_input="a joint that is not predicted",
    ),
    Deviation(
        "unannotated-at-origin",
        "An unannotated joint is scored as if it were at (0, 0).",
        "Leave it out of numerator and denominator.",
        Run.gt,
        tasks=SINGLE,
        rule="S4",
        then=lambda gt, run: np.where(np.isnan(gt), 0, gt),
    ),
    Deviation(
        "only-x-marks-unannotated",
        "A joint whose y alone is NaN counts as annotated, and wrong.",
        "Test both coordinates for NaN.",
        Run.gt,
        tasks=SINGLE,
        rule="S4",
        then=lambda gt, run: np.where(np.isnan(gt) & ~np.isnan(gt[..., :1]), -np.inf, gt),
        rare_input="a label with one NaN coordinate",
    ),
]

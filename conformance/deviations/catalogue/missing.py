"""Other treatments of what is absent or undefined in the single-person task (S3, S4)."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from conformance.deviations.pipeline import Run, totals_at
from conformance.deviations.record import SINGLE, Deviation
from mpii_ref import single
from mpii_ref.arrays import Bools, Floats, is_present
from mpii_ref.joints import SCORED

_Where = Callable[[Run], ArrayLike]
_LEFT_OUT, _WRONG, _CORRECT = np.nan, np.inf, 0.0
_LEAVE_OUT = (
    "First keep a missing prediction wrong: pred = np.where(np.isnan(pred), np.inf, pred). "
    "Then leave a joint whose distance is NaN out of numerator and denominator."
)
_DIVIDE = (
    "Divide the length of the error, not each axis, by the head size, even if that is 0. "
    "An inexact joint is then wrong. Leave an exact one (0/0) out of the counts."
)


def _treating(
    id_: str, says: str, distance: float, where: _Where, fix: str, rule: str = "S4", rare_input: str = ""
) -> Deviation:
    def treat(before: Floats, run: Run) -> Floats:
        return np.where(where(run), distance, before)

    return Deviation(id_, says, fix, Run.distance, tasks=SINGLE, rule=rule, then=treat, rare_input=rare_input)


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
    if (is_zero := _zero_head(run)).any():
        huge = single.distances(run.gt, run.pred, np.full(len(run.gt), 1e6))
        run = Run(**vars(run) | {"distance": np.where(is_zero, huge, run.distance)})
    return totals_at(run, run.grid)


_if_unpredicted = partial(
    _treating,
    fix="Count a missing prediction as wrong.",
    rule="S3",
    rare_input="a joint that is not predicted",
)
_if_pose_incomplete = partial(_if_unpredicted, fix="Count that joint as wrong, and score the others.")
_skipping_person = partial(_treating, distance=_LEFT_OUT, fix="Leave out joints, not people.")
_if_zero_head = partial(_treating, fix=_DIVIDE, rare_input="a head box that is NaN or of size zero")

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
    _if_unpredicted(
        "missing-prediction-skipped",
        "A joint that is not predicted is left out, not wrong.",
        _LEFT_OUT,
        _missing,
    ),
    _if_unpredicted(
        "missing-person-skipped",
        "A person with no predicted joint is left out, not wrong.",
        _LEFT_OUT,
        lambda run: ~is_present(run.pred).any(axis=1, keepdims=True),
        rare_input="a person with no predicted joint",
    ),
    _if_unpredicted(
        "missing-prediction-correct",
        "A joint that is not predicted counts as correct.",
        _CORRECT,
        _missing,
        fix="Test distance <= threshold: `not distance > threshold` is true for NaN.",
    ),
    _treating(
        "missing-prediction-always-wrong",
        "A joint that is not predicted is wrong even if its head box or ground truth makes the distance NaN.",
        _WRONG,
        _missing,
        fix="Put a missing prediction at infinity, and then leave out NaN distances.",
        rare_input="a missing prediction beside a NaN or infinite label",
    ),
    _treating(
        "infinite-truth-unpredicted-wrong",
        "A joint that is annotated at infinity and not predicted is wrong, not left out.",
        _WRONG,
        lambda run: _missing(run) & np.isinf(run.gt).any(axis=-1),
        fix="Put a missing prediction at infinity before you subtract: Inf - Inf is NaN.",
        rare_input="a missing prediction beside a NaN or infinite label",
    ),
    _treating(
        "infinite-truth-skipped",
        "A joint annotated at infinity is left out, not wrong.",
        _LEFT_OUT,
        lambda run: np.isinf(run.gt).any(axis=-1),
        fix="Test for NaN, not for being finite.",
        rare_input="a label at infinity",
    ),
    _treating("unannotated-wrong", "An unannotated joint counts as wrong.", _WRONG, _unannotated, _LEAVE_OUT),
    _treating(
        "unannotated-correct",
        "An unannotated joint counts as correct.",
        _CORRECT,
        _unannotated,
        fix="Mask the counts, not the distances: a distance times 0 is within every threshold.",
    ),
    _skipping_person(
        "incomplete-person-skipped",
        "A person with any unannotated joint is left out.",
        where=lambda run: _unannotated(run)[:, SCORED].any(axis=1, keepdims=True),
    ),
    _skipping_person(
        "incomplete-skeleton-skipped",
        "A person who lacks any of the 16 joints, even pelvis or thorax, is left out.",
        where=lambda run: _unannotated(run).any(axis=1, keepdims=True),
    ),
    _if_pose_incomplete(
        "incomplete-prediction-skipped",
        "One joint that is not predicted leaves the whole person out.",
        _LEFT_OUT,
        _lacks_a_prediction,
    ),
    _if_pose_incomplete(
        "incomplete-prediction-wrong",
        "One joint that is not predicted makes every joint of the person wrong.",
        _WRONG,
        lambda run: _lacks_a_prediction(run) & is_present(run.gt),
    ),
    _if_zero_head(
        "zero-head-skipped", "A person with a zero-size head box is left out.", _LEFT_OUT, _zero_head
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
    _if_zero_head(
        "zero-head-exact-correct",
        "With a zero-size head box, an exact prediction counts as correct.",
        _CORRECT,
        lambda run: _zero_head(run) & (run.gt == run.pred).all(axis=-1),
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

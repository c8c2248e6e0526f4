"""Other ways from the labelled detections to each joint's AP (M7, M8)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from conformance.deviations.catalogue.sums import ap_of_each_batch
from conformance.deviations.pipeline import Run, Step
from conformance.deviations.record import Choice, Deviation, changing
from mpii_ref import multi
from mpii_ref.arrays import Floats, Ints

_STABLE = "Sort by falling score with a stable sort, NaN first, and take one step for each detection."
_ALL_POINTS = "Make precision non-increasing, and sum it over every rise in recall."


def _ties_by(key: Callable[[Run], Floats | Ints]) -> Step:
    """Rank as the reference does, after putting the poses in the order of a (P, 16) key."""

    def ranking(run: Run) -> Ints:
        first = np.argsort(np.broadcast_to(key(run), run.scores.shape), axis=0, kind="stable")
        return np.take_along_axis(first.T, multi.rank(np.take_along_axis(run.scores, first, axis=0)), axis=1)

    return ranking


def _places(run: Run) -> Ints:
    return np.arange(len(run.scores))[:, None]


def _merge_ties(curves: multi.Curves, run: Run) -> multi.Curves:
    """Give each detection the precision at the end of its run of equal scores."""
    scores = np.take_along_axis(run.scores.T, run.ranking, axis=1)
    ends = np.ones_like(curves.detected)
    ends[:, :-1] = scores[:, :-1] != scores[:, 1:]
    places = np.where(ends, np.arange(ends.shape[1]), ends.shape[1])
    end = np.minimum.accumulate(places[:, ::-1], axis=1)[:, ::-1]
    return curves._replace(precision=np.take_along_axis(curves.precision, end, axis=1))


def _summed(height: Floats, curves: multi.Curves) -> Floats:
    gain = np.diff(curves.recall, axis=1, prepend=0)
    area: Floats = 100 * np.sum(gain * height, axis=1, where=curves.detected)
    return area


def _trapezoid(run: Run) -> Floats:
    precision = np.nan_to_num(run.curves.precision, nan=1)
    before = np.hstack([np.ones((16, 1)), precision])[:, :-1]
    return _summed((before + precision) / 2, run.curves)


def _sampled(run: Run, points: int, nudge: float = 0) -> Floats:
    precision, recall, detected = run.curves
    levels = (np.linspace(0, 1, points) + nudge).clip(0, 1)
    # The best precision from each detection on, and then 0 for a level that is never reached.
    padded = np.hstack([np.where(detected, precision, 0), np.zeros((16, 1))])
    envelope = np.maximum.accumulate(padded[:, ::-1], axis=1)[:, ::-1]
    sampled = [
        best[np.searchsorted(rising, levels)].mean() for best, rising in zip(envelope, recall, strict=True)
    ]
    return np.where(run.positives > 0, 100 * np.array(sampled), np.where(run.detected.any(axis=0), np.nan, 0))


def _sampling(id_: str, says: str, points: int | Choice) -> Deviation:
    def nudged(nudge: float) -> Callable[..., Floats]:
        return lambda run, given=points: _sampled(run, given, nudge)

    return Deviation(
        id_,
        f"AP is the mean precision at {says}.",
        _ALL_POINTS,
        Run.ap,
        instead=nudged(0),
        # Whether a recall of 3/10 reaches the sample 0.3 hangs on how the grid was made.
        between=(nudged(1e-12), nudged(-1e-12)),
        parameter=points if isinstance(points, Choice) else None,
    )


def _mean_over_groups(run: Run) -> Floats:
    aps = ap_of_each_batch(run, 1)[run.groups.poses_per_group > 0]
    return np.asarray(aps.mean(axis=0)) if len(aps) else np.zeros(16)


_rescoring = partial(changing, Run.scores, fix=_STABLE)
_ranking_as = partial(Deviation, fix=_STABLE, stage=Run.ranking)
_area_as = partial(Deviation, fix=_ALL_POINTS, stage=Run.ap)


def _nan_last(ranking: Ints, run: Run) -> Ints:
    is_nan = np.isnan(np.take_along_axis(run.scores.T, ranking, axis=1))
    return np.take_along_axis(ranking, np.argsort(is_nan, axis=1, kind="stable"), axis=1)


DEVIATIONS = [
    Deviation(
        "score-ties-reversed",
        "Tied scores are taken in reverse file order.",
        "Sort the negated scores stably; do not reverse a rising sort.",
        Run.ranking,
        instead=_ties_by(lambda run: -_places(run)),
        rare_input="tied scores",
    ),
    Deviation(
        "score-ties-merged",
        "Tied scores make one step of the curve, as in scikit-learn.",
        _STABLE,
        Run.curves,
        then=_merge_ties,
        rare_input="tied scores",
    ),
    _ranking_as(
        "score-ties-unordered",
        "Tied scores are taken in another order, as an unstable sort leaves them.",
        instead=_ties_by(lambda run: (_places(run) * 5 + 3) % 7),
        between=(_ties_by(lambda run: 1 * run.true), _ties_by(lambda run: -1 * run.true)),
        rare_input="tied scores",
    ),
    _ranking_as("nan-scores-last", "NaN scores rank last.", then=_nan_last, rare_input="a NaN score"),
    # Not as equal scores: beside score-ties-unordered, that would fit any order at all.
    _ranking_as(
        "scores-ignored",
        "Detections stay in file order, whatever their scores.",
        instead=lambda run: multi.rank(np.zeros_like(run.scores)),
    ),
    _rescoring(
        "nan-scores-infinite",
        "A NaN score ties with +Inf, and does not rank above it.",
        lambda scores: np.where(np.isnan(scores), np.inf, scores),
        rare_input="a NaN score",
    ),
    _rescoring(
        "nan-scores-zero",
        "A NaN score is read as 0.",
        lambda scores: np.where(np.isnan(scores), 0, scores),
        rare_input="a NaN score",
    ),
    _rescoring("scores-ascending", "The least confident detections rank first.", np.negative),
    _rescoring(
        "scores-clipped",
        "Scores are clipped to the range from 0 to 1.",
        lambda scores: scores.clip(0, 1),
        rare_input="a score outside 0 to 1",
    ),
    _rescoring(
        "float32-scores",
        "Scores are narrowed to float32, which makes ties.",
        lambda scores: scores.astype(np.float32),
        rare_input="scores that are nearly equal",
    ),
    _rescoring(
        "float16-scores",
        "Scores are narrowed to float16, which makes ties.",
        lambda scores: scores.astype(np.float16),
    ),
    _rescoring(
        "scores-rounded",
        "Scores are rounded to {} decimals, which makes ties.",
        np.round,
        fix="Keep the scores at full precision, also in a text file.",
        parameter=Choice(2, (1, 2, 3, 4, 5, 6)),
    ),
    _area_as(
        "ap-without-envelope",
        "Precision is not made non-increasing.",
        instead=lambda run: _summed(run.curves.precision, run.curves),
    ),
    _area_as("ap-trapezoid", "AP is the trapezoid area under the raw precision.", instead=_trapezoid),
    _sampling("ap-11-point", "11 recall levels, as in VOC 2007", 11),
    _sampling("ap-101-point", "101 recall levels, as in COCO", 101),
    _sampling("ap-sampled", "{} recall levels", Choice(1001, (21, 41, 51, 100, 201, 501, 1000, 1001))),
    _area_as(
        "ap-is-recall",
        "The result is the share of joints found: false positives cost nothing.",
        instead=lambda run: _summed(np.ones_like(run.curves.precision), run.curves),
    ),
    Deviation(
        "ap-per-group",
        "AP is computed for each group, and then averaged.",
        "Pool the detections of all groups before ranking them.",
        Run.ap,
        rule="M7",
        instead=_mean_over_groups,
    ),
    Deviation(
        "no-detections-nan",
        "A joint with no detections has AP NaN.",
        "Give it 0.",
        Run.ap,
        then=lambda ap, run: np.where(run.detected.any(axis=0), ap, np.nan),
        rare_input="a joint type that is never predicted",
    ),
    Deviation(
        "no-positives-nan",
        "A joint with no positives has AP NaN even with no detections.",
        "With no detections, give it 0.",
        Run.ap,
        then=lambda ap, run: np.where(run.positives > 0, ap, np.nan),
        rare_input="a joint type that nobody has",
    ),
    Deviation(
        "no-positives-zero",
        "A joint with detections and no positives has AP 0.",
        "Give it NaN.",
        Run.ap,
        then=lambda ap, run: np.where(run.positives > 0, ap, 0),
        rare_input="a joint type that nobody has",
    ),
]

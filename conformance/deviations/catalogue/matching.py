"""Other ways to fit, assign, label and count in the multi-person task (M2-M6)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from conformance.deviations.pipeline import ALL_JOINTS, Run, Step
from conformance.deviations.record import MULTI, Choice, Deviation
from mpii_ref import multi
from mpii_ref.arrays import Bools, Floats, Ints, is_present
from mpii_ref.joints import SCORED

_FIT = "Fit is matching joints over the person's annotated scored joints; any fit above 0 can match."
_COUNT = "Count the annotated joints of exactly those groups that have a pose, even a pose with no points."
_ASSIGN = (
    "Each pose keeps its best person, then each person takes the best of those poses; the first wins ties."
)


def _matching(run: Run) -> Ints:
    count: Ints = run.matches[:, run.fit_joints].sum(axis=1)
    return count


def _share_of(joints: Callable[[Run], Bools]) -> Step:
    return lambda run: _matching(run) / np.maximum(joints(run)[:, run.fit_joints].sum(axis=1), 1)


def _nearness(run: Run) -> Floats:
    distance = run.distance[:, run.fit_joints]
    known = np.isfinite(distance)
    return np.where(_matching(run) > 0, 1 / (1 + distance.sum(axis=1, where=known) / known.sum(axis=1)), 0)


def _jointless_wins(fit: Floats, run: Run) -> Floats:
    jointless = run.annotated[:, run.fit_joints].sum(axis=1) == 0
    return np.where(jointless[run.pairs.person], np.inf, fit)


def _fitting(run: Run) -> Ints:
    return np.flatnonzero(run.fit > 0)


def _poses_choose(run: Run, last_wins: bool = False) -> Ints:
    return multi.best_for_each(run.pairs.pose, run.fit, _fitting(run)[::-1] if last_wins else _fitting(run))


def _people_choose(run: Run, among: Ints) -> Ints:
    return multi.best_for_each(run.pairs.person, run.fit, among)


def pose_scores(scores: Floats, predicted: Bools) -> Floats:
    scored = predicted[:, SCORED]
    mean: Floats = scores[:, SCORED].sum(axis=1, where=scored) / scored.sum(axis=1)
    return mean


def _confidence(run: Run) -> Floats:
    """Of each pair's pose."""
    return pose_scores(run.groups.scores[:, run.order], run.predicted)[run.pairs.pose]


def _greedy(run: Run, *keys: Floats | Ints) -> Ints:
    """Take pairs in the order of the keys, the first of them foremost, while both sides are free."""
    chosen, poses, people = [], set(), set()
    ordered = np.lexsort(keys[::-1])
    for pair in ordered[run.fit[ordered] > 0]:
        if run.pairs.pose[pair] not in poses and run.pairs.person[pair] not in people:
            chosen.append(pair)
            poses.add(run.pairs.pose[pair])
            people.add(run.pairs.person[pair])
    return np.array(chosen, dtype=np.intp)


def _optimal(run: Run) -> Ints:
    kept = _poses_choose(run)
    if len(np.unique(run.pairs.person[kept])) == len(kept):
        return kept  # Every pose has its best, which spares most runs the slow import.
    from scipy.optimize import linear_sum_assignment

    chosen, start = [], 0
    for poses, people in zip(run.groups.poses_per_group, run.groups.people_per_group, strict=True):
        pairs = np.arange(start, start + poses * people).reshape(poses, people).T
        chosen.append(pairs[linear_sum_assignment(np.minimum(run.fit[pairs], 1e9), maximize=True)])
        start += pairs.size
    return np.intersect1d(np.concatenate(chosen), _fitting(run))


def _by_position(run: Run) -> Ints:
    people, poses = run.groups.people_per_group, run.groups.poses_per_group
    shift = np.repeat((np.cumsum(people) - people) - (np.cumsum(poses) - poses), poses)
    return np.flatnonzero(run.pairs.person == run.pairs.pose + shift[run.pairs.pose])


def _each_joint_alone(run: Run) -> Bools:
    true = np.zeros_like(run.predicted)
    pair, joint = np.nonzero(run.matches)
    slot = run.pairs.person[pair] * 16 + joint
    scores = run.groups.scores[:, run.order][run.pairs.pose[pair], joint]
    best = multi.best_for_each(slot, scores, np.arange(len(pair)))
    true[run.pairs.pose[pair[best]], joint[best]] = True
    return true


def _for_matched_poses(run: Run, values: Bools) -> Bools:
    """(P, 16) from (pairs, 16): False for unmatched poses."""
    return multi.label(values, run.chosen, run.pairs, len(run.pred))


def _positives_with(run: Run, joints: list[int]) -> Ints:
    """Annotated joints of the groups in which one of these joints is predicted."""
    has_one = run.predicted[:, joints].sum(axis=1) > 0
    positives: Ints = run.countable[np.unique(run.pairs.person[has_one[run.pairs.pose]])].sum(axis=0)
    return positives


_fit_as = partial(Deviation, fix=_FIT, stage=Run.fit)
_assigning = partial(Deviation, fix=_ASSIGN, stage=Run.chosen)
_counting = partial(Deviation, fix=_COUNT, stage=Run.positives)


def _ignoring(id_: str, says: str, where: Callable[[Run], Bools], **more: Any) -> Deviation:
    fix = "Make every predicted scored joint a detection, false unless its pose is matched and it matches."
    return Deviation(id_, says, fix, Run.detected, then=lambda detected, run: detected & ~where(run), **more)


DEVIATIONS = [
    Deviation(
        "empty-groups-counted",
        "The people of a group with no pose count as missed.",
        "To match the official number, leave such groups out. Counting them is arguably the fairer metric.",
        Run.positives,
        instead=lambda run: run.countable.sum(axis=0),
        rare_input="a group with no pose",
    ),
    _counting(
        "pointless-pose-is-no-pose",
        "A group whose poses have no points is left out.",
        instead=lambda run: _positives_with(run, ALL_JOINTS),
        rare_input="a pose with no scored joint",
    ),
    _counting(
        "pelvis-pose-is-no-pose",
        "A group whose poses have no scored joint is left out.",
        instead=lambda run: _positives_with(run, SCORED),
        rare_input="a pose with no scored joint",
    ),
    _counting(
        "only-matched-people-count",
        "People who get no pose are not counted as missed.",
        instead=lambda run: run.countable[np.unique(run.pairs.person[run.chosen])].sum(axis=0),
    ),
    Deviation(
        "unannotated-joints-are-positives",
        "Every person is a positive for every joint, annotated or not.",
        "Count only the annotated joints.",
        Run.countable,
        instead=lambda run: np.ones_like(run.annotated),
    ),
    _fit_as(
        "fit-by-count",
        "Fit is the number of matching joints, not their share of the person's.",
        instead=lambda run: _matching(run) / len(run.fit_joints),
    ),
    _fit_as(
        "fit-over-shared-joints",
        "Fit is over the joints that pose and person both have.",
        instead=_share_of(lambda run: run.annotated[run.pairs.person] & run.predicted[run.pairs.pose]),
    ),
    _fit_as(
        "fit-over-predicted-joints",
        "Fit is over the pose's joints, not the person's.",
        instead=_share_of(lambda run: run.predicted[run.pairs.pose]),
    ),
    _fit_as("fit-by-mean-distance", "The pose that is nearest on average fits best.", instead=_nearness),
    Deviation(
        "fit-with-pelvis-and-thorax",
        "Pelvis and thorax take part in the fit.",
        "Leave out ids 6 and 7.",
        Run.fit_joints,
        instead=lambda run: ALL_JOINTS,
    ),
    _fit_as(
        "fit-needs-half",
        "A pose matches only if at least half of the joints do.",
        rule="M4",
        then=lambda fit, run: np.where(fit >= 0.5, fit, 0),
    ),
    Deviation(
        "jointless-person-takes-pose",
        "A person with no scored joint (only a pelvis, say) takes every pose of the group.",
        "Give a person with no scored joint a fit of 0: argmax takes 0/0 for the best.",
        Run.fit,
        then=_jointless_wins,
        rare_input="a person with no scored joint",
    ),
    _assigning(
        "last-person-wins-tie",
        "A pose that fits two people equally keeps the last.",
        instead=lambda run: _people_choose(run, _poses_choose(run, last_wins=True)),
    ),
    _assigning(
        "last-pose-wins-tie",
        "Of two poses that fit a person equally, the last wins.",
        instead=lambda run: _people_choose(run, _poses_choose(run)[::-1]),
    ),
    _assigning(
        "last-wins-ties",
        "The last person and the last pose win ties in fit.",
        instead=lambda run: _people_choose(run, _poses_choose(run, last_wins=True)[::-1]),
    ),
    _assigning(
        "confident-pose-wins-tie",
        "Of two poses that fit a person equally, the more confident wins.",
        instead=lambda run: _people_choose(
            run, (kept := _poses_choose(run))[np.argsort(-_confidence(run)[kept], kind="stable")]
        ),
    ),
    _assigning(
        "confident-pose-wins",
        "Of the poses that keep a person, the most confident wins, whatever its fit.",
        instead=lambda run: multi.best_for_each(run.pairs.person, _confidence(run), _poses_choose(run)),
    ),
    _assigning(
        "greedy-by-fit",
        "A pose that loses its best person falls back to the next.",
        instead=lambda run: _greedy(run, -run.fit),
    ),
    _assigning(
        "greedy-by-score",
        "Poses take the best free person in order of confidence, as in COCO.",
        instead=lambda run: _greedy(run, -_confidence(run), run.pairs.pose, -run.fit),
    ),
    _assigning(
        "greedy-in-file-order",
        "Poses take the best free person in file order.",
        instead=lambda run: _greedy(run, run.pairs.pose, -run.fit),
    ),
    _assigning(
        "people-take-free-poses",
        "People take the best free pose in file order.",
        instead=lambda run: _greedy(run, run.pairs.person, -run.fit),
    ),
    _assigning(
        "optimal-assignment",
        "Poses are assigned for the best sum of fits (Hungarian method).",
        instead=_optimal,
    ),
    _assigning(
        "people-choose-first",
        "People keep their best pose first, and then poses choose.",
        instead=lambda run: multi.best_for_each(run.pairs.pose, run.fit, _people_choose(run, _fitting(run))),
    ),
    _assigning("duplicates-allowed", "Several poses may match one person.", instead=_poses_choose),
    _assigning("paired-by-position", "The nth pose is compared with the nth person.", instead=_by_position),
    Deviation(
        "joints-matched-alone",
        "Each joint is matched on its own, whatever pose it belongs to.",
        _ASSIGN,
        Run.true,
        rule="M4",
        instead=_each_joint_alone,
    ),
    Deviation(
        "matched-pose-all-true",
        "Every annotated joint of a matched pose is true, however far off.",
        "A joint is true only if it is itself within the threshold.",
        Run.true,
        instead=lambda run: _for_matched_poses(run, run.annotated[run.pairs.person]),
    ),
    _ignoring(
        "unannotated-detections-ignored",
        "Predicting a joint that the matched person lacks costs nothing.",
        lambda run: _for_matched_poses(run, ~run.annotated[run.pairs.person]),
    ),
    _ignoring(
        "unmatched-poses-ignored",
        "An unmatched pose costs nothing.",
        lambda run: ~_for_matched_poses(run, np.ones_like(run.matches)),
    ),
    Deviation(
        "incomplete-pose-dropped",
        "One joint that is not predicted takes all points from the pose.",
        "Score the points that the pose has.",
        Run.pred,
        tasks=MULTI,
        rule="M5",
        then=lambda pred, run: np.where(np.isnan(pred).any(axis=(1, 2), keepdims=True), np.nan, pred),
        rare_input="a joint that is not predicted",
    ),
    _ignoring(
        "nonpositive-scores-dropped",
        "Points with a score <= 0 are dropped.",
        lambda run: run.groups.scores[:, run.order] <= 0,
        rare_input="a score of 0 or less",
    ),
    Deviation(
        "low-scores-dropped",
        "Points with a score <= {} are no detections.",
        "Keep every point: a low score only ranks it late.",
        Run.detected,
        then=lambda detected, run, cutoff: detected & ~(run.groups.scores[:, run.order] <= cutoff),
        parameter=Choice(0.1, (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.249, 0.25, 0.3, 0.4, 0.499, 0.5)),
    ),
    _ignoring(
        "nan-scores-dropped",
        "Points with a NaN score are dropped.",
        lambda run: np.isnan(run.groups.scores[:, run.order]),
        rare_input="a NaN score",
    ),
    Deviation(
        "pose-score",
        "Every point is ranked by its pose's mean score.",
        "Rank each point by its own score.",
        Run.scores,
        rule="M5",
        then=lambda scores, run: np.repeat(pose_scores(scores, run.predicted)[:, None], 16, axis=1),
    ),
    Deviation(
        "nan-truth-is-absent",
        "An annotated point with NaN coordinates is no positive.",
        "In a file, a joint is annotated when a point with its id exists.",
        Run.annotated,
        then=lambda annotated, run: annotated & is_present(run.gt),
    ),
    Deviation(
        "nan-prediction-is-absent",
        "A predicted point with NaN coordinates is no false positive.",
        "In a file, a joint is predicted when a point with its id exists.",
        Run.predicted,
        then=lambda predicted, run: predicted & is_present(run.pred),
    ),
]

"""Evaluating groups, by the toolkit's average precision."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import cast

import numpy as np

from conformance.scoring.breakdowns import Bin
from conformance.scoring.records import Metric, Result, Subset, WeightedTotal
from mpii_ref import APResult, multi
from mpii_ref.arrays import Ints
from mpii_ref.errors import Problem
from mpii_ref.geometry import THRESHOLD
from mpii_ref.inputs import Groups, take
from mpii_ref.joints import JOINT_NAMES, SCORED

AP = Metric("ap", "mAP", "evalMPII", THRESHOLD)


def evaluate_groups(groups: Groups, thresholds: Sequence[float], bins: list[Bin]) -> Iterator[Subset]:
    for chosen in bins:
        own = cast(Groups, take(groups, np.flatnonzero(chosen.members))) if chosen.by else groups
        results = {at: multi.average_precision(own, at) for at in thresholds}
        yield Subset(chosen, len(own.people_per_group), results, partial(_weighting, own, thresholds[0]))


def _weighting(groups: Groups, threshold: float) -> WeightedTotal:
    """Matching stays within a group, so taking one several times just repeats its ranked detections."""
    order, joint = multi.rank(groups.scores[:, SCORED]), np.arange(len(SCORED))[:, None]
    found = multi.true_detections(groups, threshold)[order, joint]
    detected = groups.predicted[:, SCORED][order, joint]
    group = np.repeat(np.arange(len(groups.poses_per_group)), groups.poses_per_group)[order]

    def total(weights: Ints) -> float:
        with_pose = np.repeat(weights * (groups.poses_per_group > 0), groups.people_per_group)  # M6
        positives = with_pose @ groups.annotated[:, SCORED]
        steps = detected * weights[group]
        hits = (found * steps).cumsum(axis=1)
        with np.errstate(invalid="ignore"):
            curves = multi.Curves(hits / steps.cumsum(axis=1), hits / positives[:, None], steps > 0)
        return float(multi.area(curves).mean())

    return total


def ap_problems(groups: Groups, threshold: float, result: Result) -> Iterator[Problem]:
    assert isinstance(result, APResult)
    if empty := np.count_nonzero(groups.poses_per_group == 0):
        true = multi.true_detections(groups, threshold)
        counting_all = multi.summarise(groups, true, groups.annotated[:, SCORED].sum(axis=0))
        yield Problem(
            "empty-groups",
            f"no pose in {empty:,} of {len(groups.poses_per_group):,} groups, whose people the toolkit "
            f"leaves out (M6). Counting them as missed gives mAP {counting_all.total:.2f}, not "
            f"{result.total:.2f}.",
        )
    if joints := [JOINT_NAMES[SCORED[place]] for place in np.flatnonzero(np.isnan(result.joints))]:
        yield Problem(
            "nan-column",
            f"NaN for {', '.join(joints)}: predicted, but annotated in no group that has a pose (M8). "
            "That makes the column and Total NaN too (M9).",
        )

"""Evaluating groups, by the toolkit's average precision."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

import numpy as np

from conformance.scoring.breakdowns import Bin
from conformance.scoring.records import Curve, Evaluation, Metric, Subset
from mpii_ref import APResult, multi
from mpii_ref.arrays import Bools, Ints
from mpii_ref.errors import Problem
from mpii_ref.geometry import THRESHOLD
from mpii_ref.inputs import Groups
from mpii_ref.joints import JOINT_NAMES, SCORED, named_columns


def evaluate_groups(
    groups: Groups, thresholds: Sequence[float], breakdowns: Mapping[str, list[Bin]]
) -> Evaluation:
    metric = Metric("ap", "mAP", "evalMPII", thresholds[0] if thresholds else THRESHOLD)
    result = multi.average_precision(groups, metric.threshold)
    true = cache(partial(multi.true_detections, groups))

    def subset(by: str, chosen: Bin, known: APResult | None = None) -> Subset:
        weighted = cache(lambda threshold: _weighted_curves(groups, true(threshold), chosen.members))
        once = np.ones(int(chosen.members.sum()), dtype=np.intp)

        def result_of(weights: Ints, threshold: float) -> APResult:
            joints = multi.area(weighted(threshold)(weights))
            return APResult(joints, named_columns(joints), float(joints.mean()), (), ())

        own = known or result_of(once, metric.threshold)
        at = {each: result_of(once, each).total for each in thresholds[1:]}
        return Subset(
            by,
            chosen.name,
            len(once),
            own,
            {metric.threshold: own.total, **at} if at else {},
            lambda weights: result_of(weights, metric.threshold).total,
        )

    return Evaluation(
        metric=metric,
        whole=subset("", Bin("", np.ones(len(groups.people_per_group), dtype=bool)), result),
        subsets=[subset(by, each) for by, bins in breakdowns.items() for each in bins],
        problems=[*_empty_groups(groups, metric.threshold, result), *_nan_columns(result)],
        curves=lambda: _curves(result),
    )


def _weighted_curves(groups: Groups, true: Bools, members: Bools) -> Callable[[Ints], multi.Curves]:
    """Matching stays within a group, so taking a member several times just repeats its ranked detections."""
    group_of_pose = np.repeat(np.arange(len(members)), groups.poses_per_group)
    poses = np.flatnonzero(members[group_of_pose])
    order, joint = poses[multi.rank(groups.scores[poses][:, SCORED])], np.arange(len(SCORED))[:, None]
    found, detected = true[order, joint], groups.predicted[:, SCORED][order, joint]
    group = group_of_pose[order]

    def curves(member_weights: Ints) -> multi.Curves:
        weights = np.zeros(len(members), dtype=np.intp)
        weights[members] = member_weights
        with_pose = np.repeat(weights * (groups.poses_per_group > 0), groups.people_per_group)  # M6
        positives = with_pose @ groups.annotated[:, SCORED]
        steps = detected * weights[group]
        hits = (found * steps).cumsum(axis=1)
        with np.errstate(invalid="ignore"):
            return multi.Curves(hits / steps.cumsum(axis=1), hits / positives[:, None], steps > 0)

    return curves


def _empty_groups(groups: Groups, threshold: float, result: APResult) -> Iterator[Problem]:
    if empty := np.count_nonzero(groups.poses_per_group == 0):
        true = multi.true_detections(groups, threshold)
        counting_all = multi.summarise(groups, true, groups.annotated[:, SCORED].sum(axis=0))
        yield Problem(
            "empty-groups",
            f"no pose in {empty:,} of {len(groups.poses_per_group):,} groups, whose people the toolkit "
            f"leaves out (M6). Counting them as missed gives mAP {counting_all.total:.2f}, not "
            f"{result.total:.2f}.",
        )


def _nan_columns(result: APResult) -> Iterator[Problem]:
    if joints := [
        JOINT_NAMES[joint] for joint, ap in zip(SCORED, result.joints, strict=True) if np.isnan(ap)
    ]:
        yield Problem(
            "nan-column",
            f"NaN for {', '.join(joints)}: predicted, but annotated in no group that has a pose (M8). "
            "That makes the column and Total NaN too (M9).",
        )


def _curves(result: APResult) -> Iterator[Curve]:
    for joint, recall, precision, ap in zip(
        SCORED, result.recall, result.precision, result.joints, strict=True
    ):
        yield Curve(JOINT_NAMES[joint], recall, precision, float(ap))

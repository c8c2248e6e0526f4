"""Evaluating groups, by the toolkit's average precision."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from conformance.scoring.records import By, Curve, Evaluation, Metric, Subset
from mpii_ref import APResult, multi
from mpii_ref.arrays import Bools, Ints
from mpii_ref.errors import Problem
from mpii_ref.geometry import THRESHOLD
from mpii_ref.inputs import Groups
from mpii_ref.joints import JOINT_NAMES, SCORED, named_columns


def evaluate_groups(
    groups: Groups, threshold: float | None, by: By | None, activities: NDArray[np.str_]
) -> Evaluation:
    metric = Metric("ap", "mAP", "evalMPII", THRESHOLD if threshold is None else threshold)
    result = multi.average_precision(groups, metric.threshold)
    weighted = cache(lambda: _weighted_curves(groups, multi.true_detections(groups, metric.threshold)))

    def subset(name: str) -> Subset:
        chosen = activities == name
        joints = multi.area(weighted()(chosen.astype(np.intp)))
        return Subset(
            name, int(chosen.sum()), APResult(joints, named_columns(joints), float(joints.mean()), (), ())
        )

    return Evaluation(
        metric=metric,
        count=len(groups.people_per_group),
        result=result,
        subsets=[subset(name) for name in np.unique(activities).tolist()] if by else [],
        problems=[*_empty_groups(groups, metric.threshold, result), *_nan_columns(result)],
        curves=lambda: _curves(result),
        weighted_total=lambda weights: float(multi.area(weighted()(weights)).mean()),
    )


def _weighted_curves(groups: Groups, true: Bools) -> Callable[[Ints], multi.Curves]:
    """Matching stays within a group, so taking a group several times just repeats its ranked detections."""
    order, joint = multi.rank(groups.scores[:, SCORED]), np.arange(len(SCORED))[:, None]
    found, detected = true[order, joint], groups.predicted[:, SCORED][order, joint]
    group = np.repeat(np.arange(len(groups.poses_per_group)), groups.poses_per_group)[order]

    def curves(weights: Ints) -> multi.Curves:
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

"""Evaluating groups, by the toolkit's average precision."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from conformance._scoring.choices import By
from conformance._scoring.records import Curve, Evaluation, Metric, Subset
from mpii_ref import APResult, _ap
from mpii_ref._arrays import Bools, Ints
from mpii_ref._geometry import THRESHOLD
from mpii_ref._inputs import Groups
from mpii_ref._io.messages import Caveat
from mpii_ref._joints import JOINT_NAMES, SCORED, named_columns


def evaluate_groups(
    groups: Groups, threshold: float | None, by: By | None, activities: NDArray[np.str_]
) -> Evaluation:
    metric = Metric("ap", "mAP", "evalMPII", THRESHOLD if threshold is None else threshold)
    true = _ap.true_detections(groups, metric.threshold)
    result = _ap.summarise(groups, true, _ap.count_positives(groups.annotated, groups)[SCORED])
    weighted = _weighted_curves(groups, true)

    def subset(name: str) -> Subset:
        chosen = activities == name
        joints = _ap.area(weighted(chosen.astype(np.intp)))
        return Subset(
            name, int(chosen.sum()), APResult(joints, named_columns(joints), float(joints.mean()), (), ())
        )

    return Evaluation(
        metric=metric,
        count=len(groups.people_per_group),
        result=result,
        subsets=[subset(name) for name in np.unique(activities).tolist()] if by else [],
        caveats=[*_empty_groups(groups, true, result), *_nan_columns(result)],
        curves=lambda: _curves(result),
        weighted_total=lambda weights: float(_ap.area(weighted(weights)).mean()),
    )


def _weighted_curves(groups: Groups, true: Bools) -> Callable[[Ints], _ap.Curves]:
    """Matching stays within a group, so taking a group several times just repeats its ranked detections."""
    order, joint = _ap.rank(groups.scores[:, SCORED]), np.arange(len(SCORED))[:, None]
    found, detected = true[order, joint], groups.predicted[:, SCORED][order, joint]
    group = np.repeat(np.arange(len(groups.poses_per_group)), groups.poses_per_group)[order]

    def curves(weights: Ints) -> _ap.Curves:
        with_pose = np.repeat(weights * (groups.poses_per_group > 0), groups.people_per_group)  # M6
        positives = with_pose @ groups.annotated[:, SCORED]
        steps = detected * weights[group]
        hits = (found * steps).cumsum(axis=1)
        with np.errstate(invalid="ignore"):
            return _ap.Curves(hits / steps.cumsum(axis=1), hits / positives[:, None], steps > 0)

    return curves


def _empty_groups(groups: Groups, true: Bools, result: APResult) -> Iterator[Caveat]:
    if empty := np.count_nonzero(groups.poses_per_group == 0):
        counting_all = _ap.summarise(groups, true, groups.annotated[:, SCORED].sum(axis=0))
        yield Caveat(
            "empty-groups",
            f"no pose in {empty:,} of {len(groups.poses_per_group):,} groups, whose people the toolkit "
            f"leaves out (M6). Counting them as missed gives mAP {counting_all.total:.2f}, not "
            f"{result.total:.2f}.",
        )


def _nan_columns(result: APResult) -> Iterator[Caveat]:
    if joints := [
        JOINT_NAMES[joint] for joint, ap in zip(SCORED, result.joints, strict=True) if np.isnan(ap)
    ]:
        yield Caveat(
            "nan-column",
            f"NaN for {', '.join(joints)}: predicted, but annotated in no group that has a pose (M8). "
            "That makes the column and Total NaN too (M9).",
        )


def _curves(result: APResult) -> Iterator[Curve]:
    for joint, recall, precision, ap in zip(
        SCORED, result.recall, result.precision, result.joints, strict=True
    ):
        yield Curve(JOINT_NAMES[joint], recall, precision, float(ap))

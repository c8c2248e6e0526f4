"""Experiments on the public files that take more than one deviation: the input itself is changed."""

from dataclasses import replace

import numpy as np

from conformance.answers import TOTAL
from conformance.deviations import CATALOGUE, ConcreteDeviation, Run, run_with
from conformance.impact import stored_costs
from mpii_ref import pcp, pcpm
from mpii_ref.geometry import SC_BIAS
from mpii_ref.inputs import Groups, Task
from mpii_ref.joints import HEAD_TOP, UPPER_NECK
from mpii_ref.papers import length
from tools.costs.public_files import PublicFiles, Variables

Results = dict[str, float]
SEGMENT_SHARE, SEGMENT_TOLERANCE = 0.8, 0.001


def run_experiments(public: dict[Task, PublicFiles], separated: Variables | None) -> dict[str, Results]:
    single, groups = public["single"], public["multi"].data.scored[0]
    assert isinstance(groups, Groups)
    return {
        "confident_half": _confident_half(groups),
        "nan_for_unannotated": _nan_for_unannotated(groups),
        "segment_gain": _segment_gain(single),
        "segment_share": _segment_share(single),
        "parts": _parts(single),
        "extra_rectangle": _extra_rectangle(single.variables),
        "separated_only": _separated_only(separated)
        if separated
        else stored_costs().experiments["separated_only"],
    }


def _only(deviation_id: str) -> list[ConcreteDeviation]:
    return [CATALOGUE[deviation_id].example()]


def _confident_half(groups: Groups) -> Results:
    """Delete all poses of the half of the groups whose points have the lower mean score."""
    count = len(groups.poses_per_group)
    group = np.repeat(np.arange(count), groups.poses_per_group)
    summed = np.bincount(group, groups.scores.sum(axis=1, where=groups.predicted), count)
    confidence = summed / np.bincount(group, groups.predicted.sum(axis=1), count)
    kept = confidence > np.median(confidence)
    poses = kept[group]
    pruned = replace(
        groups,
        poses_per_group=groups.poses_per_group * kept,
        pred=groups.pred[poses],
        predicted=groups.predicted[poses],
        scores=groups.scores[poses],
    )
    official, counted = _totals("empty-groups-counted", pruned)
    return {"emptied": int((~kept).sum()), "official": official, "counted": counted}


def _nan_for_unannotated(groups: Groups) -> Results:
    """Write every unannotated joint as a point with NaN coordinates."""
    padded = replace(groups, annotated=np.ones_like(groups.annotated))
    official, absent = _totals("nan-truth-is-absent", padded)
    return {"official": official, "absent": absent}


def _totals(deviation: str, groups: Groups) -> list[float]:
    """The official Total, and the deviating one."""
    runs = (run_with("multi", each, Run(scored=groups)) for each in ([], _only(deviation)))
    return [float(run.values[TOTAL]) for run in runs]


def _segment_gain(single: PublicFiles) -> Results:
    gains = [row.deviating - row.official for row in single.data.ranking(*_only("head-segment"))]
    return {"files": len(gains), "least": min(gains), "most": max(gains)}


def _segment_share(single: PublicFiles) -> Results:
    people = single.data.scored[0]
    share = length(people.gt[:, UPPER_NECK], people.gt[:, HEAD_TOP]) / (people.head_size / SC_BIAS)
    near = np.abs(share - SEGMENT_SHARE) <= SEGMENT_TOLERANCE
    return {
        "share": SEGMENT_SHARE,
        "tolerance": SEGMENT_TOLERANCE,
        "people": int((~np.isnan(share)).sum()),
        "near": int(near.sum()),
    }


def _parts(single: PublicFiles) -> Results:
    people = single.data.scored[0]
    return {metric.__name__: metric(people.gt, people.pred).total for metric in (pcp, pcpm)}


def _extra_rectangle(variables: Variables) -> Results:
    """Repeat the rectangle of the middle entry."""
    pred = variables["pred"].copy()
    middle = pred.size // 2
    pred["annorect"][0, middle] = np.tile(pred["annorect"][0, middle], 2)
    run = run_with("single", (), Run(files=variables | {"pred": pred}))
    return {"entry": middle + 1, "entries": pred.size, "official": float(run.values[TOTAL])}


def _separated_only(separated: Variables) -> Results:
    run = run_with("single", (), Run(files=separated))
    return {"people": len(run.gt), "official": float(run.values[TOTAL])}

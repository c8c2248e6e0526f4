"""Other ways from the counts to columns, Total and UBody (C6, S5, S6, M9)."""

from functools import partial

import numpy as np

from conformance.answers import SLOTS
from conformance.deviations.pipeline import ALL_JOINTS, Pooling, Run
from conformance.deviations.record import MULTI, SINGLE, Deviation, Joints
from mpii_ref import multi, single
from mpii_ref.arrays import Floats, is_present
from mpii_ref.joints import COLUMN_PLACES, COLUMNS, HEAD_TOP, SCORED, UPPER_BODY, UPPER_NECK, column_means

_POOL = "Divide all correct joints by all counted joints, over the 14 scored types."
_FOURTEEN = "Take Total over ids 0-5 and 8-15: all but pelvis (6) and thorax (7)."
# Legs, wrists and elbows: those that the stacked hourglass monitors in training.
_HOURGLASS_JOINTS = (0, 1, 2, 3, 4, 5, 10, 11, 14, 15)


def _mean_of_known(values: Floats, axis: int = -1) -> Floats:
    known = ~np.isnan(values)
    mean: Floats = values.sum(axis=axis, where=known) / known.sum(axis=axis)
    return mean


def _joint_rates(run: Run) -> Floats:
    return run.rates(run.counts.tally)[:, run.total_joints]


def _person_rates(run: Run) -> Floats:
    steps = np.arange(len(run.counts.tally.correct))[:, None, None]
    correct = (run.counts.first[:, run.total_joints] <= steps).sum(axis=2)
    rates: Floats = 100 * correct / single.is_counted(run.distance)[:, run.total_joints].sum(axis=1)
    return rates


def _weighted_by_annotation(run: Run) -> Floats:
    weights = is_present(run.gt)[:, run.total_joints].sum(axis=0)
    weighted: Floats = (_joint_rates(run) * (weights / weights.sum())).sum(axis=1, where=weights > 0)
    return weighted if weights.any() else weighted * np.nan


def _nan_if_a_joint_is(pooling: Pooling, _: Run) -> Pooling:
    return lambda run: pooling(run) + 0 * _joint_rates(run).sum(axis=1)


def _total_as(id_: str, says: str, pooling: Pooling, rare_input: str = "") -> Deviation:
    return Deviation(id_, says, _POOL, Run.pooling, instead=lambda run: pooling, rare_input=rare_input)


def _total_over(id_: str, says: str, joints: list[int]) -> Deviation:
    return Deviation(id_, says, _FOURTEEN, Run.total_joints, instead=lambda run: joints)


def _empty_joint_as(id_: str, what: str, value: float) -> Deviation:
    return Deviation(
        id_,
        f"A joint type that nobody has {what}.",
        "Report NaN for it and its column. Take Total from the counts, not the rates, or it becomes NaN too.",
        Run.rates,
        instead=lambda run: lambda tally: np.where(tally.counted > 0, single.rates(tally), value),
        rare_input="a joint type that nobody has",
    )


def _head_as(id_: str, name: str, joint: int) -> Deviation:
    def alone(columns: Floats, run: Run) -> Floats:
        return np.concatenate([[run.joints[SCORED.index(joint)]], columns[1:]])

    fix = "Average head top (9) and upper neck (8)."
    return Deviation(id_, f"Head is the {name} alone.", fix, Run.columns, then=alone)


_columns_as = partial(Deviation, fix="Take the plain mean of the column's two joints.", stage=Run.columns)
_upper_body_as = partial(Deviation, fix="Pool ids 10-15 only.", stage=Run.upper_body)
_map_as = partial(
    Deviation, fix="Take the plain mean of the 14 APs.", stage=Run.total, tasks=MULTI, rule="M9"
)


def _pooled_columns(run: Run) -> Floats:
    correct, counted = (each.astype(float) for each in run.counts.tally)
    return 100 * column_means(correct[0, SCORED]) / column_means(counted[SCORED])


def _all_detections_pooled(run: Run) -> float:
    true, detected = (each[:, run.total_joints].reshape(-1, 1) for each in (run.true, run.detected))
    scores = run.scores[:, run.total_joints].reshape(-1, 1)
    positives = run.positives[run.total_joints].sum(keepdims=True)
    return float(
        multi.area(multi.precision_recall(true & detected, detected, multi.rank(scores), positives))[0]
    )


def _with_nose(values: Floats, run: Run) -> Floats:
    values = values.copy()
    for output, joints in (("total", run.total_joints), ("head", list(COLUMNS["head"]))):
        known = np.count_nonzero(~np.isnan(run.ap[joints]))
        values[SLOTS[output]] *= known / (known + 1)
    return values


def _listed_by_id(values: Floats, run: Run) -> Floats:
    values = values.copy()
    values[SLOTS["joints"]] = values[SLOTS["joints"]][np.argsort(SCORED)]
    return values


DEVIATIONS = [
    _total_as(
        "total-mean-of-joints",
        "Total is the mean of the joints' rates, not pooled.",
        lambda run: _joint_rates(run).mean(axis=1),
    ),
    # These skip a joint that nobody has, whatever marks it in the columns.
    _total_as(
        "total-mean-of-known-joints",
        "Total is the mean of the joints' rates, skipping NaN, not pooled.",
        lambda run: _mean_of_known(single.rates(run.counts.tally)[:, run.total_joints]),
    ),
    _total_as(
        "total-mean-of-known-columns",
        "Total is the mean of the columns, skipping NaN, not pooled.",
        lambda run: _mean_of_known(column_means(single.rates(run.counts.tally).T[SCORED]), axis=0),
    ),
    _total_as(
        "total-mean-of-people",
        "Total is the mean of the people's rates, not pooled.",
        lambda run: _mean_of_known(_person_rates(run)),
    ),
    _total_as(
        "total-weighted-by-annotation",
        "Total weighs each joint's rate by how many are annotated, including those that were left out.",
        _weighted_by_annotation,
        rare_input="a head box that is NaN or of size zero",
    ),
    Deviation(
        "total-nan-if-a-joint-is",
        "A joint type that nobody has makes Total NaN.",
        "Pool the counts, not the rates: NaN times a weight of 0 is still NaN.",
        Run.pooling,
        then=_nan_if_a_joint_is,
        rare_input="a joint type that nobody has",
    ),
    _total_over("total-with-pelvis-and-thorax", "Total includes pelvis and thorax.", ALL_JOINTS),
    _total_over("total-without-head", "Total leaves out upper neck and head top.", SCORED[:12]),
    _total_over(
        "total-without-neck",
        "Total leaves out the upper neck.",
        [joint for joint in SCORED if joint != UPPER_NECK],
    ),
    _total_over(
        "total-of-first-fourteen",
        "Total is over ids 0-13, so with pelvis and thorax and without the left elbow and wrist.",
        ALL_JOINTS[:14],
    ),
    Deviation(
        "total-of-some-joints",
        "Total is over the joints {} only.",
        _FOURTEEN,
        Run.total_joints,
        instead=lambda run, joints: list(joints),
        parameter=Joints(_HOURGLASS_JOINTS),
    ),
    _empty_joint_as("empty-joint-100", "scores 100", 100),
    _empty_joint_as("empty-joint-zero", "scores 0", 0),
    _empty_joint_as("empty-joint-minus-100", "enters its column as -100", -100),
    _head_as("head-top-only", "head top", HEAD_TOP),
    _head_as("neck-only", "upper neck", UPPER_NECK),
    _columns_as(
        "columns-pooled", "A column pools its left and right joints.", tasks=SINGLE, instead=_pooled_columns
    ),
    _columns_as(
        "columns-skip-nan",
        "A column with one NaN joint is the other joint.",
        instead=lambda run: _mean_of_known(run.joints[COLUMN_PLACES], axis=0),
        rare_input="a joint type that nobody has",
    ),
    Deviation(
        "elbow-and-wrist-swapped",
        "The Elbow and Wrist columns are exchanged.",
        "The elbows are ids 11 and 14, and the wrists 10 and 15.",
        Run.columns,
        then=lambda columns, run: columns[[0, 1, 3, 2, 4, 5, 6]],
    ),
    Deviation(
        "joints-in-id-order",
        "The 14 joints are listed by id, not in scored order.",
        "List ids 0-5, 10-15, then 8 and 9.",
        Run.values,
        then=_listed_by_id,
    ),
    Deviation(
        "joints-mirrored",
        "Left and right are exchanged in the list of joints.",
        "Ids 0-2 and 10-12 are the person's right side.",
        Run.joints,
        then=lambda joints, run: joints[[5, 4, 3, 2, 1, 0, 11, 10, 9, 8, 7, 6, 12, 13]],
    ),
    _upper_body_as(
        "upper-body-mean-of-joints",
        "UBody is the mean of six rates, not pooled.",
        instead=lambda run: run.rates(run.counts.tally)[0, UPPER_BODY].mean(),
    ),
    _upper_body_as(
        "upper-body-with-head",
        "UBody includes upper neck and head top.",
        instead=lambda run: single.pool(run.counts.tally, [UPPER_NECK, HEAD_TOP, *UPPER_BODY])[0],
    ),
    _map_as(
        "map-skips-nan",
        "Total skips a joint whose AP is NaN.",
        instead=lambda run: _mean_of_known(run.ap[run.total_joints]),
        rare_input="a joint type that nobody has",
    ),
    _map_as(
        "map-weighted",
        "Total weighs each joint's AP by its positives.",
        instead=lambda run: (
            run.ap[run.total_joints] @ run.positives[run.total_joints] / run.positives[run.total_joints].sum()
        ),
    ),
    _map_as(
        "map-of-pooled-joints",
        "Total is one AP over the detections of all joints.",
        instead=_all_detections_pooled,
    ),
    Deviation(
        "map-counts-a-nose",
        "Total and Head count a 15th joint, a nose that MPII lacks, with AP 0.",
        "Leave the nose out: Total is the mean of the 14 APs, and Head that of upper neck and head top.",
        Run.values,
        tasks=MULTI,
        rule="M9",
        then=_with_nose,
    ),
]

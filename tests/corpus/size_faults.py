"""Evaluators that are right on a few rows, and wrong on many. None uses the catalogue of deviations.

A fault of rows takes `total`, which scores the rows at some indices, and the number of rows.
"""

import numpy as np

import mpii_ref
from mpii_ref.joints import SCORED


def single(fault):
    def evaluator(gt, pred, head_box):
        def total(rows, pred_rows=None, head_rows=None):
            pred_rows, head_rows = (rows if each is None else each for each in (pred_rows, head_rows))
            return mpii_ref.pckh(gt[rows], pred[pred_rows], mpii_ref.head_size(head_box[head_rows])).total

        return fault(total, np.arange(len(gt)))

    return evaluator


def multi(fault):
    def evaluator(groups):
        def total(rows, pred_rows=None):
            pairs = zip(rows, rows if pred_rows is None else pred_rows, strict=True)
            return mean_ap({**groups[row], "pred": groups[other]["pred"]} for row, other in pairs)

        return fault(total, np.arange(len(groups)))

    return evaluator


def mean_ap(groups):
    return mpii_ref.average_precision(list(groups)).total


def batches(rows, size):
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def first(count):
    return lambda total, rows: total(rows[:count])


def last(count):
    return lambda total, rows: total(rows[-count:])


def mean_of_batches(size):
    return lambda total, rows: np.mean([total(batch) for batch in batches(rows, size)])


def weighted_batches(size):
    """Each batch counts by its rows, as in an AverageMeter."""
    return lambda total, rows: sum(total(batch) * len(batch) for batch in batches(rows, size)) / len(rows)


def last_batch_only(size):
    return lambda total, rows: total(batches(rows, size)[-1])


def last_batch_dropped(size):
    return lambda total, rows: total(rows[: len(rows) // size * size or None])


def lone_row_dropped(size):
    return lambda total, rows: total(rows[:-1] if len(rows) % size == 1 and len(rows) > 1 else rows)


def padded(size):
    """With the first rows again, as a distributed sampler does."""
    return lambda total, rows: total(
        np.resize(rows, -(-len(rows) // size) * size) if len(rows) > size else rows
    )


def ids_sorted_as_text(total, rows):
    return total(rows, np.array(sorted(rows, key=lambda row: f"{row:02}")))


def index_restarting(size):
    return lambda total, rows: total(rows, rows % size)


def head_index_restarting(size):
    return lambda total, rows: total(rows, rows, rows % size)


def counters(dtype, axis=0):
    """Counts are kept in `dtype`, for each joint type or, with no axis, for all together."""

    @np.errstate(all="ignore")
    def evaluator(gt, pred, head_box):
        error = np.linalg.norm(np.where(np.isnan(pred), np.inf, pred) - gt, axis=-1)
        distance = (error / mpii_ref.head_size(head_box)[:, None])[:, SCORED]
        right, seen = (
            marks.cumsum(axis, dtype=dtype)[-1] for marks in (distance <= 0.5, ~np.isnan(distance))
        )
        return 100 * right.sum(dtype=float) / seen.sum(dtype=float)

    return evaluator


def true_counts_in(dtype):
    """AP whose running count of true detections is kept in `dtype`."""

    def evaluator(groups):
        result, areas = mpii_ref.average_precision(groups), []
        for precision, recall in zip(result.precision, result.recall, strict=True):
            gain = np.diff(recall, prepend=0)
            found = (gain > 0).cumsum(dtype=dtype).astype(float)
            envelope = np.maximum.accumulate((found / np.arange(1, len(precision) + 1))[::-1])[::-1]
            areas.append(np.diff(found, prepend=0) @ envelope * gain.max())
        return np.mean(areas)

    return evaluator


def cap_on_people(count):
    return lambda groups: mean_ap(
        {**g, "gt": g["gt"][:count], "head_box": g["head_box"][:count]} for g in groups
    )


def cap_on_poses(count, by_score=False):
    def kept(poses):
        confidence = np.nan_to_num(poses[..., 2]).mean(axis=1)
        return poses[np.sort(np.argsort(-confidence)[:count])] if by_score else poses[:count]

    return lambda groups: mean_ap({**group, "pred": kept(group["pred"])} for group in groups)


def cap_on_detections(count):
    """Of each joint type, a group keeps its most confident."""

    def kept(poses):
        rank = np.argsort(np.argsort(-poses[..., 2], axis=0), axis=0)
        return np.where(rank[..., None] < count, poses, np.nan)

    return lambda groups: mean_ap({**group, "pred": kept(group["pred"])} for group in groups)


def cap_on_all_detections(count):
    """Of each joint type, only the most confident of all groups are kept."""

    def evaluator(groups):
        least = np.sort(np.nan_to_num(np.concatenate([each["pred"][..., 2] for each in groups])), axis=0)[
            -count
        ]
        kept = (np.where((each["pred"][..., 2] >= least)[..., None], each["pred"], np.nan) for each in groups)
        return mean_ap({**each, "pred": pred} for each, pred in zip(groups, kept, strict=True))

    return evaluator

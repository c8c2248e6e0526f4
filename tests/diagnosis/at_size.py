"""Evaluators that are wrong only at a benchmark's size, or that resemble another mistake on small cases."""

import numpy as np

import mpii_ref

SCORED = [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15, 8, 9]


def pckh(gt, pred, head_box, rows=slice(None), threshold=0.5):
    return mpii_ref.pckh(gt[rows], pred[rows], mpii_ref.head_size(head_box[rows]), threshold)


def mean_ap(groups):
    return mpii_ref.average_precision(groups).total


def hits_and_counted(gt, pred, head_box, joints=SCORED):
    error = np.linalg.norm(np.nan_to_num(pred, nan=np.inf, posinf=np.inf, neginf=-np.inf) - gt, axis=2)
    distance = error[:, joints] / mpii_ref.head_size(head_box)[:, None]
    return distance <= 0.5, ~np.isnan(distance)


def of_rows(choose):
    return lambda gt, pred, box: pckh(gt, pred, box, choose(np.arange(len(gt)))).total


def counting_in(kind):
    def evaluator(gt, pred, box):
        hits, counted = (
            each.sum(axis=0, dtype=kind).sum(dtype=float) for each in hits_and_counted(gt, pred, box)
        )
        return 100 * hits / counted

    return evaluator


def batch_mean(size, weighted=False):
    def evaluator(gt, pred, box):
        batches = np.split(np.arange(len(gt)), range(size, len(gt), size))
        totals = [pckh(gt, pred, box, rows).total for rows in batches]
        return np.average(totals, weights=list(map(len, batches)) if weighted else None)

    return evaluator


def each_group(change):
    return lambda groups: mean_ap([group | change(group) for group in groups])


def first_poses(count):
    return each_group(lambda group: {"pred": group["pred"][:count]})


def first_people(count):
    return each_group(lambda group: {name: group[name][:count] for name in ("gt", "head_box")})


def scores_as_text(decimals):
    return each_group(
        lambda group: {"pred": np.dstack([group["pred"][..., :2], group["pred"][..., 2].round(decimals)])}
    )


def sampled_ap(points):
    def evaluator(groups):
        result, levels = mpii_ref.average_precision(groups), np.linspace(0, 100, points)[:, None]
        aps = [
            np.where(recall >= levels - 1e-10, precision, 0).max(axis=1, initial=0).mean()
            for precision, recall in zip(result.precision, result.recall, strict=True)
        ]
        return np.mean(aps) + 0 * result.total

    return evaluator


def sorted_as_text(gt, pred, box):
    return pckh(gt, pred[sorted(range(len(gt)), key=str)], box).total


def restarting_index(gt, pred, box):
    rows = np.arange(len(gt)) % 48
    return pckh(gt[rows], pred, box[rows]).total


def legs_and_arms(gt, pred, box):
    hits, counted = hits_and_counted(gt, pred, box, [0, 1, 2, 3, 4, 5, 10, 11, 14, 15])
    return 100 * np.mean(hits.sum(axis=0) / counted.sum(axis=0))


def no_factor_and(at):
    def evaluator(gt, pred, box):
        result = pckh(gt, pred, box / 0.6)
        return {"total": result.total, "at": {0.1: at(result.curve)}}

    return evaluator

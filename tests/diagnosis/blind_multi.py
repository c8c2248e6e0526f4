"""Right and wrong evaluators of multi-person average precision.

Model-written, from the rules alone, without sight of the cases or the catalogue.
"""

import math

import numpy as np

IDS = [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15, 8, 9]
# Positions in IDS, not joint ids.
PAIRS = {
    "head": [12, 13],
    "shoulder": [8, 9],
    "elbow": [7, 10],
    "wrist": [6, 11],
    "hip": [2, 3],
    "knee": [1, 4],
    "ankle": [0, 5],
}
_MEMORY = {}


def _length(dx, dy):
    long, short = np.maximum(np.abs(dx), np.abs(dy)), np.minimum(np.abs(dx), np.abs(dy))
    ratio = np.where((long == 0) | np.isinf(long), 0.0, short / long)
    return long * np.sqrt(1 + ratio * ratio)


class _Scene:
    """One group: distances and hits as (pose, person, joint), and who has which joint."""

    def __init__(self, group, length=_length):
        gt = np.asarray(group["gt"], float).reshape(-1, 16, 2)[:, IDS]
        pred = np.asarray(group["pred"], float).reshape(-1, 16, 3)[:, IDS]
        box = np.asarray(group["head_box"], float).reshape(-1, 4)
        with np.errstate(all="ignore"):
            size = 0.6 * length(box[:, 2] - box[:, 0], box[:, 3] - box[:, 1])
            delta = pred[:, None, :, :2] - gt[None]
            self.dist = length(delta[..., 0], delta[..., 1]) / size[None, :, None]
        self.hit = self.dist <= 0.5
        self.labelled = ~np.isnan(gt).any(2)
        self.present = ~np.isnan(pred[..., :2]).any(2)
        self.score = pred[..., 2]


def _fit(scene):
    return scene.hit.sum(2) / np.maximum(scene.labelled.sum(1), 1)


def _assign(fit):
    """The person of each pose, or -1."""
    owner = np.full(len(fit), -1)
    if fit.size:
        choice, best = fit.argmax(1), fit.max(1)
        for person in set(choice[best > 0].tolist()):
            owner[np.where(choice == person, best, 0).argmax()] = person
    return owner


def _label(scene, owner=None):
    """Scores, truth and presence per pose, and positives per joint type."""
    owner = _assign(_fit(scene)) if owner is None else owner
    true = np.zeros(scene.present.shape, bool)
    poses = np.flatnonzero(owner >= 0)
    true[poses] = scene.hit[poses, owner[poses]]
    return scene.score, true, scene.present, scene.labelled.sum(0) * (len(owner) > 0)


def _records(groups):
    return [_label(_Scene(group)) for group in groups]


def _rank(score):
    return np.lexsort((-np.where(np.isnan(score), 0.0, score), ~np.isnan(score)))


def _envelope(precision):
    return np.maximum.accumulate(precision[::-1])[::-1]


def _precision(true):
    return true.cumsum() / np.arange(1, len(true) + 1)


def _area(true, positives):
    return 100 * _envelope(_precision(true))[true].sum() / positives


def _aps(records, rank=_rank, area=_area):
    aps = np.zeros(14)
    if records:
        score, true, present = (np.concatenate([record[k] for record in records]) for k in range(3))
        positives = sum(record[3] for record in records)
        for j in np.flatnonzero(present.any(0)):
            ranked = true[present[:, j], j][rank(score[present[:, j], j])]
            aps[j] = area(ranked, positives[j]) if positives[j] else np.nan
    return aps


def _total(aps):
    return float(aps.mean())


def _report(aps):
    columns = {name: float(aps[pair].mean()) for name, pair in PAIRS.items()}
    return {"total": _total(aps), "joints": aps, "columns": columns}


def _confidence(pred):
    score = pred[..., 2]
    finite = np.isfinite(score)
    return np.where(finite, score, 0).sum(1) / np.maximum(finite.sum(1), 1)


def _assign_by_loops(scene):
    counts, holders = scene.labelled.sum(1).tolist(), {}
    for pose, row in enumerate(scene.hit.sum(2).tolist()):
        fits = [good / count if count else 0 for good, count in zip(row, counts, strict=True)]
        best = max(fits, default=0)
        if best > 0 and best > holders.get(fits.index(best), (0, 0))[0]:
            holders[fits.index(best)] = (best, pose)
    owner = np.full(len(scene.hit), -1)
    for person, (_, pose) in holders.items():
        owner[pose] = person
    return owner


def right_vectorised(groups):
    """No mistake: array arithmetic that returns every output."""
    return _report(_aps(_records(groups)))


def right_loops_and_lists(groups):
    """No mistake: matching by loops and ranking by Python's stable sort, Total only."""

    def rank(score):
        keys = [(0, 0.0) if math.isnan(s) else (1, -s) for s in score.tolist()]
        return sorted(range(len(keys)), key=keys.__getitem__)

    return _total(_aps([_label(s, _assign_by_loops(s)) for s in map(_Scene, groups)], rank))


def right_recall_steps(groups):
    """No mistake: area summed over steps of recall, rounded to two decimals at the very end."""

    def area(true, positives):
        return 100 * np.dot(np.diff(true.cumsum() / positives, prepend=0), _envelope(_precision(true)))

    aps = _aps(_records(groups), area=area)
    return {"total": round(_total(aps), 2), "joints": aps.round(2).tolist()}


right_recall_steps.decimals = 2


def right_backward_sweep(groups):
    """No mistake: one sweep from the weakest detection upward, with a float32 result."""

    def area(true, positives):
        found, best, total = int(true.sum()), 0.0, 0.0
        for place in np.flatnonzero(true)[::-1].tolist():
            best = max(best, found / (place + 1))
            total, found = total + best, found - 1
        return 100 * total / positives

    return np.float32(_total(_aps(_records(groups), area=area)))


right_backward_sweep.decimals = 4


def wrong_keeps_top_detections(groups):
    """Only the 3,000 most confident detections of each joint type are ranked."""
    return _report(_aps(_records(groups), rank=lambda score: _rank(score)[:3000]))


def wrong_mean_over_chunks(groups):
    """AP is computed for chunks of 400 groups and averaged, weighted by the number of groups."""
    records = _records(groups)
    chunks = [records[k : k + 400] for k in range(0, len(records), 400)] or [[]]
    return _total(np.average([_aps(c) for c in chunks], axis=0, weights=[len(c) or 1 for c in chunks]))


def wrong_pose_budget(groups):
    """Only a group's 30 poses of highest mean score are kept, in their own order."""
    kept = [{**g, "pred": g["pred"][np.sort(_rank(_confidence(g["pred"]))[:30])]} for g in groups]
    return _report(_aps(_records(kept)))


def wrong_people_padded_to_twelve(groups):
    """Ground truth is packed into twelve slots per group, and further people vanish."""
    return _total(_aps(_records([{**g, "gt": g["gt"][:12], "head_box": g["head_box"][:12]} for g in groups])))


def wrong_worker_order_breaks_ties(groups):
    """Batches of 64 groups go in turn to four workers and are pooled worker by worker, reordering ties."""
    records = _records(groups)
    aps = _aps([records[k] for k in sorted(range(len(records)), key=lambda k: k // 64 % 4)])
    return {"total": _total(aps), "joints": aps}


def wrong_half_precision_true_count(groups):
    """The running count of true detections is float16, so it stops growing at 2,048."""

    def area(true, positives):
        found = np.minimum(true.cumsum(), 2048)
        return (
            100
            * np.dot(np.diff(found, prepend=0), _envelope(found / np.arange(1, len(true) + 1)))
            / positives
        )

    return round(_total(_aps(_records(groups), area=area)), 2)


wrong_half_precision_true_count.decimals = 2


def wrong_loser_takes_free_person(groups):
    """A pose that lost its best person is given the best-fitting person who is still free."""

    def match(scene):
        fit = _fit(scene)
        owner = _assign(fit)
        for pose in np.flatnonzero(owner < 0):
            fit[:, owner[owner >= 0]] = 0
            if fit[pose].any():
                owner[pose] = fit[pose].argmax()
        return owner

    return _report(_aps([_label(s, match(s)) for s in map(_Scene, groups)]))


def wrong_fit_by_overlap(groups):
    """The fit is divided by the joints that are annotated or predicted, not by the annotated ones."""

    def fit(s):
        return s.hit.sum(2) / np.maximum((s.present[:, None] | s.labelled[None]).sum(2), 1)

    return _total(_aps([_label(s, _assign(fit(s))) for s in map(_Scene, groups)]))


def wrong_nearest_breaks_fit_ties(groups):
    """Equal fits are settled by the smaller mean distance of the matching joints, not by order."""

    def fit(s):
        return _fit(s) - 1e-6 * np.where(s.hit, s.dist, 0).sum(2) / np.maximum(s.hit.sum(2), 1)

    return _report(_aps([_label(s, _assign(fit(s))) for s in map(_Scene, groups)]))


def wrong_unlabelled_ignored_and_empty_counted(groups):
    """Joints that a matched person lacks are ignored, and groups without poses add their positives."""
    records = []
    for scene in map(_Scene, groups):
        owner = _assign(_fit(scene))
        scene.present[owner >= 0] &= scene.labelled[owner[owner >= 0]]
        records.append((*_label(scene, owner)[:3], scene.labelled.sum(0)))
    return _report(_aps(records))


def wrong_sigmoid_scores(groups):
    """Scores go through a float32 sigmoid, which ties large scores and close ones."""

    def rank(score):
        with np.errstate(all="ignore"):
            return _rank((1 / (1 + np.exp(-score))).astype(np.float32))

    return _total(_aps(_records(groups), rank))


def wrong_envelope_of_one_step(groups):
    """Precision is raised only to that of the next detection, not to the best of all later ones."""

    def area(true, positives):
        precision = _precision(true)
        return 100 * np.maximum(precision, np.append(precision[1:], 0))[true].sum() / positives

    aps = _aps(_records(groups), area=area)
    return {"total": _total(aps), "columns": _report(aps)["columns"]}


def wrong_recall_grid_and_nanmean(groups):
    """Precision is sampled at 1,001 recall levels, and Total leaves NaN joint types out."""

    def area(true, positives):
        places = np.searchsorted(true.cumsum() / positives, np.linspace(0, 1, 1001))
        return 100 * np.append(_envelope(_precision(true)), 0)[places].mean()

    aps = _aps(_records(groups), area=area)
    return math.nan if np.isnan(aps).all() else float(np.nanmean(aps))


def wrong_positives_cached_by_truth(groups):
    """Positives survive from the previous call while the ground truth is the same, whatever is predicted."""
    records, key = _records(groups), [group["gt"].tobytes() for group in groups]
    if _MEMORY.get("truth") != key:
        _MEMORY.update(truth=key, positives=[record[3] for record in records])
    return _total(_aps([(*r[:3], n) for r, n in zip(records, _MEMORY["positives"], strict=True)]))


def wrong_blank_poses_and_peopleless_groups(groups):
    """Poses with no scored joint are deleted first, and groups with no annotated joint are skipped."""
    kept = [
        {**g, "pred": g["pred"][~np.isnan(g["pred"][:, IDS, :2]).all((1, 2))]}
        for g in groups
        if not np.isnan(g["gt"][:, IDS]).all()
    ]
    return _report(_aps(_records(kept)))


def wrong_duplicate_poses_merged(groups):
    """Of a group's poses that have identical coordinates, only the first is kept."""

    def unique(pred):
        first = {pred[k, :, :2].tobytes(): k for k in reversed(range(len(pred)))}
        return pred[sorted(first.values())]

    return _total(_aps(_records([{**g, "pred": unique(g["pred"])} for g in groups])))


def wrong_hypot_and_zero_score_absent(groups):
    """Lengths come from hypot, a score of exactly 0 marks a joint as absent, and NaN scores rank last."""
    cleaned = [{**g, "pred": np.where(g["pred"][..., 2:] == 0, np.nan, g["pred"])} for g in groups]
    records = [_label(_Scene(group, np.hypot)) for group in cleaned]
    return _report(_aps(records, lambda score: np.argsort(-score, kind="stable")))


def wrong_two_hits_needed_and_ties_reversed(groups):
    """A match needs two correct joints, and tied scores are ranked from last to first."""
    records = [_label(s, _assign(_fit(s) * (s.hit.sum(2) >= 2))) for s in map(_Scene, groups)]
    aps = _aps(records, lambda score: np.argsort(score, kind="stable")[::-1])
    return {"total": round(_total(aps), 1), "joints": aps.round(1)}


wrong_two_hits_needed_and_ties_reversed.decimals = 1

"""Right and wrong PCKh evaluators.

Model-written, from the rules alone, without sight of the cases or the catalogue.
"""

import math

import numpy as np

IDS = [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15, 8, 9]
STEPS = np.arange(51) * 0.01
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


def _quiet():
    return np.errstate(all="ignore")


def _size(box):
    with _quiet():
        w, h = np.abs(box[:, 2] - box[:, 0]), np.abs(box[:, 3] - box[:, 1])
        long, short = np.maximum(w, h), np.minimum(w, h)
        ratio = np.where((long == 0) | np.isinf(long), 0.0, short / long)
        return 0.6 * (long * np.sqrt(1 + ratio * ratio))


def _pixels(gt, pred, ids=IDS):
    with _quiet():
        delta = np.where(np.isnan(pred), np.inf, pred)[:, ids] - gt[:, ids]
        return np.sqrt(delta[..., 0] ** 2 + delta[..., 1] ** 2)


def _scaled(gt, pred, size, ids=IDS):
    with _quiet():
        return _pixels(gt, pred, ids) / size[:, None]


def _dist(gt, pred, box, ids=IDS):
    return _scaled(gt, pred, _size(box), ids)


def _percent(part, whole):
    with _quiet():
        return np.divide(100.0 * part, whole)


def _total(d, limit=0.5):
    return float(_percent((d <= limit).sum(), (~np.isnan(d)).sum()))


def _joints(d, limit=0.5):
    return _percent((d <= limit).sum(0), (~np.isnan(d)).sum(0))


def _columns(joints):
    return {name: float(joints[a] + joints[b]) / 2 for name, (a, b) in PAIRS.items()}


def _curve(d, steps=STEPS):
    return np.array([_total(d, step) for step in steps])


def _area(curve):
    return float(np.mean((curve[1:] + curve[:-1]) / 2))


def _table(d):
    return {"total": _total(d), "upper_body": _total(d[:, 6:12]), "columns": _columns(_joints(d))}


def _report(d):
    curve = _curve(d)
    return {**_table(d), "joints": _joints(d), "curve": curve, "auc": _area(curve), "at": {0.1: curve[10]}}


def _batches(rows, size):
    return [rows[start : start + size] for start in range(0, max(len(rows), 1), size)]


def _scalar_size(x1, y1, x2, y2):
    w, h = abs(x2 - x1), abs(y2 - y1)
    if math.isnan(w) or math.isnan(h):
        return math.nan
    short, long = sorted((w, h))
    if long in (0, math.inf):
        return long
    ratio = short / long
    return 0.6 * (long * math.sqrt(1 + ratio * ratio))


def _scalar_dist(truth, guess, size):
    dx, dy = ((math.inf if math.isnan(g) else g) - t for t, g in zip(truth, guess, strict=True))
    error = math.sqrt(dx * dx + dy * dy)
    if size == 0:
        return math.inf if error > 0 else math.nan
    return error / size


def right_vectorised(gt, pred, head_box):
    """No mistake: whole-array arithmetic that returns every output."""
    return _report(_dist(gt, pred, head_box))


def right_plain_loops(gt, pred, head_box):
    """No mistake: Python floats, one joint at a time, Total only."""
    found = []
    for truth, guess, box in zip(gt.tolist(), pred.tolist(), head_box.tolist(), strict=True):
        size = _scalar_size(*box)
        found += [_scalar_dist(truth[j], guess[j], size) for j in IDS]
    found = [d for d in found if not math.isnan(d)]
    return 100 * sum(d <= 0.5 for d in found) / len(found) if found else math.nan


def right_streaming_counts(gt, pred, head_box):
    """No mistake: integer counts added up over batches of 96 people."""
    good, seen = np.zeros(14, int), np.zeros(14, int)
    for rows in _batches(np.arange(len(gt)), 96):
        d = _dist(gt[rows], pred[rows], head_box[rows])
        good += (d <= 0.5).sum(0)
        seen += (~np.isnan(d)).sum(0)
    return {"total": float(_percent(good.sum(), seen.sum())), "joints": _percent(good, seen).tolist()}


def right_sorted_search(gt, pred, head_box):
    """No mistake: the curve comes from binary search in the sorted distances."""
    d = _dist(gt, pred, head_box)
    ranked = np.sort(d[~np.isnan(d)])
    curve = _percent(np.searchsorted(ranked, STEPS, side="right"), len(ranked))
    return {"total": curve[50], "curve": curve.tolist(), "auc": _area(curve), "at": {0.2: curve[20]}}


def right_two_decimals(gt, pred, head_box):
    """No mistake: the table, rounded to two decimals at the very end."""
    table = _table(_dist(gt, pred, head_box))
    columns = {name: round(value, 2) for name, value in table.pop("columns").items()}
    return {**{name: round(value, 2) for name, value in table.items()}, "columns": columns}


right_two_decimals.decimals = 2


def right_float32_results(gt, pred, head_box):
    """No mistake: double arithmetic whose results alone are stored as float32."""
    d = _dist(gt, pred, head_box)
    return {"total": np.float32(_total(d)), "joints": _joints(d).astype(np.float32)}


right_float32_results.decimals = 4


def wrong_drops_ragged_batch(gt, pred, head_box):
    """With over 384 people, those after the last full batch of 384 are not scored."""
    n = len(gt) // 384 * 384 or len(gt)
    return _table(_dist(gt[:n], pred[:n], head_box[:n]))


def wrong_batches_weighted_by_people(gt, pred, head_box):
    """Totals of batches of 640 are averaged with weights of people, not of counted joints."""
    parts = [(_total(d), len(d)) for d in _batches(_dist(gt, pred, head_box), 640)]
    parts = [(value, n) for value, n in parts if not math.isnan(value)]
    return sum(value * n for value, n in parts) / sum(n for _, n in parts) if parts else math.nan


def wrong_uint16_totals(gt, pred, head_box):
    """The two pooled counters are uint16, so they wrap after 65,535 joints."""
    d = _dist(gt, pred, head_box)
    good, seen = (int(mask.sum(dtype=np.uint16)) for mask in (d <= 0.5, ~np.isnan(d)))
    return {"total": float(_percent(good, seen)), "joints": _joints(d)}


def wrong_half_precision_counts(gt, pred, head_box):
    """Per-joint counts are stored as float16, which rounds them above 2,048."""
    d = _dist(gt, pred, head_box)
    good, seen = (mask.sum(0).astype(np.float16).astype(float) for mask in (d <= 0.5, ~np.isnan(d)))
    return {"total": float(_percent(good.sum(), seen.sum())), "columns": _columns(_percent(good, seen))}


def wrong_sampler_padding(gt, pred, head_box):
    """From 1,024 people on, the first people are repeated to fill eight equal shards, and count twice."""
    d = _dist(gt, pred, head_box)
    return _report(np.concatenate([d, d[: -len(d) % 8]]) if len(d) >= 1024 else d)


def wrong_curve_from_subsample(gt, pred, head_box):
    """AUC uses every k-th person so as to stay within 3,000 people; Total uses all."""
    d = _dist(gt, pred, head_box)
    return {"total": _total(d), "auc": _area(_curve(d[:: max(1, math.ceil(len(d) / 3000))]))}


def wrong_shards_sorted_as_text(gt, pred, head_box):
    """Prediction shards of 600 people are joined in text order, so shard 10 precedes shard 2."""
    shards = {f"part{k}": part for k, part in enumerate(_batches(pred, 600))}
    return _total(_dist(gt, np.concatenate([shards[name] for name in sorted(shards)]), head_box))


def wrong_chunk_end_lost(gt, pred, head_box):
    """An inclusive end used as a slice bound loses every 1,000th person; Total is rounded."""
    d = _dist(gt, pred, head_box)
    return round(_total(d[np.arange(len(d)) % 1000 != 999]), 2)


wrong_chunk_end_lost.decimals = 2


def wrong_head_index_within_batch(gt, pred, head_box):
    """Head boxes are looked up by position in a batch of 2,048, so later batches reuse the first boxes."""
    return _table(_dist(gt, pred, head_box[np.arange(len(gt)) % 2048]))


def wrong_stale_buffer_and_strict(gt, pred, head_box):
    """A short last batch of 500 is scored with the previous batch's leftover rows; the test is strict."""
    buffer, scored = np.full((500, 14), np.nan), []
    for d in _batches(_dist(gt, pred, head_box), 500):
        buffer[: len(d)] = d
        scored.append(buffer.copy())
    return _total(np.concatenate(scored), np.nextafter(0.5, 0))


def wrong_validation_split_shift(gt, pred, head_box):
    """Exactly 2,958 rows are taken to be zero-based validation output and are moved by one pixel."""
    d = _dist(gt, pred + (len(gt) == 2958), head_box)
    return {"total": _total(d), "at": {0.1: _total(d, 0.1)}}


def wrong_head_size_floor(gt, pred, head_box):
    """Head sizes below one pixel are raised to one pixel."""
    return _report(_scaled(gt, pred, np.maximum(_size(head_box), 1.0)))


def wrong_inclusive_box_and_rounded_pred(gt, pred, head_box):
    """The far corner of the head box is moved out by a pixel, and predictions are rounded to pixels."""
    return _table(_dist(gt, np.rint(pred), head_box + np.array([0, 0, 1, 1])))


def wrong_distances_to_four_places(gt, pred, head_box):
    """Normalised distances are rounded to four decimals before they meet the threshold."""
    with _quiet():
        d = np.round(_dist(gt, pred, head_box), 4)
    return {"total": _total(d), "joints": _joints(d)}


def wrong_accumulated_thresholds(gt, pred, head_box):
    """The curve's thresholds come from adding 0.01 again and again, which changes their last bits."""
    curve = _curve(_dist(gt, pred, head_box), np.cumsum([0.0] + [0.01] * 50))
    return {"total": curve[-1], "curve": curve}


def wrong_skips_undetected_people(gt, pred, head_box):
    """A person with no predicted joint at all leaves the denominator."""
    return _table(_dist(gt, pred, head_box)[~np.isnan(pred).all((1, 2))])


def wrong_minus_one_sentinel(gt, pred, head_box):
    """Ground truth at exactly (-1, -1) is taken to be unannotated."""
    return _total(_dist(np.where((gt == -1).all(2, keepdims=True), np.nan, gt), pred, head_box))


def wrong_upper_body_mean_and_pooled_columns(gt, pred, head_box):
    """Upper body is the mean of six percentages, and each column pools its two joints."""
    d = _dist(gt, pred, head_box)
    columns = {name: _total(d[:, pair]) for name, pair in PAIRS.items()}
    return {"total": _total(d), "upper_body": float(_joints(d)[6:12].mean()), "columns": columns}


def wrong_simpson_area(gt, pred, head_box):
    """AUC is integrated by Simpson's rule, not along straight segments."""
    curve = _curve(_dist(gt, pred, head_box))
    area = (curve[0] + curve[50] + 4 * curve[1:50:2].sum() + 2 * curve[2:50:2].sum()) / 150
    return {"total": curve[50], "curve": curve, "auc": float(area)}


def wrong_histogram_curve(gt, pred, head_box):
    """The curve adds up half-open histogram bins, so inner thresholds are strict and it starts at 0."""
    d = _dist(gt, pred, head_box)
    counts = np.histogram(d[np.isfinite(d)], STEPS)[0]
    curve = _percent(np.concatenate([[0], counts.cumsum()]), (~np.isnan(d)).sum())
    return {"total": curve[50], "auc": _area(curve), "at": {0.1: curve[10]}}


def wrong_forgives_mirrored_person(gt, pred, head_box):
    """Each person is scored with left and right exchanged when that gives more correct joints."""
    mirror = [5, 4, 3, 2, 1, 0, 6, 7, 8, 9, 15, 14, 13, 12, 11, 10]
    d, other = _dist(gt, pred, head_box), _dist(gt, pred[:, mirror], head_box)
    return _table(np.where(((other <= 0.5).sum(1) > (d <= 0.5).sum(1))[:, None], other, d))


def wrong_head_sizes_cached_by_truth(gt, pred, head_box):
    """Head sizes survive from the previous call while the joints' ground truth is the same."""
    key = gt.tobytes()
    if _MEMORY.get("truth") != key:
        _MEMORY.update(truth=key, size=_size(head_box))
    return _total(_scaled(gt, pred, _MEMORY["size"]))


def wrong_empty_joint_keeps_last_value(gt, pred, head_box):
    """A joint type with nothing counted shows its value from an earlier call (at first 0), not NaN."""
    d = _dist(gt, pred, head_box)
    joints = _joints(d)
    _MEMORY["joints"] = np.where(np.isnan(joints), _MEMORY.get("joints", 0.0), joints)
    return {"total": _total(d), "joints": _MEMORY["joints"].tolist()}


def wrong_people_keyed_by_annotation(gt, pred, head_box):
    """Results go in a dict keyed by joints and box, so a repeated person keeps only the last prediction."""
    rows = {gt[i].tobytes() + head_box[i].tobytes(): i for i in range(len(gt))}
    return _table(_dist(gt, pred, head_box)[list(rows.values())])


def wrong_clipped_pred_in_float32(gt, pred, head_box):
    """Predictions are clipped to 0..1920 by 0..1080, and all coordinates pass through float32."""
    with _quiet():
        gt, pred = (a.astype(np.float32).astype(float) for a in (gt, np.clip(pred, 0, [1920, 1080])))
    return np.float32(_total(_dist(gt, pred, head_box)))


wrong_clipped_pred_in_float32.decimals = 4


def wrong_sparse_people_and_zero_fill(gt, pred, head_box):
    """People with fewer than three counted joints are skipped, and missing predictions become (0, 0)."""
    d = _dist(gt, np.where(np.isnan(pred), 0.0, pred), head_box)
    return _report(d[(~np.isnan(d)).sum(1) >= 3])


def wrong_trunk_in_curve_and_late_index(gt, pred, head_box):
    """Pelvis and thorax enter the values at 0.1 and 0.2, which are also read one step too late."""
    d = _dist(gt, pred, head_box, list(range(16)))
    return {"total": _total(d[:, IDS]), "at": {0.1: _total(d, STEPS[11]), 0.2: _total(d, STEPS[21])}}


def wrong_discards_gross_errors(gt, pred, head_box):
    """A finite error of more than 25 head sizes is blamed on the label and is not counted."""
    d = _dist(gt, pred, head_box)
    return _table(np.where(np.isfinite(d) & (d > 25), np.nan, d))


def wrong_guesses_box_format(gt, pred, head_box):
    """A head box with x2 < x1 and y2 < y1 is read as x, y, width, height."""
    box = head_box.copy()
    box[(box[:, 2:] < box[:, :2]).all(1), :2] = 0
    return _total(_dist(gt, pred, box))


def wrong_median_head_and_guarded_division(gt, pred, head_box):
    """A zero or NaN head size is replaced by the median one, and an empty denominator gives 0."""
    size = _size(head_box)
    usable = size > 0
    d = _scaled(gt, pred, np.where(usable, size, np.median(size[usable]) if usable.any() else 1.0))
    return {"total": float(np.nan_to_num(_total(d))), "joints": np.nan_to_num(_joints(d))}


def wrong_total_from_rounded_joints(gt, pred, head_box):
    """Total is rebuilt from joint percentages already cut to one decimal, and the curve uses k / 100."""
    d = _dist(gt, pred, head_box)
    seen = (~np.isnan(d)).sum(0)
    total = _percent(np.nansum(np.floor(_joints(d) * 10) / 1000 * seen), seen.sum())
    return {"total": round(float(total), 2), "curve": _curve(d, np.arange(51) / 100).round(2)}


wrong_total_from_rounded_joints.decimals = 2


def wrong_removes_large_offset(gt, pred, head_box):
    """If the predictions' mean offset exceeds 100 pixels on an axis, it is removed as a frame mismatch."""
    with _quiet():
        delta = pred - gt
    usable = delta[np.isfinite(delta).all(2)]
    offset = usable.mean(0) if len(usable) else np.zeros(2)
    return _table(_dist(gt, pred - np.where(np.abs(offset) > 100, offset, 0), head_box))

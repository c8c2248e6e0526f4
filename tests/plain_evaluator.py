"""Both metrics in plain loops, for tests to type mistakes into. They conform, apart from the last bit."""

import math

import numpy as np

SCORED = [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15, 8, 9]
COLUMNS = {
    "head": (8, 9),
    "shoulder": (12, 13),
    "elbow": (11, 14),
    "wrist": (10, 15),
    "hip": (2, 3),
    "knee": (1, 4),
    "ankle": (0, 5),
}


def is_there(point):
    return not (math.isnan(point[0]) or math.isnan(point[1]))


def distance(true, guess, box):
    head_size = 0.6 * math.hypot(box[2] - box[0], box[3] - box[1])
    x, y = guess[:2] if is_there(guess) else (math.inf, math.inf)
    # NumPy divides by a head size of zero, where Python would raise.
    return np.float64(math.hypot(x - true[0], y - true[1])) / head_size


def table(score):
    return {
        "joints": [score[joint] for joint in SCORED],
        "columns": {name: (score[first] + score[second]) / 2 for name, (first, second) in COLUMNS.items()},
    }


@np.errstate(all="ignore")
def single(gt, pred, head_box):
    distances = {joint: [] for joint in range(16)}
    for person, guess, box in zip(gt.tolist(), pred.tolist(), head_box.tolist(), strict=True):
        for joint in range(16):
            if is_there(person[joint]):
                distances[joint].append(distance(person[joint], guess[joint], box))
    distances = {joint: np.array(values) for joint, values in distances.items()}

    def pckh(joints, threshold=0.5):
        counted = np.concatenate([distances[joint] for joint in joints])
        counted = counted[~np.isnan(counted)]
        return 100 * np.mean(counted <= threshold) if len(counted) else math.nan

    curve = [pckh(SCORED, k / 100) for k in range(51)]
    return table({joint: pckh([joint]) for joint in range(16)}) | {
        "total": pckh(SCORED),
        "upper_body": pckh(range(10, 16)),
        "curve": curve,
        "auc": sum((curve[k] + curve[k + 1]) / 2 for k in range(50)) / 50,
    }


@np.errstate(all="ignore")
def multi(groups):
    detections, positives = {joint: [] for joint in SCORED}, dict.fromkeys(SCORED, 0)
    for group in groups:
        people, boxes, poses = (group[name].tolist() for name in ("gt", "head_box", "pred"))
        if len(poses) == 0:
            continue
        annotated = [[joint for joint in SCORED if is_there(person[joint])] for person in people]
        for joints in annotated:
            for joint in joints:
                positives[joint] += 1
        winners = {}
        for number, pose in enumerate(poses):
            hits = [
                [joint for joint in joints if distance(person[joint], pose[joint], box) <= 0.5]
                for person, box, joints in zip(people, boxes, annotated, strict=True)
            ]
            fits = [len(found) / max(len(joints), 1) for found, joints in zip(hits, annotated, strict=True)]
            best = int(np.argmax(fits))
            if fits[best] > winners.get(best, (0,))[0]:
                winners[best] = fits[best], number, hits[best]
        true_joints = {number: found for _, number, found in winners.values()}
        for number, pose in enumerate(poses):
            for joint in SCORED:
                if is_there(pose[joint]):
                    detections[joint].append((pose[joint][2], joint in true_joints.get(number, [])))
    ap = {joint: average_precision(detections[joint], positives[joint]) for joint in SCORED}
    return table(ap) | {"total": np.mean(list(ap.values()))}


def average_precision(detections, positives):
    if not detections:
        return 0.0
    if not positives:
        return math.nan
    ranked = sorted(detections, key=lambda each: (0, 0) if math.isnan(each[0]) else (1, -each[0]))
    true = np.array([is_true for _, is_true in ranked])
    precision = np.cumsum(true) / np.arange(1, len(true) + 1)
    precision = np.maximum.accumulate(precision[::-1])[::-1]
    return 100 * precision[true].sum() / positives

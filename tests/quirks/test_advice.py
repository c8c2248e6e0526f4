"""Advice is followed to the letter on scorers that have many mistakes at once, as real ones do.

Each piece must break no case, although the other mistakes remain. All together must conform.
"""

from functools import cache

import numpy as np
import pytest

from conformance.answers import NoAnswer, parse_reply
from conformance.cases import recorded_cases
from conformance.deviations import CATALOGUE
from conformance.evaluators import Identity
from conformance.mpii_pckh import COLUMNS, SCORED
from conformance.verdicts import judge
from tests.plain_evaluator import distance, is_there


def pckh(scene, followed):
    gt, pred, box = scene.gt, scene.pred, scene.head_box
    size = 0.6 * np.linalg.norm(box[:, 2:] - box[:, :2], axis=1)[:, None]
    counted = ~np.isnan(gt).any(axis=2)
    if followed("undefined-distance-wrong", "pred = np.where(np.isnan(pred), np.inf, pred). Then leave"):
        pred = np.where(np.isnan(pred), np.inf, pred)
    if followed("zero-head-skipped", "Divide the length of the error, not each axis"):
        error = np.linalg.norm(pred - gt, axis=2) / size
        counted &= ~((size == 0) & (pred == gt).all(axis=2))
    else:
        error = np.linalg.norm((pred - gt) / size[..., None], axis=2)
        counted &= size != 0
    if followed("undefined-distance-wrong", "whose distance is NaN out of numerator and denominator"):
        counted &= ~np.isnan(error)

    def share(threshold, joints):
        near = error <= threshold if followed("strict-threshold", "<=") else error < threshold
        return 100 * (near & counted)[:, joints].sum() / counted[:, joints].sum()

    def total(threshold):
        if followed("total-weighted-by-annotation", "all correct joints by all counted joints") or followed(
            "empty-joint-minus-100", "Take Total from the counts"
        ):
            return share(threshold, SCORED)
        weights = (~np.isnan(gt).any(axis=2)).sum(axis=0)[SCORED]
        return rates(threshold)[SCORED] @ weights / weights.sum()

    def rates(threshold):
        each = np.array([share(threshold, [joint]) for joint in range(16)])
        return each if followed("empty-joint-minus-100", "Report NaN") else np.nan_to_num(each, nan=-100)

    rate = rates(0.5)
    columns = {name: rate[list(joints)].mean() for name, joints in COLUMNS.items()}
    if not followed("head-top-only", "Average head top (9) and upper neck (8)"):
        columns["head"] = rate[9]
    tenth = np.arange(51)[10 if followed("at-next-threshold", "index 10") else 11] * 0.01
    return {"total": total(0.5), "columns": columns, "at": {0.1: total(tenth)}}


def ap(scene, followed):
    def listed(items, id_):
        """As loadmat gives a list with squeeze_me."""
        keeps = followed(id_, "Keep a list of one as a list")
        return list(items if keeps else np.squeeze(np.array(items, dtype=int)))

    groups = scene.groups
    detections, positives = {joint: [] for joint in SCORED}, dict.fromkeys(SCORED, 0)
    for group in (groups[place] for place in listed(range(len(groups)), "crash-on-one-group")):
        if not len(group["pred"]) and followed("empty-groups-counted", "leave such groups out"):
            continue
        people = []
        for person, box in zip(group["gt"], group["head_box"], strict=True):
            ids = listed([j for j in range(16) if is_there(person[j])], "crash-on-one-point-person")
            people.append((person, box, [joint for joint in ids if joint in SCORED]))
            for joint in people[-1][2]:
                positives[joint] += 1
        winners = {}
        for number, pose in enumerate(group["pred"]):
            hits = [[j for j in ids if distance(gt[j], pose[j], box) <= 0.5] for gt, box, ids in people]
            fits = np.divide(list(map(len, hits)), [len(ids) for *_, ids in people])
            if followed("jointless-person-takes-pose", "a fit of 0"):
                fits = np.nan_to_num(fits)
            best = int(np.argmax(fits))
            if fits[best] > winners.get(best, (0,))[0]:
                winners[best] = fits[best], number, hits[best]
        true = {number: found for _, number, found in winners.values()}
        for number, pose in enumerate(group["pred"]):
            for joint in listed([j for j in range(16) if is_there(pose[j])], "crash-on-one-point-pose"):
                if joint in SCORED:
                    detections[joint].append((pose[joint][2], joint in true.get(number, [])))

    def area(joint):
        if not detections[joint]:
            return 0.0
        scores, true = map(np.array, zip(*detections[joint], strict=True))
        if followed("score-ties-unordered", "falling score with a stable sort, NaN first"):
            true = true[np.lexsort((-scores, ~np.isnan(scores)))]
        else:
            true = true[np.argsort(scores, kind="stable")[::-1]]
        precision = np.maximum.accumulate((true.cumsum() / np.arange(1, len(true) + 1))[::-1])[::-1]
        return 100 * precision[true].sum() / np.float64(positives[joint])

    def mean(values):
        nose = [] if followed("map-counts-a-nose", "Head that of upper neck and head top") else [0]
        return np.mean(values + nose)

    each = {joint: area(joint) for joint in SCORED}
    skips = not followed("map-skips-nan", "plain mean of the 14 APs")
    return {
        "total": mean([value for value in each.values() if not (skips and np.isnan(value))] or [np.nan]),
        "columns": {"head": mean([each[8], each[9]])},
        "joints": list(each.values()),
    }


SCORERS = {"single": pckh, "multi": ap}
MISTAKES = {
    "single": (
        "undefined-distance-wrong",
        "zero-head-skipped",
        "strict-threshold",
        "total-weighted-by-annotation",
        "empty-joint-minus-100",
        "head-top-only",
        "at-next-threshold",
    ),
    "multi": (
        "crash-on-one-group",
        "crash-on-one-point-person",
        "crash-on-one-point-pose",
        "empty-groups-counted",
        "jointless-person-takes-pose",
        "score-ties-unordered",
        "map-counts-a-nose",
        "map-skips-nan",
    ),
}


@cache
def faults(task, *mended):
    """The wrong values, and the crashes, each with its case."""

    def followed(id_, words):
        assert words in CATALOGUE[id_].fix, "the advice has changed: follow its new words here"
        return id_ in mended

    found = set()
    for case in recorded_cases(task):
        if case.large or case.tier == "file":
            continue
        try:
            with np.errstate(all="ignore"):
                reply = parse_reply(SCORERS[task](case.scene, followed))
        except TypeError as error:
            reply = NoAnswer("crash", str(error))
        verdict = judge(case, reply, Identity("mine", (task,)))
        if verdict.failed:
            found |= {(case.id, slot) for slot in np.flatnonzero(verdict.wrong).tolist() or ["crash"]}
    return found


@pytest.mark.parametrize("task", SCORERS)
def test_all_the_advice_together_makes_a_scorer_conform(task):
    assert faults(task) != set()
    assert faults(task, *MISTAKES[task]) == set()


@pytest.mark.parametrize(("task", "id_"), [(task, id_) for task in SCORERS for id_ in MISTAKES[task]])
def test_one_piece_of_advice_breaks_no_case(task, id_):
    before, after = faults(task), faults(task, id_)
    assert {case for case, _ in after} <= {case for case, _ in before}

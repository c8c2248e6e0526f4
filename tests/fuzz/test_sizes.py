"""Faults that need many rows are found, and shrunk to the smallest size that shows them."""

import math

import numpy as np
import pytest

import mpii_ref
from conformance.cases import MultiScene
from conformance.evaluators import Launch, open_evaluator
from conformance.fuzz.search import Search
from conformance.verdicts import EVERYTHING
from tests.corpus import size_faults as faults


def search(function, tiers=("core",), count=60):
    with open_evaluator(function, Launch()) as evaluator:
        found = Search(evaluator, None, EVERYTHING, [], count, math.inf, lambda done: None)
        found.run(tiers, seed=0)
    return found


def extent(scene):
    if not isinstance(scene, MultiScene):
        return {"people": len(scene.gt)}
    most = {
        name: max(len(group[side]) for group in scene.groups)
        for name, side in (("members", "gt"), ("poses", "pred"))
    }
    return {"groups": len(scene.groups), **most}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("fault", "measure", "smallest"),
    [
        (faults.single(faults.mean_of_batches(32)), "people", 33),
        slow(faults.multi(faults.first(100)), "groups", 101),
        slow(faults.counters(np.uint8), "people", 256),
        slow(faults.single(faults.last_batch_only(64)), "people", 65),
        slow(faults.single(faults.first(1000)), "people", 1001),
        slow(faults.single(faults.first(777)), "people", 778),
        slow(faults.single(faults.lone_row_dropped(128)), "people", 129),
        slow(faults.cap_on_people(7), "members", 8),
        slow(faults.cap_on_poses(20), "poses", 21),
        slow(faults.cap_on_poses(100, by_score=True), "poses", 101),
    ],
)
def test_a_fault_of_size_shrinks_to_the_smallest_size_that_fails(fault, measure, smallest):
    finding = search(fault).finding
    assert (finding.outcome, extent(finding.case.scene)[measure]) == ("wrong", smallest)


def test_large_scenes_count_as_scenes_and_belong_to_the_core_tier():
    sizes = []

    def right(gt, pred, head_box):
        sizes.append(len(gt))
        return mpii_ref.pckh(gt, pred, mpii_ref.head_size(head_box)).total

    assert search(right, count=12).finding is None
    assert (len(sizes), sizes[-2:]) == (12, [7681, 3841])
    sizes.clear()
    search(right, tiers=("edge",), count=12)
    assert max(sizes) <= 6

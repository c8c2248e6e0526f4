"""The reference against the live toolkit, on generated scenes.

MPII_DIFFERENTIAL_CASES sets how many, and MPII_DIFFERENTIAL_SEED which.
"""

import os
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from conformance._cases.case import Case, Raises
from conformance._cases.storage import cases_text, scene_text, with_thresholds
from conformance._evaluators.interface import Identity
from conformance._evaluators.official import reference_reply, toolkit_reply
from conformance._fuzz.generation import designs, explore
from conformance._reading import read_scene
from conformance._scenes import TASKS, as_files
from conformance._verdicts import judge
from matlab_eval import Oracle, ToolkitFailure
from mpii_ref import _pckh, average_precision
from mpii_ref._joints import SCORED

pytestmark = pytest.mark.live

COUNT = int(os.environ.get("MPII_DIFFERENTIAL_CASES", 200))
SEED = int(os.environ.get("MPII_DIFFERENTIAL_SEED", 1))
SHARES = {"core": 0.15, "edge": 0.1, "file": 0.25}  # Of each task.
EXACT = Identity("reference", TASKS, exact=True)


@pytest.fixture(scope="module")
def oracle():
    with Oracle() as oracle:
        yield oracle


def distinct_designs(task, tier, count):
    """Hypothesis starts with its plainest scenes and then varies one, so take an even spread of more."""
    drawn = []
    explore(designs([task], [tier]), drawn.append, SEED, 2 * count + 20)
    distinct = list({scene_text(design.scene): design for design in drawn}.values())
    assert len(distinct) >= count
    return [distinct[place * len(distinct) // count] for place in range(count)]


def has_same_bits(scene, result):
    """What lies under the percentages: every distance, or every step of every precision-recall curve."""
    scored = read_scene(scene)
    if scene.task == "single":
        ours = [_pckh.distances(scored.gt, scored.pred, scored.head_size)[:, SCORED]]
        theirs = [result.distances]
    else:
        curves = average_precision(scored)
        ours, theirs = curves.precision + curves.recall, result.precision + result.recall
    return all(
        np.array_equal(a.ravel(), b.ravel(), equal_nan=True) for a, b in zip(ours, theirs, strict=True)
    )


@pytest.mark.parametrize("tier", SHARES)
@pytest.mark.parametrize("task", TASKS)
def test_reference_agrees_with_toolkit(oracle, tmp_path, task, tier):
    generated = distinct_designs(task, tier, round(COUNT * SHARES[tier]))
    disagreements, kinds = [], Counter()
    for design, result in zip(generated, oracle.run(as_files(each.scene) for each in generated), strict=True):
        raises = isinstance(result, ToolkitFailure)
        assert not raises or result.kind == "error", result.message
        kinds["raised" if raises else "answered"] += 1
        expected = Raises(result.message) if raises else with_thresholds(toolkit_reply(result))
        case = Case(**vars(design), expected=expected, last_bit=())
        agrees = judge(case, reference_reply(design.scene), EXACT).outcome == "pass"
        if not (agrees and (raises or has_same_bits(design.scene, result))):
            disagreements.append(replace(case, id=f"{case.id}-{len(disagreements)}"))

    print(f"{task} {tier}: {kinds.total()} cases, the toolkit raised on {kinds['raised']}")
    (tmp_path / "cases.json").write_text(cases_text(disagreements), encoding="utf-8")
    assert len(disagreements) == 0, f"see: mpii check reference --cases {tmp_path / 'cases.json'}"
    assert kinds["answered"] > kinds["raised"]

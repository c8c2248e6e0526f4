"""The reference against the live toolkit, on generated scenes.

MPII_DIFFERENTIAL_CASES sets how many, and MPII_DIFFERENTIAL_SEED which.
"""

import os
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import scipy.integrate

from conformance.answers import SLOTS, NoAnswer
from conformance.cases.case import Case
from conformance.cases.recording import toolkit_reply
from conformance.cases.scene import as_files, read_scene
from conformance.cases.storage import cases_text, read_cases, scene_text, with_thresholds
from conformance.evaluators.interface import Identity
from conformance.evaluators.official import reference_reply
from conformance.fuzz.search import drafts, explore
from conformance.verdicts import judge
from matlab_eval import Oracle, ToolkitFailure
from matlab_eval.status import octave_executable
from mpii_ref import average_precision, single
from mpii_ref.inputs import TASKS
from mpii_ref.joints import SCORED

pytestmark = pytest.mark.live

COUNT = int(os.environ.get("MPII_DIFFERENTIAL_CASES", 200))
SEED = int(os.environ.get("MPII_DIFFERENTIAL_SEED", 1))
SHARES = {"core": 0.15, "edge": 0.1, "file": 0.25}  # Of each task.
EXACT = Identity("reference", TASKS, exact=True)


@pytest.fixture(scope="module")
def oracle():
    with Oracle() as oracle:
        yield oracle


def distinct_drafts(task, tier, count):
    """Hypothesis starts with its plainest scenes and then varies one, so take an even spread of more."""
    drawn = []
    explore(drafts([task], [tier]), drawn.append, SEED, 2 * count + 20)
    distinct = list({scene_text(draft.scene): draft for draft in drawn}.values())
    assert len(distinct) >= count
    return [distinct[place * len(distinct) // count] for place in range(count)]


def has_same_bits(scene, result):
    """What lies under the percentages: every distance, or every step of every precision-recall curve."""
    scored = read_scene(scene)
    if scene.task == "single":
        ours = [single.distances(scored.gt, scored.pred, scored.head_size)[:, SCORED]]
        theirs = [result.distances]
    else:
        curves = average_precision(scored)
        ours, theirs = curves.precision + curves.recall, result.precision + result.recall
    return all(
        np.array_equal(a.ravel(), b.ravel(), equal_nan=True) for a, b in zip(ours, theirs, strict=True)
    )


def quadgk(curve):
    """Octave's own adaptive quadrature, which by experiment gives the toolkit's AUC to the last bit."""
    script = f"printf('%.17g', quadgk(@(t) interp1((0:0.01:0.5) / 0.5, {curve.tolist()}, t), 0, 1))"
    return float(subprocess.check_output([octave_executable(), "--norc", "--quiet", "--eval", script]))


def agrees(case, result):
    reply = reference_reply(case.scene)
    verdict = judge(case, reply, EXACT)
    if verdict.outcome == "wrong" and case.auc_strays:
        # The known difference of S8. It passes only if the toolkit's quadrature is the whole of it.
        first, *others = verdict.wrong_values()
        key, theirs, ours = first.key, first.expected, first.actual
        print(f"the toolkit's quadrature strays by {theirs - ours:.2g}")
        exact_area = scipy.integrate.trapezoid(result.curve, dx=1 / 50)
        ours_by_quadrature = quadgk(reply.values[SLOTS["curve"]])
        is_all = key == "auc" and not others and has_same_bits(case.scene, result)
        return is_all and abs(ours - exact_area) < 1e-9 and abs(ours_by_quadrature - theirs) < 1e-9
    return verdict.outcome == "pass" and (
        isinstance(result, ToolkitFailure) or has_same_bits(case.scene, result)
    )


@pytest.mark.slow(weight=4)
@pytest.mark.parametrize("tier", SHARES)
@pytest.mark.parametrize("task", TASKS)
def test_reference_agrees_with_toolkit(oracle, tmp_path, task, tier):
    generated = distinct_drafts(task, tier, round(COUNT * SHARES[tier]))
    disagreements, kinds = [], Counter()
    for draft, result in zip(generated, oracle.run(as_files(each.scene) for each in generated), strict=True):
        raises = isinstance(result, ToolkitFailure)
        assert not raises or result.kind == "error", f"{result.message}: {scene_text(draft.scene)}"
        kinds["raised" if raises else "answered"] += 1
        expected = NoAnswer("crash", result.message) if raises else with_thresholds(toolkit_reply(result))
        case = Case(**vars(draft), expected=expected, last_bit=())
        if not agrees(case, result):
            disagreements.append(replace(case, id=f"{case.id}-{len(disagreements)}"))

    print(f"{task} {tier}: {kinds.total()} cases, the toolkit raised on {kinds['raised']}")
    (tmp_path / "cases.json").write_text(cases_text(disagreements), encoding="utf-8")
    assert len(disagreements) == 0, f"see: mpii check reference --cases {tmp_path / 'cases.json'}"
    assert kinds["answered"] > kinds["raised"]


@pytest.mark.slow(weight=4)
def test_a_stray_auc_is_the_toolkits_quadrature_and_nothing_else(oracle):
    [case] = read_cases(Path(__file__).with_name("stray_auc.json"))
    [result] = oracle.run([as_files(case.scene)])
    assert [each.key for each in judge(case, reference_reply(case.scene), EXACT).wrong_values()] == ["auc"]
    assert agrees(case, result)
    moved = case.expected.values.copy()
    moved[SLOTS["auc"]] += 1e-6
    assert not agrees(replace(case, expected=replace(case.expected, values=moved)), result)

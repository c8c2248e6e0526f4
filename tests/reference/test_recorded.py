"""The reference against every answer recorded from the toolkit. Mutation testing runs this file alone."""

from collections import defaultdict

import numpy as np
import pytest

from conformance.answers import SLOTS, Answer
from conformance.cases.scene import MultiScene, SingleScene
from conformance.cases.storage import all_recorded_cases
from conformance.evaluators.interface import Identity
from conformance.evaluators.official import reference_reply
from conformance.verdicts import judge
from mpii_ref import average_precision, head_size, pckh
from mpii_ref.inputs import TASKS

# Degenerate numbers have defined answers, so NumPy must not warn of them.
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

EXACT = Identity("reference", TASKS, "", reads_files=True, exact=True)
TOPICS = defaultdict(list)
for recorded in all_recorded_cases():
    TOPICS[recorded.id.rpartition("/")[0]].append(recorded)


def answered(kind):
    cases = [case for case in all_recorded_cases() if isinstance(case.expected, Answer)]
    return [case for case in cases if isinstance(case.scene, kind)]


def failures(cases, reply_to):
    verdicts = [judge(case, reply_to(case.scene), EXACT) for case in cases]
    assert verdicts
    return {each.case.id: fault for each in verdicts if (fault := fault_of(each))}


def fault_of(verdict):
    if verdict.outcome != "pass":
        return verdict.message or verdict.wrong_values() or verdict.outcome
    # Other evaluators may leave outputs out. The reference may not; its `at` is its curve.
    if isinstance(verdict.case.expected, Answer):
        left_out = verdict.case.expected.reported & ~verdict.judged
        left_out[SLOTS["at"]] = False
        return "an output is left out" if left_out.any() else None
    return None


@pytest.mark.parametrize("topic", TOPICS)
def test_the_reference_gives_the_toolkits_answers(topic):
    assert failures(TOPICS[topic], reference_reply) == {}


def test_the_table_at_another_threshold_is_that_point_of_the_toolkits_curve():
    for case in answered(SingleScene):
        result = pckh(case.scene.gt, case.scene.pred, head_size(case.scene.head_box), threshold=0.25)
        curve = case.outputs["curve"]
        assert [result.total, *result.curve] == pytest.approx([curve[25], *curve], abs=1e-9, nan_ok=True)


def test_the_precision_recall_curves_enclose_the_toolkits_ap():
    def area(precision, recall):
        best_from_here = np.maximum.accumulate(precision[::-1])[::-1]
        return np.diff(recall, prepend=0) @ best_from_here / 100

    cases = answered(MultiScene)
    assert cases
    for case in cases:
        result = average_precision(case.scene.groups)
        areas = list(map(area, result.precision, result.recall))
        wanted = case.expected.values[SLOTS["joints"]]
        assert areas == pytest.approx(wanted, abs=1e-9, nan_ok=True), case.id

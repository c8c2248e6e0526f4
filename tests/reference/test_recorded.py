"""The reference against every answer recorded from the toolkit. Mutation testing runs this file alone."""

from collections import defaultdict

import pytest

from conformance._answers import Answer
from conformance._cases.corpus import all_recorded_cases
from conformance._evaluators.interface import Identity
from conformance._evaluators.official import reference_reply, result_reply
from conformance._scenes import TASKS, SingleScene
from conformance._verdicts import judge
from mpii_ref import head_size
from mpii_ref._pck import summarise_at
from mpii_ref._pckh import distances

EXACT = Identity("reference", TASKS, "", reads_files=True, exact=True)
TOPICS = defaultdict(list)
for recorded in all_recorded_cases():
    TOPICS[recorded.id.rpartition("/")[0]].append(recorded)


def failures(cases, reply_to):
    verdicts = [judge(case, reply_to(case.scene), EXACT) for case in cases]
    assert verdicts
    return {each.case.id: each.message or each.wrong_values() for each in verdicts if each.outcome != "pass"}


@pytest.mark.parametrize("topic", TOPICS)
def test_the_reference_gives_the_toolkits_answers(topic):
    assert failures(TOPICS[topic], reference_reply) == {}


def test_so_does_the_path_for_any_threshold_which_mpii_score_takes():
    def reply_to(scene):
        return result_reply(summarise_at(distances(scene.gt, scene.pred, head_size(scene.head_box)), 0.5))

    answered = [case for case in all_recorded_cases() if isinstance(case.expected, Answer)]
    assert failures([case for case in answered if isinstance(case.scene, SingleScene)], reply_to) == {}

"""Inputs on which a long differential run once parted from the toolkit, with the toolkit's answers."""

from pathlib import Path

import pytest

from conformance._cases.storage import read_cases
from conformance._evaluators.interface import Identity
from conformance._evaluators.official import reference_reply
from conformance._scenes import TASKS
from conformance._verdicts import judge


@pytest.mark.parametrize(
    "case", read_cases(Path(__file__).with_name("empty_points.json")), ids=lambda c: c.id
)
def test_a_point_without_coordinates_matches_only_another_such(case):
    verdict = judge(case, reference_reply(case.scene), Identity("reference", TASKS, exact=True))
    assert verdict.outcome == "pass", verdict.message

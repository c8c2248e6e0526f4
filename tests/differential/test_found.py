"""Inputs on which a long differential run once parted from the toolkit, with the toolkit's answers."""

from pathlib import Path

import pytest

from conformance.cases.storage import read_cases
from conformance.evaluators.interface import Identity
from conformance.evaluators.official import reference_reply
from conformance.verdicts import judge
from mpii_ref.inputs import TASKS


@pytest.mark.parametrize(
    "case", read_cases(Path(__file__).with_name("empty_points.json")), ids=lambda c: c.id
)
def test_a_point_without_coordinates_matches_only_another_such(case):
    verdict = judge(case, reference_reply(case.scene), Identity("reference", TASKS, exact=True))
    assert verdict.outcome == "pass", verdict.message

"""One reply against one case. The numbers are those recorded from the toolkit."""

import math

import pytest

from conformance.answers import KEYS, NoAnswer, parse_reply
from conformance.cases.storage import all_recorded_cases
from conformance.evaluators.interface import Identity
from conformance.verdicts import judge

CASES = {case.id: case for case in all_recorded_cases()}
ORDINARY, EXACT = Identity("any", ("single",)), Identity("reference", ("single",), exact=True)
ONE_MISS = CASES["single/head/sc-bias"]
TOTAL = 100 * 13 / 14


def outcome(result, case=ONE_MISS, identity=ORDINARY):
    return judge(case, result if isinstance(result, NoAnswer) else parse_reply(result), identity).outcome


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (TOTAL, "pass"),
        (TOTAL + 5e-10, "pass"),
        (TOTAL + 2e-9, "wrong"),
        (math.nan, "wrong"),
        (math.inf, "wrong"),
        ({"total": TOTAL, "loss": 3}, "pass"),
        ({"total": TOTAL, "upper_body": -1}, "wrong"),
        (None, "not_reported"),
        ({}, "not_reported"),
        ({"PCKh": TOTAL}, "not_reported"),
        ("92.9", "crash"),
        (NoAnswer("crash", ""), "crash"),
        (NoAnswer("timeout", ""), "timeout"),
    ],
)
def test_outcomes_stay_distinct(result, expected):
    assert outcome(result) == expected


def test_auc_has_its_own_tolerance():
    auc = ONE_MISS.expected.values[KEYS.index("auc")]
    assert [outcome({"auc": auc + gap}) for gap in (9e-4, 2e-3)] == ["pass", "wrong"]


def test_declared_decimals_allow_half_a_digit():
    rounding = Identity("any", ("single",), decimals=1)
    assert [outcome(total, identity=rounding) for total in (92.9, 92.8)] == ["pass", "wrong"]


def test_nan_is_an_answer():
    nobody = CASES["single/missing/nothing-annotated"]
    assert [outcome(total, nobody) for total in (math.nan, 0.0)] == ["pass", "wrong"]


def test_only_an_exact_evaluator_must_raise_where_the_toolkit_does():
    case = next(case for case in CASES.values() if isinstance(case.expected, NoAnswer))
    replies = 50.0, NoAnswer("crash", "")
    assert [outcome(reply, case) for reply in replies] == ["unjudged", "unjudged"]
    assert [outcome(reply, case, EXACT) for reply in replies] == ["wrong", "pass"]


def test_only_an_exact_evaluator_is_held_to_the_last_bit():
    case = next(case for case in CASES.values() if case.id.startswith("single/") and 50 in case.last_bit)
    assert (outcome(-1.0, case), outcome(-1.0, case, EXACT)) == ("unjudged", "wrong")

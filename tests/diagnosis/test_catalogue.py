"""The suite's power: each deviation is caught, and named, from all outputs and from Total alone."""

import os

import pytest

from conformance.checking import verdicts_of
from conformance.deviations.catalogue import CATALOGUE
from conformance.spec.rules import RULES
from mpii_ref.inputs import TASKS
from tests.diagnosis.mutants import EACH, IDS, cases_for, checked, drawn_sets, mutant

# Total is not computed from any of these.
BESIDE_TOTAL = {"rates", "upper_body", "joints", "columns", "grid", "curve", "at", "auc"}
SETS = int(os.environ.get("MPII_DIAGNOSIS_SETS", 20))


def changes_total(deviation):
    return deviation.stage.name not in BESIDE_TOTAL and deviation.id != "joints-in-id-order"


def is_caught(evaluator):
    return any(verdicts_of(evaluator, [case])[0].failed for case in cases_for(evaluator.identity))


def assert_named(deviation, result):
    assert not result.conforms
    assert (result.explained, result.unexplained) == (True, [])
    (finding,) = result.findings
    assert deviation in [each.deviation for each in (finding.concrete, *finding.equally)]
    assert finding.witness.failed


@pytest.mark.parametrize(("task", "deviation"), EACH, ids=IDS)
def test_each_deviation_is_caught_and_from_total_alone_if_it_can_change_total(task, deviation):
    assert is_caught(mutant(task, [deviation], ["total"])) == changes_total(deviation)
    assert changes_total(deviation) or is_caught(mutant(task, [deviation]))


@pytest.mark.slow
@pytest.mark.parametrize(("task", "deviation"), EACH, ids=IDS)
def test_each_deviation_is_named(task, deviation):
    assert_named(deviation, checked(mutant(task, [deviation])))


@pytest.mark.slow
@pytest.mark.parametrize(("task", "deviation"), EACH, ids=IDS)
def test_and_from_total_alone_if_it_can_change_total(task, deviation):
    result = checked(mutant(task, [deviation], ["total"]))
    if changes_total(deviation):
        assert_named(deviation, result)
    else:
        assert result.conforms


@pytest.mark.parametrize("task", TASKS)
def test_the_chain_without_deviations_conforms(task):
    assert checked(mutant(task, [])).conforms


@pytest.mark.slow(weight=0)  # It alone takes minutes.
def test_pairs_and_triples_are_recovered():
    """Recovered: no failure is left unexplained, by a set that is no larger than the true one."""
    tried, missed = 0, []
    for task in TASKS:
        for size in (2, 3):
            before = len(missed)
            for deviations in drawn_sets(task, size, SETS, seed=1):
                result = checked(mutant(task, deviations))
                tried += 1
                if result.conforms or result.unexplained or len(result.findings) > size:
                    missed.append(result.identity.name)
            print(f"{task}, sets of {size}: {SETS - len(missed) + before} of {SETS}")
    assert len(missed) <= 0.05 * tried, missed


def test_a_failure_that_either_of_two_causes_would_make_is_explained():
    overlapping = [CATALOGUE["head-height"], CATALOGUE["head-box-ordered"]]
    result = checked(mutant("single", overlapping))
    assert (result.unexplained, len(result.findings)) == ([], 2)


def test_each_rule_that_a_program_can_break_has_a_deviation():
    assert len(CATALOGUE) >= 50
    assert set(RULES) - {each.rule for each in CATALOGUE.values()} == {"C7"}  # It binds the reference alone.

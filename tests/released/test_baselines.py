"""Baselines that the first release wrote, as a user has them committed. They are never rewritten."""

from pathlib import Path

import pytest

import conformance

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    ("evaluator", "baseline"),
    [
        pytest.param("mmeval", "mmeval.json", marks=pytest.mark.mmeval),
        (f"{HERE.parents[1]}/examples/flawed_evaluator.py:pckh", "flawed.json"),
    ],
    ids=["mmeval", "flawed"],
)
def test_a_released_baseline_still_passes(evaluator, baseline):
    gate = conformance.check(evaluator, baseline=HERE / "baselines" / baseline).gate
    assert (gate.passed, list(gate.changes)) == (True, [])
    assert gate.known_failures

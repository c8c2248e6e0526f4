"""Evaluators that were written without sight of the cases: see docs/benchmarks.md."""

import runpy
from pathlib import Path

import pytest

from conformance.checking import verdicts_of
from conformance.evaluators import Launch, open_evaluator
from conformance.selection import Selection

FILES = [str(Path(__file__).with_name(f"blind_{task}.py")) for task in ("single", "multi")]
NAMES = [
    (file, name) for file in FILES for name in runpy.run_path(file) if name.startswith(("right_", "wrong_"))
]
# It differs only in the last bit of a threshold, which is never judged.
PASSING = {"wrong_accumulated_thresholds"}


@pytest.mark.slow
@pytest.mark.parametrize(("file", "name"), NAMES, ids=[f"{Path(file).stem}-{name}" for file, name in NAMES])
def test_a_right_one_passes_every_case_and_a_wrong_one_fails_some(file, name):
    with open_evaluator(runpy.run_path(file)[name], Launch()) as evaluator:
        verdicts = verdicts_of(evaluator, Selection().cases_for(evaluator.identity))
    assert any(each.failed for each in verdicts) == (name.startswith("wrong_") and name not in PASSING)

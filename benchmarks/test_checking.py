"""A whole check as a process, against that of the reference."""

import os
import subprocess
from pathlib import Path

import pytest

from benchmarks.timing import MPII, against, peak_of_command, timed

ROOT = Path(__file__).parents[1]


def check(evaluator):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # An installed package has its bytecode.
    result = subprocess.run([*MPII, "check", evaluator], env=environment, capture_output=True)
    assert result.returncode in (0, 1)


@pytest.mark.mmeval
def test_mmeval(in_turns, report):
    ours, reference = in_turns(lambda: check("mmeval"), lambda: timed(check, "reference")[0], 5)
    work = "Checking mmeval: time over the reference's"
    report(work, against(ours, reference), ours / reference, "at most", 2.5)


def test_memory(benchmark, report):
    evaluators = ["reference", "mmeval", f"{ROOT}/examples/flawed_evaluator.py:pckh"]
    peak = benchmark.pedantic(lambda: max(peak_of_command("check", each) for each in evaluators))
    report("Checking: peak MB", "the largest process", peak / 1e6, "at most", 400)

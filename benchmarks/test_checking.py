"""A whole check as a process, against that of the reference."""

import os
import subprocess
from pathlib import Path

import pytest

from benchmarks.peers import checkout
from benchmarks.timing import MPII, against, peak_of_command, timed

ROOT = Path(__file__).parents[1]


def check(evaluator, statuses=(0, 1)):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # An installed package has its bytecode.
    result = subprocess.run([*MPII, "check", evaluator], env=environment, capture_output=True)
    assert result.returncode in statuses


def test_hrnet(in_turns, report):
    folder = checkout("hrnet")
    ours, reference = in_turns(lambda: check(folder, [1]), lambda: timed(check, "reference")[0], 5)
    work = "Checking HRNet's folder: time over the reference's"
    report(work, against(ours, reference), ours / reference, "at most", 1.5)


def test_declining(in_turns, report, tmp_path):
    """The slower way to be declined: a scorer is recognised and run, and fails the proof."""
    source = (ROOT / "examples/pose_repo/lib/dataset/mpii.py").read_text(encoding="utf-8")
    (tmp_path / "mpii.py").write_text(source.replace("100 *", "90 *"), encoding="utf-8")
    ours, reference = in_turns(lambda: check(tmp_path, [2]), lambda: timed(check, "reference")[0], 5)
    work = "Declining a repository: time over checking the reference"
    report(work, against(ours, reference), ours / reference, "at most", 1)


@pytest.mark.mmeval
def test_mmeval(in_turns, report):
    ours, reference = in_turns(lambda: check("mmeval"), lambda: timed(check, "reference")[0], 5)
    work = "Checking mmeval: time over the reference's"
    report(work, against(ours, reference), ours / reference, "at most", 2.5)


def test_memory(benchmark, report):
    evaluators = ["reference", "mmeval", f"{ROOT}/examples/flawed_evaluator.py:pckh"]
    peak = benchmark.pedantic(lambda: max(peak_of_command("check", each) for each in evaluators))
    report("Checking: peak MB", "the largest process", peak / 1e6, "at most", 400)

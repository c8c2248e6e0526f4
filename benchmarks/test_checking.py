"""A whole check as a process, against the same check by the first release, which has only small cases."""

import os
import subprocess
from pathlib import Path

import pytest

from benchmarks.timing import MPII, against, peak_of_command, timed

ROOT = Path(__file__).parents[1]
PLAIN = ROOT / "tests/plain_evaluator.py"
FIRST_RELEASE = "02956a9"
AP_WITH_MISTAKES = (
    PLAIN.read_text(encoding="utf-8")
    .replace("0.6 * math.hypot", "math.hypot")
    .replace("if len(poses) == 0:", "if False:")
)
CHECKS = {
    "the reference": ("reference", 2),
    "the plain PCKh example": (f"{PLAIN}:single", 2),
    "the plain AP example": (f"{PLAIN}:multi", 2),
    "PCKh with mistakes": (f"{ROOT}/examples/flawed_evaluator.py:pckh", 4),
    "AP with mistakes": ("{folder}/mistaken.py:multi", 4),
    "mmeval": ("mmeval", 4),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluators")
    (folder / "mistaken.py").write_text(AP_WITH_MISTAKES, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first-release")
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy has no commit {FIRST_RELEASE}")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def check(source, evaluator):
    environment = os.environ | {"PYTHONPATH": str(source), "PYTHONDONTWRITEBYTECODE": ""}
    command = [*MPII, "check", evaluator]
    result = subprocess.run(command, cwd=source, env=environment, capture_output=True, text=True)
    assert "explain all of them" in result.stdout or " conforms" in result.stdout


@pytest.mark.parametrize("work", CHECKS)
def test_time(in_turns, report, folder, first_release, work):
    evaluator, target = CHECKS[work][0].format(folder=folder), CHECKS[work][1]
    ours, first = in_turns(
        lambda: check(ROOT, evaluator), lambda: timed(check, first_release, evaluator)[0], 5
    )
    report(
        f"Checking {work}: time over the first release's",
        against(ours, first),
        ours / first,
        "at most",
        target,
    )


def test_memory(benchmark, report, folder):
    evaluators = [evaluator.format(folder=folder) for evaluator, _ in CHECKS.values()]
    peak = benchmark.pedantic(lambda: max(peak_of_command("check", each) for each in evaluators))
    report("Checking any of those: peak MB", "the largest process", peak / 1e6, "at most", 400)

"""How long a check takes with its diagnosis, as a process."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
AP_WITH_MISTAKES = (
    (EXAMPLES / "plain_evaluator.py")
    .read_text(encoding="utf-8")
    .replace("0.6 * math.hypot", "math.hypot")
    .replace("if len(poses) == 0:", "if False:")
)


@pytest.mark.parametrize(
    ("work", "evaluator"),
    [
        ("PCKh with mistakes", f"{EXAMPLES / 'flawed_evaluator.py'}:pckh"),
        ("AP with mistakes", "mistaken.py:multi"),
    ],
)
def test_check_with_diagnosis(benchmark, report, tmp_path, work, evaluator):
    (tmp_path / "mistaken.py").write_text(AP_WITH_MISTAKES, encoding="utf-8")
    command = [sys.executable, "-m", "conformance", "check", evaluator]
    options = {"cwd": tmp_path, "capture_output": True, "text": True}
    result = benchmark.pedantic(subprocess.run, [command], options, rounds=5)
    assert "explain all of them" in result.stdout
    report(f"`mpii check`, {work}", "seconds as a process", benchmark.stats.stats.min, "at most", 3)

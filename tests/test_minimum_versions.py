"""The quick part of the minimum environment, which CI runs: one run of each main command."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SAMPLE = "{examples}/sample/release.mat {examples}/sample"
# Each with its exit status, and with something that it prints. The Totals are those that the manual shows.
COMMANDS = {
    "quirks": (0, "empty-groups"),
    "check {examples}/flawed_evaluator.py:pckh --html report.html": (1, "head-factor"),
    f"score {SAMPLE}/improved.npy": (0, "86.9"),
    f"score {SAMPLE}/poses.json --task multi --groups {{examples}}/sample/groups.mat": (0, "81.6"),
    "convert {examples}/sample/improved.npy improved.h5 --to h5": (0, "improved.h5"),
    "fuzz {examples}/../conformance/mpii_pckh.py:pckh --count 5": (0, "5 scenes"),
}


def test_every_lower_bound_is_pinned():
    project, pins = ((ROOT / name).read_text() for name in ("pyproject.toml", ".ci/minimum-versions.txt"))
    lists = re.findall(r"^(?:dependencies|octave|test) = \[.*?\]$", project, re.M | re.S)
    bounds = dict(re.findall(r'"([\w-]+)>=([\d.]+)', "".join(lists)))
    assert "numpy" in bounds
    assert dict(re.findall(r"^([\w-]+)==(.+)", pins, re.M)) == bounds


def test_help_has_the_arguments_text_and_no_escapes(mpii):
    """Typer before 0.26 loses that text beside Click 8.5, and before 0.21.1 it escapes brackets."""
    text = mpii("check", "--help").stdout
    assert "file.py:function" in text
    assert "[default:" in text
    assert "\\[" not in text


@pytest.mark.slow(weight=0)  # With the newest versions, other tests cover these.
@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_works(mpii, tmp_path, command):
    result = mpii(*(word.format(examples=ROOT / "examples") for word in command.split()), cwd=tmp_path)
    status, shown = COMMANDS[command]
    assert (result.returncode, shown in result.stdout) == (status, True), result.stdout + result.stderr

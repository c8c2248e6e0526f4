"""The rows of --as."""

import csv
import io
import os
import subprocess
import sys

import msgspec
import pytest

import mpii_ref
from conformance.evaluators import BUILTINS, Launch, open_evaluator
from conformance.scoring.conventions import _outputs, stored_conventions
from mpii_ref import InputError
from tests.scoring import files
from tests.scoring.files import SAMPLE, TOTAL
from tools.conventions import checked_convention

GROUPS = SAMPLE / "release.mat", SAMPLE / "pruned.json", "--task", "multi", "--groups", SAMPLE / "groups.mat"
MINE = """
import numpy as np
def pckh(gt, pred, head_box):
    size = 0.6 * np.linalg.norm(head_box[:, 2:] - head_box[:, :2], axis=1)
    error = np.linalg.norm(pred - gt, axis=2)[:, 9] / size
    return {"total": 100 * (error < 0.51).mean(), "at": {0.2: 100 * (error < 0.2).mean()}}
def crash(gt, pred, head_box):
    raise KeyError("nose")
"""


@pytest.fixture
def nothing_installed(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("MPII_SOURCE_", "MPII_PYTHON_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)


@pytest.mark.usefixtures("mine")
def test_a_function_is_run_on_each_file_even_without_head_boxes(score, tmp_path, pred):
    perfect = files.npy(tmp_path / "perfect", files.GT + 1)
    first, second = score(files.hrnet(tmp_path / "truth"), pred, perfect, "--as", "mine.py:pckh")
    (row,) = first["as"]
    assert (row["name"], row["predicted"], row["total"], row["at"]) == (
        "mine.py:pckh",
        False,
        80,
        {"0.2": 60},
    )
    assert ("columns" in row, first["total"], second["as"][0]["total"]) == (False, TOTAL, 100)


@pytest.mark.usefixtures("mine")
def test_an_evaluator_that_fails_gives_no_row(refusal, gt, pred):
    assert "mine.py:crash failed on" in refusal("score", gt, pred, "--as", "mine.py:crash")


@pytest.mark.usefixtures("nothing_installed")
def test_a_built_in_name_is_predicted_and_says_so(run, score, gt, pred):
    """Of five head tops, one is wrong, and one is on the threshold, which bearpaw counts as wrong too."""
    hrnet, bearpaw = score(gt, pred, "--as", "hrnet", "--as", "bearpaw")[0]["as"]
    assert (hrnet["predicted"], hrnet["columns"]["head"], hrnet["total"]) == (True, 80, pytest.approx(TOTAL))
    assert (bearpaw["columns"]["head"], bearpaw["total"]) == (60, round(100 - (40 + 20 + 20) / 14, 2))
    lines = run("score", gt, pred, "--as", "hrnet").out.splitlines()
    assert (
        " ".join(lines[2].split())
        == "pred as hrnet (predicted) 80.0 100.0 100.0 90.0 90.0 100.0 100.0 - 95.7 -"
    )
    assert lines[4].startswith("hrnet was not run.")
    official, other = csv.DictReader(
        io.StringIO(run("score", gt, pred, "--as", "hrnet", "--format", "csv").out)
    )
    assert (official["as"], other["as"], other["predicted"], other["signature"]) == ("", "hrnet", "1", "")


@pytest.mark.usefixtures("nothing_installed")
def test_at_another_threshold_an_evaluator_has_only_what_it_reports(run, tmp_path, gt):
    """Every error is 0.105 head sizes, and HRNet's value for 0.1 is that of 0.11."""
    pred = files.npy(tmp_path / "pred", files.GT + [3.15, 0])  # noqa: RUF005
    options = "--as", "hrnet", "--threshold", 0.1, "--threshold", 0.5, "--threshold", 0.123
    _, official, hrnet = (line.split() for line in run("score", gt, pred, *options).out.splitlines()[:3])
    assert official[-4:-1] == ["0.0", "100.0", "100.0"]
    assert hrnet[4:] == [*"-" * 8, "100.0", "100.0", "-", "-"]


@pytest.mark.usefixtures("nothing_installed")
def test_groups(score):
    """poseval counts the people of empty groups as missed, and has a 15th joint with AP 0."""
    (row,) = score(*GROUPS, "--as", "poseval")[0]["as"]
    assert row["total"] == pytest.approx(43.54 * 14 / 15, abs=0.01)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--as", "hrnet", "--source", "nowhere"], "nowhere"),
        (["--as", "poseval"], "multi-person task"),
        (["--as", "hrnet", "--metric", "pcp"], "Leave --metric out"),
        (["--as", "hrnett"], "hrnett"),
        (["--source", "."], "--as"),
    ],
)
def test_refusals(refusal, gt, pred, options, words):
    assert words in refusal("score", gt, pred, *options)


def test_without_the_option_no_evaluator_is_loaded(gt, pred):
    command = [sys.executable, "-X", "importtime", "-m", "conformance", "score", gt, pred]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "conformance.scoring.tables" in imported
    assert [name for name in ("evaluators", "deviations", "cases") if f"conformance.{name}" in imported] == []


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] * (n != "mmeval")) for n in BUILTINS]
)
def test_the_stored_deviations_are_those_of_a_live_check(name):
    try:
        with open_evaluator(name, Launch(timeout=300)) as evaluator:
            checked = checked_convention(evaluator)
    except InputError:
        pytest.skip(f"no {name}: see docs/evaluators.md")
    stored = stored_conventions()[name]
    assert msgspec.structs.replace(checked, version=stored.version) == stored


@pytest.mark.data
@pytest.mark.slow
@pytest.mark.parametrize("name", stored_conventions())
def test_on_real_files_the_prediction_is_what_the_evaluator_gives(score, data, name):
    arguments = [data / "val/detections.mat", *(data / "val/predictions").iterdir()]
    if stored_conventions()[name].task == "multi":
        arguments = [*sorted((data / "multi").iterdir()), "--task", "multi"]
    run = score(*arguments, "--as", name)
    if run[0]["as"][0]["predicted"]:
        pytest.skip(f"no {name}: see docs/evaluators.md")
    for result in run:
        people = (mpii_ref.read_groups if "multi" in arguments else mpii_ref.read_people)(
            arguments[0], result["file"]
        )
        predicted = _outputs(stored_conventions()[name].reply(people), "")
        for output, values in predicted.items():
            assert result["as"][0][output] == pytest.approx(values, abs=1e-4), output

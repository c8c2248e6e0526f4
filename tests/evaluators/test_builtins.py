"""Each built-in name against the third party's real code. Only mmeval needs no environment variable."""

import json
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from conformance import check
from conformance.cases.scene import MultiScene
from conformance.evaluators.builtin import variable
from conformance.evaluators.interface import Launch
from conformance.evaluators.opening import open_evaluator
from mpii_ref import InputError
from tests.evaluators.scenes import ask, group, people, real_groups, real_people
from tests.evaluators.scorers import DATASET

# Total, Head and PCKh@0.1 of newell.h5, as measured by calling each evaluator directly.
SINGLE = {
    "mmeval": (88.4283, 95.9413, 21.5873),
    "mmpose": (88.4283, 95.9413, 21.5873),
    "hrnet": (88.4283, 95.9413, 25.4359),
    "simplebaseline": (88.4283, 95.9413, 25.4359),
    "paddledetection": (88.4283, 95.9413, 25.4359),
    "vitpose": (88.4283, 95.9413, 21.5899),
    "bearpaw": (87.98, 95.94, None),
    "princeton-vl": (89.2, 95.9, None),
}
STRICT = {"mmeval", "mmpose", "bearpaw", "princeton-vl"}
MULTI_TOTALS = {"poseval": 74.0, "pytorch-ppn": 79.3}
single = pytest.mark.parametrize("evaluator", SINGLE, indirect=True, scope="module")
multi = pytest.mark.parametrize("evaluator", MULTI_TOTALS, indirect=True, scope="module")


@cache
def toolkit_answers(data):
    return json.loads((data / "expected.json").read_text())


@single
@pytest.mark.data
def test_real_people(evaluator, data):
    answer = ask(evaluator, real_people(data))
    found = tuple(round(answer[key], 4) if key in answer else None for key in ("total", "head", "at.0.1"))
    assert found == SINGLE[evaluator.identity.name]
    joints = toolkit_answers(data)["val/detections.mat"]["val/predictions/newell.h5"]["joints"]
    half_a_digit = 0.5 * 10.0 ** -(evaluator.identity.decimals or 9)
    assert answer["shoulder"] == pytest.approx((joints[8] + joints[9]) / 2, abs=half_a_digit, rel=0)
    assert not {"auc", "upper_body", "joints.head_top", "curve.0.5"} & answer.keys()


@single
def test_the_threshold_is_where_the_evaluator_has_it(evaluator):
    totals = [ask(evaluator, people(error=error))["total"] for error in (-14.99, 14.99, 15, 15.01, -15.01)]
    on_threshold = 0 if evaluator.identity.name in STRICT else 100
    assert totals == pytest.approx([100, 100, on_threshold, 0, 0])


@single
def test_absent_and_negative_points(evaluator):
    scene = people(5)
    scene.gt[0] = scene.pred[0] = -scene.gt[0]
    scene.gt[1, :, 1] = np.nan  # Not annotated, so four people count.
    scene.pred[2] = np.nan  # Missing, so wrong.
    assert ask(evaluator, scene)["total"] == pytest.approx(75)


@pytest.mark.parametrize("evaluator", ["hrnet"], indirect=True, scope="module")
def test_undoing_the_pixel_offset_keeps_an_exact_prediction_exact(evaluator):
    scene = people(1)
    scene.gt[:] = scene.pred[:] = 0.1
    scene.head_box[:] = [0, 0, 3e-20, 4e-20]
    assert ask(evaluator, scene)["total"] == pytest.approx(100)


@multi
@pytest.mark.data
def test_real_groups(evaluator, data):
    answer = ask(evaluator, real_groups(data))
    (toolkit,) = toolkit_answers(data)["multi/mpi_val_groundtruth.mat"].values()
    joints = [value for key, value in answer.items() if key.startswith("joints.")]
    assert joints == pytest.approx(toolkit["joints"], abs=1e-9, rel=0)
    assert round(answer["total"], 1) == MULTI_TOTALS[evaluator.identity.name]


@multi
def test_a_group_without_poses_reaches_the_evaluator(evaluator):
    unfound = {**group(), "pred": np.empty((0, 16, 3))}
    answer = ask(evaluator, MultiScene([unfound, group()]))
    assert answer["joints.left_wrist"] == (50 if evaluator.identity.name == "poseval" else 100)


@pytest.mark.mmeval
def test_mmeval_needs_no_opencv(write, monkeypatch):
    monkeypatch.delenv("MPII_SOURCE_MMEVAL", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(write("cv2.py", "raise ImportError('libGL.so.1')").parent))
    with open_evaluator("mmeval", Launch()) as evaluator:
        assert (evaluator.identity.name, evaluator.identity.version) == ("mmeval", "0.2.1")
        assert ask(evaluator, people())["total"] == pytest.approx(100)


@pytest.fixture
def fork(write):
    write("fork/lib/dataset/mpii.py", DATASET)
    return Path("fork")


def test_a_fork_runs_its_own_code_and_is_left_untouched(fork, monkeypatch):
    monkeypatch.setenv("MPII_SOURCE_HRNET", str(fork))
    before = set(Path.cwd().rglob("*"))
    with open_evaluator("hrnet", Launch()) as evaluator:
        assert [ask(evaluator, people(error=error))["total"] for error in (15, 15.01)] == [100, 0]
    assert set(Path.cwd().rglob("*")) == before


def test_a_fork_that_cannot_be_called_gets_no_verdict(fork, write):
    write("fork/lib/dataset/mpii.py", DATASET.replace("gt_file = ", "gt_file = 1 / 0 or "))
    with pytest.raises(InputError, match=r"could not be driven.*ZeroDivisionError"):
        check("hrnet", source=fork)


def test_the_version_is_the_commit(fork):
    def git(*arguments):
        command = ["git", "-C", fork, "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def version():
        with open_evaluator("simplebaseline", Launch(source=fork)) as evaluator:
            return evaluator.identity.version

    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(*arguments)
    commit = git("rev-parse", "HEAD")[:8]
    assert version() == commit
    (fork / "lib/dataset/mpii.py").write_text(DATASET + "# Edited.")
    assert version() == f"{commit}-edited"


@pytest.mark.parametrize(
    ("name", "launch", "message"),
    [
        (
            "pytorch-ppn",
            Launch(),
            "github.com/NieXC/pytorch-ppn with --source PATH or MPII_SOURCE_PYTORCH_PPN",
        ),
        ("hrnet", Launch(source=Path("nowhere")), "nowhere is not a folder"),
        ("princeton-vl", Launch(source=Path("fork")), "fork has no test.py"),
        ("mmeval", Launch(source=Path("fork")), "fork has no mmeval/metrics/pck_accuracy.py"),
        ("hrnet", Launch(source=Path("fork"), task="multi"), "no MPII scorer .* for the multi task"),
        ("paddledetection", Launch(), "install paddledet in an environment of its own"),
        ("mmpose", Launch(), "mmpose is not installed.* -m pip install mmpose`"),
    ],
)
def test_a_missing_evaluator_is_one_clear_error(fork, monkeypatch, name, launch, message):
    for setting in ("source", "python"):
        monkeypatch.delenv(variable(setting, name), raising=False)
    with pytest.raises(InputError, match=message), open_evaluator(name, launch):
        pass

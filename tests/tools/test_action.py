"""The steps of action.yml, run as GitHub's runner would run them."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from mpii_ref import read_people

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
STEPS = {step["name"]: step for step in ACTION["runs"]["steps"] if "run" in step}
ONE_CASE = "--case single/head/sc-bias"


@pytest.fixture
def job(tmp_path):
    """Runs the action in `tmp_path`, and gives its exit status and the summary."""
    (temporary := tmp_path / "runner temp").mkdir()
    summary = temporary / "summary.md"
    runner = {"RUNNER_TEMP": temporary, "GITHUB_ACTION_PATH": ROOT, "GITHUB_STEP_SUMMARY": summary}

    def run(install=False, **inputs):
        values = {
            f"inputs.{id_}": inputs.get(id_, each.get("default", ""))
            for id_, each in ACTION["inputs"].items()
        }
        values["steps.python.outputs.python-path"] = sys.executable

        def filled(text):
            return re.sub(r"\$\{\{ (.*?) \}\}", lambda match: values[match[1]], text)

        if not install and not (temporary / "mpii-conformance").exists():
            (temporary / "mpii-conformance").symlink_to(sys.prefix)
        summary.write_text("")
        for step in STEPS.values() if install else [STEPS["Run"]]:
            status = subprocess.call(
                ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", filled(step["run"])],
                cwd=tmp_path / filled(step.get("working-directory", ".")),
                env=os.environ | runner | {name: filled(text) for name, text in step["env"].items()},
            )
            if status:
                break
        return status, summary.read_text(encoding="utf-8")

    return run


def test_no_script_holds_an_expression():
    assert [step for step in STEPS.values() if "${{" in step["run"]] == []


def test_the_gate_passes_and_fails_with_a_summary(job, mpii, tmp_path):
    name, baseline = "-my $(touch ran) 'eval'.py", "--`touch ran` ; b.json"
    (folder := tmp_path / "sub folder").mkdir()
    shutil.copy(ROOT / "examples/flawed_evaluator.py", folder / name)
    mpii("check", *ONE_CASE.split(), f"--baseline={baseline}", "--update", "--", f"{name}:pckh", cwd=folder)
    inputs = {"evaluator": f"{name}:pckh", "baseline": baseline, "working-directory": folder.name}
    status, summary = job(options=ONE_CASE, **inputs)
    assert (status, "Gate passed" in summary) == (0, True)

    shutil.copy(ROOT / "conformance/mpii_pckh.py", folder / name)
    status, summary = job(options=ONE_CASE, **inputs)
    assert (status, "unexpected pass" in summary) == (1, True)
    assert list(tmp_path.rglob("ran")) == []


def test_verify_fails_with_the_cause_in_the_summary(job, tmp_path):
    shutil.copytree(ROOT / "examples/sample", tmp_path / "sample")
    script = shutil.copy(ROOT / "examples/evaluate.py", tmp_path / "$(touch ran) eval.py")
    status, summary = job(command=shlex.join([sys.executable, script.name]), truth="sample/labels.json")
    assert (status, "people-left-out" in summary) == (1, True)
    assert list(tmp_path.rglob("ran")) == []


@pytest.mark.data
def test_verify_passes_a_whole_run_on_known_labels(job, data, tmp_path):
    """The example drops a short last batch, and 2,958 people are 87 batches of 34."""
    (sample := tmp_path / "sample").mkdir()
    shutil.copy(data / "val/valid.json", sample / "labels.json")
    people = read_people(data / "val/valid.json", data / "val/predictions/newell.h5")
    np.save(sample / "baseline.npy", people.pred)
    source = (ROOT / "examples/evaluate.py").read_text(encoding="utf-8")
    (tmp_path / "evaluate.py").write_text(source.replace("32", "34"), encoding="utf-8")
    status, summary = job(command=shlex.join([sys.executable, "evaluate.py"]))
    assert (status, "Total is official" in summary) == (0, True), summary


@pytest.mark.parametrize(
    ("inputs", "reason"),
    [
        ({}, "either evaluator or command"),
        ({"evaluator": "a.py:f", "command": "true"}, "either evaluator or command"),
        ({"command": "true", "baseline": "b.json"}, "baseline goes with evaluator"),
        ({"command": "true && touch ran"}, "into a script"),
        ({"command": "true\ntouch ran"}, "into a script"),
        ({"command": "echo 'open"}, "No closing quotation"),
        ({"evaluator": "absent.py:pckh"}, "absent.py"),
    ],
)
def test_an_error_is_in_the_summary_as_text(job, inputs, reason):
    status, summary = job(**inputs)
    heading, _, error = summary.splitlines()
    assert (status, heading) == (2, "## mpii gave no verdict (exit status 2)")
    assert error.startswith("    error: ")
    assert reason in error


@pytest.mark.slow(weight=0.2)
def test_it_installs_itself_from_its_own_folder(job, tmp_path):
    shutil.copy(ROOT / "conformance/mpii_pckh.py", tmp_path)
    status, summary = job(install=True, evaluator="mpii_pckh.py:pckh")
    assert (status, "It conforms" in summary) == (0, True)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_action_its_steps_and_the_example(tmp_path):
    """It reads no steps of an action, so those are also given to it as a workflow."""
    (workflows := tmp_path / ".github/workflows").mkdir(parents=True)
    (tmp_path / ".git").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path)
    example = (ROOT / "examples/gate/github-actions.yml").read_text(encoding="utf-8")
    (workflows / "example.yml").write_text(example.replace("OWNER/mpii-conformance@COMMIT", "./"))
    steps = {
        "on": {"workflow_call": {"inputs": {id_: {"type": "string"} for id_ in ACTION["inputs"]}}},
        "jobs": {"steps": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}},
    }
    (workflows / "steps.yml").write_text(json.dumps(steps))
    result = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")

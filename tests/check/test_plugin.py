"""The pytest plugin, in a repository of its own."""

import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from tests.check.conftest import ROOT

TEST = """
import pytest

@pytest.mark.mpii("mine.py:pckh", cases="single/head/*", tiers="core", {})
def test_mpii(mpii_case):
    mpii_case.check()
"""


@pytest.fixture
def repository(tmp_path):
    shutil.copy(ROOT / "examples/flawed_evaluator.py", tmp_path / "mine.py")
    (tmp_path / "pytest.ini").touch()
    return tmp_path


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", *arguments]
    output = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8").stdout
    return dict(re.findall(r"::test_mpii\[(\S+)\] ([A-Z]+)", output)), output


@pytest.mark.slow(weight=4)
def test_each_case_is_a_test_and_a_baseline_holds_the_known_failures(repository, mpii):
    (repository / "test_mine.py").write_text(TEST.format(""))
    strict, output = run_pytest(repository)
    assert strict["single/head/sc-bias"] == "FAILED"
    assert "Total is 100, not 92.8571" in output
    assert "mpii verify -- COMMAND" in output

    mpii("check", "mine.py:pckh", "--baseline", "b.json", "--update", cwd=repository)
    (repository / "test_mine.py").write_text(TEST.format('baseline="b.json"'))
    (repository / "docs").mkdir()
    gated, _ = run_pytest(repository / "docs", "..")
    assert gated == {case: result.replace("FAILED", "XFAIL") for case, result in strict.items()}

    shutil.copy(ROOT / "tests/plain_evaluator.py", repository / "mine.py")
    with (repository / "mine.py").open("a") as file:
        file.write("pckh = single\n")
    fixed, output = run_pytest(repository)
    assert fixed == strict
    assert "unexpected pass: single/head/sc-bias" in output


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ('baseline="absent.json"', "absent.json does not exist"),
        ('output="total"', "unexpected keyword argument 'output'"),
        ('python="nowhere"', "nowhere is not a program"),
    ],
)
def test_a_mistake_in_the_marker_is_one_error(repository, option, message):
    (repository / "test_mine.py").write_text(TEST.format(option))
    results, output = run_pytest(repository)
    assert (results, message in output, "1 error" in output) == ({}, True, True)


@pytest.mark.slow(weight=4)
def test_the_example_repository_passes():
    results, output = run_pytest(ROOT / "examples/gate")
    assert Counter(results.values()).keys() == {"PASSED", "XFAIL", "SKIPPED"}, output


CALLABLES = """
import mpii_ref
import pytest
from examples import flawed_evaluator

def pckh(gt, pred, head_box):
    return mpii_ref.pckh(gt, pred, mpii_ref.head_size(head_box)).total

@pytest.mark.mpii(evaluator=pckh, cases="single/head/sc-bias")
def test_mpii(mpii_case):
    mpii_case.check()

@pytest.mark.mpii(lambda *arrays: flawed_evaluator.pckh(*arrays), task="single", cases="single/head/sc-bias")
def test_lambda(mpii_case):
    mpii_case.check()
"""


def test_the_marker_takes_callables_even_in_a_package_called_conformance(repository, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    (package := repository / "tests/conformance").mkdir(parents=True)
    (package / "__init__.py").write_text("THEIRS = True")
    (package / "test_mine.py").write_text(CALLABLES + "def test_own():\n    from conformance import THEIRS")
    results, output = run_pytest(repository, "--strict-markers")
    assert results == {"single/head/sc-bias": "PASSED"}
    assert "1 failed, 2 passed" in output
    assert "Its deviations: head-factor" in output


def test_a_package_called_conformance_may_be_collected_after_the_marker(repository, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    (repository / "test_mine.py").write_text(CALLABLES)
    (package := repository / "tests/conformance").mkdir(parents=True)
    (package / "__init__.py").write_text("THEIRS = True")
    (package / "test_theirs.py").write_text("def test_own():\n    from conformance import THEIRS")
    assert "1 failed, 2 passed" in run_pytest(repository, "test_mine.py", "tests")[1]


UNRELATED = """
import sys, pytest

@pytest.fixture
def mpii_case():
    return "theirs"

@pytest.mark.mpii
def test_own_marker():
    assert not [name for name in sys.modules if name.startswith(("conformance.", "mpii_ref", "matlab_eval"))]

@pytest.mark.mpii("an argument")
def test_own_marker_with_an_argument():
    from conformance import THEIRS

def test_own_fixture(mpii_case):
    assert mpii_case == "theirs"

def test_own_description(pytestconfig):
    assert "pytest_mpii" in sys.modules
    assert [line for line in pytestconfig.getini("markers") if "mpii" in line] == ["mpii: needs the data"]
"""


def test_an_unrelated_project_with_the_same_names_is_left_alone(tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\nmarkers = mpii: needs the data")
    (tmp_path / "conformance").mkdir()
    (tmp_path / "conformance/__init__.py").write_text("THEIRS = True")
    (tmp_path / "test_other.py").write_text(UNRELATED)
    assert "4 passed" in run_pytest(tmp_path)[1]

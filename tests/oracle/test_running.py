"""The oracle's answers, and its life: whatever befalls Octave, nothing stays behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import replace

import psutil
import pytest

from conformance.cases.figures import figure
from conformance.cases.scene import as_files
from matlab_eval import Oracle, ToolkitFailure, oracle, toolkit
from mpii_ref import InputError
from tools.drafts.scenes import each_alone, people

pytestmark = pytest.mark.live

# The head top is missed: 13 of 14 joints are right, and half of Head.
SINGLE, MULTI = as_files(people(figure(miss=[9]))), as_files(each_alone(figure(miss=[9])))
TOTAL = pytest.approx(100 * 13 / 14, abs=1e-12)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The temporary folder. Every test ends by finding it empty, with no process at work in it."""
    (folder := tmp_path / "it's a [tëmp] 姿勢").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    wait_until(lambda: not working_in(folder))
    assert list(folder.iterdir()) == []


def working_in(folder):
    return [each for each in psutil.process_iter(["cwd"]) if (each.info["cwd"] or "").startswith(str(folder))]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def sabotaged(tmp_path):
    """Makes a copy of the toolkit in which the multi-person entry point runs our code."""

    def copy(code):
        (folder := tmp_path / """an "édited" copy""").mkdir()
        for name, content in toolkit.installed().items():
            (folder / name).write_bytes(content)
        (folder / "evaluateAP.m").write_text(f"function evaluateAP(~)\n{code}\nend\n")
        return folder

    return copy


def test_answers_and_errors_come_back_in_order(tmp_path, scratch):
    (files := tmp_path / """my "fïles" it's""").mkdir()
    SINGLE.write(files)
    with Oracle() as oracle:
        single, refused, multi = oracle.run([SINGLE, replace(SINGLE, pred=SINGLE.pred * 2), MULTI])
        assert oracle.run_folder("single", files).total == TOTAL
        assert len(working_in(scratch)) >= 2  # The driver and Octave: so the closing check can see them.
    assert (single.total, single.upper_body, single.columns["head"]) == (TOTAL, 100, 50)
    assert single.distances[0, :13] == pytest.approx(5**0.5 / 30, abs=1e-15)
    assert refused.kind == "error"
    assert "assert" in refused.message
    # The head top's detections are a miss and then a hit: precision 1/2 up to recall 1/2.
    assert multi.joints.tolist() == [100] * 13 + [25]
    assert len(list(files.iterdir())) == 3
    assert "oct2py" not in sys.modules


@pytest.mark.slow(weight=2)
@pytest.mark.parametrize(
    ("code", "failure"),
    [
        ("while true; end", ToolkitFailure("timeout", "Octave gave no answer in 5 s")),
        ("kill(getpid(), 9);", ToolkitFailure("died", "Octave died")),
    ],
    ids=["hung", "killed"],
)
def test_a_lost_octave_costs_one_case(sabotaged, code, failure):
    with Oracle(sabotaged(code), timeout=5) as oracle:
        before, lost, after = oracle.run([SINGLE, MULTI, SINGLE])
    assert (before.total, lost, after.total) == (TOTAL, failure, TOTAL)


@pytest.mark.slow(weight=2)
def test_an_octave_that_dies_between_cases_costs_one(scratch):
    with Oracle() as oracle:
        [driver] = [each for each in psutil.Process().children() if each in working_in(scratch)]
        [octave] = driver.children()
        octave.kill()
        lost, after = oracle.run([SINGLE, SINGLE])
    assert (lost.kind, after.total) == ("died", TOTAL)


def as_in_a_terminal():
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A test run in the background ignores it.


@pytest.mark.slow(weight=2)
def test_ctrl_c_ends_a_busy_octave(sabotaged, scratch):
    source = sabotaged("fclose(fopen('busy', 'w')); while true; end")
    command = [sys.executable, "-m", "conformance", "check", "toolkit", "--source", source]
    command += ["--task", "multi", "--case", "multi/average"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal) as child:
        wait_until(lambda: any(scratch.glob("*/cases/0/busy")))
        os.killpg(child.pid, signal.SIGINT)  # As a terminal does.
        assert child.communicate()[1].strip() == ""
    assert child.returncode == 130
    assert working_in(scratch) == []


def test_an_octave_that_hangs_as_it_starts_is_ended(tmp_path, monkeypatch):
    program = tmp_path / "my öctave"
    program.write_text('#!/bin/sh\n[ "$1" = --norc ] && echo 9.1.0 || exec sleep 600\n')
    program.chmod(0o755)
    monkeypatch.setenv("OCTAVE_EXECUTABLE", str(program))
    monkeypatch.setattr(oracle, "_START_SECONDS", 4)
    monkeypatch.setattr(oracle, "_STOP_SECONDS", 0.1)
    with pytest.raises(InputError, match="Octave did not start"), Oracle():
        pass


@pytest.mark.parametrize("name", ['say "x"', "a:b", "a\\b"])
def test_a_temporary_folder_that_octave_cannot_name_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / name))
    with pytest.raises(InputError, match="Set TMPDIR"), Oracle():
        pass


def test_the_maker_of_the_cases_may_ask_the_same_oracle():
    with Oracle() as one:

        def cases():
            for _ in range(3):
                list(one.run([MULTI]))
                yield SINGLE

        assert [each.total for each in one.run(cases())] == [TOTAL] * 3

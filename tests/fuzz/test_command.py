"""`mpii fuzz`, as a user runs it."""

import json
import os
import re
import select
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PLAIN = ROOT / "tests" / "plain_evaluator.py"


def planted(name):
    return f"{Path(__file__).with_name('planted.py')}:{name}"


@pytest.fixture
def fuzz(mpii, tmp_path):
    return lambda *arguments, **env: mpii("fuzz", *arguments, cwd=tmp_path, env=env)


@pytest.fixture
def saved(tmp_path):
    def read(name="fuzz-case.json"):
        [case] = json.loads((tmp_path / name).read_text(encoding="utf-8"))["cases"]
        return case

    return read


@pytest.mark.slow(weight=2)
def test_a_seed_gives_the_same_scenes_and_the_count_bounds_them(fuzz, tmp_path):
    def asked(seed, **env):
        # The evaluator runs in a copy of its folder, and a confined one could write nowhere else.
        env |= {"MPII_UNCONFINED": 1, "ASKED_LOG": tmp_path / "asked.log"}
        ran = fuzz(planted("logged"), "--count", 25, "--seed", seed, **env)
        assert (ran.returncode, ran.stderr) == (0, "")
        assert f"no disagreement with the reference in 25 scenes (seed {seed}, " in ran.stdout
        [log] = tmp_path.iterdir()  # No case file, and no folder of Hypothesis's.
        lines = log.read_text().splitlines()
        log.unlink()
        return lines

    first = asked(7, PYTHONHASHSEED=1)
    assert len(first) == len(set(first)) == 25
    assert asked(7, PYTHONHASHSEED=2) == first
    assert asked(8) != first


def test_time_bounds_a_search_that_has_no_count(fuzz):
    ran = fuzz(f"{PLAIN}:single", "--seconds", 1e-9)
    assert ran.returncode == 0
    assert "in 1 scene " in ran.stdout


@pytest.mark.slow(weight=2)
def test_a_finding_is_shrunk_saved_and_replayed_by_the_command_that_is_printed(fuzz, mpii, saved, tmp_path):
    name = """it's a "cäse".json"""
    ran = fuzz(planted("no_bias"), "--tier", "core", "--save", name)
    assert ran.returncode == 1
    case = saved(name)
    [person] = case["people"]
    # The least that shows too large a radius: one joint, wrong for the toolkit and right for the evaluator.
    assert len(person["gt"]) == len(person["pred"]) == 1
    assert (case["source"], case["expected"]["total"]) == ("reference", 0)
    assert "Total is 100, not 0" in ran.stdout

    replay = shlex.split(ran.stdout.partition("Replay it with: mpii ")[2])
    again = mpii(*replay, "--json", cwd=tmp_path)
    assert (again.returncode, json.loads(again.stdout)[0]["conforms"]) == (1, False)
    assert mpii("check", f"{PLAIN}:single", "--cases", name, cwd=tmp_path).returncode == 0


def test_a_crash_is_a_finding_and_replaces_no_file(fuzz, saved, tmp_path):
    (tmp_path / "fuzz-case.json").write_text("mine")
    ran = fuzz(planted("crowd_shy"), "--tier", "core")
    assert ran.returncode == 1
    assert re.search("crash: .*too many poses", ran.stdout)
    assert (tmp_path / "fuzz-case.json").read_text() == "mine"
    [group] = saved("fuzz-case-2.json")["groups"]
    assert (group["poses"], [person["gt"] for person in group["people"]]) == ([{}, {}, {}], [{}])


def test_a_wrong_value_does_not_shrink_into_a_crash(fuzz, saved):
    ran = fuzz(planted("wrong_and_fragile"), "--tier", "core")
    assert "Total is " in ran.stdout
    assert [list(person["gt"]) for person in saved()["people"]] == [["0"]]


@pytest.mark.slow(weight=2)
def test_skip_known_looks_past_a_diagnosed_deviation(fuzz):
    ran = fuzz(planted("halved_auc"), "--count", 20, "--skip-known")
    assert ran.returncode == 0
    assert re.match(r"Looking past: auc-[\w-]+\.\n.*no new disagreement.* [1-9]\d* with known", ran.stdout)


@pytest.mark.slow
def test_a_rare_bug_that_the_corpus_misses_is_found_behind_a_known_one(fuzz, mpii, saved):
    assert mpii("check", planted("rare")).returncode == 0
    ran = fuzz(planted("rare_and_halved_auc"), "--skip-known", "--count", 5000)
    assert ran.returncode == 1
    assert [1, 1] in [person["gt"].get("15") for person in saved()["people"]]


def test_only_the_chosen_output_counts(fuzz):
    assert fuzz(planted("halved_auc"), "--count", 20, "--output", "total").returncode == 0


@pytest.mark.slow(weight=2)
@pytest.mark.parametrize("task", ["single", "multi"])
def test_a_correct_evaluator_with_other_formulas_yields_nothing(fuzz, task):
    ran = fuzz(f"{PLAIN}:{task}", "--count", 120)
    assert ran.returncode == 0, ran.stdout
    assert 0 < int(re.search(r"(\d+) not judged", ran.stdout)[1]) < 60


@pytest.mark.slow(weight=2)
def test_a_terminal_gets_a_progress_bar(tmp_path):
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "conformance", "fuzz", "tests.fuzz.planted:logged", "--count", "10"]
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120", "PYTHONPATH": str(ROOT), "ASKED_LOG": os.devnull}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=terminal) as child:
        shown = b""
        while b"90%" not in shown and select.select([screen], [], [], 60)[0]:
            shown += os.read(screen, 65536)
        output = child.communicate()[0]
    os.close(screen)
    os.close(terminal)
    assert re.search(rb"Fuzzing tests.fuzz.planted:logged .*90%", shown)
    assert output.startswith(b"tests.fuzz.planted:logged: no disagreement")


@pytest.fixture
def interruptible():
    """A test run in the background ignores SIGINT, and would pass that on."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_ends_the_search_and_leaves_nothing(fuzz, tmp_path):
    ran = fuzz(planted("interrupting"), TMPDIR=tmp_path)
    assert (ran.returncode, ran.stdout, ran.stderr.strip()) == (130, "", "")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_during_shrinking_keeps_the_finding(fuzz, saved):
    ran = fuzz(planted("wrong_then_interrupting"), "--tier", "core")
    assert ran.returncode == 1
    assert sum(len(person["gt"]) for person in saved()["people"]) >= 16


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one evaluator"),
        (["reference"], "compared with itself"),
        ([f"{PLAIN}:single", "--seconds", "nan"], "--seconds must be above 0"),
        ([f"{PLAIN}:single", "--tier", "file"], "not the file tier"),
        ([f"{PLAIN}:single", "--save", "kept.json"], "kept.json: it exists"),
        ([f"{PLAIN}:single", "--save", "kept.json/case.json"], "kept.json is a file"),
        (["kept.json:pckh", "--save", "kept.json", "--force"], "also an input"),
        ([f"{PLAIN}:single", "--live"], "toolkit is missing"),
    ],
)
def test_bad_usage_is_refused_before_the_search(fuzz, tmp_path, arguments, message):
    (tmp_path / "kept.json").write_text("mine")
    ran = fuzz(*arguments, MPII_TOOLKIT=tmp_path / "none")
    assert (ran.returncode, ran.stdout) == (2, "")
    assert message in ran.stderr
    assert (tmp_path / "kept.json").read_text() == "mine"


@pytest.mark.slow(weight=2)
@pytest.mark.live
def test_live_saves_the_toolkits_answer(fuzz, mpii, saved, tmp_path):
    ran = fuzz(planted("halved_auc"), "--live", "--tier", "core")
    assert ran.returncode == 1
    assert "disagrees with the toolkit" in ran.stdout
    assert saved()["source"] == "toolkit"
    assert mpii("check", "reference", "--cases", tmp_path / "fuzz-case.json").returncode == 0


@pytest.mark.live
@pytest.mark.slow
def test_live_finds_no_fault_with_the_reference(fuzz):
    ran = fuzz("reference", "--live", "--count", 15)
    assert ran.returncode == 0
    assert "no disagreement with the toolkit in 15 scenes" in ran.stdout

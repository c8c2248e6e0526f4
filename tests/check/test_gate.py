"""The baseline: what breaks it, what does not, and that stored ones keep opening."""

import json
from contextlib import nullcontext
from pathlib import Path

import pytest

from conformance.answers import NoAnswer
from conformance.api import check_opened
from conformance.diagnosis.findings import Diagnosis
from conformance.gate.baseline import read_baseline, write_baseline
from conformance.options import Settings
from conformance.selection import Selection
from mpii_ref import InputError
from tests.check.conftest import ROOT, InProcess

CASE = "single/head/sc-bias"  # Total is 13 of 14.
STORED = Path(__file__).with_name("stored") / "baseline-1.json"


def giving(result):
    return InProcess(lambda right, scene: result(right) if callable(result) else result)


RIGHT = giving(lambda right: right)


@pytest.fixture
def gate(tmp_path, monkeypatch):
    # The gate compares answers, and a search for the cause of a made-up one is long.
    monkeypatch.setattr(Selection, "controls_for", lambda *_: [])
    monkeypatch.setattr("conformance.checking.diagnose", lambda *_: Diagnosis([], []))

    def run(*evaluators, update=False, patterns=(CASE,), outputs=(), tiers=()):
        options = {"case": patterns, "output": outputs, "tier": tiers, "baseline": run.path, "update": update}
        return check_opened(list(map(nullcontext, evaluators)), Settings(options))[0].gate

    run.path = tmp_path / "baseline.json"
    return run


def changes(gate):
    assert gate.passed == (not gate.changes)
    return [(change.kind, change.detail) for change in gate.changes]


CRASH, TIMEOUT = NoAnswer("crash", "oops"), NoAnswer("timeout", "slow")


@pytest.mark.parametrize("result", [50.0, float("nan"), float("inf"), None, CRASH, TIMEOUT])
def test_a_known_failure_passes(gate, result):
    gate(giving(result), update=True)
    again = gate(giving(result))
    assert (again.passed, again.known_failures) == (True, 1)


@pytest.mark.parametrize(
    ("before", "now", "kind", "detail"),
    [
        (1300 / 14, 50.0, "new_failure", "total is 50, and should be 92.8571"),
        (50.0, 50.001, "changed_value", "total was 50, is 50.001, and should be 92.8571"),
        (50.0, float("nan"), "changed_value", "total was 50, is NaN, and should be 92.8571"),
        (50.0, 1300 / 14, "unexpected_pass", "total was 50, and is now right"),
        (1300 / 14, CRASH, "new_failure", "was a pass, is crash: oops"),
        (50.0, CRASH, "changed_value", "was wrong in total, is crash: oops"),
        (CRASH, TIMEOUT, "changed_value", "was crash, is timeout: slow"),
        (CRASH, 1300 / 14, "unexpected_pass", "was crash, is a pass"),
    ],
)
def test_any_change_fails_and_is_named(gate, before, now, kind, detail):
    gate(giving(before), update=True)
    assert changes(gate(giving(now))) == [(kind, detail)]


def test_dropping_an_output_is_a_failure(gate):
    gate(RIGHT, update=True)
    assert [kind for kind, _ in changes(gate(giving(lambda right: right["total"])))] == ["new_failure"]


def test_a_newer_case_is_reported_and_does_not_count(gate):
    gate(giving(50.0), update=True)
    later = gate(giving(50.0), patterns=[CASE, "single/head/wide"])
    assert (later.passed, later.new_cases) == (True, ["single/head/wide"])


def test_a_team_can_gate_on_total_only(gate):
    other_auc = giving(lambda right: {**right, "auc": 1.0})
    gate(RIGHT, update=True)
    assert (gate(other_auc, outputs=["total"]).passed, gate(other_auc).passed) == (True, False)
    gate.path.unlink()
    gate(RIGHT, update=True, outputs=["total"])
    assert gate(other_auc).passed
    assert "auc" in gate(other_auc).unpinned_outputs


def test_an_update_keeps_what_its_filters_leave_out(gate, capsys):
    both = [CASE, "single/head/wide"]
    gate(
        giving({"total": 1.0, "auc": 2.0}),
        InProcess(lambda *_: 7.0, name="other"),
        update=True,
        patterns=both,
    )
    gate(giving({"total": 3.0, "auc": 4.0}), update=True, outputs=["total"])
    entries = json.loads(gate.path.read_text())["evaluators"]
    assert entries["mine"]["cases"] == {CASE: {"total": 3, "auc": 2}, both[1]: {"total": 1, "auc": 2}}
    assert entries["other"]["cases"] == {case: {"total": 7} for case in both}
    assert "accepting 1 changed case" in capsys.readouterr().err


def test_a_renamed_evaluator_keeps_its_baseline_unless_that_is_ambiguous(gate):
    gate(RIGHT, update=True)
    assert gate(InProcess(name="renamed")).passed
    gate(InProcess(name="second"), update=True)
    with pytest.raises(InputError, match="knows mine, second, but not renamed"):
        gate(InProcess(name="renamed"))


@pytest.mark.parametrize("update", [False, True])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": "mpii-baseline", "version": 99}', "version 99.*Upgrade"),
        ('{"format": "mpii-cases", "version": 1}', "mpii-cases file, where an mpii-baseline"),
        ("<<<<<<< HEAD\n", "not an mpii-baseline file"),
        (STORED.read_text()[:200], "not an mpii-baseline file"),
        (STORED.read_text().replace('{"total"', '{"totl"'), "'totl', which is no value's name"),
    ],
    ids=["newer", "another kind", "merge conflict", "cut off", "misspelt"],
)
def test_an_unusable_baseline_is_named_and_left_alone(gate, text, message, update):
    gate.path.write_text(text)
    with pytest.raises(InputError, match=message):
        gate(RIGHT, update=update)
    assert gate.path.read_text() == text


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_version_1_baseline_opens_whole(gate, saved):
    gate.path.write_bytes(saved(STORED.read_text()).encode())
    write_baseline(gate.path, read_baseline(gate.path))
    assert json.loads(gate.path.read_text())["evaluators"] == json.loads(STORED.read_text())["evaluators"]
    assert gate(giving(50.0)).passed


def test_the_example_baseline_holds_for_mmeval(check_json):
    status, (report,) = check_json("mmeval", "--baseline", ROOT / "examples/mmeval-baseline.json")
    assert (status, report["conforms"], report["gate"]["changes"]) == (0, False, [])
    assert report["gate"]["new_cases"] == [], "update it with --update"


@pytest.mark.slow(weight=4)
def test_a_failed_gate_exits_1_and_says_what_changed(mpii, tmp_path):
    code = tmp_path / "mine.py"
    command = "check", "mine.py:pckh", "--case", CASE, "--baseline", "b.json"
    code.write_text("def pckh(gt, pred, head_box): return 50")
    assert mpii(*command, "--update", cwd=tmp_path).returncode == 0
    code.write_text("def pckh(gt, pred, head_box): return 60.5")
    result = mpii(*command, cwd=tmp_path)
    assert result.returncode == 1
    assert f"changed value: {CASE}: total was 50, is 60.5, and should be 92.8571" in result.stdout


def test_gating_on_an_output_that_was_never_reported_is_an_error(gate):
    gate(giving(50.0), update=True)
    with pytest.raises(InputError, match=r"reports none of the chosen outputs\. Its baseline has total"):
        gate(giving(50.0), outputs=["head"])


def test_pinning_an_evaluator_that_never_answers_warns(gate, capsys):
    assert gate(giving(CRASH), update=True).updated
    assert "its baseline guards nothing" in capsys.readouterr().err

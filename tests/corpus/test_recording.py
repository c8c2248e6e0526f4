"""`mpii record`, on a few topics of the corpus."""

import shutil
from dataclasses import replace

import pytest
import typer

from conformance.answers import NoAnswer
from conformance.cases.recording import drift, recorded_octave
from conformance.cases.storage import FIXTURES, read_cases
from conformance.cli import record

TOPICS = ["single/entries", "multi/positives"]
OCTAVE = recorded_octave(FIXTURES)
CASES = [case for topic in TOPICS for case in read_cases(FIXTURES / f"{topic}.json")]


@pytest.fixture
def corpus(tmp_path):
    for name in ["manifest", *TOPICS]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(FIXTURES / f"{name}.json", tmp_path / f"{name}.json")
    return tmp_path


def edit(path, old, new):
    content = path.read_bytes()
    assert old in content
    path.write_bytes(content.replace(old, new, 1))


@pytest.mark.parametrize(
    ("name", "old", "new", "change"),
    [
        ("single/entries", b'"total": ', b'"total": 1', "single/entries/"),
        ("single/entries", b'"why": "', b'"why": "So. ', "single/entries/"),
        ("multi/positives", b"\n", b"\r\n", "multi/positives.json"),
        ("manifest", b'"VOCap.m": "', b'"VOCap.m": "0', "manifest.json"),
    ],
)
def test_any_edit_is_drift(corpus, name, old, new, change):
    assert drift(corpus, CASES, OCTAVE) == []
    edit(corpus / f"{name}.json", old, new)
    [found] = drift(corpus, CASES, OCTAVE)
    assert found.startswith(change)
    assert found.endswith(": differs")


def test_a_renamed_case_is_named_twice(corpus):
    renamed = [replace(CASES[0], id="single/entries/new"), *CASES[1:]]
    expected = [f"{CASES[0].id}: recorded, but not a case of the package", "single/entries/new: not recorded"]
    assert drift(corpus, renamed, OCTAVE) == expected


def test_only_another_octave_may_word_an_error_differently(corpus):
    raising = next(case for case in CASES if isinstance(case.expected, NoAnswer))
    reworded = [
        replace(case, expected=NoAnswer("crash", "other words")) if case is raising else case
        for case in CASES
    ]
    assert drift(corpus, reworded, "99.1") == []
    assert drift(corpus, reworded, OCTAVE) == [f"{raising.id}: differs"]
    answering = [replace(case, expected=CASES[-1].expected) if case is raising else case for case in CASES]
    assert drift(corpus, answering, "99.1") == [f"{raising.id}: differs"]


def test_a_damaged_manifest_is_named(mpii, corpus):
    (corpus / "manifest.json").write_text("{}")
    ran = mpii("record", "--check", "--folder", corpus)
    assert ran.returncode == 2
    assert "manifest.json is not an mpii-corpus file" in ran.stderr


@pytest.mark.slow(weight=2)
@pytest.mark.live
def test_check_fails_on_drift_and_recording_repairs_it(corpus, tmp_path_factory, monkeypatch, capsys):
    monkeypatch.setattr(
        record, "FIXTURES", shutil.copytree(corpus, tmp_path_factory.mktemp("package") / "cases")
    )

    def check():
        with pytest.raises(typer.Exit) as ended:
            record.command(check=True, folder=corpus)
        return ended.value.exit_code, capsys.readouterr().out.splitlines()

    edit(corpus / "multi" / "positives.json", b'"total": ', b'"total": 1')
    status, (change, summary) = check()
    assert (status, change) == (1, f"{read_cases(corpus / 'multi' / 'positives.json')[0].id}: differs")
    assert summary.startswith(f"Drift in {len(CASES)} cases")

    record.command(check=False, folder=corpus)
    assert (corpus / "multi/positives.json").read_bytes() == (FIXTURES / "multi/positives.json").read_bytes()
    assert check()[0] == 0

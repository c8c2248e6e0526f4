"""`--patch`, judged by git and by checking the patched checkout."""

import shlex
import shutil
import subprocess

import pytest

import conformance
from conformance.evaluators import edits_for
from conformance.evaluators.drivers.outline import outline
from conformance.evaluators.finding import Scorer
from mpii_ref import InputError
from tests.check.checkout import MENDED, PLAIN_MEAN, SCORER, write_checkout

CAUSES = {"head-top-only": "mpii.py:20", "at-next-threshold": "mpii.py:22"}


def as_on_windows(source):
    return source.replace("    ", "\t").replace("\n", "\r\n")


@pytest.mark.skipif(not shutil.which("git"), reason="no git")
def test_a_patch_applies_with_crlf_tabs_and_no_last_newline_inside_a_larger_repository(tmp_path, monkeypatch):
    folder = write_checkout(tmp_path / "pose net", as_on_windows(SCORER))
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    monkeypatch.chdir(folder)
    report = conformance.check(".", patch="../fix.patch", html="../page.html")

    assert {cause.id: cause.where for cause in report.causes if cause.where} == CAUSES
    assert set(report.patch.mends) == set(CAUSES)
    assert "undefined-distance-wrong" in report.patch.remains
    assert {each.output: each.status for each in report.patch.safety} == dict.fromkeys(
        ["total", "head", "at.0.1"], "equal"
    )
    assert sorted(path.name for path in folder.rglob("*")) == ["data", "mpii.py"]
    assert (folder / "mpii.py").read_bytes() == as_on_windows(SCORER).encode()

    subprocess.run(shlex.split(repr(report).partition("To apply it: ")[2].splitlines()[0]), check=True)
    assert (folder / "mpii.py").read_bytes() == as_on_windows(MENDED).encode()

    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert ">pose net</a>" in page
    assert "Alone, this cause moves PCKh@0.1 from 7.14286 to 21.4286." in page
    assert "1 of 14 correct at 0.1" in page


@pytest.mark.slow
def test_a_mistake_that_another_hides_is_mended_too(tmp_path):
    report = conformance.check(write_checkout(tmp_path / "net", PLAIN_MEAN), patch=tmp_path / "fix.patch")
    assert set(report.patch.mends) == {*CAUSES, "total-mean-of-joints"}
    assert {each.status for each in report.patch.safety} == {"equal"}


@pytest.mark.slow
def test_an_edit_that_makes_the_scorer_worse_is_not_offered(tmp_path):
    source = PLAIN_MEAN.replace("    # Head is", "    jnt_count = np.arange(16)\n    # Head is")
    report = conformance.check(write_checkout(tmp_path / "net", source), patch=tmp_path / "fix.patch")
    assert (report.patch.file, (tmp_path / "fix.patch").exists()) == (None, False)
    assert "No patch was written" in repr(report)


def test_a_patch_never_replaces_the_scorer(tmp_path):
    folder = write_checkout(tmp_path)
    with pytest.raises(InputError, match="also an input"):
        conformance.check(folder, patch=folder / "mpii.py", force=True)


@pytest.mark.parametrize(
    ("file", "deviation", "line", "edited"),
    [
        ("a.py", "head-top-only", "'Head PCK': PCKh[9],", "'Head PCK': 0.5 * (PCKh[9] + PCKh[8]),"),
        ("a.py", "head-top-only", "PCKh[9] = 0", None),
        ("a.py", "one-at-next-threshold", "pckAll[11] + pckAll[20, :]", "pckAll[10] + pckAll[20, :]"),
        ("a.py", "total-mean-of-joints", "np.mean(PCKh)", None),
        ("a.m", "head-top-only", "disp(PCKh(head))", "disp((PCKh(head)+PCKh(9))/2)"),
        ("a.m", "head-top-only", "% disp(PCKh(head))", None),
        (
            "a.m",
            "total-mean-of-joints",
            "jnt_count; mean(PCKh([1:6, 9:16]))",
            "jnt_count; sum(PCKh([1:6, 9:16]) .* jnt_count([1:6, 9:16])) / sum(jnt_count([1:6, 9:16]))",
        ),
    ],
)
def test_the_known_edits(tmp_path, file, deviation, line, edited):
    script = Scorer(tmp_path, tmp_path / file, outline(tmp_path / file, b"")[-1], None)
    assert dict(edits_for(deviation, script, [line])).get(0) == edited


def test_only_the_scorer_that_was_checked_is_edited(tmp_path):
    lines = ["def a():\n", "  PCKh[9]\n", "def b():\n", "  PCKh[9]\n", "def c():\n", "  PCKh[9]\n"]
    file = tmp_path / "a.py"
    second = Scorer(tmp_path, file, outline(file, "".join(lines).encode())[1], None)
    assert list(dict(edits_for("head-top-only", second, lines))) == [3]

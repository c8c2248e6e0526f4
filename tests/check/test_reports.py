"""Each format says the same, and an evaluator's words stay text in all of them."""

import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from msgspec import structs

from conformance.answers import NoAnswer
from conformance.checking import check_cases
from conformance.deviations.catalogue import CATALOGUE
from conformance.gate.changes import Change, Gate
from conformance.impact import measure_impact
from conformance.reports import endings, html_report, junit_report, markdown_report, print_reports
from conformance.reports.build import report_of
from conformance.selection import Selection
from conformance.verdicts import EVERYTHING
from tests.check.conftest import InProcess
from tests.diagnosis import mutants

MARKUP = "<script>document.title='run'</script> [red]a[/] | *b* `c` [d](e) ]]> &amp; {{ 7*7 }} :smile: 姿"
CONTROL = "\x1b[2J\x00\ud800\n# heading"


def head_top_only(result, scene):
    if len(scene.gt) == 3:
        return NoAnswer("crash", MARKUP + CONTROL)
    return {"total": result["total"], "columns": {"head": result["joints"][-1]}}


def report_on(checked, gate=None):
    return report_of(checked, measure_impact(None, checked, None), EVERYTHING, None, gate)


@pytest.fixture(scope="module")
def checked():
    evaluator = InProcess(head_top_only, name=MARKUP + CONTROL, version=MARKUP + CONTROL)
    return check_cases(evaluator, Selection().cases_for(evaluator.identity))


@pytest.fixture(scope="module")
def report(checked):
    return report_on(checked)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.links, self.ids, self.text = [], [], set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.ids |= {value for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


def assert_tells_all(text):
    assert text.count(MARKUP) >= 3  # The name, the version and an error.
    assert not set(text) & set("\x1b\x00\ud800")
    for part in ("head-top-only", "Head is the head top alone.", "Head -0.89", "Head is 100, not 50"):
        assert part in text


def test_terminal(report, capsys):
    print_reports([report], details=False)
    brief = capsys.readouterr().out
    assert_tells_all(brief)
    print_reports([report], details=True)
    failing, full = [case.id for case in report.cases if case.failed], capsys.readouterr().out
    assert [all(f"{case}:" in text for case in failing) for text in (brief, full)] == [False, True]


def test_a_narrow_terminal_loses_no_column_and_wraps_no_row(capsys, monkeypatch):
    evaluator = InProcess(lambda result, scene: {**result, "upper_body": 0})
    checked = check_cases(evaluator, Selection(tiers=["edge"]).cases_for(evaluator.identity))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    for name, value in {"COLUMNS": "60", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    print_reports([report_on(checked)], details=False)
    lines = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out).splitlines()
    assert max(map(len, lines)) <= 60
    headings = [word for line in lines if line.startswith("single ") for word in line.split()[1:]]
    assert (
        " ".join(headings) == "failing Total Head Shoulder Elbow Wrist Hip Knee Ankle Joints UBody AUC Curve"
    )


def test_markdown(report):
    page = Page(MarkdownIt("commonmark").enable("table").render(markdown_report([report])))
    assert_tells_all(page.text)
    assert not {"script", "a", "em", "code", "h1"} & set(page.tags)


@pytest.mark.parametrize("note", ["# Total is official", "---", "- a", "+ a", "1. a", "2) a", "3."])
def test_a_note_starts_no_block_of_markdown(report, note):
    def page(text):
        return Page(MarkdownIt().render(markdown_report([structs.replace(report, notes=[text, text])])))

    assert note in page(note).text
    assert page(note).tags == page("plain").tags


def test_html(report, checked):
    page = Page(html_report([report], [checked]))
    assert_tells_all(page.text)
    assert "script" not in page.tags
    assert {"svg", "path", "details"} <= set(page.tags)
    inner = {link for link in page.links if not link.startswith("data:")}
    assert inner
    assert inner <= {f"#{id_}" for id_ in page.ids}


@pytest.mark.slow(weight=2)
@pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium")
@pytest.mark.parametrize("width", [500, 1280])
def test_the_page_fits_the_window_in_a_browser(report, checked, tmp_path, width):
    probe = (
        "<script>document.body.id = 'over-' + (document.documentElement.scrollWidth > innerWidth)</script>"
    )
    path = tmp_path / "page.html"
    unguarded = html_report([report], [checked]).replace("Content-Security-Policy", "none")  # For the probe.
    path.write_text(unguarded + probe, encoding="utf-8")
    flags = [
        *("--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"),
        *("--disable-component-update", "--disable-sync", "--disable-quic"),
        *(f"--user-data-dir={tmp_path / 'profile'}", f"--window-size={width},900"),
        *["--no-sandbox"] * (os.geteuid() == 0),  # Chromium has no sandbox for root.
    ]
    shown = subprocess.run(
        ["chromium", *flags, "--dump-dom", path.as_uri()], capture_output=True, encoding="utf-8", timeout=120
    ).stdout
    assert "over-false" in Page(shown).ids
    assert "<title>run</title>" not in shown


def counts(suite):
    return {name: int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")}


def test_junit(report, checked):
    (suite,) = ElementTree.fromstring(junit_report([report]).encode())
    outcomes = [verdict.outcome for verdict in checked.verdicts]
    assert counts(suite) == {
        "tests": len(outcomes),
        "failures": outcomes.count("wrong"),
        "errors": outcomes.count("crash"),
        "skipped": outcomes.count("unjudged"),
    }
    assert MARKUP in suite.get("name")
    assert MARKUP in suite.find("testcase/error").get("message")
    assert all(each.text.startswith(each.get("message")) for each in suite.findall("testcase/*"))


def test_under_a_baseline_junit_fails_only_what_changed(checked):
    gate = Gate(False, [Change("single/head/sc-bias", "unexpected_pass", "is now right")], 0, [], [])
    (suite,) = ElementTree.fromstring(junit_report([report_on(checked, gate)]).encode())
    assert (counts(suite)["failures"], counts(suite)["errors"]) == (1, 0)
    assert suite.find("testcase[failure]").get("name") == "single/head/sc-bias"


@pytest.mark.parametrize(("task", "rule"), [("single", "S6"), ("multi", "M9")])
def test_the_broken_rule_is_one_of_the_evaluators_task(task, rule):
    checked = mutants.checked(mutants.mutant(task, [CATALOGUE["total-without-head"]]))
    report = report_on(checked)
    assert (
        [each.rule for each in report.rules if each.verdict == "broken"] == [report.causes[0].rule] == [rule]
    )


def test_a_case_whose_answer_is_nan_is_not_listed_as_both_explained_and_unexplained(capsys):
    evaluator = InProcess(lambda result, scene: 7.0)
    report = report_on(check_cases(evaluator, Selection().cases_for(evaluator.identity)))
    print_reports([report], details=True)
    assert capsys.readouterr().out.count("single/missing/nothing-annotated: ") == 1


def test_a_case_that_is_no_longer_run_fails_as_a_test(checked):
    gate = Gate(False, [Change("multi/fit/tie", "no_longer_run", "it lacks the task")], 0, [], [])
    tests = endings(report_on(checked, gate))
    assert [case for case, (ending, _) in tests.items() if ending == "fail"] == ["multi/fit/tie"]

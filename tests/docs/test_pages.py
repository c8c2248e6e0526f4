"""The manual's examples run as shown, and its links lead somewhere."""

import doctest
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import conformance.api
from tools.shown_output import ROOT, examples, manual, matches, run_examples, why_skipped

PAGES = {str(path.relative_to(ROOT)): path.read_text(encoding="utf-8") for path in manual()}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=() if page == "README.md" else pytest.mark.slow(weight=4))
        for page, text in PAGES.items()
        if any(examples(text))
    ],
)
def test_commands_print_what_is_shown(page):
    if why := why_skipped(PAGES[page]):
        pytest.skip(why)
    for example, result in run_examples(PAGES[page]):
        advice = "If only numbers differ, run python -m tools.regenerate shown"
        assert matches(example.shown, result.stdout), f"$ {example.command}\n{result.stdout}\n{advice}"
        assert result.returncode == 0 or (result.returncode == 1 and "Traceback" not in result.stdout)


@pytest.mark.usefixtures("clone")
@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if blocks(text, "pycon")])
def test_python_examples(page):
    test = doctest.DocTestParser().get_doctest("\n".join(blocks(PAGES[page], "pycon")), {}, page, page, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert (result.failed, result.attempted > 0) == (0, True)


@pytest.mark.slow(weight=4)
def test_the_examples_in_the_interfaces_docstrings():
    result = doctest.testmod(conformance.api)
    assert (result.failed, result.attempted > 0) == (0, True)


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.M)
    slugs = {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
    return slugs | set(re.findall(r'<a id="(.*?)"', text))


def test_links_lead_somewhere():
    broken = []
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"(?<!\\)\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (ROOT / page).parent / path if path else ROOT / page
            if not target.exists() or (anchor and anchor not in anchors(target.read_text(encoding="utf-8"))):
                broken.append(f"{page}: {path}#{anchor}")
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert [page for page in PAGES if page != "README.md" and f"({page})" not in PAGES["README.md"]] == []


def test_ci_calls_the_readmes_test_command():
    (command,) = (block for block in blocks(PAGES["README.md"], "sh") if "pytest" in block)
    assert command in (ROOT / ".ci/run").read_text()

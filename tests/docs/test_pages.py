"""The manual's examples run as shown, and its links lead somewhere."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def sessions(text):
    """Each command, with what it should print."""
    found = re.findall(r"^<!-- output of: (.*?) -->\n```text\n(.*?)^```", text, re.M | re.S)
    for block in blocks(text, "console"):
        found += [step.split("\n", 1) for step in re.split(r"^\$ ", block, flags=re.M)[1:]]
    return found


def matches(shown, printed):
    """A line of three dots stands for any lines."""
    lines = ("(?:.*\n)*" if line == "..." else re.escape(line) + " *\n" for line in shown.splitlines())
    return re.fullmatch("".join(lines), printed)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")


@pytest.mark.usefixtures("clone")
@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if sessions(text)])
def test_commands_print_what_is_shown(page):
    for command, shown in sessions(PAGES[page]):
        if "node " in command and not shutil.which("node"):
            pytest.skip("no node")
        result = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        assert matches(shown, result.stdout), f"$ {command}\n{result.stdout}"
        assert result.returncode == 0 or (result.returncode == 1 and "Traceback" not in result.stdout)


@pytest.mark.usefixtures("clone")
@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if blocks(text, "pycon")])
def test_python_examples(page):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(PAGES[page], "pycon")), {}, page, page, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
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

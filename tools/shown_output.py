"""The commands in the manual, and the output that it shows for them.

A command follows `$ ` in a `console` block, or stands in an `<!-- output of: ... -->` comment before a `text`
block. A line of three dots in the output stands for any lines, and three dots in a line for any text.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.optional import why_not_runnable

ROOT = Path(__file__).resolve().parents[1]
_GAP = "..."
_BLOCK = re.compile(r"^(?:<!-- output of: ([^\n]*) -->\n```text|```console)\n(.*?)^```", re.M | re.S)
_COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?")


@dataclass(frozen=True)
class Example:
    command: str
    shown: str
    start: int
    """Where `shown` begins in the page."""


def manual() -> list[Path]:
    return [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def examples(page: str) -> Iterator[Example]:
    for block in _BLOCK.finditer(page):
        if block[1]:
            yield Example(block[1], block[2], block.start(2))
        else:
            for step in _COMMAND.finditer(page, *block.span(2)):
                yield Example(step[1], step[2], step.start(2))


def why_skipped(page: str) -> str | None:
    return next(filter(None, (why_not_runnable(each.command) for each in examples(page))), None)


def run_examples(page: str) -> Iterator[tuple[Example, subprocess.CompletedProcess[str]]]:
    """Run a page's commands one after the other, in a scratch folder that has a copy of examples/."""
    # A reader has no checkouts of other people's evaluators.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MPII_SOURCE_")}
    environment |= {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
        "PYTHONUNBUFFERED": "1",
    }
    with TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", Path(folder, "examples"))
        for example in examples(page):
            result = subprocess.run(
                example.command,
                shell=True,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            )
            yield example, result


def matches(shown: str, printed: str) -> bool:
    lines = (
        "(?:.*\n)*" if line == _GAP else ".*".join(map(re.escape, line.split(_GAP))) + " *\n"
        for line in shown.splitlines()
    )
    return bool(re.fullmatch("".join(lines), printed))


def refreshed(page: str) -> tuple[str, list[str]]:
    """The page with today's numbers in its shown output, and what differs in more than its numbers."""
    unmatched = []
    for example, result in reversed(list(run_examples(page))):
        shown, lost = with_new_numbers(example.shown, result.stdout)
        page = page[: example.start] + shown + page[example.start + len(example.shown) :]
        if lost:
            unmatched += [f"`{example.command}` no longer prints {line!r}" for line in lost]
        elif not matches(shown, result.stdout):
            unmatched.append(f"`{example.command}` prints other lines too, or prints them in another order")
    return page, unmatched


def with_new_numbers(shown: str, printed: str) -> tuple[str, list[str]]:
    """Also returns the shown lines that have no counterpart. Those are left as they are."""
    if matches(shown, printed):
        return shown, []
    lines, rest, lost = shown.splitlines(), [line.rstrip() for line in printed.splitlines()], []
    for place, line in enumerate(lines):
        if line == _GAP:
            continue
        alike = [index for index, each in enumerate(rest) if _is_alike(line, each)]
        if not alike:
            lost.append(line)
            continue
        after_gap = place > 0 and lines[place - 1] == _GAP
        found = rest.index(line) if after_gap and line in rest else alike[0]
        lines[place], rest = line if _GAP in line else rest[found], rest[found + 1 :]
    return "".join(f"{line}\n" for line in lines), lost


def _is_alike(shown: str, printed: str) -> bool:
    return matches(shown, f"{printed}\n") or _wording(shown) == _wording(printed)


def _wording(line: str) -> list[str]:
    """A wider number moves a table's columns, and a count may turn a noun into its plural."""
    return [word.removesuffix("s") for word in _NUMBER.sub("0", line).split()]

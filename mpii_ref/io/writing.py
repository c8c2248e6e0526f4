"""Writing a file so that nothing of the user's is lost, and an error or Ctrl-C never leaves half of it."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mpii_ref.errors import InputError, about

# How each kind of report begins. Users keep the reports of earlier releases, so a pattern is never dropped.
_REPORTS = {
    "HTML": rb'\s*<!doctype html>.{,400}<meta name="mpii-report-version"',
    "JUnit": rb'<\?xml [^>]*>\s*<testsuites name="mpii-conformance"',
    # A heading of another kind shows that the user has written in it.
    "Markdown": rb"## Evaluator (?!.*\n#+ (?!Evaluator |Unexplained))"
    rb".*?\nIt (conforms on|does not conform|could not be judged)",
    "Markdown of verify": rb"## Numbers of (?!.*\n#+ (?!Numbers of ))"
    rb".*? (is|are) (official|not official|pooled|not judged)[.:]",
    "JSON": rb'\[\{"format_version": \d+, ("suite_version"|"name": [^\n]*"(signature|evidence)"): ',
    "CSV of groups": rb"format_version,group,image,x1,y1,x2,y2,scale\r?\n",
    "any other text, such as a patch": rb"(# |<!-- )Written by mpii-conformance\b",
    "PNG": rb"\x89PNG.{,400}tEXtCreator\0mpii-conformance",
    "PDF": rb"%PDF.*/Creator \(mpii-conformance\)",
    "SVG": rb"<\?xml .{,1200}<dc:title>mpii-conformance</dc:title>",
    "SVG without a creator": rb"<\?xml (?=.*>Normalised distance<).*>Detection rate, %<",
}
_READ_BYTES = 1 << 20  # A PDF names its creator at its end, and our plots are far smaller than this.


def real_target(path: Path) -> Path:
    """The file that `path` leads to. A rename would replace a link or a device, and not write to it."""
    target = Path(os.path.realpath(path))
    with about(path):
        if any(each.exists() and not each.is_file() for each in (path, target)):
            raise InputError("it is a folder, pipe or device. Give the path of a file to write.")
        if in_the_way := [parent for parent in target.parents if parent.is_file()]:
            raise InputError(f"{in_the_way[0].name} is a file, not a folder. Choose another place to write.")
    return target


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same name, and move it to `path` if the block succeeds."""
    target = real_target(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".mpii-") as folder:
        scratch = Path(folder, path.name)
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def require_writable(
    output: Path, inputs: Iterable[Path | None], *, force: bool = False, report: bool = False
) -> None:
    """Refuse, before the work, an output that cannot be written or that would cost the user a file.

    An input is never replaced, under any of its names. Any other file needs `force`, unless it is empty, as
    `mktemp` leaves it, or both it and the output are a `report` of ours.
    """
    target = real_target(output)
    folder = next(parent for parent in target.parents if parent.exists())
    with about(output):
        if not os.access(folder, os.W_OK | os.X_OK):
            raise InputError(f"nothing can be written in {folder}. Choose another place to write.")
        if not target.exists():
            return
        if any(path and path.exists() and target.samefile(path) for path in inputs):
            raise InputError("it is also an input, and would be replaced. Choose another place to write.")
        if target.stat().st_size and not force and not (report and _is_report(target)):
            found = "it exists, and is not known as a report of ours" if report else "it exists"
            raise InputError(f"{found}. Choose another place to write, or give --force to replace it.")


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_READ_BYTES)
    return any(re.match(pattern, start, re.DOTALL) for pattern in _REPORTS.values())

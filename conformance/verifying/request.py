"""One use of `verify`: it checks the options, runs or reads, judges, and writes the reports."""

import io
import json
import shlex
import shutil
import signal
import sys
import tempfile
from collections.abc import Sequence
from itertools import compress
from os import PathLike
from pathlib import Path

from msgspec.structs import replace

from conformance.answers import KEYS, named_keys
from conformance.terminal import note
from conformance.verifying import report
from conformance.verifying.judging import judge_log, judge_run
from conformance.verifying.labels import LabelFile, read_label_file
from conformance.verifying.model import Verification
from conformance.verifying.pooling import judge_rows
from conformance.verifying.record import ADDED, read_record
from conformance.verifying.text import read_rows
from mpii_ref.errors import InputError
from mpii_ref.io import AnyPath, load_truth, require_writable, write_text

_NOTHING = (
    "Print it with its name, as in 'PCKh@0.5: 88.43', or in a table under headings such as Head and Total."
)


def verify(
    subject: Sequence[AnyPath] | AnyPath,
    *,
    truth: AnyPath | None = None,
    data: Sequence[AnyPath] | None = None,
    origin: int | None = None,
    output: Sequence[str] | str = (),
    markdown: AnyPath | None = None,
    html: AnyPath | None = None,
    force: bool = False,
) -> tuple[Verification, ...]:
    """Judge the numbers of a command, given as a list of words, or of a file. The options are the command's.

    Raises InputError if the command fails, or no number is found.
    """
    if data is not None and (isinstance(data, str) or len(data) != 2):
        raise InputError("data takes two files: the ground truth, and then the predictions.")
    file = Path(subject) if isinstance(subject, str | PathLike) else None
    given = list(map(Path, data or ([truth] if truth else [])))
    outputs = [output] if isinstance(output, str) else output
    wanted = set(compress(KEYS, named_keys(outputs))) or set(KEYS)
    reports = {Path(to): form for to, form in ((markdown, report.markdown), (html, report.html)) if to}
    for path in reports:
        require_writable(path, [file, *given], force=force, report=True)
    is_run = file is None or file.is_dir()
    if (is_run and (data or origin is not None)) or (not is_run and truth):
        raise InputError(
            "--truth goes with a command, and --data GT PRED and --origin go with a log or a table."
        )
    labels = read_label_file(load_truth(given[0])) if given else None
    if not isinstance(subject, str | PathLike):
        rows = _of_command(list(map(str, subject)), labels, wanted)
    elif is_run:
        rows = _narrowed(judge_run(read_record(Path(subject)), labels), wanted)
    else:
        rows = _narrowed(_of_file(Path(subject), labels, given[1] if data else None, origin), wanted)
    name = subject_text(subject)
    if not rows:
        raise InputError(f"no {' or '.join(outputs) or 'result'} was found in {name}. {_NOTHING}")
    for path, form in reports.items():
        write_text(path, form(name, rows))
    return tuple(rows)


def subject_text(subject: Sequence[AnyPath] | AnyPath) -> str:
    return str(subject) if isinstance(subject, str | PathLike) else shlex.join(map(str, subject))


def _of_command(command: list[str], truth: LabelFile | None, wanted: set[str]) -> list[Verification]:
    from conformance.verifying.launch import run_observed  # It needs a POSIX system, and the rest does not.

    if not command:
        raise InputError("the command is an empty list.")
    record = Path(tempfile.mkdtemp(prefix="mpii-record-"))
    again = shlex.join(["mpii", "verify", str(record), *(["--truth", str(truth.path)] if truth else [])])
    way_on = ""
    try:
        if status := run_observed(command, record):
            ending = (
                f"exit status {status}" if status > 0 else f"signal {-status} ({signal.strsignal(-status)})"
            )
            raise InputError(f"the command failed with {ending}, so there is no verdict.")
        way_on = f"To judge it again: {again}"
        rows = _narrowed(judge_run(read_record(record, just_made=True), truth), wanted)
        if not rows:
            way_on = f"Write its result into {record / ADDED}, as in 'PCKh@0.5: 88.43', and run: {again}"
        elif truth or all(row.labels and row.labels.known for row in rows):
            way_on = ""
        else:
            way_on += " --truth GT"
        return rows
    finally:
        if way_on:
            note(f"The run's record is kept. {way_on}")
        else:
            shutil.rmtree(record, ignore_errors=True)


def _of_file(
    file: Path, truth: LabelFile | None, pred: Path | None, origin: int | None
) -> list[Verification]:
    content = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    lines = io.StringIO(content.decode(json.detect_encoding(content), "replace"), None).read().split("\n")
    rows = [replace(row, name=row.name or f"line {row.line + 1}") for row in read_rows(lines)]
    return judge_log(rows, truth, pred, origin) if truth and pred else list(judge_rows(rows, lines))


def _narrowed(rows: list[Verification], wanted: set[str]) -> list[Verification]:
    return [
        replace(
            row,
            outputs={key: each for key, each in row.outputs.items() if key in wanted},
            causes=tuple(each for each in row.causes if wanted.intersection(each.outputs)),
        )
        for row in rows
        if wanted.intersection(row.outputs)
    ]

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

import msgspec

from conformance.answers import KEYS, named_keys
from conformance.terminal import note
from conformance.verifying import report
from conformance.verifying.judging import judge_log, judge_run
from conformance.verifying.labels import LabelFile, read_label_file
from conformance.verifying.model import Verification
from conformance.verifying.pooling import columns_of, judge_rows
from conformance.verifying.record import read_record
from conformance.verifying.text import other_data_sets, read_rows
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
    wanted = set(compress(KEYS, named_keys(outputs)))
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
        rows = _of_command(list(map(str, subject)), labels)
    elif is_run:
        rows = judge_run(read_record(Path(subject)), labels)
    else:
        rows = _of_file(Path(subject), labels, given[1] if data else None, origin)
    if wanted:
        rows = [narrowed for row in rows if (narrowed := _narrowed(row, wanted)).outputs]
    name = subject_text(subject)
    if not rows:
        raise InputError(f"no {' or '.join(outputs) or 'result'} was found in {name}. {_NOTHING}")
    for path, form in reports.items():
        write_text(path, form(name, rows))
    return tuple(rows)


def subject_text(subject: Sequence[AnyPath] | AnyPath) -> str:
    return str(subject) if isinstance(subject, str | PathLike) else shlex.join(map(str, subject))


def _of_command(command: list[str], truth: LabelFile | None) -> list[Verification]:
    from conformance.verifying.launch import run_observed  # It needs a POSIX system, and the rest does not.

    if not command:
        raise InputError("the command is an empty list.")
    record = Path(tempfile.mkdtemp(prefix="mpii-record-"))
    is_kept = False
    try:
        if status := run_observed(command, record):
            ending = f"exit status {status}" if status > 0 else f"the signal {signal.Signals(-status).name}"
            raise InputError(f"the command failed with {ending}, so there is no verdict.")
        is_kept = True
        rows = judge_run(read_record(record), truth)
        is_kept = any(row.labels is None or row.labels.known is None for row in rows) and not truth
        return rows
    finally:
        if is_kept:
            again = shlex.join(["mpii", "verify", str(record), "--truth", str(truth.path if truth else "GT")])
            note(f"The run's record is kept. To judge it again: {again}")
        else:
            shutil.rmtree(record, ignore_errors=True)


def _of_file(
    file: Path, truth: LabelFile | None, pred: Path | None, origin: int | None
) -> list[Verification]:
    content = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    lines = io.StringIO(content.decode(json.detect_encoding(content), "replace"), None).read().split("\n")
    rows = read_rows(lines)
    if truth and pred:
        verdicts = judge_log(rows, truth, pred, origin)
    else:  # A paper's other tables, as for COCO, have no columns of ours.
        others = other_data_sets(lines, [*{row.table for row in rows if row.table is not None}])
        rows = [row for row in rows if columns_of(row)] or rows
        rows = [row for row in rows if row.table not in others] or rows
        verdicts = list(judge_rows(rows, others))
    return [
        msgspec.structs.replace(each, name=each.name or f"line {row.line + 1}")
        for row, each in zip(rows, verdicts, strict=True)
    ]


def _narrowed(row: Verification, wanted: set[str]) -> Verification:
    outputs = {key: each for key, each in row.outputs.items() if key in wanted}
    causes = tuple(each for each in row.causes if wanted.intersection(each.outputs))
    return msgspec.structs.replace(row, outputs=outputs, causes=causes)

"""One use of `verify`: it checks the options, runs or reads, judges, and writes the reports."""

import io
import json
import shlex
import shutil
import signal
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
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


@dataclass(frozen=True)
class Request:
    command: Sequence[str] = ()
    file: Path | None = None
    """A log or a table, - for standard input, or the kept record of a run."""
    truth: Path | None = None
    data: tuple[Path, Path] | None = None
    origin: int | None = None
    outputs: Sequence[str] = ()
    markdown: Path | None = None
    html: Path | None = None
    force: bool = False
    output_to_stderr: bool = False

    @property
    def subject(self) -> str:
        return shlex.join(self.command) if self.command else str(self.file)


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
    request = Request(
        truth=Path(truth) if truth else None,
        data=(Path(data[0]), Path(data[1])) if data else None,
        origin=origin,
        outputs=[output] if isinstance(output, str) else output,
        markdown=Path(markdown) if markdown else None,
        html=Path(html) if html else None,
        force=force,
    )
    if isinstance(subject, str | PathLike):
        return tuple(verified(replace(request, file=Path(subject))))
    if not subject:
        raise InputError("the command is an empty list.")
    return tuple(verified(replace(request, command=[str(word) for word in subject])))


def verified(request: Request) -> list[Verification]:
    """Raises InputError if there is nothing to judge."""
    wanted = {key for key, chosen in zip(KEYS, named_keys(request.outputs), strict=True) if chosen}
    reports = {
        path: render
        for path, render in ((request.markdown, report.markdown), (request.html, report.html))
        if path
    }
    for path in reports:
        require_writable(
            path, [request.file, request.truth, *(request.data or ())], force=request.force, report=True
        )
    is_run = request.file is None or request.file.is_dir()
    if (is_run and (request.data or request.origin is not None)) or (not is_run and request.truth):
        raise InputError(
            "--truth goes with a command, and --data GT PRED and --origin go with a log or a table."
        )
    truth_path = request.data[0] if request.data else request.truth
    truth = read_label_file(load_truth(truth_path)) if truth_path else None
    if request.file is None:
        rows = _of_command(request, truth)
    else:
        rows = (
            judge_run(read_record(request.file), truth) if is_run else _of_file(request.file, request, truth)
        )
    if wanted:
        rows = [narrowed for row in rows if (narrowed := _narrowed(row, wanted)).outputs]
    if not rows:
        raise InputError(
            f"no {' or '.join(request.outputs) or 'result'} was found in {request.subject}. {_NOTHING}"
        )
    for path, render in reports.items():
        write_text(path, render(request.subject, rows))
    return rows


def _of_command(request: Request, truth: LabelFile | None) -> list[Verification]:
    from conformance.verifying.launch import run_observed  # It needs a POSIX system, and the rest does not.

    record = Path(tempfile.mkdtemp(prefix="mpii-record-"))
    is_kept = False
    try:
        status = run_observed(list(request.command), record, request.output_to_stderr)
        if status:
            ending = f"exit status {status}" if status > 0 else f"the signal {signal.Signals(-status).name}"
            raise InputError(f"the command failed with {ending}, so there is no verdict.")
        is_kept = True
        rows = judge_run(read_record(record), truth)
        is_kept = any(row.labels is None or row.labels.known is None for row in rows) and not truth
        return rows
    finally:
        if is_kept:
            again = shlex.join(["mpii", "verify", str(record), "--truth", str(request.truth or "GT")])
            note(f"The run's record is kept. To judge it again: {again}")
        else:
            shutil.rmtree(record, ignore_errors=True)


def _of_file(file: Path, request: Request, truth: LabelFile | None) -> list[Verification]:
    content = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    lines = io.StringIO(content.decode(json.detect_encoding(content), "replace"), None).read().split("\n")
    rows = read_rows(lines)
    if truth and request.data:
        verdicts = judge_log(rows, truth, request.data[1], request.origin)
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

"""Names, numbers and tables as text. What users wrote stays text in every format."""

import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from rich.cells import cell_len

from mpii_ref.errors import InputError, printable

_LATEX = {letter: f"\\{letter}" for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def for_latex(text: str) -> str:
    escaped = printable(text).translate(str.maketrans(_LATEX))
    # The line break that ends the row above would take these as its own.
    return "{}" + escaped if escaped.lstrip().startswith(("[", "*")) else escaped


def for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(text))


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Numbers at full precision, and nothing for NaN."""
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(_for_csv, row) for row in rows)
    return stream.getvalue()


def _for_csv(value: object) -> object:
    if isinstance(value, str):  # A spreadsheet would run a cell that starts like a formula.
        text = printable(value)
        return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return None if isinstance(value, float) and math.isnan(value) else value


def heading(key: str) -> str:
    """The name of an output, or of one of its values."""
    output, _, part = key.partition(".")
    if output == "at" or (output == "curve" and part):
        return f"PCKh@{part or 't'}" if output == "at" else f"Curve at {part}"
    return {"upper_body": "UBody", "auc": "AUC"}.get(key, (part or key).replace("_", " ").capitalize())


def aligned(rows: list[list[str]]) -> list[list[str]]:
    rows = [list(map(printable, row)) for row in rows]
    name_width, *widths = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    return [
        [name + " " * (name_width - cell_len(name)), *map(str.rjust, cells, widths)] for name, *cells in rows
    ]


def markdown_table(rows: list[list[str]]) -> list[str]:
    """From escaped cells: names on the left, and numbers on the right."""
    head, *body = aligned(rows)
    rule = ["-" * len(head[0]), *("-" * (len(cell) - 1) + ":" for cell in head[1:])]
    return [f"| {' | '.join(row)} |" for row in (head, rule, *body)]


def markdown_rows(rows: list[list[str]]) -> str:
    return "\n".join(markdown_table([list(map(for_markdown, row)) for row in rows]))


def number(value: float | str, digits: int = 6) -> str:
    """A word in a number's place stays as it is."""
    return value if isinstance(value, str) else "NaN" if math.isnan(value) else f"{value:.{digits}g}"


def told_apart(first: float | str, second: float | str) -> tuple[str, str]:
    """With as many digits as that takes."""
    digits = next((n for n in (6, 12) if number(first, n) != number(second, n)), 17)
    return number(first, digits), number(second, digits)


def method_names(files: list[Path], given: list[str]) -> list[str]:
    """By default a file's stem, or its whole path where stems repeat."""
    if given and len(given) != len(files):
        raise InputError(f"give --name once for each of the {len(files)} prediction files, or not at all.")
    stems = Counter(file.stem for file in files)
    return given or [file.stem if stems[file.stem] == 1 else str(file) for file in files]


def json_text(value: object) -> str:
    """Records, arrays and plain values as strict JSON in ASCII, with NaN as null."""
    import msgspec  # Most runs of `mpii score` need none of it.

    # msgspec's own JSON refuses a file name that is not UTF-8.
    lenient = json.dumps(msgspec.to_builtins(value, enc_hook=lambda array: array.tolist()))
    return json.dumps(json.loads(lenient, parse_constant=lambda _: None))

"""CSV files, as programs and spreadsheets save them. Each column becomes an array under its heading."""

import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from mpii_ref.errors import InputError, counted
from mpii_ref.io.containers.nested import column
from mpii_ref.io.names import IMAGE_NAME, key_named, names_poses, words
from mpii_ref.io.variables import Arrays, note

Row = tuple[int, list[str]]
"""The number of a line, and its cells."""

_SAMPLED_LETTERS, _SAMPLED_ROWS = 2**16, 500
_WIDE = 28  # The fewest cells that hold a pose.
_SEPARATORS = "\t;|, "  # The first that fits is taken, since commas and spaces also occur inside cells.
_MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none"}
_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")
_PLAIN_DIGITS = str.maketrans("\N{MINUS SIGN}", "-", " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}")


def decode(source: IO[bytes]) -> Arrays:
    encoding = json.detect_encoding(source.read(4))
    source.seek(0)
    with io.TextIOWrapper(source, encoding, errors="replace", newline="") as text:
        try:
            separator = _separator(text.read(_SAMPLED_LETTERS))
            text.seek(0)
            headings, rows = _split_header(list(_rows(text, separator)))
        except csv.Error as error:
            raise InputError(f"it is not a MAT, HDF5 or NumPy file, nor JSON or CSV ({error}).") from error
    width = len(headings)
    needed = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    for line, cells in rows:
        if len(cells) < needed or "".join(cells[width:]).strip():
            raise InputError(
                f"its line {line:,} has {counted(len(cells), 'cell')}, where the table has {width} columns. "
                "Give every row all the columns, with NaN for an unknown value."
            )
    mark = _decimal_mark([cell for _, cells in rows[:_SAMPLED_ROWS] for cell in cells])
    columns = zip(*(cells + [""] * (width - len(cells)) for _, cells in rows), strict=False)
    lines = [line for line, _ in rows]
    return {
        name: _column(name, cells, lines, mark)
        for name, cells in zip(_names(headings), columns, strict=False)
    }


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader if not _is_aside(cells))


def _is_aside(cells: list[str]) -> bool:
    """An empty row, a title or a comment. A person with no joints still has a number or an image's name."""
    filled = [cell.strip() for cell in cells if cell and not cell.isspace()]
    if filled and filled[0].startswith("#"):
        return len(filled) < _WIDE and not _is_short_header(filled)
    return len(filled) <= 2 and not any(
        _is_number(cell) or IMAGE_NAME.fullmatch(cell) or names_poses(cell) for cell in filled
    )


def _is_short_header(cells: list[str]) -> bool:
    """Of a table with a row for each joint, or with a whole pose in one cell."""
    if not 1 < len(cells) < _WIDE or any(len(cell.split()) > 2 for cell in cells):
        return False
    return {"x", "y"} <= {word for cell in cells for word in words(cell)} or any(map(names_poses, cells))


def _separator(start: str) -> str:
    for separator in _SEPARATORS if "\0" not in start else "":
        for _, cells in _rows(start.splitlines()[:_SAMPLED_ROWS], separator):
            # Any long line of a log has many spaces.
            is_wide = (sum(map(_is_number, cells)) if separator == " " else len(cells)) >= _WIDE
            if is_wide or _is_short_header(cells):
                return separator
    first = start.strip().partition("\n")[0].strip()
    raise InputError(
        "it is not a MAT, HDF5 or NumPy file, nor JSON, nor a CSV file of poses"
        + (f": it begins with {first[:40]!r}" if first.isprintable() else "")
        + ". A table needs an x and a y for each of the 16 joints."
    )


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Each column's heading, which may be empty or span several rows, and the rows below."""
    header: list[list[str]] = []
    for at, (_, cells) in enumerate(rows):
        filled = [cell.strip() for cell in cells if cell.strip()]
        values = sum(_is_number(cell) or cell.lower() in _MISSING for cell in filled)
        # pandas numbers the columns of an array, and NumPy writes a header as a comment.
        digits = [int(cell) for cell in filled if cell.isdecimal()]
        counts = len(digits) >= _WIDE and digits == list(range(min(digits[0], 1), digits[-1] + 1))
        if (len(filled) >= _WIDE and (counts or 2 * values < len(filled))) or (
            not header and _is_short_header(cells)
        ):
            header.append(cells[1:] if cells[0] == "#" and len(cells) > len(rows[-1][1]) else cells)
        elif header or (len(cells) >= _WIDE and 2 * values >= len(filled)):
            places = range(max(map(len, [cells, *header])))
            headings = [" ".join(row[place] for row in header if place < len(row)) for place in places]
            return headings, [row for row in rows[at:] if row[1] not in header]
    raise InputError("it is a table with no rows of numbers. Give one row for each person.")


def _names(headings: list[str]) -> Iterator[str]:
    """A column without a heading is `column N`, and repeated headings are numbered as pandas does it."""
    totals, seen = Counter(headings), Counter[str]()
    for place, heading in enumerate(headings, 1):
        if place == 1 and any(headings) and words(heading) in ([], ["unnamed", "0"]):
            yield "id"  # The index of a data frame.
        elif not any(map(str.isalpha, heading)):
            yield f"column {place}"
        elif len(words(heading)) == 1 and (totals[heading] > 1 or f"{heading}.1" in totals):
            yield f"{heading.strip()}.{seen[heading]}"
        else:
            yield heading.replace("/", "_") + " " * seen[heading]
        seen[heading] += 1


def _digits(cell: str) -> str:
    return cell.strip().translate(_PLAIN_DIGITS).lower()


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_digits(cell)))


def _decimal_mark(cells: list[str]) -> str:
    """The mark of those numbers in which it cannot be a thousands separator, if there are any."""
    marked = [text for text in map(_digits, cells) if ("." in text or "," in text) and _is_number(text)]
    clear = [text for text in marked if not _GROUPED.fullmatch(text)] or marked
    return max(".,", key=[max(".,", key=text.rfind) for text in clear].count)


def _column(name: str, cells: tuple[str, ...], lines: list[int], mark: str) -> NDArray[Any]:
    with suppress(ValueError, RecursionError):
        if cells[0].startswith("["):
            return column([json.loads(cell or "null") for cell in cells])
    with suppress(ValueError):
        if mark == ".":
            return np.array(list(map(float, cells)))
    values = [_number(cell, mark) for cell in cells]
    if None not in values:
        return np.array(values)
    if key_named(name) or sum(map(_is_number, cells)) <= values.count(None):
        return np.array([cell.strip() for cell in cells])
    at = values.index(None)
    return note(f"{cells[at][:30]!r} in line {lines[at]:,} is no number with the decimal mark {mark!r}")


def _number(cell: str, mark: str) -> float | None:
    text = _digits(cell)
    if text in _MISSING:
        return math.nan
    whole, _, fraction = text.partition(mark)
    if _GROUPED.fullmatch(whole):
        whole = re.sub("[.,]", "", whole)
    with suppress(ValueError):
        return float(f"{whole}.{fraction}" if fraction or "." in whole else whole)
    return None

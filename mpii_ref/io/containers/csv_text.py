"""CSV files with a row for each person, as programs and spreadsheets save them."""

import csv
import io
import json
import math
import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, NamedTuple

import numpy as np

from mpii_ref.errors import InputError, counted
from mpii_ref.io.containers.csv_columns import Columns, by_heading, by_order, words
from mpii_ref.io.limits import require_array_size
from mpii_ref.io.variables import Arrays, Sheet, record_to_arrays

_SAMPLED_LINES = 500
_FEWEST_COLUMNS = 28
_BEYOND_PIXELS = 100_000
_SEPARATORS = "\t;|, "  # The first that fits is taken, since commas and spaces also occur inside cells.
_NO_ROWS = "it is a table with no rows of numbers. Give one row for each person."
_MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none"}
_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf")
_GROUPED = re.compile(r"[-+]?[1-9]\d?[.,]\d{3}")  # It may be a number of pixels in the thousands.
_IMAGE = re.compile(r".+\.(jpe?g|png)", re.IGNORECASE)
_PLAIN_DIGITS = str.maketrans("\N{MINUS SIGN}", "-", " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}")


class Row(NamedTuple):
    line: int
    cells: list[str]


def decode(source: IO[bytes]) -> Arrays:
    encoding = json.detect_encoding(source.read(4))
    source.seek(0)
    with io.TextIOWrapper(source, encoding, errors="replace", newline="") as text:
        start = list(islice(text, _SAMPLED_LINES))
        try:
            separator = _separator(start)
            return record_to_arrays(_sheet(_rows(chain(start, text), separator), separator))
        except csv.Error as error:
            raise InputError(f"it is not a MAT, HDF5 or NumPy file, nor JSON or CSV ({error}).") from error


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return (Row(reader.line_num, cells) for cells in reader if len(cells) > 1 or "".join(cells).strip())


def _separator(lines: list[str]) -> str:
    for separator in _SEPARATORS:
        if any(
            len(row.cells) >= _FEWEST_COLUMNS and any(map(_is_number, row.cells))
            for row in _rows(lines, separator)
        ):
            return separator
    if any(line.count(separator) >= _FEWEST_COLUMNS - 1 for line in lines[:1] for separator in "\t;,"):
        raise InputError(_NO_ROWS)
    first = "".join(lines).strip().partition("\n")[0].strip()
    raise InputError(
        "it is not a MAT, HDF5 or NumPy file, nor JSON, nor a CSV file with a row of numbers for each person"
        + (f": it begins with {first[:40]!r}" if first.isprintable() else "")
        + ". A row needs an x and a y for each of the 16 joints."
    )


def _sheet(rows: Iterator[Row], separator: str) -> Sheet:
    sample = list(islice(rows, _SAMPLED_LINES))
    headings, sample = _split_header(sample)
    width = len(headings)
    people = [row.cells + [""] * (width - len(row.cells)) for row in sample if not _is_aside(row.cells)]
    table = [list(column) for column in zip(*people, strict=False)]
    joints = by_heading(headings) or _by_position(table)
    named = {" ".join(words(heading)): column for column, heading in enumerate(headings)}
    scale, activity = named.get("scale"), named.get("category")
    image = next((at for at, cells in enumerate(table) if _IMAGE.fullmatch(cells[0].strip())), None)
    if image is None and scale is not None:
        image = named.get("name")
    wanted = [*chain.from_iterable(joints), *([] if scale is None else [scale])]
    mark = _decimal_mark([cell for column in wanted for cell in table[column]], separator)

    values, images, activities, empty = array("d"), [], [], []
    for line, cells in chain(sample, rows):
        if _is_aside(cells) or cells == headings:
            empty += [line] * (not "".join(cells).strip())
            continue
        if len(cells) <= max(wanted) or "".join(cells[width:]).strip():
            raise InputError(
                f"its line {line:,} has {counted(len(cells), 'cell')}, where the table has {width} columns. "
                "Give every person all the columns, with NaN for an unknown value."
            )
        values.extend(_numbers(Row(line, cells), wanted, mark))
        require_array_size("of numbers", [len(values)])
        cells += [""] * (width - len(cells))
        images.append("" if image is None else cells[image].strip())
        activities.append("" if activity is None else cells[activity].strip())
    numbers = np.frombuffer(values).reshape(-1, len(wanted))
    return Sheet(
        points=numbers[:, : len(joints) * len(joints[0])].reshape(len(numbers), len(joints), -1),
        scale=np.empty(0) if scale is None else numbers[:, -1],
        images=np.array(images, dtype=np.str_),
        activities=np.array([] if activity is None else activities, dtype=np.str_),
        empty_lines=np.array(empty, dtype=np.intp),
    )


def _is_aside(cells: list[str]) -> bool:
    """An empty row, a title or a comment. A person with no joints still has a number or an image's name."""
    filled = [cell.strip() for cell in cells if cell and not cell.isspace()]
    if not filled or (
        filled[0].startswith("#")
        and 2 * sum(map(_is_number, cells)) < _FEWEST_COLUMNS
        and filled[0] != "#N/A"
    ):
        return True
    return len(filled) <= 2 and not any(_is_number(cell) or _IMAGE.fullmatch(cell) for cell in filled)


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Each column's heading, which may be empty or span several rows, and the rows that are people."""
    header: list[list[str]] = []
    for at, (_, cells) in enumerate(rows):
        filled = [cell.strip() for cell in cells if cell.strip()]
        values = sum(_is_number(cell) or cell.lower() in _MISSING for cell in filled)
        # pandas numbers the columns of an array, and NumPy writes a header as a comment.
        counts = sum(map(str.isdigit, filled)) >= _FEWEST_COLUMNS and _counts_up(
            list(filter(_is_number, filled))
        )
        if len(filled) >= _FEWEST_COLUMNS and (counts or values < len(filled) / 2):
            header.append(cells[1:] if cells[0] == "#" and len(cells) > len(rows[-1].cells) else cells)
        elif not _is_aside(cells) and (
            header or (len(cells) >= _FEWEST_COLUMNS and 2 * values >= len(filled))
        ):
            width = max(map(len, [cells, *header]))
            return [
                " ".join(row[column] for row in header if column < len(row)) for column in range(width)
            ], rows[at:]
    raise InputError(_NO_ROWS)


def _by_position(table: list[list[str]]) -> Columns:
    """Columns of text are passed over, as are ids before the joints, a score after them, and empty ends."""
    columns = [at for at, cells in enumerate(table) if 2 * sum(map(_is_text, cells)) <= len(cells)]
    while columns and not (joints := by_order(columns)):
        first, last = table[columns[0]], table[columns[-1]]
        if not "".join(last).strip():
            columns.pop()
        elif not "".join(first).strip() or _are_ids(first):
            columns.pop(0)
        elif len(columns) in (29, 33) and all(0 <= value <= 1 for value in _values(last)):
            columns.pop()
        else:
            break
    if columns and joints:
        return joints
    raise InputError(
        f"it is a table with {counted(len(columns), 'column')} of numbers, and no headings that name x and "
        "y. Give 32 columns, x and y for each of MPII's 16 joints, or add headings such as x0, y0, x1, y1."
    )


def _values(cells: list[str]) -> list[float]:
    """Roughly, since the decimal mark is not known yet. What is no plain number is NaN."""
    plain = (_digits(cell).replace(",", ".") for cell in cells)
    return [float(text) if _is_number(text) and text.count(".") <= 1 else math.nan for text in plain]


def _counts_up(cells: list[str]) -> bool:
    values = _values(cells)
    return any(values == list(range(first, first + len(cells))) for first in (0, 1))


def _are_ids(cells: list[str]) -> bool:
    """They number the rows, or are too large for pixels, as MPII's image names are."""
    values = _values(cells)
    return _counts_up(cells) or (all(map(float.is_integer, values)) and max(values) > _BEYOND_PIXELS)


def _digits(cell: str) -> str:
    return cell.strip().translate(_PLAIN_DIGITS).lower()


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_digits(cell)))


def _is_text(cell: str) -> bool:
    return not _is_number(cell) and _digits(cell) not in _MISSING


def _decimal_mark(cells: list[str], separator: str) -> str:
    """The mark of those numbers in which it cannot be a thousands separator."""
    marked = [text for cell in cells if _is_number(cell) and {".", ","} & set(text := _digits(cell))]
    clear = [max(".,", key=text.rfind) for text in marked if not _GROUPED.fullmatch(text)]
    if clear:
        return max(".,", key=clear.count)
    if marked and (separator == ";" or "," in "".join(marked)):
        raise InputError(
            f"its number {marked[0]} may have a decimal mark or a thousands separator, and no other number "
            "tells which. Save it without thousands separators, and with commas between the columns."
        )
    return "."


def _numbers(row: Row, columns: list[int], mark: str) -> list[float]:
    if mark == ".":
        try:
            return [float(row.cells[column]) for column in columns]
        except ValueError:
            pass
    return [_number(row, column, mark) for column in columns]


def _number(row: Row, column: int, mark: str) -> float:
    text = _digits(row.cells[column])
    if text in _MISSING:
        return math.nan
    whole, _, fraction = text.partition(mark)
    if _GROUPED.fullmatch(whole):
        whole = whole[:-4] + whole[-3:]
    try:
        return float(f"{whole}.{fraction}" if fraction or "." in whole else whole)
    except ValueError:
        raise InputError(
            f"its line {row.line:,} has {row.cells[column][:30]!r} in column {column + 1}, which is not a "
            f"number with the decimal mark {mark!r}. Correct it, or write NaN for an unknown value."
        ) from None

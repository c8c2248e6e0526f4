"""The rows of a run, from its output and from the files that it wrote, each with the time of its printing."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from conformance.verifying.record import FILE_CLOCK, TEXT_FILE, Printed, Record
from conformance.verifying.text import Row, read_rows

_RESULT = re.compile(r"pck|\bm?ap\b|total|mean|acc", re.IGNORECASE)
_LARGEST_TEXT = 20_000_000  # Bytes.


class Timed(NamedTuple):
    row: Row
    time: float
    printed: Printed | None
    """The observer's note of it, if a Python printed it."""
    file: str = ""


def timed_rows(record: Record) -> list[Timed]:
    noted: dict[str, deque[Printed]] = defaultdict(deque)
    for each in record.printed:
        if each.process:
            noted[each.text].append(each)
    output = [each for each in record.printed if not each.process]
    rows = list(_placed([(each.text, each.time) for each in output], noted, ""))
    written = [each for each in record.run.files if each.written and TEXT_FILE.search(each.path)]
    for file in (each for each in written if each.size - each.old_bytes <= _LARGEST_TEXT):
        text = Path(file.path).read_bytes()[file.old_bytes :].decode(errors="replace")
        if _RESULT.search(text):
            found = _placed([(line, file.modified) for line in text.splitlines()], noted, file.path)
            rows += [each for each in found if not any(_repeats(each.row, one.row) for one in rows)]
    clearest = max((each.row.clarity for each in rows), default=0)
    return [each for each in rows if each.row.clarity == clearest]


def _placed(lines: list[tuple[str, float]], noted: dict[str, deque[Printed]], file: str) -> Iterator[Timed]:
    notes = [noted[text].popleft() if noted.get(text) else None for text, _ in lines]
    for row in read_rows(text for text, _ in lines):
        note = notes[row.line]
        yield Timed(row, note.time if note else lines[row.line][1] + (FILE_CLOCK if file else 0), note, file)


def _repeats(row: Row, earlier: Row) -> bool:
    """A log or a results file often holds what was printed, perhaps with more digits."""
    return row.numbers.keys() <= earlier.numbers.keys() and not row.contradicts(earlier)

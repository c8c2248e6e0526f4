"""Gathers the numbers of a text into rows: those under a table's headings, and those beside a label."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from typing import NamedTuple

from conformance.verifying.text.cells import cells_of, number_in, plain_lines
from conformance.verifying.text.names import MENTIONS, OTHER_CLAIM, Name, name_of, threshold_in
from mpii_ref.joints import COLUMNS

_VALUE = re.compile(r"(?<![\w.@-])(\d{0,3}\.\d+(?:e[-+]?\d\d?)?|\d{1,3}(?=\s?%))(?!\w|\.\d)(\s?%)?")
_BEFORE_THRESHOLD = re.compile(r"(@|\bat|thr\w*|alpha|pckh?[(\[])[\s:=(\"']*$|pckh?[ _-]$", re.IGNORECASE)
_MORE_VALUES = re.compile(r"([\s,]+\d*\.\d+){6}")  # Then the label is that of a list, as of each joint.
_SEPARATOR = re.compile(r"[,;|](?![^()]*\))(?=.*[A-Za-z@])")
_NAME_AFTER = re.compile(r"\s*(pckh?(@\d?\.\d+)?|map)\b\W*$", re.IGNORECASE)
_BARE = re.compile(r"[\d\s/=]*(?<![\d.])(\d\d?\.\d+%?)\)?\s*")
_EPOCH = re.compile(r"epoch\W{0,4}(\d+)(\s?/\s?\d+)?", re.IGNORECASE)
_COUNTER = re.compile(r"(?:\[|^\(|(?:it|iter|step|test|val)\W{1,2})\s*(\d+)\s?/\s?(\d+)", re.IGNORECASE)
_STEP = re.compile(r"\b(batch\W{0,2}\d|so far)|it/s|s/it|\d%\|", re.IGNORECASE)
_MULTI = re.compile(r"\b(m?AP|map)\b|[Mm]ulti.?[Pp]erson")
_TIME = re.compile(r"\[?(\d{4}-\d\d-\d\d|\d\d:\d\d)")
_USUAL_THRESHOLDS = ("0.5", ".5", "0.1", "0.2", ".75")
_GAP = 3  # So many lines may stand between the numbers of one row, or between a title and its table.


class Entry(NamedTuple):
    name: Name
    text: str
    """The number as it was printed."""


@dataclass
class Draft:
    name: str
    line: int
    entries: list[Entry]
    threshold: float | None = None
    is_multi: bool = False
    table: int | None = None


def drafts_in(text: Iterable[str]) -> list[Draft]:
    lines = list(plain_lines(text))
    labelled = [_labelled(line) if MENTIONS.search(line) else [] for line in lines]
    tabled = list(_table_rows(lines, labelled))
    for draft in tabled:
        labelled[draft.line] = []
    drafts = [each for _, rows in groupby(tabled, lambda each: each.table) for each in _upright(list(rows))]
    drafts += _labelled_rows(lines, labelled)
    last = next((place for place in reversed(range(len(lines))) if lines[place].strip()), None)
    if not drafts and last is not None and (bare := _BARE.fullmatch(lines[last])):
        drafts = [Draft("", last, [Entry(Name("total", is_vague=True), bare[1])])]
    return sorted(drafts, key=lambda each: each.line)


def _title(lines: list[str], labelled: list[list[Entry]], place: int) -> str:
    """The lines just above, back to the numbers of an earlier result."""
    above = reversed(range(max(0, place - _GAP), place))
    own = takewhile(lambda at: not labelled[at] and len(_VALUE.findall(lines[at])) < 2, above)
    return " ".join(lines[at] for at in sorted(own))


def _labelled_rows(lines: list[str], labelled: list[list[Entry]]) -> list[Draft]:
    drafts: list[Draft] = []
    last = -2 * _GAP
    for place, line in enumerate(lines):
        for entry in labelled[place] if labelled[place] and not _is_running(line) else ():
            if place - last > _GAP or any(entry.name[:2] == each.name[:2] for each in drafts[-1].entries):
                title, epoch = _title(lines, labelled, place), _EPOCH.search(line)
                threshold = threshold_in(title) if "@" in title and not entry.name.is_metric else None
                drafts.append(Draft(f"epoch {epoch[1]}" if epoch else "", place, [], threshold))
            drafts[-1].entries.append(entry)
            drafts[-1].is_multi |= bool(_MULTI.search(line))
            last = place
    return drafts


def _labelled(line: str) -> list[Entry]:
    """As in "PCKh@0.5: 88.43", or in a dictionary."""
    entries, start, setting = [], 0, None
    for match in _VALUE.finditer(line):
        label, value = line[start : match.start()], float(match[1])
        before = _BEFORE_THRESHOLD.search(label) if re.fullmatch(r"0?\.\d\d?", match[0]) else None
        if before and _VALUE.search(line, match.end()):
            setting = value if before[0].lower().startswith(("thr", "alpha")) else setting
            continue
        name = name_of(_SEPARATOR.split(label)[-1])
        if match[0] in _USUAL_THRESHOLDS and (before or name.key == "total"):  # As in "PCKh=0.5".
            continue
        start = match.end()
        if not name.key and (after := _NAME_AFTER.match(line, match.end())):
            name = name_of(f"{label} {after[0]}")
        is_one = not _MORE_VALUES.match(line, match.end())
        if name.key and is_one and value <= 100 and not label.rstrip().endswith("@"):
            is_vague = name.is_vague and "pck" not in line.lower()
            threshold = (
                name.threshold or setting or (None if name.is_metric else threshold_in(line[: match.start()]))
            )
            entries.append(Entry(name._replace(threshold=threshold, is_vague=is_vague), match[0]))
    return entries


def _is_running(line: str) -> bool:
    """It shows a loop on its way: "[100/930]" does, and neither "[93/93]" nor "epoch 3/10"."""
    counters = _COUNTER.findall(_EPOCH.sub("", _VALUE.split(line)[0]))
    return bool(_STEP.search(line)) or any(int(done) < int(total) for done, total in counters)


def _table_rows(lines: list[str], labelled: list[list[Entry]]) -> Iterator[Draft]:
    headings: list[Name] = []
    table = misses = other_totals = 0
    for place, line in enumerate(lines):
        if not re.search(r"\w", line):  # Rules and blank lines do not end a table.
            continue
        may_be_row = headings and misses <= _GAP and _may_be_row(line, lines[table], labelled[place])
        if not labelled[place] and MENTIONS.search(line) and (found := _headings(line)):
            headings, table, misses = _with_one_total(found), place, 0
            other_totals = sum(each != kept for each, kept in zip(found, headings, strict=True))
        elif may_be_row and (row := _table_row(line, headings)):
            (name, entries), title, misses = row, _title(lines, labelled, table), 0
            threshold = (
                float(name) if re.fullmatch(r"0\.\d+", name) else threshold_in(name) or threshold_in(title)
            )
            if not OTHER_CLAIM.search(name.lower()) or len(entries) > len(COLUMNS):
                is_multi = len(_MULTI.findall(title + lines[table])) > other_totals
                yield Draft(name, place, entries, threshold, is_multi, table)
        else:
            misses += 1


def _may_be_row(line: str, headings: str, labelled: list[Entry]) -> bool:
    """A log goes on after its table, with lines that end in numbers too."""
    if marks := set(headings) & set("|&"):
        return marks <= set(line)
    has_label = any(each.name.is_metric for each in labelled) or re.search(r"[:=]\s*\d*\.\d+%?\W*$", line)
    return not has_label or len(_VALUE.findall(line)) > len(labelled) + 2


def _headings(line: str) -> list[Name]:
    names = [name_of(cell) for cell in cells_of(line, of_headings=True)]
    if all(name.key != "joints.left_ankle" for name in names):  # Then Rank is a place on a leaderboard.
        names = [Name("") if name.key == "joints.right_ankle" else name for name in names]
    has_columns = len(names) > 1 and re.search(r"[|&,;\t]|\S {2,}\S", line) and not re.search(r"[:=]", line)
    has_total = any(name.key == "total" and not name.is_vague for name in names)
    has_parts = sum(name.key not in ("", "total") for name in names) >= 3
    return names if has_parts or (has_columns and has_total) else []


def _with_one_total(names: list[Name]) -> list[Name]:
    """That which follows the columns, or else leads them. Others are of other data sets, as COCO's AP is."""
    first = next((place for place, name in enumerate(names) if name.key in COLUMNS), None)
    totals = [at for at, name in enumerate(names) if name.key == "total" and name.threshold in (None, 0.5)]
    if first is None or not totals:
        return names
    kept = min(totals, key=lambda place: (names[place].is_vague, place < first, abs(place - first)))
    return [Name("") if place in totals and place != kept else name for place, name in enumerate(names)]


def _table_row(line: str, headings: list[Name]) -> tuple[str, list[Entry]] | None:
    cells = cells_of(line)
    numbers = [number_in(cell) for cell in cells]
    if headings[0].key and numbers[:1] == [None]:  # The names have no heading.
        headings = [Name(""), *headings]
    known = [place for place, name in enumerate(headings) if name.key]
    wanted = headings[known[0] : known[-1] + 1]
    is_ruled = len(cells) == len(headings) and re.search(r"[|&,;\t]", line)
    if is_ruled and sum(map(bool, numbers)) > len(COLUMNS) / 2:
        numbers = [number or "" for number in numbers]  # A cell such as "#REF!" must not hide its row.
    readings = {
        start: [Entry(name, number) for name, number in pairs if number]
        for start in range(len(cells) - len(wanted) + 1)
        for pairs in [[pair for pair in zip(wanted, numbers[start:], strict=False) if pair[0].key]]
        if all(number is not None for _, number in pairs)
    }
    trailing = len(headings) - known[-1] - 1
    if len(cells) == len(headings) or not trailing:
        aligned = len(cells) - trailing - len(wanted)
        readings = {start: each for start, each in readings.items() if start == aligned}

    def spread(start: int) -> float:
        """In pasted text, a heading of two words hides where the columns start. Scores lie close together."""
        values = [float(text.rstrip("%")) for name, text in readings[start] if name.threshold in (None, 0.5)]
        return max(values, default=0) - min(values, default=0)

    start = min(readings, key=spread, default=None)
    if start is None or not readings[start]:
        return None
    words = cells[:start] or [cell for cell in cells[len(wanted) :] if number_in(cell) is None]
    return " ".join(cell for cell in words if cell and not _TIME.match(cell)), readings[start]


def _upright(rows: list[Draft]) -> list[Draft]:
    """A table with a row for each part of the body is one result."""
    parts = [name_of(re.sub(r"[\d\s.]+$", "", row.name)).key for row in rows]
    has_joint_ids = "total" in parts and sum(row.name.isdigit() for row in rows) in (14, 16)
    if sum(part not in ("", "total") for part in parts) < 3 and not has_joint_ids:
        return rows
    entries = [
        Entry(entry.name._replace(key=part), entry.text)
        for part, row in zip(parts, rows, strict=True)
        for entry in row.entries
        if part and entry.name.key == "total"
    ]
    return [replace(rows[0], name="", entries=entries)]

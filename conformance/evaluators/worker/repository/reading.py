"""The labelled numbers in whatever a scorer returns or prints."""

import math
import numbers
import re
from collections import Counter
from collections.abc import Mapping
from itertools import permutations
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

import numpy as np

from .stand_ins import StandIn
from .vocabulary import meaning_of

_NUMBER = re.compile(
    r"(?<![\w.-])(?:-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|-?nan|-?inf|--|masked)(?![\w.-])", re.I
)
_LONGEST_LIST = 60
_LONGEST_TEXT = 50_000


class Slot(NamedTuple):
    """Where a number is found, call after call."""

    is_printed: bool
    label: str
    place: Optional[int]
    """In a list of numbers."""
    repeat: int
    """How many later numbers have the same label. Of running values, the last is the result."""

    def __str__(self) -> str:
        name = self.label + ("" if self.place is None else f"[{self.place}]")
        how = "printed" if self.is_printed else "returned"
        return f"the {how} {name!r}" if self.label else f"the {how} number {name}".strip()


Numbers = Dict[Slot, float]
_Found = Tuple[str, Optional[int], float]


def read_numbers(returned: Any, printed: str = "", names: Sequence[str] = ()) -> Numbers:
    """`names` label the items of a returned tuple."""
    if isinstance(returned, tuple) and len(returned) == len(names):
        parts = [
            ("" if isinstance(each, (Mapping, list)) else name, each) for name, each in zip(names, returned)
        ]
    else:
        parts = [("", returned)]
    found = [(False, *each) for name, part in parts for each in _in_value(part, name, depth=4)]
    found += [(True, *each) for each in _in_text(printed[-_LONGEST_TEXT:])]
    later = Counter(each[:3] for each in found)
    slots = {}
    for is_printed, label, place, value in found:
        later[is_printed, label, place] -= 1
        slots[Slot(is_printed, label, place, later[is_printed, label, place])] = value
    return slots


def ratios(returned: Sequence[Any], names: Sequence[str]) -> Numbers:
    """For a scorer that returns counts, and leaves the division to its caller."""
    names = names if len(names) == len(returned) else [""] * len(returned)
    counts = [
        {place: value for _, place, value in _in_value(part, "", depth=0)}
        for part in returned[:_LONGEST_LIST]
    ]
    found = {}
    for (i, right), (j, others) in permutations(enumerate(counts), 2):
        for place in set(right) & set(others):
            total = others[place] + right[place] * bool(re.search("fail|miss|wrong|incorrect", names[j]))
            slot = Slot(False, f"ratio of items {i + 1} and {j + 1}", place, 0)
            found[slot] = right[place] / total if total else math.nan
    return found


def _in_value(value: Any, label: str, depth: int) -> Iterator[_Found]:
    if isinstance(value, (StandIn, bool, type)) or depth < 0:
        return
    if hasattr(type(value), "detach"):
        value = value.detach().cpu().numpy()
    is_list = isinstance(value, (list, tuple)) and not hasattr(value, "_asdict")
    if is_list and all(isinstance(each, numbers.Real) or each is np.ma.masked for each in value):
        value = np.array([math.nan if each is np.ma.masked else each for each in value], dtype=float)
    if isinstance(value, (np.ndarray, numbers.Real)):
        array: Any = np.ma.asarray(value).squeeze()
        if array.dtype.kind in "fiu" and array.ndim <= 1 and array.size <= _LONGEST_LIST:
            for place, each in enumerate(np.ma.filled(array.astype(float), np.nan).ravel().tolist()):
                yield label, place if array.ndim else None, each
    elif isinstance(value, str):
        yield from ((f"{label} {inner}".strip(), None, each) for inner, _, each in _in_text(value))
    else:
        for name, item in _items(value)[:_LONGEST_LIST]:
            yield from _in_value(item, f"{label} {name}".strip(), depth - 1)


def _items(value: Any) -> List[Tuple[Any, Any]]:
    for converter in ("_asdict", "to_dict"):  # A named tuple, or a table of pandas.
        value = getattr(value, converter)() if hasattr(type(value), converter) else value
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, (list, tuple)):
        if len(value) == 2 and isinstance(value[0], str):
            return [(value[0], value[1])]
        if len(value) == 2 and all(isinstance(each, (list, tuple, np.ndarray)) for each in value):
            for names, values in (value, value[::-1]):
                if len(names) == len(values) and all(isinstance(name, str) for name in names):
                    return list(zip(names, values))
        return [("", each) for each in value]
    if callable(getattr(type(value), "value", None)):  # An average meter gives its mean, and perhaps more.
        return [("", np.ravel(value.value())[0])]
    attributes = getattr(value, "__dict__", {})
    if "avg" in attributes or isinstance(getattr(type(value), "avg", None), property):
        return [("", value.avg)]
    return [] if callable(value) else [each for each in attributes.items() if each[0][0] != "_"]


def _in_text(text: str) -> Iterator[_Found]:
    text = re.sub(r"\x1b\[[\d;]*m|np\.float\d+|\\\\|\\hline|\\textbf", " ", text)
    header: List[str] = []
    heading = ""
    for line in text.splitlines():
        if not re.search(r"\w", line):
            continue
        pairs = _pairs(line)
        values = [value for _, value in pairs]
        cells = _cells(line)
        if not pairs and sum(bool(meaning_of(cell).output) for cell in cells) > 1:
            header = cells
        elif not pairs:
            heading = line.strip() if line.rstrip().endswith(":") else heading
        elif _is_row(header, pairs):
            row = " ".join(re.findall(r"@ ?0?\.\d+", pairs[0][0]))
            yield from (
                (f"{row} {name}".strip(), None, each) for name, each in zip(header[::-1], values[::-1])
            )
        elif len(pairs) == 1 or any(label for label, _ in pairs[1:]):
            part = heading if meaning_of(heading).doubt >= 4 else ""
            yield from ((f"{part} {label}".strip(), None, value) for label, value in pairs)
        elif re.search(r"\d ?%? *[(\[]", line):  # As in `PCKh: 88.4 (33983/38430)`.
            yield pairs[0][0], None, pairs[0][1]


def _pairs(line: str) -> List[Tuple[str, float]]:
    """Each number with the text before it. A threshold, as in `PCKh@0.5: 88.4`, is part of that text."""
    pairs: List[Tuple[str, float]] = []
    start, threshold = 0, ""
    for match in _NUMBER.finditer(line):
        before, after = line[start : match.start()], line[match.end() :]
        is_small = re.fullmatch(r"0?\.\d+", match.group())
        if re.search(r"@[\s,]*$", before) or (
            is_small and (re.match(r"['\")\] ]*[:=]", after) or re.search(r"(?i)(thr\w*|alpha)\W*$", before))
        ):
            threshold = threshold if pairs else f"@{match.group()} "
            continue
        label = re.sub(r"^[\W_]+|[\W_]+$", "", before)
        is_nan = match.group() in ("--", "masked")
        pairs.append(
            (threshold + label if pairs and label else label, math.nan if is_nan else float(match.group()))
        )
        start = match.end()
    return pairs


def _cells(line: str) -> List[str]:
    cells = re.split(r"[|&\t│┃]", line)
    if len(cells) < 3:
        cells = re.split(r"[\s,;]+", re.sub(r"(?i)(upper) (body)", r"\1\2", line))
    return [cell.strip() for cell in cells if cell.strip()]


def _is_row(header: List[str], pairs: List[Tuple[str, float]]) -> bool:
    """The header may have one more cell, for the row's name; but no output may be left without a number."""
    spare = header[: max(len(header) - len(pairs), 0)]
    is_bare = not any(label for label, _ in pairs[-len(header) + 1 :][1:])
    return (
        len(pairs) > 1
        and bool(header)
        and is_bare
        and all(meaning_of(each).output in ("", "total") for each in spare)
    )

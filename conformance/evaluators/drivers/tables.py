"""Finds Total and the columns, by their labels, in what a scorer returns or prints."""

import math
import re
from functools import lru_cache
from typing import Any, Callable, Dict, Iterator, List, Sequence, Tuple

from ..loading.failures import CannotStart
from .names import spaced
from .results import OUTPUTS, plain, to_json

Labelled = List[Tuple[str, float]]
_COLUMNS = {
    "head": "head",
    "shoulder": r"sho(ul\w*)?",
    "elbow": "elb(ows?)?",
    "wrist": "wri(sts?)?",
    "hip": "hips?",
    "knee": r"kne\w*",
    "ankle": "ank(les?)?",
}
_OTHER_OUTPUTS = {"upper_body": "(u|upper) ?body", "auc": "auc"}
_TOTALS = {"total", "mean", "avg", "average", "overall", "pckh", "mpckh"}
_WEAK_TOTALS = {"pck", "acc", "accuracy", "all", "score", "result"}
_NEUTRAL = {*_TOTALS, *_WEAK_TOTALS, "mpii", "val", "valid", "validation", "test", "at", "final", "is"}
_SIDED = re.compile(rf"\b(left|right|[lr] ?({'|'.join(_COLUMNS.values())}))\b")
_NO_OUTPUT = re.compile(
    r"vis|occl|\b(tra(in\w*)?|best|err\w*|dist\w*|nme|epe|loss|size|count|std|neck|top|pelv\w*|thor\w*)\b"
)
"""Rates over some of the joints, single joints, and numbers that are no rates."""
_NUMBER = re.compile(
    r"(?<![\w.-])(?:-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|-?nan|-?inf|--|masked)(?![\w.-])", re.I
)
_LONGEST_LIST, _LONGEST_TEXT = 60, 50_000


def read_output(returned: Any, printed: str, note: Callable[[str], None], names: Sequence[str] = ()) -> Any:
    """What is returned goes before what is printed. `names` label the items of a returned tuple."""
    own = to_json(returned)
    if isinstance(own, dict) and "total" in own and len(own.keys() & OUTPUTS) > 1:
        return own
    is_named = isinstance(returned, tuple) and len(returned) == len(names)
    parts = zip(names, returned) if is_named else [("", returned)]
    numbers = [each for name, part in parts if part is not None for each in in_value(part, name)]
    found = by_output(numbers)
    if "total" not in found or len(found) == 1:
        from_text = in_text(printed)
        found = {**by_output(from_text[::-1]), **found}
        _require_one_table(found, from_text)
    found.pop("auc", None)  # Each project has a range and a unit of its own for it.
    if "total" not in found and len(numbers) == 1:
        found["total"] = numbers[0]
    if found.get("total", ("",))[0]:
        note(f"Total is the number that it calls {found['total'][0].strip(': ')!r}.")
    return as_result({output: value for output, (_, value) in found.items()})


def _require_one_table(found: Dict[str, Tuple[str, float]], printed: Labelled) -> None:
    label, total = found.get("total", ("", math.nan))
    others = [value for each, value in printed if each == label and not math.isnan(value - total)]
    if not all(math.isclose(value, total, rel_tol=0.01, abs_tol=0.06) for value in others):
        raise CannotStart(f"it prints {label!r} more than once, and we cannot tell which one is its Total")


def by_output(numbers: Labelled) -> Dict[str, Tuple[str, float]]:
    """For each output, the number with the plainest label, or the first of those."""
    lists_joints = any(_SIDED.search(spaced(label)) for label, _ in numbers)
    found: Dict[str, Tuple[str, float]] = {}
    for label, value in sorted(numbers, key=lambda each: _meaning_of(each[0])[1]):
        output = _meaning_of(label)[0]
        if output and not (output == "head" and lists_joints):  # Among single joints, it is the head top.
            found.setdefault(output, (label, value))
    return found


def as_result(values: Dict[str, float]) -> Dict[str, Any]:
    """As docs/check.md lays it out."""
    result: Dict[str, Any] = {name: values[name] for name in ("total", *_OTHER_OUTPUTS) if name in values}
    result["columns"] = {name: values[name] for name in _COLUMNS if name in values}
    result["at"] = {name[len("at.") :]: value for name, value in values.items() if name.startswith("at.")}
    return {name: value for name, value in result.items() if value != {}}


@lru_cache(maxsize=4096)
def _meaning_of(label: str) -> Tuple[str, int]:
    """The output that it names, if any, and how far it is from naming that plainly."""
    text = spaced(label)
    words, threshold = set(text.split()), float(["0.5", *re.findall(r"(?<![\d.])0?\.\d+", label)][-1])
    if _NO_OUTPUT.search(text) or _SIDED.search(text):
        return "", 0
    for output, pattern in (*_OTHER_OUTPUTS.items(), *_COLUMNS.items()):
        if re.search(rf"\b{pattern}\b", text):
            is_at_half = threshold == 0.5 and not re.search(r"_0\d", label)  # As in `wrist_01`.
            return output if is_at_half else "", len(words - _NEUTRAL)
    if not words & (_TOTALS | _WEAK_TOTALS):
        return "", 0
    doubt = 2 * bool(words - _NEUTRAL) + (not words & _TOTALS)
    return "total" if threshold == 0.5 else f"at.{threshold}", doubt


def in_value(value: Any, label: str = "") -> Labelled:
    """A table's own keys say more than the name of the variable that holds it."""
    value = plain(value._asdict() if hasattr(value, "_asdict") else value, 4, _LONGEST_LIST)
    return list(_in_plain(value, "" if isinstance(value, (dict, list)) else label))


def _in_plain(value: Any, label: str) -> Iterator[Tuple[str, float]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _in_plain(item, f"{label} {key}".strip())
    elif isinstance(value, list) and len(value) == 2 and isinstance(value[0], str):
        yield from _in_plain({value[0]: value[1]}, label)
    elif isinstance(value, list):
        yield from (
            each for item in value if isinstance(item, (dict, list)) for each in _in_plain(item, label)
        )
    elif value is None or isinstance(value, float):
        yield label, math.nan if value is None else value
    elif isinstance(value, str):
        yield from ((f"{label} {inner}".strip(), each) for inner, each in in_text(value))


def in_text(text: str) -> Labelled:
    """Numbers after their labels, and rows under a header."""
    text = re.sub(r"\x1b\[[\d;]*m|np\.float\d+|\\\\|\\hline|\\textbf", " ", text[-_LONGEST_TEXT:])
    numbers: Labelled = []
    header: List[str] = []
    heading = ""
    for line in (each for each in text.splitlines() if re.search(r"\w", each)):
        pairs = _pairs(line)
        if not pairs and sum(bool(_meaning_of(cell)[0]) for cell in _cells(line)) > 1:
            header = _cells(line)
        elif not pairs and line.rstrip().endswith(":"):
            heading = line if _NO_OUTPUT.search(spaced(line)) else ""  # As in `visible :`.
        elif _is_row(header, pairs):
            threshold = " ".join(re.findall(r"@ ?0?\.\d+", pairs[0][0]))
            cells = zip(header[::-1], pairs[::-1])
            numbers += [(f"{threshold} {name}".strip(), value) for name, (_, value) in cells]
        elif len(pairs) == 1 or any(label for label, _ in pairs[1:]):
            numbers += [(f"{heading} {label}".strip(), value) for label, value in pairs]
        elif re.search(r"\d ?%? *[(\[]", line):  # As in `PCKh: 88.4 (33983/38430)`.
            numbers += pairs[:1]
    return numbers


def _pairs(line: str) -> Labelled:
    """Each number with the text before it. A threshold, as in `PCKh@0.5: 88.4`, is part of that text."""
    pairs: Labelled = []
    start, threshold = 0, ""
    for match in _NUMBER.finditer(line):
        before, after = line[start : match.start()], line[match.end() :]
        is_in_label = re.match(r"['\")\] ]*[:=]", after) or re.search(r"(?i)(thr\w*|alpha)\W*$", before)
        if re.search(r"@[\s,]*$", before) or (is_in_label and re.fullmatch(r"0?\.\d+", match.group())):
            threshold = threshold if pairs else f"@{match.group()} "
            continue
        label = re.sub(r"^[\W_]+|[\W_]+$", "", before)
        value = math.nan if match.group() in ("--", "masked") else float(match.group())
        pairs.append((threshold + label if pairs and label else label, value))
        start = match.end()
    return pairs


def _cells(line: str) -> List[str]:
    cells = re.split(r"[|&\t]", line)
    if len(cells) < 3:
        cells = re.split(r"[\s,;|&]+", re.sub(r"(?i)(upper) (body)", r"\1\2", line))
    return [cell.strip() for cell in cells if cell.strip()]


def _is_row(header: List[str], pairs: Labelled) -> bool:
    """The header may have one more cell, for the row's name; but no output may be left without a number."""
    spare = header[: max(len(header) - len(pairs), 0)]
    is_bare = not any(label for label, _ in pairs[-len(header) + 1 :][1:])
    is_whole = all(_meaning_of(each)[0] in ("", "total") for each in spare)
    return len(pairs) > 1 and bool(header) and is_bare and is_whole

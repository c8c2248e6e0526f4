"""The cells of a line of Markdown, LaTeX, CSV or pasted text, without their decoration."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator

from conformance.verifying.text.names import name_of

_LONGEST_LINE = 10_000  # A longer one is data.
_LONGEST_ROW = 200
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_LATEX = (
    (r"(?<![\\\d])%.*", ""),
    (r"\\multicolumn\{(\d+)\}\{(?:[^{}]|\{\})*\}", lambda found: "&" * (int(found[1]) - 1)),
    (r"\\(?:multirow\{[^}]*\}|cmidrule(?:\(\w*\))?)\{[^}]*\}", ""),
    (r"\\(?:cite\w*|ref|label|footnote\w*|\w*color|cline|[hv]space|begin|end)(?:\[[^]]*\])*\{[^}]*\}", ""),
    (r"\^\{[^}]*\}|\^[^{]\w*|_\{[^}]*(\\pm|\+|-|arrow)[^}]*\}", ""),
    (r"\\pm", "±"),
    (r"\\&", "and"),
    (r"\\([%_#])", r"\1"),
    (r"\\\\(\[[^]]*\])?|\\[a-zA-Z]+\s?|\\[ ,;!]|[{}$]", ""),
    (r"~", " "),
)
_MARKDOWN = (
    (r"np\.float\d+\(|tensor\(|array\(", ""),
    (r"\[([^]]*)\]\([^)]*\)", r"\1"),
    (r"</t[dh]>\s*(?=<t[dh])", "|"),
    (r"<(t[dhr]\s|a\s+href\s*=)[^>]*>", ""),
    (r"<br\s*/?>|&nbsp;", " "),
    (r"</?\w+>|\*\*|__|`", ""),
)
_NUMBER = re.compile(
    r"[*_]*(\d{1,3}(?:[.,]\d+(?:[eE][-+]\d\d)?)?|\.\d+)\s?(%?)[*_†‡↑↓]*(\s*(±|\+/-|\(|[+↑↓]).*)?"
)
_NO_NUMBER = re.compile(r"[-–—−/]*|n/?a|nan", re.IGNORECASE)  # noqa: RUF001


def plain_lines(lines: Iterable[str]) -> Iterator[str]:
    """A row that is spread over several lines is joined on its first, and the others are left empty."""
    joined: list[str] = []
    for raw in lines:
        line = _COLOUR.sub("", raw) if len(raw) < _LONGEST_LINE else ""
        line = re.sub("[│┃]", "|", unicodedata.normalize("NFKC", line))
        if joined and _continues(joined[0], line):
            joined[0] += f" {line}"
            joined.append("")
        else:
            yield from map(_plain, joined)
            joined = [line]
    yield from map(_plain, joined)


def _continues(start: str, line: str) -> bool:
    """LaTeX and HTML break a row anywhere, and some PDF readers copy each cell to a line of its own."""
    cell = line.strip()
    if "<tr" in start:
        return "</tr>" not in start and len(start) < _LONGEST_LINE
    if cell.startswith("&") or (start.rstrip().endswith("&") and cell):
        return not start.rstrip().endswith("\\\\")
    if not re.fullmatch(r"[\w.@%-]+", cell):
        return False
    if number_in(cell):
        return len(start) < _LONGEST_ROW and not re.search(r"[:=|]", start)
    return bool(name_of(cell).key) and not re.search(r"\d\.\d+\s*$", start)


def _plain(line: str) -> str:
    is_latex = re.search(r"(?<!\w)&(?!\w+;)|\d&\d|\\\\\s*$|^\s*\\[a-z]", line) and line.count("|") < 2
    for pattern, replacement in _LATEX if is_latex or re.match(r"\s*\\begin", line) else _MARKDOWN:
        line = re.sub(pattern, replacement, line)
    return line


def cells_of(line: str, of_headings: bool = False) -> list[str]:
    line = re.sub(r"^(\d{4}-\d\d-\d\d[ T][\d:]+),\d+", r"\1", line)
    readings = []
    for mark in "|&\t;,":
        cells = next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
        if len(cells) > (1 if mark != "," else 1 + len(re.findall(r"\d,\d+\s", line))) and _fits(cells):
            readings.append([cell.strip() for cell in cells])
    if readings:  # A name may hold another of these marks.
        return max(readings, key=lambda cells: sum(bool(number_in(cell)) for cell in cells))
    if of_headings:
        line = re.sub(r"\s+(?=[@(↑])|(?<=\b[LlRr])\.? |(?i:(?<=upper)|(?<=left)|(?<=right)) ", "_", line)
        return line.replace("_@", "@").split()
    return re.sub(r"\s*(±|\+/-)\s*[\d.]+|\s*\([-+±↑↓][^)]*\)", "", line).split()


def _fits(cells: list[str]) -> bool:
    """A mark that leaves several numbers in one cell is only part of a name."""
    return not any(len(re.findall(r"(?<![\d.(±+-])\d+\.\d+(?=\s|$)", cell)) > 2 for cell in cells)


def number_in(cell: str) -> str | None:
    """The number as written. It is empty if the cell leaves it out, and None if that holds anything else."""
    if _NO_NUMBER.fullmatch(cell):
        return ""
    found = _NUMBER.fullmatch(cell)
    return (
        found[1].replace(",", ".") + found[2] if found and float(found[1].replace(",", ".")) <= 100 else None
    )

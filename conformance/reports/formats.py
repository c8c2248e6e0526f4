"""What any report is made of: lines and tables, for a terminal or as Markdown, and a page's frame."""

import itertools
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from conformance.text import aligned, for_markdown, markdown_rows
from mpii_ref.errors import printable

INDENT, BULLET = "  ", "- "
_LEAST_WIDTH = 20  # Beside a wide margin in a narrow terminal.
_GREEN = ("official", "equal", "consistent", "pass")
_STYLES = dict.fromkeys(_GREEN, "green") | {"off": "red", "fail": "red", "unknown": "yellow", "note": "dim"}
# A match ends just before the sign that would start a heading, a rule or a list.
_BLOCK_MARK = re.compile(r"^(?=[#+-])|^\d+(?=[.)]( |$))")


class Line(NamedTuple):
    """No text is markup, and a line without any is left out."""

    text: str = ""
    status: str = ""
    mark: str = ""
    """It stands in the margin, and makes the line an item of a list even if it is blank."""
    title: str = ""
    """In bold, before the text."""
    gap: bool = False


Table = list[list[str]]
Parts = Iterable[Line | Table]


def print_parts(parts: Parts) -> None:
    """Plain, and not wrapped, when standard output is piped."""
    console = Console(force_jupyter=False)
    console.print(as_text(parts, console if sys.stdout.isatty() else None), soft_wrap=True)


def as_text(parts: Parts, console: Console | None = None) -> Text:
    """Fitted to the console's width, if there is one."""
    rows = []
    for part in parts:
        if not isinstance(part, Line):
            rows += [Text(), *_table_rows(part, console)]
        elif part.text or part.title:
            rows += [Text(), *_wrapped(part, console)] if part.gap else _wrapped(part, console)
    return Text("\n").join(rows)


def _wrapped(line: Line, console: Console | None) -> Iterator[Text]:
    words = Text(printable(line.title), "bold"), Text(printable(line.text))
    text, margin = Text(" ", _STYLES.get(line.status, "")).join(filter(None, words)), line.mark
    for row in text.wrap(console, max(console.width - len(margin), _LEAST_WIDTH)) if console else [text]:
        row.rstrip()
        yield Text(margin) + row
        margin = " " * len(margin)


def _table_rows(table: Table, console: Console | None) -> Iterator[Text]:
    """Columns that the terminal has no room for go below, with the first one repeated."""
    cells = aligned(table)
    ends = itertools.accumulate(len(cell) + 2 for cell in cells[0])
    fitting = max(2, sum(not console or end - 2 <= console.width for end in ends))
    for place, row in enumerate(cells):
        text = Text("  ".join(row[:fitting]), "" if place else "bold")
        text.highlight_regex(r"(?<= )ok\b", "green")
        yield text
    if fitting < len(table[0]):
        yield from _table_rows([[row[0], *row[fitting:]] for row in table], console)


def as_markdown(heading: str, parts: Parts) -> str:
    text = f"## {for_markdown(heading)}"
    for part in parts:
        if not isinstance(part, Line):
            text += f"\n\n{markdown_rows(part)}"
        elif part.text or part.title:
            text += "\n" if part.mark and not part.gap else "\n\n"
            text += f"{part.mark}- " if part.mark.isspace() else part.mark
            title = part.title and f"**{for_markdown(part.title)}**"
            text += _BLOCK_MARK.sub(r"\g<0>\\", f"{title} {for_markdown(part.text)}".strip())
    return text + "\n"


def render_page(template: Path, **values: object) -> str:
    """The template may extend frame.html. Every value is escaped."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # Most runs write no page.

    templates = Environment(
        loader=FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(template.name).render(values)

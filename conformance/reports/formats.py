"""What any report is made of: lines and tables for a terminal, Markdown blocks, and a page's frame."""

import io
import itertools
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

from conformance.text import aligned, for_markdown, markdown_table

STYLES = {"official": "green", "equal": "green", "consistent": "green", "off": "red", "unknown": "yellow"}
_MOST_BULLETS = 20


class Printer:
    """To standard output, plain when that is piped, or else as plain text to `file`. No text is markup."""

    def __init__(self, file: io.StringIO | None = None) -> None:
        self._console = Console(
            file=file,
            highlight=False,
            markup=False,
            emoji=False,
            soft_wrap=file is not None or not sys.stdout.isatty(),
            force_jupyter=False,
            color_system=None if file else "auto",
        )

    def line(
        self, text: str | Text, style: str = "", indent: int = 0, gap: bool = False, mark: str = ""
    ) -> None:
        """`mark` stands in the indent of the first line. Empty text prints nothing."""
        if not text:
            return
        if gap:
            self._console.print()
        line, console = Text(text, style) if isinstance(text, str) else text, self._console
        margin = mark.ljust(indent)
        for part in [line] if console.soft_wrap else line.wrap(console, console.width - len(margin)):
            part.rstrip()
            console.print(Text(margin) + part, soft_wrap=True)
            margin = " " * len(margin)

    def table(self, rows: list[list[str]], gap: bool = True) -> None:
        """Columns that the terminal has no room for go below, with the first one repeated."""
        cells = aligned(rows)
        ends = itertools.accumulate(len(cell) + 2 for cell in cells[0])
        fitting = max(2, sum(self._console.soft_wrap or end - 2 <= self._console.width for end in ends))
        if gap:
            self._console.print()
        for place, row in enumerate(cells):
            line = Text("  ".join(row[:fitting]), "" if place else "bold")
            line.highlight_regex(r"(?<= )ok\b", "green")
            self._console.print(line, soft_wrap=True)
        if fitting < len(rows[0]):
            self.table([[row[0], *row[fitting:]] for row in rows], gap=False)


def markdown_bullets(lines: list[str], indent: str = "") -> str:
    rest = [f"and {len(lines) - _MOST_BULLETS} more"] if len(lines) > _MOST_BULLETS else []
    return "\n".join(f"{indent}- {for_markdown(line)}" for line in lines[:_MOST_BULLETS] + rest)


def markdown_rows(rows: list[list[str]]) -> str:
    return "\n".join(markdown_table([list(map(for_markdown, row)) for row in rows]))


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

"""Hooks for MkDocs, so that a page reads the same on the site as on GitHub."""

import re


def on_page_content(html: str, **_: object) -> str:
    """In a table, GitHub takes a backslash before | or < as an escape. Python-Markdown would print it."""
    return re.sub(r"<td.*?</td>", lambda cell: re.sub(r"\\(?=\||&lt;)", "", cell[0]), html, flags=re.S)

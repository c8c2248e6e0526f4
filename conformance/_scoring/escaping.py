"""Users' text, made to stay text in each format."""

import re

from mpii_ref._io.messages import printable

_LATEX = {letter: f"\\{letter}" for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def for_latex(text: str) -> str:
    escaped = printable(text).translate(str.maketrans(_LATEX))
    # The line break that ends the row above would take these as its own.
    return "{}" + escaped if escaped.lstrip().startswith(("[", "*")) else escaped


def for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(text))


def for_csv(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = printable(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text

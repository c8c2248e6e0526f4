"""The known edits to a scorer's source. They are for the script that most repositories descend from."""

import re
from collections.abc import Iterator
from pathlib import Path

from conformance.evaluators.finding import Scorer

_TENTH = r"\b(pck_?all[\[(][0-4])1(?=[,\]])", r"\g<1>0"
# By suffix and deviation: a pattern, and what replaces it. The upper neck is joint 8, or 9 in MATLAB.
_EDITS = {
    ".py": {
        "head-top-only": (r"\b(pck\w*)\[(head|9)\](?![.\[]| *=)", r"0.5 * (\1[\2] + \1[8])"),
        "at-next-threshold": _TENTH,
        "one-at-next-threshold": _TENTH,
        "total-mean-of-joints": (
            r"\b(np|numpy)\.mean\((pckh)(\[[^()]*\])?\)",
            r"\1.ma.average(\2\3, weights=jnt_count\3)",
        ),
    },
    ".m": {
        "head-top-only": (r"\b(pckh)\(head\)", r"(\1(head)+\1(9))/2"),
        "total-mean-of-joints": (
            r"\bmean\((pckh)(\([^()]*\))\)",
            r"sum(\1\2 .* jnt_count\2) / sum(jnt_count\2)",
        ),
    },
}
MENDABLE = frozenset(_EDITS[".py"])


def source_lines(file: Path) -> list[str]:
    """With their own endings, and such that encoding them gives the same bytes again."""
    with file.open(encoding="utf-8", errors="surrogateescape", newline="\n") as source:
        return source.readlines()


def edits_for(deviation: str, scorer: Scorer, lines: list[str]) -> Iterator[tuple[int, str]]:
    """The index and the new text of each line that has to change. None has if no edit is known."""
    if not (edit := _EDITS.get(scorer.file.suffix, {}).get(deviation)):
        return
    pattern, replacement = edit
    own = list(enumerate(lines))
    if scorer.code.name:  # A script has all the lines of its file.
        own = own[scorer.code.line - 1 : getattr(scorer.code.parts[0], "end_lineno", None)]
    if "jnt_count" in replacement and not any("jnt_count" in line for _, line in own):
        return
    for index, line in own:
        code, mark, comment = line.partition("#")
        edited = re.sub(pattern, replacement, code, flags=re.I)
        if edited != code and not (scorer.file.suffix == ".m" and code.lstrip().startswith("%")):
            yield index, edited + mark + comment

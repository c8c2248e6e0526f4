"""Python 2 source, read and run by Python 3 with its meaning and its line numbers kept."""

import ast
import builtins
import functools
import re
import warnings
from typing import Any, Callable, Dict, List, Match, Tuple

_TEXT_OR_COMMENT = re.compile(
    r"#[^\n]*|" + "|".join(rf"{q * 3}(?:\\.|[^\\])*?{q * 3}|{q}(?:\\.|[^\\\n{q}])*{q}" for q in "'\""), re.S
)
_PRINT = re.compile(r"(?:^|(?<=[:;]))[ \t]*print\b", re.M)
_ASYNC_OPTION = re.compile(rb"\basync(?= *=)")
"""As in `.cuda(async=True)`, which has been a syntax error since Python 3.7."""
_SPELLINGS = {
    r"^([ \t]*except\b[^:\n]+),\s*(\w+)\s*:": r"\1 as \2:",
    r"\braise +([\w.]+) *, *(.+)": r"raise \1(\2)",
    r"\bexec +([^(\s].*)": r"exec(\1)",
    r"\b(\d+)L\b": r"\1",
    r"(?<![\w.+-])0([0-7]+)(?![\w.])": r"0o\1",
    r"\bur(?=\0)": "r",
    r"`([^`\n]+)`": r"repr(\1)",
    r"<>": "!=",
}
METHODS = {"iteritems": "items", "itervalues": "values", "iterkeys": "keys", "has_key": "__contains__"}


def parse(source: bytes, filename: str) -> Tuple[ast.Module, bool]:
    """The tree, and whether the source is Python 2. Raises SyntaxError if it is neither 2 nor 3."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Old code is full of invalid escapes.
        source = _ASYNC_OPTION.sub(b"non_blocking", source)
        try:
            tree = ast.parse(source, filename)
        except (SyntaxError, ValueError) as as_three:
            try:
                return ast.parse(_translate(source.decode("utf-8-sig", "replace")), filename), True
            except (SyntaxError, ValueError) as as_two:
                later = max(as_three, as_two, key=lambda error: getattr(error, "lineno", 0) or 0)
                raise later if isinstance(later, SyntaxError) else SyntaxError(str(later)) from None
    code = (
        _TEXT_OR_COMMENT.sub("", source.decode("latin-1")) if re.search(b"xrange|iteritems", source) else ""
    )
    return tree, bool(re.search(r"\bxrange\(|\.iteritems\(\)", code)) and not re.search(r"xrange\b[^(]", code)


def _translate(source: str) -> str:
    texts: List[str] = []

    def hide(match: Match[str]) -> str:
        if match.group().startswith("#"):
            return ""
        texts.append(match.group())
        return f"\0_{len(texts) - 1}\0"

    code = _TEXT_OR_COMMENT.sub(hide, source.replace("\r\n", "\n")).expandtabs(8) + "\n"
    if "print_function" not in code:
        for match in reversed(list(_PRINT.finditer(code))):
            end = _end_of_statement(code, match.end())
            code = code[: match.end()] + _as_arguments(code[match.end() : end].strip(" ")) + code[end:]
    for old, new in _SPELLINGS.items():
        code = re.sub(old, new, code, flags=re.M)
    return re.sub("\0_(\\d+)\0", lambda match: texts[int(match.group(1))], code)


def _end_of_statement(code: str, start: int) -> int:
    depth = 0
    for index in range(start, len(code)):
        depth += (code[index] in "([{") - (code[index] in ")]}")
        if depth <= 0 and code[index] in ";\n" and code[index - 1] != "\\":
            return index
    return len(code)


def _as_arguments(printed: str) -> str:
    stream = re.match(r">> *([^,]+),?(.*)", printed, re.S)
    printed, options = (stream.group(2), [f"file={stream.group(1)}"]) if stream else (printed, [])
    if printed.endswith(","):
        printed, options = printed[:-1], [*options, "end=' '"]
    return "({})".format(", ".join(filter(str.strip, [printed, *options])))


def divide(first: Any, second: Any) -> Any:
    """Python 2's `/`, which rounds whole numbers down. That can be a scorer's real fault, so it is kept."""
    kinds = [getattr(getattr(each, "dtype", None), "kind", type(each).__name__) for each in (first, second)]
    return first // second if set(kinds) <= {"i", "u", "b", "int", "bool"} else first / second


def _listing(name: str) -> Callable[..., List[Any]]:
    return lambda *arguments: list(getattr(builtins, name)(*arguments))


BUILTINS: Dict[str, Any] = {
    **{name: _listing(name) for name in ("range", "map", "filter", "zip")},
    **{"xrange": range, "long": int, "unicode": str, "basestring": str, "reduce": functools.reduce},
}

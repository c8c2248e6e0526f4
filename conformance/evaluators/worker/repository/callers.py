"""What the checkout's own calls of a scorer say about it. This only reads."""

import ast
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, Dict, Iterator, List, NamedTuple, Tuple

import numpy as np

from ..deadline import uncounted
from . import python2, survey
from .stand_ins import tolerating

_TESTS = re.compile(r"(^|/)tests?/")
_PURE = {
    **{each.__name__: each for each in (list, tuple, set, frozenset, range, sorted, len, sum)},
    **dict.fromkeys(("np", "numpy"), np),
}
_PURE_ATTRIBUTES = ("array", "arange", "asarray", "r_", "setdiff1d", "delete", "values", "tolist")
_MOST_FILES = 30


class Call(NamedTuple):
    file: str
    node: ast.Call
    tree: ast.Module


@lru_cache(maxsize=None)
@uncounted()
def calls_of(root: Path, name: str) -> List[Call]:
    """Of a function, a method or a class. There are none if its name is too common to tell."""
    calling = re.compile(rf"(?<!def )(?<!class )\b{re.escape(name)}\(")
    texts = survey.texts_of(root)
    files = [file for file, text in texts.items() if name in text and calling.search(text)]
    found = []
    for file in files if len(files) <= _MOST_FILES else ():
        with tolerating():
            tree = python2.parse(texts[file].encode("latin-1"), file)[0]
            found += [
                Call(file, node, tree)
                for node in ast.walk(tree)
                if isinstance(node, ast.Call)
                and name in (getattr(node.func, "id", ""), getattr(node.func, "attr", ""))
                and not _TESTS.search(file)
            ]
    return found


@lru_cache(maxsize=None)
def passed(root: Path, function: str, parameter: str, position: int) -> Tuple[List[Tuple[Any, str]], bool]:
    """The constants that callers pass, each with its file, and whether every caller passes one."""
    values: Dict[str, Tuple[Any, str]] = {}
    calls, count = calls_of(root, function), 0
    for call in calls:
        given = [each.value for each in call.node.keywords if each.arg == parameter]
        for expression in given or call.node.args[position : position + 1]:
            with tolerating():
                value = _constant(expression, call.tree, root)
                values.setdefault(repr(value), (value, call.file))
                count += 1
    return list(values.values()), count == len(calls)


def _constant(expression: ast.expr, tree: ast.Module, root: Path, depth: int = 4) -> Any:
    """Raises unless it is made of literals and of names that are set just once."""
    if isinstance(expression, ast.Attribute):
        own = survey.setting(root, expression.attr, "")
        return own[0] if own else _named(expression.attr, tree, root, depth)
    nodes = list(ast.walk(expression))
    if any(each.attr not in _PURE_ATTRIBUTES for each in nodes if isinstance(each, ast.Attribute)):
        raise LookupError
    names = [each for each in nodes if isinstance(each, ast.Name)]
    free = {each.id for each in names} - {each.id for each in names if isinstance(each.ctx, ast.Store)}
    known = {name: _PURE[name] if name in _PURE else _named(name, tree, root, depth) for name in free}
    return eval(compile(ast.Expression(expression), "<caller>", "eval"), {"__builtins__": {}, **known})


def _named(name: str, tree: ast.Module, root: Path, depth: int) -> Any:
    ((value, place),) = list(_assignments(name, tree)) or list(_assignments_elsewhere(name, root))
    if value is None or not depth:
        raise LookupError
    return _constant(value, place, root, depth - 1)


def _assignments(name: str, tree: ast.Module) -> Iterator[Tuple[Any, ast.Module]]:
    """Each value that the name is given, or None where that is not a plain assignment."""
    values = {node.targets[0]: node.value for node in ast.walk(tree) if isinstance(node, ast.Assign)}
    for node in ast.walk(tree):
        is_set = isinstance(getattr(node, "ctx", None), ast.Store) or isinstance(node, ast.arg)
        target = getattr(node, "value", node) if isinstance(node, ast.Subscript) else node
        if is_set and name in (getattr(target, "id", ""), getattr(target, "arg", "")):
            yield values.get(node) if target is node else None, tree  # type: ignore[call-overload]


def _assignments_elsewhere(name: str, root: Path) -> Iterator[Tuple[Any, ast.Module]]:
    for file, text in survey.texts_of(root).items():
        if name in text and re.search(rf"^{name} *=", text, re.M):
            yield from _assignments(name, python2.parse(text.encode("latin-1"), file)[0])


@lru_cache(maxsize=None)
@uncounted()
def members_in_use(root: Path, path: Path, owner: str, members: Tuple[str, ...]) -> List[str]:
    """Those that the class's users in other files ask for, or all if they ask for none."""
    texts = survey.texts_of(root) if members[1:] else {}
    users = [
        text
        for file, text in texts.items()
        if re.search(rf"\b{owner}\b", text) and root / file != path and not _TESTS.search(file)
    ]
    used = [
        name for name in members if name != "get" and any(re.search(rf"\.{name}\b", text) for text in users)
    ]
    return used or list(members)


@lru_cache(maxsize=None)
@uncounted()
def command_lines(root: Path, script: str) -> List[str]:
    """What follows the script's name in the checkout's shell scripts and Markdown, for MPII if any is."""
    texts = survey.texts_of(root, r"\.(sh|md)$").values()
    command = re.compile(rf"python.*[ /]{re.escape(script)}(.*)")
    lines = [line for text in texts if script in text for line in command.findall(text.replace("\\\n", " "))]
    return [line for line in lines if "mpii" in line.lower()] or lines

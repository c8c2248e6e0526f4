"""What the code that uses a scorer says about it: who averages its results, and for which data."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from conformance.evaluators.discovery.candidates import Candidate, names_other_data
from conformance.evaluators.discovery.python_files import bodies_of
from conformance.evaluators.worker.repository import python2
from conformance.evaluators.worker.repository.vocabulary import METER_UPDATES, spaced

Sources = Mapping[PurePosixPath, bytes]
_MOST_FILES = 12
_NOT_PEOPLE = re.compile(
    r"\b(t|th|thr\w*|alpha|a|r|tau|epoch|ep|e|names?|col\w*|parts?|groups?|methods?|models?|ckpt|runs?|split)\b"
)
"""Variables of a loop that goes over something other than the people."""
_STEP = re.compile(r"(validation|val|test|eval)_step$")


def users_of(scorer: Candidate, sources: Sources) -> Sources:
    """The files, apart from tests, that name its class or call it."""
    owner, _, function = scorer.name.rpartition(".")
    word = (owner or function).encode()
    use = re.compile(rb"\b" + word + (rb"\b" if owner else rb"\("))
    return {
        file: source
        for file, source in sources.items()
        if word in source and use.search(source) and "tests" not in file.parts
    }


def is_for_other_data(users: Sources) -> bool:
    if any(b"mpii" in source.lower() or "mpii" in str(file).lower() for file, source in users.items()):
        return False
    return any(names_other_data(str(file)) for file in users)


def callers_of(scorer: Candidate, users: Sources) -> list[Candidate]:
    """The functions and scripts that call it. Each says whether it passes only some people at a time."""
    function = scorer.name.rpartition(".")[2]
    found = []
    for file, source in users.items() if len(users) <= _MOST_FILES and function not in METER_UPDATES else ():
        with suppress(SyntaxError, RecursionError):
            for name, line, nodes in bodies_of(python2.parse(source, str(file))[0]):
                calls = [each for node in nodes for each in _calls_in(node, function, frozenset())]
                if calls and (file, name) != (scorer.file, scorer.name):
                    in_parts = bool(_STEP.search(name)) or all(calls)
                    found.append(replace(scorer, file=file, name=name, line=line, passes_parts=in_parts))
    return found


def may_be_run(caller: Candidate) -> bool:
    """Training does much that has nothing to do with scoring, and its figures are not published."""
    name = (caller.name.rpartition(".")[2].replace("main", "") or caller.file.stem).lower()
    return not re.search("train|fit|tune", name)


def _calls_in(node: ast.AST, function: str, varying: frozenset[str]) -> Iterator[bool]:
    """For each call of the function, whether a loop changes both its labels and its predictions."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name == function:
            arguments = [*node.args, *(each.value for each in node.keywords)]
            changing = [each for each in arguments if _names(each) & varying]
            yield bool(changing) and len(changing) >= min(len(arguments), 2)
        case ast.For(target=target) if _goes_over_people(target):
            varying |= _names(node, ast.Store)
        case ast.ListComp() | ast.GeneratorExp() | ast.DictComp():
            varying = varying.union(
                *(_names(each.target) for each in node.generators if _goes_over_people(each.target))
            )
    for child in ast.iter_child_nodes(node):
        yield from _calls_in(child, function, varying)


def _goes_over_people(target: ast.AST) -> bool:
    return not all(_NOT_PEOPLE.search(spaced(name)) for name in _names(target) - {"i", "_"} or {"i"})


def _names(node: ast.AST, context: type = ast.expr_context) -> set[str]:
    return {
        each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)
    }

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
                loops = [each for node in nodes for each in _loops_around(node, function, ())]
                if loops and (file, name) != (scorer.file, scorer.name):
                    in_parts = bool(_STEP.search(name)) or all(map(_go_over_people, loops))
                    found.append(replace(scorer, file=file, name=name, line=line, passes_parts=in_parts))
    return sorted(found, key=lambda each: "train" in f"{each.file.stem} {each.name}".lower())


def _go_over_people(loops: tuple[ast.AST, ...]) -> bool:
    names = [" ".join(getattr(each, "id", "") for each in ast.walk(target)) for target in loops]
    return any(not _NOT_PEOPLE.search(spaced(each)) for each in names)


def _loops_around(node: ast.AST, function: str, loops: tuple[ast.AST, ...]) -> Iterator[tuple[ast.AST, ...]]:
    """For each call of the function, the targets of the loops that it is in."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name == function:
            yield loops
        case ast.For(target=target):
            loops = (*loops, target)
        case ast.ListComp() | ast.GeneratorExp() | ast.DictComp():
            loops = (*loops, *(each.target for each in node.generators))
    for child in ast.iter_child_nodes(node):
        yield from _loops_around(child, function, loops)

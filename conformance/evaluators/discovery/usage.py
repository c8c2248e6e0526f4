"""What the code that uses a scorer says about it: who averages its results, and for which data."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from conformance.evaluators.discovery.candidates import Candidate, names_other_data
from conformance.evaluators.discovery.python_files import bodies_of
from conformance.evaluators.worker.repository import python2
from conformance.evaluators.worker.repository.vocabulary import METER_UPDATES, role_of, spaced

Sources = Mapping[PurePosixPath, bytes]
_MOST_FILES = 12
_NOT_PEOPLE = re.compile(
    r"\b(t|th|thr\w*|alpha|a|r|tau|epoch|ep|e|names?|col\w*|parts?|groups?|methods?|models?|ckpt|runs?|split)\b"
)
"""Variables of a loop that goes over something other than the people."""
_ARITHMETIC = re.compile(r"norm\(|hypot|sqrt|\.\d+ \* | [*/] \d*\.\d")
_OPTION = re.compile(
    r"^\*\*|^(\w+=)?(args|opts?|cfg|config|FLAGS)[.\[](?!.*(?i:path|dir|file|root|pred|result))"
)
_STEP = re.compile(r"(validation|val|test|eval)_step$")


def users_of(scorer: Candidate, sources: Sources) -> Sources:
    """The files, apart from tests, that name its class or call it."""
    owner, _, function = scorer.name.rpartition(".")
    word = (owner or function).encode()
    use = re.compile(rb"\b" + word + (rb"\b" if owner else rb"[(,]"))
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
    """The functions and scripts that call it, each with what it adds to the metric."""
    owner, _, function = scorer.name.rpartition(".")
    is_meter = bool(owner) and function in METER_UPDATES
    found = []
    for file, source in users.items() if len(users) <= _MOST_FILES else ():
        with suppress(SyntaxError, RecursionError):
            for name, line, nodes in bodies_of(python2.parse(source, str(file))[0]):
                called = owner if is_meter else function
                calls = [each for node in nodes for each in _calls_in(node, called, frozenset())]
                if calls and (file, name) != (scorer.file, scorer.name):
                    in_parts = not is_meter and (bool(_STEP.search(name)) or all(part for _, part in calls))
                    adds = (
                        "averaging"
                        if in_parts
                        else "options" * _sets_options(nodes, [call for call, _ in calls])
                    )
                    trains = any(re.search(r"\.(backward|fit)\(", ast.unparse(each)) for each in nodes)
                    found.append(replace(scorer, file=file, name=name, line=line, adds=adds, trains=trains))
    return found


def _sets_options(body: Sequence[ast.stmt], calls: list[ast.Call]) -> bool:
    """Whether it gives the scorer more than plain data and constants, or works out the head sizes for it."""
    assignments = [node for each in body for node in ast.walk(each) if isinstance(node, ast.Assign)]
    made = {ast.unparse(each.targets[0]) for each in assignments if each.value in calls}
    for target, value in ((each.targets[0], ast.unparse(each.value)) for each in assignments):
        if isinstance(target, ast.Attribute) and ast.unparse(target.value) in made:
            return True
        if role_of(ast.unparse(target)) in ("head_size", "scale") and _ARITHMETIC.search(value):
            return True
    arguments = [ast.unparse(each) for call in calls for each in (*call.args, *call.keywords)]
    is_partial = any(ast.unparse(call.func).endswith("partial") for call in calls)
    drops_people = any("drop_last=True" in ast.unparse(each) for each in body)
    return (
        is_partial
        or drops_people
        or any(_OPTION.search(each) or ("head" in each and _ARITHMETIC.search(each)) for each in arguments)
    )


def may_be_published(caller: Candidate) -> bool:
    """The figures of a function that is named for training are not."""
    name = (caller.name.rpartition(".")[2].replace("main", "") or caller.file.stem).lower()
    return not re.search("train|fit|tune", name)


def _calls_in(node: ast.AST, function: str, varying: frozenset[str]) -> Iterator[tuple[ast.Call, bool]]:
    """Each call of the function, and whether a loop changes both its labels and its predictions."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name == function:
            arguments = [*node.args, *(each.value for each in node.keywords)]
            changing = [each for each in arguments if _names(each) & varying]
            yield node, bool(changing) and len(changing) >= min(len(arguments), 2)
        case ast.Call(
            func=ast.Name(id="partial") | ast.Attribute(attr="partial"), args=[ast.Name(id=name), *_]
        ):
            yield from [(node, False)] * (name == function)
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

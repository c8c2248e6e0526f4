"""The functions, methods and script of a Python file, as the words that they use."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from conformance.evaluators.discovery.candidates import HEAD, Code
from conformance.evaluators.worker.repository.vocabulary import METER_RESULTS, METER_UPDATES, role_of

_DISTANCE = re.compile(r"norm$|sqrt|hypot|dist|euclid|square|einsum")
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


@dataclass
class _Body:
    words: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    own_calls: set[str] = field(default_factory=set)
    """Those that may lead to a method of its own class, unlike `options.update()`."""
    has_power: bool = False
    compares: bool = False

    @classmethod
    def of(cls, nodes: Sequence[ast.AST]) -> "_Body":
        body = cls()
        for node in (each for top in nodes for each in ast.walk(top)):
            match node:
                case ast.Name(id=word) | ast.Attribute(attr=word) | ast.arg(arg=word):
                    body.words.add(word.lower())
                case ast.Constant(value=str(text)) if len(text) < 120 and text.count("\n") < 3:
                    body.words.add(text.lower())
                case ast.Constant(value=0.6 | 0.3):
                    body.words.add("0.6")
                case ast.Call(func=ast.Attribute(value=ast.Name(id="self" | "cls"), attr=name)):
                    body.calls.add(name)
                    body.own_calls.add(name)
                case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                    body.calls.add(name)
                case ast.Compare(ops=operators):
                    body.compares |= any(isinstance(each, _ORDERINGS) for each in operators)
                case ast.BinOp(ast.Name(id=first), ast.Mult(), ast.Name(id=second)):
                    body.has_power |= first == second
                case ast.Pow():
                    body.has_power = True
        body.compares |= bool(
            body.calls & {"less", "less_equal", "greater", "le", "lt", "gt", "searchsorted"}
        )
        return body


def _unwrapped(statements: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """Definitions may stand under an `if` or a `try`. Those under `if __name__` belong to the script."""
    for node in statements:
        if isinstance(node, ast.Try) or (isinstance(node, ast.If) and "__name__" not in ast.dump(node.test)):
            yield from _unwrapped([*node.body, *node.orelse])
        else:
            yield node


def _definitions(tree: ast.Module) -> dict[str, ast.FunctionDef]:
    statements = list(_unwrapped(tree.body))
    found = {node.name: node for node in statements if isinstance(node, ast.FunctionDef)}
    for owner in (node for node in statements if isinstance(node, ast.ClassDef)):
        found |= {
            f"{owner.name}.{node.name}": node for node in owner.body if isinstance(node, ast.FunctionDef)
        }
    return found


def bodies_of(tree: ast.Module) -> Iterator[tuple[str, int, Sequence[ast.stmt]]]:
    """The name, line and statements of each function and method, and of the script, which has no name."""
    yield from ((name, node.lineno, [node]) for name, node in _definitions(tree).items())
    script = [node for node in tree.body if not isinstance(node, ast.FunctionDef | ast.ClassDef)]
    yield "", _first_action(script), script


def code_in(tree: ast.Module) -> Iterator[Code]:
    parts = list(bodies_of(tree))
    bodies, lines = {name: _Body.of(nodes) for name, _, nodes in parts}, {each[0]: each[1] for each in parts}
    parents = {
        node.name: [each.id for each in node.bases if isinstance(each, ast.Name)]
        for node in tree.body
        if isinstance(node, ast.ClassDef)
    }
    takes_input = any(
        re.search(r"load|argv|parse_args|^open$|^file$|^main$", word) for word in bodies[""].words
    )
    for name in bodies:
        owner, _, method = name.rpartition(".")
        if method == "__init__" or not (name or takes_input):
            continue
        inherits_update = any(f"{a}.{b}" in bodies for a in parents.get(owner, ()) for b in METER_UPDATES)
        is_meter = owner and (method in METER_UPDATES or (inherits_update and method in METER_RESULTS))
        is_meter = is_meter and (method != "forward" or bool(re.search("(?i)pck|metric|acc", owner)))
        # The work of a meter is spread over its methods, and a constructor may find the head sizes.
        start = [each for each in bodies if each.startswith(f"{owner}.")] if is_meter else [name]
        reached = [bodies[each] for each in _reached(start, owner, bodies)]
        words = set().union(*(each.words for each in reached))
        has_distance = any(each.has_power for each in reached) or any(map(_DISTANCE.search, words))
        # The distance may come from a helper of any name.
        has_distance |= "pck" in name.lower() and any(re.search(HEAD, word) for word in words)
        if has_distance and f"{owner}.__init__" in bodies:
            words |= {word for word in bodies[f"{owner}.__init__"].words if re.search(HEAD, word)}
        elsewhere = set().union(*(each.calls for each in reached)) - {
            each.rpartition(".")[2] for each in bodies
        }
        yield Code(
            name,
            lines[name],
            " ".join(sorted(words)),
            measures=has_distance and any(each.compares for each in reached),
            delegates=any("pck" in each.lower() for each in elsewhere)
            or ("pck" in " ".join(words) and any(re.search(f"{HEAD}|dist", each) for each in elsewhere)),
        )


def _reached(start: list[str], owner: str, bodies: dict[str, _Body]) -> list[str]:
    reached, classes = list(start), {each.partition(".")[0] for each in bodies if "." in each}
    for name in reached:
        for called in bodies[name].calls:
            own = {owner, name.rpartition(".")[0]} if called in bodies[name].own_calls else set()
            owners = own | {each for each in classes if each.lower() in bodies[name].words}
            reached += [
                each
                for each in (called, *(f"{o}.{called}" for o in owners))
                if each in bodies and each not in reached
            ]
    return reached


def _first_action(script: Sequence[ast.stmt]) -> int:
    return next((node.lineno for node in script if not isinstance(node, ast.Import | ast.ImportFrom)), 1)


def parameters_of(tree: ast.Module, name: str) -> list[str] | None:
    """Those without a default. None if the file defines no such function."""
    if (definition := _definitions(tree).get(name)) is None:
        return None
    arguments = definition.args
    return [each.arg for each in arguments.args[: len(arguments.args) - len(arguments.defaults)]]


def has_own_arguments(tree: ast.Module, name: str) -> bool:
    """Whether its parameters show that it is neither `single(gt, pred, head_box)` nor `multi(groups)`."""
    parameters = parameters_of(tree, name)
    if not parameters or parameters[0] == "cls":
        return False
    roles = [*map(role_of, parameters), "", ""]
    is_foreign = parameters[0] == "self" or roles[0] in ("pred", "path", "config") or roles[1] == "gt"
    return is_foreign or roles[2] in ("head_size", "mask") or len(parameters) not in (1, 3)

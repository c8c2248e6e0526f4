"""Questions about syntax trees, and small pieces to put into them."""

import ast
from typing import Any, Iterator, List, Set

IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_NESTED_SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def aliases(node: ast.AST) -> List[ast.alias]:
    return node.names if isinstance(node, IMPORTS) else []


def top_level(node: ast.AST) -> Iterator[Any]:
    """The node and its descendants in the same scope."""
    yield node
    if not isinstance(node, _NESTED_SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from top_level(child)


def bound_names(statement: ast.AST) -> Set[str]:
    names = set()
    for node in top_level(statement):
        names |= {(alias.asname or alias.name).partition(".")[0] for alias in aliases(node)}
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def root_name(node: Any) -> str:
    """The `a` of `a.b[0].c()`."""
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return str(getattr(node, "id", ""))


def bare_calls(statement: ast.AST) -> List[ast.Call]:
    values = [node.value for node in top_level(statement) if isinstance(node, ast.Expr)]
    return [value for value in values if isinstance(value, ast.Call)]


def stores(statement: ast.AST) -> List[Any]:
    parts = [node for node in top_level(statement) if isinstance(node, (ast.Attribute, ast.Subscript))]
    return [node for node in parts if not isinstance(node.ctx, ast.Load)]


def call_of(name: str, *arguments: Any) -> ast.Call:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), arguments[0])


def placed(code: str, place: ast.AST) -> Any:
    """A statement of ours, with the line number of one of theirs."""
    statement = ast.parse(code).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


def changed_values(statement: ast.AST) -> List[ast.expr]:
    """Each `a` and `a.b` that it sets, sets a part of, or calls a method of for its effect."""
    called = [each.func.value for each in bare_calls(statement) if isinstance(each.func, ast.Attribute)]
    found: List[ast.expr] = [ast.Name(name, ast.Load()) for name in sorted(bound_names(statement))]
    for node in [*stores(statement), *called]:
        while isinstance(node, (ast.Subscript, ast.Attribute)) and not _is_member(node):
            node = node.value
        found += [node] if _is_member(node) or getattr(node, "id", "self") != "self" else []
    return found


def _is_member(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)


def local_names(function: ast.FunctionDef) -> Set[str]:
    names = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    return names.union(*map(bound_names, function.body))

"""Questions about syntax trees."""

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


def changed(statement: ast.AST) -> List[Any]:
    """What it changes in place: the `a.b[0]` of `a.b[0] = 1`, and the `a.b` of `a.b.pop()`."""
    parts = [node for node in top_level(statement) if isinstance(node, (ast.Attribute, ast.Subscript))]
    called = [call.func.value for call in bare_calls(statement) if isinstance(call.func, ast.Attribute)]
    return [node for node in parts if not isinstance(node.ctx, ast.Load)] + called


def literal(node: Any) -> Any:
    """The value of a constant, in the trees of every Python. None for anything else."""
    return ast.literal_eval(node) if type(node).__name__ in ("Constant", "Str", "Num") else None

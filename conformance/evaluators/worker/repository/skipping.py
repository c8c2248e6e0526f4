"""Rewrites statements so that each can be skipped. network.py says when, and has the helpers."""

import ast
import re
from typing import Any, List, Optional, Set

from .syntax import DEFINITIONS, IMPORTS, bound_names, call_of, changed_values, local_names, placed, top_level
from .vocabulary import is_picture, role_of

_LOOPS = (ast.For, ast.While)
_UNGUARDED = (*DEFINITIONS, *IMPORTS, ast.Raise, ast.Global, ast.Nonlocal, ast.Pass)
_TEXT_KEY = re.compile(r"(?:Index\(value=)?(?:Str\(s|Constant\(value)='([^']*)'")
_SHOWS = re.compile(r"print|format|info|debug|warning|log|write|echo")


def skippable(statements: List[ast.stmt], names: Optional[Set[str]] = None) -> List[ast.stmt]:
    """`names` are the variables of the function that they are in, and None at the top of a module."""
    return [each for statement in statements for each in _rewritten(statement, names)]


def _rewritten(statement: Any, names: Optional[Set[str]]) -> List[ast.stmt]:
    if isinstance(statement, DEFINITIONS):
        return [_definition(statement)]
    changed, reads, own = changed_values(statement), _reads(statement), bound_names(statement)
    sources = sorted(
        {name for each in top_level(statement) if isinstance(each, ast.stmt) for name in _reads(each)}
    )
    is_guarded = not isinstance(statement, _UNGUARDED) and not _leaves(statement)
    is_loop = isinstance(statement, ast.For)
    for part in (statement, *getattr(statement, "handlers", ())):
        for block in ("body", "orelse", "finalbody"):
            if hasattr(part, block):
                setattr(part, block, skippable(getattr(part, block), names))
    if is_loop:
        statement.body[:0] = _entries(bound_names(statement.target), statement, [])
    if not hasattr(statement, "body"):
        statement = _Shielding().visit(_without_network(statement))
    entries = _entries(_assigned(statement), statement, reads)
    if not is_guarded:
        return [statement, *entries]
    guard = f"try: pass\nexcept BaseException:\n if not __skips__({reads!r}): raise"
    for value in [] if _sets_a_field(statement) else changed:
        code = _code(value)
        if code.startswith("self.") or code in (own if names is None else names):
            guard += f"\n {code} = __unseen__({code.rpartition('.')[2]!r}, {sources!r})"
        elif "." not in code:
            guard += f"\n __spoil__(globals(), {code!r})"
    guarded = placed(guard, statement)
    guarded.body = [statement]
    return [guarded, *entries]


def _definition(node: Any) -> Any:
    if isinstance(node, ast.ClassDef):
        node.body = [_definition(each) if isinstance(each, DEFINITIONS) else each for each in node.body]
    elif node.name == "__init__":  # It has guards of its own.
        node.body = [_without_network(each) for each in node.body]
    else:
        parameters = {each.arg for each in node.args.args} - {"self", "cls"}
        node.body = [*_entries(parameters, node, []), *skippable(node.body, local_names(node))]
    return node


def _code(value: Any) -> str:
    return str(value.id if isinstance(value, ast.Name) else f"{value.value.id}.{value.attr}")


def _sets_a_field(statement: Any) -> bool:
    """`results["loss"] = ...` spoils no other field."""
    target = statement.targets[0] if isinstance(statement, ast.Assign) else None
    key = ast.dump(target.slice) if isinstance(target, ast.Subscript) else ""
    return bool(_TEXT_KEY.match(key))


def _assigned(statement: ast.AST) -> Set[str]:
    return bound_names(statement) if isinstance(statement, (ast.Assign, ast.AugAssign)) else set()


def _entries(names: Set[str], place: Any, reads: List[str]) -> List[ast.stmt]:
    return [
        placed(f"{each} = __entering__({each}, {each!r}, {place.lineno}, {reads!r})", place)
        for each in sorted(names)
    ]


def _reads(statement: ast.AST) -> List[str]:
    """The `a`, `a.b` and `["b"]` in it, apart from those of the statements inside it."""
    own = [
        each
        for each in ast.iter_child_nodes(statement)
        if not isinstance(each, (ast.stmt, ast.ExceptHandler))
    ]
    nodes: List[Any] = [node for each in own for node in ast.walk(each)]
    read = [each for each in nodes if isinstance(getattr(each, "ctx", None), ast.Load)]
    members = [each for each in read if isinstance(each, ast.Attribute) and isinstance(each.value, ast.Name)]
    keys = [_TEXT_KEY.match(ast.dump(each.slice)) for each in read if isinstance(each, ast.Subscript)]
    names = {_code(each) for each in read if isinstance(each, ast.Name) or each in members}
    return sorted(names | {f".{key.group(1)}" for key in keys if key})


def _leaves(node: ast.AST, is_in_loop: bool = False) -> bool:
    """A statement that decides where to go on cannot be skipped alone."""
    if isinstance(node, (ast.Break, ast.Continue)):
        return not is_in_loop
    if any(isinstance(each, (ast.Return, ast.Yield, ast.YieldFrom)) for each in top_level(node)):
        return True
    children = [] if isinstance(node, DEFINITIONS) else ast.iter_child_nodes(node)
    return any(
        _leaves(each, is_in_loop or isinstance(node, _LOOPS))
        for each in children
        if isinstance(each, (ast.stmt, ast.ExceptHandler))
    )


def _without_network(statement: Any) -> Any:
    """A network, a loader or a picture is never made. A loader keeps the options that bear on a score."""
    if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call):
        name = getattr(statement.targets[0], "id", "") or getattr(statement.targets[0], "attr", "")
        maker = {"network": "__unseen__", "loader": "__batches__"}.get(role_of(name))
        maker = "__unseen__" if is_picture(name) and "json" not in ast.dump(statement) else maker
        options = [each for each in statement.value.keywords if each.arg in ("batch_size", "drop_last")]
        if maker:
            statement.value = placed(f"{maker}({name!r})", statement).value
        if maker == "__batches__":
            statement.value.keywords = [
                ast.keyword(each.arg, _shielded(each.value, False)) for each in options
            ]
    return statement


class _Shielding(ast.NodeTransformer):
    """Lets each of the values that are shown or returned together be unseen on its own."""

    def visit_Return(self, node: ast.Return) -> Any:
        if isinstance(node.value, ast.Tuple):
            node.value.elts = [_shielded(each, False) for each in node.value.elts]
        elif node.value:
            node.value = _shielded(node.value, False)
        return self.generic_visit(node)

    def visit_Dict(self, node: ast.Dict) -> Any:
        self.generic_visit(node)
        node.values = [_shielded(each, False) for each in node.values]
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Any:
        node.value = _shielded(node.value, True)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        if isinstance(node.op, ast.Mod) and isinstance(node.right, ast.Tuple):
            node.right.elts = [_shielded(each, True) for each in node.right.elts]
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        if _SHOWS.fullmatch(getattr(node.func, "id", "") or getattr(node.func, "attr", "")) and node.args[1:]:
            node.args = [_shielded(each, True) for each in node.args]
        return node


def _shielded(value: ast.expr, is_shown: bool) -> ast.expr:
    if isinstance(value, ast.Starred) or re.search(
        r"'(super|locals)'|Yield|Await|NamedExpr", ast.dump(value)
    ):
        return value
    later = placed("lambda: 0", value).value
    later.body = value
    return call_of("__or_else__", later, placed(repr(is_shown), value).value)

"""A source file as top-level statements that can be run one by one."""

import __future__

import ast
import copy
import re
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any, Dict, Iterator, List, Set

from . import python2

_IMPORTS = (ast.Import, ast.ImportFrom)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_NESTED_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_DRAWS = re.compile(r"(?i)draw|plot|visuali[sz]|imshow|imwrite|savefig")
# The names in double underscores are given by loading.py and instances.py.
_CONSTRUCTOR_STEP = "with __step__({0}):\n if __needs__({0}, {1!r}): pass"


class Source:
    def __init__(self, path: Path) -> None:
        self.tree, self.is_python2 = python2.parse(path.read_bytes(), str(path))
        self._path = str(path)
        self._compiled: Dict[int, CodeType] = {}
        self.touching: Dict[str, List[int]] = {}
        """For each name, the statements that bind it or change its value."""
        self.starred = [node for node in _top_level(self.tree) if _is_star(node)]
        self.optional_imports = {
            node.lineno
            for attempt in ast.walk(self.tree)
            if isinstance(attempt, ast.Try) and attempt.handlers
            for node in attempt.body
            if isinstance(node, _IMPORTS)
        }
        """The lines of imports that are prepared to fail."""
        futures = {name.name for node in self.tree.body if _is_future(node) for name in _aliases(node)}
        self._flags = sum(getattr(__future__, name).compiler_flag for name in futures & set(dir(__future__)))
        self._rewriter = _Rewriter(self.is_python2, self.is_python2 and "division" not in futures)
        nodes = [node for each in self.tree.body if not _is_future(each) for node in _one_name_each(each)]
        self.statements = nodes
        imported = {name for node in nodes if isinstance(node, _IMPORTS) for name in _bound(node)}
        setters = {node.name: _declared_global(node) for node in nodes if isinstance(node, ast.FunctionDef)}
        for index, node in enumerate(nodes):
            if not _is_main_guard(node):
                for name in _bound(node) | _changed(node, imported, setters):
                    self.touching.setdefault(name, []).append(index)
        # `b = a` must run before `a` is changed again.
        for index, node in enumerate(nodes):
            reads = (
                {getattr(each, "id", "") for each in ast.walk(node)}
                if isinstance(node, ast.Assign)
                else set()
            )
            for name in reads & set(self.touching):
                if self.touching[name][0] < index < self.touching[name][-1]:
                    self.touching[name] = sorted({*self.touching[name], index})

    def code(self, index: int) -> CodeType:
        if index not in self._compiled:
            module = ast.parse("")
            module.body = [self._rewriter.visit(self.statements[index])]
            ast.fix_missing_locations(module)
            self._compiled[index] = compile(module, self._path, "exec", self._flags, dont_inherit=True)
        return self._compiled[index]

    def binds(self, index: int) -> Set[str]:
        return _bound(self.statements[index])

    def is_import(self, index: int) -> bool:
        return isinstance(self.statements[index], _IMPORTS)


read_source = lru_cache(maxsize=None)(Source)


def _aliases(node: ast.AST) -> List[ast.alias]:
    return node.names if isinstance(node, _IMPORTS) else []


def _is_future(node: ast.AST) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def _is_star(node: ast.AST) -> bool:
    return any(alias.name == "*" for alias in _aliases(node))


def _is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and "'__main__'" in ast.dump(node.test) and not node.orelse


def _one_name_each(node: ast.stmt) -> Iterator[ast.stmt]:
    if not isinstance(node, _IMPORTS):
        yield node
    for alias in [] if _is_star(node) else _aliases(node):
        single: Any = copy.copy(node)
        single.names = [alias]
        yield single


def _top_level(node: ast.AST) -> Iterator[Any]:
    """The node and its descendants in the same scope."""
    yield node
    if not isinstance(node, _NESTED_SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _top_level(child)


def _bound(statement: ast.AST) -> Set[str]:
    names = set()
    for node in _top_level(statement):
        names |= {(alias.asname or alias.name).partition(".")[0] for alias in _aliases(node)}
        if isinstance(node, _DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def _root(node: Any) -> str:
    """The `a` of `a.b[0].c()`."""
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return str(getattr(node, "id", ""))


def _declared_global(function: ast.AST) -> Set[str]:
    return {name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names}


def _bare_calls(statement: ast.AST) -> List[ast.Call]:
    values = [node.value for node in _top_level(statement) if isinstance(node, ast.Expr)]
    return [value for value in values if isinstance(value, ast.Call)]


def _stores(statement: ast.AST) -> List[Any]:
    parts = [node for node in _top_level(statement) if isinstance(node, (ast.Attribute, ast.Subscript))]
    return [node for node in parts if not isinstance(node.ctx, ast.Load)]


def _changed(statement: ast.AST, imported: Set[str], setters: Dict[str, Set[str]]) -> Set[str]:
    names = set(map(_root, _stores(statement)))
    for call in _bare_calls(statement):
        # A call on a module, such as os.system(...), is an action and not a change of that module.
        names |= {_root(call)} - imported if isinstance(call.func, ast.Attribute) else set()
        names |= setters.get(_root(call), set())
    return names


def _call(name: str, *arguments: Any) -> ast.Call:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), arguments[0])


def _placed(code: str, place: ast.AST) -> Any:
    """A statement of ours, with the line number of one of theirs."""
    statement = ast.parse(code).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


class _Rewriter(ast.NodeTransformer):
    """Makes definitions survive stand-ins, and constructors skippable. The arithmetic is left as it is."""

    def __init__(self, is_python2: bool, floors: bool) -> None:
        self._is_python2, self._floors = is_python2, floors

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        node.bases = [_call("__base__", each) for each in node.bases]
        node.decorator_list = [_call("__decorator__", each) for each in node.decorator_list]
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        self.generic_visit(node)
        node.decorator_list = [_call("__decorator__", each) for each in node.decorator_list]
        node.returns = None
        if node.name == "__init__" and node.args.args:
            node.body = [_constructor_step(each, node.args.args[0].arg, node) for each in node.body]
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        """A picture that cannot be drawn does not undo a result."""
        self.generic_visit(node)
        called = getattr(node.value, "func", None)
        if not _DRAWS.search(getattr(called, "id", "") or getattr(called, "attr", "")):
            return node
        guarded = _placed("with __tolerating__(): pass", node)
        guarded.body = [node]
        return guarded

    def visit_arg(self, node: ast.arg) -> Any:
        node.annotation = None
        return node

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        node.attr = python2.METHODS.get(node.attr, node.attr) if self._is_python2 else node.attr
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        is_old = self._floors and isinstance(node.op, ast.Div)
        return _call("__divide__", node.left, node.right) if is_old else node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if not (self._floors and isinstance(node.op, ast.Div)):
            return node
        value = copy.copy(node.target)
        value.ctx = ast.Load()
        return ast.copy_location(ast.Assign([node.target], _call("__divide__", value, node.value)), node)


def _calls_or_looks_up(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) or (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load))


def _constructor_step(statement: ast.stmt, this: str, constructor: ast.FunctionDef) -> ast.stmt:
    """The statement, guarded by the attributes for whose sake it runs. None means that it always does."""
    own = {this, "super", "setattr", *(name for each in constructor.body for name in _bound(each))}
    always = (
        not any(map(_calls_or_looks_up, ast.walk(statement)))
        or _bound(statement)
        or any(_root(each) in own or "'__init__'" in ast.dump(each) for each in _bare_calls(statement))
        or any(getattr(node.value, "id", "") != this for node in _stores(statement))
    )
    attributes = None if always else [getattr(node, "attr", "") for node in _stores(statement)]
    step = _placed(_CONSTRUCTOR_STEP.format(this, attributes), statement)
    step.body[0].body = [statement]
    return step  # type: ignore[no-any-return]

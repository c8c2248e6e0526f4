"""A source file as statements that can be run one by one. Their arithmetic is left as it is."""

import __future__

import ast
import copy
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any, Dict, Iterator, List, Set

from . import python2
from .syntax import IMPORTS, aliases, bare_calls, bound_names, changed, root_name, top_level


class Source:
    def __init__(self, path: Path) -> None:
        self.tree, self.is_python2 = python2.parse(path.read_bytes(), str(path))
        self._path = str(path)
        self._compiled: Dict[ast.stmt, CodeType] = {}
        self.starred = [node for node in top_level(self.tree) if _is_star(node)]
        attempts = [node for node in ast.walk(self.tree) if isinstance(node, ast.Try) and node.handlers]
        self.optional_imports = {node.lineno for each in attempts for node in each.body if aliases(node)}
        """The lines of imports that are prepared to fail."""
        futures = {name.name for node in self.tree.body if _is_future(node) for name in aliases(node)}
        self._flags = sum(getattr(__future__, name).compiler_flag for name in futures & set(dir(__future__)))
        self._rewriter = _Rewriter(self.is_python2, self.is_python2 and "division" not in futures)
        self.statements = [
            node for each in self.tree.body if not _is_future(each) for node in _one_name_each(each)
        ]
        self.touching = _touching(self.statements)
        """For each name, the indices of the statements that must run before it is used."""

    def code(self, statement: ast.stmt) -> CodeType:
        if statement not in self._compiled:
            module = ast.parse("")
            module.body = [self._rewriter.visit(statement)]
            ast.fix_missing_locations(module)
            self._compiled[statement] = compile(module, self._path, "exec", self._flags, dont_inherit=True)
        return self._compiled[statement]


read_source = lru_cache(maxsize=None)(Source)


def _touching(statements: List[ast.stmt]) -> Dict[str, List[int]]:
    imported = {name for node in statements if aliases(node) for name in bound_names(node)}
    setters = {node.name: _declared_global(node) for node in statements if isinstance(node, ast.FunctionDef)}
    touching: Dict[str, List[int]] = {}
    for index, node in enumerate(statements):
        # A call on a module, such as os.system(...), is an action and not a change of that module.
        altered = {
            root_name(each)
            for each in changed(node)
            if root_name(each) not in imported or isinstance(getattr(each, "ctx", None), ast.Store)
        }
        set_by_calls = {name for call in bare_calls(node) for name in setters.get(root_name(call), ())}
        for name in () if _is_main_guard(node) else bound_names(node) | altered | set_by_calls:
            touching.setdefault(name, []).append(index)
    # `b = a` must run before `a` is changed again.
    for index, node in enumerate(statements):
        reads = {getattr(each, "id", "") for each in ast.walk(node)} if isinstance(node, ast.Assign) else ()
        for name in touching.keys() & reads:
            if touching[name][0] < index < touching[name][-1]:
                touching[name] = sorted({*touching[name], index})
    return touching


def _is_future(node: ast.AST) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def _is_star(node: ast.AST) -> bool:
    return any(alias.name == "*" for alias in aliases(node))


def _is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and "'__main__'" in ast.dump(node.test) and not node.orelse


def _one_name_each(node: ast.stmt) -> Iterator[ast.stmt]:
    if not isinstance(node, IMPORTS):
        yield node
    for alias in [] if _is_star(node) else aliases(node):
        single: Any = copy.copy(node)
        single.names = [alias]
        yield single


def _declared_global(function: ast.AST) -> Set[str]:
    return {name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names}


class _Rewriter(ast.NodeTransformer):
    """Makes definitions survive stand-ins, and gives Python 2 its meaning. modules.py defines the helpers."""

    def __init__(self, is_python2: bool, floors: bool) -> None:
        self._is_python2, self._floors = is_python2, floors

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        node.bases = [_call_of("__base__", each) for each in node.bases]
        node.decorator_list = [_call_of("__decorator__", each) for each in node.decorator_list]
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        node.decorator_list = [_call_of("__decorator__", each) for each in node.decorator_list]
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> Any:
        node.annotation = None
        return node

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        node.attr = python2.METHODS.get(node.attr, node.attr) if self._is_python2 else node.attr
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        is_old = self._floors and isinstance(node.op, ast.Div)
        return _call_of("__divide__", node.left, node.right) if is_old else node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if not (self._floors and isinstance(node.op, ast.Div)):
            return node
        value = copy.copy(node.target)
        value.ctx = ast.Load()
        return ast.copy_location(ast.Assign([node.target], _call_of("__divide__", value, node.value)), node)


def _call_of(name: str, *arguments: Any) -> ast.Call:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), arguments[0])

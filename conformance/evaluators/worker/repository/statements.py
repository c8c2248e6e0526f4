"""A source file as top-level statements that can be run one by one."""

import __future__

import ast
import copy
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any, Dict, Iterator, List, Set

from . import python2
from .rewriting import Rewriter
from .skipping import skippable
from .syntax import IMPORTS, aliases, bare_calls, bound_names, root_name, stores, top_level


class Source:
    def __init__(self, path: Path, skips: bool = False) -> None:
        self.tree, self.is_python2 = python2.parse(path.read_bytes(), str(path))
        self._path, self._skips = str(path), skips
        self._compiled: Dict[int, CodeType] = {}
        self.touching: Dict[str, List[int]] = {}
        """For each name, the statements that bind it or change its value."""
        self.starred = [node for node in top_level(self.tree) if _is_star(node)]
        self.optional_imports = {
            node.lineno
            for attempt in ast.walk(self.tree)
            if isinstance(attempt, ast.Try) and attempt.handlers
            for node in attempt.body
            if isinstance(node, IMPORTS)
        }
        """The lines of imports that are prepared to fail."""
        futures = {name.name for node in self.tree.body if _is_future(node) for name in aliases(node)}
        self._flags = sum(getattr(__future__, name).compiler_flag for name in futures & set(dir(__future__)))
        self._rewriter = Rewriter(self.is_python2, self.is_python2 and "division" not in futures)
        nodes = [node for each in self.tree.body if not _is_future(each) for node in _one_name_each(each)]
        self.statements = nodes
        imported = {name for node in nodes if isinstance(node, IMPORTS) for name in bound_names(node)}
        setters = {node.name: _declared_global(node) for node in nodes if isinstance(node, ast.FunctionDef)}
        for index, node in enumerate(nodes):
            if not _is_main_guard(node):
                for name in bound_names(node) | _changed(node, imported, setters):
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
            own = [copy.deepcopy(self.statements[index])] if self._skips else [self.statements[index]]
            module.body = [self._rewriter.visit(each) for each in (skippable(own) if self._skips else own)]
            ast.fix_missing_locations(module)
            self._compiled[index] = compile(module, self._path, "exec", self._flags, dont_inherit=True)
        return self._compiled[index]

    def binds(self, index: int) -> Set[str]:
        return bound_names(self.statements[index])

    def is_import(self, index: int) -> bool:
        return isinstance(self.statements[index], IMPORTS)


read_source = lru_cache(maxsize=None)(Source)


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


def _changed(statement: ast.AST, imported: Set[str], setters: Dict[str, Set[str]]) -> Set[str]:
    names = set(map(root_name, stores(statement)))
    for call in bare_calls(statement):
        # A call on a module, such as os.system(...), is an action and not a change of that module.
        names |= {root_name(call)} - imported if isinstance(call.func, ast.Attribute) else set()
        names |= setters.get(root_name(call), set())
    return names

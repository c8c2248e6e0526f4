"""Makes definitions survive stand-ins, and constructors skippable. The arithmetic is left as it is."""

import ast
import copy
import re
from typing import Any, List

from . import python2
from .syntax import bare_calls, bound_names, call_of, changed_values, local_names, placed, root_name, stores

_DRAWS = re.compile(r"(?i)draw|plot|visuali[sz]|imshow|imwrite|savefig")
# The names in double underscores are given by loading.py and instances.py.
_CONSTRUCTOR_STEP = "with __step__({0}) as __failures__:\n if __needs__({0}, {1!r}): pass"


class Rewriter(ast.NodeTransformer):
    def __init__(self, is_python2: bool, floors: bool) -> None:
        self._is_python2, self._floors = is_python2, floors

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        node.bases = [call_of("__base__", each) for each in node.bases]
        node.decorator_list = [call_of("__decorator__", each) for each in node.decorator_list]
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        self.generic_visit(node)
        node.decorator_list = [call_of("__decorator__", each) for each in node.decorator_list]
        node.returns = None
        if node.name == "__init__" and node.args.args:
            node.body = [part for each in node.body for part in _constructor_step(each, node)]
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        """A picture that cannot be drawn does not undo a result."""
        self.generic_visit(node)
        called = getattr(node.value, "func", None)
        if not _DRAWS.search(getattr(called, "id", "") or getattr(called, "attr", "")):
            return node
        guarded = placed("with __tolerating__(): pass", node)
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
        return call_of("__divide__", node.left, node.right) if is_old else node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if not (self._floors and isinstance(node.op, ast.Div)):
            return node
        value = copy.copy(node.target)
        value.ctx = ast.Load()
        return ast.copy_location(ast.Assign([node.target], call_of("__divide__", value, node.value)), node)


def _calls_or_looks_up(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) or (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load))


def _constructor_step(statement: ast.stmt, constructor: ast.FunctionDef) -> List[ast.stmt]:
    """The statement, guarded by the attributes for whose sake it runs. None means that it always does.

    If it fails, what it should have changed is withdrawn, since a half-made value could pass for a fault.
    """
    this = constructor.args.args[0].arg
    own = {this, "super", "setattr", *(name for each in constructor.body for name in bound_names(each))}
    always = (
        not any(map(_calls_or_looks_up, ast.walk(statement)))
        or bound_names(statement)
        or any(root_name(each) in own or "'__init__'" in ast.dump(each) for each in bare_calls(statement))
        or any(getattr(node.value, "id", "") != this for node in stores(statement))
    )
    attributes = None if always else [getattr(node, "attr", "") for node in stores(statement)]
    step = placed(_CONSTRUCTOR_STEP.format(this, attributes), statement)
    step.body[0].body = [statement]
    changed = changed_values(statement)
    members = [each.attr for each in changed if isinstance(each, ast.Attribute) and root_name(each) == this]
    names = {each.id for each in changed if isinstance(each, ast.Name)} & local_names(constructor)
    withdrawal = f"if __failures__:\n __withdraw__({this}, {members!r}, __failures__[0])"
    for name in sorted(names - {this}):
        withdrawal += f"\n if {name!r} in locals(): {name} = __stand_in__({name!r}, __failures__[0])"
    return [step, placed(withdrawal, statement)]

"""Objects for a scorer that is a method. Most constructors load a data set, which scoring does not need."""

import ast
import inspect
from functools import lru_cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Dict, List, Set, Tuple

from .stand_ins import StandIn, tolerating
from .statements import read_source
from .syntax import bare_calls, bound_names, changed, root_name

_Step = Tuple[Any, Set[str], Set[str]]


def bare(kind: Any) -> Any:
    """An object on which no constructor has run."""
    concrete: Any = type(kind)(kind.__name__, (kind,), {})
    concrete.__abstractmethods__ = frozenset()
    return object.__new__(concrete)


def construct(instance: Any, classes: List[type], *arguments: Any, **options: Any) -> None:
    """Run the first constructor of these classes, and go on past each statement that fails.

    What such a statement should have changed is withdrawn, since a half-made value could pass for a fault.
    """
    owner = next(each for each in classes if "__init__" in vars(each))
    constructor = vars(owner)["__init__"]
    if not hasattr(getattr(constructor, "__globals__", {}).get("__builtins__"), "defines"):
        constructor(instance, *arguments, **options)  # It is not the checkout's.
        return
    call = inspect.signature(constructor).bind(instance, *arguments, **options)
    call.apply_defaults()
    parent = SimpleNamespace(__init__=partial(construct, instance, classes[classes.index(owner) + 1 :]))
    variables: Dict[str, Any] = {**constructor.__globals__, **call.arguments, "super": lambda *_: parent}
    for code, names, attributes in _steps(constructor.__code__.co_filename, owner.__name__):
        with tolerating() as failures:
            exec(code, variables)
        if failures:
            variables.update({name: StandIn(name, failures[0]) for name in names})
            vars(instance).update({name: StandIn(f"self.{name}", failures[0]) for name in attributes})


@lru_cache(maxsize=None)
def _steps(file: str, class_name: str) -> List[_Step]:
    """Each statement of the constructor, with the variables and the attributes that it changes."""
    source = read_source(Path(file))
    owner = next(n for n in ast.walk(source.tree) if isinstance(n, ast.ClassDef) and n.name == class_name)
    methods = {node.name: node for node in owner.body if isinstance(node, ast.FunctionDef)}
    steps = []
    for statement in methods["__init__"].body:
        called = {getattr(call.func, "attr", "") for call in bare_calls(statement)} - {"__init__"}
        nested = [each for name in called & set(methods) for each in methods[name].body]
        attributes = {
            node.attr
            for part in (part for each in (statement, *nested) for part in changed(each))
            for node in ast.walk(part)
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"
        }
        names = (bound_names(statement) | set(map(root_name, changed(statement)))) - {"self", "super"}
        steps.append((source.code(statement), names, attributes))
    return steps

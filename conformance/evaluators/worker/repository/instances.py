"""Builds a scorer's object with only as much of its constructor as scoring needs.

statements.py guards each statement of a constructor with `step` and `needs`.
"""

from contextlib import ExitStack
from typing import Any, Callable, ContextManager, Dict, List, Optional, Set

from .stand_ins import tolerating


class StartAgain(BaseException):
    """An attribute turned out to be needed, so the object must be built again with it."""


def blank(kind: Any, wanted: Set[str], supply: Callable[[str], Any]) -> Any:
    """An object on which no constructor has run. `supply` gives the attributes that none will set."""

    def missing(self: Any, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name not in wanted:
            wanted.add(name)
            raise StartAgain
        if hasattr(kind, "__getattr__"):
            with tolerating():
                return kind.__getattr__(self, name)
        return vars(self).setdefault(name, supply(name))

    instance = bare(kind, {})
    type(instance).__getattr__, type(instance).__wanted__ = missing, wanted
    return instance


def has_settings(kind: type) -> bool:
    """Whether the class has values that a constructor could override without their being missed."""
    values = [value for each in kind.__mro__ for name, value in vars(each).items() if name[0] != "_"]
    return any(not hasattr(value, "__get__") for value in values)


def step(instance: Any) -> ContextManager[Any]:
    return tolerating() if hasattr(type(instance), "__wanted__") else ExitStack()


def needs(instance: Any, attributes: Optional[List[str]]) -> bool:
    wanted = getattr(type(instance), "__wanted__", None)
    if wanted is None or attributes is None:
        return True
    return any(name in wanted or hasattr(type(instance), name) for name in attributes)


def bare(kind: Any, attributes: Dict[str, Any]) -> Any:
    """An object that has these attributes, and on which no constructor has run."""
    concrete: Any = type(kind)(kind.__name__, (kind,), {})
    concrete.__abstractmethods__ = frozenset()
    instance = object.__new__(concrete)
    vars(instance).update(attributes)
    return instance

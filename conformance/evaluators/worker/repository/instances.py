"""Builds a scorer's object with only as much of its constructor as scoring needs.

rewriting.py guards each statement of a constructor with `step`, `needs` and `withdraw`.
"""

import dis
import linecache
import re
import traceback
from typing import Any, Callable, ContextManager, Dict, Iterator, List, Optional, Set

from .stand_ins import StandIn, tolerating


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


class _Strict:
    def __enter__(self) -> None:
        pass

    def __exit__(self, *details: Any) -> None:
        pass


def step(instance: Any) -> ContextManager[Any]:
    """Gives the failures. An object of the scorer's own making tolerates none."""
    return tolerating() if hasattr(type(instance), "__wanted__") else _Strict()


def withdraw(instance: Any, attributes: List[str], failure: BaseException) -> None:
    """One that was still empty is supplied like one that was never set. Any other may not be used."""
    for name in {*attributes, *_left_undone(instance, failure)} & set(vars(instance)):
        value = vars(instance).pop(name)
        if value is not None and (type(value) not in (list, dict) or value):
            vars(instance)[name] = StandIn(f"self.{name}", failure)


def _left_undone(instance: Any, failure: BaseException) -> Iterator[str]:
    """The attributes that a method of the object would have gone on to change."""
    for frame, line in traceback.walk_tb(failure.__traceback__):
        if frame.f_locals.get("self") is instance and frame.f_code.co_name != "__init__":
            last = max(each or 0 for _, each in dis.findlinestarts(frame.f_code))
            rest = linecache.getlines(frame.f_code.co_filename)[line - 1 : last]
            yield from re.findall(r"self\.(\w+)(?:\[.*\])? *[-+*/&|]?= ", "".join(rest))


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

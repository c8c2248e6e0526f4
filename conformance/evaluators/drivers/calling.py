"""Calls a Python function, method or script with what its names ask for, and reads its result."""

import argparse
import ast
import inspect
import io
import logging
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, Mapping, Optional

from ..loading import instances, python2
from ..loading.failures import CannotStart
from ..loading.modules import Checkout
from ..loading.stand_ins import StandIn
from ..loading.tree import files_in, source_of
from .names import role_of
from .outline import outline
from .settings import PREDICTION_FILE, WITHOUT_EFFECT, Settings
from .tables import read_output


class Caller:
    """A scorer in its checkout.

    Each call loads the code afresh, since labels that it read on loading would be the last scene's.
    """

    def __init__(self, root: Path, path: Path, name: str) -> None:
        self.root, self.path = root, path
        self.code = code = [each for each in outline(path, path.read_bytes()) if each.name == name][-1]
        self.notes: List[str] = []
        self._settings = Settings(self.note)
        of_self = [each for each in code.nodes(ast.Attribute) if getattr(each.value, "id", "") == "self"]
        self._used = {each.attr for each in of_self}
        self._tested = {getattr(each.test, "id", "") for each in code.nodes(ast.If)}
        self._returned = [
            getattr(x, "id", "") for last in code.returns[-1:] for x in getattr(last, "elts", ())
        ]
        """The variables of its last `return a, b`."""

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def result(self, given: Mapping[str, Any], replaced: Optional[Mapping[str, Any]] = None) -> Any:
        """`given` has arguments, by name or by role. `replaced` is as for `Checkout`."""
        returned = None
        with printing() as printed:
            if self.code.name:
                scorer = self.scorer(replaced)
                returned = scorer(**self._arguments(scorer, self.code.name.rpartition(".")[2], given))
            else:
                replaced = {"argparse.ArgumentParser": _Parser, **(replaced or {})}
                Checkout(self.root, replaced=replaced).run_script(self.path, PREDICTION_FILE)
        return read_output(returned, printed.getvalue(), self.note, self._returned)

    def scorer(self, replaced: Optional[Mapping[str, Any]] = None) -> Any:
        """The function, or the method of a new object."""
        owner, _, method = self.code.name.partition(".")
        found = getattr(Checkout(self.root, replaced=replaced).module(self.path), owner)
        if isinstance(found, StandIn):
            found.refuse()
        return getattr(self._instance(found), method) if method else found

    def _instance(self, kind: type) -> Any:
        instance = instances.bare(kind)
        data = {name for name in self._used if not callable(getattr(kind, name, None))}
        if any(role_of(name) not in ("folder", "file", "split") for name in data):
            arguments = self._arguments(instance.__init__, kind.__name__, {})
            instances.construct(instance, list(kind.__mro__), **arguments)
        for name in data:
            if isinstance(vars(instance).get(name), StandIn) or not hasattr(instance, name):
                with suppress(AttributeError):
                    vars(instance)[name] = getattr(self._settings, name)
        return instance

    def _arguments(
        self, function: Callable[..., Any], called: str, given: Mapping[str, Any]
    ) -> Dict[str, Any]:
        """A default stays. What we know nothing of gets a stand-in, which does no harm unless it is used."""
        arguments = {}
        for place, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
            role, default = role_of(name), parameter.default
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            if name in given or role in given:
                arguments[name] = given[name if name in given else role]
            elif default is not parameter.empty:
                if role == "threshold" and default != 0.5 and _is_passed(self.root, called, place, name):
                    arguments[name] = self._settings[name]
            elif role == "folder" and name in self._tested:
                arguments[name] = ""  # As in `if output_dir:`, under which it saves things.
            elif role in ("config", "threshold", *WITHOUT_EFFECT):
                arguments[name] = self._settings[name]
            else:
                arguments[name] = StandIn(f"the argument {name}", CannotStart("we have no value for it"))
        return arguments


@lru_cache(maxsize=None)
def _is_passed(root: Path, function: str, place: int, parameter: str) -> bool:
    """Whether the checkout overrides this default anywhere. If it does, the default says nothing."""
    for path in files_in(root, ".py"):
        source = source_of(path)
        with suppress(SyntaxError):
            nodes = ast.walk(python2.parse(source, str(path))[0]) if function.encode() in source else ()
            for call in (each for each in nodes if isinstance(each, ast.Call)):
                is_its_call = function in (getattr(call.func, "id", ""), getattr(call.func, "attr", ""))
                if is_its_call and (len(call.args) > place or parameter in [k.arg for k in call.keywords]):
                    return True
    return False


class _Parser(argparse.ArgumentParser):
    """A script runs with its defaults, and gets a path wherever it has none."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        words = []
        for action in self._actions:
            if action.required or (not action.default and role_of(action.dest) in ("pred", "pred_file")):
                words += [
                    *action.option_strings[:1],
                    WITHOUT_EFFECT.get(role_of(action.dest), PREDICTION_FILE),
                ]
        return super().parse_known_args([str(each) for each in words], namespace)


@contextmanager
def printing() -> Iterator[io.StringIO]:
    """Collects all that is printed or logged."""
    text, root = io.StringIO(), logging.getLogger()
    handler, level = logging.StreamHandler(text), root.level
    root.addHandler(handler)
    root.setLevel(logging.DEBUG)
    try:
        with redirect_stdout(text), redirect_stderr(text):
            yield text
    finally:
        root.removeHandler(handler)
        root.setLevel(level)

"""Calls a Python scorer once: a script, a function, a method or a meter."""

import ast
import inspect
import io
import logging
import os
import re
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, Callable, Dict, List, Set

from ..failures import Missing
from ..subject import CannotStart
from . import instances, survey
from .feeding import Feed
from .files import FedCheckout, answer_readers
from .reading import Numbers, read_numbers
from .scratch import Scratch
from .stand_ins import StandIn, tolerating
from .statements import read_source
from .vocabulary import DATA, METER_RESULTS, METER_UPDATES, role_of, side_of

BATCH = 32
"""People in each update of a meter. One batch of everybody would hide a mean of batches."""
_NEEDED_VARIABLE = re.compile(r"""(?:environ\[|environ\.get\(|getenv\()["'](\w+)["'][])]""")
_RESULT_NAME = re.compile(r"(get_|calc\w*_|compute_)?(mean|avg|average|total|pck|acc|score|metric)")


class PythonScorer:
    def __init__(self, root: Path, path: Path, name: str) -> None:
        """`name` is `function` or `Class.method`, or empty for a script."""
        self._root, self._path, self._name = root, path, name
        self._wanted: Set[str] = set()
        returned = _returned(read_source(path).tree, name)
        self._returns_something = bool(returned)
        tuples = [each for each in returned if isinstance(each, ast.Tuple)]
        self._returned = tuple(getattr(each, "id", "") for each in tuples[-1].elts) if tuples else ()
        """The variables in its last `return a, b`."""
        for variable in _NEEDED_VARIABLE.findall(path.read_text("latin-1")):
            if role_of(variable) in ("path", "samples"):
                os.environ.setdefault(variable, "folder")
        self._scratch = Scratch(root, path.parent)
        answer_readers(self._scratch)
        warnings.simplefilter("ignore")
        # Whatever is logged is printed, at any level and with any handlers.
        for method, replacement in (("isEnabledFor", lambda *_: True), ("handle", _print_record)):
            setattr(logging.Logger, method, replacement)

    def __call__(self, feed: Feed) -> Numbers:
        """Each call loads the code afresh, since labels that it read on loading would be the last scene's."""
        FedCheckout.feed = feed
        while True:
            self._scratch.clear()
            del Missing.raised[:]
            StandIn.called = None
            printed, feed.rows, feed.is_one_person = io.StringIO(), slice(None), False
            try:
                with redirect_stdout(printed), redirect_stderr(printed):
                    returned = self._run(feed)
            except instances.StartAgain:
                continue
            if Missing.raised:
                raise Missing.raised[0]
            reports = [each.read_text(errors="replace") for each in self._scratch.reports()]
            return read_numbers(returned, "\n".join([*reports, printed.getvalue()]), self._returned)

    def _run(self, feed: Feed) -> Any:
        checkout = FedCheckout(self._root)
        sys.argv[:] = [str(self._path)]
        if not self._name:
            if "argv" in feed.text:
                files = feed.choose("the script's arguments", (["pred"], ["gt", "pred"], ["pred", "gt"], []))
                sys.argv += [str(feed.path(each)) for each in files]
            return checkout.run_script(self._path)
        owner, _, method = self._name.partition(".")
        found = getattr(checkout.module(self._path), owner, None)
        if isinstance(found, StandIn):
            found.refuse()
        if found is None:
            raise CannotStart(f"{self._path.name} has no {owner}")
        return self._use(found, method, feed) if isinstance(found, type) else _call(found, feed)

    def _use(self, kind: type, method: str, feed: Feed) -> Any:
        updates = [name for name in METER_UPDATES if _required(getattr(kind, name, None))]
        results = [name for name in METER_RESULTS if hasattr(kind, name) and name not in updates]
        results += [name for name in dir(kind) if name not in results and _may_give_result(kind, name)]
        ways = [(update, method) for update in updates]
        if method in updates or not method:
            ways = [(update, result) for update in updates for result in (*results, "")]
        elif _required(getattr(kind, method)):
            # One that returns nothing may be a meter's update under another name.
            gathers = not self._returns_something and results
            ways = [("", method), *ways, *((method, result) for result in results if gathers)]
        else:
            ways.append(("", method))
        update, result = feed.choose("the methods to call", ways or [("", "__call__")])
        instance = instances.blank(kind, self._wanted, lambda name: _attribute(feed, name))
        if self._wanted or update or instances.has_settings(kind):
            with tolerating():
                _call(instance.__init__, feed)
        if not update:
            return _call(getattr(instance, result), feed)
        with tolerating():
            instance.reset()
        batch = feed.choose("people in an update", (BATCH, 1))
        feed.remarks["meter"] = f"it is a meter, whose {update} gets the people {batch} at a time"
        for start in range(0, len(feed.gt), batch):
            feed.rows, feed.is_one_person = slice(start, start + batch), batch == 1
            _call(getattr(instance, update), feed)
        feed.rows, feed.is_one_person = slice(None), False
        found = getattr(instance, result) if result else vars(instance)
        return _call(found, feed, vars(instance)) if callable(found) else found


def _may_give_result(kind: type, name: str) -> bool:
    member = getattr(kind, name, None) if _RESULT_NAME.match(name.lower()) else None
    return isinstance(member, property) or (callable(member) and not _required(member))


def _print_record(logger: logging.Logger, record: logging.LogRecord) -> None:
    with tolerating():
        print(record.getMessage())


def _parameters(function: Any) -> List[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


def _required(method: Any) -> List[inspect.Parameter]:
    named = [each for each in _parameters(method) if each.kind is each.POSITIONAL_OR_KEYWORD]
    return [each for each in named if each.default is each.empty and each.name not in ("self", "cls")]


def _call(function: Callable[..., Any], feed: Feed, kept: Any = ()) -> Any:
    """`kept` is what a meter has gathered, which some pass back to themselves."""
    arguments: List[Any] = []
    options: Dict[str, Any] = {}
    for parameter in _parameters(function):
        name = parameter.name
        if parameter.kind is parameter.VAR_POSITIONAL:
            arguments += feed.choose("further arguments", ([], [""] * 4)) if f"{name}[" in feed.text else []
        elif parameter.kind is not parameter.VAR_KEYWORD:
            gathered = [
                kept[key] for key in (name, f"_{name}") if key in kept and isinstance(kept[key], list)
            ]
            value = gathered[0] if gathered else _argument(function, parameter, feed)
            if parameter.kind is parameter.KEYWORD_ONLY:
                options[name] = value
            else:
                arguments.append(value)
    return function(*arguments, **options)


def _argument(function: Any, parameter: inspect.Parameter, feed: Feed) -> Any:
    name, default, role = parameter.name, parameter.default, role_of(parameter.name)
    if default is parameter.empty:
        return feed.argument(name)
    if default is None:
        is_likely = role in DATA and role not in ("scale", "ids")
        if role in (*DATA, "", "config", "threshold") or (role == "path" and side_of(name)):
            return (
                feed.argument(name) if feed.choose(f"{name} is given", (is_likely, not is_likely)) else None
            )
    elif role == "threshold" and isinstance(default, float) and default != 0.5:
        if survey.is_called_with_half(feed.root, getattr(function, "__name__", "")):
            feed.remarks[name] = f"{name} is 0.5, as a caller in the checkout passes it"
            return 0.5
        feed.remarks[name] = f"{name} is left at its default of {default}"
    return default


def _attribute(feed: Feed, name: str) -> Any:
    """What a constructor, or a base class that is not installed, would have set."""
    if role_of(name) in ("", "pred", "samples"):
        filling = feed.choose(f"self.{name}", ("absent", "empty", "given"))
        if filling == "absent":
            raise AttributeError(f"no constructor that could be run sets self.{name}")
        if filling == "empty":
            return []
    return feed.argument(name)


def _returned(tree: ast.AST, name: str) -> List[ast.expr]:
    """What the `return` statements of a function or a `Class.method` give, from the first to the last."""
    for part in name.split("."):
        tree = next((each for each in ast.walk(tree) if getattr(each, "name", None) == part), ast.Pass())
    values = [node.value for node in ast.walk(tree) if isinstance(node, ast.Return) and node.value]
    return sorted(values, key=lambda each: each.lineno)

"""Calls a Python scorer once: a script, a function, a method or a meter."""

import ast
import copy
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

import numpy as np

from ..failures import Missing
from ..subject import CannotStart
from . import callers, instances, settings, tables
from .feeding import Feed
from .files import FedCheckout, answer_readers
from .network import BATCH, RUNS_A_NETWORK, SKIPS, Skipper, Unseen
from .reading import Numbers, ratios, read_numbers
from .scratch import Scratch
from .stand_ins import StandIn, tolerating
from .statements import read_source
from .vocabulary import DATA, METER_RESULTS, METER_UPDATES, role_of, side_of, spaced

_NEEDED_VARIABLE = re.compile(r"""(?:environ\[|environ\.get\(|getenv\()["'](\w+)["'][])]""")
_OPTIONS = ("", "threshold", "factor", "joint_set", "joint_count", "joint_names", "scale", "split")
"""The roles of parameters for which the checkout's own calls are looked up."""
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
        feed.skips = bool(RUNS_A_NETWORK.search(feed.text)) and feed.choose(SKIPS, (False, True))
        while True:
            self._scratch.clear()
            del Missing.raised[:]
            StandIn.called = None
            printed, skipper = io.StringIO(), Skipper(feed)
            checkout = FedCheckout(self._root)
            feed.latest["checkout"] = checkout
            checkout.skipping = skipper.helpers() if feed.skips else None
            try:
                with redirect_stdout(printed), redirect_stderr(printed):
                    returned = self._run(checkout, feed)
                if Missing.raised:
                    raise Missing.raised[0]
            except instances.StartAgain:
                continue
            except (Exception, Missing) as error:
                if tables.learns_columns(feed, error):
                    continue
                if isinstance(error, (Missing, OSError)) and SKIPS in feed.asked:
                    feed.wish(SKIPS, 1)
                raise
            finally:
                skipper.finish()
            reports = [each.read_text(errors="replace") for each in self._scratch.reports()]
            numbers = read_numbers(returned, "\n".join([*reports, printed.getvalue()]), self._returned)
            if isinstance(returned, tuple) and feed.choose("it returns counts", (False, True)):
                feed.facts.add("counts")
                feed.remarks["counts"] = "it returns counts, which we divide"
                return ratios(returned, self._returned)
            return numbers

    def _run(self, checkout: FedCheckout, feed: Feed) -> Any:
        sys.argv[:] = [str(self._path)]
        if not self._name:
            if "argv" in feed.text:
                files = feed.choose("the script's arguments", (["pred"], ["gt", "pred"], ["pred", "gt"], []))
                sys.argv += [str(settings.path(feed, each)) for each in files]
            return checkout.run_script(self._path)
        owner, _, method = self._name.partition(".")
        found = getattr(checkout.module(self._path), owner, None)
        if isinstance(found, StandIn):
            found.refuse()
        if found is None:
            raise CannotStart(f"{self._path.name} has no {owner}")
        return self._use(found, method, feed) if isinstance(found, type) else _function(found, feed)

    def _use(self, kind: type, method: str, feed: Feed) -> Any:
        updates = [name for name in METER_UPDATES if _required(getattr(kind, name, None))]
        results = [name for name in METER_RESULTS if hasattr(kind, name) and name not in updates]
        results += [name for name in dir(kind) if name not in results and _may_give_result(kind, name)]
        ways = [(update, method) for update in updates]
        if method in updates or not method:
            ways = [(update, result) for update in updates for result in (*results, "")]
            ways += [("", method)] if method and self._returns_something else []
        elif _required(getattr(kind, method)):
            # One that returns nothing may be a meter's update under another name.
            gathers = [*results, ""] if not self._returns_something else []
            as_meter = [(method, result) for result in gathers]
            ways = [*as_meter[:1], ("", method)] if results and "print" not in feed.text else [("", method)]
            ways += [
                *((update, method) for update in updates),
                *(each for each in as_meter if each not in ways),
            ]
        else:
            ways.append(("", method))
            ways += [
                ("", f"{method} {each}") for each in results if each != method and not self._returns_something
            ]
            ways += [("", f"{each} {method}") for each in results if each != method]
        update, result = feed.choose("the methods to call", ways or [("", "__call__")])
        instance = instances.blank(kind, self._wanted, lambda name: _attribute(feed, name))
        if self._wanted or update or instances.has_settings(kind):
            with tolerating():
                _call(instance.__init__, feed, name=kind.__name__)
        if not update:
            return [_member(instance, each, feed) for each in result.split()][-1]
        with tolerating():
            instance.reset()
        names = {each.name for each in _required(getattr(kind, update))}
        takes_one = names & {"annotation", "prediction", "person", "sample", "pose"}
        size = feed.choose("people in an update", (1, BATCH) if takes_one else (BATCH, 1))
        feed.remarks["meter"] = f"it is a meter, whose {update} gets the people {size} at a time"
        feed.facts |= {"meter"} if result else {"meter", "attributes"}
        for start in range(0, feed.count, size):
            feed.latest["batch"] = batch = feed.part(start, size, is_one_person=size == 1)
            _call(getattr(instance, update), batch)
        feed.latest["batch"] = feed
        return _member(instance, result, feed, vars(instance)) if result else vars(instance)


def _function(function: Callable[..., Any], feed: Feed) -> Any:
    """It may be a factory, which takes the labels and returns the scorer."""
    returned = _call(function, feed)
    return _call(returned, feed) if inspect.isfunction(returned) else returned


def _member(instance: Any, name: str, feed: Feed, kept: Any = ()) -> Any:
    found = getattr(instance, name)
    return _call(found, feed, kept) if callable(found) else found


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


def _call(function: Callable[..., Any], feed: Feed, kept: Any = (), name: str = "") -> Any:
    """`kept` is what a meter has gathered, which some pass back to themselves."""
    arguments: List[Any] = []
    options: Dict[str, Any] = {}
    for position, parameter in enumerate(_parameters(function)):
        key = parameter.name
        if parameter.kind is parameter.VAR_POSITIONAL:
            arguments += feed.choose("further arguments", ([], [""] * 4)) if f"{key}[" in feed.text else []
        elif parameter.kind is not parameter.VAR_KEYWORD:
            gathered = [
                kept[each] for each in (key, f"_{key}") if each in kept and isinstance(kept[each], list)
            ]
            called = name or getattr(function, "__name__", "")
            value = gathered[0] if gathered else _argument(called, position, parameter, feed)
            if parameter.kind is parameter.KEYWORD_ONLY:
                options[key] = value
            else:
                arguments.append(value)
    return function(*arguments, **options)


def _argument(function: str, position: int, parameter: inspect.Parameter, feed: Feed) -> Any:
    name, default, role = parameter.name, parameter.default, role_of(parameter.name)
    is_required = default is parameter.empty
    is_text = isinstance(default, str) or re.search(rf"\b{name}( ==| in [(\[]|\.lower)", feed.text)
    if spaced(name) == "dataset" and is_text:
        role = "dataset"
    if role == "dataset" and not (isinstance(default, str) and default.lower() == "mpii"):
        return settings.setting(feed, "dataset name", name)
    if role in _OPTIONS or (role == "ids" and not is_required) or name in ("joints", "parts", "keypoints"):
        values, is_always = callers.passed(feed.root, function, name, position)
        values = sorted(values, key=lambda each: not _is_mpiis(each[0]))
        is_first = is_required or (values and not _is_mpiis(default) and _is_mpiis(values[0][0]))
        is_first = is_first or (is_always and role != "threshold")
        options = [*values, None] if is_first else [None, *values * (role != "threshold")]
        own = feed.choose(f"what a caller passes as {name}", options)
        if own:
            feed.remarks[name] = f"{name} is {_brief(own[0])}, as a caller in the checkout passes it"
            return copy.deepcopy(own[0])
    if is_required:
        return feed.argument(name)
    if default is None:
        is_likely = role in DATA and role not in ("scale", "ids")
        if role in (*DATA, "", "config", "threshold", "network", "loader") or (
            role == "path" and side_of(name)
        ):
            return (
                feed.argument(name) if feed.choose(f"{name} is given", (is_likely, not is_likely)) else None
            )
    elif role == "threshold" and isinstance(default, float) and default != 0.5:
        feed.remarks[name] = f"{name} is left at its default of {default}"
    return default


def _is_mpiis(value: Any) -> bool:
    """Of several values that callers pass, the one for MPII's Total."""
    if isinstance(value, (list, tuple, set, range, np.ndarray)):
        return len(value) == 14 or list(value) == [6, 7]
    return isinstance(value, (float, str)) and value in (0.5, 0.6, "mpii", "head", "pckh")


def _brief(value: Any) -> str:
    return " ".join(repr(value).split())[:80]


def _attribute(feed: Feed, name: str) -> Any:
    """What a constructor, or a base class that is not installed, would have set."""
    if role_of(name) in ("", "pred", "samples"):
        filling = feed.choose(f"self.{name}", ("absent", "empty", "given"))
        if filling == "absent" and feed.skips:
            return Unseen(name, feed)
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

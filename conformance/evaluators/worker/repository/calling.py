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
from typing import Any, List, Set, Tuple

from ..failures import Missing
from ..subject import CannotStart
from . import callers, instances, settings, tables
from .feeding import Feed
from .files import FedCheckout, answer_readers
from .network import BATCH, RUNS_A_NETWORK, SKIPS, Skipper, Unseen
from .options import answer_options
from .parameters import call, required
from .reading import Numbers, ratios, read_numbers
from .scratch import Scratch
from .stand_ins import StandIn, tolerating
from .statements import read_source
from .vocabulary import METER_RESULTS, METER_UPDATES, role_of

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
        answer_options(lambda: FedCheckout.feed)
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
            if isinstance(returned, tuple) and feed.choose("it returns counts", (False, True)):
                feed.facts.add("counts")
                feed.remarks["counts"] = "it returns counts, which we divide"
                return ratios(returned, self._returned)
            reports = [each.read_text(errors="replace") for each in self._scratch.reports()]
            return read_numbers(returned, "\n".join([*reports, printed.getvalue()]), self._returned)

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
        if isinstance(found, type):
            return self._use(found, method, feed)
        # It may be a factory, which returns the scorer or its class.
        returned = call(found, feed)
        if isinstance(returned, type):
            method = next((name for name in METER_RESULTS if required(getattr(returned, name, None))), "")
            self._returns_something = True
            return self._use(returned, method, feed)
        return call(returned, feed) if inspect.isfunction(returned) else returned

    def _ways(self, kind: type, method: str, text: str) -> List[Tuple[str, str]]:
        """Pairs of the method that takes each batch, if any, and those that then give the result."""
        updates = [name for name in METER_UPDATES if required(getattr(kind, name, None))]
        results = [name for name in METER_RESULTS if hasattr(kind, name) and name not in updates]
        results += [name for name in dir(kind) if name not in results and _may_give_result(kind, name)]
        results = callers.members_in_use(self._root, self._path, kind.__name__, tuple(results))
        ways = [(update, method) for update in updates]
        if method in updates or not method:
            ways = [(update, result) for update in updates for result in (*results, "")]
            ways += [("", method)] if method and self._returns_something else []
        elif required(getattr(kind, method)):
            # One that returns nothing may be a meter's update under another name.
            gathers = [*results, ""] if not self._returns_something else []
            as_meter = [(method, result) for result in gathers]
            ways = [*as_meter[:1], ("", method)] if results and "print" not in text else [("", method)]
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
            steps = [each for each in ("evaluate", "accumulate", "summarize") if hasattr(kind, each)]
            ways += [("", " ".join(steps))] * (len(steps) == 3)  # As in COCOeval.
        return ways or [("", "__call__")]

    def _use(self, kind: type, method: str, feed: Feed) -> Any:
        update, result = feed.choose("the methods to call", self._ways(kind, method, feed.text))
        instance = instances.blank(kind, self._wanted, lambda name: _attribute(feed, name))
        if self._wanted or update or instances.has_settings(kind):
            with tolerating():
                call(instance.__init__, feed, name=kind.__name__)
        if not update:
            return [_member(instance, each, feed) for each in result.split()][-1]
        with tolerating():
            instance.reset()
        names = {each.name for each in required(getattr(kind, update))}
        takes_one = names & {"annotation", "prediction", "person", "sample", "pose"}
        size = feed.choose("people in an update", (1, BATCH) if takes_one else (BATCH, 1))
        feed.remarks["meter"] = f"it is a meter, whose {update} gets the people {size} at a time"
        feed.remarks["result"] = f"the result is that of its {result or 'attributes'}"
        feed.facts |= {"meter"} if result else {"meter", "attributes"}
        for start in range(0, feed.count, size):
            feed.latest["batch"] = batch = feed.part(start, size, is_one_person=size == 1)
            call(getattr(instance, update), batch)
        feed.latest["batch"] = feed
        return _member(instance, result, feed, vars(instance)) if result else vars(instance)


def _member(instance: Any, name: str, feed: Feed, kept: Any = ()) -> Any:
    found = getattr(instance, name)
    return call(found, feed, kept) if callable(found) else found


def _may_give_result(kind: type, name: str) -> bool:
    member = getattr(kind, name, None) if _RESULT_NAME.match(name.lower()) else None
    return isinstance(member, property) or (callable(member) and not required(member))


def _print_record(logger: logging.Logger, record: logging.LogRecord) -> None:
    with tolerating():
        print(record.getMessage())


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

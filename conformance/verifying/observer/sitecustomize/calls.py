"""Looks at the variables of the project's own functions as they run, and records what is new."""

import itertools
import math
import os
import re
import threading

from .journal import Journal
from .values import Found, find, numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from types import CodeType, FrameType
    from typing import Any

# What keeps showing nothing new is no longer looked at, so that the run keeps its speed.
_IDLE_CALLS, _IDLE_LINES, _IDLE_VISITS, _SAME_SAMPLES, _SETTLED_SAMPLES = 200, 20000, 20, 8, 400
_IDLE_LINES_AT_FIRST = 300000  # A script may parse its labels line by line before it scores.
_THRESHOLD = re.compile(r"thr|alpha|^th$", re.IGNORECASE)
# Batches cost a copy for each line, so they are followed only where the names speak of scoring.
_ERRORS = re.compile(
    r"dist(?!rib)|err(?!or\b)|correct|hit|pck|thr|head_?[sbl]|\bnorm\b|hypot|sqrt", re.IGNORECASE
)
_PREDICTIONS = re.compile(r"pred|output|estim|_hat|model|net\b", re.IGNORECASE)
_LABELS = re.compile(r"gt|label|target|truth|true|batch|loader", re.IGNORECASE)
_GENERATOR = 0x20
_identity = object.__hash__  # As `id`, without calling the audit hook.
_SERIALS = itertools.count()


class Function:
    """What is known of one function, over all its calls."""

    def __init__(self, code: "CodeType") -> None:
        self.file = os.path.abspath(code.co_filename)
        self.is_generator = bool(code.co_flags & _GENERATOR)
        names = " ".join((*code.co_varnames, *code.co_names, *code.co_cellvars))
        self.names_errors = bool(_ERRORS.search(names))
        self.may_score = self.names_errors or bool(_PREDICTIONS.search(names) and _LABELS.search(names))
        self.calls = self.idle_calls = self.idle_lines = 0
        self.idle_visits: dict[int, int] = {}
        self.has_poses = False
        self.settled: set[str] = set()
        """The variables that hold the same whole set in call after call, as a data set's `self` does."""
        self.wholes: dict[str, tuple[bytes, int, Any]] = {}
        """For each variable with a whole set: a sample, how often that was the same, and the last copy."""

    @property
    def wants_calls(self) -> bool:
        return self.idle_calls < _IDLE_CALLS

    @property
    def wants_lines(self) -> bool:
        most = _IDLE_LINES_AT_FIRST if self.calls == 1 else _IDLE_LINES
        return self.idle_lines < most and not self.is_generator


class Call:
    def __init__(self, journal: Journal, function: Function, frame: "FrameType") -> None:
        self.function, self._journal = function, journal
        self._line, self._serial = frame.f_code.co_firstlineno, next(_SERIALS)
        self._ids: dict[str, int] = {}
        self._held: dict[str, Found] = {}
        self._recorded: dict[str, Any] = {}
        function.calls += 1
        function.idle_calls += 1

    def entered(self, frame: "FrameType") -> None:
        code, function = frame.f_code, self.function
        new = self._new(frame.f_locals)
        if any(found.is_pose for found in new.values()):  # The labels may be a global.
            new.update(
                self._new({name: frame.f_globals[name] for name in code.co_names if name in frame.f_globals})
            )
        if len(new) > 1 and not function.may_score:
            function.may_score = sum(found.is_in_image() for found in new.values() if not found.is_whole) > 1
        self._record(frame, "argument", new)

    def stepped(self, frame: "FrameType") -> None:
        """A line is about to run, so what is new was made by the line before."""
        function = self.function
        function.idle_lines += 1
        visits = function.idle_visits.get(self._line, 0)
        if visits < _IDLE_VISITS:
            new = self._new(frame.f_locals)
            fruitful = new and self._record(frame, "local", new, any(each.is_whole for each in new.values()))
            function.idle_visits[self._line] = 0 if fruitful else visits + 1
        self._line = frame.f_lineno

    def paused(self, frame: "FrameType") -> None:
        """It prints or ends. Lists may have grown, and arrays may have been changed in place."""
        if self.function.calls > _IDLE_VISITS and not (self.function.may_score or self.function.wholes):
            return
        self._ids.clear()
        known = set(self._held)
        new = {name: found for name, found in self._new(frame.f_locals).items() if name not in known}
        self._record(frame, "local", new, True)

    def gave(self, frame: "FrameType", result: "Any") -> None:
        self._held.clear()
        found, function = dict(find("result", result)), self.function
        self._record(frame, "result", found, False, list(filter(math.isfinite, numbers(result))))
        if not function.names_errors and any(each.is_pose for each in found.values()):
            function.may_score = False  # It only decodes or moves poses.

    def _new(self, variables: "Mapping[str, Any]") -> "dict[str, Found]":
        new: dict[str, Found] = {}
        for name, value in list(variables.items()):
            if (
                self._ids.get(name) != _identity(value)
                and not name.startswith("__")
                and name not in self.function.settled
            ):
                self._ids[name] = _identity(value)
                self._held.pop(name, None)
                new.update(find(name, value))
        self._held.update(new)
        return new

    def _record(
        self,
        frame: "FrameType",
        moment: str,
        new: "dict[str, Found]",
        wholes: bool = False,
        results: "Any" = (),
    ) -> bool:
        """Write the new arrays, and those that have changed: with `wholes` all, and otherwise the batches."""
        function = self.function
        wants_batches = function.may_score or moment == "result"
        wanted = {
            name: found
            for name, found in {**self._held, **new}.items()
            if ((wholes or name in new) if found.is_whole else wants_batches)
        }
        function.has_poses = function.has_poses or any(found.is_in_image() for found in wanted.values())
        arrays, payload, fruitful = [], b"", False
        for name, found in wanted.items() if function.has_poses else ():
            before = function.wholes.get(name, (None, 0, None))[2]
            try:
                copy = self._copy_whole(name, found) if found.is_whole else found.copy()
            except (TypeError, ValueError, LookupError, RuntimeError):  # It is ragged, or holds no numbers.
                continue
            if name in new or copy != self._recorded.get(name):
                self._recorded[name] = dtype, data = copy
                fruitful = fruitful or copy != before
                stored = {"file": data} if found.is_whole else {"bytes": len(data)}
                arrays.append({"name": name, "dtype": dtype, "shape": found.shape, **stored})
                payload += b"" if found.is_whole else data
        if arrays or results:
            self._journal.write(
                dict(self._place(frame), moment=moment, arrays=arrays, results=results), payload
            )
        if fruitful:
            function.idle_calls = 0
        if fruitful and moment != "result":
            function.idle_lines = 0
        return fruitful

    def _copy_whole(self, name: str, found: Found) -> "Any":
        sample = found.sample()
        last_sample, times, copy = self.function.wholes.get(name, (b"", 0, None))
        times = times + 1 if sample == last_sample else 0
        if times < _SAME_SAMPLES:
            dtype, data = found.copy()
            copy = dtype, self._journal.keep(data)
        if times > _SETTLED_SAMPLES:
            self.function.settled.add(name.partition(".")[0])
        self.function.wholes[name] = sample, times, copy
        return copy

    def _place(self, frame: "FrameType") -> "dict[str, Any]":
        code, caller = frame.f_code, frame.f_back
        named = [(name, value) for name, value in frame.f_locals.items() if isinstance(value, float)]
        return {
            "kind": "Look",
            "file": self.function.file,
            "function": code.co_name,
            "start": code.co_firstlineno,
            "line": self._line,
            "call": self._serial,
            "thread": threading.get_ident(),
            "caller": f"{caller.f_code.co_name} {caller.f_lasti}" if caller else "",
            "thresholds": [value for name, value in named if _THRESHOLD.search(name) and 0 < value < 99],
        }

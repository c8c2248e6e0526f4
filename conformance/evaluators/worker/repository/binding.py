"""Searches the ways of calling a scorer for one that the probes prove."""

import heapq
import re
import sys
import time
from pathlib import Path
from types import FrameType
from typing import Any, Dict, List, Optional, Set, Tuple

from ..deadline import Hang, time_limit
from ..failures import Missing, describe
from ..subject import CannotStart
from .calibration import Scorer, Trial
from .feeding import Binding, Feed
from .outputs import Unproven
from .reading import Numbers
from .stand_ins import StandIn
from .vocabulary import TENSOR_METHODS

PATIENCE = 400
"""Trials in a row that may lead to nothing new."""
MAX_SECONDS = 20.0
"""Of processor time for the search. A scorer that needs longer is declined."""
SECOND_THOUGHTS = 40
"""Further trials after a proven binding that shows what may be a fault."""
LONG_THOUGHTS = 200
"""The same, if it seems to count joints without a label. Telling it of them may take two more picks."""

NOT_PROVEN = "no way of calling it passed the proof"
_SETTING_UP = ("__init__", "<module>")
_Picks = Tuple[Tuple[str, int], ...]


class _Watched:
    """During the search, the scorer may not hang, and the lines of a trial's first call are noted."""

    def __init__(self, scorer: Scorer, root: Path) -> None:
        self._scorer, self._root = scorer, str(root)
        self.is_searching = True
        self.lines: Set[Tuple[str, int]] = set()

    def __call__(self, feed: Feed) -> Numbers:
        if not self.is_searching:
            return self._scorer(feed)
        sys.settrace(None if self.lines else self._note)
        try:
            with time_limit():
                return self._scorer(feed)
        finally:
            sys.settrace(None)

    def _note(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not frame.f_code.co_filename.startswith(self._root) or frame.f_code.co_name in _SETTING_UP:
            return None
        self.lines.add((frame.f_code.co_filename, frame.f_lineno))
        return self._note


class _Frontier:
    """The picks to try next. Two orders take turns, since either alone can lose its way.

    One follows the trial that ran the most lines, and the other the trials that failed in a new way.
    """

    def __init__(self) -> None:
        self._queues: List[List[Tuple[float, int, _Picks]]] = [[(0, 0, ())], []]
        self._costs: Dict[_Picks, List[float]] = {(): [0, 0]}
        self._taken: Set[_Picks] = set()
        self._reached: Set[Tuple[str, int]] = set()

    def take(self) -> Optional[_Picks]:
        while any(self._queues):
            picks = heapq.heappop(self._queues[len(self._taken) % 2] or max(self._queues, key=len))[2]
            if picks not in self._taken:
                self._taken.add(picks)
                return picks
        return None

    def extend(self, picks: _Picks, asked: Dict[str, int], lines: Set[Tuple[str, int]], is_new: bool) -> None:
        by_lines, by_failure = self._costs.get(picks, [0, 0])
        by_lines = min(by_lines, -len(lines) / 4) if lines - self._reached else by_lines
        costs = [by_lines - 0.8 * is_new, by_failure / 4 if is_new else by_failure]
        self._reached |= lines
        # What was asked for last is nearest to the failure.
        for question, count in reversed(list(asked.items())):
            for option in range(1, count) if question not in dict(picks) else ():
                further = tuple(sorted([*picks, (question, option)]))
                self._costs[further] = [cost + 1 + option / 20 for cost in costs]
                for queue, cost in zip(self._queues, self._costs[further]):
                    heapq.heappush(queue, (cost, len(self._costs), further))


def bind(scorer: Scorer, root: Path, text: str) -> Trial:
    """Plain forms come first. Raises CannotStart if none is proven."""
    watched, frontier = _Watched(scorer, root), _Frontier()
    failures: Dict[str, BaseException] = {}
    best: Optional[Trial] = None
    tried, limit, deadline = 0, PATIENCE, time.process_time() + MAX_SECONDS
    picks = frontier.take()
    while picks is not None:
        trial, tried, watched.lines = Trial(watched, Binding(dict(picks)), root, text), tried + 1, set()
        failure = _failure_of(trial)
        is_new = failure is not None and best is None and _kind(failure) not in failures
        if failure is None and (best is None or trial.doubts < best.doubts):
            best, frontier = trial, _Frontier()
            limit = tried + (SECOND_THOUGHTS if best.has_marker else LONG_THOUGHTS)
            frontier.take()
        elif failure is not None and is_new:
            failures[_kind(failure)], limit = failure, tried + PATIENCE
        if tried >= limit or time.process_time() > deadline or (best and not best.doubts):
            break
        if best is None or best is trial or not best.has_marker:
            frontier.extend(picks, trial.feed.asked, watched.lines, is_new)
        picks = frontier.take()
    watched.is_searching = False
    if best is None:
        raise _explain(list(failures.values()), tried)
    return best


def _failure_of(trial: Trial) -> Optional[BaseException]:
    try:
        trial.calibrate()
    except Hang:
        raise CannotStart(
            f"it hangs: a call on seven people took over {Hang.after:g} s (--timeout allows more)"
        ) from None
    except CannotStart:
        raise
    except (Exception, SystemExit, Missing) as error:
        has_no_result = isinstance(error, Unproven) and "no number" in str(error)
        return StandIn.called.missing() if has_no_result and StandIn.called else error
    return None


def _kind(error: BaseException) -> str:
    """The same for failures that differ only in shapes and values."""
    if isinstance(error, Unproven):
        return str(error)[:20]
    return describe(error).partition(":")[0] + describe(error).rpartition("(")[2]


def _explain(failures: List[BaseException], tried: int) -> CannotStart:
    # Tensors are one of the things that we try. Their absence is the cause only if arrays lacked something.
    lack = rf"'(Tensor|numpy.ndarray)' object has no attribute '({TENSOR_METHODS})'|'int' object is not call"
    wants_tensors = any(re.search(lack, str(each)) for each in failures)
    for error in failures:
        is_package = isinstance(error, Missing) and isinstance(error.cause, ImportError)
        if isinstance(error, Missing) and is_package and (error.name != "torch" or wants_tensors):
            return CannotStart(error.advice())
    unproven = [each for each in failures if isinstance(each, Unproven)]
    reasons = [f"With the plainest, {_reason(failures[0])}."]
    reasons += [f"With another, {each}." for each in unproven[-2:] if each is not failures[0]]
    return CannotStart(f"{NOT_PROVEN}, of {tried} tried. {' '.join(reasons)}")


def _reason(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"it exits with {error.code!r}"
    if isinstance(error, Missing):
        return error.advice().rstrip(".")
    return str(error) if isinstance(error, Unproven) else f"it raises {describe(error)}"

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

PATIENCE = 250
"""Trials in a row that may lead to nothing new."""
MAX_SECONDS = 20.0
"""Of processor time for the search. A scorer that needs longer is declined."""
SECOND_THOUGHTS = 40
"""Further trials after a proven binding that shows what may be a fault."""

NOT_PROVEN = "no way of calling it passed the proof"
_Picks = Tuple[Tuple[str, int], ...]


class _Watched:
    """The scorer during the search: it may not hang, and the lines that a trial's first call runs are noted."""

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
        if not frame.f_code.co_filename.startswith(self._root):
            return None
        self.lines.add((frame.f_code.co_filename, frame.f_lineno))
        return self._note


def bind(scorer: Scorer, root: Path, text: str) -> Trial:
    """Plain forms come first. A change that takes the scorer further is followed up before any other."""
    watched = _Watched(scorer, root)
    queue: List[Tuple[float, int, _Picks]] = [(0, 0, ())]
    queued: Set[_Picks] = set()
    reached: Set[Tuple[str, int]] = set()
    failures: Dict[str, BaseException] = {}
    best: Optional[Trial] = None
    tried, limit, deadline = 0, PATIENCE, time.process_time() + MAX_SECONDS
    while queue and tried < limit and time.process_time() < deadline and not (best and best.doubts == 0):
        cost, _, picks = heapq.heappop(queue)
        trial, tried, watched.lines = Trial(watched, Binding(dict(picks)), root, text), tried + 1, set()
        failure = _failure_of(trial)
        if failure is None and (best is None or trial.doubts < best.doubts):
            best, limit, queue, queued, cost = trial, tried + SECOND_THOUGHTS, [], set(), 0
        elif failure and not best and (watched.lines - reached or _kind(failure) not in failures):
            cost = min(cost - 0.8, -len(watched.lines) / 4) if watched.lines - reached else cost - 0.8
            failures.setdefault(_kind(failure), failure)
            limit, reached = tried + PATIENCE, reached | watched.lines
        # What was asked for last is nearest to the failure.
        for question, count in reversed(list(trial.feed.asked.items())):
            for option in range(1, count) if question not in dict(picks) else ():
                further = tuple(sorted([*picks, (question, option)]))
                if further not in queued:
                    queued.add(further)
                    heapq.heappush(queue, (cost + 1 + option / 20, len(queued), further))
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
    wants_tensors = any(
        re.search("'Tensor' object has no|'int' object is not call", str(each)) for each in failures
    )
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
        return error.advice()
    return str(error) if isinstance(error, Unproven) else f"it raises {describe(error)}"

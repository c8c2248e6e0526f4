"""Searches the ways of calling a scorer for one that the probes prove."""

import heapq
import re
import time
from pathlib import Path
from typing import Dict, List, Optional, Tuple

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


def bind(scorer: Scorer, root: Path, text: str) -> Trial:
    """Plain forms come first. A change that leads to a new failure is progress, and is followed up."""
    is_searching = True

    def limited(feed: Feed) -> Numbers:
        if not is_searching:
            return scorer(feed)
        with time_limit():
            return scorer(feed)

    queue: List[Tuple[float, int, _Picks]] = [(0, 0, ())]
    queued = {queue[0][2]}
    failures: Dict[str, BaseException] = {}
    best: Optional[Trial] = None
    tried, limit, deadline = 0, PATIENCE, time.process_time() + MAX_SECONDS
    while queue and tried < limit and time.process_time() < deadline and not (best and best.doubts == 0):
        cost, _, picks = heapq.heappop(queue)
        trial, tried = Trial(limited, Binding(dict(picks)), root, text), tried + 1
        try:
            trial.calibrate()
        except Hang:
            raise CannotStart(
                f"it hangs: a call on seven people took over {Hang.after:g} s (--timeout allows more)"
            ) from None
        except CannotStart:
            raise
        except (Exception, SystemExit, Missing) as error:
            if isinstance(error, Unproven) and StandIn.called and "no number" in str(error):
                error = StandIn.called.missing()
            if _kind(error) not in failures:
                failures[_kind(error)], cost = error, cost / 4
                limit = limit if best else tried + PATIENCE
        else:
            if best is None or trial.doubts < best.doubts:
                best, limit = trial, tried + SECOND_THOUGHTS
                queue, cost = [], 0
        for question, count in trial.feed.asked.items():
            for option in range(1, count) if question not in dict(picks) else ():
                further = tuple(sorted([*picks, (question, option)]))
                if further not in queued or trial is best:
                    queued.add(further)
                    heapq.heappush(queue, (cost + 1 + option / 10, len(queued), further))
    is_searching = False
    if best is None:
        raise _explain(list(failures.values()), tried)
    return best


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

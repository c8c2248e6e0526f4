"""Searches the ways of calling a scorer for one that the probes prove."""

import linecache
import re
import sys
from pathlib import Path
from types import FrameType
from typing import Any, Dict, List, Optional, Pattern

from ..deadline import Hang, processor_time, time_limit
from ..failures import Missing, describe
from ..subject import CannotStart
from . import probes
from .calibration import Scorer, Trial
from .feeding import AS_THE_CHECKOUT, PLAIN, Binding, Feed
from .frontier import UNMARKED, Frontier, Lines
from .outputs import Outputs, Unproven
from .python2 import bare_code
from .reading import Numbers
from .stand_ins import StandIn
from .vocabulary import TENSOR_METHODS

PATIENCE = 400
"""Trials in a row that may lead to nothing new."""
MAX_SECONDS = 40.0
"""Of processor time: half to find a binding, or else decline, and half to find a better one."""
SECOND_THOUGHTS = 40
"""Further trials after a proven binding that shows what may be a fault."""
LONG_THOUGHTS = 200
"""The same, if it seems to count joints without a label. Telling it of them may take two more picks."""

NOT_PROVEN = "no way of calling it passed the proof"
_SETTING_UP = ("__init__", "<module>")
_ANY_TEST = re.compile(r"[=!]=|(?<!-)>|\b(if|is|not|except|isnan|isfinite)\b|\.get\(")
"""A record has more ways to leave a joint out than we can try."""
_MARKER_TEST = re.compile(
    r"((?<!shape)(?<!size)\[[^]]*\]|\b(\w*(gt|true|label|target|point|joint|kp)s?|v\w{0,3}|g?[xy]))"
    r" *([=!<>]=|[<>]) *[\[(]?(-\d|[01](\.0*)?(?![\d.]))|isnan|isfinite|\] is (not )?None"
)


class _Watched:
    """During the search, the scorer may not hang, and the lines of a trial's first call are noted."""

    def __init__(self, scorer: Scorer, root: Path) -> None:
        self._scorer, self._root = scorer, str(root)
        self.is_searching = True
        self.lines: Lines = set()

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


def bind(scorer: Scorer, root: Path, text: str) -> Trial:
    """Plain forms come first. Raises CannotStart if none is proven."""
    watched, frontier = _Watched(scorer, root), Frontier()
    failures: Dict[str, BaseException] = {}
    outcomes: Dict[str, BaseException] = {}
    best: Optional[Trial] = None
    tried, limit, deadline = 0, PATIENCE, processor_time() + MAX_SECONDS / 2
    frontier.wish((), PLAIN)
    for picks in iter(lambda: frontier.take(), None):  # noqa: B023
        trial, tried, watched.lines = Trial(watched, Binding(dict(picks)), root, text), tried + 1, set()
        failure = _failure_of(trial, outcomes)
        is_new = failure is not None and best is None and _kind(failure) not in failures
        if failure is None and (best is None or trial.doubts < best.doubts):
            deadline = deadline if best else processor_time() + MAX_SECONDS / 2
            best, lines, frontier = trial, watched.lines, Frontier()
            limit = tried + (SECOND_THOUGHTS if best.has_marker else LONG_THOUGHTS)
            frontier.take()
        elif failure is not None and is_new:
            failures[_kind(failure)], limit = failure, tried + PATIENCE
        if tried >= limit or processor_time() > deadline or (best and not best.doubts):
            break
        if best is trial or (tried > 1 and (best is None or not best.has_marker)):
            reason = _reason(failure) if failure and not best else UNMARKED * (not (best and best.has_marker))
            asked = {
                key: n for key, n in trial.asked.items() if not (best and key.startswith(AS_THE_CHECKOUT))
            }
            frontier.extend(picks, asked, watched.lines, reason, is_new)
        if trial.wishes and tried > 1:
            frontier.wish(picks, trial.wishes)
    if best is None:
        raise _explain(list(failures.values()), tried)
    if not best.has_marker and "mask" not in best.feed.facts:
        _refuse_if_it_looks_for_a_marker(lines, _ANY_TEST if "records" in best.feed.facts else _MARKER_TEST)
    best.simplify()
    watched.is_searching = False
    return best


def _refuse_if_it_looks_for_a_marker(lines: Lines, test: Pattern[str]) -> None:
    """Otherwise it would be blamed for counting joints that we failed to tell it about."""
    for file, number in sorted(lines):
        line = bare_code(linecache.getline(file, number))
        if test.search(line):
            raise CannotStart(
                f"{NOT_PROVEN}. It seems to test for joints without a label "
                f"({Path(file).name}, line {number}), and we found no way to mark them."
            )


def _failure_of(trial: Trial, outcomes: Dict[str, BaseException]) -> Optional[BaseException]:
    """`outcomes` spares the proof of a binding that behaves as an earlier one did."""
    fingerprint = ""
    try:
        Outputs.require_full_marks(trial.run(probes.perfect()))
        fingerprint = trial.fingerprint()
        if fingerprint in outcomes:
            return outcomes[fingerprint]
        outcomes[fingerprint] = Unproven("it behaves as before")
        trial.calibrate()
    except Hang:
        raise CannotStart(
            f"it hangs: a call on seven people took over {Hang.after:g} s (--timeout allows more)"
        ) from None
    except CannotStart:
        raise
    except (Exception, SystemExit, Missing) as error:
        has_no_result = isinstance(error, Unproven) and re.search("no number|predictions score", str(error))
        called = StandIn.called if has_no_result else None
        outcomes[fingerprint] = error if called is None else called.missing()
        return outcomes[fingerprint]
    return None


def _kind(error: BaseException) -> str:
    """The same for failures that differ only in shapes and values."""
    if isinstance(error, Unproven):
        return str(error)[:20]
    text = describe(error)
    return text.partition(":")[0] + text.rpartition("(")[2]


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

"""The search for a scene on which an evaluator is wrong, and for the simplest such scene."""

import hashlib
import itertools
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from hypothesis import strategies as st

from conformance._answers import NoAnswer
from conformance._cases.case import Case, Design, Raises
from conformance._cases.recording import answered, record
from conformance._cases.storage import scene_text
from conformance._diagnosis import Finding, accounts_for
from conformance._evaluators.interface import Evaluator
from conformance._evaluators.official import reference_reply
from conformance._evaluators.remote import NOT_RUN
from conformance._fuzz.generation import explore
from conformance._fuzz.pruning import pruned
from conformance._scenes import Scene
from conformance._verdicts import Verdict, judge
from matlab_eval import Oracle
from mpii_ref._arrays import Bools
from mpii_ref._errors import InputError

SHRINK_SECONDS = 60
_ROUND = 500  # Hypothesis remembers every draw of a run, so a long search takes many runs.


@dataclass(frozen=True)
class Bound:
    """The search ends at whichever comes first. Either may be infinite."""

    count: float
    seconds: float


class _Over(Exception):
    pass


@dataclass(eq=False)
class Search:
    evaluator: Evaluator
    oracle: Oracle | None
    """Without it, the reference gives the expected values."""
    wanted: Bools
    known: Sequence[Finding]
    """What these reproduce is no finding."""
    bound: Bound
    show_progress: Callable[[float], None]

    tried: int = 0
    """Distinct scenes, up to the first finding."""
    unjudged: int = 0
    skipped: int = 0
    """Of those tried, the failures that `known` reproduces."""
    finding: Verdict | None = None
    _seen: dict[str, bool] = field(default_factory=dict)
    _since: float = 0
    """When the search began, or the shrinking."""

    def run(self, designs: st.SearchStrategy[Design], seed: int) -> None:
        self._since = time.monotonic()
        try:
            for round_ in itertools.count():
                explore(designs, self._visit, f"{seed}/{round_}", _ROUND)
                if self.finding:
                    break
            while self._prune():
                pass
        except _Over:
            pass
        except KeyboardInterrupt:
            if not self.finding:  # With one, it ends only the shrinking: a long search is not lost.
                raise

    def _prune(self) -> bool:
        """Hypothesis simplifies draws, and a whole body is one draw. So go on, point by point."""
        assert self.finding
        before = self.finding
        for scene in pruned(before.case.scene):
            self._keep_within_bounds()
            verdict = self._judge(replace(before.case, id=_id_of(scene), scene=scene))
            if _is_same_fault(before, verdict) and self._is_new(verdict):
                self.finding = verdict
                return True
        return False

    def _visit(self, design: Design) -> bool:
        """Each scene is asked once, so an evaluator that wavers cannot confuse the shrinking."""
        self._keep_within_bounds()
        id_ = _id_of(design.scene)
        if id_ not in self._seen:
            verdict = self._judge(replace(design, id=id_))
            self._seen[id_] = self._is_as_bad(verdict) if self.finding else self._is_first(verdict)
        return self._seen[id_]

    def _keep_within_bounds(self) -> None:
        elapsed = time.monotonic() - self._since
        if self.finding:
            done = elapsed / SHRINK_SECONDS
        else:
            done = max(self.tried / self.bound.count, elapsed / self.bound.seconds) if self.tried else 0
        if done >= 1:
            raise _Over
        self.show_progress(done)

    def _judge(self, design: Design) -> Verdict:
        case, identity = self._case(design), self.evaluator.identity
        if isinstance(case.expected, Raises) and not identity.exact:
            return judge(case, NoAnswer("crash", "not asked"), identity)
        [reply] = self.evaluator.ask([design.scene])
        if isinstance(reply, NoAnswer) and reply.message.startswith(NOT_RUN):  # No fault of this scene.
            raise _Over if self.finding else InputError(f"{identity.name} was lost: {reply.message}")
        return judge(case, reply, identity, self.wanted)

    def _case(self, design: Design) -> Case:
        if self.oracle:
            return next(record(self.oracle, [design]))
        return answered(design, reference_reply(design.scene), "reference")

    def _is_first(self, verdict: Verdict) -> bool:
        self.tried += 1
        self.unjudged += verdict.outcome == "unjudged"
        if not self._is_new(verdict):
            self.skipped += verdict.failed
            return False
        self.finding, self._since = verdict, time.monotonic()
        return True

    def _is_as_bad(self, verdict: Verdict) -> bool:
        assert self.finding
        if not (_is_same_fault(self.finding, verdict) and self._is_new(verdict)):
            return False
        if verdict.case.size <= self.finding.case.size:
            self.finding = verdict
        return True

    def _is_new(self, verdict: Verdict) -> bool:
        decimals = self.evaluator.identity.decimals
        return verdict.failed and not (self.known and accounts_for(self.known, verdict, decimals))


def _id_of(scene: Scene) -> str:
    return f"{scene.task}/fuzz/{hashlib.sha256(scene_text(scene).encode()).hexdigest()[:12]}"


def _is_same_fault(first: Verdict, second: Verdict) -> bool:
    """A wrong number must not shrink into a crash, or a NaN, on an empty scene: those are other faults."""
    return first.outcome == second.outcome and _symptoms(second) <= _symptoms(first)


def _symptoms(verdict: Verdict) -> set[tuple[bool, bool]]:
    return {(math.isnan(each.expected), math.isnan(each.actual)) for each in verdict.wrong_values()}

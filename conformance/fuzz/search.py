"""The search for a scene on which an evaluator is wrong, and for the simplest such scene."""

import hashlib
import itertools
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import hypothesis
from hypothesis import Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import NoSuchExample

from conformance.answers import NoAnswer
from conformance.cases import (
    TIERS,
    Draft,
    FileScene,
    Recipe,
    Scene,
    Tier,
    answered,
    digest,
    record,
    scene_text,
)
from conformance.diagnosis import Finding, accounts_for
from conformance.evaluators import NOT_RUN, Evaluator, reference_reply
from conformance.fuzz.arrays import array_scenes
from conformance.fuzz.files import file_scenes
from conformance.fuzz.pruning import pruned
from conformance.fuzz.sizes import schedule, shrink_size
from conformance.verdicts import Verdict, judge
from matlab_eval import Oracle
from mpii_ref.arrays import Bools
from mpii_ref.errors import InputError
from mpii_ref.inputs import Task


def drafts(tasks: Sequence[Task], tiers: Sequence[Tier]) -> st.SearchStrategy[Draft]:
    return st.one_of([_drafts(task, tier) for task in tasks for tier in tiers])


def _drafts(task: Task, tier: Tier) -> st.SearchStrategy[Draft]:
    scenes = file_scenes(task) if tier == "file" else array_scenes(task, edge=tier == "edge")
    return scenes.map(partial(_draft, tier))


def _draft(tier: Tier, scene: Scene) -> Draft:
    if tier == "core" and not isinstance(scene, FileScene):
        code = digest(scene)  # It is quick for a large scene, but would not tell NaN from infinity.
    else:
        code = hashlib.sha256(scene_text(scene).encode()).hexdigest()
    return Draft(f"{scene.task}/fuzz/{code[:12]}", tier, (), "A generated scene.", scene)


class _Over(BaseException):
    """Ends the search at once. Hypothesis would try to shrink an ordinary exception."""


def explore(
    strategy: st.SearchStrategy[Draft], visit: Callable[[Draft], Any], seed: int | str, count: int
) -> None:
    """Visit up to `count` drafts. Once `visit` returns True, visit ever simpler ones that are like it."""
    settings = hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        verbosity=Verbosity.quiet,
    )
    with TemporaryDirectory(prefix="mpii-") as home, suppress(NoSuchExample):
        set_hypothesis_home_dir(home)
        try:
            hypothesis.find(strategy, visit, settings=settings, random=random.Random(seed))
        finally:
            set_hypothesis_home_dir(None)


SHRINK_SECONDS = 60
_ROUND = 500  # Hypothesis remembers every draw of a run, so a long search takes many runs.
_LIVE_SIZE = 257  # The toolkit takes seconds for this many rows, and minutes for a test set.


@dataclass(eq=False)
class Search:
    evaluator: Evaluator
    oracle: Oracle | None
    """Without it, the reference gives the expected values."""
    wanted: Bools
    known: Sequence[Finding]
    """What these reproduce is no finding."""
    count: float
    seconds: float
    """The search ends at whichever of the two comes first. Either may be infinite."""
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
    _large: Iterator[Recipe | None] = field(init=False)
    """For each scene to be tried, its recipe, or None if it is to be a small one."""

    def run(self, chosen: Sequence[str], seed: int) -> None:
        """Among the scenes of the `chosen` tiers that the evaluator can take."""
        reads_files = self.evaluator.identity.reads_files
        tiers = [tier for tier in TIERS if tier in chosen and (reads_files or tier != "file")]
        tasks, self._since = self.evaluator.identity.tasks, time.monotonic()
        limit = _LIVE_SIZE if self.oracle else math.inf
        self._large = schedule(tasks, seed, limit) if "core" in tiers else itertools.repeat(None)
        small, dice = drafts(tasks, tiers), random.Random(seed)
        try:
            while not self.finding:
                explore(small, self._visit, dice.getrandbits(64), _ROUND)
            self._prune()
        except _Over as over:
            if over.__cause__:
                raise over.__cause__ from None
        except KeyboardInterrupt:
            if not self.finding:  # With one, it ends only the shrinking: a long search is not lost.
                raise

    def _prune(self) -> None:
        """Hypothesis simplifies draws, and a whole body is one draw. So go on, point by point."""
        assert self.finding
        tier = self.finding.case.tier
        while any(self._shows_fault(_draft(tier, scene)) for scene in pruned(self.finding.case.scene)):
            pass

    def _visit(self, draft: Draft) -> bool:
        """Each scene is asked once, so an evaluator that wavers cannot confuse the shrinking."""
        self._keep_within_bounds()
        try:
            if draft.id not in self._seen:
                self._try_large()
                self._seen[draft.id] = self._shows_fault(draft, surely_simpler=False)
        except Exception as error:
            raise _Over from error
        return self._seen[draft.id]

    def _try_large(self) -> None:
        """Hypothesis did not draw these scenes, and so cannot shrink them."""

        def fails(recipe: Recipe) -> bool:
            return self._shows_fault(_draft("core", recipe.scene))

        while not self.finding and (recipe := next(self._large)):
            if fails(recipe):
                shrink_size(recipe, fails)
                self._prune()
                raise _Over

    def _shows_fault(self, draft: Draft, surely_simpler: bool = True) -> bool:
        """The first new fault is the finding. After that, a simpler scene with the same fault replaces it."""
        self._keep_within_bounds()
        verdict = self._judge(draft)
        if self.finding:
            is_same = _is_same_fault(self.finding, verdict) and self._is_new(verdict)
            if is_same and (surely_simpler or verdict.case.size <= self.finding.case.size):
                self.finding = verdict
            return is_same
        self.tried += 1
        self.unjudged += verdict.outcome == "unjudged"
        if not self._is_new(verdict):
            self.skipped += verdict.failed
            return False
        self.finding, self._since = verdict, time.monotonic()
        return True

    def _keep_within_bounds(self) -> None:
        elapsed = time.monotonic() - self._since
        if self.finding:
            done = elapsed / SHRINK_SECONDS
        else:
            done = max(self.tried / self.count, elapsed / self.seconds) if self.tried else 0
        if done >= 1:
            raise _Over
        self.show_progress(done)

    def _judge(self, draft: Draft) -> Verdict:
        identity = self.evaluator.identity
        if self.oracle:
            case = next(record(self.oracle, [draft]))
        else:
            case = answered(draft, reference_reply(draft.scene), "reference")
        if isinstance(case.expected, NoAnswer) and not identity.exact:
            return judge(case, NoAnswer("crash", "not asked"), identity)
        [reply] = self.evaluator.ask([draft.scene])
        if isinstance(reply, NoAnswer) and reply.message.startswith(NOT_RUN):  # No fault of this scene.
            raise _Over if self.finding else InputError(f"{identity.name} was lost: {reply.message}")
        return judge(case, reply, identity, self.wanted)

    def _is_new(self, verdict: Verdict) -> bool:
        decimals = self.evaluator.identity.decimals
        return verdict.failed and not (self.known and accounts_for(self.known, verdict, decimals))


def _is_same_fault(first: Verdict, second: Verdict) -> bool:
    """A wrong number must not shrink into a crash, or a NaN, on an empty scene: those are other faults."""
    return first.outcome == second.outcome and _symptoms(second) <= _symptoms(first)


def _symptoms(verdict: Verdict) -> set[tuple[bool, bool]]:
    return {(math.isnan(each.expected), math.isnan(each.actual)) for each in verdict.wrong_values()}

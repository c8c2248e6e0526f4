"""The search for a scene on which an evaluator is wrong, and for the simplest such scene."""

import hashlib
import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from tempfile import TemporaryDirectory

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from conformance.answers import NoAnswer
from conformance.cases import (
    Case,
    Draft,
    FileScene,
    Raises,
    Recipe,
    Scene,
    Tier,
    answered,
    digest,
    record,
    row_count,
    scene_text,
)
from conformance.diagnosis import Finding, accounts_for
from conformance.evaluators import NOT_RUN, Evaluator, reference_reply
from conformance.fuzz.arrays import array_scenes
from conformance.fuzz.files import file_scenes
from conformance.fuzz.pruning import pruned
from conformance.fuzz.sizes import large_recipes, opening_count, shrink_size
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
    return Draft(f"{scene.task}/fuzz/scene", tier, (), "A generated scene.", scene)


class _Interesting(Exception):
    """What Hypothesis shrinks."""


class _Escape(BaseException):
    """Carries any other exception past Hypothesis, which would shrink that too."""


def explore(
    strategy: st.SearchStrategy[Draft], visit: Callable[[Draft], bool | None], seed: int | str, count: int
) -> None:
    """Visit up to `count` drafts. Once `visit` returns True, visit ever simpler ones that are like it."""

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def run(draft: Draft) -> None:
        try:
            interesting = visit(draft)
        except Exception as error:
            raise _Escape(error) from None
        if interesting:
            raise _Interesting

    with TemporaryDirectory(prefix="mpii-") as home:
        set_hypothesis_home_dir(home)
        try:
            with suppress(_Interesting):
                run()
        except _Escape as escape:
            raise escape.args[0] from None
        finally:
            set_hypothesis_home_dir(None)


SHRINK_SECONDS = 60
_ROUND = 500  # Hypothesis remembers every draw of a run, so a long search takes many runs.
_SMALL_FIRST, _SMALL_BETWEEN = 10, 24  # Small scenes before the first large ones, and between later ones.
_FEW_ROWS = 24
_LIVE_SIZE = 257  # The toolkit takes seconds for this many rows, and minutes for a test set.


@dataclass(frozen=True)
class Bound:
    """The search ends at whichever comes first. Either may be infinite."""

    count: float
    seconds: float


class _Over(Exception):
    pass


class _FoundInLarge(Exception):
    """Leaves Hypothesis, which did not draw that scene and so cannot shrink it."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe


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
    _large: Iterator[Recipe | None] = field(init=False)
    """For each scene to be tried, its recipe, or None if it is to be a small one."""

    def run(self, tiers: Sequence[Tier], seed: int) -> None:
        tasks, self._since = self.evaluator.identity.tasks, time.monotonic()
        self._large = self._schedule(tasks, seed) if "core" in tiers else itertools.repeat(None)
        try:
            self._find(drafts(tasks, tiers), seed)
            while self._prune():
                pass
        except _Over:
            pass
        except KeyboardInterrupt:
            if not self.finding:  # With one, it ends only the shrinking: a long search is not lost.
                raise

    def _schedule(self, tasks: Sequence[Task], seed: int) -> Iterator[Recipe | None]:
        recipes = large_recipes(tasks, seed, _LIVE_SIZE if self.oracle else math.inf)
        yield from [None] * _SMALL_FIRST
        yield from itertools.islice(recipes, opening_count(tasks))
        for recipe in recipes:
            yield from [*[None] * _SMALL_BETWEEN, recipe]

    def _find(self, small: st.SearchStrategy[Draft], seed: int) -> None:
        try:
            for round_ in itertools.count():
                explore(small, self._visit, f"{seed}/{round_}", _ROUND)
                if self.finding:
                    return
        except _FoundInLarge as found:
            shrink_size(found.recipe, lambda recipe: self._takes_over(recipe.scene, "core"))

    def _prune(self) -> bool:
        """Hypothesis simplifies draws, and a whole body is one draw. So go on, point by point."""
        assert self.finding
        case = self.finding.case
        return any(self._takes_over(scene, case.tier) for scene in pruned(case.scene))

    def _takes_over(self, scene: Scene, tier: Tier) -> bool:
        """Make a smaller scene the finding, if it shows the same fault."""
        assert self.finding
        self._keep_within_bounds()
        verdict = self._judge(replace(_draft(tier, scene), id=_id_of(scene)))
        if is_as_bad := _is_same_fault(self.finding, verdict) and self._is_new(verdict):
            self.finding = verdict
        return is_as_bad

    def _try_large(self) -> None:
        while not self.finding and (recipe := next(self._large)):
            if self._is_first(self._judge(replace(_draft("core", recipe.scene), id=_id_of(recipe.scene)))):
                raise _FoundInLarge(recipe)
            self._keep_within_bounds()

    def _visit(self, draft: Draft) -> bool:
        """Each scene is asked once, so an evaluator that wavers cannot confuse the shrinking."""
        self._keep_within_bounds()
        id_ = _id_of(draft.scene)
        if id_ not in self._seen:
            self._try_large()
            verdict = self._judge(replace(draft, id=id_))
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

    def _judge(self, draft: Draft) -> Verdict:
        case, identity = self._case(draft), self.evaluator.identity
        if isinstance(case.expected, Raises) and not identity.exact:
            return judge(case, NoAnswer("crash", "not asked"), identity)
        [reply] = self.evaluator.ask([draft.scene])
        if isinstance(reply, NoAnswer) and reply.message.startswith(NOT_RUN):  # No fault of this scene.
            raise _Over if self.finding else InputError(f"{identity.name} was lost: {reply.message}")
        return judge(case, reply, identity, self.wanted)

    def _case(self, draft: Draft) -> Case:
        if self.oracle:
            return next(record(self.oracle, [draft]))
        return answered(draft, reference_reply(draft.scene), "reference")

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
    if not isinstance(scene, FileScene) and row_count(scene) > _FEW_ROWS:
        return f"{scene.task}/fuzz/{digest(scene)[:12]}"  # Far quicker than writing it as text.
    return f"{scene.task}/fuzz/{hashlib.sha256(scene_text(scene).encode()).hexdigest()[:12]}"


def _is_same_fault(first: Verdict, second: Verdict) -> bool:
    """A wrong number must not shrink into a crash, or a NaN, on an empty scene: those are other faults."""
    return first.outcome == second.outcome and _symptoms(second) <= _symptoms(first)


def _symptoms(verdict: Verdict) -> set[tuple[bool, bool]]:
    return {(math.isnan(each.expected), math.isnan(each.actual)) for each in verdict.wrong_values()}

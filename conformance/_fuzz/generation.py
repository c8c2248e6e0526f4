"""Seeded runs of Hypothesis that leave nothing in the working folder."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from tempfile import TemporaryDirectory

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from conformance._cases.case import Design, Tier
from conformance._fuzz.arrays import array_scenes
from conformance._fuzz.files import file_scenes
from conformance._scenes import Task


def designs(tasks: Sequence[Task], tiers: Sequence[Tier]) -> st.SearchStrategy[Design]:
    return st.one_of([_designs(task, tier) for task in tasks for tier in tiers])


def _designs(task: Task, tier: Tier) -> st.SearchStrategy[Design]:
    scenes = file_scenes(task) if tier == "file" else array_scenes(task, edge=tier == "edge")
    return scenes.map(partial(Design, f"{task}/fuzz/scene", tier, (), "A generated scene."))


class _Interesting(Exception):
    """What Hypothesis shrinks."""


class _Escape(BaseException):
    """Carries any other exception past Hypothesis, which would shrink that too."""


def explore(
    strategy: st.SearchStrategy[Design], visit: Callable[[Design], bool | None], seed: int | str, count: int
) -> None:
    """Visit up to `count` designs. Once `visit` returns True, visit ever simpler ones that are like it."""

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
    def run(design: Design) -> None:
        try:
            interesting = visit(design)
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

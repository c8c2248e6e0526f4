"""Seeded runs of Hypothesis that leave nothing in the working folder."""

from collections.abc import Callable, Sequence
from functools import partial
from tempfile import TemporaryDirectory

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from conformance._cases.case import Design, Tier
from conformance._fuzz.arrays import multi_scenes, single_scenes
from conformance._fuzz.files import file_scenes
from conformance._scenes import Task


def designs(tasks: Sequence[Task], tiers: Sequence[Tier]) -> st.SearchStrategy[Design]:
    return st.one_of([_designs(task, tier) for task in tasks for tier in tiers])


def _designs(task: Task, tier: Tier) -> st.SearchStrategy[Design]:
    arrays = single_scenes if task == "single" else multi_scenes
    scenes = file_scenes(task) if tier == "file" else arrays(edge=tier == "edge")
    return scenes.map(partial(Design, f"{task}/fuzz/scene", tier, (), "A generated scene."))


def explore(
    strategy: st.SearchStrategy[Design], visit: Callable[[Design], None], seed: int, count: int
) -> None:
    """Visit up to `count` designs. If `visit` raises, visit ever simpler ones, and raise for the simplest."""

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
        visit(design)

    with TemporaryDirectory(prefix="mpii-") as home:
        set_hypothesis_home_dir(home)
        try:
            run()
        finally:
            set_hypothesis_home_dir(None)

"""The benchmark scenes against the costs that were stored from the real files."""

import pytest

from mpii_ref.inputs import TASKS
from tools.benchmark_scene import Row, comparison


@pytest.mark.parametrize("task", TASKS)
def test_a_deviation_costs_within_a_third_of_what_it_costs_on_the_real_files(task):
    rows = comparison(task)
    assert [row for row in rows if not (row.is_near or row.excuse)] == []
    assert sum(row.is_near for row in rows) >= 50


@pytest.mark.parametrize(
    ("synthetic", "is_near"),
    [(-2.1, True), (-3.9, True), (-1.9, False), (-4.1, False), (3, False), (float("nan"), False)],
)
def test_near_means_within_a_third(synthetic, is_near):
    assert Row("any", None, -3, synthetic).is_near == is_near

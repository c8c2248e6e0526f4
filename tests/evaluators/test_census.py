"""The census and the scoreboard say what was measured."""

from pathlib import Path

import pytest

from conformance.deviations.catalogue import CATALOGUE
from conformance.evaluators.builtin import ADAPTERS
from tests.evaluators.scenes import TOTAL, mixed_scene
from tests.evaluators.scorers import DATASET, FUNCTION, PROXY
from tools.census.measuring import measure
from tools.census.page import PAGE, page_of
from tools.census.records import Census, read_census
from tools.scoreboard import scoreboard

SCOREBOARD = PAGE.with_name("evaluators.md").read_text(encoding="utf-8")


def test_the_census_page_shows_the_stored_census():
    assert PAGE.read_text(encoding="utf-8") == page_of(read_census()), "python -m tools.regenerate scoreboard"


def test_the_census_names_only_causes_that_exist():
    named = {cause for each in read_census().scorers.values() for cause in each.confirmed + each.suspected}
    assert "head-top-only" in named <= set(CATALOGUE)


def test_the_scoreboard_is_what_its_template_gives():
    assert scoreboard(SCOREBOARD, {}) == SCOREBOARD, "python -m tools.regenerate scoreboard"


@pytest.mark.parametrize("name", ADAPTERS)
def test_the_scoreboard_leads_with_each_total(name):
    assert f"| [{name}](#{name}) | Total " in SCOREBOARD.partition("\n## ")[0]


@pytest.mark.slow
def test_forks_count_as_one_scorer(write):
    sources = {"a+fork": DATASET, "b+fork": f"# Renamed.\n{DATASET}", "c+none": PROXY}
    sources["d+halved"] = FUNCTION.replace("return", "return 0.5 *")
    census = Census()
    for name, source in sources.items():
        write(f"{name}/mpii.py", source)
        census.repositories.append(measure(Path(name), {"single": mixed_scene()}, census.scorers))
    page = page_of(census)
    assert "found a scorer in 3 of them, and gave a verdict on 2." in page
    assert f"| single | 2 | safe | {TOTAL:.2f} |" in page
    assert "line 4) | No way of calling it passed the proof." in page

"""The census says what was measured."""

from pathlib import Path

import pytest

from conformance.deviations.catalogue import CATALOGUE
from tests.evaluators.scenes import TOTAL, mixed_scene
from tests.evaluators.scorers import DATASET, FUNCTION, PROXY
from tools.census.measuring import measure
from tools.census.page import PAGE, page_of
from tools.census.records import Census, read_census


def test_the_census_page_shows_the_stored_census():
    assert PAGE.read_text(encoding="utf-8") == page_of(read_census()), "python -m tools.regenerate scoreboard"


def test_the_census_names_only_causes_that_exist():
    named = {cause for each in read_census().scorers.values() for cause in each.confirmed + each.suspected}
    assert "head-top-only" in named <= set(CATALOGUE)


def test_a_row_is_not_called_off_without_a_cause(write):
    """In the last row, an upper neck of 95.5 beside a head top of 89.7 pools to 76.4."""
    table = (Path(__file__).parents[2] / "examples/table.md").read_text()
    write("a+weak/README.md", table + "| weak | 89.7 | 86.6 | 75.1 | 65.7 | 77.2 | 69.2 | 63.6 | 76.4 |\n")
    found = measure(Path("a+weak"), {}, {})
    assert (found.consistent_rows, found.off_rows) == (1, 1)


@pytest.mark.slow
def test_forks_count_as_one_scorer(write):
    sources = {"a+fork": DATASET, "b+fork": f"# Renamed.\n{DATASET}", "c+none": PROXY}
    sources["d+halved"] = FUNCTION.replace("return", "return 0.5 *")
    census = Census()
    for name, source in sources.items():
        write(f"{name}/mpii.py", source)
        if name == "a+fork":
            write(f"{name}/ReadMe.md", (Path(__file__).parents[2] / "examples/table.md").read_text())
        census.repositories.append(measure(Path(name), {"single": mixed_scene()}, census.scorers))
    page = page_of(census)
    assert "on 4 public repositories, with no glue, and 2 got a verdict." in page
    assert f"| single | 2 | equal | {TOTAL:.2f} |" in page
    assert "| a/fork | 1 of 2 | [Scorer 1]" in page
    assert "could not be proven:\n[d/halved]" in page
    assert "no scorer of coordinates:\n[c/none]" in page

"""`python -m tools.regenerate`: what it writes, what it leaves, and what it says."""

import re
from dataclasses import replace

import pytest

from conformance.deviations import CATALOGUE, for_task
from conformance.impact import stored_costs
from tools import shown_output
from tools.costs import measuring
from tools.regenerate import __main__ as command
from tools.regenerate.outcomes import File, Problem, Skipped
from tools.regenerate.steps import STEPS


@pytest.mark.parametrize("check", [False, True])
def test_files_are_written_and_removed_unless_checking(tmp_path, monkeypatch, capsys, check):
    monkeypatch.setattr(command, "ROOT", tmp_path)
    before, after = {"same": "a", "stale": "a", "gone": "a"}, {"same": "a", "stale": "b", "new": "b"}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    outcomes = [File(tmp_path / name, after.get(name)) for name in before | after]
    assert command.carry_out("step", outcomes, check) != check
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == (before if check else after)
    assert [line.split()[-1] for line in capsys.readouterr().out.splitlines()] == ["stale", "gone", "new"]


def test_contributing_lists_the_steps():
    page = (shown_output.ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `([a-z]+)` \|", page.partition("## Regenerate")[2], re.M) == list(STEPS)


def test_a_skip_is_told_and_a_problem_is_left_to_do(capsys):
    assert command.carry_out("step", [Skipped("this", "no data")], check=True)
    assert not command.carry_out("step", [Problem("mend it")], check=False)
    assert capsys.readouterr().out == "step: skipped this: no data\nstep: to do: mend it\n"


def test_without_data_a_new_deviation_gets_a_reason_and_the_others_keep_their_figures(monkeypatch):
    new = replace(CATALOGUE["head-width"], id="new")
    monkeypatch.setattr(measuring, "for_task", lambda task: [*for_task(task), new])
    fresh, stored = measuring.without_measuring().tasks["single"], stored_costs().tasks["single"]
    assert fresh.figures == stored.figures
    assert fresh.reasons == stored.reasons | {"new": "It has not been measured yet."}


@pytest.mark.parametrize(
    ("shown", "printed", "fresh", "lost"),
    [
        ("1 case fails\n", "1,200 cases fail\n", "1,200 cases fail\n", []),
        ("...\ncore   9 of 10\n...\n", "a\ncore  99 of 100\nb\n", "...\ncore  99 of 100\n...\n", []),
        ("n 1\n...\nCost +2.0\n", "n 2\nCost -1.5\nCost +2.0\n", "n 2\n...\nCost +2.0\n", []),
        ("3 pass\nIt conforms.\n", "4 pass\nIt differs.\n", "4 pass\nIt conforms.\n", ["It conforms."]),
    ],
)
def test_only_numbers_are_refreshed(shown, printed, fresh, lost):
    assert shown_output.with_new_numbers(shown, printed) == (fresh, lost)


def test_a_page_is_refreshed_in_place():
    page = (
        "Has 1.\n```console\n$ echo 22 > n\n$ cat n\n{0}\n$ echo yes\nno\n$ echo a; echo b\na\n```\n"
        "<!-- output of: echo $(cat n) left -->\n```text\n{0} left\n```\n"
    )
    assert shown_output.refreshed(page.format(1)) == (
        page.format(22),
        [
            "`echo a; echo b` prints other lines too, or prints them in another order",
            "`echo yes` no longer prints 'no'",
        ],
    )

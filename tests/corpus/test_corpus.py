"""What the shipped cases promise."""

from collections import Counter
from pathlib import Path

from conformance.answers import NoAnswer
from conformance.cases.case import TIERS
from conformance.cases.recording import answered, drift, recorded_octave
from conformance.cases.scene import FileScene
from conformance.cases.storage import FIXTURES, all_recorded_cases, scene_text
from conformance.spec.rules import RULES
from mpii_ref.inputs import TASKS
from tools.drafts import all_drafts

CASES = all_recorded_cases()


def test_there_are_300_cases_in_under_5_mb():
    assert len(CASES) >= 300
    assert sum(path.stat().st_size for path in FIXTURES.rglob("*.json")) < 5_000_000


def test_every_rule_has_cases_in_each_task_that_it_governs():
    tasks = {"C": TASKS, "S": ["single"], "M": ["multi"]}
    covered = {(rule, case.scene.task) for case in CASES for rule in case.rules}
    assert {(rule, task) for rule in RULES for task in tasks[rule[0]]} - covered == set()
    assert {rule for rule, _ in covered} == set(RULES)


def test_each_task_has_every_tier_and_inputs_on_which_the_toolkit_raises():
    assert {(case.scene.task, case.tier) for case in CASES} == {(a, b) for a in TASKS for b in TIERS}
    assert {case.scene.task for case in CASES if isinstance(case.expected, NoAnswer)} == set(TASKS)
    assert all(isinstance(case.scene, FileScene) == (case.tier == "file") for case in CASES)


def test_every_case_says_why_and_holds_the_toolkits_answer():
    assert [case.id for case in CASES if not (case.why and case.rules and case.source == "toolkit")] == []


def test_ids_are_unique_and_never_vanish():
    """Users' baselines name them. At a release, add the new ids to ids.txt."""
    ids = Counter(case.id for case in CASES)
    assert max(ids.values()) == 1
    released = Path(__file__).with_name("ids.txt").read_text(encoding="utf-8").split()
    assert len(released) >= 300
    assert set(released) - set(ids) == set()


def test_the_corpus_is_what_the_drafts_give():
    """All but the answers, which need Octave: scenes, reasons, last-bit marks, layout and manifest."""
    stored, drafts = {case.id: case for case in CASES}, all_drafts()
    assert {each.id: scene_text(each.given) for each in drafts} == {c.id: scene_text(c.given) for c in CASES}
    fresh = [answered(draft, stored[draft.id].expected, "toolkit") for draft in drafts]
    assert drift(FIXTURES, fresh, recorded_octave(FIXTURES)) == []

"""A mistake in a deviation's record is refused when the record is made."""

import runpy
from dataclasses import replace

import pytest

from conformance.deviations import CATALOGUE, Run, catalogue
from conformance.deviations.catalogue import head
from conformance.deviations.record import MULTI, SINGLE, Deviation

BOTH = SINGLE + MULTI


def record(tasks, stage, **how):
    return Deviation("mine", "It differs.", "Fix it.", stage, tasks=tasks, **how)


def same(result, run):
    return result


def test_a_second_deviation_with_one_id_is_refused(monkeypatch):
    twin = replace(CATALOGUE["head-width"], id="head-factor")
    monkeypatch.setattr(head, "DEVIATIONS", [*head.DEVIATIONS, twin])
    with pytest.raises(ValueError, match=r"'head-factor' is used twice\. Rename one of the deviations"):
        runpy.run_path(catalogue.__file__)


@pytest.mark.parametrize(
    ("stage", "tasks", "rule"), [(Run.head_size, BOTH, "C1"), (Run.auc, SINGLE, "S8"), (Run.fit, MULTI, "M3")]
)
def test_tasks_and_rule_follow_from_the_stage(stage, tasks, rule):
    deviation = record((), stage, then=same)
    assert (deviation.tasks, deviation.rule) == (tasks, rule)


def test_a_misspelt_stage_is_refused():
    with pytest.raises(AttributeError, match="head_sise"):
        record(BOTH, Run.head_sise, then=same)


@pytest.mark.parametrize(
    ("tasks", "stage", "task"),
    [
        (MULTI, Run.auc, "multi"),
        (BOTH, Run.auc, "multi"),
        (SINGLE, Run.fit, "single"),
        ((), "head_size", "single"),
    ],
    ids=["single stage in multi", "single stage in both", "multi stage in single", "a string"],
)
def test_a_stage_that_the_task_lacks_is_refused(tasks, stage, task):
    with pytest.raises(ValueError, match=f"mine: its stage is not one of the {task}-person task"):
        record(tasks, stage, then=same)


@pytest.mark.parametrize("how", [{}, {"then": same, "instead": same}], ids=["neither", "both"])
def test_a_deviation_either_replaces_its_stage_or_wraps_it(how):
    with pytest.raises(ValueError, match="mine: give exactly one"):
        record(BOTH, Run.head_size, **how)

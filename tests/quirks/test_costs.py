import json
import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import savemat

from conformance.cases import read_scene
from conformance.cases.figures import figure
from conformance.deviations import Run
from conformance.deviations.catalogue import CATALOGUE, for_task
from conformance.deviations.mutant import start_of
from conformance.deviations.record import ConcreteDeviation
from conformance.impact import Standing
from conformance.impact.cost import (
    COMMAND,
    PATH,
    Cost,
    measure,
    stored_cost,
    stored_costs,
    stored_label,
)
from conformance.impact.user_data import load_user_data
from mpii_ref import InputError
from mpii_ref.inputs import TASKS
from tools.costs.experiments import _confident_half, _segment_gain
from tools.costs.measuring import as_text, measure_catalogue
from tools.costs.public_files import PublicFiles
from tools.drafts.scenes import each_alone, people

SAMPLE = PATH.parents[2] / "examples/sample"


def concrete(id_, value=None):
    return CATALOGUE[id_].example() if value is None else ConcreteDeviation(CATALOGUE[id_], value)


def test_cost_of_one_joint_on_the_threshold():
    start = start_of(people(figure({10: (15, 0)})))
    cost = measure("single", [concrete("strict-threshold")], start)
    assert cost == Cost(pytest.approx(-100 / 14), "wrist", -50, "joints.right_wrist", -100)


def test_at_is_judged_at_a_tenth_only():
    """One joint is at 0.105 and two are at 0.205, so the larger step is not at 0.1."""
    start = start_of(people(figure({0: (3.15, 0), 1: (6.15, 0), 2: (6.15, 0)})))
    cost = measure("single", [concrete("at-next-threshold")], start)
    assert cost == Cost(0, "", 0, "at.0.1", pytest.approx(100 / 14))


def test_a_result_that_becomes_undefined_is_nan_and_one_that_stays_so_is_no_change():
    cost = measure("single", [concrete("total-mean-of-joints")], start_of(people(figure(unannotated=[0]))))
    assert math.isnan(cost.total)
    assert (cost.worst_column, cost.column) == ("", 0)


@pytest.fixture
def files(tmp_path):
    """`near` has two joints 16 px off, and `far` has one joint far off. The radius is 15 px."""
    scene = people(figure(), figure())
    savemat(
        tmp_path / "boxes.mat",
        {
            "pos_gt_src": scene.gt.transpose(1, 2, 0),
            "jnt_missing": np.zeros((16, 2)),
            "headboxes_src": scene.head_box.T.reshape(2, 2, 2),
        },
    )
    records = [{"joints": gt.tolist(), "joints_vis": [1] * 16, "scale": 30 / 25} for gt in scene.gt]
    (tmp_path / "sizes.json").write_text(json.dumps(records))
    np.save(tmp_path / "far.npy", people(figure(miss=[0]), figure()).pred)
    np.save(tmp_path / "near.npy", people(figure({0: (16, 0), 5: (16, 0)}), figure()).pred)
    return tmp_path


def load(files, truth, **options):
    return load_user_data(files / truth, [files / "far.npy", files / "near.npy"], "single", **options)


def test_user_cost_is_that_of_the_file_that_moves_most(files):
    data = load(files, "boxes.mat")
    assert data.names == ["far", "near"]
    cost = data.cost(concrete("head-factor", 1.0))
    assert (cost.total, cost.worst_column, cost.column) == (pytest.approx(200 / 28), "ankle", 50)


def test_ranking_shows_a_change_of_places(files):
    assert load(files, "boxes.mat").ranking(concrete("head-factor", 1.0)) == [
        Standing("far", pytest.approx(2700 / 28), pytest.approx(2700 / 28), 1, 2),
        Standing("near", pytest.approx(2600 / 28), 100, 2, 1),
    ]


def test_equal_totals_share_a_rank(files):
    rows = load(files, "boxes.mat").ranking(concrete("threshold", 5))
    assert [(row.deviating, row.deviating_rank) for row in rows] == [(100, 1), (100, 1)]


@pytest.mark.parametrize(
    ("truth", "id_", "shown"),
    [
        ("boxes.mat", "crash-on-zero-head", False),
        ("boxes.mat", "last-point-wins", False),
        ("boxes.mat", "visible-only", False),
        ("boxes.mat", "head-width", True),
        ("sizes.json", "head-width", False),
        ("sizes.json", "head-box-ordered", False),
        ("sizes.json", "head-factor", True),
        ("sizes.json", "head-segment", True),
    ],
)
def test_no_false_zero_for_what_the_files_cannot_show(files, truth, id_, shown):
    assert (load(files, truth).cost(concrete(id_)) is not None) == shown


def test_release_shows_visibility_and_empty_groups():
    single = load_user_data(SAMPLE / "release.mat", [SAMPLE / "baseline.npy"], "single")
    assert single.cost(concrete("visible-only")).total != 0
    poses = [SAMPLE / "poses.json", SAMPLE / "pruned.json"]
    multi = load_user_data(SAMPLE / "release.mat", poses, "multi", groups=SAMPLE / "groups.mat")
    whole, pruned = multi.ranking(concrete("empty-groups-counted"))
    assert (whole.deviating, whole.deviating_rank) == (whole.official, 1)
    assert multi.cost(concrete("empty-groups-counted")).total == pruned.deviating - pruned.official < 0


def test_swapped_files_are_bad_input(files):
    with pytest.raises(InputError, match="holds predictions"):
        load(files, "far.npy")


@pytest.mark.parametrize("task", TASKS)
def test_every_deviation_has_a_figure_or_a_reason(task):
    costs = stored_costs().tasks[task]
    assert sorted([*costs.figures, *costs.reasons]) == sorted(each.id for each in for_task(task)), COMMAND
    for each in for_task(task):
        found = stored_cost(task, each.example())
        assert (found is None) == (each.id in costs.reasons)
        assert found is None or np.array_equal(costs.figures[each.id][0][0], each.example().value), COMMAND
    assert ".mat" in stored_label(task)


def test_a_cost_is_never_that_of_another_value():
    factors = [stored_cost("single", concrete("head-factor", factor)) for factor in (0.5, 0.8, 0.61)]
    assert factors[0].total < 0 < factors[1].total
    assert factors[2] is None
    assert stored_cost("single", concrete("pixel-offset", (-1.0, -1.0))) is not None


def with_a_wrong_occluded_ankle():
    scored = read_scene(people(figure(miss=[0])))
    return Run(scored=replace(scored, occluded=np.arange(16)[None] == 0))


# A small scene on which the deviation does what it does on the public files, with its cost worked out.
WORKED = {
    "head-top-only": (start_of(people(figure(miss=[9]))), 0 - 50),
    "total-mean-of-joints": (
        start_of(people(figure(miss=[0]), figure(unannotated=[0]))),
        1300 / 14 - 2600 / 27,
    ),
    "total-with-pelvis-and-thorax": (start_of(people(figure(miss=[0]))), 1500 / 16 - 1300 / 14),
    "visible-only": (with_a_wrong_occluded_ankle(), 100 - 1300 / 14),
    "at-next-threshold": (start_of(people(figure({0: (3.15, 0)}))), 100 - 1300 / 14),
    "float32-distances": (start_of(people(figure({0: (3, 0)}))), 1300 / 14 - 100),
    "map-counts-a-nose": (start_of(each_alone(figure())), 1400 / 15 - 100),
}


# The toolkit's values, and what third-party evaluators print on the same files.
@pytest.mark.parametrize(
    ("task", "id_", "field", "official", "deviating", "decimals"),
    [
        ("single", "head-top-only", "column", 96.8281, 95.9413, 4),
        ("single", "total-mean-of-joints", "total", 88.4283, 87.98, 2),
        ("single", "total-with-pelvis-and-thorax", "total", 88.4283, 89.2, 1),
        ("single", "visible-only", "total", 88.4283, 92.93, 2),
        ("single", "at-next-threshold", "other", 21.5899, 25.4359, 4),
        ("single", "float32-distances", "other", 21.5899, 21.5873, 4),
        ("multi", "map-counts-a-nose", "total", 79.3135, 74.0, 1),
    ],
)
def test_stored_costs_match_real_evaluators(task, id_, field, official, deviating, decimals):
    """The stored file cannot show a fault in the code that measures, so that code runs too."""
    stored = getattr(stored_cost(task, concrete(id_)), field)
    assert round(official + stored, decimals) == deviating
    start, worked = WORKED[id_]
    assert getattr(measure(task, [concrete(id_)], start), field) == pytest.approx(worked)
    assert stored * worked > 0


def test_stored_experiments_match_the_toolkit():
    half, share = stored_costs().experiments["confident_half"], stored_costs().experiments["segment_share"]
    assert [round(half[key], 2) for key in ("official", "counted")] == [88.99, 41.66]
    assert (share["near"], share["people"]) == (2765, 2932)
    assert stored_costs().experiments["separated_only"]["people"] == 1991
    gain = stored_costs().experiments["segment_gain"]
    assert [round(gain[key], 2) for key in ("files", "least", "most")] == [5, 3.29, 3.91]
    # Of two groups with a perfect pose each, the less confident loses its pose.
    assert _confident_half(read_scene(each_alone(figure()))) == {"emptied": 1, "official": 100, "counted": 50}


def test_the_segment_gain_is_deviating_minus_official(files):
    """The head segment is 40 px, so the radius grows from 15 to 20 px, and `near` gains two joints."""
    gain = _segment_gain(PublicFiles("", load(files, "boxes.mat"), {}))
    assert gain == {"files": 2, "least": 0, "most": pytest.approx(200 / 28)}


@pytest.mark.slow(weight=4)
@pytest.mark.data
def test_stored_costs_are_fresh(data):
    assert as_text(measure_catalogue(data)) == PATH.read_text(encoding="utf-8"), f"stale: run {COMMAND}"

"""The generated cases: that they are fair, that they catch faults of size, and how they are stored."""

import json

import numpy as np
import pytest

import mpii_ref
from conformance.cases import (
    FIXTURES,
    MultiScene,
    all_recorded_cases,
    benchmark_case,
    case_named,
    cases_text,
    fresh_scene,
    read_cases,
    read_scene,
)
from conformance.cases.case import require_unique
from conformance.cases.generated.dice import Dice
from conformance.cases.generated.recipe import digest
from conformance.cases.recording import last_bit_steps
from conformance.cli import record
from mpii_ref import InputError
from mpii_ref.inputs import TASKS
from tests.corpus import size_faults as faults

LARGE = [case for case in all_recorded_cases() if case.large]
PRINTED = 0.1  # One decimal of the official table.


def change(evaluator, case):
    scene = case.scene
    arguments = [scene.groups] if isinstance(scene, MultiScene) else [scene.gt, scene.pred, scene.head_box]
    return abs(evaluator(*arguments) - case.outputs["total"])


def size_cases(task):
    return sorted((case for case in LARGE if case.id.startswith(f"{task}/size/")), key=lambda c: c.given.size)


def test_the_dice_are_splitmix64():
    """The first outputs for this seed, as Rosetta Code's task gives them."""
    dice = Dice(1234567)
    drawn = [*dice.words(2).tolist(), *dice.words(1).tolist()]
    assert drawn == [6457827717110365317, 3203168211198807973, 9817491932198370423]


def test_the_sizes_of_the_real_sets_are_there():
    sizes = {case.id: len(case.scene.gt if case.task == "single" else case.scene.groups) for case in LARGE}
    assert [sizes[benchmark_case(task).id] for task in TASKS] == [2958, 350]
    assert (sizes["single/size/7247"], sizes["multi/size/1758"]) == (7247, 1758)
    assert len(case_named("multi/crowd/14-people").scene.groups[0]["gt"]) == 14
    assert len(case_named("multi/crowd/130-poses").scene.groups[0]["pred"]) == 130


def assert_fair(scene):
    scored = read_scene(scene)
    assert last_bit_steps(scored) == ()
    for array in (scored.gt, scored.pred, scored.head_box):
        np.testing.assert_equal((array + 1).astype(np.float32).astype(float) - 1, array)
    if isinstance(scene, MultiScene):
        scores = scored.scores[scored.predicted].astype(np.float32)
        assert len(np.unique(scores)) == len(scores)
        assert scored.poses_per_group.min() >= 1
    else:
        distance = np.linalg.norm(scene.pred - scene.gt, axis=-1) / scored.head_size[:, None]
        assert np.nanmin(np.abs(distance - distance.round(2))) > 9e-6


def test_batches_that_are_gathered_by_worker_reorder_tied_scores():
    by_worker = faults.multi(lambda total, rows: total(np.argsort(rows // 64 % 4, kind="stable")))
    assert change(by_worker, case_named("multi/ties/350")) > PRINTED
    assert change(by_worker, case_named("multi/size/1025")) < 1e-9


@pytest.mark.parametrize(
    "case", [each for each in LARGE if "/ties/" not in each.id], ids=lambda case: case.id
)
def test_every_value_is_judged_and_nothing_hangs_on_a_tie_or_a_rounding(case):
    assert case.tier == "core"
    assert (case.fair == case.expected.reported).all()
    assert np.isfinite(case.expected.values[case.fair]).all()
    assert_fair(case.scene)
    with pytest.raises(ValueError, match="read-only"):
        (case.scene.groups[0]["pred"] if case.task == "multi" else case.scene.pred)[0] = 0


@pytest.mark.parametrize("task", TASKS)
def test_a_fresh_scene_of_any_size_is_as_fair_and_depends_on_its_seed(task):
    scenes = [fresh_scene(task, seed, size) for size in (1, 3, 40) for seed in (-1, 0, 2**70 + 5)]
    for scene in scenes:
        assert_fair(scene)
    assert len(set(map(digest, scenes))) == len(scenes)
    assert digest(fresh_scene(task, 0, 40)) == digest(scenes[-2])


ROW_FAULTS = {
    "first 1,000": faults.first(1000),
    "last 1,000": faults.last(1000),
    "last 1,024": faults.last(1024),
    "ids sorted as text": faults.ids_sorted_as_text,
    **{
        f"{kind.__name__} {size}": kind(size)
        for kind in (
            faults.mean_of_batches,
            faults.weighted_batches,
            faults.last_batch_only,
            faults.last_batch_dropped,
            faults.lone_row_dropped,
            faults.padded,
            faults.index_restarting,
        )
        for size in (32, 100, 256, 1024)
    },
}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", ROW_FAULTS)
def test_lost_repeated_reordered_or_reweighted_rows_move_total(task, name):
    evaluator = getattr(faults, task)(ROW_FAULTS[name])
    assert any(change(evaluator, case) > PRINTED for case in size_cases(task))


@pytest.mark.parametrize(
    ("case", "evaluator"),
    [
        ("single/size/128", faults.single(faults.mean_of_batches(32))),
        ("multi/size/64", faults.multi(faults.mean_of_batches(32))),
        ("single/size/257", faults.single(faults.head_index_restarting(64))),
        ("single/size/7247", faults.single(faults.first(5000))),
        ("single/size/257", faults.counters(np.uint8)),
        ("single/size/7247", faults.counters(np.float16)),
        ("single/size/7247", faults.counters(np.int16, axis=None)),
        ("single/size/7247", faults.counters(np.uint16, axis=None)),
        ("multi/size/1758", faults.cap_on_all_detections(4096)),
        ("multi/size/257", faults.true_counts_in(np.uint8)),
        ("multi/size/1758", faults.true_counts_in(np.float16)),
    ],
)
def test_full_batches_and_narrow_counters_move_total(case, evaluator):
    assert change(evaluator, case_named(case)) > PRINTED


def test_those_evaluators_are_right_with_wide_counters():
    assert change(faults.counters(np.int64), case_named("single/size/257")) < 1e-9
    assert change(faults.true_counts_in(np.int64), case_named("multi/size/257")) < 1e-9


@pytest.mark.parametrize(
    ("name", "size", "capped"),
    [
        ("14-people", 14, faults.cap_on_people),
        ("130-people", 130, faults.cap_on_people),
        ("130-poses", 130, faults.cap_on_poses),
        ("130-poses", 130, lambda count: faults.cap_on_poses(count, by_score=True)),
        ("130-poses", 130, faults.cap_on_detections),
    ],
)
def test_every_cap_moves_total(name, size, capped):
    case = case_named(f"multi/crowd/{name}")
    assert [count for count in range(1, size + 1) if change(capped(count), case) <= PRINTED] == [size]


def test_reading_a_case_does_not_build_its_scene():
    cases = read_cases(FIXTURES / "single/size.json")
    assert {(case.task, case.large, "scene" in vars(case.given)) for case in cases} == {
        ("single", True, False)
    }
    assert len(cases_text(cases)) < 20_000
    assert cases[0].scene is cases[0].scene


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"seed": 64', '"seed": 65', "does not have the hash"),
        ('"size": 64', '"size": 10000000000', "size/64: the size must be from 1 to 100,000"),
        ('"sparse"', '"spares"', "generator"),
        ('"tier": "core"', '"tier": "file"', 'needs "files"'),
    ],
)
def test_an_edited_recipe_is_refused(tmp_path, old, new, message):
    (path := tmp_path / "edited.json").write_text(cases_text([case_named("multi/size/64")]).replace(old, new))
    with pytest.raises(InputError, match=message):
        _ = read_cases(path)[0].scene


def test_an_id_is_used_once():
    with pytest.raises(InputError, match="'multi/size/64' is used twice"):
        require_unique([*(case.id for case in LARGE), "multi/size/64"], "cases")


def test_export_writes_version_1_files_with_the_same_scenes(tmp_path):
    for name in ("manifest.json", "multi/crowd.json"):
        (copy := tmp_path / "corpus" / name).parent.mkdir(exist_ok=True)
        copy.write_bytes((FIXTURES / name).read_bytes())
    record.command(folder=tmp_path / "corpus", export=tmp_path / "full")
    path = tmp_path / "full/multi/crowd.json"
    assert json.loads(path.read_text(encoding="utf-8"))["version"] == 1
    for case in read_cases(path):
        original = case_named(case.id)
        assert (digest(case.scene), case.outputs) == (original.given.sha256, original.outputs)
        assert mpii_ref.average_precision(case.scene.groups).total == pytest.approx(case.outputs["total"])
    with pytest.raises(InputError, match="not empty"):
        record.command(folder=tmp_path / "corpus", export=tmp_path / "corpus")
    with pytest.raises(InputError, match="also an input"):
        record.command(folder=tmp_path / "corpus", export=tmp_path / "corpus", force=True)


def test_recording_keeps_a_folder_that_is_no_corpus(tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "mine"}')
    with pytest.raises(InputError, match="--force"):
        record.command(folder=tmp_path)

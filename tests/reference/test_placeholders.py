"""Absent joints at a spot such as (0, 0) are never scored in silence, and a real joint there counts."""

import json
import re

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import mpii_ref
from conformance.answers import Answer
from conformance.cases import FileScene, SingleScene, all_recorded_cases
from conformance.fuzz.arrays import array_scenes
from mpii_ref import APMeter, InputError, PCKhMeter
from mpii_ref.placeholders import is_placeholder

BODIES = np.random.RandomState(0).uniform(50, 500, (8, 16, 2))
SIZE = np.full(8, 30)
# No person lacks two joints, so no batch of one shows anything on its own.
ABSENT = np.eye(8, 16, 8, dtype=bool)


def groups(gt, pred, mask):
    poses = np.dstack([pred, np.ones((len(pred), 16))])
    masks = [None] * len(gt) if mask is None else mask[:, None]
    return [
        {"gt": person[None], "head_box": [[0, 0, 30, 40]], "pred": pose[None], "mask": marks}
        for person, pose, marks in zip(gt, poses, masks, strict=True)
    ]


def pckh_meter(gt, pred, mask):
    meter = PCKhMeter()
    for row in range(len(gt)):
        meter.update(gt[[row]], pred[[row]], [30], None if mask is None else mask[[row]], index=[row])
    return meter.compute()


def ap_meter(*arrays):
    meter = APMeter()
    for group in groups(*arrays):
        meter.update([group])
    return meter.compute()


def merged_ap_meters(*arrays):
    meter = APMeter()
    for group in groups(*arrays):
        (other := APMeter()).update([group])
        meter.merge(other)
    return meter.compute()


def merged_pckh_meters(gt, pred, mask):
    meter = PCKhMeter()
    for row in range(len(gt)):
        (other := PCKhMeter()).update(gt[[row]], pred[[row]], [30], None if mask is None else mask[[row]])
        meter.merge(other)
    return meter.compute()


METRICS = {
    "pckh": lambda gt, pred, mask: mpii_ref.pckh(gt, pred, SIZE, mask=mask),
    "average_precision": lambda *arrays: mpii_ref.average_precision(iter(groups(*arrays))),
    **{each.__name__: each for each in (pckh_meter, ap_meter, merged_pckh_meters, merged_ap_meters)},
    **{
        name: lambda gt, pred, mask, name=name: getattr(mpii_ref, name)(gt, pred, mask=mask)
        for name in ("pckh_segment", "pck_box", "pck_torso", "pcp", "pcpm")
    },
}
every_metric = pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)


def remedy(error, gt):
    return eval(re.search(r"mask=(.*)\.$", str(error.value))[1], {"gt": gt})


@every_metric
@pytest.mark.parametrize("spot", [0, -1, 1, -2, -999])
def test_placeholders_are_refused_and_the_remedy_works(metric, spot):
    gt = np.where(ABSENT[..., None], spot, BODIES)
    with pytest.raises(InputError, match=rf"joints at \({spot}, {spot}\)") as error:
        metric(gt, BODIES, None)
    assert metric(gt, np.where(ABSENT[..., None], np.nan, BODIES), remedy(error, gt)).total == 100


@every_metric
def test_one_joint_at_each_spot_is_real(metric):
    gt = BODIES.copy()
    gt[0, 0], gt[3, 10] = 0, -1
    assert metric(gt, gt, None).total == 100
    assert metric(gt, BODIES, None).total < 100


@every_metric
def test_a_mask_has_the_last_word(metric):
    gt = np.where(ABSENT[..., None], 0, BODIES)
    assert metric(gt, BODIES, np.ones((8, 16))).total < 100


def test_where_nan_marks_absent_joints_a_few_at_a_spot_are_real():
    gt = np.where(ABSENT[..., None], np.nan, BODIES)
    gt[:3, 0] = 0
    assert mpii_ref.pckh(gt, BODIES, SIZE).total == pytest.approx(100 * 101 / 104)


@pytest.mark.parametrize("nan", [np.s_[0, 0], np.s_[:, 6:8]], ids=["one joint", "14 joints"])
def test_some_nan_does_not_hide_placeholders(nan):
    gt = np.where(ABSENT[..., None], 0, BODIES)
    gt[nan] = np.nan
    assert (is_placeholder(gt) == ABSENT).all()


def test_a_row_of_padding_is_absent():
    gt = np.concatenate([BODIES, np.zeros((1, 16, 2))])
    assert is_placeholder(gt).sum(axis=1).tolist() == [0] * 8 + [16]


def test_labels_around_the_pelvis_and_examples_of_zeros_have_no_placeholders():
    assert not is_placeholder(BODIES - BODIES[:, [6]]).any()
    assert not is_placeholder(np.zeros((3, 16, 2)) + np.array([0, 100, 200])[:, None, None]).any()
    assert not is_placeholder(np.where(np.arange(16)[:, None] < 5, np.nan, np.zeros((1, 16, 2)))).any()


def test_a_refused_batch_can_be_given_again_with_its_mask():
    meter, gt = PCKhMeter(), np.where(ABSENT[..., None], 0, BODIES)
    with pytest.raises(InputError):
        meter.update(gt, BODIES, SIZE)
    meter.update(gt, BODIES, SIZE, ~ABSENT)
    meter.update(BODIES, BODIES + 99, SIZE)
    assert meter.compute().total == pytest.approx(100 * 104 / (104 + 112))


def sharded_meters(scene):
    """Two processes, a few rows at a time, and the first row again as a sampler's padding."""
    if isinstance(scene, SingleScene):
        meters, arrays = (
            (PCKhMeter(), PCKhMeter()),
            (scene.gt, scene.pred, mpii_ref.head_size(scene.head_box)),
        )
    else:
        meters, arrays = (APMeter(), APMeter()), (np.array(scene.groups),)
    everybody = np.arange(len(arrays[0]))
    for turn, rows in enumerate([*np.array_split(everybody, 5), everybody[:1], everybody[:1]]):
        meters[turn % 2].update(*(array[rows] for array in arrays), index=rows)
    return meters[0].merge(meters[1]).compute()


def in_one_call(scene):
    if isinstance(scene, SingleScene):
        return mpii_ref.pckh(scene.gt, scene.pred, mpii_ref.head_size(scene.head_box))
    return mpii_ref.average_precision(scene.groups)


@pytest.mark.parametrize("evaluator", [in_one_call, sharded_meters])
def test_an_evaluator_on_the_reference_answers_every_recorded_case(evaluator):
    for case in all_recorded_cases():
        if not isinstance(case.scene, FileScene) and isinstance(case.expected, Answer):
            wanted = pytest.approx(case.outputs["total"], abs=1e-9, nan_ok=True)
            assert evaluator(case.scene).total == wanted, case.id


@settings(max_examples=40, phases=[Phase.generate])
@given(st.one_of(array_scenes(task, edge) for task in ("single", "multi") for edge in (False, True)))
def test_no_scene_of_the_fuzzer_is_refused(scene):
    np.testing.assert_equal(sharded_meters(scene).total, in_one_call(scene).total)


@pytest.mark.data
def test_the_raw_joints_of_the_validation_set(data):
    records = json.loads((data / "val/valid.json").read_text())
    gt = np.array([record["joints"] for record in records])
    people = mpii_ref.read_people(data / "val/valid.json", data / "val/predictions/newell.h5")
    with pytest.raises(InputError, match=r"at \(-1, -1\)") as error:
        mpii_ref.pckh(gt, people.pred, people.head_size)
    result = mpii_ref.pckh(gt, people.pred, people.head_size, mask=remedy(error, gt))
    assert result.total == pytest.approx(88.4283, abs=1e-4)

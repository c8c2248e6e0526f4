"""What must hold of the metrics on any scene, with no Octave to ask."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.cases.figures import BODY
from conformance.fuzz.arrays import array_scenes
from mpii_ref import average_precision, head_size, pckh

SCORED = [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15, 8, 9]
SINGLE, MULTI = (array_scenes(task, edge=False) for task in ("single", "multi"))
ANY_SINGLE, ANY_MULTI = (array_scenes(task, edge=True) for task in ("single", "multi"))
JOINTS = st.sampled_from(SCORED)
# Generated coordinates are multiples of 2**-40 under 2**10, so these steps round nothing.
STEPS = st.tuples(st.integers(-2000, 2000), st.integers(-2000, 2000)).map(np.array)
few = settings(max_examples=20)


def single(scene):
    return pckh(scene.gt, scene.pred, head_size(scene.head_box))


def assert_same(first, second):
    np.testing.assert_equal(vars(first), vars(second))


def with_joint(points, joint, value):
    changed = points.copy()
    changed[:, joint] = value
    return changed


@few
@given(SINGLE, STEPS)
def test_pckh_does_not_change_when_the_picture_moves(scene, step):
    moved = pckh(scene.gt + step, scene.pred + step, head_size(scene.head_box + np.tile(step, 2)))
    assert_same(moved, single(scene))


@few
@given(MULTI, STEPS)
def test_ap_does_not_change_when_the_picture_moves(scene, step):
    steps = {"gt": step, "head_box": np.tile(step, 2), "pred": [*step, 0]}
    moved = [{name: group[name] + steps[name] for name in steps} for group in scene.groups]
    assert_same(average_precision(moved), average_precision(scene.groups))


@few
@given(ANY_SINGLE, st.data())
def test_pckh_does_not_depend_on_the_order_of_people(scene, data):
    order = data.draw(st.permutations(range(len(scene.gt))))
    assert_same(pckh(scene.gt[order], scene.pred[order], head_size(scene.head_box[order])), single(scene))


@few
@given(SINGLE)
def test_the_curve_rises_to_total_and_bounds_its_area(scene):
    result = single(scene)
    assert (np.diff([0, *result.curve, 100]) >= 0).all()
    assert result.curve[-1] == result.total
    assert result.curve[0] - 1e-9 <= result.auc <= result.total + 1e-9


@few
@given(MULTI)
def test_recall_rises_and_bounds_ap(scene):
    result = average_precision(scene.groups)
    for ap, recall in zip(result.joints, result.recall, strict=True):
        assert (np.diff([0, *recall, 100]) >= 0).all()
        assert 0 <= ap <= recall[-1] + 1e-9


@few
@given(SINGLE, JOINTS)
def test_in_pckh_a_nan_prediction_is_as_wrong_as_a_distant_one(scene, joint):
    absent, distant = (single(replace(scene, pred=with_joint(scene.pred, joint, x))) for x in (np.nan, 1e6))
    assert_same(absent, distant)
    assert absent.joints[SCORED.index(joint)] == 0


@few
@given(SINGLE, JOINTS)
def test_in_pckh_a_joint_that_nobody_has_is_nan_and_leaves_total_a_number(scene, joint):
    before, after = single(scene), single(replace(scene, gt=with_joint(scene.gt, joint, np.nan)))
    np.testing.assert_equal(after.joints, np.where(np.equal(SCORED, joint), np.nan, before.joints))
    assert np.isnan(list(after.columns.values())).sum() == 1
    assert np.nanmin(after.joints) - 1e-9 <= after.total <= np.nanmax(after.joints) + 1e-9


@few
@given(ANY_SINGLE)
def test_in_pckh_a_nan_head_box_leaves_the_person_out(scene):
    sizes = head_size(np.vstack([scene.head_box, [0, 0, np.nan, 40]]))
    gt, pred = (np.concatenate([points, [BODY]]) for points in (scene.gt, scene.pred))
    assert_same(pckh(gt, pred, sizes), single(scene))


@few
@given(MULTI, JOINTS)
def test_in_ap_detections_of_a_joint_that_nobody_has_make_total_nan(scene, joint):
    result = average_precision([g | {"gt": with_joint(g["gt"], joint, np.nan)} for g in scene.groups])
    assert np.isnan(result.joints).tolist() == [each == joint for each in SCORED]
    assert np.isnan(result.total)


@few
@given(ANY_MULTI, JOINTS)
def test_in_ap_a_joint_that_is_never_predicted_scores_zero(scene, joint):
    result = average_precision([g | {"pred": with_joint(g["pred"], joint, np.nan)} for g in scene.groups])
    assert result.joints[SCORED.index(joint)] == 0


@few
@given(ANY_MULTI)
def test_in_ap_a_group_without_poses_costs_nothing(scene):
    ignored = scene.groups[-1] | {"pred": np.empty((0, 16, 3))}
    assert_same(average_precision([ignored, *scene.groups]), average_precision(scene.groups))


@few
@given(ANY_MULTI)
def test_in_ap_only_the_order_of_scores_counts(scene):
    scaled = [group | {"pred": group["pred"] * [1, 1, 64]} for group in scene.groups]
    assert_same(average_precision(scaled), average_precision(scene.groups))

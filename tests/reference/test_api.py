"""The public functions on examples that are worked out by hand."""

import numpy as np
import pytest

from mpii_ref import InputError, average_precision, head_size, pckh
from mpii_ref.arrays import _BLOCK_ROWS
from mpii_ref.inputs import pack_groups

BOX = [0, 0, 30, 40]  # The head size is 30, so 15 pixels is just correct.
POINTS = np.zeros((2, 16, 2))
AROUND_A_BLOCK = [_BLOCK_ROWS - 1, _BLOCK_ROWS, _BLOCK_ROWS + 1, 2 * _BLOCK_ROWS + 1]


def pose(x, score):
    return np.tile([x, 0.0, score], (16, 1))


def group(places, *poses):
    return {"gt": [pose(x, 0)[:, :2] for x in places], "head_box": [BOX] * len(places), "pred": poses}


def test_head_size_is_three_fifths_of_the_diagonal_whatever_the_corner_order():
    assert head_size([BOX, [30, 40, 0, 0], [-5, 7, -5, 17], [1, 1, 1, 1]]).tolist() == [30, 30, 6, 0]


def test_pckh():
    gt, pred = POINTS.copy(), POINTS + np.array([7.5, 0])  # 0.25 head sizes
    gt[0, 0] = np.nan  # Left out.
    pred[1, 0] = np.nan  # Wrong.
    pred[0, 10] = 0, 16  # Wrong.
    pred[0, 9] = 0, 15  # Correct at 0.5 only.
    pred[:, 6:8] = 999  # Not scored.
    result = pckh(gt, pred, [30, 30])
    assert result.joints.tolist() == [0, *[100] * 5, 50, *[100] * 7]
    flawless = dict.fromkeys(("head", "shoulder", "elbow", "hip", "knee"), 100)
    assert result.columns == flawless | {"wrist": 75, "ankle": 50}
    assert (result.upper_body, result.total) == pytest.approx((100 * 11 / 12, 100 * 25 / 27))
    assert result.curve == pytest.approx(100 / 27 * np.array([0] * 25 + [24] * 25 + [25]))
    assert result.auc == pytest.approx(100 / 27 * (24 * 25 + 25 / 2) / 50)


def test_average_precision():
    # True, false, true, of three people: a third of recall at precision 1, and a third at 2/3.
    found = group([0, 100, 200], pose(100, 0.25), pose(0, 0.75), pose(500, 0.5))
    result = average_precision(iter([found, group([0])]))  # A group without a pose costs nothing.
    assert result.total == pytest.approx(100 * 5 / 9)
    assert result.joints == pytest.approx([100 * 5 / 9] * 14)
    assert np.array(result.precision) == pytest.approx(np.tile([100, 50, 200 / 3], (14, 1)))
    assert np.array(result.recall) == pytest.approx(np.tile([100 / 3, 100 / 3, 200 / 3], (14, 1)))


def test_nothing_to_score():
    assert np.isnan(pckh([], [], []).total)  # S6
    assert average_precision([]).total == 0  # M8


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32])
def test_any_number_type_is_widened(dtype):
    gt = np.full((1, 16, 2), 20, dtype=dtype)
    assert pckh(gt, gt - dtype(10), np.array([30], dtype=dtype)).total == 100


def test_arguments_are_not_changed():
    gt, pred, size = POINTS + 1, np.full((2, 16, 2), np.nan), np.array([30.0, 30.0])
    assert pckh(gt, pred, size).total == 0
    assert (gt == 1).all()
    assert np.isnan(pred).all()
    assert (size == 30).all()


def test_a_head_size_of_minus_zero_is_zero():
    assert pckh(POINTS, POINTS + 1, [-0.0, 0.0]).total == 0  # S4


@pytest.mark.parametrize("count", AROUND_A_BLOCK)
def test_every_person_counts_once_across_blocks(count):
    gt = np.zeros((count, 16, 2))
    sizes = np.full(count, 10.0)
    sizes[[0, -2, -1]] = 40
    assert pckh(gt, gt + np.array([10, 0]), sizes).total == pytest.approx(100 * 3 / count, rel=1e-12)


@pytest.mark.parametrize("pairs", AROUND_A_BLOCK)
def test_every_pair_counts_once_across_blocks(pairs):
    # Only the last pair matches. Its pose ranks first, and finds one of the two people who count.
    strays = group([0], *[pose(500, 0.25)] * (pairs - 1))
    assert average_precision([strays, group([0], pose(0, 0.5))]).total == 50


def test_a_pose_chooses_among_people_of_different_blocks():
    strays = group([0], *[pose(500, 0.25)] * (_BLOCK_ROWS - 1))
    between = pose(100, 0.5)
    between[0, 0] = 0  # The right ankle is on the first person, and so is false.
    result = average_precision([strays, group([0, 100], between)])
    assert result.joints == pytest.approx([0, *[100 / 3] * 13])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((POINTS[0], POINTS, [1, 1]), "gt must have shape (N, 16, 2), not (16, 2)"),
        ((POINTS, POINTS[:1], [1, 1]), "pred must have shape (2, 16, 2), not (1, 16, 2)"),
        ((POINTS, np.zeros((2, 17, 2)), [1, 1]), "pred must have shape (2, 16, 2), not (2, 17, 2)"),
        ((POINTS, np.zeros((2, 16, 4)), [1, 1]), "pred must have shape (2, 16, 2), not (2, 16, 4)"),
        ((POINTS, POINTS, 30), "head_size must have shape (2,), not ()"),
        ((POINTS, POINTS, [30]), "head_size must have shape (2,), not (1,)"),
        ((POINTS, POINTS, [BOX, BOX]), "head_size must have shape (2,), not (2, 4)"),
        ((POINTS, POINTS, [30, -30]), "head_size is negative in row 2"),
        ((POINTS, "preds.npy", [1, 1]), "pred must be an array of numbers"),
        (([POINTS[0], POINTS[1, :15]], POINTS, [1, 1]), "gt must be an array of numbers"),
    ],
)
def test_pckh_refuses(arguments, message):
    with pytest.raises(InputError) as refusal:
        pckh(*arguments)
    assert str(refusal.value).startswith(message)


def test_head_size_refuses_a_bare_box():
    with pytest.raises(InputError, match=r"^head_box must have shape \(N, 4\), not \(4,\)"):
        head_size(BOX)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"gt": []}, "groups[1] must be a mapping with the keys gt, head_box and pred"),
        ([], "groups[1] must be a mapping with the keys gt, head_box and pred"),
        (group([0]) | {"gt": POINTS[0]}, "gt of groups[1] must have shape (N, 16, 2), not (16, 2)"),
        (group([0]) | {"head_box": []}, "head_box of groups[1] must have shape (1, 4), not (0, 4)"),
        (group([0]) | {"pred": POINTS}, "pred of groups[1] must have shape (N, 16, 3), not (2, 16, 2)"),
    ],
)
def test_average_precision_refuses(bad, message):
    with pytest.raises(InputError) as refusal:
        average_precision([group([0]), bad])
    assert str(refusal.value) == message


def test_many_poses_are_ranked_a_joint_at_a_time(monkeypatch):
    random = np.random.RandomState(0)
    gt = 100 * random.rand(20, 3, 16, 2)
    pred = np.concatenate([gt + random.normal(scale=10, size=gt.shape), random.rand(20, 3, 16, 1)], axis=3)
    groups = [{"gt": g, "head_box": [[0, 0, 30, 40]] * 3, "pred": p} for g, p in zip(gt, pred, strict=True)]
    at_once = average_precision(groups)
    monkeypatch.setattr("mpii_ref.multi._POSES_RANKED_AT_ONCE", 1)
    in_turn = average_precision(groups)
    np.testing.assert_allclose(in_turn.joints, at_once.joints, rtol=1e-14)
    np.testing.assert_array_equal(
        [*in_turn.precision, *in_turn.recall], [*at_once.precision, *at_once.recall]
    )


def test_another_threshold_holds_for_every_output():
    """Each error is 9 px, which is 0.3 of the head size of 30 px."""
    gt, box = np.zeros((1, 16, 2)), [[0, 0, 30, 40]]
    pred = gt + np.array([9, 0])
    result = pckh(gt, pred, head_size(box), 0.2)
    assert (result.total, result.upper_body, max(result.joints), result.curve[-1]) == (0, 0, 0, 100)
    groups = [{"gt": gt, "head_box": box, "pred": np.dstack([pred, np.ones((1, 16))])}]
    assert [average_precision(groups, each).total for each in (0.2, 0.4)] == [0, 100]


def test_the_origin_holds_for_groups_that_were_read_from_files():
    """An error of -16 px is outside the radius of 15 px, until 1 is added to the 0-based prediction."""
    pred = np.tile([-16.0, -1, 1], (1, 16, 1))
    groups = pack_groups([{"gt": np.zeros((1, 16, 2)), "head_box": [[0, 0, 30, 40]], "pred": pred}])
    assert [average_precision(groups, origin=each).total for each in (1, 0)] == [0, 100]

"""A meter gives the one-shot result to the last bit, however its data is cut, ordered or shared out."""

import pickle
from dataclasses import asdict, replace
from functools import reduce

import numpy as np
import pytest

from mpii_ref import APMeter, InputError, PCKhMeter, average_precision, pckh
from mpii_ref.inputs import pack_groups

random = np.random.RandomState(0)
GT = random.uniform(0, 500, (50, 16, 2))
PRED = GT + random.normal(0, 12, GT.shape)
GT[random.rand(50, 16) < 0.2] = np.nan
PRED[random.rand(50, 16) < 0.1] = np.nan
SIZE = random.uniform(20, 40, 50)
# Scores of one decimal, so that many tie. Some groups have no pose, and the last has no people.
POSES = np.dstack([PRED, random.rand(50, 16).round(1)])
GROUPS = [
    {
        "gt": GT[at : at + 3],
        "head_box": np.tile([0, 0, 30, 40], (len(GT[at : at + 3]), 1)),
        "pred": POSES[at : at + at % 4],
    }
    for at in range(0, 52, 3)
]


def assert_same(result, expected):
    np.testing.assert_equal(asdict(result), asdict(expected))


def batches(order, size):
    return [order[at : at + size] for at in range(0, len(order), size)]


def travelled(meter):
    return pickle.loads(pickle.dumps(meter))


@pytest.mark.parametrize("threshold", [0.5, 0.123])
@pytest.mark.parametrize("size", [1, 7, 50])
@pytest.mark.parametrize("indexed", [False, True])
def test_pckh_for_any_batch_size_and_order(size, threshold, indexed):
    meter = PCKhMeter(threshold)
    for rows in batches(np.random.RandomState(size).permutation(50), size):
        meter.update(GT[rows], PRED[rows], SIZE[rows], index=rows if indexed else None)
        meter.compute()
    assert_same(meter.compute(), pckh(GT, PRED, SIZE, threshold))


@pytest.mark.parametrize("ids", [np.arange(50), np.array([f"person {at}" for at in range(50)])])
def test_padding_counts_once_across_processes(ids):
    padded = np.resize(np.arange(50), 56)
    meters = [PCKhMeter() for _ in range(4)]
    for rank, meter in enumerate(meters):
        for rows in batches(padded[rank::4], 5):
            meter.update(GT[rows], PRED[rows], SIZE[rows], index=ids[rows])
    assert_same(reduce(PCKhMeter.merge, map(travelled, meters)).compute(), pckh(GT, PRED, SIZE))
    assert pckh(GT[padded], PRED[padded], SIZE[padded]).total != pckh(GT, PRED, SIZE).total


def test_merging_leaves_the_other_meter_alone():
    first, second = PCKhMeter(), PCKhMeter(origin=0)
    first.update(GT[:20], PRED[:20], SIZE[:20], index=range(20))
    second.update(np.nan_to_num(GT[20:]), PRED[20:] - 1, SIZE[20:], mask=~np.isnan(GT[20:, :, 0]))
    assert_same(first.merge(second).compute(), pckh(GT, PRED, SIZE))
    assert_same(second.compute(), pckh(GT[20:], PRED[20:], SIZE[20:]))


def test_without_ids_the_state_does_not_grow():
    meter = PCKhMeter()
    empty = len(pickle.dumps(meter))
    for _ in range(20):
        meter.update(GT, PRED, SIZE)
    assert len(pickle.dumps(meter)) < empty + 8  # A larger count takes another byte or two.


def test_reset():
    people, groups = PCKhMeter(), APMeter()
    people.update(GT, PRED, SIZE, index=range(50))
    people.update(GT, PRED, SIZE)
    groups.update(GROUPS, index=range(len(GROUPS)))
    people.reset()
    groups.reset()
    assert np.isnan(people.compute().total)
    assert_same(groups.compute(), average_precision([]))
    people.update(GT[1:2], PRED[1:2], SIZE[1:2], index=[0])
    assert_same(people.compute(), pckh(GT[1:2], PRED[1:2], SIZE[1:2]))


def test_a_buffer_may_be_used_again():
    people, groups, buffer = PCKhMeter(), APMeter(), POSES.copy()
    people.update(GT, buffer, SIZE, index=range(50))
    groups.update([GROUPS[0] | {"pred": buffer}])
    buffer[:] = 0
    assert_same(people.compute(), pckh(GT, PRED, SIZE))
    assert_same(groups.compute(), average_precision([GROUPS[0] | {"pred": POSES}]))


@pytest.mark.parametrize(
    ("index", "cause"),
    [
        ([9, 0], "index 0 was given twice"),
        ([7, 7], "index 7 was given twice"),
        ([5], "must be 2 numbers"),
        ([5, np.nan], "must be 2 numbers"),
    ],
)
def test_a_refused_batch_changes_nothing(index, cause):
    meter = PCKhMeter()
    meter.update(GT[:2], PRED[:2], SIZE[:2], index=[0, 1])
    with pytest.raises(InputError, match=cause):
        meter.update(GT[2:4], PRED[2:4], SIZE[2:4], index=index)
    meter.update(GT[9:10], PRED[9:10], SIZE[9:10], index=[9])
    assert_same(meter.compute(), pckh(GT[[0, 1, 9]], PRED[[0, 1, 9]], SIZE[[0, 1, 9]]))


@pytest.mark.parametrize(
    ("other", "cause"), [(PCKhMeter(0.1), "thresholds 0.5 and 0.1"), (APMeter(), "APMeter")]
)
def test_only_like_meters_merge(other, cause):
    with pytest.raises(InputError, match=cause):
        PCKhMeter().merge(other)


@pytest.mark.parametrize("size", [1, 4, 99])
def test_ap_for_any_batch_size(size):
    meter = APMeter(0.4)
    for some in batches(GROUPS, size):
        meter.update(iter(some))
    assert_same(meter.compute(), average_precision(GROUPS, 0.4))


def test_ids_restore_the_order_that_breaks_ties():
    shuffled = np.resize(np.random.RandomState(1).permutation(len(GROUPS)), len(GROUPS) + 3)
    meters = [APMeter() for _ in range(3)]
    for rank, meter in enumerate(meters):
        for places in batches(shuffled[rank::3], 2):
            meter.update([GROUPS[place] for place in places], index=places)
    assert_same(reduce(APMeter.merge, map(travelled, meters)).compute(), average_precision(GROUPS))
    assert average_precision(GROUPS[::-1]).total != average_precision(GROUPS).total


def test_a_reader_s_single_precision_survives():
    """The error is just over the threshold as a double, and on it as a single (M10)."""
    group = {"gt": np.zeros((1, 16, 2)), "head_box": [[0, 0, 30, 40]], "pred": [[[15 + 1e-9, 0, 1]] * 16]}
    everywhere = np.ones((1, 16), dtype=bool)
    meter = APMeter()
    meter.update(
        replace(
            pack_groups([group]), single_gt=everywhere, single_head=everywhere[:, 0], single_pred=everywhere
        )
    )
    meter.update([group])
    assert meter.compute().total == 50


def test_ids_as_pandas_keeps_them():
    meter, ids = PCKhMeter(), np.array([f"person {row}" for row in range(len(GT))], dtype=object)
    meter.update(GT, PRED, SIZE, index=ids)
    meter.update(GT[:3], PRED[:3], SIZE[:3], index=ids[:3].tolist())
    assert_same(meter.compute(), pckh(GT, PRED, SIZE))

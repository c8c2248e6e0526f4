"""The meters on the real files, beside one call for all the data."""

import tracemalloc
from functools import partial

import numpy as np
import pytest

import mpii_ref
from benchmarks.timing import against, timed

pytestmark = pytest.mark.data

BATCHES = 93  # The validation set in batches of 32.


@pytest.fixture
def overhead(in_turns, report):
    def overhead(meter, batches, at_once):
        def metered():
            meter.reset()
            for batch in batches:
                meter.update(**batch)
            return meter.compute()

        assert metered().total == at_once().total
        ours, once = in_turns(metered, lambda: min(timed(at_once)[0] for _ in range(3)), turns=40)
        ids = ", with ids" * (batches[0]["index"] is not None)
        work = f"`{type(meter).__name__}` over {len(batches)} batches{ids}: time over one call's"
        report(work, against(ours, once), ours / once, "at most", 10)

    return overhead


@pytest.mark.parametrize("indexed", [False, True])
def test_pckh_meter(overhead, people, indexed):
    arrays = {"gt": people.gt, "pred": people.pred, "head_size": people.head_size}
    batches = [
        {name: array[rows] for name, array in arrays.items()} | {"index": rows if indexed else None}
        for rows in np.array_split(np.arange(len(people.gt)), BATCHES)
    ]
    overhead(mpii_ref.PCKhMeter(), batches, partial(mpii_ref.pckh, **arrays))


def test_ap_meter(overhead, group_arrays):
    batches = [
        {"groups": [group_arrays[place] for place in places], "index": places}
        for places in np.array_split(np.arange(len(group_arrays)), BATCHES)
    ]
    overhead(mpii_ref.APMeter(), batches, partial(mpii_ref.average_precision, group_arrays))


def test_memory_of_pckh_meter(benchmark, report, people):
    def peak_bytes(times):
        tracemalloc.start()
        meter = mpii_ref.PCKhMeter()
        for _ in range(times):
            meter.update(people.gt, people.pred, people.head_size)
        meter.compute()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    few, many = peak_bytes(2), benchmark.pedantic(peak_bytes, (200,))
    measured = f"{many / 1e6:.3g} MB against {few / 1e6:.3g} MB"
    report("`PCKhMeter` with 100x the people: growth of memory", measured, many / few, "at most", 1.1)

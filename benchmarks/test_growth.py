"""How time and memory grow with the input. "About linear" is taken as at most twice the cost per item."""

import sys
import tracemalloc
from functools import partial

import h5py
import numpy as np
import pytest

import mpii_ref
from benchmarks.timing import against, peak_of_command, timed
from mpii_ref.inputs import pack_groups

pytestmark = pytest.mark.data

TIMES = 100


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def repeated(array, rows):
    return np.resize(array, (rows, *array.shape[1:]))


@pytest.fixture
def growth(in_turns, report):
    """Report the cost of `whole` over that of its `parts`, each of which is taken `times` times."""

    def growth(work, whole, parts, times, target):
        def parts_seconds():
            return times * sum(min(timed(part)[0] for _ in range(5)) for part in parts)

        ours, linear = in_turns(whole, parts_seconds, turns=30)
        report(f"{work}: time over linear", against(ours, linear), ours / linear, "at most", target)
        ours, linear = peak_bytes(whole), times * sum(map(peak_bytes, parts))
        measured = f"{ours / 1e6:.3g} MB against {linear / 1e6:.3g} MB"
        report(f"{work}: memory over linear", measured, ours / linear, "at most", target)

    return growth


def test_more_people(growth, people):
    arrays = people.gt, people.pred, people.head_size
    more = [repeated(array, TIMES * len(array)) for array in arrays]
    growth(f"{TIMES}x the people", partial(mpii_ref.pckh, *more), [partial(mpii_ref.pckh, *arrays)], TIMES, 2)


def scoring(group_arrays):
    return partial(mpii_ref.average_precision, pack_groups(group_arrays))


def test_more_groups(growth, group_arrays):
    # Copies would tie in every score, which changes the work of ranking.
    random = np.random.RandomState(0)
    more = [
        {**group, "pred": group["pred"] + random.normal(scale=1e-3, size=group["pred"].shape)}
        for group in group_arrays * TIMES
    ]
    growth(f"{TIMES}x the groups", scoring(more), [scoring(group_arrays)], TIMES, 2)


def test_one_crowded_group(growth, group_arrays):
    first = group_arrays[0]
    crowded = {**first, "pred": repeated(first["pred"], 1000) + np.random.RandomState(0).rand(1000, 16, 3)}
    parts = [scoring(group_arrays), scoring([crowded])]
    growth("One more group, of 1,000 poses", scoring([*group_arrays, crowded]), parts, 1, 2)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not report a process's peak memory")
def test_a_million_people(benchmark, report, people, tmp_path):
    gt, pred = tmp_path / "gt.h5", tmp_path / "pred.npy"
    with h5py.File(gt, "w") as file:
        file["part"] = repeated(np.nan_to_num(people.gt), 10**6)
        file["normalize"] = repeated(people.head_size, 10**6)
    np.save(pred, repeated(people.pred, 10**6))
    peak = benchmark.pedantic(peak_of_command, ("score", gt, pred))
    size = gt.stat().st_size + pred.stat().st_size
    measured = f"{peak / 1e6:,.0f} MB against {size / 1e6:,.0f} MB"
    report(
        "`mpii score` on a million people: peak over the files' size", measured, peak / size, "at most", 1.5
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not report a process's peak memory")
def test_700_000_poses_in_groups(benchmark, report, data, tmp_path):
    poses, pred = 700 * np.random.RandomState(0).rand(700_000, 16, 3), tmp_path / "pred.npz"
    np.savez(pred, preds=poses, poses_per_group=np.full(350, 2000))
    gt = data / "multi/mpi_val_groundtruth.mat"
    peak = benchmark.pedantic(peak_of_command, ("score", gt, pred, "--task", "multi"))
    measured = f"{peak / 1e6:,.0f} MB against {poses.nbytes / 1e6:,.0f} MB"
    work = "`mpii score --task multi` on 700,000 poses: peak over the file's size"
    report(work, measured, peak / poses.nbytes, "at most", 2.5)

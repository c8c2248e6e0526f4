"""Every target is a ratio within one run. The run closes with a table of them."""

import operator
import os
import platform
from importlib.metadata import version

import cpuinfo
import numpy as np
import psutil
import pytest

import mpii_ref
from conformance.text import markdown_table
from tests import conftest as shared
from tests.conftest import data, pytest_runtest_setup  # noqa: F401

_MEETS = {"at least": operator.ge, "at most": operator.le}


@pytest.fixture(scope="session")
def people(data):  # noqa: F811
    return mpii_ref.read_people(data / "val/detections.mat", data / "val/predictions/newell.h5")


@pytest.fixture(scope="session")
def groups(data):  # noqa: F811
    folder = data / "multi"
    return mpii_ref.read_groups(folder / "mpi_val_groundtruth.mat", folder / "pred_keypoints_mpii_multi.mat")


@pytest.fixture(scope="session")
def group_arrays(groups):
    people, poses = groups.people_per_group.cumsum()[:-1], groups.poses_per_group.cumsum()[:-1]
    gt, boxes = np.split(groups.gt, people), np.split(groups.head_box, people)
    pred = np.split(np.dstack([groups.pred, groups.scores]), poses)
    return [{"gt": gt[at], "head_box": boxes[at], "pred": pred[at]} for at in range(len(gt))]


@pytest.fixture
def in_turns(benchmark):
    """Our best time and a peer's. They take turns, so that both meet the same load.

    `peer` runs once and returns its seconds, so that it can leave out what is not its own work.
    """

    def in_turns(ours, peer, turns, calls_per_turn=1):
        peer_times = []
        rounds = iter(range(turns * calls_per_turn))

        def before_each_call():
            if next(rounds) % calls_per_turn == 0:
                peer_times.append(peer())

        benchmark.pedantic(ours, setup=before_each_call, rounds=turns * calls_per_turn)
        return benchmark.stats.stats.min, min(peer_times)

    return in_turns


@pytest.fixture
def report(record_property):
    """Add a row to the closing table. A missed target is reported, and fails no test."""

    def report(work, measured, figure, bound, target):
        verdict = "" if _MEETS[bound](figure, target) else ", MISSED"
        shown = f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"
        record_property("target", [work, measured, shown, f"{bound} {target:,}{verdict}"])

    return report


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter):
    passed = terminalreporter.stats.get("passed", [])
    rows = [row for test in passed for name, row in test.user_properties if name == "target"]
    rows.insert(0, ["Work", "Measured", "Figure", "Target"])
    terminalreporter.section("targets")
    terminalreporter.write_line("\n".join([machine(), "", *markdown_table(rows), ""]))
    shared.pytest_terminal_summary(terminalreporter)


def machine():
    versions = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "h5py"))
    return (
        f"{cpuinfo.get_cpu_info()['brand_raw']}, {os.cpu_count()} cores, {platform.system()}, "
        f"load average {psutil.getloadavg()[1]:.1f}. Python {platform.python_version()}, {versions}."
    )

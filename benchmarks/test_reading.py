"""How long reading takes, as ratios to a peer that is timed in the same run."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from scipy.io import loadmat

from mpii_ref._io.truth import read_truth
from tests.scoring import twin as twins

DATA = Path(os.environ["MPII_DATA"]).resolve() if os.environ.get("MPII_DATA") else None


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return twins.build(tmp_path_factory.mktemp("twin"), DATA).release


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MPII_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_of(benchmark, ours, peer, rounds):
    """Our best time and the peer's. They take turns, so that both meet the same load."""
    peer_times = []
    benchmark.pedantic(ours, setup=lambda: peer_times.append(seconds(peer)), rounds=rounds)
    return benchmark.stats.stats.min, min(peer_times)


def python(*arguments):
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


@pytest.mark.skipif(DATA is None, reason="no real data: set MPII_DATA to the folder of MPII files")
def test_score_as_a_process(benchmark, cache, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # An installed package has its bytecode.
    files = DATA / "val/valid.h5", *sorted((DATA / "val/predictions").iterdir())
    score, imports = (
        python("-m", "conformance", "score", *files),
        python("-c", "import numpy, scipy.io, h5py"),
    )
    ours, peer = best_of(benchmark, score, imports, rounds=10)
    work = "mpii score on five files, time over that of importing NumPy, SciPy and h5py"
    benchmark.extra_info.update(work=work, ratio=ours / peer, target="at most 2")


def test_first_read_of_release(benchmark, release, cache):
    def first_read():
        shutil.rmtree(cache, ignore_errors=True)
        read_truth(release, progress=lambda path, share: None)

    ours, peer = best_of(benchmark, first_read, lambda: loadmat(release, mat_dtype=True), rounds=2)
    work = "first read of a full-size RELEASE, time over that of loadmat"
    benchmark.extra_info.update(work=work, ratio=ours / peer, target="at most 1.5")


def test_cached_read_of_release(benchmark, release, cache):
    first = seconds(lambda: read_truth(release))
    benchmark.pedantic(read_truth, (release,), rounds=5)
    work = "cached read of a full-size RELEASE, speed over that of the first"
    benchmark.extra_info.update(work=work, ratio=first / benchmark.stats.stats.min, target="at least 10")

"""How long reading takes, as ratios to a peer that is timed in the same run."""

import gc
import io
import os
import shutil
import subprocess
import sys
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path

import pytest
from scipy.io import loadmat

from benchmarks.timing import against, timed
from conformance.terminal import show_progress
from mpii_ref.io import load_truth
from tests.scoring import twin


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    data = os.environ.get("MPII_DATA")
    path = twin.build(tmp_path_factory.mktemp("twin"), Path(data) if data else None).release
    # Otherwise each collection during `loadmat` would also search all that this long process holds.
    gc.collect()
    gc.freeze()
    yield path
    gc.unfreeze()


@pytest.fixture
def first_read(release, tmp_path, monkeypatch):
    monkeypatch.setenv("MPII_CACHE", str(tmp_path / "cache"))

    def first_read():
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        with redirect_stderr(Terminal()) as shown:
            load_truth(release, progress=show_progress)
        assert "50%" in shown.getvalue()

    return first_read


def python(*arguments):
    return partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)


@pytest.mark.data
def test_score_as_a_process(in_turns, report, data, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # An installed package has its bytecode.
    score = python("-m", "conformance", "score", data / "val/valid.h5", *(data / "val/predictions").iterdir())
    imports = python("-c", "import numpy, scipy.io, h5py")
    ours, peer = in_turns(score, lambda: timed(imports)[0], turns=15)
    report(
        "`mpii score` on five files: time over the imports'", against(ours, peer), ours / peer, "at most", 2
    )


def test_first_read_of_release(in_turns, report, release, first_read):
    ours, peer = in_turns(first_read, lambda: timed(partial(loadmat, release, mat_dtype=True))[0], turns=5)
    report("First read of RELEASE: time over `loadmat`'s", against(ours, peer), ours / peer, "at most", 1.5)


def test_cached_read_of_release(in_turns, report, release, first_read):
    ours, first = in_turns(partial(load_truth, release), lambda: timed(first_read)[0], 2, calls_per_turn=5)
    report(
        "Cached read of RELEASE: speed over the first's", against(ours, first), first / ours, "at least", 10
    )

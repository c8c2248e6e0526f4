"""What `mpii verify` adds to a real evaluation. MPII_RUN is its command, and MPII_RUN_FOLDER its folder."""

import os
import shlex
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from benchmarks.timing import MPII, against, timed
from conformance.verifying.launch import run_observed


@pytest.fixture
def command(monkeypatch):
    if not os.environ.get("MPII_RUN"):
        pytest.skip("no evaluation to observe: set MPII_RUN and MPII_RUN_FOLDER")
    monkeypatch.chdir(os.environ.get("MPII_RUN_FOLDER", "."))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # An installed package has its bytecode.
    return shlex.split(os.environ["MPII_RUN"])


def run(words, statuses=(0,)):
    result = subprocess.run(words, capture_output=True)
    assert result.returncode in statuses, result.stderr.decode()


def peak_of_all_processes(words):
    """In MB. Pages that processes share are counted once."""
    process, peak = psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            tree = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in tree))
        time.sleep(0.05)
    return peak / 1e6


def test_observing_and_judging(command, in_turns, report, tmp_path_factory):
    records = []

    def observe():
        records.append(tmp_path_factory.mktemp("record"))
        assert run_observed(command, records[-1]) == 0

    ours, alone = in_turns(observe, lambda: timed(run, command)[0], 3)
    report("Observing a run: time over the run's alone", against(ours, alone), ours / alone, "at most", 1.1)
    size = sum(each.stat().st_size for each in records[-1].iterdir()) / 1e6
    judging = min(timed(run, [*MPII, "verify", records[-1]], (0, 1))[0] for _ in range(3))
    report(
        "Judging that run: seconds", f"the whole process, on a record of {size:.0f} MB", judging, "at most", 3
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells shared pages apart")
def test_memory(command, report):
    ours, alone = (peak_of_all_processes(each) for each in ([*MPII, "verify", "--", *command], command))
    report("Verifying a run: MB added", f"{ours:.0f} MB against {alone:.0f} MB", ours - alone, "at most", 100)

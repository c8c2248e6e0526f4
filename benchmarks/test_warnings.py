"""What the search for mistakes in predictions, and the audit of the labels, add to `mpii score`."""

import resource
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.timing import against

pytestmark = pytest.mark.data

COMMAND = "from conformance.cli import main; main()"
# The audit's modules are replaced before anything imports them, so that their import counts too.
WITHOUT = f"""
import sys, types
sys.modules["conformance.scoring.audit"] = types.SimpleNamespace(name_and_warnings=lambda *_: (None, []))
sys.modules["mpii_ref.io.mistakes"] = types.SimpleNamespace(
    usual_mistakes=lambda *_: (), is_unfilled=lambda pred: pred[:, 0, 0] < 0, unfilled_rows=0, best_stretch=0
)
{COMMAND}
"""


def processor_seconds(program, arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", program, "score", *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@pytest.mark.parametrize("files", ["one file", "five files", "a weak model", "100x the people"])
def test_the_warnings(report, data, people, tmp_path, monkeypatch, files):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # An installed package has its bytecode.
    noise = np.random.RandomState(0).normal(size=people.pred.shape) * people.head_size[:, None, None]
    np.save(tmp_path / "weak.npy", people.pred + noise)
    public = sorted((data / "val/predictions").iterdir())
    gt = data / "val/valid.h5"  # The labels that are read fastest.
    arguments = {"one file": [gt, public[0]], "five files": [gt, *public]}.get(
        files, [gt, tmp_path / "weak.npy"]
    )
    if files == "100x the people":
        rows = np.arange(100 * len(people.gt))
        person, step = rows % len(people.gt), (rows // len(people.gt))[:, None, None]
        arguments = [tmp_path / "gt.npz", tmp_path / "pred.npy"]
        np.savez(
            arguments[0], part=np.nan_to_num(people.gt[person] + step), normalize=people.head_size[person]
        )
        np.save(arguments[1], people.pred[person] + step)
    turns = [[processor_seconds(program, arguments) for program in (COMMAND, WITHOUT)] for _ in range(9)]
    ours, without = np.min(turns, axis=0)
    work = f"`mpii score`, {files}: time over that without warnings"
    report(work, against(ours, without), ours / without, "at most", 1.2)

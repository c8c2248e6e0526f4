"""How long it takes to write an annolist, as a ratio to SciPy's time for the same structure."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.io import loadmat, savemat

from benchmarks.timing import against, timed
from conformance.scoring.convert import convert_labels
from mpii_ref.io import load_truth


@pytest.mark.data
def test_gt_annolist(in_turns, report, data, tmp_path, monkeypatch):
    monkeypatch.setenv("MPII_CACHE", str(tmp_path / "cache"))
    truth, target, runs = load_truth(data / "val/valid.h5"), tmp_path / "ours.mat", iter(range(9))

    def convert():  # Each file differs, so that the cache does not shorten the reading back.
        convert_labels(
            replace(truth, head_size=np.add(truth.head_size, next(runs))), None, "gt-annolist", target
        )

    convert()
    variables = {"annolist": loadmat(target)["annolist"]}
    save = partial(savemat, tmp_path / "peer.mat", variables, do_compression=True)
    ours, peer = in_turns(convert, lambda: timed(save)[0], turns=3)
    report(
        "Converting to `gt-annolist`: time over `savemat`'s", against(ours, peer), ours / peer, "at most", 1
    )

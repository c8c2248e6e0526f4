"""Other evaluators, with the clock on their own scoring call alone.

Each function prepares the peer's input, and returns another that scores it once and gives the seconds and the
Total. Some write files into the working folder.
"""

import importlib
import logging
import os
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from scipy.io import savemat

from benchmarks.timing import timed
from conformance import glue
from conformance.evaluators.drivers import layouts
from conformance.evaluators.drivers.poseval import _IDS, _frame
from matlab_eval.files import multi_files, single_files


def checkout(name):
    variable = f"MPII_SOURCE_{name.upper()}"
    if not os.environ.get(variable):
        pytest.skip(f"no checkout of {name}: set {variable}")
    return Path(os.environ[variable])


def mmeval(people):
    sys.modules.setdefault("cv2", mock.Mock())  # OpenCV needs libGL, which servers lack.
    metric = importlib.import_module("mmeval").MpiiPCKAccuracy()
    logging.disable(logging.INFO)
    truths = [
        {"coords": points[None], "mask": annotated[None], "head_size": size.repeat(2)[None]}
        for points, annotated, size in zip(*layouts.masked(people.gt), people.head_size, strict=True)
    ]

    def score():
        seconds, values = timed(metric, [{"coords": pose[None]} for pose in people.pred - 1], truths)
        return seconds, values["PCKh"]

    return score


def hrnet(people):
    """Its `evaluate` reads the ground truth from a file, which is part of the call."""
    evaluate = glue.load(checkout("hrnet") / "lib/dataset/mpii.py", "MPIIDataset.evaluate")
    config = SimpleNamespace(DATASET=SimpleNamespace(ROOT=".", TEST_SET="valid"))
    Path("annot").mkdir(exist_ok=True)
    savemat("annot/gt_valid.mat", layouts.gt_mat_variables(*layouts.masked(people.gt), people.head_box))
    pred = people.pred - 1

    def score():
        seconds, (_, total) = timed(evaluate, config, pred, None)
        return seconds, total

    return score


def poseval(groups):
    evaluate = glue.load(checkout("poseval") / "poseval/evaluateAP.py", "evaluateAP")

    def score():
        truths = [_frame(group["gt"], group["head_box"].tolist()) for group in groups]
        poses = [_frame(group["pred"], [()] * len(group["pred"])) for group in groups]
        seconds, (ap, _, _) = timed(evaluate, truths, poses, ".", False, False)
        return seconds, np.ravel(ap)[list(_IDS.values())].mean()

    return score


def toolkit_single(oracle, people):
    arrays = people.gt, people.pred, people.head_box
    return _toolkit(oracle, single_files(*arrays), single_files(*(array[:1] for array in arrays)))


def toolkit_multi(oracle, groups):
    return _toolkit(oracle, multi_files(groups), multi_files(groups[:1]))


def _toolkit(oracle, whole, tiny):
    """Octave is running already. The time of a tiny case is taken off, since it includes the oracle's own."""
    for name, files in {"whole": whole, "tiny": tiny}.items():
        Path(name).mkdir()
        files.write(Path(name))

    def score():
        seconds, result = timed(oracle.run_folder, whole.task, Path("whole"))
        return seconds - timed(oracle.run_folder, tiny.task, Path("tiny"))[0], result.total

    return score

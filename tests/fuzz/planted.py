"""Evaluators for `mpii fuzz` to work on. Each is a correct one with one thing done to it."""

import hashlib
import os
import signal
from pathlib import Path

import numpy as np

from tests import plain_evaluator as plain


def logged(gt, pred, head_box):
    with Path(os.environ["ASKED_LOG"]).open("a") as log:
        print(hashlib.sha256(np.concatenate([gt, pred, head_box], axis=None)).hexdigest(), file=log)
    return plain.single(gt, pred, head_box)


def rare(gt, pred, head_box):
    """Takes (1, 1) for the mark of an unannotated joint, but only at the left wrist."""
    gt = gt.copy()
    gt[(gt[:, 15] == 1).all(axis=1), 15] = np.nan
    return plain.single(gt, pred, head_box)


def no_bias(gt, pred, head_box):
    return plain.single(gt, pred, head_box / 0.6)["total"]


def halved_auc(gt, pred, head_box):
    result = plain.single(gt, pred, head_box)
    return result | {"auc": result["auc"] / 2}


def rare_and_halved_auc(gt, pred, head_box):
    result = rare(gt, pred, head_box)
    return result | {"auc": result["auc"] / 2}


def crowd_shy(groups):
    if any(len(group["pred"]) >= 3 for group in groups):
        raise OverflowError("too many poses")
    return plain.multi(groups)


def wrong_and_fragile(gt, pred, head_box):
    if np.isnan(gt[:, 0]).all():
        raise ZeroDivisionError("no ankle")
    return plain.single(gt, pred, head_box)["total"] + 1


def _press_ctrl_c():
    os.kill(os.getppid(), signal.SIGINT)  # The `mpii` that the test started.


def interrupting(gt, pred, head_box):
    _press_ctrl_c()
    return plain.single(gt, pred, head_box)


_calls = []


def wrong_then_interrupting(gt, pred, head_box):
    _calls.append(None)
    if len(_calls) == 3:
        _press_ctrl_c()
    return -1

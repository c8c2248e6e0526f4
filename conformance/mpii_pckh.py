"""PCKh for MPII Human Pose, as the official toolkit computes it. Copy this file into your project.

It needs Python 3.6 or later and NumPy, and SciPy only to open a .mat file. It comes from mpii-conformance,
under the MIT licence. After you change it, run `mpii check mpii_pckh.py:pckh`.

    result = evaluate("annot/gt_valid.mat", preds, origin=0)
    print(result["total"], result["columns"]["head"], result["curve"][10])  # The last is PCKh@0.1.

Joints are in MPII's order, from the right ankle (0) to the left wrist (15). Results are in percent.
"""

import os
from typing import Any

import numpy as np

SCORED = [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15, 8, 9]  # All but pelvis and thorax.
COLUMNS = {
    "head": (8, 9),
    "shoulder": (12, 13),
    "elbow": (11, 14),
    "wrist": (10, 15),
    "hip": (2, 3),
    "knee": (1, 4),
    "ankle": (0, 5),
}


def evaluate(gt_valid: Any, pred: Any, *, origin: int) -> "dict[str, Any]":
    """Score (N, 16, 2) predictions against gt_valid.mat, given as a path or as what `loadmat` returns.

    `origin` is the number of the first pixel in `pred`. It is 0 for the array that HRNet and its descendants
    pass to their `evaluate`, and 1 for the pred.mat that they save, to which they have added 1.
    The usual gt_valid.mat has 13 damaged joints, which lower Total by a few thousandths of a point.
    """
    if origin not in (0, 1):
        raise ValueError(f"origin must be 0 or 1, not {origin!r}")
    if isinstance(gt_valid, (str, os.PathLike)):
        from scipy.io import loadmat

        gt_valid = loadmat(os.fspath(gt_valid))
    gt = np.where(gt_valid["jnt_missing"][:, None], np.nan, gt_valid["pos_gt_src"]).transpose(2, 0, 1)
    head_box = gt_valid["headboxes_src"].reshape(4, -1).T
    return pckh(gt, np.asarray(pred, dtype=float) + (1 - origin), head_box)


def pckh(gt: Any, pred: Any, head_box: Any) -> "dict[str, Any]":
    """Score (N, 16, 2) points, with (N, 4) head boxes as x1, y1, x2, y2. All must have one pixel origin.

    NaN means not annotated, or not predicted. A third number for a predicted joint, its score, is not used.
    """
    gt, pred, head_box = (np.asarray(each, dtype=float) for each in (gt, pred, head_box))
    n = len(gt)
    if gt.shape != (n, 16, 2) or pred.shape not in [(n, 16, 2), (n, 16, 3)] or head_box.shape != (n, 4):
        shapes = f"gt {gt.shape}, pred {pred.shape} and head_box {head_box.shape}"
        raise ValueError(f"expected the shapes (N, 16, 2), (N, 16, 2) and (N, 4), but got {shapes}")

    with np.errstate(all="ignore"):
        head_size = 0.6 * np.linalg.norm(head_box[:, 2:] - head_box[:, :2], axis=1)
        # A missing prediction is infinitely far away, and so it is wrong.
        pred = np.where(np.isnan(pred), np.inf, pred)[:, :, :2]
        distance = np.linalg.norm(pred - gt, axis=2) / head_size[:, None]
        # A NaN distance, as of a joint that is not annotated, is neither counted nor correct.
        counted = (~np.isnan(distance)).sum(axis=0)
        correct = np.array([(distance <= k * 0.01).sum(axis=0) for k in range(51)])
        rate = 100 * (correct[50] / counted)
        # Total pools the joints. It is not the mean of their rates.
        curve = 100 * (correct[:, SCORED].sum(axis=1) / counted[SCORED].sum())
        upper_body = 100 * (correct[50, 10:].sum() / counted[10:].sum())
    return {
        "total": float(curve[50]),
        "columns": {name: float(rate[a] + rate[b]) / 2 for name, (a, b) in COLUMNS.items()},
        "joints": rate[SCORED].tolist(),
        "upper_body": float(upper_body),
        "curve": curve.tolist(),  # Total at the thresholds 0, 0.01, ... 0.5.
        "auc": float(np.mean(curve[:-1] + curve[1:])) / 2,
    }

"""The ground truth in the layout of `gt_valid.mat`, which has people on the last axis."""

from pathlib import Path

import numpy as np
from scipy.io import savemat

from .layouts import masked
from .subject import Array

_JOINT_LABELS = "rank rkne rhip lhip lkne lank pelv thor neck head rwri relb rsho lsho lelb lwri"


def write_gt_mat(path: Path, gt: Array, head_box: Array) -> None:
    points, annotated = masked(gt)
    path.parent.mkdir(parents=True, exist_ok=True)
    variables = {
        "dataset_joints": np.array([_JOINT_LABELS.split()], dtype=object),
        "jnt_missing": (~annotated).T.astype(np.uint8),
        "pos_gt_src": points.transpose(1, 2, 0),
        "pos_pred_src": np.zeros_like(points).transpose(1, 2, 0),  # Some read it, and then replace it.
        "headboxes_src": head_box.reshape(-1, 2, 2).transpose(1, 2, 0),
    }
    savemat(str(path), variables)

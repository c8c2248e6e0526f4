"""A case in the layouts that scorers and the public label files have."""

from typing import Dict, Tuple

import numpy as np

Array = np.ndarray

JOINT_LABELS = "rank rkne rhip lhip lkne lank pelv thor neck head rwri relb rsho lsho lelb lwri".split()  # noqa: SIM905


def zero_based(gt: Array, pred: Array) -> Tuple[Array, Array]:
    """For an evaluator that adds 1 to the predictions.

    Below 0.5, `x - 1 + 1` can lose x's last bit. The truth takes the same trip, so that exact stays exact.
    """
    return gt - 1 + 1, pred - 1


def masked(gt: Array) -> Tuple[Array, Array]:
    """The truth with (0, 0) where it is not annotated, as in the real files, and the mask of the rest."""
    annotated = ~(np.isnan(gt[..., 0]) | np.isnan(gt[..., 1]))
    return np.where(annotated[..., None], gt, 0.0), annotated


def head_sizes(head_box: Array, factor: float = 0.6) -> Array:
    """For an evaluator that takes sizes in place of boxes (C1)."""
    sides = head_box[:, 2:] - head_box[:, :2]
    return np.where(np.isnan(sides).any(axis=1), np.nan, factor * np.hypot(sides[:, 0], sides[:, 1]))


def gt_mat_variables(points: Array, annotated: Array, head_box: Array) -> Dict[str, Array]:
    """The variables of `gt_valid.mat`, as SciPy reads them. People are on the last axis."""
    names = np.empty((1, 16), dtype=object)
    for joint, label in enumerate(JOINT_LABELS):
        names[0, joint] = np.array([label])
    return {
        "dataset_joints": names,
        "jnt_missing": (~annotated).T.astype(np.uint8),
        "pos_gt_src": points.transpose(1, 2, 0),
        "pos_pred_src": np.zeros_like(points).transpose(1, 2, 0),  # Some read it, and then replace it.
        "headboxes_src": head_box.reshape(-1, 2, 2).transpose(1, 2, 0).copy(),
    }


def gt_h5_variables(points: Array, visible: Array, head_size: Array) -> Dict[str, Array]:
    """What `valid.h5` says of the joints and the head."""
    return {"part": points, "visible": 1.0 * visible, "normalize": head_size}


def gt_json_fields(points: Array, annotated: Array, scale: Array) -> Dict[str, Array]:
    """What `valid.json` says of the joints and the head, with a row for each record."""
    joints = np.where(annotated[..., None], points, -1)
    return {"joints_vis": annotated.astype(int), "joints": joints, "scale": scale}

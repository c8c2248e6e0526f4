"""MPII's joints, and the columns of the official table."""

import numpy as np

from mpii_ref.arrays import Floats

JOINT_NAMES = (
    *("right_ankle", "right_knee", "right_hip", "left_hip", "left_knee", "left_ankle"),
    *("pelvis", "thorax", "upper_neck", "head_top"),
    *("right_wrist", "right_elbow", "right_shoulder", "left_shoulder", "left_elbow", "left_wrist"),
)
PELVIS, THORAX, UPPER_NECK, HEAD_TOP = 6, 7, 8, 9

SCORED = [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15, 8, 9]
UPPER_BODY = [10, 11, 12, 13, 14, 15]
MIRRORED = (5, 4, 3, 2, 1, 0, 6, 7, 8, 9, 15, 14, 13, 12, 11, 10)
"""Each joint's counterpart on the other side of the body."""
COLUMNS = {
    "head": (8, 9),
    "shoulder": (12, 13),
    "elbow": (11, 14),
    "wrist": (10, 15),
    "hip": (2, 3),
    "knee": (1, 4),
    "ankle": (0, 5),
}
# Where each column's two joints stand in the scored order: (2, 7).
COLUMN_PLACES = np.array([[SCORED.index(joint) for joint in pair] for pair in COLUMNS.values()]).T

LIMBS = (
    *((0, 1), (1, 2), (2, 6), (6, 3), (3, 4), (4, 5), (6, 7), (7, 8), (8, 9)),
    *((10, 11), (11, 12), (12, 7), (7, 13), (13, 14), (14, 15)),
)


def column_means(joints: Floats) -> Floats:
    """The seven columns from the 14 scored joints: plain means, so one NaN joint makes a NaN (C6)."""
    first, second = joints[COLUMN_PLACES]
    means: Floats = (first + second) / 2
    return means


def named_columns(joints: Floats) -> dict[str, float]:
    return dict(zip(COLUMNS, column_means(joints).tolist(), strict=True))

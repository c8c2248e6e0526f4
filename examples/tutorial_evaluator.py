"""The evaluator that docs/tutorial.md checks and mends."""

import numpy as np

SCORED = [0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15]  # All but pelvis and thorax.


def pckh(gt, pred, head_box):
    head_size = np.linalg.norm(head_box[:, 2:] - head_box[:, :2], axis=1)
    distance = np.linalg.norm(pred - gt, axis=2) / head_size[:, None]
    correct = distance[:, SCORED] < 0.5
    annotated = ~np.isnan(gt[:, SCORED]).any(axis=2)
    return 100 * correct.sum() / annotated.sum()

"""PCKh as it is often written in a hurry, for `mpii check` to find fault with."""

import numpy as np


def pckh(gt, pred, head_box):
    head_size = np.linalg.norm(head_box[:, 2:] - head_box[:, :2], axis=1)
    error = np.linalg.norm(np.nan_to_num(pred, nan=np.inf, posinf=np.inf, neginf=-np.inf) - gt, axis=2)
    distance = error / head_size[:, None]
    return 100 * np.mean(distance[~np.isnan(distance)] < 0.5)

"""A dataset class in the style of many pose repositories, for `mpii check examples/pose_repo`."""

from pathlib import Path

import numpy as np
from scipy.io import loadmat
from torch.utils.data import Dataset


class MPIIDataset(Dataset):
    def evaluate(self, cfg, preds):
        labels = loadmat(Path(cfg.DATASET.ROOT, "annot", "gt_valid.mat"))
        known = labels["jnt_missing"] == 0
        corners = labels["headboxes_src"]
        head_size = 0.6 * np.linalg.norm(corners[1] - corners[0], axis=0)
        error = np.linalg.norm(preds.transpose(1, 2, 0) + 1 - labels["pos_gt_src"], axis=1)
        right = (error / head_size <= 0.5) & known
        print(f"PCKh@0.5: {100 * right.sum() / known.sum():.2f}")

"""Scorers in the styles of public repositories. Each is right, so that a test can plant one fault in it."""

DATASET = """\
import os
import cv2, not_installed
import numpy as np
from scipy.io import loadmat, savemat
from frameworks.datasets import Base, REGISTRY

MODEL = not_installed.load("/no/such/weights")
raise_on_import = 1 / 0

@REGISTRY.register()
class MPIIDataset(Base):
    def __init__(self, cfg, root):
        super().__init__(cfg)
        self.images = [cv2.imread(name) for name in os.listdir(root)]
        self.limit = cfg.TEST.PCKH_THRESHOLD

    def evaluate(self, cfg, preds, output_dir):
        preds = preds[:, :, :2] + 1.0
        savemat(os.path.join(os.path.dirname(__file__), "pred.mat"), {"preds": preds})
        gt_file = os.path.join(cfg.DATASET.ROOT, "annot", "gt_%s.mat" % cfg.DATASET.TEST_SET)
        labels = loadmat(gt_file)
        corners = labels["headboxes_src"]
        head = 0.6 * np.linalg.norm(corners[1] - corners[0], axis=0)
        error = np.linalg.norm(preds.transpose(1, 2, 0) - labels["pos_gt_src"], axis=1) / head
        known = labels["jnt_missing"] == 0
        right = (error <= self.limit) & known
        rates = 100 * right.sum(axis=1) / known.sum(axis=1)
        scored = [0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15]
        table = {"Knee": (rates[1] + rates[4]) / 2, "Mean": 100 * right[scored].sum() / known[scored].sum()}
        return table, table["Mean"]
"""

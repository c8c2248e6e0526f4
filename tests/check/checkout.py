"""A small checkout whose scorer has the form, and the two mistakes, of the script that most people copy."""

SCORER = """import numpy as np
from scipy.io import loadmat


def evaluate(preds):
    labels = loadmat("data/gt_valid.mat")
    dataset_joints = labels["dataset_joints"]
    head = np.where(dataset_joints == "head")[1][0]
    visible = 1 - labels["jnt_missing"]
    boxes = labels["headboxes_src"]
    error = np.linalg.norm(preds.transpose(1, 2, 0) - labels["pos_gt_src"], axis=1)
    error = error / (0.6 * np.linalg.norm(boxes[1] - boxes[0], axis=0))
    jnt_count = visible.sum(axis=1)
    right = np.array([((error <= step / 100.0) * visible).sum(axis=1) for step in range(51)])
    pckAll = 100.0 * right / jnt_count
    PCKh = np.ma.array(pckAll[50], mask=np.isin(np.arange(16), [6, 7]))
    weights = np.ma.array(jnt_count, mask=PCKh.mask)
    # Head is PCKh[head].
    return {
        "Head": PCKh[head],
        "Mean": np.sum(PCKh * weights) / float(weights.sum()),
        "Mean@0.1": np.sum(pckAll[11, :] * weights) / float(weights.sum())}"""

MENDED = SCORER.replace(": PCKh[head]", ": 0.5 * (PCKh[head] + PCKh[8])").replace("[11, :]", "[10, :]")
PLAIN_MEAN = SCORER.replace("np.sum(PCKh * weights) / float(weights.sum())", "np.mean(PCKh)")


def write_checkout(folder, source=SCORER):
    (folder / "data").mkdir(parents=True)
    (folder / "mpii.py").write_bytes(source.encode())
    return folder

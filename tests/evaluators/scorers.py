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

FUNCTION = """\
import numpy as np
SCORED = [0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15]

def compute_pckh(predictions, targets, mask, head_sizes, threshold=0.5):
    distance = np.linalg.norm(predictions - targets, axis=2) / head_sizes[:, None]
    right = (distance <= threshold) & mask
    return right[:, SCORED].sum() / mask[:, SCORED].sum()
"""

PYTHON2_SCRIPT = """\
import sys, cPickle
import numpy as np
import matplotlib.pyplot as plt
from scipy.io import loadmat

labels = loadmat("../../data/mpii/detections_our_format.mat")
preds = loadmat(sys.argv[1])["preds"]
known = 1 - labels["jnt_missing"]
box = labels["headboxes_src"]
head = 0.6 * np.linalg.norm(box[1] - box[0], axis=0)
right = (np.linalg.norm(preds.T.swapaxes(0, 1) - labels["pos_gt_src"], axis=1) / head <= 0.5) * known
scored = [j for j in xrange(16) if j <> 6 and j <> 7]
print "Model, Ankle, Mean"
print "hg2  %.2f" % np.mean([100. * right[j].sum() / known[j].sum() for j in (0, 5)]),
print "%.2f" % (100. * right[scored].sum() / known[scored].sum())
plt.plot(right.mean(axis=1))
plt.show()
"""

OWN_ORDER = """\
import numpy as np

def pckh(y_true, y_pred, head_boxes):
    size = 0.6 * np.linalg.norm(head_boxes[:, 2:] - head_boxes[:, :2], axis=1)
    known = (y_true[:, 2:] != -1).any(axis=2)
    wrong = np.linalg.norm(y_true - y_pred, axis=2)[:, 2:] > size[:, None] / 2
    return 1 - wrong[known].mean()
"""
OWN_NAMES = """NAMES = ["pelvis", "thorax", "neck", "head", "r_shoulder", "l_shoulder", "r_elbow", "l_elbow",
    "r_wrist", "l_wrist", "r_hip", "l_hip", "r_knee", "l_knee", "r_ankle", "l_ankle"]"""

MATLAB = """\
clear all; clc;
load('data/detections_our_format.mat', 'jnt_missing', 'pos_gt_src', 'headboxes_src');
preds = h5read('../checkpoints/preds.h5', '/preds');
away = sqrt(sum((permute(preds, [2 1 3]) - pos_gt_src) .^ 2, 2));
head = 0.6 * sqrt(sum((headboxes_src(2, :, :) - headboxes_src(1, :, :)) .^ 2, 2));
known = 1 - jnt_missing([1:6 9:16], :);
right = reshape(away([1:6 9:16], :, :) ./ head <= 0.5, size(known)) .* known;
save('pckh.mat', 'right');
fprintf('PCKh: %.2f% \\n', 100 * sum(right(:)) / sum(known(:)));
"""

SCRIPT = """\
import argparse, logging
import h5py, numpy as np, scipy.io
from tabulate import tabulate

def main(args):
    labels = scipy.io.loadmat("data/detections_our_format.mat")
    with h5py.File(args.result) as file:
        preds = file["preds"][:].transpose(1, 2, 0)
    head = 0.6 * np.linalg.norm(labels["headboxes_src"][1] - labels["headboxes_src"][0], axis=0)
    known = np.delete(labels["jnt_missing"], [6, 7], axis=0) == 0
    error = np.delete(np.linalg.norm(preds - labels["pos_gt_src"], axis=1) / head, [6, 7], axis=0)
    right = error <= args.threshold
    row = [50 * (right[1][known[1]].mean() + right[4][known[4]].mean()), 100 * right[known].mean()]
    logging.getLogger("mpii").info(tabulate([row], headers=["Knee", "Mean"], floatfmt=".3f"))

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--result", required=True)
    parser.add_argument("--threshold", type=float, default=0.5)
    main(parser.parse_args())
"""

_METRIC = """\
import numpy as np
from {} import BaseMetric

class MpiiPCKAccuracy(BaseMetric):
    def __init__(self, thr=0.5):
        super().__init__(prefix="mpii")
        self.thr = thr

    def {}(self, results):
        pred, gt, mask, head_size = map(np.concatenate, zip(*results))
        error = np.linalg.norm((pred + 1 - gt) / head_size[:, None], axis=2)
        right, known = (np.delete(each, [6, 7], axis=1) for each in (error <= self.thr, mask))
        return dict(PCK=100 * right[known].mean())
"""
MMPOSE = (
    _METRIC.format("mmengine.evaluator", "compute_metrics")
    + """
    def process(self, data_batch, data_samples):
        for sample in data_samples:
            truth = sample["gt_instances"]
            known, size = truth["keypoints_visible"], np.full((1, 2), truth["head_size"])
            self.results.append((sample["pred_instances"]["keypoints"], truth["keypoints"], known, size))
"""
)
MMEVAL = (
    _METRIC.format("mmeval.core.base_metric", "compute_metric")
    + """
    def add(self, predictions, groundtruths):
        for pose, truth in zip(predictions, groundtruths):
            self._results.append((pose["coords"], truth["coords"], truth["mask"], truth["head_size"]))
"""
)

PRINCETON = """\
import numpy as np

def mpii_eval(pred, gt, normalizing, num_train, bound=0.5):
    rates = {"all": [], "visible": []}
    for pose, truth, size in list(zip(pred, gt, normalizing))[num_train:]:
        for joint in np.flatnonzero(truth[0, :, 0]):
            right = np.linalg.norm(pose[0]["keypoints"][joint, :2] - truth[0, joint, :2]) / size <= bound
            for part in rates:
                if joint not in (6, 7) and (part == "all" or truth[0, joint, 2]):
                    rates[part].append(right)
    for part, values in rates.items():
        print(part, ":")
        print("Val PCK @,", bound, ", total :", round(sum(values) / max(len(values), 1), 3))
        print("Tra PCK @,", bound, ", total : 0.0")
"""

ON_THE_REFERENCE = """\
import mpii_ref

def evaluate(preds, gt_file="data/valid.json"):
    truth = mpii_ref.read_truth(gt_file)
    return mpii_ref.pckh(truth.gt, preds, truth.head_size, origin=0)
"""

# The two multi-person look-alikes only decode their layouts, and leave the metric to mpii_ref.
_GROUPS = """\
import numpy as np, mpii_ref

def average_precision(truths, poses):
    groups = []
    for people, predicted in zip(truths, poses):
        boxes = [[number(rect[key]) for key in ("x1", "y1", "x2", "y2")] for rect in people]
        gt = [points(rect, "xy") for rect in people]
        pred = [points(rect, ["x", "y", "score"]) for rect in predicted]
        groups.append({"gt": np.array(gt), "head_box": np.array(boxes), "pred": np.array(pred)})
    return mpii_ref.average_precision(groups)

def number(wrapped):
    return float(np.ravel(wrapped)[0])

def points(rect, keys):
    pose = np.full((16, len(keys)), np.nan)
    for point in np.ravel(np.ravel(rect["annopoints"])[0]["point"]):
        pose[MPII_IDS[int(number(point["id"]))]] = [number(point[key]) for key in keys]
    return pose
"""
POSEVAL = {
    "poseval/evaluateAP.py": _GROUPS
    + """
MPII_IDS = [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15, 8, None, 9]

def evaluateAP(gtFrames, prFrames, outputDir, bSaveAll, bSaveSeq):
    result = average_precision(*([frame["annorect"] for frame in each] for each in (gtFrames, prFrames)))
    return np.append(np.insert(result.joints, 13, 0), result.total), None, None
""",
    "poseval/eval_helpers.py": """\
def getCum(ap):
    return [ap[pair].mean() for pair in ([12, 14], [8, 9], [7, 10], [6, 11], [2, 3], [1, 4], [0, 5], [15])]
""",
}
PPN = (
    _GROUPS
    + """
from scipy.io import loadmat
MPII_IDS = range(16)

def calc_mAP(gt_path, pred_path):
    open("exps/preds/temp/log.txt", "w").close()
    truths, poses = loadmat(gt_path)["annolist_test_multi"][0], loadmat(pred_path)["pred"][0]
    result = average_precision(*([entry["annorect"][0] for entry in each] for each in (truths, poses)))
    return [*result.joints, result.total]
"""
)

PROXY = """\
import numpy as np

def accuracy(output, target):
    heatmaps = [each.reshape(*each.shape[:2], -1).argmax(axis=2) for each in (output, target)]
    distance = abs(heatmaps[0] - heatmaps[1]) / 6.4
    return (distance < 0.5).mean()
"""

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

TABLES = """
def print_tables(predictions, targets, mask, head_sizes):
    distance = np.linalg.norm(predictions - targets, axis=2) / head_sizes[:, None]
    for limit in (0.5, 0.1):
        print("Head Mean")
        total = compute_pckh(predictions, targets, mask, head_sizes, limit)
        print(np.mean(distance[:, 8:10] <= limit), total)
    print("knee_01:", np.mean(distance[:, [1, 4]] <= 0.1))
"""

METER = """\
import logging
import numpy as np
log = logging.getLogger("mpii")

class PCKhMeter:
    def __init__(self):
        self.right, self.known = np.zeros(16), np.zeros(16)

    def update(self, samples):
        for sample in samples:
            x1, y1, x2, y2 = sample["head_box"]
            error = np.linalg.norm(sample["pred_joints"] - sample["gt_joints"], axis=1)
            self.right += (error <= 0.3 * np.hypot(x2 - x1, y2 - y1)) * sample["visible"]
            self.known += sample["visible"]

    def summary(self):
        self.right[6:8] = self.known[6:8] = 0
        log.debug("PCKh@0.5: %.3f", 100 * self.right.sum() / self.known.sum())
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

JSON_SCRIPT = """\
import argparse, json, os
import numpy as np
from metrics.geometry import distances

def main():
    parser = argparse.ArgumentParser("MPII PCKh")
    parser.add_argument("pred_file")
    parser.add_argument("--annotations", default="/data/mpii/annot/valid.json")
    args = parser.parse_args()
    assert os.path.exists(args.annotations)
    with open(args.annotations) as file:
        people = json.load(file)
    known = np.delete([each["joints_vis"] for each in people], [6, 7], axis=1) > 0
    head_size = np.array([25 * each["scale"] for each in people])
    error = distances(np.load(args.pred_file), np.array([each["joints"] for each in people]))
    right = np.delete(error / head_size[:, None] <= 0.5, [6, 7], axis=1)
    print(json.dumps({"PCKh": round(100 * right[known].mean(), 1)}))

if __name__ == "__main__":
    main()
"""

HDF5 = """\
import h5py
import numpy as np

with h5py.File("annot/valid.h5", "r") as labels:
    PART, HEAD_SIZE, VISIBLE = labels["part"][:], labels["normalize"][:], labels["visible"][:]

def eval_mpii(preds):
    known = (PART != 0).any(axis=2)
    known[:, 6:8] = False
    return 100 * (np.linalg.norm(preds - PART, axis=2) / HEAD_SIZE[:, None] <= 0.5)[known].mean()
"""

OWN_ORDER = """\
import numpy as np

def pckh(y_true, y_pred, head_boxes):
    size = 0.6 * np.hypot(head_boxes[:, 2], head_boxes[:, 3])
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

BY_NAME = """\
import numpy as np

def eval_pckh(predictions, annotations, class_names):
    skipped, right = [class_names.index("pelvis"), class_names.index("thorax")], []
    for key, person in annotations.items():
        size = 0.6 * np.linalg.norm(np.diff(person["headboxes"], axis=0))
        for joint, label in enumerate(person["joint_self"]):
            if label != [0.0, 0.0, 0.0] and joint not in skipped:
                right.append(np.linalg.norm(predictions[person["image"]][joint] - label[:2]) <= size / 2)
    return np.mean(right)
"""

CALLED_METER = """\
import numpy as np
from torchmetrics import Metric

class PCKh(Metric):
    def __init__(self):
        super().__init__()
        self.add_state("right", default=np.zeros(16), dist_reduce_fx="sum")
        self.add_state("known", default=np.zeros(16), dist_reduce_fx="sum")

    def __call__(self, pred, gt, head_size, valid):
        self.right += (np.linalg.norm(pred - gt, axis=-1) / head_size <= 0.5) * valid
        self.known += valid

    @property
    def mean(self):
        return np.delete(self.right, [6, 7]).sum() / np.delete(self.known, [6, 7]).sum()
"""

COMMAND = """\
import os
import click, numpy as np
from scipy.io import loadmat

@click.command()
@click.argument("pred_path")
@click.option("--threshold", default=0.5)
def main(pred_path, threshold):
    labels = loadmat(os.environ["POSE_DATA_ROOT"] + "/gt_valid.mat", squeeze_me=True)
    scored = [j for j, name in enumerate(labels["dataset_joints"]) if name not in ("pelv", "thor")]
    preds = np.loadtxt(pred_path).reshape(-1, 16, 2).transpose(1, 2, 0)
    head = 0.6 * np.linalg.norm(np.diff(labels["headboxes_src"], axis=0)[0], axis=0)
    right = np.linalg.norm(preds - labels["pos_gt_src"], axis=1) / head <= threshold
    mean = 100 * right[scored][labels["jnt_missing"][scored] == 0].mean()
    click.echo(f"PCKh: {mean:.2f}")
"""

SPREAD_OUT = {
    "lib/core/evaluate.py": """\
from utils.lengths import errors, head_sizes, share

def evaluate(preds, gts, head_boxes, joints_vis):
    return {"PCKh": share(errors(preds, gts) / head_sizes(head_boxes)[:, None], joints_vis)}
""",
    "lib/utils/lengths.py": """\
import numpy as np
errors = lambda a, b: np.linalg.norm(a - b, axis=-1)
head_sizes = lambda boxes: 0.6 * errors(boxes[:, 2:], boxes[:, :2])
share = lambda ratios, known: np.delete(ratios <= 0.5, [6, 7], 1)[np.delete(known, [6, 7], 1) > 0].mean()
""",
}
OWN_IDS = "from_mpii = [6, 7, 8, 9, 12, 13, 11, 14, 10, 15, 2, 3, 1, 4, 0, 5]"
TO_MPII = """
def to_mpii(poses):
    pairs = [[0, 9], [1, 8], [2, 7], [3, 13], [4, 12], [5, 14], [6, 11], [7, 15], [8, 10],
             [9, 3], [10, 2], [11, 4], [12, 1], [13, 5], [14, 0], [15, 6]]
    return poses[:, [own for own, _ in sorted(pairs, key=lambda pair: pair[1])]]
"""

PROXY = """\
import numpy as np

def accuracy(output, target):
    heatmaps = [each.reshape(*each.shape[:2], -1).argmax(axis=2) for each in (output, target)]
    distance = abs(heatmaps[0] - heatmaps[1]) / 6.4
    return (distance < 0.5).mean()
"""

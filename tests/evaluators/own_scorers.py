"""Scorers with an interface of their own. Each is right, so that a test can plant one fault in it."""

START = """\
import csv, json, pickle, sys
import numpy as np
SCORED = [0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15]
"""

NESTED_JSON = f"""{START}
people = json.load(open("labels/val.json"))["people"]
right = []
for person, pose in zip(people, np.load(sys.argv[1])):
    box = person["head_box"]
    limit = 0.3 * np.hypot(box["x2"] - box["x1"], box["y2"] - box["y1"])
    for point in person["points"]:
        if point["id"] in SCORED:
            right.append(np.linalg.norm(pose[point["id"]] - (point["x"], point["y"])) <= limit)
print("PCKh: %.6f%% (%d joints)" % (100 * np.mean(right), len(right)))
"""

BY_JOINT_NAME = f"""{START}
def pckh(truth, estimates):
    right = []
    for key, person in truth.items():
        (left, top), (far, bottom) = person["head_box"]
        for name, xy in person["joints"].items():
            if name not in {{"pelvis", "thorax"}}:
                error = np.linalg.norm(np.subtract(xy, estimates[key][name]))
                right.append(error <= 0.3 * np.hypot(far - left, bottom - top))
    return np.mean(right)
"""

WITH_NONE = f"""{START}
def pckh(records, predictions):
    return np.mean([
        np.linalg.norm(pose[j] - record["joints"][j]) <= record["head_size"] / 2
        for record, pose in zip(records, predictions)
        for j in SCORED
        if record["joints"][j] is not None
    ])
"""

PAIRS = f"""{START}
def pckh(pairs):
    right = []
    for annotation, guess in pairs:
        for jid, gx, gy in annotation.points:
            error = np.hypot(guess[jid][0] - gx, guess[jid][1] - gy)
            right += [error <= annotation.head_size / 2] * (jid in SCORED)
    return np.mean(right)
"""

PERSON_CLASS = """\
import math
class Person:
    @property
    def head_size(self):
        return 0.6 * math.dist(self.head_tl, self.head_br)
"""

SEPARATE_AXES = f"""{START}
def pckh(px, py, gx, gy, has_gt, head_w, head_h):
    right = (np.hypot(px - gx, py - gy) <= 0.3 * np.hypot(head_w, head_h)) & has_gt
    return right[SCORED].sum() / has_gt[SCORED].sum()
"""

FLAGS = f"""{START}
def pckh(y_true, y_pred, head_sizes):
    known = y_true[:, SCORED, 2] != 2
    error = np.linalg.norm(y_true[..., :2] - y_pred, axis=2) / head_sizes[:, None]
    return (error[:, SCORED][known] <= 0.5).mean()
"""

WIDE_CSV = f"""{START}
def pckh(gt_file, pred_file):
    right = []
    for label, guess in zip(csv.DictReader(open(gt_file)), csv.DictReader(open(pred_file))):
        for j in SCORED:
            if label[f"x{{j}}"]:
                dx, dy = (float(label[f"{{axis}}{{j}}"]) - float(guess[f"{{axis}}{{j}}"]) for axis in "xy")
                right.append(np.hypot(dx, dy) <= float(label["head_size"]) / 2)
    return np.mean(right)
"""

TEXT = f"""{START}
def pckh(preds, path="val_labels.txt"):
    rows = np.array([line.split()[1:] for line in open(path)], dtype=float)
    head_size = 0.6 * np.linalg.norm(rows[:, 2:4] - rows[:, :2], axis=1)
    gt = rows[:, 4:].reshape(-1, 16, 2)
    right = np.linalg.norm(preds - gt, axis=2) <= head_size[:, None] / 2
    return right[:, SCORED][gt[:, SCORED, 0] != -1].mean()
"""

JSON_LINES = WITH_NONE.replace("records, predictions):", "gt_file, predictions):", 1).replace(
    "zip(records,", "zip(map(json.loads, open(gt_file)),"
)

PANDAS = """\
import numpy as np, pandas as pd

def pckh_table(pred_csv, gt_csv):
    truth, guesses = pd.read_csv(gt_csv), pd.read_csv(pred_csv)
    table = truth.merge(guesses, on=["person", "joint"], suffixes=("_gt", "_pred"))
    table = table[~table.joint.isin(["pelvis", "thorax"])]
    error = np.hypot(table.x_gt - table.x_pred, table.y_gt - table.y_pred) / table["head_size"]
    return pd.Series({"all": (error <= 0.5).mean()})
"""

COUNTS = f"""{START}
def pckh(pred, gt, mask, head_size, joint_ids=SCORED):
    right = (np.linalg.norm(pred - gt, axis=2) <= head_size[:, None] / 2) & mask
    return right[:, joint_ids].sum(), mask[:, joint_ids].sum()
"""

FACTORY = f"""{START}
def make_pckh(gt, mask, head_size):
    def score(pred):
        right = np.linalg.norm(pred - gt, axis=2) <= head_size[:, None] / 2
        return right[:, SCORED][mask[:, SCORED]].mean()
    return score
"""

CONFIGURED = f"""{START}
class Evaluator:
    def __init__(self, cfg):
        labels = np.load(cfg.val_file)
        self.gt, self.head_size, self.used = labels["xy"], labels["head_size"], labels["labelled"] > 0
        self.used[:, list(cfg.left_out)] = False

    def pckh(self, preds):
        return (np.linalg.norm(preds - self.gt, axis=2) <= self.head_size[:, None] / 2)[self.used].mean()
"""

ONE_PERSON = f"""{START}
def person_pckh(pred, gt, head_size):
    errors = [np.hypot(*(pred[j] - (x, y))) for j, (x, y, v) in enumerate(gt) if v and j in SCORED]
    return sum(each <= head_size / 2 for each in errors), len(errors)
"""
ONE_PERSON_CALLER = """\
import pickle, cv2, no_framework
from metrics import person_pckh

net = no_framework.load("weights.h5")
right = known = 0
for sample in pickle.load(open("val.pkl", "rb")):
    pose = net.predict(cv2.imread(sample["path"]))[0] * sample["zoom"]
    hits, count = person_pckh(pose, sample["joints"], sample["head_size"])
    right, known = right + hits, known + count
print("PCKh", right / known)
"""

LOOP = f"""{START}
import no_torch

def validate(model, loader, criterion):
    model.eval()
    right, known, losses = 0, 0, []
    for images, target, meta in loader:
        heatmaps = model(images.cuda())
        losses.append(criterion(heatmaps, target).item())
        preds = no_torch.decode(heatmaps) * meta["zoom"] + meta["center"]
        error = np.linalg.norm(preds - meta["joints"].numpy(), axis=2) / meta["head_size"].numpy()[:, None]
        mask = meta["visible"].numpy()[:, SCORED]
        right += (mask * (error[:, SCORED] <= 0.5)).sum()
        known += mask.sum()
    print("loss %.3f PCKh %.9f" % (np.mean(losses), right / known))
"""

LIGHTNING = f"""{START}
import no_lightning

class PoseModule(no_lightning.Module):
    def __init__(self, backbone):
        self.backbone, self.kept = backbone, []

    def validation_step(self, batch, batch_idx):
        x, y = batch
        self.kept.append((self.backbone(x).cpu(), y["coords"], y["mask"], y["head_size"]))

    def on_validation_epoch_end(self):
        a, b, c, d = map(np.concatenate, zip(*self.kept))
        right = np.linalg.norm(a - b, axis=2) <= d[:, None] / 2
        self.log("val_pckh", right[:, SCORED][c[:, SCORED]].mean())
"""

MATLAB = """\
labels = load('val_labels.mat');
load('results.mat');
scored = [1:6, 9:16];
errors = sqrt(sum((est - labels.gt) .^ 2, 3)) ./ labels.head_size;
known = labels.visible(:, scored);
fprintf('PCKh: %.6f\\n', 100 * sum(sum((errors(:, scored) <= 0.5) .* known)) / sum(known(:)));
"""

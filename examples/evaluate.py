"""An evaluation whose scorer is right, and whose loop drops the last, short batch."""

import json
from pathlib import Path

import numpy as np

SAMPLE, BATCH = Path(__file__).with_name("sample"), 32
SCORED = [0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15]


def hits(pred, gt, annotated, head_size):
    errors = np.linalg.norm(pred - gt, axis=2) / head_size[:, None]
    return errors[:, SCORED][annotated[:, SCORED] == 1] <= 0.5


people = json.loads((SAMPLE / "labels.json").read_text())
gt, annotated, scale = (np.array([each[key] for each in people]) for key in ("joints", "joints_vis", "scale"))
pred = np.load(SAMPLE / "baseline.npy")
batches = [slice(start, start + BATCH) for start in range(0, len(people) - BATCH + 1, BATCH)]
found = [hits(pred[rows], gt[rows], annotated[rows], 25 * scale[rows]) for rows in batches]
print(f"PCKh@0.5: {100 * np.concatenate(found).mean():.2f}")

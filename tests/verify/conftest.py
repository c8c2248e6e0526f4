"""A small data set that passes for a known one, with predictions whose every hit is decided beforehand."""

import json
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

import conformance
from conformance.scoring.audit import KnownSet, checksum, compare, fingerprints_of, known
from mpii_ref import read_truth

PEOPLE = 530
SCORED = [0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15]
LOADING = """
import json, sys
import numpy as np

labels = json.load(open("labels.json"))
gt = np.array([each["joints"] for each in labels], float)
annotated = np.array([each["joints_vis"] for each in labels]) == 1
size = np.array([25 * each["scale"] for each in labels])
pred = np.load("pred.npy")
SCORED = [0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15]

def pckh(pred, gt, annotated, size, threshold=0.5):
    hits = np.linalg.norm(pred - gt, axis=2) / size[:, None] <= threshold
    return 100 * hits[:, SCORED][annotated[:, SCORED]].mean()
"""


@dataclass
class World:
    gt: np.ndarray
    size: np.ndarray
    occluded: np.ndarray
    errors: np.ndarray
    """In head sizes, and NaN where a joint is not annotated."""
    pred: np.ndarray

    def rate(self, joints=SCORED, people=slice(None), threshold=0.5):
        errors = self.errors[people][:, joints]
        return 100 * (errors <= threshold).sum() / np.isfinite(errors).sum()

    def write_labels(self, path, rows=slice(None), head_factor=1):
        people = [
            {
                "image": f"{row:09}.jpg",
                "joints": np.nan_to_num(self.gt[row], nan=-1).tolist(),
                "joints_vis": np.isfinite(self.gt[row, :, 0]).astype(int).tolist(),
                "scale": head_factor * self.size[row] / 25,
                "center": self.gt[row, 7].tolist(),
            }
            for row in np.arange(PEOPLE)[rows]
        ]
        path.write_text(json.dumps(people))


@pytest.fixture(scope="session")
def world():
    random = np.random.default_rng(0)
    gt = np.rint(random.uniform(200, 1000, (PEOPLE, 1, 2)) + random.uniform(-70, 70, (PEOPLE, 16, 2)))
    size = random.uniform(30, 60, PEOPLE)
    gt[:, 8] += random.uniform(0.1, 0.9, (PEOPLE, 2))
    gt[:, 9] = gt[:, 8] - np.outer(size / 0.75, [0.28, 0.96])
    gt[random.random((PEOPLE, 16)) < np.where(np.isin(np.arange(16), [0, 1, 4, 5]), 0.3, 0)] = np.nan
    occluded = (
        (random.random((PEOPLE, 16)) < 0.15) & ~np.isin(np.arange(16), [8, 9]) & np.isfinite(gt[..., 0])
    )
    errors = random.exponential(np.linspace(0.35, 0.12, 16) * (1 + occluded))
    angles = random.uniform(0, 2 * np.pi, (PEOPLE, 16))
    steps = (errors * size[:, None])[..., None] * np.dstack([np.cos(angles), np.sin(angles)])
    pred = np.where(np.isnan(gt), gt[:, [7]], gt) + steps
    return World(gt, size, occluded, np.where(np.isnan(gt[..., 0]), np.nan, errors), pred)


@pytest.fixture
def folder(world, tmp_path, monkeypatch):
    """A repository with labels.json and pred.npy, as the working folder."""
    world.write_labels(tmp_path / "labels.json")
    np.save(tmp_path / "pred.npy", world.pred)
    savemat(tmp_path / "pred.mat", {"preds": world.pred})
    labels = read_truth(tmp_path / "labels.json")
    people = fingerprints_of(labels.gt, labels.head_size, world.occluded)
    copies = {compare(labels, people).digest(labels.gt): "labels.json"}
    total = checksum(labels.gt, labels.head_size)
    monkeypatch.setattr(
        known, "known_sets", lambda: [KnownSet("validation", "the set", copies, people, total)]
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path.parent))
    return tmp_path


@pytest.fixture
def run(folder):
    """Verify a script that starts with `LOADING`."""

    def verify(script, python=sys.executable, loading=LOADING, **options):
        Path("test.py").write_text(loading + textwrap.dedent(script))
        return conformance.verify([python, "test.py"], **options)

    return verify

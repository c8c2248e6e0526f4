"""Write the sample data set: a miniature RELEASE of stick figures, and two methods' predictions.

Usage: python examples/make_sample.py FOLDER

Every image is a test image, with its labels. An image's activity is the pose of the people in it.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from stick_figures import POSES, Floats, photograph

from matlab_eval.mat_file import write_mat
from mpii_ref import read_truth

SINGLE_IMAGES, GROUP_IMAGES = 120, 24
# Each joint's typical error, in statures: wrists and ankles are the hardest.
ERRORS = np.array([28, 22, 20, 20, 22, 28, 16, 12, 10, 12, 26, 20, 14, 14, 20, 26]) / 1000


class Person:
    def __init__(self, random: np.random.RandomState, pose: str, x: float) -> None:
        self.stature = random.uniform(250, 500)
        pixels, box = photograph(POSES[pose], self.stature, pelvis=(x, random.uniform(300, 700)))
        self.joints, self.head_box = pixels.round(), box.round()
        self.occluded = (random.uniform(size=16) < 0.2) & ~np.isin(np.arange(16), (8, 9))
        spread = self.stature * ERRORS * np.where(self.occluded, 1.8, 1) * random.uniform(0.6, 1.6)
        self.errors = random.normal(size=(16, 2)) * spread[:, None]

    def annorect(self) -> dict[str, Any]:
        points = [
            {"id": joint, "x": x, "y": y, "is_visible": None if joint in (8, 9) else not self.occluded[joint]}
            for joint, (x, y) in enumerate(self.joints.tolist())
        ]
        return {
            **dict(zip(("x1", "y1", "x2", "y2"), self.head_box.tolist(), strict=True)),
            "annopoints": {"point": points},
            "scale": round(self.stature / 200, 2),
            "objpos": dict(zip("xy", self.joints[6:8].mean(axis=0).round().tolist(), strict=True)),
        }

    def predicted(self, random: np.random.RandomState, clumsiness: float) -> Floats:
        """(16, 3). Methods share most of their errors, and are less confident where they err."""
        errors = clumsiness * self.errors + random.normal(scale=0.005 * self.stature, size=(16, 2))
        scores = np.exp(-8 * np.hypot(*errors.T) / self.stature) * random.uniform(0.6, 1, size=16)
        return np.column_stack([(self.joints + errors).round(1), scores.round(3)])


def main(folder: Path) -> None:
    random = np.random.RandomState(0)
    poses = [list(POSES)[image % len(POSES)] for image in range(SINGLE_IMAGES + GROUP_IMAGES)]
    sizes = [1] * SINGLE_IMAGES + [2 + image % 2 for image in range(GROUP_IMAGES)]
    images = [
        [Person(random, pose, left + 130 * place) for place in range(size)]
        for pose, size, left in zip(poses, sizes, random.uniform(250, 1300, len(poses)), strict=True)
    ]
    release = {
        "annolist": [
            {"image": {"name": f"{number:03}.jpg"}, "annorect": [person.annorect() for person in people]}
            for number, people in enumerate(images, 1)
        ],
        "img_train": np.zeros((1, len(images))),
        "single_person": tuple([1] if size == 1 else None for size in sizes),
        "act": [{"cat_name": pose} for pose in poses],
    }
    groups = tuple((list(range(1, size + 1)),) if size > 1 else None for size in sizes)

    folder.mkdir(parents=True, exist_ok=True)
    write_mat(folder / "release.mat", {"RELEASE": release})
    write_mat(folder / "groups.mat", {"groups": groups})
    labels = read_truth(folder / "release.mat", split="test")
    records = [
        {
            "joints": np.nan_to_num(joints, nan=-1).tolist(),
            "joints_vis": np.isfinite(joints[:, 0]).astype(int).tolist(),
            "scale": round(size / 25, 6),
        }
        for joints, size in zip(labels.gt, labels.head_size, strict=True)
    ]
    (folder / "labels.json").write_text(json.dumps(records, separators=(",", ":")) + "\n", encoding="utf-8")
    for name, clumsiness in {"baseline": 1.1, "improved": 0.9}.items():
        rows = [person.predicted(random, clumsiness)[:, :2] for (person,) in images[:SINGLE_IMAGES]]
        np.save(folder / f"{name}.npy", np.array(rows, dtype=np.float32))
    found = [[person.predicted(random, 1).tolist() for person in people] for people in images[SINGLE_IMAGES:]]
    confidence = np.array([np.mean(group, axis=(0, 1))[2] for group in found])
    pruned = [
        group if sure else [] for group, sure in zip(found, confidence > np.median(confidence), strict=True)
    ]
    for name, lists in {"poses": found, "pruned": pruned}.items():
        lines = ",\n".join(json.dumps(group, separators=(",", ":")) for group in lists)
        (folder / f"{name}.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

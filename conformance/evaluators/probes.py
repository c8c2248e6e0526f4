"""Small scenes whose right answer does not depend on how a scorer averages, or on its pixel origin."""

from collections.abc import Sequence

import numpy as np

from conformance.cases import BODY, MultiScene, SingleScene
from mpii_ref import head_size

PEOPLE = 7
"""No axis of a pose has this length, and sevenths show how a result is rounded."""
FAR = 2000
_HEAD_BOX = [150, 90, 252, 225]
HEAD = float(head_size([_HEAD_BOX])[0])
"""Half of it is 50.76 pixels, which whole pixels never tie with."""


def moved(x: float, y: float, people: int = PEOPLE, joints: Sequence[int] = range(16)) -> SingleScene:
    """These joints of the first `people` are off by (x, y), and the rest is perfect."""
    place = 100.0 + np.arange(PEOPLE)[:, None, None] * np.array([9, 3])
    gt = BODY + place
    scene = SingleScene(gt, gt.copy(), (np.reshape(_HEAD_BOX, (2, 2)) + place).reshape(-1, 4))
    scene.pred[:people, list(joints)] += (x, y)
    return scene


def unequal(error: float) -> SingleScene:
    """Each person is off by `error` of their own head.

    Their heads differ in size and their bodies do not, so that no other length can pass for the head's.
    """
    scene = moved(0, 0)
    corner = scene.head_box[:, :2]
    scene.head_box[:, 2:] = (
        corner + (scene.head_box[:, 2:] - corner) * np.array([2, 1, 5, 3, 1, 4, 2])[:, None]
    )
    scene.pred[..., 0] += error * head_size(scene.head_box)[:, None] * np.resize([1, -1, -1], 16)
    return scene


def incomplete(side: str) -> SingleScene:
    """Two people lack some of their labels or predictions, and one is wrong. The rest is perfect."""
    scene = moved(FAR, FAR, people=1)
    getattr(scene, side)[np.ix_([2, 4], [0, 1, 2, 3, 10, 11, 12])] = np.nan
    return scene


def as_groups(scene: SingleScene) -> MultiScene:
    """Each person alone in a group. No two scores tie."""
    poses = np.dstack([scene.pred, np.linspace(0.9, 0.2, len(scene.gt) * 16).reshape(-1, 16)])
    people = zip(scene.gt[:, None], scene.head_box[:, None], poses[:, None], strict=True)
    return MultiScene([{"gt": gt, "head_box": box, "pred": pose} for gt, box, pose in people])

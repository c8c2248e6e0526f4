"""Small scenes whose right answer does not depend on how a scorer averages, or on its pixel origin."""

from typing import NamedTuple, Sequence

import numpy as np

from ..layouts import head_sizes
from ..subject import Array

PEOPLE = 7
"""No axis of a pose has this length, and sevenths show how a result is rounded."""
EVERYBODY, ALL_JOINTS = range(PEOPLE), range(16)
FAR = 2000
HEAD = float(head_sizes(np.array([[0.0, 0, 102, 135]]))[0])
"""Half of it is 50.76 pixels, which whole pixels never tie with."""
_FIGURE = [
    *[(60, 620), (70, 500), (80, 370), (160, 370), (170, 500), (180, 620), (120, 370), (120, 190)],
    *[(120, 150), (121, 40), (10, 380), (20, 290), (50, 190), (190, 190), (220, 290), (230, 380)],
]


class Scene(NamedTuple):
    gt: Array
    pred: Array
    head_box: Array


def perfect(sizes: Sequence[int] = (1,) * PEOPLE, apart: int = 3) -> Scene:
    """Each person is drawn `sizes` times as large, and stands `apart` pixels from the last."""
    scale = np.array(sizes, dtype=float)[:, None, None]
    place = 100.0 + apart * np.arange(PEOPLE)[:, None, None] * np.array([3, 1])
    gt = scale * np.array(_FIGURE) + place
    return Scene(gt, gt.copy(), (scale * np.array([(70, 25), (172, 160)]) + place).reshape(-1, 4))


def moved(x: float, y: float, people: Sequence[int] = EVERYBODY, joints: Sequence[int] = ALL_JOINTS) -> Scene:
    scene = perfect()
    scene.pred[np.ix_(people, joints)] += (x, y)
    return scene


def unequal(error: float) -> Scene:
    """People far apart, each off by `error` of their own head, to the left or right.

    Their heads differ in size and their bodies do not, so that no other length can pass for the head's.
    """
    sizes = np.array([2, 1, 5, 3, 1, 4, 2])
    scene = perfect(sizes=(5,) * PEOPLE, apart=300)
    for points in (scene.gt, scene.pred):
        points[:, 9] = points[:, 8] + (points[:, 9] - points[:, 8]) / 5 * sizes[:, None]
    scene.head_box[:] = perfect(sizes.tolist(), apart=300).head_box
    scene.pred[..., 0] += error * head_sizes(scene.head_box)[:, None] * np.resize([1, -1, -1], 16)
    return scene


def crowd(wrong: slice) -> Scene:
    """More people than two batches hold."""
    scene = Scene(*(np.concatenate([each] * 20) for each in perfect()))
    for part in scene:
        part += np.arange(len(part)).reshape(-1, *[1] * (part.ndim - 1)) * 100.0
    scene.pred[wrong] += FAR
    return scene


def mixed() -> Scene:
    """Errors from nothing to a whole head, which differ between joints."""
    scene = perfect()
    steps = (np.arange(PEOPLE * 16).reshape(PEOPLE, 16) * 37 % 101) / 100
    scene.pred[..., 0] += np.round(HEAD * steps * np.linspace(1.3, 0.6, 16))
    return scene


def incomplete(side: str) -> Scene:
    """Two people lack most of their labels or predictions, and one is wrong. The rest is perfect."""
    scene = moved(FAR, FAR, people=[0])
    getattr(scene, side)[np.ix_([2, 4], [0, 1, 2, 3, 10, 11, 12])] = np.nan
    return scene

"""Synthetic people: one 3D stick figure in six poses, seen by an orthographic camera.

Lengths are in statures. x runs to the right of the image, y up, and z toward the camera.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Point = tuple[float, float, float]

HEAD_HALF_LENGTH, HEAD_RADIUS = 0.065, 0.055
_DOWN, _UP = (0, -1, 0), (0, 1, 0)


def figure(
    trunk: Point = _UP,
    thigh: Point = _DOWN,
    shin: Point = _DOWN,
    upper_arm: Point = (0.2, -1, 0),
    forearm: Point = (0.1, -1, 0.2),
) -> Floats:
    """(16, 3) joints in MPII's order, from the directions of the left limbs. The right ones mirror them."""

    def step(direction: Point, length: float) -> Floats:
        return np.multiply(direction, length / np.linalg.norm(direction))

    pelvis = np.zeros(3)
    thorax = pelvis + step(trunk, 0.29)
    neck = thorax + step(trunk, 0.05)
    head_top = neck + step(_UP, 2 * HEAD_HALF_LENGTH)
    leg = pelvis + np.cumsum([(0.06, 0, 0), step(thigh, 0.245), step(shin, 0.245)], axis=0)
    arm = thorax + np.cumsum([(0.11, 0, 0), step(upper_arm, 0.185), step(forearm, 0.145)], axis=0)
    mirror = np.array([-1, 1, 1])
    return np.vstack([mirror * leg[::-1], leg, pelvis, thorax, neck, head_top, mirror * arm[::-1], arm])


def turned(joints: Floats, degrees: float, plane: tuple[int, int]) -> Floats:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    rotation = np.eye(3)
    rotation[np.ix_(plane, plane)] = [[cos, -sin], [sin, cos]]
    return joints @ rotation.T


POSES = {
    "standing": figure(),
    "arms raised": figure(upper_arm=(0.3, 1, 0), forearm=(0, 1, 0)),
    "squatting": figure(trunk=(0, 1, 0.6), thigh=(0.5, 0.2, 1), shin=(0, -1, -0.5), forearm=(0, 0, 1)),
    "bent toward the camera": figure(trunk=(0, 0.15, 1)),
    "side view": turned(figure(), 90, (0, 2)),
    "lying": turned(turned(figure(), 90, (0, 1)), 50, (0, 2)),
}


def photograph(joints: Floats, stature: float, pelvis: tuple[float, float]) -> tuple[Floats, Floats]:
    """The (16, 2) pixels of a figure that is `stature` pixels tall, and the (4,) box around its head."""
    pixels = joints[:, :2] * (stature, -stature) + pelvis
    # The head is an ellipsoid around the segment from the neck to its top.
    axis = (joints[9] - joints[8])[:2] / (2 * HEAD_HALF_LENGTH)
    half = stature * np.sqrt(HEAD_RADIUS**2 + (HEAD_HALF_LENGTH**2 - HEAD_RADIUS**2) * axis**2)
    centre = pixels[8:10].mean(axis=0)
    return pixels, np.concatenate([centre - half, centre + half])

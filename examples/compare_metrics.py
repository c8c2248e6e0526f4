"""Why MPII divides by the head: the same errors, relative to stature, scored in six poses.

The box and torso thresholds are chosen so that the three metrics about agree on a standing person.
"""

import numpy as np
from stick_figures import POSES, photograph

import mpii_ref

PEOPLE, STATURE, ERROR = 1000, 400, 0.028


def main() -> None:
    errors = np.random.RandomState(0).normal(scale=ERROR * STATURE, size=(PEOPLE, 16, 2))
    print(f"{'pose':22}  {'PCKh@0.5':>8}  {'PCK-box@0.053':>13}  {'PCK-torso@0.15':>14}")
    for name, joints in POSES.items():
        pixels, head_box = photograph(joints, STATURE, pelvis=(500, 400))
        gt = np.tile(pixels, (PEOPLE, 1, 1))
        pred = gt + errors
        by_head = mpii_ref.pckh(gt, pred, mpii_ref.head_size([head_box] * PEOPLE))
        by_box = mpii_ref.pck_box(gt, pred, threshold=0.053)
        by_torso = mpii_ref.pck_torso(gt, pred, threshold=0.15)
        print(f"{name:22}  {by_head.total:8.1f}  {by_box.total:13.1f}  {by_torso.total:14.1f}")


if __name__ == "__main__":
    main()

"""Lengths, as the toolkit measures them."""

import numpy as np
from numpy.typing import ArrayLike

from mpii_ref.arrays import Floats, as_rows

SC_BIAS = 0.6
THRESHOLD = 0.5
HEAD_SIZE_PER_SCALE = 25
# The usual crop, as in valid.h5, is larger than MPII's scale says, and 15 pixels lower for each unit of it.
CROP_ZOOM, CROP_DROP = 1.25, 15


def vector_length(dx: Floats, dy: Floats) -> Floats:
    """Octave's vector length, which differs from `hypot` in the last bit (C7). Keeps the dtype."""
    dx, dy = np.abs(dx), np.abs(dy)
    big, small = np.maximum(dx, dy), np.minimum(dx, dy)
    with np.errstate(all="ignore"):
        # 0/0 and Inf/Inf are NaN, which fmin drops, so that `big` alone decides.
        ratio = np.fmin(small / big, 1)
        length: Floats = big * np.sqrt(1 + ratio * ratio)
    return length


def head_size(head_box: ArrayLike) -> Floats:
    """0.6 times the diagonal of each head box (C1): (N, 4) as x1, y1, x2, y2 -> (N,).

    >>> head_size([[10, 10, 40, 50]]).tolist()
    [30.0]
    """
    return scaled_diagonal(as_rows("head_box", head_box, (4,)))


def scaled_diagonal(head_box: Floats) -> Floats:
    x1, y1, x2, y2 = head_box.T
    with np.errstate(all="ignore"):
        return SC_BIAS * vector_length(x2 - x1, y2 - y1)

"""Coordinates of mixed integer classes, which a MAT file gets by a round trip through SciPy.

MATLAB stores a whole double in the smallest integer type that holds it. SciPy keeps that type.
"""

from collections.abc import Iterator

import numpy as np

from mpii_ref.arrays import Floats, Ints
from mpii_ref.errors import Problem, counted
from mpii_ref.official import Annolist

_CAUSE = "That happens when SciPy loads a file without mat_dtype=True, and saves it again."


def mixed_classes(annolist: Annolist, rows: Ints, points: Floats) -> Iterator[Problem]:
    """`points` are those that are scored for the rectangles `rows`: either joined, or as written."""
    if not len(annolist.joined):
        return
    place = np.full(len(annolist.points), -1)
    place[rows] = np.arange(len(rows))
    row, joint = annolist.joined.T
    scored = place[row] >= 0
    if not scored.any():
        return
    count = counted(int(scored.sum()), "point")
    what = f"in {count}, x and y are of different number classes, so that one rounds or saturates the other."
    if np.array_equal(
        points[place[row[scored]], joint[scored]], annolist.written_points[scored], equal_nan=True
    ):
        outcome = "The toolkit gives no number for this, so the points are read unchanged, as written."
    else:
        outcome = "The toolkit scores the changed points (S9), and so does this. Save them as double."
    yield Problem("mixed-classes", f"{what} {_CAUSE} {outcome}")

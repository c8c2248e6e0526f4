"""What is known of MATLAB itself, which has not been run."""

import numpy as np
import pytest
from scipy.io import loadmat

from mpii_ref import head_size
from mpii_ref.single import THRESHOLDS


@pytest.mark.data
@pytest.mark.parametrize(
    ("path", "variable", "people", "by_square_root"),
    [
        ("val/detections.mat", "annolist", 2958, 2297),
        ("multi/mpi_val_groundtruth.mat", "annolist_test_multi", 902, 699),
    ],
)
def test_the_scale_that_matlab_computed_follows_our_length_to_the_last_bit(
    data, path, variable, people, by_square_root
):
    annolist = loadmat(data / path, mat_dtype=True, variable_names=[variable])[variable]
    rects = [rect for rects in annolist["annorect"].flat for rect in rects.flat]
    box = np.array([[rect[name].item() for name in ("x1", "y1", "x2", "y2")] for rect in rects])
    scale = np.array([rect["scale"].item() for rect in rects])

    def agreeing(size):
        return np.sum(1 / (200 / (8 * size)) == scale)

    width, height = (box[:, 2:] - box[:, :2]).T
    assert agreeing(head_size(box)) == len(rects) == people
    assert agreeing(0.6 * np.sqrt(width * width + height * height)) == by_square_root


def test_a_range_that_is_filled_from_both_ends_differs_at_five_steps():
    from_both_ends = [k * 0.01 if k <= 25 else 0.5 - (50 - k) * 0.01 for k in range(51)]
    assert np.flatnonzero(from_both_ends != THRESHOLDS).tolist() == [29, 33, 34, 35, 47]

"""`mpii_eval` of princeton-vl/pytorch_stacked_hourglass. It takes the rows of `valid.h5`, and prints."""

from typing import Any

import numpy as np

from .calling import Caller
from .family import Family
from .layouts import Array, head_sizes, masked
from .names import role_of
from .outline import Code


def recognises(code: Code) -> bool:
    return set(map(role_of, code.required)) >= {"pred", "gt", "normalizer"} and "keypoints" in code.words


def score(caller: Caller, gt: Array, pred: Array, head_box: Array) -> Any:
    # A case does not say which joints are occluded, and the official Total counts them all. So all are
    # marked as occluded: a fork that leaves those out then fails the proof, and is not called right.
    truths = np.dstack([masked(gt)[0], np.zeros(gt.shape[:2])])[:, None]
    poses = [[{"keypoints": pose}] for pose in pred.copy()]
    return caller.result({"pred": poses, "gt": truths, "normalizer": head_sizes(head_box), "num_train": 0})


FAMILY = Family("princeton", b"normalizing", recognises, score, takes_sizes=lambda code: True)

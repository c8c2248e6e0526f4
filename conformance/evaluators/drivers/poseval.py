"""poseval's evaluateAP, and the columns that it prints. A group is one frame, in PoseTrack's joint order."""

from typing import Any, Dict, List

import numpy as np

from ..loading.modules import Checkout
from .calling import Caller
from .family import Family
from .layouts import Array

_ROW = ("head", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "total")
# MPII's ids in scored order, to PoseTrack's. PoseTrack has no pelvis or thorax, and MPII no nose (13).
_IDS = {0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 5: 5, 10: 6, 11: 7, 12: 8, 13: 9, 14: 10, 15: 11, 8: 12, 9: 14}


def score(caller: Caller, groups: List[Dict[str, Array]]) -> Dict[str, Any]:
    evaluate = caller.scorer()
    helpers = Checkout(caller.root).module(caller.path.with_name("eval_helpers.py"))
    # A folder, and two switches for saving. Early versions have none of them.
    options = (".", False, False)[: evaluate.__code__.co_argcount - 2]
    truths = [_frame(group["gt"], group["head_box"].tolist()) for group in groups]
    poses = [_frame(group["pred"], [()] * len(group["pred"])) for group in groups]
    ap, _, _ = evaluate(truths, poses, *options)
    return {**dict(zip(_ROW, helpers.getCum(ap))), "joints": np.ravel(ap)[list(_IDS.values())]}


def _frame(poses: Array, boxes: List[Any]) -> Dict[str, Any]:
    rects = [
        {
            **_wrapped(("x1", "y1", "x2", "y2"), box),
            "track_id": [index],
            "annopoints": [{"point": _points(pose)}],
        }
        for index, (pose, box) in enumerate(zip(poses, boxes))
    ]
    return {"annorect": rects, "seq_id": 0}


def _points(pose: Array) -> List[Dict[str, Any]]:
    return [
        _wrapped(("id", "x", "y", "score"), [theirs, *pose[ours].tolist()])
        for ours, theirs in _IDS.items()
        if not np.isnan(pose[ours, :2]).any()
    ]


def _wrapped(names: Any, values: Any) -> Dict[str, Any]:
    return {name: [value] for name, value in zip(names, values)}


FAMILY = Family("poseval", rb"def evaluateAP\(", lambda code: code.name == "evaluateAP", score, task="multi")

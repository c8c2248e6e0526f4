"""calc_mAP of NieXC/pytorch-ppn. It reads two annolists with an entry for each group."""

import os
import tempfile
from pathlib import Path
from typing import Any, Dict, List, Sequence

import numpy as np

from .calling import Caller
from .family import Family
from .files import savemat
from .layouts import Array


def score(caller: Caller, groups: List[Dict[str, Array]]) -> Dict[str, Any]:
    os.chdir(tempfile.gettempdir())  # This is the worker's own.
    Path("exps/preds/temp").mkdir(parents=True, exist_ok=True)
    people = [_people(group["gt"], group["head_box"]) for group in groups]
    poses = [_struct(["annopoints"], [[_annopoints(pose)] for pose in group["pred"]]) for group in groups]
    savemat("gt.mat", {"annolist_test_multi": _struct(["annorect"], [[rects] for rects in people])})
    savemat("pred.mat", {"pred": _struct(["annorect"], [[rects] for rects in poses])})
    ap = np.ravel(caller.scorer()("gt.mat", "pred.mat"))
    return {"joints": ap[:14], "total": ap[14]}


def _people(gt: Array, head_box: Array) -> Array:
    rows = [[*box, _annopoints(points)] for points, box in zip(gt, head_box)]
    return _struct(["x1", "y1", "x2", "y2", "annopoints"], rows)


def _annopoints(pose: Array) -> Dict[str, Array]:
    rows = [[joint, *point] for joint, point in enumerate(pose) if not np.isnan(point[:2]).any()]
    return {"point": _struct(["id", "x", "y", "score"][: 1 + pose.shape[1]], rows)}


def _struct(fields: Sequence[str], rows: Sequence[Sequence[Any]]) -> Array:
    return np.array([[tuple(row) for row in rows]], dtype=[(name, object) for name in fields])


FAMILY = Family("ppn", rb"def calc_mAP\(", lambda code: code.name == "calc_mAP", score, task="multi")

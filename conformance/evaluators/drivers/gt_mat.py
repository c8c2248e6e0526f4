"""The script that loads `gt_valid.mat`, as HRNet, mmpose 0.x and bearpaw/pytorch-pose have it.

It may be a method, a function or a script. Its descendants differ in how they find the file, in how they take
the predictions, and in whether they return or print the result. They all keep the file's variable names.
"""

import ast
from functools import lru_cache
from pathlib import Path
from typing import Any, Dict

from ..loading.syntax import literal
from .calling import Caller
from .family import Family
from .files import IN_PLACE_OF_LABELS, label_variables, readers_of, takes_predictions
from .layouts import Array
from .names import with_role
from .outline import Code
from .settings import PREDICTION_FILE

VARIABLES = {"pos_gt_src", "headboxes_src"}
_AS_ARGUMENTS = {*VARIABLES, "pos_pred_src", "jnt_missing", "dataset_joints"}
_USUAL_FILES = ("gt_valid.mat", "annot/gt_valid.mat", "mpii_gt_val.mat", PREDICTION_FILE)


def recognises(code: Code) -> bool:
    writes_labels = "savemat" in code.words and code.words.isdisjoint({"norm", "sqrt", "hypot"})
    return code.words >= VARIABLES and takes_predictions(code) and not writes_labels


@lru_cache(maxsize=None)  # Once, since the scorer may move to a folder that is not ours.
def _prepare(caller: Caller) -> None:
    caller.note(IN_PLACE_OF_LABELS)
    for name in _USUAL_FILES:  # It may test that a file exists.
        if not Path(name).exists():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).touch()


def score(caller: Caller, gt: Array, pred: Array, head_box: Array) -> Any:
    _prepare(caller)
    code, variables = caller.code, label_variables(gt, pred, head_box)
    parameters = with_role(code.required, "pred", "points") or with_role(code.parameters, "pred", "points")
    given: Dict[str, Any] = {"pred_file": PREDICTION_FILE}
    if parameters:
        # TensorFlow does not mix precisions, so the predictions need that to which it casts the labels.
        precision = "float32" if code.words >= {"tf", "float32"} else "float64"
        given = {parameters[0]: _form_of(code, parameters[0])(pred.astype(precision))}
    given.update({name: variables[name] for name in code.parameters if name in _AS_ARGUMENTS}, gt=variables)
    return caller.result(given, readers_of(variables, predictions=not parameters))


@lru_cache(maxsize=None)
def _form_of(code: Code, parameter: str) -> Any:
    """A function that lays the (N, 16, 2) predictions out as this parameter takes them."""
    loops = [
        each for each in code.nodes((ast.For, ast.comprehension)) if getattr(each.iter, "id", "") == parameter
    ]
    keys = {
        literal(getattr(each.slice, "value", None)) or literal(each.slice)
        for each in code.nodes(ast.Subscript)
    }
    if loops and "preds" in keys:  # A dict for each batch, as in mmpose 0.x and PaddleDetection.
        return lambda pred: [{"preds": pred, "bbox_ids": list(range(len(pred)))}]
    if loops and isinstance(loops[0].target, ast.Tuple):  # A tuple for each person, in mmpose before 0.10.
        rest = [None] * (len(loops[0].target.elts) - 1)
        return lambda pred: [(pose[None], *rest) for pose in pred]
    if any([literal(each) for each in axes.elts] == [2, 1, 0] for axes in code.nodes((ast.List, ast.Tuple))):
        return lambda pred: pred.transpose(0, 2, 1)  # It reverses the axes to get those of the labels.
    return lambda pred: pred


FAMILY = Family("gt_mat", b"pos_gt_src", recognises, score, reads_labels=True)

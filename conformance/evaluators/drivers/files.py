"""Gives a case to a scorer that reads files. Its readers are replaced, so it opens no real label file."""

from typing import Any, Dict

import numpy as np

from ..loading.failures import Missing
from .layouts import JOINT_LABELS, Array, gt_mat_variables, masked
from .names import with_role
from .outline import Code

_RUNS_A_NETWORK = {"cuda", "backward", "load_state_dict", "load_weights", "DataLoader"}
IN_PLACE_OF_LABELS = "In place of its label file, it is given each case in the layout of gt_valid.mat."


def takes_predictions(code: Code) -> bool:
    """Whether they are an argument or a file, and not the output of a network that it runs."""
    has_them = not code.name or with_role(code.parameters, "pred", "pred_file", "points")
    return bool(has_them) and not code.words & _RUNS_A_NETWORK


def label_variables(gt: Array, pred: Array, head_box: Array) -> Dict[str, Any]:
    """The variables of all the family's files at once, so that no file's name has to be understood."""
    variables = gt_mat_variables(*masked(gt), head_box)
    return {
        **variables,
        **{name: pred.copy() for name in ("preds", "pred", "predictions")},
        "pos_pred_src": pred.transpose(1, 2, 0).copy(),
        "dataset_points": variables["dataset_joints"],
        "RELEASE_img_index": np.arange(1.0, len(gt) + 1)[None],
    }


def savemat(path: str, variables: Dict[str, Any]) -> None:
    try:
        import scipy.io  # Every search of a folder imports this file, and SciPy is slow to load.
    except ImportError as error:
        raise Missing("scipy", error) from error
    scipy.io.savemat(path, variables)


class _File(Dict[str, Any]):
    def __enter__(self) -> "_File":
        return self

    def close(self, *details: Any) -> None:
        pass

    __exit__ = close


def readers_of(variables: Dict[str, Any], predictions: bool) -> Dict[str, Any]:
    """What to replace. With `predictions`, the scorer reads those from a file too."""

    def loadmat(*path: Any, squeeze_me: bool = False, simplify_cells: bool = False, **options: Any) -> Any:
        names = {"dataset_joints": np.array(JOINT_LABELS, dtype=object)}
        return {**variables, **names} if squeeze_me or simplify_cells else dict(variables)

    readers = {"scipy.io.loadmat": loadmat, "scipy.io.savemat": lambda *arguments, **options: None}
    if predictions:
        readers["numpy.load"] = lambda *arguments, **options: variables["preds"]
        readers["h5py.File"] = lambda *arguments, **options: _File(variables)
    return readers

"""The script eval_PCKh.py of bearpaw/pytorch-pose. It reads 1-based points, and prints two decimals."""

import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any, Dict

import numpy as np
from scipy.io import savemat

from ..foreign import find_file, run_file
from ..gt_mat import write_gt_mat
from ..layouts import table
from ..subject import Adapter, Array, Subject


def load(source: Path) -> Subject:
    script = find_file("evaluation/eval_PCKh.py", source)
    sys.path.insert(0, str(script.parent))
    sys.argv[:] = [str(script), "-r", "preds.mat"]

    def score(gt: Array, pred: Array, head_box: Array) -> Dict[str, Any]:
        write_gt_mat(Path("evaluation/data/detections_our_format.mat"), gt, head_box)
        savemat("evaluation/data/detections.mat", {"RELEASE_img_index": np.arange(len(gt)) + 1})
        savemat("preds.mat", {"preds": pred})
        with redirect_stdout(StringIO()) as printed:
            run_file(script, unused=("skimage",), name="__main__")
        header, row = printed.getvalue().strip().splitlines()[-2:]
        # NumPy prints a masked value as two dashes.
        values = map(float, row.replace("--", "nan").split())
        return table(dict(zip(header.replace(",", " ").split(), values)), "Mean")

    return Subject("single", score, decimals=2)


ADAPTER = Adapter("bearpaw/pytorch-pose", load)

"""MPIIDataset.evaluate of HRNet and SimpleBaseline. It takes 0-based predictions, and reads the truth."""

import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Dict

from ..foreign import find_file, run_file
from ..gt_mat import write_gt_mat
from ..layouts import table, with_scores, zero_based
from ..subject import Adapter, Array, Subject


def load(source: Path) -> Subject:
    sys.path.insert(0, str(source / "lib"))
    module = run_file(find_file("lib/dataset/mpii.py", source), unused=("dataset", "torch", "cv2"))
    # Its constructor reads the images' annotations, which scoring does not use.
    dataset = object.__new__(module.MPIIDataset)
    config = SimpleNamespace(DATASET=SimpleNamespace(ROOT=".", TEST_SET="valid"))

    def score(gt: Array, pred: Array, head_box: Array) -> Dict[str, Any]:
        gt, pred = zero_based(gt, pred)
        write_gt_mat(Path("annot/gt_valid.mat"), gt, head_box)
        values, _ = dataset.evaluate(config, with_scores(pred), None)
        return table(values, "Mean")

    return Subject("single", score)


ADAPTER = Adapter("leoxiaobin/deep-high-resolution-net.pytorch", load)

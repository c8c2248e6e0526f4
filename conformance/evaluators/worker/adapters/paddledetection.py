"""PaddleDetection's KeyPointTopDownMPIIEval. It takes 0-based predictions, and reads the truth."""

from pathlib import Path
from typing import Any, Dict, Optional

from ..foreign import find_file, packaged_version, run_file
from ..gt_mat import write_gt_mat
from ..layouts import FLOAT32_DECIMALS, table, with_scores, zero_based
from ..subject import Adapter, Array, Subject


def load(source: Optional[Path]) -> Subject:
    path = find_file("ppdet/metrics/keypoint_metrics.py", source, "paddledet")
    module = run_file(path, unused=("paddle", "ppdet", "pycocotools"))

    def score(gt: Array, pred: Array, head_box: Array) -> Dict[str, Any]:
        gt, pred = zero_based(gt, pred)
        write_gt_mat(Path("mpii_gt_val.mat"), gt, head_box)
        metric = module.KeyPointTopDownMPIIEval("mpii_val.json", len(pred), 16, ".")
        return table(metric.evaluate([{"preds": with_scores(pred)}]), "PCKh")

    return Subject(
        "single", score, FLOAT32_DECIMALS, packaged_version("ppdet/version.py", source, "paddledet")
    )


ADAPTER = Adapter("PaddlePaddle/PaddleDetection", load, installable=True)

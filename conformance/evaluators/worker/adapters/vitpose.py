"""TopDownMpiiDataset of ViTPose and mmpose 0.x. It takes 0-based predictions, and reads the truth."""

from pathlib import Path
from typing import Any, Dict, Optional

from ..foreign import find_file, packaged_version, run_file
from ..gt_mat import write_gt_mat
from ..layouts import FLOAT32_DECIMALS, table, with_scores, zero_based
from ..subject import Adapter, Array, CannotStart, Subject

_REQUIREMENT = "mmpose<1"


def load(source: Optional[Path]) -> Subject:
    version = packaged_version("mmpose/version.py", source, _REQUIREMENT)
    if version and not version.startswith("0."):
        raise CannotStart(f"this is mmpose {version}: check it with the name mmpose")
    path = find_file("mmpose/datasets/datasets/top_down/topdown_mpii_dataset.py", source, _REQUIREMENT)
    # Its constructor reads the images' annotations, which scoring does not use.
    dataset = object.__new__(run_file(path, unused=("mmcv", "mmpose", "torch")).TopDownMpiiDataset)
    dataset.ann_file = "mpii_val.json"

    def score(gt: Array, pred: Array, head_box: Array) -> Dict[str, Any]:
        gt, pred = zero_based(gt, pred)
        write_gt_mat(Path("mpii_gt_val.mat"), gt, head_box)
        batch = {"preds": with_scores(pred), "bbox_ids": list(range(len(pred)))}
        return table(dataset.evaluate([batch], None), "PCKh")

    return Subject("single", score, FLOAT32_DECIMALS, version)


ADAPTER = Adapter("ViTAE-Transformer/ViTPose", load, installable=True)

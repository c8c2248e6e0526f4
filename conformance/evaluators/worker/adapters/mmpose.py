"""MpiiPCKAccuracy of mmpose 1.x. It takes 0-based predictions, a mask, and head sizes."""

from pathlib import Path
from typing import Any, Dict, Optional

from ..foreign import find_file, import_package, packaged_version
from ..layouts import FLOAT32_DECIMALS, head_sizes, masked, table, zero_based
from ..subject import Adapter, Array, CannotStart, Subject


def load(source: Optional[Path]) -> Subject:
    version = packaged_version(find_file("mmpose/__init__.py", source, "mmpose")[0], "mmpose")
    if version.startswith("0."):
        raise CannotStart(f"this is mmpose {version}: check 0.x with the name vitpose")
    metrics = import_package("mmpose.evaluation.metrics", source, "mmpose")

    def score(gt: Array, pred: Array, head_box: Array) -> Dict[str, Any]:
        gt, pred = zero_based(gt, pred)
        samples = [
            {
                "pred_instances": {"keypoints": pose[None]},
                "gt_instances": {
                    "keypoints": points[None],
                    "keypoints_visible": mask[None],
                    "head_size": size,
                },
            }
            for pose, points, mask, size in zip(pred, *masked(gt), head_sizes(head_box))
        ]
        metric = metrics.MpiiPCKAccuracy()
        metric.process([], samples)
        return table(metric.evaluate(len(samples)), "PCK", column="{} PCK")

    return Subject("single", score, FLOAT32_DECIMALS, version)


ADAPTER = Adapter("open-mmlab/mmpose", load, installable=True, supplied=("C1",))

"""mmeval's MpiiPCKAccuracy. It takes 0-based predictions, a mask, and head sizes."""

import logging
from pathlib import Path
from typing import Any, Dict, Optional

from ..foreign import import_package
from ..layouts import FLOAT32_DECIMALS, head_sizes, masked, table, zero_based
from ..subject import Adapter, Array, Subject


def load(source: Optional[Path]) -> Subject:
    # Only its image metrics use these. OpenCV needs libGL, which servers lack, and SciPy is slow to import.
    mmeval = import_package("mmeval", source, "mmeval==0.2.1", unused=("cv2", "scipy"))
    logging.disable(logging.INFO)  # It logs two lines a call, through Rich, which is slow.

    def score(gt: Array, pred: Array, head_box: Array) -> Dict[str, Any]:
        gt, pred = zero_based(gt, pred)
        truths = [
            {"coords": points[None], "mask": annotated[None], "head_size": size.repeat(2)[None]}
            for points, annotated, size in zip(*masked(gt), head_sizes(head_box))
        ]
        return table(mmeval.MpiiPCKAccuracy()([{"coords": pose[None]} for pose in pred], truths), "PCKh")

    return Subject("single", score, FLOAT32_DECIMALS, mmeval.__version__)


ADAPTER = Adapter("open-mmlab/mmeval", load, installable=True, supplied=("C1",))

"""The metric of mmpose 1.x."""

from ..foreign import scorer_at
from ..subject import Adapter

ADAPTER = Adapter(
    "open-mmlab/mmpose",
    scorer_at(
        "mmpose/evaluation/metrics/keypoint_2d_metrics.py", "MpiiPCKAccuracy.compute_metrics", "mmpose"
    ),
    installable=True,
)

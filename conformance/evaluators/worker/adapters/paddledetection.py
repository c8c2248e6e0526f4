"""PaddleDetection's metric."""

from ..foreign import scorer_at
from ..subject import Adapter

ADAPTER = Adapter(
    "PaddlePaddle/PaddleDetection",
    scorer_at("ppdet/metrics/keypoint_metrics.py", "KeyPointTopDownMPIIEval.evaluate", "paddledet"),
    installable=True,
)

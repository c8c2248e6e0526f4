"""The dataset class of ViTPose and mmpose 0.x."""

from ..foreign import scorer_at
from ..subject import Adapter

ADAPTER = Adapter(
    "ViTAE-Transformer/ViTPose",
    scorer_at(
        "mmpose/datasets/datasets/top_down/topdown_mpii_dataset.py", "TopDownMpiiDataset.evaluate", "mmpose<1"
    ),
    installable=True,
)

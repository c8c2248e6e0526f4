"""HRNet's dataset class."""

from ..foreign import scorer_at
from ..subject import Adapter

ADAPTER = Adapter(
    "leoxiaobin/deep-high-resolution-net.pytorch", scorer_at("lib/dataset/mpii.py", "MPIIDataset.evaluate")
)

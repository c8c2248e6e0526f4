"""SimpleBaseline's dataset class."""

from ..foreign import scorer_at
from ..subject import Adapter

ADAPTER = Adapter(
    "microsoft/human-pose-estimation.pytorch", scorer_at("lib/dataset/mpii.py", "MPIIDataset.evaluate")
)

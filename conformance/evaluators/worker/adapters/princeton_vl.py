"""The test script of the stacked hourglass in PyTorch."""

from ..foreign import scorer_at
from ..subject import Adapter

ADAPTER = Adapter("princeton-vl/pytorch_stacked_hourglass", scorer_at("test.py", "mpii_eval"))

"""SimpleBaseline, whose scorer HRNet took over."""

from ..subject import Adapter
from .hrnet import load

ADAPTER = Adapter("microsoft/human-pose-estimation.pytorch", load)

"""The evaluation script of bearpaw/pytorch-pose."""

from ..foreign import scorer_at
from ..subject import Adapter

ADAPTER = Adapter("bearpaw/pytorch-pose", scorer_at("evaluation/eval_PCKh.py"))

"""One module for each family of scorers: how to recognise it, and how to call it.

The drivers run in the evaluator's own interpreter, and so keep to the limits that worker/__init__.py states.
"""

from typing import Dict

from . import arrays, gt_mat, gt_mat_octave, openmmlab, poseval, ppn, princeton, reference, toolkit
from .family import Family

_DRIVERS = (gt_mat, openmmlab, princeton, reference, gt_mat_octave, toolkit, arrays, poseval, ppn)
FAMILIES: Dict[str, Family] = {each.FAMILY.name: each.FAMILY for each in _DRIVERS}
"""Of two scorers in one checkout, that of the earlier family is checked."""

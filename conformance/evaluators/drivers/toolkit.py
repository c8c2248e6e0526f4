"""A copy of the toolkit, which is known by the names of its files. The oracle runs it, and not the worker."""

from .family import Family
from .outline import Code

ENTRY_POINTS = {"single": "evaluatePCKh.m", "multi": "evaluateAP.m"}


def recognises(code: Code) -> bool:
    """One file stands for the copy."""
    present = [name for name in ENTRY_POINTS.values() if code.path.with_name(name).is_file()]
    return present[:1] == [code.path.name]


FAMILY = Family("toolkit", b"", recognises, None, task=None, suffix=".m", reads_labels=True)

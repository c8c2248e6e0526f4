"""What a conversion keeps, loses and lacks. That is not predicted: the new file is read back.

An unknown value is NaN or empty text, and is never filled in silently.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conformance.scoring.convert.files import Fields
from mpii_ref.arrays import Bools
from mpii_ref.errors import Problem, counted

_ADDED = {
    "head boxes": "made up: {}. The layout needs a box, so each is a square that gives the same head size",
    "scales": "derived: {}. Each is the head size over 25, as MPII defines it",
    "scores": "made up: {}. The layout needs a third value for each joint, so each is 1",
    "pose scores": "derived: {}. Each is the mean of its joints' scores",
    "image ids": "derived: {}. Each is the number in the image's name",
    "indices": "derived: {}. They only count the rows",
}
_NOISE = 1e-9


class Conversion(NamedTuple):
    summary: str
    problems: list[Problem]
    """Those of the source, which the new file inherits."""
    remarks: list[str]


def known(fields: Fields) -> Fields:
    """A reader fails on a field that is left out, whereas it might use one that holds nothing."""
    return {name: values for name, values in fields.items() if _is_known(values).any()}


def missing(fields: Fields, reader: str, *unit: str) -> Iterator[str]:
    names = defaultdict(list)
    for name, values in fields.items():
        if count := int((~_is_known(values)).sum()):
            names[count].append(name)
    for count, listed in names.items():
        yield f"missing: {', '.join(listed)} of {counted(count, *unit)}, for {reader}"


def differences(before: Fields, after: Fields, *unit: str) -> Iterator[str]:
    """Each field has a row for each person or pose, and the name by which a message calls it."""
    kept = [name for name in before if (_is_given(before[name]) & _is_given(after[name])).any()]
    yield f"kept: the {', '.join(kept)}. Nothing else is copied"
    for name, old in before.items():
        new = after[name]
        had, has = _is_given(old), _is_given(new)
        same = np.isclose(old, new, _NOISE, _NOISE, equal_nan=True) if old.dtype.kind == "f" else old == new
        for rows, says in (
            (had & ~has, "lost: {}"),
            (had & has & _anywhere(~np.asarray(same)), "changed: {}"),
            (has & ~had, _ADDED.get(name, "made up: {}")),
        ):
            if rows.any():
                yield says.format(f"the {name} of {counted(int(rows.sum()), *unit)}")


def _is_known(values: Any) -> Bools:
    array = np.asarray(values)
    return _is_given(array) if array.dtype.kind in "fU" else np.array([True])


def _is_given(values: NDArray[Any]) -> Bools:
    return _anywhere(~np.isnan(values) if values.dtype.kind == "f" else values != values.dtype.type())


def _anywhere(marks: Bools) -> Bools:
    return np.asarray(marks.any(axis=tuple(range(1, marks.ndim))))

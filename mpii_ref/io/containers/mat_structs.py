"""Official structures that are not as MATLAB makes them.

SciPy writes a cell of structs for a list of dicts or of objects, where MATLAB has a struct array.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mpii_ref.official import HEAD_FIELDS, MatValue

_ONE_NUMBER = {"id", "x", "y", "score", "scale", *HEAD_FIELDS}


def misfits(value: Any, where: str, field: str = "") -> Iterator[str]:
    """The fields that should hold one number, and do not. It is slow, so it runs after parsing has failed."""
    is_number = isinstance(value, np.ndarray) and value.size <= 1 and value.dtype.kind in "biuf"
    if field in _ONE_NUMBER and not is_number:
        yield f"{where} is not one number"
    for place, record in enumerate(value.ravel(order="F") if _fields(value) else (), 1):
        for name in _fields(value):
            yield from misfits(record[name], f"{where}({place}).{name}", name)


def has_cells(value: MatValue) -> bool:
    """Whether an annolist, or RELEASE or the annolist in it, is a cell."""
    if "annolist" in (value.dtype.names or ()) and value.size == 1:
        return _is_cell_of_structs(value["annolist"].flat[0])
    return _is_cell_of_structs(value)


def without_cells(value: Any) -> Any:
    """With every cell of structs as a struct array, at any depth. A field that a struct lacks is empty."""
    if _is_cell_of_structs(value):
        structs = [record for each in value.ravel(order="F") for record in each.ravel(order="F")]
        fields = dict.fromkeys(field for struct in structs for field in struct.dtype.names)
        value = np.empty(len(structs), dtype=[(field, object) for field in fields])
        for field in fields:
            column = value[field]
            for place, struct in enumerate(structs):
                column[place] = struct[field] if field in struct.dtype.names else np.empty((0, 0))
    for field in _fields(value):
        column = value[field]
        for at, item in np.ndenumerate(column):
            column[at] = without_cells(item)
    return value


def _fields(value: Any) -> tuple[str, ...]:
    return (isinstance(value, np.ndarray) and value.dtype.names) or ()


def _is_cell_of_structs(value: Any) -> bool:
    is_cell = isinstance(value, np.ndarray) and value.dtype == object and value.size > 0
    return is_cell and all(map(_fields, value.flat))

"""Finding the field of an official structure that holds something else than it should.

The check is slow, so it runs only after parsing has failed. If it finds nothing, the fault is the parser's.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mpii_ref.official import HEAD_FIELDS

# A dict is a struct array with any of these fields, a list is a cell, and text says what a value must be.
_NUMBER, _VALUE, _NUMBERS, _INDICES = "one number", "one value", "numbers", "whole numbers"
_POINT = dict.fromkeys(("id", "x", "y", "score"), _NUMBER) | {"is_visible": _VALUE}
_RECT = dict.fromkeys((*HEAD_FIELDS, "scale"), _NUMBER) | {
    "objpos": {"x": _NUMBER, "y": _NUMBER},
    "annopoints": {"point": _POINT},
}
ANNOLIST = {"image": {"name": {}}, "annorect": _RECT}
RELEASE = {"annolist": ANNOLIST, "img_train": _NUMBERS, "single_person": [_INDICES], "act": {"cat_name": {}}}
GROUPS = [[_INDICES]]


def misfits(value: Any, shape: Any, where: str) -> Iterator[str]:
    if not isinstance(value, np.ndarray):
        yield f"{where} is a sparse matrix or an object"
    elif isinstance(shape, dict):
        fields = [field for field in value.dtype.names or () if field in shape]
        for place, record in enumerate(value.ravel(order="F") if fields else (), 1):
            for field in fields:
                yield from misfits(record[field], shape[field], f"{where}({place}).{field}")
    elif isinstance(shape, list) and value.dtype == object:
        for place, item in enumerate(value.ravel(order="F"), 1):
            yield from misfits(item, shape[0], f"{where}{{{place}}}")
    elif isinstance(shape, list):
        yield from misfits(value, _INDICES, where)
    elif not _fits(value, shape):
        yield f"{where} is not {shape}"


def _fits(value: Any, kind: str) -> bool:
    if value.size == 0 and not value.dtype.names:
        return True
    if value.dtype.kind not in ("biufU" if kind == _VALUE else "biuf"):
        return False
    if kind == _INDICES:
        return bool((np.abs(value.astype(np.float64)) < 2**31).all())
    return kind == _NUMBERS or value.size == 1

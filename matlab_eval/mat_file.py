"""Trees of plain values as MAT 5 files.

A dict is a struct, and a list of dicts a 1xN struct array in which a field that one lacks is `[]`. A tuple is
a cell column. None and an empty list are `[]`. Python numbers are doubles, NumPy's values and bools keep
their class, and a list of numbers is a column of doubles.

SciPy takes over a minute for the million small arrays of a test set. So the common values are packed here,
and only the rare ones are left to SciPy.
"""

import struct
import zlib
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

_INT8, _INT32, _UINT32, _DOUBLE, _MATRIX, _COMPRESSED, _UTF8 = 1, 5, 6, 9, 14, 15, 16
_CELL_CLASS, _STRUCT_CLASS, _CHAR_CLASS, _DOUBLE_CLASS = 1, 2, 4, 6
_FILE_HEADER, _STRUCT_HEADER = 128, 64


@dataclass(frozen=True)
class EmptyStruct:
    """A 0x0 struct array, which unlike `[]` has fields."""

    fields: tuple[str, ...]


def write_mat(path: Path, variables: dict[str, Any]) -> None:
    packed = (zlib.compress(_packed(tree, name)) for name, tree in variables.items())
    parts = [struct.pack("=II", _COMPRESSED, len(each)) + each for each in packed]
    path.write_bytes(b"".join([_by_scipy({}), *parts]))


def mat_bytes(name: str, tree: Any) -> bytes:
    """A whole file with one variable, not compressed."""
    return _by_scipy({}) + _packed(tree, name)


def _packed(value: Any, name: str = "") -> bytes:
    """Only a variable has a name. A value inside a struct or a cell has none."""
    if type(value) in (int, float) and not name:
        return _BEFORE_A_NUMBER + struct.pack("=d", value)
    if type(value) is str and value and value.isascii():
        return _matrix(_CHAR_CLASS, 1, len(value), name, _element(_UTF8, value.encode()))
    if isinstance(value, tuple):
        return _matrix(_CELL_CLASS, len(value), 1, name, b"".join(map(_packed, value)))
    if isinstance(value, EmptyStruct):
        return _matrix(_STRUCT_CLASS, 0, 0, name, _field_names(value.fields))
    if isinstance(value, dict):
        return _packed_list([value], name)
    if value is None or isinstance(value, list):
        return _packed_list(value or [], name)
    if name:
        return _by_scipy({name: value})[_FILE_HEADER:]
    return _by_scipy({"in": {"a": value}})[_FILE_HEADER + _STRUCT_HEADER :]


def _packed_list(items: list[Any], name: str) -> bytes:
    if items and not isinstance(items[0], dict):
        column = np.array(items, dtype=np.float64)[:, None]
        if column.ndim > 2:
            return _packed(column, name)
        return _matrix(_DOUBLE_CLASS, len(items), 1, name, _element(_DOUBLE, column.tobytes()))
    if not (fields := tuple(dict.fromkeys(field for record in items for field in record))):
        return _matrix(_DOUBLE_CLASS, 0, 0, name, _element(_DOUBLE, b""))
    values = b"".join([_packed(record.get(field)) for record in items for field in fields])
    return _matrix(_STRUCT_CLASS, 1, len(items), name, _field_names(fields) + values)


@cache
def _field_names(fields: tuple[str, ...]) -> bytes:
    width = max(map(len, fields), default=0) + 1
    names = b"".join(field.encode().ljust(width, b"\0") for field in fields)
    return struct.pack("=Ii", 4 << 16 | _INT32, width) + _element(_INT8, names)


def _matrix(class_: int, rows: int, columns: int, name: str, content: bytes) -> bytes:
    flags_and_shape = struct.pack("=8I", _UINT32, 8, class_, 0, _INT32, 8, rows, columns)
    return _element(_MATRIX, flags_and_shape + _element(_INT8, name.encode()) + content)


def _element(type_: int, content: bytes) -> bytes:
    return struct.pack("=II", type_, len(content)) + content + bytes(-len(content) % 8)


def _by_scipy(variables: dict[str, Any]) -> bytes:
    from scipy.io import savemat

    savemat(file := BytesIO(), variables)
    return file.getvalue()


_BEFORE_A_NUMBER = _matrix(_DOUBLE_CLASS, 1, 1, "", _element(_DOUBLE, bytes(8)))[:-8]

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
    packed = (zlib.compress(_variable(name, tree)) for name, tree in variables.items())
    parts = [struct.pack("=II", _COMPRESSED, len(each)) + each for each in packed]
    path.write_bytes(b"".join([_by_scipy({}), *parts]))


def mat_bytes(name: str, tree: Any) -> bytes:
    """A whole file with one variable, not compressed."""
    return _by_scipy({}) + _variable(name, tree)


def _variable(name: str, tree: Any) -> bytes:
    return _container(tree, name) or _by_scipy({name: _plain(tree)})[_FILE_HEADER:]


def _plain(value: Any) -> Any:
    if isinstance(value, EmptyStruct):
        return np.empty((0, 0), dtype=[(field, object) for field in value.fields])
    if isinstance(value, tuple):
        return np.empty((0, 1), dtype=object)
    if isinstance(value, list | dict):
        return np.array(value, dtype=np.float64)[:, None] if value and value[0] != {} else np.empty((0, 0))
    return value


def _packed(value: Any) -> bytes:
    if value is None:
        return _packed([])
    if type(value) in (int, float):
        return _BEFORE_A_NUMBER + struct.pack("=d", value)
    if type(value) is str and value and value.isascii():
        return _matrix(_CHAR_CLASS, 1, len(value), "", _element(_UTF8, value.encode()))
    if type(value) is list and all(type(item) is int for item in value):
        numbers = struct.pack(f"={len(value)}d", *value)
        return _matrix(_DOUBLE_CLASS, len(value), min(len(value), 1), "", _element(_DOUBLE, numbers))
    return _container(value) or _by_scipy({"in": {"a": _plain(value)}})[_FILE_HEADER + _STRUCT_HEADER :]


def _container(value: Any, name: str = "") -> bytes | None:
    """None for all but a struct array or a cell that holds something."""
    if isinstance(value, tuple) and value:
        return _matrix(_CELL_CLASS, len(value), 1, name, b"".join(map(_packed, value)))
    records = [value] if isinstance(value, dict) else value
    if not (isinstance(records, list) and records and isinstance(records[0], dict)):
        return None
    if not (fields := tuple(dict.fromkeys(field for record in records for field in record))):
        return None
    values = b"".join([_packed(record.get(field)) for record in records for field in fields])
    return _matrix(_STRUCT_CLASS, 1, len(records), name, _field_names(fields) + values)


@cache
def _field_names(fields: tuple[str, ...]) -> bytes:
    width = max(map(len, fields)) + 1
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

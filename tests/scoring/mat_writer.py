"""MAT files as MATLAB writes them: unlike SciPy, it stores whole doubles as uint8 or int16."""

import struct
import zlib
from functools import lru_cache

import numpy as np

HEADER = b"MATLAB 5.0 MAT-file".ljust(124) + b"\x00\x01IM"
CELL, STRUCT, CHAR, DOUBLE, LOGICAL = 1, 2, 4, 6, 0x209


def element(kind, data):
    if 0 < len(data) <= 4:
        return struct.pack("<HH", kind, len(data)) + data.ljust(4, b"\0")
    return struct.pack("<II", kind, len(data)) + data + b"\0" * (-len(data) % 8)


def matrix(flags, shape, body, name=""):
    head = struct.pack("<4I2I2i", 6, 8, flags, 0, 5, 8, *shape) + element(1, name.encode())
    return struct.pack("<II", 14, len(head) + len(body)) + head + body


def compressed(variable):
    packed = zlib.compress(variable, 1)
    return struct.pack("<II", 15, len(packed)) + packed


@lru_cache(maxsize=2**14, typed=True)
def scalar(value):
    if value is None:
        return matrix(DOUBLE, (0, 0), element(2, b""))
    if isinstance(value, bool):
        return matrix(LOGICAL, (1, 1), element(2, bytes([value])))
    if isinstance(value, str):
        return matrix(CHAR, (min(len(value), 1), len(value)), element(16, value.encode()))
    kind, code = (9, "<d") if value % 1 else (2, "B") if 0 <= value < 256 else (3, "<h")
    return matrix(DOUBLE, (1, 1), element(kind, struct.pack(code, value if kind == 9 else int(value))))


@lru_cache
def field_names(fields):
    return element(5, struct.pack("<i", 32)) + element(
        1, b"".join(f.encode().ljust(32, b"\0") for f in fields)
    )


def encode(value, name=""):
    """A dict is a struct, a list a struct array, a tuple a cell, and an array a column of small doubles."""
    if value is None or type(value) in (int, float, bool, str):
        return scalar(value)
    if isinstance(value, dict):
        value = [value]
    if isinstance(value, list) and value:
        fields = tuple(dict.fromkeys(field for record in value for field in record))
        body = b"".join([encode(record.get(field)) for record in value for field in fields])
        return matrix(STRUCT, (1, len(value)), field_names(fields) + body, name)
    if isinstance(value, tuple):
        return matrix(CELL, (len(value), 1), b"".join(map(encode, value)), name)
    if isinstance(value, np.ndarray):
        return matrix(DOUBLE, (len(value), 1), element(2, value.astype(np.uint8).tobytes()), name)
    return scalar(None)


def write(path, **variables):
    path.write_bytes(HEADER + b"".join(compressed(encode(value, name)) for name, value in variables.items()))
    return path

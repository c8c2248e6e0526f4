"""MAT files up to version 7, which alone can hold the official structures."""

import io
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat, whosmat

from mpii_ref.errors import InputError
from mpii_ref.io.limits import MAX_UNPACKED_BYTES, require_array_size
from mpii_ref.io.variables import Arrays, Extras, GroupsFile, Monitor, record_to_arrays
from mpii_ref.official import MatValue, parse_annolist, parse_groups, parse_release

_HEADER_BYTES, _COMPRESSED = 128, 15
_BLOCK = 2**16
_LOADING_SHARE = 0.8  # Of the time. The rest goes to flattening.


def decode(content: bytes, monitor: Monitor) -> Arrays:
    monitor.admit(len(content))
    monitor.admit(_unpacked_size(content))
    listed = whosmat(io.BytesIO(content))
    wanted = {name: shape for name, shape, kind in listed if kind != "cell" or name == "groups"}
    for name, shape in wanted.items():
        require_array_size(name, shape)
    stream = _Reporting(io.BytesIO(content), lambda at: monitor.advance(_LOADING_SHARE * at / len(content)))
    loaded = loadmat(io.BufferedReader(stream, _BLOCK), mat_dtype=True, variable_names=list(wanted))
    variables = {name: loaded[name] for name in wanted if isinstance(loaded[name], np.ndarray)}
    # Freeing RELEASE's millions of arrays takes half a second. A cycle leaves them to the child's exit.
    loaded["__cycle__"] = loaded
    plain = {name: value for name, value in variables.items() if value.dtype.kind in "biuf"}
    return plain | _structures(variables, monitor)


def _structures(variables: Arrays, monitor: Monitor) -> Arrays:
    records: list[Any] = []
    annolists = {name: value for name, value in variables.items() if _has(value, "annorect")}
    activities = np.empty(0, dtype=np.str_)
    if (release := variables.get("RELEASE")) is not None:
        records.append(parse_release(release))
        activities = _activities(release)
        if _has(release, "annolist"):
            annolists = {"RELEASE": release["annolist"].flat[0]}
    if "pred" in annolists:  # A saved workspace also holds the annolist that `pred` was copied from.
        annolists = {"pred": annolists["pred"]}
    if len(annolists) > 1:
        raise InputError(f"it holds several annolists: {', '.join(annolists)}. Save the one to use alone.")
    for name, value in annolists.items():
        annolist = parse_annolist(
            value, lambda share: monitor.advance(_LOADING_SHARE + (1 - _LOADING_SHARE) * share)
        )
        records += [annolist, Extras(name, activities)]
    if "groups" in variables and variables["groups"].dtype == object:
        records.append(GroupsFile.of(parse_groups(variables["groups"])))
    return {name: array for record in records for name, array in record_to_arrays(record).items()}


def _has(value: MatValue, field: str) -> bool:
    return field in (value.dtype.names or ())


def _activities(release: MatValue) -> NDArray[np.str_]:
    act: MatValue = release["act"].flat[0] if _has(release, "act") else np.empty(0)
    names: list[MatValue] = act["cat_name"].ravel(order="F").tolist() if _has(act, "cat_name") else []
    return np.array([str(name.flat[0]) if name.size else "" for name in names], dtype=np.str_)


def _unpacked_size(content: bytes) -> int:
    """Inflate without keeping anything, and stop at the limit. SciPy would allocate whatever is there."""
    order = "<" if content[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">"
    at, size = _HEADER_BYTES, 0
    while at < len(content):
        kind, length = struct.unpack(order + "II", content[at : at + 8].ljust(8, b"\0"))
        start, at = at + 8, at + 8 + length
        if at > len(content):
            raise InputError("it is cut off in the middle of a variable. Copy or save it again.")
        if kind != _COMPRESSED:
            size += length
            continue
        inflater = zlib.decompressobj()
        for block in range(start, at, _BLOCK // 4):
            size += len(inflater.decompress(content[block : min(block + _BLOCK // 4, at)]))
            if size > MAX_UNPACKED_BYTES:
                return size
    return size


@dataclass
class _Reporting(io.RawIOBase):
    """A stream that tells how far it has been read."""

    source: io.BytesIO
    report: Callable[[int], None]

    def readinto(self, buffer: Any) -> int:
        self.report(self.source.tell())
        return self.source.readinto(buffer)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self.source.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

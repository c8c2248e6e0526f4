"""MAT files up to version 7, which alone can hold the official structures."""

import io
import os
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, product
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat

from mpii_ref.errors import InputError
from mpii_ref.io.containers.nested import flattened
from mpii_ref.io.faults import damaged
from mpii_ref.io.isolation import Monitor
from mpii_ref.io.limits import MAX_BYTES, require_array_size
from mpii_ref.io.variables import Arrays, note, record_to_arrays
from mpii_ref.official import HEAD_FIELDS, MatValue, parse_annolist, parse_groups, parse_release

_HEADER_BYTES, _COMPRESSED = 128, 15
_BLOCK = 2**16
_LOADING_SHARE = 0.8  # Of the time. The rest goes to flattening.
_OPAQUE = 17  # MATLAB's strings, tables and dates.
_KINDS = {1: "a cell", 2: "a struct", 4: "text", 5: "a sparse matrix"}
_NUMBERS = range(6, 16)
_ONE_NUMBER = {"id", "x", "y", "score", "scale", *HEAD_FIELDS}


class _Variable(NamedTuple):
    name: str
    kind: str
    shape: tuple[int, ...]
    is_official: bool
    """It is RELEASE, an annolist or the cell of groups."""
    unpacked_bytes: int


def decode(source: IO[bytes], monitor: Monitor) -> Arrays:
    """Only numbers and the official structures must load, so that nothing else in a workspace can fail."""
    size = os.fstat(source.fileno()).st_size
    monitor.admit(size)
    listed = list(_variables(source, size))
    monitor.admit(sum(variable.unpacked_bytes for variable in listed))
    reporting = _Reporting(source.fileno(), closefd=False)
    reporting.report = lambda at: monitor.send(_LOADING_SHARE * at / size)
    stream = io.BufferedReader(reporting, _BLOCK)
    arrays: Arrays = {}
    structures: Arrays = {}
    for name, kind, shape, is_official, _ in listed:
        if name in arrays | structures:
            raise damaged(f"it has two variables named {name}")
        if is_official:
            structures[name] = _load(stream, name, mat_dtype=True)
        elif name and kind == "numbers":  # They keep the type that they are stored in, which may be complex.
            require_array_size(name, shape)
            arrays[name] = _load(stream, name)
        elif name:
            arrays |= _other(stream, name, kind)
    in_cells = {name for name, value in structures.items() if name != "groups" and _has_cells(value)}
    structures |= {name: _without_cells(structures[name]) for name in in_cells}
    try:
        return arrays | _structures(structures, in_cells)
    except InputError:
        raise
    except (ArithmeticError, AttributeError, LookupError, RuntimeWarning, TypeError, ValueError) as error:
        found = chain.from_iterable(_misfits(value, name) for name, value in structures.items())
        cause = next(found, f"{error}. If no field is at fault, this is a bug in mpii-conformance")
        raise InputError(f"it is not laid out as MPII files are: {cause}.") from error


def _load(source: IO[bytes], name: str, **options: bool) -> Any:
    source.seek(0)
    loaded = loadmat(source, variable_names=[name], **options)
    # Freeing RELEASE's millions of arrays takes half a second. A cycle leaves them to the child's exit.
    loaded["__cycle__"] = loaded
    if not isinstance(loaded.get(name), np.ndarray) and not options.get("simplify_cells"):
        raise damaged(f"its variable {name} cannot be read")
    return loaded[name]


def _other(source: IO[bytes], name: str, kind: str) -> Arrays:
    """A struct, a cell or text may hold poses, or the names of their images."""
    with suppress(Exception):
        if kind in ("a struct", "a cell", "text"):
            return flattened({name: _load(source, name, simplify_cells=True)})
    return {name: note(kind)}


def _structures(variables: Arrays, in_cells: set[str]) -> Arrays:
    records: list[Any] = []
    annolists = {name: value for name, value in variables.items() if "annorect" in _fields(value)}
    arrays: Arrays = {}
    if (release := variables.get("RELEASE")) is not None:
        if {"img_train", "single_person"} & set(_fields(release)) or "annolist" not in _fields(release):
            records.append(parse_release(release))
        arrays["Activities/names"] = _activities(release)
        if "annolist" in _fields(release):
            annolists = {"RELEASE": release["annolist"].flat[0]}
    if "pred" in annolists:  # A saved workspace also holds the annolist that `pred` was copied from.
        annolists = {"pred": annolists["pred"]}
    if len(annolists) > 1:
        raise InputError(f"it holds several annolists: {', '.join(annolists)}. Save the one to use alone.")
    for name, value in annolists.items():
        records.append(replace(parse_annolist(value), variable=name, in_cells=name in in_cells))
    arrays |= {name: array for record in records for name, array in record_to_arrays(record).items()}
    if "groups" in variables and variables["groups"].dtype == object:
        images, members = zip(*parse_groups(variables["groups"]), strict=True)
        arrays["Groups/sizes"] = np.array([images, list(map(len, members))])
        arrays["Groups/members"] = np.concatenate(members)
    for name in variables.keys() - annolists.keys() - {"RELEASE", "groups"}:
        arrays[name] = note("a struct")
    return arrays


def _fields(value: Any) -> tuple[str, ...]:
    return (isinstance(value, np.ndarray) and value.dtype.names) or ()


def _activities(release: MatValue) -> NDArray[np.str_]:
    act: MatValue = release["act"].flat[0] if "act" in _fields(release) else np.empty(0)
    names: list[MatValue] = act["cat_name"].ravel(order="F").tolist() if "cat_name" in _fields(act) else []
    return np.array([str(name.flat[0]) if name.size else "" for name in names], dtype=np.str_)


def _misfits(value: Any, where: str, field: str = "") -> Iterator[str]:
    """The fields that should hold one number, and do not. It is slow, so it runs after parsing has failed."""
    is_number = isinstance(value, np.ndarray) and value.size <= 1 and value.dtype.kind in "biuf"
    if field in _ONE_NUMBER and not is_number:
        yield f"{where} is not one number"
    for place, record in enumerate(value.ravel(order="F") if _fields(value) else (), 1):
        for name in _fields(value):
            yield from _misfits(record[name], f"{where}({place}).{name}", name)


def _has_cells(value: MatValue) -> bool:
    """Whether an annolist, or RELEASE or the annolist in it, is a cell."""
    if "annolist" in _fields(value) and value.size == 1:
        return _is_cell_of_structs(value["annolist"].flat[0])
    return _is_cell_of_structs(value)


def _without_cells(value: Any) -> Any:
    """With every cell of structs as a struct array, at any depth. A field that a struct lacks is empty."""
    if _is_cell_of_structs(value):
        records = [record for each in value.ravel(order="F") for record in each.ravel(order="F")]
        fields = dict.fromkeys(field for record in records for field in record.dtype.names)
        value = np.empty(len(records), dtype=[(field, object) for field in fields])
        for field, (place, record) in product(fields, enumerate(records)):
            value[field][place] = record[field] if field in record.dtype.names else np.empty((0, 0))
    for field in _fields(value):
        for at, item in np.ndenumerate(value[field]):
            value[field][at] = _without_cells(item)
    return value


def _is_cell_of_structs(value: Any) -> bool:
    """SciPy writes one for a list of dicts or of objects, where MATLAB has a struct array."""
    is_cell = isinstance(value, np.ndarray) and value.dtype == object and value.size > 0
    return is_cell and all(map(_fields, value.flat))


def _variables(source: IO[bytes], size: int) -> Iterator[_Variable]:
    """Inflate each without keeping it, and stop at the limit. SciPy would allocate whatever is there."""
    if size < _HEADER_BYTES:
        raise InputError("it is cut off in its header. Copy or save it again.")
    order = "<" if source.read(_HEADER_BYTES).endswith(b"IM") else ">"
    at, total = _HEADER_BYTES, 0
    while at < size and total <= MAX_BYTES:
        source.seek(at)
        kind, length = struct.unpack(order + "II", source.read(8).ljust(8, b"\0"))
        if (at := at + 8 + length) > size:
            raise InputError("it is cut off in the middle of a variable. Copy or save it again.")
        if kind == _COMPRESSED:
            start, unpacked = _inflate(source, length, MAX_BYTES - total)
        else:
            start, unpacked = source.read(min(length, _BLOCK)), length
        total += unpacked
        yield _describe(start, order, unpacked)


def _inflate(source: IO[bytes], length: int, limit: int) -> tuple[bytes, int]:
    """The start of a compressed variable, without its tag, and its size."""
    inflater, start, size = zlib.decompressobj(), b"", 0
    while length and size <= limit and (packed := source.read(min(length, _BLOCK // 4))):
        length -= len(packed)
        size += len(block := inflater.decompress(packed))
        start += block[: _BLOCK - len(start)]
    return start[8:], size


def _describe(start: bytes, order: str, unpacked_bytes: int) -> _Variable:
    """A variable begins with its class, its shape unless it is opaque, its name, and any field names."""
    parts, at = [], 0
    for _ in range(3):
        tag, length = struct.unpack(order + "II", start[at : at + 8].ljust(8, b"\0"))
        is_small = tag >> 16 > 0
        parts.append(start[at + 4 : at + 4 + (tag >> 16)] if is_small else start[at + 8 : at + 8 + length])
        at += 8 if is_small else 8 + length + -length % 8
    number = struct.unpack(order + "I", parts[0][:4].ljust(4, b"\0"))[0] & 0xFF
    name = parts[1 if number == _OPAQUE else 2].decode("latin1").replace("/", "_")
    shape = struct.unpack_from(f"{order}{len(parts[1]) // 4}I", parts[1])
    kind = "numbers" if number in _NUMBERS else _KINDS.get(number, "an object")
    has_annolist = name == "RELEASE" or b"annorect\0" in start
    is_official = (has_annolist and kind in ("a struct", "a cell")) or (name, kind) == ("groups", "a cell")
    return _Variable(name, kind, shape, is_official, unpacked_bytes)


class _Reporting(io.FileIO):
    """A file that tells how far it has been read."""

    report: Callable[[int], None]

    def readinto(self, buffer: Any) -> int | None:
        self.report(self.tell())
        return super().readinto(buffer)

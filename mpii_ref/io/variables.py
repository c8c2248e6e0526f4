"""What a decoded file is: named flat arrays, which can travel between processes and into the cache.

What could not be decoded is a note under its name. It is an error only when somebody asks for its numbers.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Floats, Ints
from mpii_ref.errors import InputError

Arrays = dict[str, NDArray[Any]]
Record = TypeVar("Record")

_IN_WORDS = {"Release": "RELEASE", "Annolist": "an annolist", "Groups": "the cell groups"}


def record_to_arrays(record: Any) -> Arrays:
    """A dataclass of arrays, under names such as `Annolist/points`, which no variable can have."""
    kind = type(record).__name__
    return {f"{kind}/{field}": np.asarray(value) for field, value in vars(record).items()}


def record_from_arrays(kind: type[Record], arrays: Arrays) -> Record | None:
    prefix = f"{kind.__name__}/"
    found = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
    values = {name: array if array.ndim else array.item() for name, array in found.items()}
    return kind(**values) if values else None


def note(what: str) -> NDArray[np.str_]:
    return np.array(what)


def is_note(array: NDArray[Any]) -> bool:
    return array.ndim == 0 and array.dtype.kind == "U"


def listing(items: Iterable[str]) -> str:
    listed = list(items)
    return ", ".join([*listed[:8], "..."] if len(listed) > 8 else listed)


def inventory(arrays: Arrays) -> str:
    """What a file holds, for a message."""
    plain = {name: array for name, array in arrays.items() if "/" not in name}
    listed = [
        f"{name} ({array})" if is_note(array) else f"{name} {array.shape}" for name, array in plain.items()
    ]
    kinds = {name.partition("/")[0] for name in arrays.keys() - plain}
    return listing(listed + [said for kind, said in _IN_WORDS.items() if kind in kinds]) or "no plain arrays"


def numbers(arrays: Arrays, name: str, shape: tuple[int, ...] | None = None) -> Floats:
    """A variable as float64. In `shape`, -1 is any length, and a MATLAB row or column counts as a vector."""
    if name not in arrays:
        raise InputError(f"it has no variable {name}, which this kind of file needs. Use the complete file.")
    array = arrays[name]
    if is_note(array):
        raise InputError(f"its {name} cannot be read: {array}.")
    with suppress(ValueError):
        array = array.astype(np.float64) if array.dtype.kind == "U" else array
    if array.dtype.kind not in "biuf":
        raise InputError(f"its {name} holds {array.dtype.name} values. Save it as real numbers.")
    if shape and len(shape) == 1 and array.ndim == 2 and 1 in array.shape:
        array = array.ravel()
    if shape and (
        array.ndim != len(shape)
        or any(want not in (-1, got) for want, got in zip(shape, array.shape, strict=True))
    ):
        wanted = " x ".join("N" if length < 0 else str(length) for length in shape)
        why = "for MPII's 16 joints" if 16 in shape else "to fit the other variables"
        raise InputError(f"its {name} has the shape {array.shape}. It must be {wanted}, {why}.")
    with np.errstate(all="ignore"):  # A signalling NaN is a NaN.
        return array.astype(np.float64, copy=False)


def whole_numbers(arrays: Arrays, name: str, length: int = -1) -> Ints:
    values = numbers(arrays, name, (length,))
    if not ((values >= 0) & (values < 2**31)).all() or (values % 1).any():
        raise InputError(f"its {name} has a negative, fractional or missing value. Give whole numbers.")
    return values.astype(np.intp)

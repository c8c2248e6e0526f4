"""Checks of the arrays that a file holds."""

import numpy as np

from mpii_ref._arrays import Floats, Ints
from mpii_ref._errors import InputError
from mpii_ref._io.tables import Arrays


def numbers(arrays: Arrays, name: str, shape: tuple[int, ...] | None = None) -> Floats:
    """A variable as float64. In `shape`, -1 is any length, and a MATLAB row or column counts as a vector."""
    if name not in arrays:
        raise InputError(f"it has no variable {name}, which this kind of file needs. Use the complete file.")
    array = arrays[name]
    if array.dtype.kind not in "biuf":
        raise InputError(f"its {name} holds {array.dtype.name} values. Save it as real numbers.")
    if shape and len(shape) == 1 and array.ndim == 2 and 1 in array.shape:
        array = array.ravel()
    if shape and (
        array.ndim != len(shape)
        or any(want not in (-1, got) for want, got in zip(shape, array.shape, strict=True))
    ):
        wanted = " x ".join("N" if length < 0 else str(length) for length in shape)
        raise InputError(
            f"its {name} has the shape {array.shape}. It must be {wanted}, for MPII's 16 joints."
        )
    with np.errstate(all="ignore"):  # A signalling NaN is a NaN.
        return array.astype(np.float64, copy=False)


def whole_numbers(arrays: Arrays, name: str, length: int = -1) -> Ints:
    values = numbers(arrays, name, (length,))
    if not ((values >= 0) & (values < 2**31)).all() or (values % 1).any():
        raise InputError(f"its {name} has a negative, fractional or missing value. Give whole numbers.")
    return values.astype(np.intp)

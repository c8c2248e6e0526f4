"""Array types, and the checks at the public entry points."""

from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mpii_ref.errors import InputError

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.intp]

Scalar = TypeVar("Scalar", bound=np.generic)

_BLOCK_ROWS = 4096


def as_rows(name: str, values: ArrayLike, row_shape: tuple[int, ...], rows: int | None = None) -> Floats:
    """Return `values` as float64 of shape (rows, *row_shape). Nothing is broadcast or cut to fit."""
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from error
    if array.shape == (0,):
        array = array.reshape(0, *row_shape)
    if array.ndim == 0 or array.shape[1:] != row_shape or rows not in (None, len(array)):
        wanted = ", ".join(map(str, ("N" if rows is None else rows, *row_shape)))
        raise InputError(f"{name} must have shape ({wanted}{'' if row_shape else ','}), not {array.shape}")
    return array


def as_paired_points(gt: ArrayLike, pred: ArrayLike) -> tuple[Floats, Floats]:
    gt = as_rows("gt", gt, (16, 2))
    return gt, as_rows("pred", pred, (16, 2), len(gt))


def as_lengths(name: str, values: ArrayLike, rows: int) -> Floats:
    """A negative length would make every error pass its threshold, and so would -0."""
    lengths = as_rows(name, values, (), rows)
    if (negative := lengths < 0).any():
        raise InputError(f"{name} is negative in row {negative.argmax() + 1:,}. A length must be 0 or more.")
    return np.abs(lengths)


def is_present(points: Floats) -> Bools:
    """Which of the (..., 2) points have both coordinates."""
    absent: Bools = np.isnan(points[..., 0]) | np.isnan(points[..., 1])
    return ~absent


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Concatenate range(start, start + length) for each start and length."""
    offsets = np.cumsum(lengths) - lengths
    joined: Ints = np.repeat(starts - offsets, lengths) + np.arange(lengths.sum())
    return joined


def take_rows(array: NDArray[Scalar], rows: Ints) -> NDArray[Scalar]:
    """`array[rows]`. Most files are scored whole, and then a copy would double the memory."""
    return array if np.array_equal(rows, np.arange(len(array))) else array[rows]


def blocks(rows: int) -> list[slice]:
    """At least one slice. Work done a block at a time fits in the processor's cache."""
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, max(rows, 1), _BLOCK_ROWS)]


def require_threshold(threshold: float) -> None:
    if not 0 <= threshold < np.inf:
        raise InputError(f"the threshold must be a finite number that is not negative, not {threshold}")

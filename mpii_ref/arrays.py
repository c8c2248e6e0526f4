"""Array types, and the checks at the public entry points."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mpii_ref.errors import InputError

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.intp]

Scalar = TypeVar("Scalar", bound=np.generic)

_BLOCK_ROWS = 1024


def as_array(name: str, values: ArrayLike, dtype: type[np.float64] | None = None) -> NDArray[Any]:
    """Whatever a model or a data loader gives, as a NumPy array. A masked value becomes NaN."""
    try:
        plain = _plain(values)
        if isinstance(plain, np.ndarray) and plain.dtype.kind == "c":
            raise TypeError("these are complex")
        return np.asarray(plain, dtype=dtype)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from error


def _plain(values: Any) -> Any:
    if type(values) is np.ndarray:
        return values
    if isinstance(values, list | tuple):
        return [_plain(item) for item in values] if any(map(_is_wrapped, values)) else values
    if hasattr(values, "detach"):
        # A tensor. It leaves its device first, since not every GPU has doubles. NumPy has no bfloat16.
        values = values.detach().cpu()
        return (
            values.float() if "float8" in (kind := str(values.dtype)) or "bfloat" in kind else values
        ).numpy()
    if hasattr(values, "filled") and np.ma.is_masked(values):
        return values.astype(np.float64).filled(np.nan)
    return values


def _is_wrapped(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return bool(item) and _is_wrapped(item[0])
    return hasattr(item, "detach") or hasattr(item, "filled")


def as_rows(name: str, values: ArrayLike, row_shape: tuple[int, ...], rows: int | None = None) -> Floats:
    """Return `values` as float64 of shape (rows, *row_shape). Nothing is broadcast or cut to fit.

    A row may have further axes of length 1, such as the instance axis of a top-down model.
    """
    array = as_array(name, values, np.float64)
    if array.shape == (0,):
        array = array.reshape(0, *row_shape)
    own_shape = tuple(length for length in array.shape[1:] if length != 1)
    if array.ndim == 0 or own_shape != row_shape or rows not in (None, len(array)):
        wanted = ", ".join(map(str, ("N" if rows is None else rows, *row_shape)))
        raise InputError(f"{name} must have shape ({wanted}{'' if row_shape else ','}), not {array.shape}")
    return array.reshape(len(array), *row_shape)


def as_labels(name: str, gt: ArrayLike, mask: ArrayLike | None) -> Floats:
    """(N, 16, 2), with NaN wherever `mask` says that a joint is not annotated."""
    points = as_array(name, gt, np.float64)
    if points.shape[-2:] == (16, 3):
        if mask is None:  # HRNet's third value is always 0, and bearpaw's is 0 for occluded joints too.
            raise InputError(
                f"{name} has a third value for each joint, whose meaning differs between data loaders. Give "
                "the annotated joints as mask, or give only x and y, with NaN where a joint is not annotated."
            )
        points = points[..., :2]
    points = as_rows(name, points, (16, 2))
    if mask is None:
        return points
    marks = as_array(f"the mask of {name}", mask, np.float64)
    if marks.ndim > 2 and marks.shape[-2:] in ((16, 2), (16, 3)):  # HRNet marks x and y, and adds a 0.
        marks = np.minimum(marks[..., 0], marks[..., 1])
    annotated = as_rows(f"the mask of {name}", marks, (16,), len(points)) > 0
    return np.where(annotated[..., None], points, np.nan)


def as_paired_points(
    gt: ArrayLike, pred: ArrayLike, mask: ArrayLike | None = None, origin: int = 1
) -> tuple[Floats, Floats]:
    """Two arrays of (N, 16, 2), both in the ground truth's frame."""
    require_origin(origin)
    gt, pred = as_labels("gt", gt, mask), as_array("pred", pred, np.float64)
    has_scores = pred.shape[-2:] == (16, 3)
    pred = as_rows("pred", pred, (16, 3 if has_scores else 2), len(gt))[..., :2]
    return gt, pred if origin == 1 else pred + 1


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


def rows_of_each(lengths: Ints) -> list[Ints]:
    """The rows of each of several runs that follow one another."""
    return np.split(np.arange(lengths.sum()), lengths.cumsum())[:-1]


def equal_pairs(first: NDArray[Scalar], second: NDArray[Scalar]) -> tuple[Ints, Ints]:
    """The places of every two equal values, ordered by the first and then by the second."""
    order = np.argsort(second, kind="stable")
    start, end = (np.searchsorted(second[order], first, side) for side in ("left", "right"))
    return np.repeat(np.arange(len(first)), end - start), order[ranges(start, end - start)]


def take_rows(array: NDArray[Scalar], rows: Ints) -> NDArray[Scalar]:
    """`array[rows]`. Most files are scored whole, and then a copy would double the memory."""
    return array if np.array_equal(rows, np.arange(len(array))) else array[rows]


def blocks(rows: int) -> list[slice]:
    """At least one slice. Work done a block at a time fits in the processor's cache."""
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, max(rows, 1), _BLOCK_ROWS)]


def require_threshold(threshold: float) -> None:
    if not 0 <= threshold < np.inf:
        raise InputError(f"the threshold must be a finite number that is not negative, not {threshold}")


def require_origin(origin: int) -> None:
    if origin not in (0, 1):
        raise InputError(f"origin must be 0 or 1, not {origin!r}")

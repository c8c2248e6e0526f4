"""Random numbers that depend on no platform and on no version of NumPy.

Generators may combine them only by operations that IEEE 754 rounds exactly: +, -, *, /, square root and
rounding, one element at a time. That rules out `sin`, `exp`, `np.interp` and sums of floats along an axis.
"""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mpii_ref.arrays import Bools, Floats, Ints


class Dice:
    """The SplitMix64 sequence. Each draw fills its array in row-major order."""

    def __init__(self, seed: int) -> None:
        self._seed, self._drawn = np.uint64(seed % 2**64), 0

    def words(self, *shape: int) -> NDArray[np.uint64]:
        first, self._drawn = self._drawn, self._drawn + math.prod(shape)
        words = np.arange(first + 1, self._drawn + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        words += self._seed
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            words ^= words >> np.uint64(shift)
            words *= np.uint64(factor)
        words ^= words >> np.uint64(31)
        return words.reshape(shape)

    def between(self, low: float, high: float, *shape: int) -> Floats:
        return low + (high - low) * ((self.words(*shape) >> np.uint64(11)).astype(np.int64) / 2**53)

    def chance(self, probability: ArrayLike, *shape: int) -> Bools:
        return np.less(self.between(0, 1, *shape), probability)

    def bell(self, *shape: int) -> Floats:
        """Nearly normal, with mean 0 and variance 1: the sum of three 21-bit parts of a word. Never 0."""
        words = self.words(*shape)
        a, b, c = ((words >> np.uint64(shift)).astype(np.int64) & (2**21 - 1) for shift in (0, 21, 42))
        centred: Floats = (a + b + c + 1.5) / 2**20 - 3
        return centred

    def directions(self, *shape: int, lean: ArrayLike = 0) -> Floats:
        """Unit vectors along a new last axis, which tend towards `lean`."""
        vectors: Floats = self.bell(*shape, 2) + np.asarray(lean)
        vectors /= length(vectors)[..., None]
        return vectors

    def shares(self, keys: Floats) -> Floats:
        """Numbers from 0 to 1 that are evenly spread along the first axis, in the order of `keys`.

        A sample drawn through them has the wanted distribution with almost no sampling error.
        """
        return (ranks(keys) + self.between(0, 1, *keys.shape)) / len(keys)

    def spread(self, count: int) -> Floats:
        """Evenly spread numbers from 0 to 1, in random order."""
        return self.shares(self.between(0, 1, count))


def ranks(keys: Floats | Ints) -> Ints:
    return np.argsort(keys, axis=0, kind="stable").argsort(axis=0)


def length(vectors: Floats) -> Floats:
    x, y = vectors[..., 0], vectors[..., 1]
    return np.sqrt(x * x + y * y)


def quantile(table: Mapping[float, float], shares: Floats) -> Floats:
    """Interpolate in a table from cumulative share to value, which runs from share 0 to share 1."""
    knots, values = np.array(list(table.items()), dtype=np.float64).T
    below = np.searchsorted(knots[1:-1], shares, side="right")
    part = (shares - knots[below]) / (knots[below + 1] - knots[below])
    found: Floats = values[below] + part * (values[below + 1] - values[below])
    return found


def pick(weights: list[int], shares: Floats) -> Ints:
    """An index into `weights` for each share."""
    return np.searchsorted(np.cumsum(weights)[:-1], shares * sum(weights), side="right")

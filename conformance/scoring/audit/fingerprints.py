"""Hashes by which a person's labels are recognised in any container, without the labels themselves.

MPII's limb joints are whole pixels, so they are hashed to a tenth of one. The neck, the head top and the head
size are fractional, and containers round them. Those are hashed by the cell that they lie in, and a value
near a border is looked up on both sides of it.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import PureWindowsPath

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Bools, Floats, Ints, blocks
from mpii_ref.joints import HEAD_TOP, SCORED, UPPER_NECK

Hashes = NDArray[np.uint64]
HEAD_JOINTS = [UPPER_NECK, HEAD_TOP]
LIMB_JOINTS = [joint for joint in SCORED if joint not in HEAD_JOINTS]
ROUNDING = 0.01
"""The pixels by which a container may move a joint."""

_BYTES = 6
_SIZE_CELL, _SIZE_ROUNDING = 0.005, 0.002  # As shares of the size.
_FAR = 2.0**40
_WEIGHTS = np.frombuffer(hashlib.shake_128(b"mpii").digest(8 * 24), "<u8") | np.uint64(1)


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """For each part of the labels, the hash of every person in turn."""

    limbs: Hashes
    visible_limbs: Hashes
    """As if the occluded joints were absent."""
    heads: Hashes
    head_sizes: Hashes
    """Of only one byte each."""

    def __len__(self) -> int:
        return len(self.head_sizes)

    def by_limbs(self, hashes: Hashes) -> Ints:
        rows = _rows_of(hashes, self.limbs)
        return np.where(rows >= 0, rows, _rows_of(hashes, self.visible_limbs))

    def by_head(self, gt: Floats, tolerance: float) -> Ints:
        return np.asarray(_rows_of(np.array(list(head_hashes(gt, tolerance))), self.heads).max(axis=0))

    def heads_match(self, gt: Floats, tolerance: float, rows: Ints) -> Bools:
        return np.asarray(np.any([each == self.heads[rows] for each in head_hashes(gt, tolerance)], axis=0))

    def sizes_match(self, head_size: Floats, rows: Ints) -> Bools:
        low, high = (_size_hashes(head_size * (1 + step)) for step in (-_SIZE_ROUNDING, _SIZE_ROUNDING))
        return np.asarray((low == self.head_sizes[rows]) | (high == self.head_sizes[rows]))


def fingerprints_of(gt: Floats, head_size: Floats, occluded: Bools) -> Fingerprints:
    visible_limbs = limb_hashes(np.where(occluded[..., None], np.nan, gt))
    return Fingerprints(limb_hashes(gt), visible_limbs, next(head_hashes(gt, 0)), _size_hashes(head_size))


def image_hashes(names: NDArray[np.str_]) -> list[str]:
    """Whatever the folder and the suffix. It is empty where the name is."""
    stems = (PureWindowsPath(name).stem.encode(errors="replace") for name in names.tolist())
    return [hashlib.shake_128(stem).hexdigest(_BYTES) if stem else "" for stem in stems]


def checksum(gt: Floats, head_size: Floats) -> float:
    """A sum of all the values with fixed signs. It shows the small changes that the hashes let pass."""
    values = np.nan_to_num(np.column_stack([gt[:, SCORED].reshape(len(gt), -1), head_size])).ravel()
    signs = np.frombuffer(hashlib.shake_128(b"mpii").digest(len(values)), np.uint8) % 2 * 2.0 - 1
    return float((signs * values).sum())


def limb_hashes(gt: Floats) -> Hashes:
    with np.errstate(over="ignore"):
        return np.concatenate([_hash(np.rint(10 * gt[rows, LIMB_JOINTS])) for rows in blocks(len(gt))])


def head_hashes(gt: Floats, tolerance: float) -> Iterator[Hashes]:
    """Every hash that the heads may have had before their coordinates moved by up to `tolerance`."""
    ends = gt[:, HEAD_JOINTS].reshape(-1, 4)
    low, high = (_cells(np.floor(ends + step)) * _WEIGHTS[:4] for step in (-tolerance, tolerance))
    for terms in product(*zip(low.T, high.T, strict=True)):
        yield _shortened(terms[0] + terms[1] + terms[2] + terms[3])


def _size_hashes(head_size: Floats) -> Hashes:
    with np.errstate(all="ignore"):
        return _hash(np.floor(np.log(head_size) / _SIZE_CELL)) & np.uint64(0xFF)


def _hash(whole_numbers: Floats) -> Hashes:
    """Of each row, by multiplying and shifting."""
    cells = _cells(whole_numbers).reshape(len(whole_numbers), int(np.prod(whole_numbers.shape[1:])))
    return _shortened(cells @ _WEIGHTS[: cells.shape[1]])


def _cells(whole_numbers: Floats) -> Hashes:
    """What is absent becomes zero, so that a part with no joint at all has the hash zero."""
    return (np.fmin(np.fmax(whole_numbers, -_FAR), _FAR) + _FAR).astype(np.uint64)


def _shortened(sums: Hashes) -> Hashes:
    return sums >> np.uint64(64 - 8 * _BYTES)


def _rows_of(hashes: Hashes, table: Hashes) -> Ints:
    """The row of each hash in the table, or -1. An empty part identifies nobody."""
    order = np.argsort(table, kind="stable")
    rows = order[np.searchsorted(table[order], hashes).clip(max=len(table) - 1)]
    return np.where((table[rows] == hashes) & (hashes != 0), rows, -1)

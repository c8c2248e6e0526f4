"""Limits on input, all far above real use: RELEASE is a 12.5 MB file."""

import math
from collections.abc import Iterable

from mpii_ref.arrays import Ints
from mpii_ref.errors import InputError

MAX_BYTES = 512 * 2**20  # Of a file, and of its unpacked data.
MAX_ARRAY_ELEMENTS = 50_000_000
MAX_POSES_PER_GROUP = 10_000
MAX_PAIRS = 2_000_000

_REMEDY = "Save only the joint coordinates, without images or heatmaps."


def require_size(size: int, verb: str = "unpacks to more") -> None:
    if size > MAX_BYTES:
        raise InputError(f"it {verb} than the limit of {MAX_BYTES // 2**20} MiB. {_REMEDY}")


def require_array_size(name: str, shape: Iterable[int]) -> None:
    elements = math.prod(map(int, shape))
    if elements > MAX_ARRAY_ELEMENTS:
        raise InputError(
            f"its array {name} has {elements:,} elements, over the limit of {MAX_ARRAY_ELEMENTS:,}. {_REMEDY}"
        )


def require_group_sizes(poses_per_group: Ints, people_per_group: Ints) -> None:
    remedy = "Keep only the most confident poses."
    if poses_per_group.max(initial=0) > MAX_POSES_PER_GROUP:
        raise InputError(
            f"group {poses_per_group.argmax() + 1:,} has {poses_per_group.max():,} poses, over the limit of "
            f"{MAX_POSES_PER_GROUP:,}. {remedy}"
        )
    if (pairs := poses_per_group @ people_per_group) > MAX_PAIRS:
        raise InputError(
            f"it makes {pairs:,} pairs of a pose and a person, over the limit of {MAX_PAIRS:,}. {remedy}"
        )

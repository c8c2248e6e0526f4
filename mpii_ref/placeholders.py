"""Labels without a mask, in which absent joints stand at a spot such as (0, 0) or (-1, -1)."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from mpii_ref.arrays import Bools, Floats, as_paired_points
from mpii_ref.errors import InputError
from mpii_ref.joints import PELVIS, THORAX

# In MPII's validation set 1 joint in 15 is absent, and no person lacks more than 11 of 16.
_CHANCE_SHARE = 0.001  # So many real joints, and always one, may share a spot.
_SKETCH_SHARE = 0.75  # With more at one spot, the labels are an example made from `np.zeros`.


@dataclass(frozen=True)
class Spots:
    """How many joints lie at each spot (v, v) with v <= 1. It adds up, so batches are judged as one."""

    at: Counter[float] = field(default_factory=Counter)
    once: frozenset[tuple[bytes, int, float]] = frozenset()
    """The person, joint and v of further joints, whose people may come again and then count once."""
    absent: int = 0
    joints: int = 0
    has_body: bool = False
    """In examples, every person may be a single point."""

    @classmethod
    def of(cls, gt: Floats, may_repeat: bool = False) -> "Spots":
        x, y = gt[..., 0], gt[..., 1]
        at_spot, absent = (x == y) & (x <= 1), np.isnan(x)
        at_spot[:, PELVIS] = False  # Some labels take it for their origin.
        absent[:, PELVIS : THORAX + 1] = False  # Labels of 14 joints lack both, whatever else they do.
        has_body = any(len({v for v in person.tolist() if v == v}) > 1 for person in x)
        spots, counts = x[at_spot].tolist(), (int(np.count_nonzero(absent)), x.size, has_body)
        if not (may_repeat and spots):
            return cls(Counter(spots), frozenset(), *counts)
        people, joints = at_spot.nonzero()
        return cls(Counter(), frozenset(zip(map(bytes, gt[people]), joints, spots, strict=True)), *counts)

    def __add__(self, other: "Spots") -> "Spots":
        counts = self.absent + other.absent, self.joints + other.joints, self.has_body or other.has_body
        return Spots(self.at + other.at if other.at else self.at, self.once | other.once, *counts)

    def placeholders(self) -> dict[float, int]:
        """The spots that hold more joints than chance would put there, and more than NaN marks as absent."""
        least = max(1, _CHANCE_SHARE * self.joints, self.absent)
        if self.at.total() + len(self.once) <= least:
            return {}
        most = _SKETCH_SHARE * (self.joints - self.absent) if self.has_body else 0
        counts = (self.at + Counter(spot for _, _, spot in self.once)).most_common()
        return {spot + 0: count for spot, count in counts if least < count <= most}  # -0 + 0 has no sign.

    def checked(self) -> "Spots":
        for spot, count in self.placeholders().items():
            raise InputError(
                f"gt has {count:,} joints at ({spot:g}, {spot:g}), which look absent but would be "
                f"scored. Say which joints are annotated, as with mask=(gt != {spot:g}).any(axis=-1)."
            )
        return self


def checked_points(
    gt: ArrayLike, pred: ArrayLike, mask: ArrayLike | None, origin: int
) -> tuple[Floats, Floats]:
    gt, pred = as_paired_points(gt, pred, mask, origin)
    # Real labels have too few such values for any spot, and counting them is quick.
    if mask is None and np.count_nonzero(gt <= 1) > _CHANCE_SHARE * gt.size:
        Spots.of(gt).checked()
    return gt, pred


def is_placeholder(gt: Floats) -> Bools:
    """(N, 16): which joints of (N, 16, 2) labels without a mask only stand in for absent ones."""
    found: Bools = np.isin(gt[..., 0], list(Spots.of(gt).placeholders())) & (gt[..., 0] == gt[..., 1])
    return found

"""Flat forms of what a MAT file holds beside an `Annolist` and a `Release`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mpii_ref._annolist import Annolist
from mpii_ref._arrays import Bools, Floats, Ints, is_present


@dataclass(frozen=True, eq=False)
class Extras:
    variable: str
    """The name under which the annolist was saved."""
    activities: NDArray[np.str_]
    """Each image's activity category, if the file is a RELEASE that has them."""


@dataclass(frozen=True, eq=False)
class GroupsFile:
    images: Ints
    sizes: Ints
    members: Ints

    @classmethod
    def of(cls, groups: list[tuple[int, Ints]]) -> "GroupsFile":
        return cls(
            images=np.array([image for image, _ in groups], dtype=np.intp),
            sizes=np.array([len(members) for _, members in groups], dtype=np.intp),
            members=np.concatenate([np.empty(0, dtype=np.intp), *(members for _, members in groups)]),
        )

    def listed(self) -> list[tuple[int, Ints]]:
        """As `parse_groups` gave them."""
        return list(zip(self.images.tolist(), np.split(self.members, self.sizes.cumsum()), strict=False))


def annolist_of(
    rows: Floats,
    *,
    per_entry: Ints | None = None,
    head_box: Floats | None = None,
    occluded: Bools | None = None,
    names: NDArray[np.str_] | None = None,
) -> Annolist:
    """(R, 16, 2) points, or (R, 16, 3) with scores, as a flawless annolist. By default each is one entry."""
    count = len(rows)
    per_entry = np.ones(count, dtype=np.intp) if per_entry is None else per_entry
    nowhere = np.broadcast_to(np.False_, (count, 16))
    unknown = np.broadcast_to(np.nan, (count, 16))
    return Annolist(
        names=np.full(len(per_entry), "") if names is None else names,
        has_name=np.ones(len(per_entry), dtype=bool),
        stray_annorect=np.zeros(len(per_entry), dtype=bool),
        rects_per_entry=per_entry,
        head_box=unknown[:, :4] if head_box is None else head_box,
        position=unknown[:, :2],
        has_position=nowhere[:, 0],
        scale=unknown[:, 0],
        points=rows[..., :2],
        present=is_present(rows),
        scores=rows[..., 2] if rows.shape[2] == 3 else unknown,
        occluded=nowhere if occluded is None else occluded,
        single_class=nowhere,
        flaws=np.zeros(count, dtype=np.intp),
        point_flaws=np.broadcast_to(np.int16(0), (count, 16)),
    )

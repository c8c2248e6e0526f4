"""What a decoded file is: named flat arrays, which can travel between processes and into the cache."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from mpii_ref.arrays import Bools, Floats, Ints, is_present
from mpii_ref.errors import InputError, Problem, printable
from mpii_ref.joints import SCORED
from mpii_ref.official import Annolist

Arrays = dict[str, NDArray[Any]]
Record = TypeVar("Record")

_IN_WORDS = {
    "Release": "RELEASE",
    "Annolist": "an annolist",
    "GroupsFile": "the cell groups",
    "Sheet": "a table",
}
UNREAD = "Unread/"


class Monitor(Protocol):
    """What a decoder reports to while it works."""

    def admit(self, unpacked_bytes: int) -> None:
        """Called before that much data is unpacked. Raises if it is too much."""

    def advance(self, share: float) -> None:
        """Called with the share of the work that is done."""


def to_bytes(arrays: Arrays) -> bytes:
    stream = io.BytesIO()
    # Names come from users' files, so they are stored as data and not as archive members.
    np.savez(stream, np.array(list(arrays), dtype=np.str_), *arrays.values())
    return stream.getvalue()


def from_bytes(packed: bytes) -> Arrays:
    with np.load(io.BytesIO(packed), allow_pickle=False) as archive:
        return {name: archive[f"arr_{place}"] for place, name in enumerate(archive["arr_0"].tolist(), 1)}


def record_to_arrays(record: Any) -> Arrays:
    """A dataclass of arrays, under names such as `Annolist/points`, which no variable can have."""
    kind = type(record).__name__
    return {f"{kind}/{field.name}": np.asarray(getattr(record, field.name)) for field in fields(record)}


def record_from_arrays(kind: type[Record], arrays: Arrays) -> Record | None:
    prefix = f"{kind.__name__}/"
    found = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
    values = {name: array if array.ndim else array.item() for name, array in found.items()}
    return kind(**values) if values else None


def unread(name: str, what: str) -> Arrays:
    """A note of a variable that was passed over, so that a message can tell what the file holds."""
    return {UNREAD + name: np.array(what)}


def listing(items: Iterable[str]) -> str:
    listed = list(items)
    return ", ".join(listed[:8]) + ", ..." * (len(listed) > 8)


def inventory(arrays: Arrays) -> str:
    """What a file holds, for a message."""
    listed = [f"{name} {array.shape}" for name, array in arrays.items() if "/" not in name]
    kinds = {name.partition("/")[0] for name in arrays if "/" in name}
    listed += [words for kind, words in _IN_WORDS.items() if kind in kinds]
    for name, what in arrays.items():
        if name.startswith(UNREAD):
            listed.append(f"{name.removeprefix(UNREAD)} ({str(what).strip('()')})")
    return listing(listed) or "no plain arrays"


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
        why = "for MPII's 16 joints" if 16 in shape else "to fit the other variables"
        raise InputError(f"its {name} has the shape {array.shape}. It must be {wanted}, {why}.")
    with np.errstate(all="ignore"):  # A signalling NaN is a NaN.
        return array.astype(np.float64, copy=False)


def texts(arrays: Arrays, name: str, count: int) -> NDArray[np.str_] | None:
    found = arrays.get(name)
    return found if found is not None and found.dtype.kind == "U" and found.shape == (count,) else None


def with_all_joints(poses: Floats) -> Floats:
    """Rows of 16 joints, from those or from the 14 in scored order."""
    if poses.shape[1] == 16:
        return poses
    whole = np.full((len(poses), 16, poses.shape[2]), np.nan)
    whole[:, SCORED] = poses
    return whole


def whole_numbers(arrays: Arrays, name: str, length: int = -1) -> Ints:
    values = numbers(arrays, name, (length,))
    if not ((values >= 0) & (values < 2**31)).all() or (values % 1).any():
        raise InputError(f"its {name} has a negative, fractional or missing value. Give whole numbers.")
    return values.astype(np.intp)


@dataclass(frozen=True, eq=False)
class Extras:
    variable: str
    """The name under which the annolist was saved."""
    activities: NDArray[np.str_]
    """Each image's activity category, if the file is a RELEASE that has them."""
    in_cells: bool = False
    """The file has cells of structs, where the toolkit needs struct arrays."""

    @property
    def problems(self) -> tuple[Problem, ...]:
        message = (
            f"the organisers' code would fail: {self.variable} has cells of structs, and not struct arrays. "
            "SciPy saves a list of dicts that way."
        )
        return (Problem("toolkit-would-fail", printable(message)),) * self.in_cells


@dataclass(frozen=True, eq=False)
class Sheet:
    """A CSV file, which may be labels or predictions."""

    points: Floats
    """(N, 16 or 14, 2 or 3)"""
    scale: Floats
    """Of each row, or empty."""
    images: NDArray[np.str_]
    activities: NDArray[np.str_]
    """Of each row, or empty."""
    empty_lines: Ints
    """Those that have separators and nothing else. They are left out."""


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
    position: Floats | None = None,
    scale: Floats | None = None,
) -> Annolist:
    """(R, 16, 2) points, or (R, 16, 3) with scores, as a flawless annolist. By default each is one entry."""
    count = len(rows)
    per_entry = np.broadcast_to(np.intp(1), count) if per_entry is None else per_entry
    nowhere = np.broadcast_to(np.False_, (count, 16))
    unknown = np.broadcast_to(np.nan, (count, 16))
    return Annolist(
        names=np.full(len(per_entry), "") if names is None else names,
        has_name=np.ones(len(per_entry), dtype=bool),
        stray_annorect=np.zeros(len(per_entry), dtype=bool),
        rects_per_entry=per_entry,
        head_box=unknown[:, :4] if head_box is None else head_box,
        position=unknown[:, :2] if position is None else position,
        has_position=nowhere[:, 0] if position is None else is_present(position),
        scale=unknown[:, 0] if scale is None else scale,
        rotations=np.broadcast_to(np.nan, (count, 2, 3, 3)),
        points=rows[..., :2],
        joined=np.empty((0, 2), dtype=np.intp),
        written_points=np.empty((0, 2)),
        present=is_present(rows),
        scores=rows[..., 2] if rows.shape[2] == 3 else unknown,
        occluded=nowhere if occluded is None else occluded,
        single_class=nowhere,
        flags=np.broadcast_to(np.intp(0), count),
        point_flags=np.broadcast_to(np.int16(0), (count, 16)),
    )

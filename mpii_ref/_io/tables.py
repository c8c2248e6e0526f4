"""What a decoded file is: named flat arrays, which travel between processes and into the cache as `.npz`."""

import io
from dataclasses import fields
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
Record = TypeVar("Record")

_IN_WORDS = {"Release": "RELEASE", "Annolist": "an annolist", "GroupsFile": "the cell groups"}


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


def inventory(arrays: Arrays) -> str:
    """What a file holds, for a message."""
    listed = [f"{name} {array.shape}" for name, array in arrays.items() if "/" not in name]
    kinds = {name.partition("/")[0] for name in arrays if "/" in name}
    listed += [words for kind, words in _IN_WORDS.items() if kind in kinds]
    return ", ".join(listed[:8]) + ", ..." * (len(listed) > 8) or "no plain arrays"

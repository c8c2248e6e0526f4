"""The two official metrics, for data that comes in batches.

A meter keeps counts and poses, never percentages, so its result does not depend on how the data was cut.
"""

import zlib
from collections.abc import Iterable, Mapping
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from mpii_ref.arrays import Floats, as_array, as_lengths, as_paired_points, require_origin, require_threshold
from mpii_ref.errors import InputError
from mpii_ref.geometry import THRESHOLD
from mpii_ref.inputs import Groups, as_groups, join_groups, take
from mpii_ref.multi import APResult, average_precision
from mpii_ref.placeholders import Spots
from mpii_ref.single import PCKhResult, Tally, count_all, distances, summarise

Id = int | float | str
_ROWS_COUNTED_AT_ONCE = 1000
_ODD_WEIGHTS = np.cumprod(np.full(32, 0x9E3779B97F4A7C15, dtype=np.uint64))


class _Meter:
    """What both meters check: that an id keeps its labels, and that the labels hold no placeholders."""

    def __init__(self, threshold: float = THRESHOLD, *, origin: int = 1) -> None:
        require_threshold(threshold)
        require_origin(origin)
        self._threshold, self._origin = threshold, origin
        self.reset()

    def reset(self) -> None:
        self._checksums: dict[Id, int] = {}
        self._spots = Spots()

    def _admit(self, spots: Spots, ids: list[Id], checksums: list[int]) -> slice | list[int]:
        """Note the ids that are new, and return their places. A refusal leaves the meter as it was."""
        spots = (self._spots + spots).checked()
        known, new = self._checksums, dict(zip(ids, checksums, strict=True))
        places: slice | list[int] = slice(None)
        if len(new) < len(ids) or not known.keys().isdisjoint(ids):
            new, places = {}, []
            for place, (id_, checksum) in enumerate(zip(ids, checksums, strict=True)):
                if id_ not in known and id_ not in new:
                    new[id_] = checksum
                    places.append(place)
                elif (known if id_ in known else new)[id_] != checksum:  # It would drop a person in silence.
                    raise InputError(
                        f"index {id_!r} was given twice, with different ground truth. Give each row's place "
                        "in the whole data set, and not its place in the batch or the name of its image."
                    )
        self._checksums |= new
        self._spots = spots
        return places

    def _admit_all_of(self, other: "_Meter") -> slice | list[int]:
        if not isinstance(other, PCKhMeter if isinstance(self, PCKhMeter) else APMeter):
            raise InputError(f"{type(self).__name__} cannot be merged with {type(other).__name__}")
        if other._threshold != self._threshold:
            raise InputError(
                f"meters with the thresholds {self._threshold} and {other._threshold} cannot merge"
            )
        return self._admit(other._spots, list(other._checksums), list(other._checksums.values()))


class PCKhMeter(_Meter):
    """`pckh`, a batch at a time. A meter can be pickled, and merged with those of other processes.

    >>> gt = np.zeros((2, 16, 2))
    >>> meter = PCKhMeter()
    >>> meter.update(gt, gt, [30, 30], index=[0, 1])
    >>> meter.update(gt, gt + [[[99]], [[0]]], [30, 30], index=[2, 0])  # person 0 comes again, as padding
    >>> round(meter.compute().total, 2)
    66.67
    """

    def reset(self) -> None:
        """Forget all people."""
        self._counts = count_all(np.empty((0, 16)), self._threshold)
        self._waiting: list[Floats] = []  # Small batches are counted together, which is quicker.
        # People with an id are counted at the end, because another meter may have seen them too.
        # The rows of these batches are in the order of `_checksums`.
        self._distances = [np.empty((0, 16))]
        super().reset()

    def update(
        self,
        gt: ArrayLike,
        pred: ArrayLike,
        head_size: ArrayLike,
        mask: ArrayLike | None = None,
        index: ArrayLike | None = None,
    ) -> None:
        """Add people, given as for `pckh`. `index` has each row's id, and only an id's first row counts."""
        gt, pred = as_paired_points(gt, pred, mask, self._origin)
        distance = distances(gt, pred, as_lengths("head_size", head_size, len(gt)))
        spots = Spots.of(gt, may_repeat=index is not None) if mask is None else Spots()
        if index is None:
            self._admit(spots, [], [])
            self._waiting.append(distance)
            if len(self._waiting) * len(distance) >= _ROWS_COUNTED_AT_ONCE:
                self._counts, self._waiting = self._counts_with(self._waiting), []
            return
        checksums = np.ascontiguousarray(gt).reshape(-1, 32).view(np.uint64) @ _ODD_WEIGHTS
        self._distances.append(distance[self._admit(spots, _as_ids(index, len(gt)), checksums.tolist())])

    def merge(self, other: "PCKhMeter") -> "PCKhMeter":
        """Add the people of another meter to this one, which is returned."""
        new = self._admit_all_of(other)
        self._counts = _add(self._counts, other._counts_with(other._waiting))
        self._distances.append(np.concatenate(other._distances)[new])
        return self

    def compute(self) -> PCKhResult:
        """What `pckh` gives for all the people so far."""
        return summarise(self._counts_with(self._waiting + self._distances))

    def _counts_with(self, batches: list[Floats]) -> Tally:
        return _add(self._counts, count_all(np.concatenate([np.empty((0, 16)), *batches]), self._threshold))


class APMeter(_Meter):
    """`average_precision`, some groups at a time. It can be pickled and merged, as `PCKhMeter` can.

    Equal scores rank in the order of their groups (M7). That is the order of `index`, where it is given, and
    otherwise the order of arrival.
    """

    def reset(self) -> None:
        """Forget all groups."""
        self._batches: list[Groups] = []
        self._ids: list[Id | None] = []
        super().reset()

    def update(
        self, groups: Groups | Iterable[Mapping[str, ArrayLike]], index: ArrayLike | None = None
    ) -> None:
        """Add groups, given as for `average_precision`. Only the first with an id in `index` counts."""
        batch, spots = as_groups(groups, self._origin, may_repeat=index is not None)
        if index is None:
            self._admit(spots, [], [])
            self._ids += [None] * len(batch.people_per_group)
        else:
            ids = _as_ids(index, len(batch.people_per_group))
            labels = np.split(batch.gt, batch.people_per_group.cumsum())[:-1]
            self._admit(spots, ids, [zlib.crc32(each.tobytes()) for each in labels])
            self._ids += ids
        self._batches.append(batch)

    def merge(self, other: "APMeter") -> "APMeter":
        """Add the groups of another meter to this one, which is returned."""
        self._admit_all_of(other)
        self._batches += other._batches
        self._ids += other._ids
        return self

    def compute(self) -> APResult:
        """What `average_precision` gives for all the groups so far."""
        first_place: dict[Id, int] = {}
        for place, id_ in enumerate(self._ids):
            if id_ is not None:
                first_place.setdefault(id_, place)
        order = [first_place[id_] for id_ in sorted(first_place, key=lambda id_: (isinstance(id_, str), id_))]
        order += [place for place, id_ in enumerate(self._ids) if id_ is None]
        groups = take(join_groups(self._batches), np.array(order, dtype=np.intp))
        return average_precision(cast(Groups, groups), self._threshold)


def _add(first: Tally, second: Tally) -> Tally:
    return Tally(first.correct + second.correct, first.counted + second.counted)


def _as_ids(index: ArrayLike, count: int) -> list[Id]:
    ids = as_array("index", index)
    if ids.dtype.kind in "OT":  # pandas keeps text as objects.
        ids = as_array("index", ids.tolist())
    if ids.shape not in ((count,), (count, 1)) or ids.dtype.kind not in "iufU" or (ids != ids).any():
        raise InputError(
            f"index must be {count} numbers or strings, one for each row, not {ids.dtype.name} values of "
            f"shape {ids.shape}"
        )
    listed: list[Id] = ids.ravel().tolist()
    return listed

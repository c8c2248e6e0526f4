"""Follows each variable of a run from batch to batch, and gathers its passes over the people."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conformance.verifying.arrays import Directory, as_rows, follows
from conformance.verifying.labels import Labels
from conformance.verifying.record import Look, Sighting
from conformance.verifying.scorings import Scoring
from mpii_ref.arrays import Floats, Ints, ranges
from mpii_ref.joints import SCORED

_MOST_BATCHES = 4000  # Of one pass.
_PROBED, _WHOLE = 20, 500
_PADDING = 0.05  # A sampler repeats fewer than this share of the people.


class Batch(NamedTuple):
    look: Look
    rows: NDArray[Any]


class Place(NamedTuple):
    """A variable, as one line fills it when its function is called from one place."""

    process: int
    caller: str
    function: tuple[str, int]
    name: str
    line: int
    moment: str


Streams = dict[Place, list[Batch]]


class _Series(NamedTuple):
    """The batches of one variable. `persons` has one for each row of them all."""

    looks: list[Look]
    sizes: Ints
    parts: list[Floats]
    persons: Ints
    offset: int
    name: str

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def only(self, batches: Ints) -> "_Series":
        looks, parts = [self.looks[at] for at in batches], [self.parts[at] for at in batches]
        persons = self.persons[ranges(self.starts[batches], self.sizes[batches])]
        return self._replace(looks=looks, sizes=self.sizes[batches], parts=parts, persons=persons)

    def rows(self, first: int, end: int) -> Floats:
        return self.parts[first] if end == first + 1 else np.concatenate(self.parts[first:end])


def streams_of(sightings: list[Sighting], directory: Directory) -> Streams:
    short = [each.array for each in sightings if each.array.ndim == 3 and 14 in each.array.shape[1:]][
        -_PROBED:
    ]
    fourteen = max(
        (SCORED, sorted(SCORED)),
        key=lambda ids: sum(
            directory.has_labels(rows) for each in short if (rows := as_rows(each, ids)) is not None
        ),
    )
    streams: Streams = defaultdict(list)
    for each in sightings:
        if each.name.endswith(".pos_pred_src"):  # Another model's poses, which come with gt_valid.mat.
            continue
        look, is_index = each.look, each.array.ndim == 1 and re.search(r"id|ind", each.name)
        if (rows := each.array if is_index else as_rows(each.array, fourteen)) is not None:
            place = Place(
                look.process, look.caller, (look.file, look.start), each.name, look.line, look.moment
            )
            streams[place].append(Batch(look, rows))
    return streams


def scorings_in(streams: Streams, labels: Labels, directory: Directory) -> list[Scoring]:
    poses: dict[Place, _Series] = {}
    beside: dict[object, list[_Series]] = defaultdict(list)
    indices: dict[object, list[list[Batch]]] = defaultdict(list)
    for place, batches in streams.items():
        if batches[0].rows.ndim == 1:
            indices[place[:3]].append(batches)
        elif batches := [
            each for each in batches if each.rows.shape[1:] == batches[0].rows.shape[1:] != (16,)
        ]:
            unknown, labelled = _sorted_out(batches, place.name, directory)
            if unknown.looks:
                poses[place] = unknown
            if labelled.looks:
                beside[place[:3]].append(labelled)
    groups: dict[object, list[tuple[Place, Scoring]]] = defaultdict(list)
    for place, series in poses.items():
        pairings: list[tuple[_Series, _Series | None]] = [_paired(series, each) for each in beside[place[:3]]]
        pairings += [(each, None) for each in _unpaired(series, indices[place[:3]], labels)]
        pairings += [pair for each in beside[place[:3]] for pair in _indexed(series, each, labels)]
        for number, (pred, gt) in enumerate(pairings):
            groups[place[2:], number] += [(place, each) for each in _passes(pred, gt)]
    found = [each for group in groups.values() for each in _with_unions(group, labels)]
    return [each for each in found if follows(each.held, labels.people.gt[each.persons])]


def _sorted_out(batches: list[Batch], name: str, directory: Directory) -> tuple[_Series, _Series]:
    """The batches that are not labels, and those that are."""
    parts = [each.rows for each in batches]
    sizes = np.array([len(each) for each in parts])
    if sizes.min() < _WHOLE:
        persons, offset = directory.identify(np.concatenate(parts))
    else:  # Epoch after epoch, it is often the same array.
        distinct = {each.ctypes.data: each for each in parts}
        identified = {address: directory.identify(each) for address, each in distinct.items()}
        persons = np.concatenate([identified[each.ctypes.data][0] for each in parts])
        offset = identified[parts[-1].ctypes.data][1]
    series = _Series([each.look for each in batches], sizes, parts, persons, offset, name)
    is_labels = 2 * np.add.reduceat((persons >= 0).astype(int), series.starts) > series.sizes
    return series.only(np.flatnonzero(~is_labels)), series.only(np.flatnonzero(is_labels))


def _paired(pred: _Series, gt: _Series) -> tuple[_Series, _Series]:
    """Each batch with the labels of its size that its call held then."""
    ours, theirs = (defaultdict[tuple[int, int], list[int]](list) for _ in range(2))
    for series, by_call in ((pred, ours), (gt, theirs)):
        for at, (look, size) in enumerate(zip(series.looks, series.sizes.tolist(), strict=True)):
            by_call[look.call, size].append(at)
    pairs: list[tuple[int, int]] = []
    for key, some in ours.items():
        if len(some) == len(partners := theirs[key]):
            pairs += zip(some, partners, strict=True)
        elif partners:
            times = [gt.looks[at].time for at in partners]
            pairs += [(at, partners[max(0, bisect_right(times, pred.looks[at].time) - 1)]) for at in some]
    first, second = np.array(sorted(pairs), dtype=np.intp).reshape(-1, 2).T
    gt = gt.only(second)
    return pred.only(first)._replace(persons=gt.persons, offset=gt.offset), gt


def _indexed(whole: _Series, gt: _Series, labels: Labels) -> Iterator[tuple[_Series, _Series]]:
    """A loop takes the labels piece by piece, and looks each piece up in the one array of all predictions."""
    size = len(labels.people.gt)
    if (whole.sizes == size).all() and (gt.sizes < size).all():
        latest = np.searchsorted([look.time for look in whole.looks], [look.time for look in gt.looks]) - 1
        if (latest >= 0).all():
            persons = np.split(gt.persons, gt.starts[1:])
            parts = [whole.parts[at][rows] for at, rows in zip(latest, persons, strict=True)]
            yield gt._replace(parts=parts, name=whole.name), gt


def _unpaired(series: _Series, indices: list[list[Batch]], labels: Labels) -> Iterator[_Series]:
    """The rows are those of a label file, in its order or as an index beside them says."""
    sizes = series.sizes.tolist()
    given = [
        np.concatenate([each.rows for each in one])
        for one in indices
        if [len(each.rows) for each in one] == sizes
    ]
    orders = [*labels.opened.values(), np.arange(len(labels.people.gt))]
    for order in {each.tobytes(): each for each in orders}.values():
        starts = [0]
        for size in sizes[:-1]:
            starts.append(starts[-1] + size if starts[-1] + size < len(order) else 0)
        for rows in [ranges(np.array(starts), series.sizes), *given]:
            yield series._replace(persons=order.take(rows.astype(np.intp), mode="wrap"), offset=0)


def _passes(pred: _Series, gt: _Series | None) -> Iterator[Scoring]:
    """A pass ends before a batch in which most people have come before."""
    by_person = np.argsort(pred.persons, kind="stable")
    again = np.flatnonzero(np.diff(pred.persons[by_person]) == 0)
    earlier = np.full(len(by_person), -1)
    earlier[by_person[again + 1]] = by_person[again]
    starts, first = pred.starts, 0
    while first < len(starts):
        ahead = starts[first : first + _MOST_BATCHES] - starts[first]
        sizes = pred.sizes[first : first + _MOST_BATCHES]
        repeats = earlier[starts[first] :][: sizes.sum()] >= starts[first]
        is_again = 2 * np.add.reduceat(repeats.astype(int), ahead) > sizes
        end = first + 1 + int(np.append(is_again[1:], True).argmax())
        rows = slice(starts[first], starts[end - 1] + pred.sizes[end - 1])
        time = max(pred.looks[end - 1].time, gt.looks[end - 1].time if gt else 0)
        each = Scoring(
            pred.persons[rows],
            pred.rows(first, end),
            -pred.offset,
            gt.rows(first, end) if gt else None,
            tuple(pred.looks[first:end]),
            pred.name,
            int(sizes[0]),
            time,
            gt_name=gt.name if gt else "",
        )
        yield each if (each.persons >= 0).all() else each.take(np.flatnonzero(each.persons >= 0))
        first = end


def _with_unions(passes: list[tuple[Place, Scoring]], labels: Labels) -> Iterator[Scoring]:
    """Also a pass with its padding, and those that complete each other, as of several processes."""
    unions: list[list[Scoring]] = []
    seen, last_place = np.zeros(len(labels.people.gt), dtype=bool), None
    for place, each in sorted(passes, key=lambda pair: pair[1].time):
        size, before = len(each.persons), int(seen.sum())
        is_padding = place == last_place and size < _PADDING * before
        if not is_padding and 2 * np.count_nonzero(seen[each.persons]) >= min(before, size):
            unions.append([])
            seen[:] = False
        unions[-1].append(each)
        seen[each.persons], last_place = True, place
    for union in unions:
        if len(union) > 1:
            yield _joined(union)
        yield from (each for each in union if len(each.persons) > 2)


def _joined(parts: list[Scoring]) -> Scoring:
    held, labelled = (
        [each.held[..., :2] for each in parts],
        [each.gt for each in parts if each.gt is not None],
    )
    return replace(
        parts[-1],
        persons=np.concatenate([each.persons for each in parts]),
        held=np.concatenate(held),
        gt=np.concatenate([each[..., :2] for each in labelled]) if len(labelled) == len(parts) else None,
        looks=tuple(look for each in parts for look in each.looks),
    )

"""Follows each variable of a run from batch to batch, and gathers its passes over the people."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from conformance.verifying.arrays import as_rows
from conformance.verifying.labels import Labels
from conformance.verifying.record import Sighting
from conformance.verifying.scorings import Scoring
from mpii_ref.arrays import Floats, Ints, rows_of_each
from mpii_ref.joints import SCORED

_PROBED = 20
_ROWS_IN_A_PROBE = 500
_PADDING = 0.05  # A sampler repeats fewer than this share of the people.
_STOWAWAY = ".pos_pred_src"  # Another model's poses, which come with gt_valid.mat.

Stream = list[Sighting]
"""The batches of a variable, as one line fills it when its function is called from one place."""
Pieces = list[Scoring]
"""One for each batch."""


def streams_of(sightings: list[Sighting], labels: Labels) -> list[Stream]:
    """Their arrays have a row for each person."""
    short = [array for _, _, array in sightings if array.ndim == 3 and 14 in array.shape[1:]][-_PROBED:]
    fourteen = max(
        (SCORED, sorted(SCORED)),
        key=lambda ids: sum(labels.directory.has_labels(as_rows(each, ids)) for each in short),
    )
    streams: dict[object, Stream] = defaultdict(list)
    for look, name, array in sightings:
        rows = array if array.ndim == 1 and re.search(r"id|ind", name) else as_rows(array, fourteen)
        if len(rows) and not name.endswith(_STOWAWAY):
            variable = look.site, name, look.line, look.moment, rows.shape[1:]
            streams[variable].append(Sighting(look, name, rows))
    return list(streams.values())


def scorings_in(streams: list[Stream], labels: Labels) -> list[Scoring]:
    unknown: list[Pieces] = []
    labelled: dict[object, list[Pieces]] = defaultdict(list)
    indices: dict[object, list[Stream]] = defaultdict(list)
    for stream in streams:
        look, _, rows = stream[0]
        if rows.ndim == 1:
            indices[look.site].append(stream)
        elif rows.ndim == 3:
            pieces = list(_identified(stream, labels))
            if poses := [each for each in pieces if each.beside is None]:
                unknown.append(poses)
            if known := [each for each in pieces if each.beside is not None]:
                labelled[look.site].append(known)
    # The passes of one variable may complete each other, as those of several processes do.
    kindred: dict[object, list[Scoring]] = defaultdict(list)
    for poses in unknown:
        look = poses[0].looks[0]
        readings = [_paired(poses, each) for each in labelled[look.site]]
        readings += _in_file_order(poses, indices[look.site], labels)
        readings += [pieces for each in labelled[look.site] if (pieces := _looked_up(poses, each))]
        for number, pieces in enumerate(readings):
            passes = kindred[look.file, look.start, look.line, look.moment, poses[0].name, number]
            passes += [_joined(each).without_strangers for each in _passes(pieces)]
    found: list[Scoring] = []
    for passes in kindred.values():
        for union in _passes(sorted(passes, key=lambda each: each.time), _PADDING):
            found += [_joined(union)] if len(union) > 1 else []
            found += [each for each in union if len(each.persons) > 2]
    return [each for each in found if each.follows_people]


def _identified(stream: Stream, labels: Labels) -> Iterator[Scoring]:
    """A batch that is mostly labels stands beside itself, and names its people."""
    addresses = [each.array.ctypes.data for each in stream]  # Epoch after epoch, it is often the same array.
    distinct = {address: each.array for address, each in zip(addresses, stream, strict=True)}
    people = dict(zip(distinct, _people_in(list(distinct.values()), labels), strict=True))
    for (look, name, array), address in zip(stream, addresses, strict=True):
        persons, offset = people[address]
        beside = array if 2 * np.count_nonzero(persons >= 0) > len(persons) else None
        yield Scoring(labels, persons, array[..., :2], -offset, beside, (look,), name, name, look.time)


def _people_in(batches: list[Floats], labels: Labels) -> Iterator[tuple[Ints, int]]:
    """Each batch's people and offset. Probed all at once, a few labels would be lost among other poses."""
    blocks: dict[int, list[Floats]] = defaultdict(list)
    rows = 0
    for batch in batches:
        blocks[rows // _ROWS_IN_A_PROBE].append(batch)
        rows += len(batch)
    for block in blocks.values():
        found, offset = labels.directory.identify(np.concatenate(block))
        for places in rows_of_each(np.array([len(each) for each in block])):
            yield found[places], offset


def _paired(poses: Pieces, known: Pieces) -> Pieces:
    """Each batch with the labels of its size that its call held then."""
    ours, theirs = _by_call(poses), _by_call(known)
    pairs: list[tuple[Scoring, Scoring]] = []
    for key, some in ours.items():
        if len(some) == len(partners := theirs[key]):
            pairs += zip(some, partners, strict=True)
        elif partners:
            times = [each.time for each in partners]
            pairs += [(each, partners[max(0, bisect_right(times, each.time) - 1)]) for each in some]
    return [
        replace(gt, held=pred.held, looks=pred.looks, name=pred.name, time=max(pred.time, gt.time))
        for pred, gt in sorted(pairs, key=lambda pair: pair[0].time)
    ]


def _by_call(pieces: Pieces) -> dict[object, Pieces]:
    found: dict[object, Pieces] = defaultdict(list)
    for each in pieces:
        found[each.call, len(each.held)].append(each)
    return found


def _looked_up(wholes: Pieces, known: Pieces) -> Pieces:
    """A loop takes the labels piece by piece, and looks each piece up in the one array of all predictions."""
    size, times = len(known[0].labels.people.gt), [each.time for each in wholes]
    are_whole = all(len(each.held) == size for each in wholes)
    if not are_whole or any(len(each.held) >= size or each.time < times[0] for each in known):
        return []
    return [
        replace(each, held=wholes[bisect_right(times, each.time) - 1].held[each.persons], name=wholes[0].name)
        for each in known
    ]


def _in_file_order(poses: Pieces, indices: list[Stream], labels: Labels) -> Iterator[Pieces]:
    """The rows are those of a label file, in its order or as an index beside them says."""
    sizes = [len(each.held) for each in poses]
    given = [[each.array for each in one] for one in indices if [len(each.array) for each in one] == sizes]
    orders = [*labels.opened.values(), np.arange(len(labels.people.gt))]
    for order in {each.tobytes(): each for each in orders}.values():
        in_turn, start = [], 0
        for size in sizes:
            in_turn.append(np.arange(start, start + size))
            start = start + size if start + size < len(order) else 0
        for batches in (in_turn, *given):
            yield [
                replace(each, persons=order.take(rows.astype(np.intp), mode="wrap"), shift=0)
                for each, rows in zip(poses, batches, strict=True)
            ]


def _passes(parts: list[Scoring], padding: float = 0) -> list[list[Scoring]]:
    """A pass ends where most people come again, unless the same place adds less than this share of it."""
    passes: list[list[Scoring]] = []
    seen: set[int] = set()
    for each in parts:
        persons = each.persons.tolist()
        is_padding = len(persons) < padding * len(seen) and each.looks[0].site == passes[-1][-1].looks[0].site
        if not is_padding and 2 * len(seen.intersection(persons)) >= min(len(seen), len(persons)):
            passes.append([])
            seen.clear()
        passes[-1].append(each)
        seen.update(persons)
    return passes


def _joined(parts: list[Scoring]) -> Scoring:
    if len(parts) == 1:
        return parts[0]
    beside = [each.beside for each in parts if each.beside is not None]
    are_alike = len(beside) == len(parts) and len({each.shape[2] for each in beside}) == 1
    return replace(
        parts[-1],
        persons=np.concatenate([each.persons for each in parts]),
        held=np.concatenate([each.held for each in parts]),
        beside=np.concatenate(beside) if are_alike else None,
        looks=tuple(look for each in parts for look in each.looks),
        batch=parts[0].batch or len(parts[0].held),
    )

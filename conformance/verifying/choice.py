"""Which predictions a printed row is about. It goes by what the run did, and never by their score."""

import ast
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from conformance.verifying.arrays import shows_errors
from conformance.verifying.record import Look, Sighting
from conformance.verifying.scorings import Scoring
from conformance.verifying.streams import Stream
from conformance.verifying.text import Number
from mpii_ref.arrays import Floats

_MOST = 0.6  # With a smaller share of the people, it is one batch, one process's part, or a picture.
_FEW = 0.05  # So few may be poses by chance: a batch of 16 centres has the shape of one.
_ONE_PASS = 1.25
_LATEST = 12  # So many sets of predictions are tried against an array of errors.
_parse = lru_cache(ast.parse)


class Choice(Struct, frozen=True):
    rivals: list[Scoring]
    """Those that may have been scored: one, unless the run leaves it open."""
    others: list[Scoring] = []
    """All else that the run held or stored."""
    values: list[Sighting] = []
    """The arrays of the scoring that have a value for each joint of each person."""
    looks: list[Look] = []
    is_frame_seen: bool = False
    """The run's own errors show where it took the first pixel to be."""
    since: float = 0
    birth: Look | None = None
    """Where a function returned the row's numbers."""
    is_named: bool = False
    """The user says that these predictions were scored."""

    @property
    def identity(self) -> object:
        return tuple((each.time, each.file) for each in self.rivals)


class Evidence(Struct, frozen=True):
    people: int
    """So many are to be scored."""
    scorings: list[Scoring]
    """In the order of time."""
    streams: list[Stream]
    looks: list[Look]

    def is_on_its_way(self, time: float, process: int) -> bool:
        """Batches were being scored before this moment, and more of the same pass after it."""
        for each in self.scorings:
            if each.looks and each.looks[0].time < time < each.time and each.coverage > _FEW * self.people:
                times = [look.time for look in each.looks if look.process == process]
                is_padding = len(each.persons) > each.coverage and times[-2:-1] < [time]
                if times and min(times) < time < max(times) and not is_padding:
                    return True
        return False

    def birth(self, numbers: list[Number], since: float, until: float) -> Look | None:
        """When a function first returned most of a row's numbers, which may be printed long after that."""
        first = min((each.time for each in self.scorings if each.looks), default=np.inf)
        best, most = None, 0
        looks = self._looks(max(since, first), until)
        owners = np.repeat(np.arange(len(looks)), [len(look.results) for look in looks])
        results = np.outer(
            [one for look in looks for one in look.results], [1, 100]
        )  # Percent, or fractions.
        givers = [set(owners[(abs(results - each.value) <= each.slack).any(axis=1)]) for each in numbers]
        for at in sorted(set[int]().union(*givers)):
            look, given = looks[at], [at in each for each in givers]
            is_more = sum(given) > most and (given[0] or 2 * sum(given) > len(given))
            if is_more and not self.is_on_its_way(look.time, look.process):
                best, most = look, sum(given)
        return best

    def has_news(self, since: float, until: float) -> bool:
        return any(since < each.time <= until for each in self.scorings) or bool(self._values(since, until))

    def choose(self, since: float, until: float, by_python: bool, birth: Look | None = None) -> Choice:
        """`by_python` says that the observer saw the number being made or printed."""
        earlier = [each for each in self.scorings if each.time <= until]
        if birth and any(each.call == (birth.process, birth.call) for each in earlier):
            earlier = [each for each in earlier if not _is_in_another_thread(each, birth)]
        recent = [each for each in earlier if each.time > since]
        others = [*recent, *reversed([each for each in earlier if each.time <= since][-_LATEST:])]
        most = _MOST * max((each.coverage for each in others), default=0)
        large = [each for each in others if each.coverage > most]
        values = self._values(since, until)
        of_joints = [each for each in values if each.array.ndim == 2]
        choice = Choice([], others, of_joints, self._looks(since, until), since=since, birth=birth)
        fresh = [each for each in large if each.time > since]
        files = [each for each in fresh if each.file] or [each for each in large if each.file]
        if files and (not by_python or files[0].groups):
            return replace(choice, rivals=_distinct(files))

        entries = [each for each in fresh if each.is_entry]
        shown = _shown(self._values(entries[-1].time, until) if entries else values, large)
        if shown and not _is_changed_inside(entries, shown[0]):
            return replace(choice, rivals=shown[:1], others=[*shown[1:], *others], is_frame_seen=True)
        if entries:
            return replace(choice, rivals=_at_entry(entries[-1], large))
        paired = _nearest_to_labels([each for each in fresh if each.beside is not None])
        results = [each for each in files if each.time]
        return replace(choice, rivals=_distinct(paired or results or fresh or large))

    def unclaimed(self, choice: Choice, claimed: list[Scoring], until: float) -> Scoring | None:
        """Other predictions that went through the same scorer before the row was printed, and have no row."""
        scorers = {(look.file, look.start) for each in choice.rivals for look in each.looks[:1]}
        calls = {each.call for each in claimed}
        for each in self.scorings:
            if choice.since < each.time < until and each.is_entry and each.has_everybody:
                is_new = (each.looks[0].file, each.looks[0].start) in scorers and each.call not in calls
                if is_new and not any(map(each.is_like, reversed(claimed))):
                    return each
        return None

    def _looks(self, since: float, until: float) -> list[Look]:
        start, end = (bisect_right(self.looks, time, key=lambda look: look.time) for time in (since, until))
        return self.looks[start:end]

    def _values(self, since: float, until: float) -> list[Sighting]:
        """The last pass of each stream, latest first."""
        found = []
        for stream in self.streams:
            start, end = (
                bisect_right(stream, time, key=lambda one: one.look.time) for time in (since, until)
            )
            sizes = np.cumsum([len(each.array) for each in reversed(stream[start:end])])
            if start < end and sizes[-1] > 1 and stream[0].array.ndim > 1:
                batches = stream[end - max(1, (sizes <= _ONE_PASS * self.people).sum()) : end]
                found.append(batches[-1]._replace(array=np.concatenate([each.array for each in batches])))
        return sorted(found, key=lambda each: -each.look.time)


def _is_in_another_thread(scoring: Scoring, look: Look) -> bool:
    given = [each for each in scoring.looks if each.moment == "argument" and each.process == look.process]
    return bool(given) and all(each.thread != look.thread for each in given)


def _shown(values: list[Sighting], candidates: list[Scoring]) -> list[Scoring]:
    """The predictions from which the run last computed errors: all of them, and the rows that it used."""
    candidates = sorted(candidates, key=lambda each: (each.beside is None, -each.time))[:_LATEST]
    errors = dict(pair for each in candidates for pair in _errors(each))
    for look, _, rows in sorted(
        values, key=lambda each: (-round(each.look.time, 6), each.array.dtype == bool)
    ):
        count = len(rows)
        fitting = [each for each in errors if _MOST * len(each.persons) < count <= len(each.persons)]
        for each in sorted(fitting, key=lambda each: len(each.persons) != count):
            is_earlier = each.time <= look.time or len(each.looks) > 1
            if is_earlier and shows_errors(rows, errors[each][:count], each.head_size[:count]):
                return [each, each.take(np.arange(count))]
    return []


def _errors(each: Scoring) -> Iterator[tuple[Scoring, Floats]]:
    """In pixels, for each frame in which the run may have taken them."""
    gt = each.gt
    if each.beside is not None:
        gt = np.where(np.isnan(gt), np.nan, each.beside[..., :2] + each.shift)
    gaps = each.pred - gt
    for shift in (0, 1, -1):
        yield each.moved(shift), np.sqrt((gaps[..., 0] + shift) ** 2 + (gaps[..., 1] + shift) ** 2)


def _is_changed_inside(entries: list[Scoring], scored: Scoring) -> bool:
    """What a scorer does to the one set that it is given is part of its formula."""
    given = _distinct(
        [each for each in entries if each.looks[-1] is entries[-1].looks[-1] and not each.is_field]
    )
    return len(given) == 1 and given[0].call == scored.call and not given[0].is_like(scored)


def _at_entry(entry: Scoring, candidates: list[Scoring]) -> list[Scoring]:
    inside = [each for each in candidates if each.beside is not None and each.call == entry.call]
    given = _distinct([each for each in inside if each.is_entry and not each.is_field])
    if len(given) != 1:
        given = _distinct(_nearest_to_labels(inside))
    return [next(filter(one.is_like, reversed(inside))) for one in given]


def _distinct(candidates: list[Scoring]) -> list[Scoring]:
    """Of the same poses, or of one variable, only the latest."""
    kept: list[Scoring] = []
    for each in sorted(candidates, key=lambda each: (-each.time, -each.coverage)):
        is_reassigned = each.call and any(
            (later.call, later.name) == (each.call, each.name) for later in kept
        )
        if not is_reassigned and not any(later.is_like(each) for later in kept):
            kept.append(each)
    return kept


def _nearest_to_labels(paired: list[Scoring]) -> list[Scoring]:
    compared = [each for each in paired if _meets_labels(each)] or paired
    return [each for each in compared if not each.is_field] or compared


def _meets_labels(scoring: Scoring) -> bool:
    """Its function has both variables in one subtraction. Errors that no variable holds show only there."""
    look = scoring.looks[-1]
    names = {name.partition(".")[0] for name in (scoring.name, scoring.beside_name)}
    with suppress(OSError, SyntaxError, ValueError):
        if len(names) == 2 and Path(look.file).stat().st_mtime <= look.time:
            found = _subtractions(_parse(Path(look.file).read_bytes()), "<module>")
            return any(function == look.function and names <= operands for function, operands in found)
    return False


def _subtractions(node: ast.AST, function: str) -> Iterator[tuple[str, set[str]]]:
    """The function that each stands in, and the names in it."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
        yield function, {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    for child in ast.iter_child_nodes(node):
        yield from _subtractions(child, node.name if isinstance(node, ast.FunctionDef) else function)

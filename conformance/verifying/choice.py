"""Which predictions a printed row is about. It goes by what the run did, and never by their score."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conformance.verifying.arrays import shows_errors
from conformance.verifying.labels import Labels
from conformance.verifying.record import Look
from conformance.verifying.scorings import Scoring
from conformance.verifying.source import meets_labels
from conformance.verifying.streams import Batch, Streams
from conformance.verifying.text import Number

_MOST = 0.6  # With a smaller share of the people, it is one batch, one process's part, or a picture.
_FEW = 0.05  # So few may be poses by chance: a batch of 16 centres has the shape of one.
_ONE_PASS = 1.25
_LATEST = 12  # So many sets of predictions are tried against an array of errors.


@dataclass(frozen=True, eq=False)
class Choice:
    rivals: list[Scoring]
    """Those that may have been scored: one, unless the run leaves it open."""
    others: list[Scoring] = field(default_factory=list)
    """All else that the run held or stored."""
    values: list[Batch] = field(default_factory=list)
    """The arrays of the scoring that have a value for each joint of each person."""
    looks: list[Look] = field(default_factory=list)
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


@dataclass(frozen=True, eq=False)
class Evidence:
    labels: Labels
    scorings: list[Scoring]
    """In the order of time."""
    streams: Streams
    looks: list[Look]

    def is_on_its_way(self, time: float, process: int | None) -> bool:
        """Batches were being scored before this moment, and more of the same pass after it."""
        for each in self.scorings:
            is_pass = len(each.looks) > 1 and each.coverage > _FEW * self.labels.size
            if is_pass and each.looks[0].time < time < each.time:
                times = [look.time for look in each.looks if process in (None, look.process)]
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
        results = np.array([one for look in looks for one in look.results])
        givers = [
            set(owners[each.fitting(results) | each.fitting(100 * results)].tolist()) for each in numbers
        ]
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
        if birth and any(_call(each) == (birth.process, birth.call) for each in earlier if each.looks):
            earlier = [each for each in earlier if not _is_beside(each, birth)]
        recent = dict.fromkeys(each for each in earlier if each.time > since)
        others = [*recent, *reversed([each for each in earlier if each.time <= since][-_LATEST:])]
        most = _MOST * max((each.coverage for each in others), default=0)
        large = [each for each in others if each.coverage > most]
        values = self._values(since, until)
        choice = Choice(
            [],
            others,
            [each for each in values if each.rows.ndim == 2],
            self._looks(since, until),
            since=since,
            birth=birth,
        )
        files = [each for each in large if each.file and each.is_result and each in recent]
        files = files or [each for each in large if each.file]
        if files and (not by_python or files[0].groups):
            return replace(choice, rivals=self._distinct(files))

        paired = [each for each in large if each.gt is not None]
        entries = [each for each in paired if each.is_entry and each in recent]
        entered = entries[-1].time if entries else since
        shown = self._shown(self._values(entered, until) or values * (not entries), large)
        if shown and not self._is_changed_inside(entries, shown[0]):
            return replace(choice, rivals=shown[:1], others=[*shown[1:], *others], is_frame_seen=True)
        if entries:
            return replace(choice, rivals=self._at_entry(entries[-1], paired))
        weak = [each for each in paired if each in recent]
        weak = _nearest_to_labels(weak) or [each for each in files if each.is_result]
        return replace(
            choice, rivals=self._distinct(weak or [each for each in large if each in recent] or large)
        )

    def unclaimed(self, choice: Choice, claimed: list[Scoring], until: float) -> Scoring | None:
        """Other predictions that went through the same scorer before the row was printed, and have no row."""
        scorers = {(look.file, look.start) for each in choice.rivals for look in each.looks[:1]}
        calls = {_call(each) for each in claimed if each.looks}
        for each in self.scorings:
            if choice.since < each.time < until and each.is_entry and each.coverage == self.labels.size:
                is_new = (each.looks[0].file, each.looks[0].start) in scorers and _call(each) not in calls
                if is_new and all(each.shift_to(one, self.labels) is None for one in reversed(claimed)):
                    return each
        return None

    def _looks(self, since: float, until: float) -> list[Look]:
        start, end = (bisect_right(self.looks, time, key=lambda look: look.time) for time in (since, until))
        return self.looks[start:end]

    def _values(self, since: float, until: float) -> list[Batch]:
        """The last pass of each stream, latest first."""
        found = []
        for batches in self.streams.values():
            start, end = (
                bisect_right(batches, time, key=lambda each: each.look.time) for time in (since, until)
            )
            some, rows = list[NDArray[Any]](), 0
            for batch in reversed(batches[start:end]):
                rows += len(batch.rows)
                if some and (rows > _ONE_PASS * self.labels.size or batch.rows.ndim != some[0].ndim):
                    break
                some.append(batch.rows[..., :2] if batch.rows.ndim == 3 else batch.rows)
            if some and some[0].ndim > 1 and rows > 1:
                found.append(Batch(batches[end - 1].look, np.concatenate(some[::-1])))
        return sorted(found, key=lambda each: -each.look.time)

    def _shown(self, values: list[Batch], candidates: list[Scoring]) -> list[Scoring]:
        """The predictions from which the run last computed errors: all of them, and the rows that it used."""
        candidates = sorted(candidates, key=lambda each: (each.gt is None, -each.time))[:_LATEST]
        errors = {(each, shift): found for each in candidates for shift, found in self._errors(each)}
        for look, rows in sorted(
            values, key=lambda each: (-round(each.look.time, 6), each.rows.dtype == bool)
        ):
            count = len(rows)
            fitting = [key for key, found in errors.items() if _MOST * len(found) < count <= len(found)]
            for each, shift in sorted(fitting, key=lambda key: len(key[0].persons) != count):
                head_size = self.labels.people.head_size[each.persons[:count]]
                is_earlier = each.time <= look.time or len(each.looks) > 1
                if is_earlier and shows_errors(rows, errors[each, shift][:count], head_size):
                    moved = replace(each, shift=each.shift + shift)
                    return [moved, moved.take(np.arange(count))]
        return []

    def _errors(self, each: Scoring) -> Iterator[tuple[int, NDArray[Any]]]:
        gt = self.labels.people.gt[each.persons]
        if each.gt is not None:
            gt = np.where(np.isnan(gt), np.nan, each.gt[..., :2] + each.shift)
        gaps = each.pred - gt
        for shift in (0, 1, -1):
            yield shift, np.sqrt((gaps[..., 0] + shift) ** 2 + (gaps[..., 1] + shift) ** 2)

    def _is_changed_inside(self, entries: list[Scoring], scored: Scoring) -> bool:
        """What a scorer does to the one set that it is given is part of its formula."""
        given = [each for each in entries if each.looks[-1] is entries[-1].looks[-1]]
        is_inside = bool(given and scored.looks) and _call(scored) == _call(given[0])
        given = self._distinct([each for each in given if not each.is_field])
        return is_inside and len(given) == 1 and given[0].shift_to(scored, self.labels) is None

    def _at_entry(self, entry: Scoring, paired: list[Scoring]) -> list[Scoring]:
        inside = [each for each in paired if _call(each) == _call(entry)]
        given = self._distinct([each for each in inside if each.is_entry and not each.is_field])
        if len(given) != 1:
            given = self._distinct(_nearest_to_labels(inside))
        return [[each for each in inside if one.shift_to(each, self.labels) is not None][-1] for one in given]

    def _distinct(self, candidates: list[Scoring]) -> list[Scoring]:
        """Of the same poses, or of one variable, only the latest."""
        kept: list[Scoring] = []
        for each in sorted(candidates, key=lambda each: (-each.time, -each.coverage)):
            if not any(self._supersedes(other, each) for other in kept):
                kept.append(each)
        return kept

    def _supersedes(self, later: Scoring, earlier: Scoring) -> bool:
        is_reassigned = (
            later.looks and earlier.looks and (_call(later), later.name) == (_call(earlier), earlier.name)
        )
        return bool(is_reassigned) or later.shift_to(earlier, self.labels) is not None


def _nearest_to_labels(paired: list[Scoring]) -> list[Scoring]:
    compared = [each for each in paired if meets_labels(each)] or paired
    return [each for each in compared if not each.is_field] or compared


def _call(scoring: Scoring) -> tuple[int, int]:
    return scoring.looks[-1].process, scoring.looks[-1].call


def _is_beside(scoring: Scoring, look: Look) -> bool:
    """Another thread was given it."""
    given = [each for each in scoring.looks if each.moment == "argument" and each.process == look.process]
    return bool(given) and all(each.thread != look.thread for each in given)

"""Scores code that also runs a network, without the network.

skipping.py lets a statement be skipped if it needs the network, a picture or a missing file. Whatever it
would have set is then unseen, so it cannot reach a result. The predictions enter at one such variable.
"""

import re
import sys
from functools import partial
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, Callable, Dict, Iterator, Sequence

import numpy as np

from ..failures import Missing
from ..subject import CannotStart
from .stand_ins import StandIn
from .unpacking import names_unpacked
from .vocabulary import role_of, side_of

if TYPE_CHECKING:
    from .feeding import Feed

BATCH = 32
"""People in each batch of a meter or a loader. One batch of everybody would hide a mean of batches."""
SKIPS = "it runs a network"
RUNS_A_NETWORK = re.compile(
    r"(model|net|network|backbone|self|predict\w*|infer\w*|forward|sess\w*\.run)\(|[lL]oader\b"
)
_JOINT_COUNT = re.compile(r"(?i)[kjc]|n\w*(joints?|kps|kpts|keypoints|parts)")
_RESULTS = re.compile(r"err|dist|acc|pck|loss|correct|diff|hit|result|^res$|count|rate")


class Unseen(StandIn):
    """The network, a picture, or what is computed from them. All that is known is the number of people."""

    def __init__(self, name: str, feed: "Feed", has_labels: bool = False) -> None:
        """`has_labels`: the labels went into it, so it is a part of the scoring, and no prediction."""
        super().__init__(name, CannotStart("it depends on the network or the pictures"))
        self._feed, self._has_labels, self._depth = feed, has_labels, 0

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Unseen(f"{self._name}.{name}", self._feed, self._has_labels)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if self._name.endswith(".size") and arguments == (0,):
            return len(self)
        return Unseen(self._name.partition(".")[0], self._feed.latest["batch"], self._has_labels)

    def __getitem__(self, key: Any) -> Any:
        if self._name.endswith(".shape") and type(key) is int and key == 0:
            return len(self)
        if isinstance(key, slice) and type(key.start) is int:
            self._feed.note_batch(key.start, len(range(len(self))[key]))
        item = Unseen(self._name.partition(".")[0], self._feed, self._has_labels)
        item._depth = self._depth + 1
        return item

    def __len__(self) -> int:
        # Old NumPy takes anything with a length for a nested list, and would never reach its end.
        return self._feed.count if self._depth < 2 else self.refuse()

    def __iter__(self) -> Iterator[Any]:
        names = names_unpacked(depth=1)
        items = [Unseen(name, self._feed, self._has_labels) for name in names]
        if self._name.endswith(".shape"):
            joints = [len(self._feed.order)] if names[1:] and _JOINT_COUNT.fullmatch(names[1]) else items[1:2]
            return iter([len(self), *joints, *items[2:]]) if items else self.refuse()
        return iter(items or self._people())

    def _people(self) -> Iterator[Any]:
        for person in range(len(self)):
            self._feed.note_person(person)
            yield self[person]


class Network(Unseen):
    """One that regresses coordinates may give the predictions itself."""

    def __getattr__(self, name: str) -> Any:
        is_itself = re.match(r"predict|forward$|run$|infer|to$|cuda$|eval$", name)
        return Network(f"{self._name}.{name}", self._feed) if is_itself else super().__getattr__(name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        feed, name = self._feed, self._name.partition(".")[0]
        if re.search(r"\.(to|cuda|eval)$", self._name):
            return Network(name, feed)
        if feed.skips and feed.choose(f"the predictions are what {name} returns", (False, True)):
            return _enter(feed, "output", f"what {name} returns")
        return super().__call__()


def _enter(feed: "Feed", name: str, entry: str) -> Any:
    feed.facts.add("guessed")
    feed.remarks["entry"] = f"the network is not run, and the predictions enter as {entry}"
    batch, is_one = feed.latest["batch"], "person" in feed.latest
    if feed.choose(f"{entry} is one person", (is_one, not is_one)):
        batch = feed.part(feed.latest.get("person", 0), 1, is_one_person=True)
    return batch.poses(name, "pred")


class Loader:
    """A data loader. Each batch has whichever fields are asked for."""

    def __init__(self, feed: "Feed", name: str, batch_size: Any = None, drop_last: Any = False) -> None:
        self._feed, self._name, self._drops_last = feed, name, drop_last is True
        self._size = batch_size if type(batch_size) is int else None

    @property
    def batch_size(self) -> int:
        return self._size or self._feed.choose("people in a batch", (BATCH, 1))

    @property
    def dataset(self) -> Any:
        return self._feed.poses("dataset", "samples")

    def __len__(self) -> int:
        whole, rest = divmod(self._feed.count, self.batch_size)
        return 0 if "train" in self._name else whole + bool(rest and not self._drops_last)

    def __getitem__(self, index: int) -> Any:
        feed, size = self._feed, self.batch_size
        feed.latest.pop("person", None)
        if index >= len(self):
            feed.latest["batch"] = feed
            raise IndexError(index)
        feed.remarks["loader"] = f"{self._name} gives the people {size} at a time"
        is_one_person = size == 1 and feed.choose("a batch of one has no axis for people", (False, True))
        feed.latest["batch"] = batch = feed.part(index * size, size, is_one_person)
        return batch.record()


class Skipper:
    """What the rewritten code calls."""

    def __init__(self, feed: "Feed") -> None:
        self._feed = feed
        self._entry = self._likeliest = ""

    def helpers(self) -> Dict[str, Any]:
        return {
            "__skips__": self._skips,
            "__unseen__": self._unseen,
            "__spoil__": self._spoil,
            "__or_else__": self._or_else,
            "__entering__": self._entering,
            "__batches__": partial(Loader, self._feed),
        }

    def _unseen(self, name: str, reads: Sequence[str] = ()) -> Unseen:
        kind = Network if role_of(name) == "network" else Unseen
        return kind(name, self._feed.latest["batch"], _uses_labels(reads, sys._getframe(1)))

    def _spoil(self, variables: Dict[str, Any], name: str) -> None:
        if isinstance(variables.get(name), (list, dict, np.ndarray)):
            variables[name] = self._unseen(name)

    def _skips(self, reads: Sequence[str]) -> bool:
        """Whether the present exception is for lack of the network. `reads` are the statement's variables."""
        error, frame = sys.exc_info()[1], sys._getframe(1)
        is_plain = isinstance(error, Exception) and not isinstance(error, (CannotStart, OSError))
        if is_plain and not any(isinstance(_value_of(name, frame), Unseen) for name in reads):
            vars(error)["_is_real"] = True  # So that no statement around this one skips it.
        skips = "_is_real" not in vars(error) if is_plain else isinstance(error, (Missing, OSError))
        if skips:
            del Missing.raised[:]
        return skips

    def _or_else(self, compute: Callable[[], Any], is_shown: bool) -> Any:
        """A loss that cannot be computed must not take with it the score that stands beside it."""
        try:
            value = compute()
        except (Missing, TypeError) as error:
            if isinstance(error, TypeError) and "Unseen" not in str(error):
                raise
            del Missing.raised[:]
            value = self._unseen("value")
        return 0 if is_shown and isinstance(value, StandIn) else value

    def _entering(self, value: Any, name: str, line: int, reads: Sequence[str]) -> Any:
        """The value of a variable that has just been set. If it is unseen, the scene may enter here."""
        feed, role = self._feed, role_of(name)
        if not isinstance(_first(value), StandIn):
            return value
        if role == "loader":
            return Loader(feed, name)
        if re.search(r"(dataset|set|\bds|_ds)$", name) and "train" not in name:
            return feed.poses(name, "samples")
        frame = sys._getframe(1)
        if vars(_first(value)).get("_has_labels") or _uses_labels(reads, frame):
            return (
                Unseen(name, feed.latest["batch"], has_labels=True) if isinstance(value, StandIn) else value
            )
        entry = f"{name} in line {line} of {Path(frame.f_code.co_filename).name}"
        is_subtracted = re.search(rf"\b{name}(\[[^]]*\])* ?- ?\w|- ?{name}\b", feed.text)
        may_enter = role in ("pred", "points") or (not role and is_subtracted)
        if not may_enter or side_of(name) == "gt" or ("predictions" in feed.facts and entry != self._entry):
            return value
        if not feed.choose(f"the predictions are {entry}", (False, True)):
            self._likeliest = entry if role and not _RESULTS.search(name.lower()) else self._likeliest
            return value
        self._entry = entry
        return _enter(feed, name, entry)

    def finish(self) -> None:
        """The last variable that looks like the predictions is the likeliest, since decoding is then done."""
        if self._likeliest and "predictions" not in self._feed.facts:
            self._feed.wish(f"the predictions are {self._likeliest}", 1)


def _first(value: Any) -> Any:
    """A list of batches is as unseen as its first."""
    return value[0] if type(value) in (list, tuple) and value else value


def _value_of(name: str, frame: FrameType) -> Any:
    """Of an `a` or an `a.b`, without running any code."""
    owner, _, member = name.partition(".")
    value = frame.f_locals.get(owner, frame.f_globals.get(owner))
    if member and not isinstance(value, StandIn):
        value = getattr(value, "__dict__", {}).get(member)
    return _first(value)


def _uses_labels(reads: Sequence[str], frame: FrameType) -> bool:
    for name in reads:
        value, role = _value_of(name, frame), role_of(name.rpartition(".")[2])
        if isinstance(value, StandIn):
            if vars(value).get("_has_labels"):
                return True
        elif role in ("gt", "points", "mask", "missing") and not callable(value):
            return True
    return False

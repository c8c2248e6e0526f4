"""A set of predictions that a run held or stored, with the people whom its rows are about."""

import dataclasses
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from conformance.verifying.arrays import follows, shift_between
from conformance.verifying.labels import Labels
from conformance.verifying.record import Look
from mpii_ref.arrays import Floats, Ints
from mpii_ref.errors import InputError
from mpii_ref.inputs import Groups, People, Task
from mpii_ref.io import read_predictions, scoring_input, take_people, with_predictions


class Scoring(Struct, frozen=True, eq=False, dict=True):
    """Predictions that may have been scored."""

    labels: Labels
    persons: Ints
    held: Floats
    """(rows, 16, 2), as the run had them."""
    shift: int = 0
    """The pixels that bring them into the toolkit's frame."""
    beside: Floats | None = None
    """(rows, 16, 2 or 3): the labels that the run had beside them, in the frame of `held`."""
    looks: tuple[Look, ...] = ()
    """One for each batch."""
    name: str = ""
    """Of the variable."""
    beside_name: str = ""
    time: float = 0
    """When they were complete. It is 0 for a file that the run did not write."""
    batch: int = 0
    """The rows of the first piece, if there were several."""
    file: Path | None = None
    groups: Groups | None = None

    @property
    def pred(self) -> Floats:
        return self.held.astype(np.float64) + self.shift

    @property
    def gt(self) -> Floats:
        return self.labels.people.gt[self.persons]

    @property
    def head_size(self) -> Floats:
        return self.labels.people.head_size[self.persons]

    @property
    def data(self) -> People | Groups:
        return self.groups or with_predictions(take_people(self.labels.people, self.persons), self.pred)

    @cached_property
    def coverage(self) -> int:
        return int(np.count_nonzero(np.bincount(self.persons)))

    @property
    def has_everybody(self) -> bool:
        return self.coverage == self.labels.size

    @property
    def follows_people(self) -> bool:
        return bool(self.groups) or follows(self.held, self.gt)

    @property
    def call(self) -> tuple[int, int] | None:
        """The call of a function that held the last batch."""
        return (self.looks[-1].process, self.looks[-1].call) if self.looks else None

    @property
    def is_entry(self) -> bool:
        """A function that had the labels was given them."""
        return self.beside is not None and self.looks[0].moment == "argument"

    @property
    def is_field(self) -> bool:
        """It may only have come along with its owner, as the poses that a model object holds do."""
        return "." in self.name

    @property
    def source(self) -> str:
        if self.file:
            return str(self.file)
        batches = f", in {len(self.looks):,} pieces" if len(self.looks) > 1 else ""
        return f"{self.name} in {self.looks[-1].function} ({self.looks[-1].place}){batches}"

    def take(self, rows: Ints) -> "Scoring":
        beside = None if self.beside is None else self.beside[rows]
        return replace(self, persons=self.persons[rows], held=self.held[rows], beside=beside)

    @property
    def without_strangers(self) -> "Scoring":
        return self if (self.persons >= 0).all() else self.take(np.flatnonzero(self.persons >= 0))

    def moved(self, pixels: int) -> "Scoring":
        return replace(self, shift=self.shift + pixels)

    def shift_to(self, other: "Scoring") -> int | None:
        """None unless the other has the same poses for the people of both, but for a whole pixel."""
        if self.groups or other.groups:
            return 0 if np.array_equal(self.held, other.held, equal_nan=True) else None
        shared, ours, theirs = np.intersect1d(self.persons, other.persons, return_indices=True)
        return shift_between(self.pred[ours], other.pred[theirs], self.gt[ours]) if len(shared) else None

    def is_like(self, other: "Scoring") -> bool:
        return self.shift_to(other) is not None


def scoring_of_file(path: Path, labels: Labels, task: Task, origin: int = 1) -> Scoring:
    """Its rows go with those of a label file that the run opened. Raises InputError if they go with none."""
    predictions = read_predictions(path, origin)
    found = []
    for file, persons in (labels.opened or {labels.source: np.arange(len(labels.people.gt))}).items():
        try:
            data = scoring_input(file.truth, predictions, task, None).data
        except InputError as error:
            refusal = error
            continue
        each = Scoring(labels, persons, data.pred, file=path)
        if isinstance(data, Groups):
            return replace(each, groups=dataclasses.replace(data, gt=each.gt, head_size=each.head_size))
        found.append(each.moved(-file.offset).without_strangers)
    if not found and predictions.form == "rows" and len(points := predictions.annolist.points) < len(persons):
        found = [Scoring(labels, persons[: len(points)], points, file=path)]
    if not found:
        raise refusal
    return next((each for each in found if each.follows_people), found[0])

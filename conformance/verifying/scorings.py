"""A set of predictions that a run held or stored, with the people whom its rows are about."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from conformance.verifying.arrays import follows, shift_between
from conformance.verifying.labels import Labels
from conformance.verifying.record import Look
from mpii_ref.arrays import Floats, Ints
from mpii_ref.errors import InputError
from mpii_ref.inputs import Groups, People, Task
from mpii_ref.io import read_predictions, scoring_input, take_people, with_predictions


@dataclass(frozen=True, eq=False)
class Scoring:
    """Predictions that may have been scored."""

    persons: Ints
    held: Floats
    """(rows, 16, 2 or 3), as the run had them."""
    shift: int = 0
    """The pixels that bring them into the toolkit's frame."""
    gt: Floats | None = None
    """The labels that were beside them, in the frame of `held`."""
    looks: tuple[Look, ...] = ()
    """One for each batch."""
    name: str = ""
    """Of the variable."""
    batch: int = 0
    """The rows of the first piece."""
    time: float = 0
    """When they were complete."""
    file: Path | None = None
    is_result: bool = False
    """The run wrote the file."""
    groups: Groups | None = None
    gt_name: str = ""

    @property
    def pred(self) -> Floats:
        return self.held[..., :2].astype(np.float64) + self.shift

    @cached_property
    def coverage(self) -> int:
        return int(np.count_nonzero(np.bincount(self.persons)))

    @property
    def is_entry(self) -> bool:
        """A function that had the labels was given them."""
        return self.gt is not None and self.looks[0].moment == "argument"

    @property
    def is_field(self) -> bool:
        """It may only have come along with its owner, as the poses that a model object holds do."""
        return "." in self.name

    @property
    def source(self) -> str:
        if self.file:
            return str(self.file)
        look = self.looks[-1]
        batches = f", in {len(self.looks):,} pieces" if len(self.looks) > 1 else ""
        return f"{self.name} in {look.function} ({look.file}:{look.line}){batches}"

    def take(self, rows: Ints) -> "Scoring":
        gt = None if self.gt is None else self.gt[rows]
        return replace(self, persons=self.persons[rows], held=self.held[rows], gt=gt)

    def data(self, labels: Labels) -> People | Groups:
        return self.groups or with_predictions(take_people(labels.people, self.persons), self.pred)

    def shift_to(self, other: "Scoring", labels: Labels) -> int | None:
        """None unless the other has the same poses for the people of both, but for a whole pixel."""
        if self.groups or other.groups:
            return 0 if np.array_equal(self.held, other.held, equal_nan=True) else None
        shared, ours, theirs = np.intersect1d(self.persons, other.persons, return_indices=True)
        return (
            shift_between(self.pred[ours], other.pred[theirs], labels.people.gt[shared])
            if len(shared)
            else None
        )


def scoring_of_file(path: Path, labels: Labels, task: Task, origin: int = 1) -> Scoring:
    """Its rows go with those of a label file that the run opened. Raises InputError if they go with none."""
    predictions = read_predictions(path, origin)
    tables = (labels.opened or {labels.source: np.arange(len(labels.people.gt))}).items()
    found = []
    for file, persons in tables:
        try:
            data = scoring_input(file.truth, predictions, task, None).data
        except InputError as error:
            refusal = error
            continue
        if isinstance(data, Groups):
            groups = replace(data, gt=labels.people.gt[persons], head_size=labels.people.head_size[persons])
            return Scoring(persons, data.pred, file=path, groups=groups)
        found.append(Scoring(persons, data.pred, -file.offset, file=path).take(np.flatnonzero(persons >= 0)))
    if not found and predictions.form == "rows" and len(points := predictions.annolist.points) < len(persons):
        found = [Scoring(persons[: len(points)], points, file=path)]
    if not found:
        raise refusal
    return next((each for each in found if follows(each.held, labels.people.gt[each.persons])), found[0])


def scorings_of_files(
    files: Sequence[tuple[Path, float, bool]], labels: Labels, task: Task
) -> Iterator[Scoring]:
    for path, time, is_result in files:
        with suppress(InputError):
            each = scoring_of_file(path, labels, task)
            if each.groups or follows(each.held, labels.people.gt[each.persons]):
                yield replace(each, time=time, is_result=is_result)

"""The label files of a run: which of them gives the official value, and how the others differ from it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from conformance.scoring.audit import KnownSet, audit, compare, fingerprints_of
from conformance.verifying.arrays import Directory
from conformance.verifying.model import LabelsUsed
from mpii_ref.arrays import Ints
from mpii_ref.errors import InputError
from mpii_ref.io import GroundTruth, Truth, checked_labels, load_truth, take_people

# The other findings are about who is in a file, or about what the public copies have too.
_ALTERATIONS = {
    *("scaled-head-size", "changed-head-sizes", "changed-joints", "whole-pixels"),
    *("occluded-marked-absent", "absent-marked-annotated"),
}


@dataclass(frozen=True, eq=False)
class LabelFile:
    truth: Truth
    people: GroundTruth
    """In the toolkit's frame."""
    offset: int
    """The pixels by which the file's own coordinates are greater."""
    known: KnownSet | None
    """The set that most of its people are from."""
    alterations: dict[str, str]
    """The audit's codes, and what it says of each."""
    restored: GroundTruth | None
    """A public copy of the known set, if undoing the file's order, origin and head factor gives one."""
    copy: str | None
    """The public files that hold `restored`."""

    @property
    def path(self) -> Path:
        return self.truth.path


@dataclass(frozen=True, eq=False)
class Labels:
    source: LabelFile
    people: GroundTruth
    """A person is named by their row here."""
    opened: dict[LabelFile, Ints]
    """The files that the run opened, each with its people, or -1 for a stranger."""

    @property
    def is_known(self) -> bool:
        return self.source.restored is not None

    @property
    def size(self) -> int:
        """How many people are to be scored."""
        return len(self.source.known.people) if self.source.known else len(self.people.gt)

    @property
    def used(self) -> LabelsUsed:
        known = self.source.known
        return LabelsUsed(str(self.source.path), known.id if known and self.is_known else None)

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.people)


def read_label_file(truth: Truth) -> LabelFile:
    people, _ = checked_labels(truth, None)
    audited = audit(people)
    known = audited.known if 2 * audited.shared > len(people.gt) else None
    if audited.copy or not known or not (comparison := audited.comparison):
        return LabelFile(truth, people, 0, known, {}, people if audited.copy else None, audited.copy)
    people = replace(people, gt=people.gt - comparison.offset)
    _, firsts = np.unique(comparison.source, return_index=True)
    restored = take_people(replace(people, head_size=people.head_size / comparison.head_factor), firsts)
    copy = audit(restored).copy
    alterations = {each.code: each.summary for each in audited.findings if each.code in _ALTERATIONS}
    if copy:
        alterations = {code: says for code, says in alterations.items() if code == "scaled-head-size"}
    return LabelFile(truth, people, comparison.offset, known, alterations, restored if copy else None, copy)


def label_files(paths: Iterable[Path], given: LabelFile | None) -> list[LabelFile]:
    """Those among the files that hold people of a known set, or of the given labels."""
    files = []
    for path in paths:
        with suppress(InputError):
            file = read_label_file(load_truth(path))
            if file.known or (given and (_rows_in(given.people, file.people) >= 0).mean() > 0.5):
                files.append(file)
    return files


def choose_labels(opened: list[LabelFile], given: LabelFile | None) -> Labels:
    def rank(file: LabelFile) -> tuple[int, bool]:
        copies = [*file.known.copies.values()] if file.known else []
        return copies.index(file.copy) if file.copy else len(copies) + 9, bool(file.alterations)

    source = min([given, *opened] if given else opened, key=rank)
    people = source.restored or source.people
    rows = {file: _rows_in(people, file.people) for file in opened}
    occluded = people.occluded.copy()
    for file, persons in rows.items():  # Only some layouts say it.
        occluded[persons[persons >= 0]] |= file.people.occluded[persons >= 0]
    return Labels(source, replace(people, occluded=occluded), rows)


def _rows_in(reference: GroundTruth, people: GroundTruth) -> Ints:
    comparison = compare(people, fingerprints_of(reference.gt, reference.head_size, reference.occluded))
    return comparison.source if comparison else np.full(len(people.gt), -1)

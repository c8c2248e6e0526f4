"""One run of `mpii check`: each evaluator in turn, with the user's data and baseline."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from conformance._check import Check, check
from conformance._costs import UserData, load_user_data
from conformance._evaluators.interface import Evaluator
from conformance._gate.baseline import Baseline, Entry, entry_for, read_baseline, updated, write_baseline
from conformance._gate.compare import Gate, compare
from conformance._reports.build import report_of
from conformance._reports.model import Report
from conformance._scenes import TASKS, Task
from conformance._scoring.notices import show_caveats
from conformance._selection import Selection, named_keys
from mpii_ref._errors import InputError
from mpii_ref._io.messages import counted, printable


class DataFiles(NamedTuple):
    gt: Path
    preds: list[Path]
    groups: Path | None
    subset: Path | None
    origin: int

    def load(self, task: Task) -> UserData:
        data = load_user_data(
            self.gt, self.preds, task, groups=self.groups, subset=self.subset, origin=self.origin
        )
        for path, caveats in data.caveats:
            show_caveats(path, caveats)
        return data


@dataclass(frozen=True)
class Checking:
    selection: Selection
    task: Task | None
    files: DataFiles | None
    baseline: Path | None
    update: bool

    def run(self, openings: Sequence[AbstractContextManager[Evaluator]]) -> list[tuple[Report, Check]]:
        baseline = self._read_baseline()
        selection, data = self.selection, None
        results: list[tuple[Report, Check]] = []
        for opening in openings:
            with opening as evaluator:
                identity = evaluator.identity
                if baseline and any(identity.name == each.identity.name for _, each in results):
                    raise InputError(
                        f"two evaluators are named {identity.name}, so one baseline cannot serve"
                    )
                if self.files and data is None:
                    data = self.files.load("single" if "single" in identity.tasks else "multi")
                entry = self._entry(baseline, identity.name, alone=len(openings) == 1) if baseline else None
                cases, controls = selection.cases_for(identity), selection.controls_for(identity)
                checked = check(evaluator, cases, selection.wanted, controls)
            gate = None
            if baseline and entry:
                baseline.evaluators[identity.name], gate = self._gate(entry, checked)
            report = report_of(checked, selection.wanted, data, gate)
            if data and not report.conforms and not report.ranking:
                _note(f"note: {identity.name} has no diagnosed cause that the files of --data can show.")
            results.append((report, checked))
        if self.update and self.baseline and baseline:
            write_baseline(self.baseline, baseline)
            _note(f"Wrote {self.baseline}")
        return results

    def _gate(self, entry: Entry, checked: Check) -> tuple[Entry, Gate]:
        """The entry as it is to be stored, and the outcome."""
        name, wanted = checked.identity.name, self.selection.wanted
        selected = [case.id for case in self.selection.cases([self.task] if self.task else TASKS)]
        judged = checked.verdicts, wanted, checked.identity.decimals, selected
        answered = any(verdict.judged.any() for verdict in checked.verdicts)
        if not answered and entry.reported and not (named_keys(entry.reported) & wanted).any():
            raise InputError(
                f"{name} reports none of the chosen outputs. Its baseline has {', '.join(entry.reported)}."
            )
        gate = compare(entry, *judged)
        if not self.update:
            return entry, gate
        if gate.changes:
            _note(f"{name}: accepting {counted(len(gate.changes), 'changed case')}")
        if not answered:
            _note(f"warning: {name} answered no case, so its baseline guards nothing.")
        entry = updated(entry, checked.verdicts, wanted, selected)
        return entry, msgspec.structs.replace(compare(entry, *judged), updated=True)

    def _read_baseline(self) -> Baseline | None:
        if self.baseline is None:
            return None
        # An empty file is what `touch` and `mktemp` leave, and holds nothing to lose.
        if self.update and not (self.baseline.exists() and self.baseline.stat().st_size):
            return Baseline({})
        return read_baseline(self.baseline)

    def _entry(self, baseline: Baseline, name: str, alone: bool) -> Entry:
        return baseline.evaluators.get(name, Entry()) if self.update else entry_for(baseline, name, alone)


def _note(text: str) -> None:
    print(printable(text), file=sys.stderr)

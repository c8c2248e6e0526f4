"""One run of `mpii check`: each evaluator in turn, with the user's data and baseline."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from conformance._check import Check, check
from conformance._costs import UserData, load_user_data
from conformance._evaluators.interface import Evaluator
from conformance._gate.baseline import Baseline, Entry, entry_for, read_baseline, updated, write_baseline
from conformance._gate.compare import compare
from conformance._reports.build import report_of
from conformance._reports.model import Report
from conformance._scenes import TASKS, Task
from conformance._scoring.notices import show_caveats
from conformance._selection import Selection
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
        selection, data, changes = self.selection, None, 0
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
                selected = [case.id for case in selection.cases([self.task] if self.task else TASKS)]
                judged = checked.verdicts, selection.wanted, identity.decimals, selected
                if self.update:
                    changes += len(compare(entry, *judged).changes)
                    entry = updated(entry, checked.verdicts, selection.wanted, selected)
                    baseline.evaluators[identity.name] = entry
                gate = compare(entry, *judged)
            results.append((report_of(checked, selection.wanted, data, gate), checked))
        if self.update and self.baseline and baseline:
            write_baseline(self.baseline, baseline)
            accepted = f", accepting {counted(changes, 'changed case')}" if changes else ""
            print(printable(f"Wrote {self.baseline}{accepted}"), file=sys.stderr)
        return results

    def _read_baseline(self) -> Baseline | None:
        if self.baseline is None:
            return None
        # An empty file is what `touch` and `mktemp` leave, and holds nothing to lose.
        if self.update and not (self.baseline.exists() and self.baseline.stat().st_size):
            return Baseline({})
        return read_baseline(self.baseline)

    def _entry(self, baseline: Baseline, name: str, alone: bool) -> Entry:
        return baseline.evaluators.get(name, Entry()) if self.update else entry_for(baseline, name, alone)

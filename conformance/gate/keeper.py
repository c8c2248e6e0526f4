"""One baseline file, over the evaluators of one run."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from conformance.answers import named_keys
from conformance.evaluators import Identity
from conformance.gate.baseline import Baseline, Entry, entry_for, read_baseline, updated, write_baseline
from conformance.gate.changes import Gate, compare
from conformance.selection import Selection
from conformance.terminal import note
from conformance.verdicts import Verdict
from mpii_ref.errors import InputError, counted
from mpii_ref.inputs import TASKS, Task

_LOCK_SECONDS = 60


class Gatekeeper:
    def __init__(
        self, path: Path, update: bool, selection: Selection, task: Task | None, alone: bool
    ) -> None:
        self._path, self._update, self._alone, self._wanted = path, update, alone, selection.wanted
        self._baseline = self._read()
        self._selected = [case.id for case in selection.cases([task] if task else TASKS)]
        self._judged: dict[str, Sequence[Verdict]] = {}

    def entry_of(self, name: str) -> Entry:
        if name in self._judged:
            raise InputError(f"two evaluators are named {name}, so one baseline cannot serve")
        if self._update:
            return self._baseline.evaluators.get(name, Entry())
        return entry_for(self._baseline, name, self._alone)

    def judge(self, entry: Entry, identity: Identity, verdicts: Sequence[Verdict]) -> Gate:
        name, judged = identity.name, (verdicts, self._wanted, identity.decimals, self._selected)
        self._judged[name] = verdicts
        answered = any(verdict.judged.any() for verdict in verdicts)
        if not answered and entry.reported and not (named_keys(entry.reported) & self._wanted).any():
            raise InputError(
                f"{name} reports none of the chosen outputs. Its baseline has {', '.join(entry.reported)}."
            )
        gate = compare(entry, *judged)
        if not self._update:
            return gate
        if gate.changes:
            note(f"{name}: accepting {counted(len(gate.changes), 'changed case')}")
        if not answered:
            note(f"warning: {name} answered no case, so its baseline guards nothing.")
        entry = updated(entry, verdicts, self._wanted, self._selected)
        return msgspec.structs.replace(compare(entry, *judged), updated=True)

    def save(self) -> None:
        if not self._update:
            return
        from filelock import SoftFileLock  # Its import is slow.

        # Another run may have written its own entries since the file was read. This lock leaves no file.
        target = self._path.resolve()
        with SoftFileLock(target.with_name(f".{target.name}.lock"), timeout=_LOCK_SECONDS):
            baseline = self._read()
            for name, verdicts in self._judged.items():
                entry = baseline.evaluators.get(name, Entry())
                baseline.evaluators[name] = updated(entry, verdicts, self._wanted, self._selected)
            write_baseline(self._path, baseline)
        note(f"Wrote {self._path}")

    def _read(self) -> Baseline:
        # An empty file is what `touch` and `mktemp` leave, and holds nothing to lose.
        if self._update and not (self._path.exists() and self._path.stat().st_size):
            return Baseline({})
        return read_baseline(self._path)

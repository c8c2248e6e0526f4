"""The baseline file, with one line for each case, and its use by the evaluators of one run."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from conformance.answers import KEYS, named_keys
from conformance.evaluators import Identity
from conformance.gate.changes import Entry, Gate, compare, updated
from conformance.selection import Selection
from conformance.stored import read_stored
from conformance.terminal import note
from conformance.verdicts import Verdict
from mpii_ref.errors import InputError, about, counted
from mpii_ref.inputs import TASKS, Task
from mpii_ref.io import write_text

FORMAT, VERSION = "mpii-baseline", 1
_LOCK_SECONDS = 60


class Baseline(msgspec.Struct):
    evaluators: dict[str, Entry]


def read_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise InputError(f"{path} does not exist. Write it with: mpii check ... --baseline FILE --update")
    baseline = read_stored(path, FORMAT, VERSION, Baseline)
    with about(path):
        for entry in baseline.evaluators.values():
            named_keys(entry.checked + entry.reported)
            for case, pin in entry.cases.items():
                for key in sorted(pin.keys() - set(KEYS)) if isinstance(pin, dict) else ():
                    raise InputError(f"{case} pins {key!r}, which is no value's name")
    return baseline


def write_baseline(path: Path, baseline: Baseline) -> None:
    def line(value: object) -> str:
        return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()

    entries = [
        f'  {line(name)}: {{\n   "checked": {line(entry.checked)},\n   "reported": {line(entry.reported)},\n'
        '   "cases": {\n'
        + ",\n".join(f"    {line(case)}: {line(pin)}" for case, pin in sorted(entry.cases.items()))
        + "\n   }\n  }"
        for name, entry in sorted(baseline.evaluators.items())
    ]
    head = f'{{\n "format": "{FORMAT}",\n "version": {VERSION},\n "evaluators": {{\n'
    write_text(path, head + ",\n".join(entries) + "\n }\n}\n")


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
        entries = self._baseline.evaluators
        if name in entries or self._update:
            return entries.get(name, Entry())
        # One evaluator matches a baseline of one under any name, so that a file can move or be renamed.
        if self._alone and len(entries) == 1:
            return next(iter(entries.values()))
        known = ", ".join(entries) or "no evaluator"
        raise InputError(f"the baseline knows {known}, but not {name}. Add it with --update.")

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

"""The baseline file: one line for each case."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from conformance.answers import KEYS, Answer, key_names, named_keys
from conformance.stored import read_stored
from conformance.verdicts import Verdict
from mpii_ref.arrays import Bools
from mpii_ref.errors import InputError, about
from mpii_ref.io import write_text

FORMAT, VERSION = "mpii-baseline", 1
_DECIMALS = 10  # Inside the tolerance, yet free of last-bit noise that would show in a diff.

Value = float | Literal["NaN", "Infinity", "-Infinity", "not_reported"]
Pin = Literal["pass", "wrong", "crash", "timeout", "not_reported"] | dict[str, Value]
"""A case's outcome or, if it was answered, the values that were wrong or left out."""


class Entry(msgspec.Struct):
    """What is known of one evaluator."""

    checked: list[str] = []
    """The outputs that the baseline speaks for."""
    reported: list[str] = []
    """Those that the evaluator gave, so that it cannot pass by giving fewer."""
    cases: dict[str, Pin] = {}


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


def entry_for(baseline: Baseline, name: str, alone: bool) -> Entry:
    """One evaluator matches a baseline of one under any name, so that a file can move or be renamed."""
    entries = baseline.evaluators
    if name in entries or (alone and len(entries) == 1):
        return entries.get(name) or next(iter(entries.values()))
    raise InputError(
        f"the baseline knows {', '.join(entries) or 'no evaluator'}, but not {name}. Add it with --update."
    )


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


def pin_of(verdict: Verdict, due: Bools) -> Pin:
    """`due` marks the values that the evaluator is expected to give."""
    if not verdict.judged.any() or not isinstance(verdict.reply, Answer):
        return "pass" if verdict.outcome == "unjudged" else verdict.outcome
    values: dict[str, Value] = {each.key: _stored(each.actual) for each in verdict.wrong_values()}
    for slot in np.flatnonzero(due & verdict.case.fair & ~verdict.reply.reported):
        values[KEYS[slot]] = "not_reported"
    return values or "pass"


def _stored(number: float) -> Value:
    if np.isfinite(number):
        return round(number, _DECIMALS)
    return "NaN" if np.isnan(number) else "Infinity" if number > 0 else "-Infinity"


def updated(entry: Entry, verdicts: Sequence[Verdict], wanted: Bools, selected: Collection[str]) -> Entry:
    """What the filters left out stays pinned. `selected` are the ids that they admit."""
    reported = wanted & np.any([verdict.judged for verdict in verdicts], axis=0)
    cases = {case: pin for case, pin in entry.cases.items() if case not in selected}
    for verdict in verdicts:
        before, pin = entry.cases.get(verdict.case.id), pin_of(verdict, reported)
        if before and verdict.outcome == "unjudged":
            pin = before
        elif isinstance(before, dict) and (pin == "pass" or isinstance(pin, dict)):
            pin = within(before, ~wanted) | (pin if isinstance(pin, dict) else {}) or "pass"
        cases[verdict.case.id] = pin
    return Entry(
        checked=key_names(named_keys(entry.checked) | wanted),
        reported=key_names(named_keys(entry.reported) & ~wanted | reported),
        cases=cases,
    )


def within(values: dict[str, Value], mask: Bools) -> dict[str, Value]:
    return {key: value for key, value in values.items() if mask[KEYS.index(key)]}

"""What a baseline pins of one evaluator, and what has changed since."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

import msgspec
import numpy as np

from conformance.answers import KEYS, Answer, key_names, named_keys
from conformance.text import number
from conformance.verdicts import Verdict, differs, tolerance
from mpii_ref.arrays import Bools
from mpii_ref.errors import printable

Kind = Literal["new_failure", "changed_value", "unexpected_pass", "no_longer_run"]
_BY_URGENCY: tuple[Kind, ...] = ("new_failure", "changed_value", "no_longer_run", "unexpected_pass")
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


class Change(msgspec.Struct, frozen=True):
    case: str
    kind: Kind
    detail: str

    def __str__(self) -> str:
        return f"{self.kind.replace('_', ' ')}: {self.case}: {self.detail}"


class Gate(msgspec.Struct, frozen=True):
    passed: bool
    changes: list[Change]
    known_failures: int
    new_cases: list[str]
    """Newer than the baseline. They do not count."""
    unpinned_outputs: list[str]
    """Checked now, but not when the baseline was written. They do not count."""
    updated: bool = False
    """This run wrote the baseline."""


def _pin_of(verdict: Verdict, due: Bools) -> Pin:
    """`due` marks the values that the evaluator is expected to give. A pass has no values."""
    if not verdict.judged.any() or not isinstance(verdict.reply, Answer):
        return {} if verdict.outcome in ("pass", "unjudged") else verdict.outcome
    values: dict[str, Value] = {each.key: _stored(each.actual) for each in verdict.wrong_values()}
    for slot in np.flatnonzero(due & verdict.case.fair & ~verdict.reply.reported):
        values[KEYS[slot]] = "not_reported"
    return values


def _stored(number: float) -> Value:
    if np.isfinite(number):
        return round(number, _DECIMALS)
    return "NaN" if np.isnan(number) else "Infinity" if number > 0 else "-Infinity"


def updated(entry: Entry, verdicts: Sequence[Verdict], wanted: Bools, selected: Collection[str]) -> Entry:
    """What the filters left out stays pinned. `selected` are the ids that they admit."""
    reported = wanted & np.any([verdict.judged for verdict in verdicts], axis=0)
    cases = {case: pin for case, pin in entry.cases.items() if case not in selected}
    for verdict in verdicts:
        before, pin = entry.cases.get(verdict.case.id), _pin_of(verdict, reported)
        if before and verdict.outcome == "unjudged":
            pin = before
        elif isinstance(pin, dict) and isinstance(kept := _narrowed(before or {}, ~wanted), dict):
            pin = kept | pin
        cases[verdict.case.id] = pin or "pass"
    return Entry(
        checked=key_names(named_keys(entry.checked) | wanted),
        reported=key_names(named_keys(entry.reported) & ~wanted | reported),
        cases=cases,
    )


def compare(
    entry: Entry, verdicts: Sequence[Verdict], wanted: Bools, decimals: int | None, selected: Iterable[str]
) -> Gate:
    """`selected` are the ids that the filters admit, whether or not the evaluator took them."""
    known = [verdict for verdict in verdicts if verdict.case.id in entry.cases]
    changes = [change for verdict in known if (change := _change_in(entry, verdict, wanted, decimals))]
    changed, run = {change.case for change in changes}, {verdict.case.id for verdict in verdicts}
    changes += [
        Change(printable(case), "no_longer_run", "the evaluator no longer takes this task or tier")
        for case in selected
        if case in entry.cases and case not in run
    ]
    judged = np.any([verdict.judged for verdict in verdicts], axis=0)
    return Gate(
        passed=not changes,
        changes=sorted(changes, key=lambda change: _BY_URGENCY.index(change.kind)),
        known_failures=sum(verdict.failed and verdict.case.id not in changed for verdict in known),
        new_cases=[printable(verdict.case.id) for verdict in verdicts if verdict.case.id not in entry.cases],
        unpinned_outputs=key_names(judged & ~named_keys(entry.checked)),
    )


def _change_in(entry: Entry, verdict: Verdict, wanted: Bools, decimals: int | None) -> Change | None:
    """For a case that the baseline knows. The most urgent change, if there are several."""
    if verdict.outcome == "unjudged":
        return None
    counted = wanted & named_keys(entry.checked)
    before = _narrowed(entry.cases[verdict.case.id], counted)
    now = _narrowed(_pin_of(verdict, named_keys(entry.reported)), counted)
    if isinstance(before, dict) and isinstance(now, dict):
        found = [_value_change(verdict, key, before.get(key), now.get(key), decimals) for key in before | now]
        return min(filter(None, found), key=lambda change: _BY_URGENCY.index(change.kind), default=None)
    if before == now:
        return None
    kind: Kind = "new_failure" if not before else "unexpected_pass" if not now else "changed_value"
    message = f": {printable(verdict.message)}" if verdict.message else ""
    return Change(printable(verdict.case.id), kind, f"was {_summary(before)}, is {_summary(now)}{message}")


def _narrowed(pin: Pin, counted: Bools) -> str | dict[str, Value]:
    """A pass is an answer with no wrong values."""
    if isinstance(pin, dict):
        return {key: value for key, value in pin.items() if counted[KEYS.index(key)]}
    return {} if pin == "pass" else pin


def _summary(pin: str | dict[str, Value]) -> str:
    if isinstance(pin, str):
        return pin.replace("_", " ")
    return f"wrong in {next(iter(pin))}" if pin else "a pass"


def _value_change(
    verdict: Verdict, key: str, before: Value | None, now: Value | None, decimals: int | None
) -> Change | None:
    case, slot = printable(verdict.case.id), KEYS.index(key)
    right = number(verdict.value(slot).expected)
    if before is None:
        return Change(case, "new_failure", f"{key} is {_shown(now)}, and should be {right}")
    if now is None:
        if not verdict.judged[slot]:
            return Change(case, "changed_value", f"{key} was {_shown(before)}, and is no longer judged")
        return Change(case, "unexpected_pass", f"{key} was {_shown(before)}, and is now right")
    if "not_reported" in (before, now):
        moved = before != now
    else:
        moved = bool(differs(np.array(float(before)), np.array(float(now)), tolerance(decimals)[slot]))
    detail = f"{key} was {_shown(before)}, is {_shown(now)}, and should be {right}"
    return Change(case, "changed_value", detail) if moved else None


def _shown(value: Value | None) -> str:
    return "not reported" if value is None or value == "not_reported" else number(float(value), digits=12)

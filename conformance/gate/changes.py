"""What has changed since a baseline."""

from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec
import numpy as np

from conformance.answers import KEYS, key_names, named_keys
from conformance.gate.baseline import Entry, Pin, Value, pin_of, within
from conformance.text import number
from conformance.verdicts import Verdict, differs, tolerance
from mpii_ref.arrays import Bools
from mpii_ref.errors import printable

Kind = Literal["new_failure", "changed_value", "unexpected_pass", "no_longer_run"]
_BY_URGENCY: tuple[Kind, ...] = ("new_failure", "changed_value", "no_longer_run", "unexpected_pass")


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


def compare(
    entry: Entry, verdicts: Sequence[Verdict], wanted: Bools, decimals: int | None, selected: Iterable[str]
) -> Gate:
    """`selected` are the ids that the filters admit, whether or not the evaluator took them."""
    known = [verdict for verdict in verdicts if verdict.case.id in entry.cases]
    changes = [change for verdict in known if (change := change_in(entry, verdict, wanted, decimals))]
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


def change_in(entry: Entry, verdict: Verdict, wanted: Bools, decimals: int | None) -> Change | None:
    """For a case that the baseline knows. The most urgent change, if there are several."""
    if verdict.outcome == "unjudged":
        return None
    counted = wanted & named_keys(entry.checked)
    before = _narrowed(entry.cases[verdict.case.id], counted)
    now = _narrowed(pin_of(verdict, named_keys(entry.reported)), counted)
    if isinstance(before, dict) and isinstance(now, dict):
        found = [_value_change(verdict, key, before.get(key), now.get(key), decimals) for key in before | now]
        return min(filter(None, found), key=lambda change: _BY_URGENCY.index(change.kind), default=None)
    if before == now:
        return None
    kind: Kind = "new_failure" if not before else "unexpected_pass" if not now else "changed_value"
    detail = f"was {_summary(before)}, is {_summary(now)}" + (
        f": {verdict.message}" if verdict.message else ""
    )
    return Change(printable(verdict.case.id), kind, printable(detail))


def _narrowed(pin: Pin, counted: Bools) -> str | dict[str, Value]:
    """A pass is an answer with no wrong values."""
    return within(pin, counted) if isinstance(pin, dict) else {} if pin == "pass" else pin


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

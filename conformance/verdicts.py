"""Judging one reply against one case."""

from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np

from conformance.answers import KEYS, OUTPUT_OF, Answer, NoAnswer, Reply
from conformance.cases import Case
from conformance.evaluators import Identity
from mpii_ref.arrays import Bools, Floats

Outcome = Literal["pass", "wrong", "crash", "timeout", "not_reported", "unjudged"]
"""`unjudged`: the toolkit raises, or all that was reported hangs on the last bit."""
FAILURES: tuple[Outcome, ...] = ("wrong", "crash", "timeout", "not_reported")

_TOLERANCE = np.where(OUTPUT_OF == "auc", 1e-3, 1e-9)  # The toolkit's AUC is by adaptive quadrature (S8).
_NOTHING = np.zeros(len(KEYS), dtype=bool)
EVERYTHING = ~_NOTHING


class WrongValue(msgspec.Struct, frozen=True):
    key: str
    expected: float
    actual: float


@dataclass(frozen=True, eq=False)
class Verdict:
    case: Case
    reply: Reply
    outcome: Outcome
    judged: Bools
    """Which of `KEYS` were compared."""
    wrong: Bools
    message: str = ""

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES

    def wrong_values(self) -> list[WrongValue]:
        return [self.value(int(slot)) for slot in np.flatnonzero(self.wrong)]

    def value(self, slot: int) -> WrongValue:
        assert isinstance(self.case.expected, Answer)
        assert isinstance(self.reply, Answer)
        expected, actual = self.case.expected.values[slot], self.reply.values[slot]
        return WrongValue(KEYS[slot], float(expected), float(actual))


def tolerance(decimals: int | None) -> Floats:
    """In points, for each of `KEYS`."""
    return _TOLERANCE + (0 if decimals is None else 0.5 * 10.0**-decimals)


def differs(first: Floats, second: Floats, allowed: Floats) -> Bools:
    with np.errstate(invalid="ignore"):
        same: Bools = (np.abs(first - second) <= allowed) | (first == second)
    return ~(same | np.isnan(first) & np.isnan(second))


def judge(case: Case, reply: Reply, identity: Identity, wanted: Bools = EVERYTHING) -> Verdict:
    """`wanted` marks the values that count, for a check of some outputs only."""

    def whole(outcome: Outcome, message: str = "") -> Verdict:
        return Verdict(case, reply, outcome, _NOTHING, _NOTHING, message)

    if isinstance(case.expected, NoAnswer):
        if not identity.exact:
            return whole("unjudged")
        if isinstance(reply, Answer):
            return whole("wrong", f"it answers, where the toolkit raises: {case.expected.message}")
        return whole("pass") if reply.outcome == "crash" else whole(reply.outcome, reply.message)
    fair = case.expected.reported if identity.exact else case.fair
    if not (fair & wanted).any() and (case.expected.reported & wanted).any():
        return whole("unjudged")
    if isinstance(reply, NoAnswer):
        return whole(reply.outcome, reply.message)
    offered = reply.reported & case.expected.reported & wanted
    if not offered.any():
        return whole("not_reported", "it returned none of the outputs that are checked")
    judged = offered & fair
    wrong = judged & differs(reply.values, case.expected.values, tolerance(identity.decimals))
    return Verdict(
        case, reply, "wrong" if wrong.any() else "pass" if judged.any() else "unjudged", judged, wrong
    )

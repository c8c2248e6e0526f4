"""Finds the rows of results in what a run printed, in a log, or in a paper's table."""

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct

from conformance.verifying.text.drafts import Draft, drafts_in
from conformance.verifying.text.names import key_at
from mpii_ref.joints import COLUMNS

_SINGLE_PRECISION = 3e-5  # Points.


class Number(NamedTuple):
    value: float
    """In percent."""
    step: float
    """The worth of its last digit."""

    @property
    def decimals(self) -> int:
        return max(0, -round(math.log10(self.step)))

    @property
    def slack(self) -> float:
        """How far a value may be from this one and be printed so, allowing for single precision."""
        return self.step / 2 + _SINGLE_PRECISION

    def fits(self, value: float) -> bool:
        return bool(abs(self.value - value) <= self.slack)

    def agrees(self, other: "Number") -> bool:
        return self.fits(other.value) or other.fits(self.value)


class Row(Struct, frozen=True):
    name: str
    numbers: dict[str, Number]
    line: int
    """Counted from 0: the first of its lines."""
    table: int | None
    """The line of its headings."""
    is_multi: bool
    is_fraction: bool
    clarity: int
    """2 if it names the metric or parts of the body, 1 for a word like Mean, and 0 for one like accuracy."""

    def contradicts(self, other: "Row") -> bool:
        return any(not each.agrees(other.numbers.get(key, each)) for key, each in self.numbers.items())


def read_rows(lines: Iterable[str]) -> list[Row]:
    """A bare "mean" or "accuracy" is taken for a result only if nothing clearer is offered."""
    rows = [row for draft in drafts_in(lines) for row in _finished(draft)]
    clearest = max((row.clarity for row in rows), default=0)
    return [row for row in rows if row.clarity == clearest]


def _finished(draft: Draft) -> Iterator[Row]:
    keyed = {key: entry for entry in draft.entries[::-1] if (key := key_at(entry.name, draft.threshold))}
    clear = [(key_at(each.name, draft.threshold), each) for each in draft.entries if not each.name.is_vague]
    entries = dict(reversed(keyed.items())) | {key: each for key, each in reversed(clear) if key}
    # Beside the neck, Head is one joint.
    if "joints.upper_neck" in entries and "joints.head_top" not in entries:
        entries = {"joints.head_top" if key == "head" else key: each for key, each in entries.items()}
    names = [each.name for each in entries.values()]
    parts = [each for each in draft.entries if each.name.key in COLUMNS or "joints." in each.name.key]
    if entries and (len(parts) >= 3 or any(name.is_metric for name in names)):
        clarity = 2
    elif "total" in entries:
        clarity = 0 if entries["total"].name.is_vague else 1
    else:
        return
    fractions = {key for key, each in entries.items() if "%" not in each.text and float(each.text) <= 1}
    is_fraction = len(fractions) == len(entries)
    numbers = {
        key: _number(each.text, 100 if is_fraction or key in fractions & {"auc"} else 1)
        for key, each in entries.items()
    }
    yield Row(draft.name, numbers, draft.line, draft.table, draft.is_multi, is_fraction, clarity)


def _number(text: str, factor: int) -> Number:
    number = Decimal(text.rstrip("% "))
    return Number(float(number * factor), 10.0 ** int(number.as_tuple().exponent) * factor)

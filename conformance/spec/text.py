"""Entries as plain text, and the wording that the generated pages share with them."""

import math
import shutil
import textwrap

from conformance.impact import Cost
from conformance.spec.entries import Comparison, DeviationEntry, Entry, QuirkEntry, RuleEntry, Value, Witness
from conformance.spec.rules import RULES
from conformance.spec.searching import TEXTS
from conformance.text import heading

Rows = list[tuple[str, str]]


def listing(ids: list[str]) -> str:
    rows = [(id_, TEXTS[id_][0]) for id_ in ids]
    return _layout([rows, [("", "To read one: mpii quirks ID. To search: mpii quirks WORDS")]])


def describe(entry: Entry) -> str:
    if isinstance(entry, QuirkEntry):
        blocks = _quirk(entry)
    else:
        blocks = _rule(entry) if isinstance(entry, RuleEntry) else _deviation(entry)
    return f"{_wrapped(f'{entry.id}: {entry.title}')}\n\n{_layout(blocks)}"


def _quirk(entry: QuirkEntry) -> list[Rows]:
    summary = [
        ("Papers", entry.papers or "Silent."),
        ("Toolkit", entry.toolkit),
        ("Real data", entry.real_data or ""),
        ("Rules", ", ".join(f"{rule} ({RULES[rule].title})" for rule in entry.rules)),
    ]
    contrasts = [
        [
            ("Otherwise", f"{each.reading} [{each.deviation}]" if each.deviation else each.reading),
            *_numbers(each),
        ]
        for each in entry.comparisons
    ]
    return [summary, *contrasts, _sources(entry.comparisons)]


def _rule(entry: RuleEntry) -> list[Rows]:
    links = [
        ("Cases", str(len(entry.cases))),
        ("Quirks", ", ".join(entry.quirks) or "None: this is as the papers say."),
        ("Deviations", ", ".join(entry.deviations)),
    ]
    return [[("Toolkit", entry.statement)], links]


def _deviation(entry: DeviationEntry) -> list[Rows]:
    rule = RULES[entry.rule]
    summary = [
        ("Fix", entry.fix),
        ("Rule", f"{entry.rule} ({rule.title}). {rule.statement}"),
        ("Quirks", ", ".join(entry.quirks)),
    ]
    return [summary, *map(_numbers, entry.comparisons), _sources(entry.comparisons)]


def _numbers(comparison: Comparison) -> Rows:
    rows = []
    if witness := comparison.witness:
        toolkit, other = both_values(witness)
        rows += [
            ("Witness", f"{witness.case}: {witness.why}"),
            (heading(witness.output), f"toolkit {toolkit}, otherwise {other}"),
        ]
    if comparison.cost:
        return [*rows, ("Cost", f"{cost_text(comparison.cost)} on real {comparison.task}-person data")]
    return [*rows, ("Cost", comparison.cost_note and f"No figure. {comparison.cost_note}")]


def _sources(comparisons: list[Comparison]) -> Rows:
    labels = dict.fromkeys(each.cost_note for each in comparisons if each.cost)
    return [("Costs on", "; ".join(labels))]


def _layout(blocks: list[Rows]) -> str:
    blocks = [[row for row in rows if row[1]] for rows in blocks]
    width = max(len(label) for rows in blocks for label, _ in rows) + 2
    return "\n\n".join(
        "\n".join(_wrapped(text, label and label.ljust(width)) for label, text in rows)
        for rows in blocks
        if rows
    )


def _wrapped(text: str, label: str = "") -> str:
    width = min(max(shutil.get_terminal_size((100, 24)).columns, 60), 100)
    return textwrap.fill(
        text,
        width,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_on_hyphens=False,
        break_long_words=False,
    )


def both_values(witness: Witness) -> tuple[str, str]:
    """With as many decimals as it takes to tell them apart."""
    for decimals in range(2, 11):
        toolkit, other = (_value(value, decimals) for value in (witness.toolkit, witness.other))
        if toolkit != other:
            break
    return toolkit, other


def cost_text(cost: Cost) -> str:
    """Total and the worst column; if neither moves, what does."""
    changes = {"total": cost.total, cost.worst_column: cost.column}
    moved = {key: change for key, change in changes.items() if change} or {cost.other_output: cost.other}
    return (
        ", ".join(f"{heading(key)} {_change(change)}" for key, change in moved.items() if change)
        or "no change"
    )


def _value(value: Value, decimals: int) -> str:
    if isinstance(value, str):
        return value
    return "NaN" if math.isnan(value) else f"{value:.{decimals}f}"


def _change(points: float) -> str:
    if math.isnan(points):
        return "becomes NaN"
    return f"{points:+.2f}" if abs(points) >= 0.005 else f"{points:+f}".rstrip("0")

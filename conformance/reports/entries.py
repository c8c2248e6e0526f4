"""Quirks, rules and deviations as `mpii quirks` prints them."""

from collections.abc import Iterator

from conformance.impact import Cost
from conformance.reports.formats import Line
from conformance.reports.wording import points
from conformance.spec import RULES, TEXTS, Comparison, DeviationEntry, Entry, QuirkEntry, RuleEntry
from conformance.text import heading, told_apart

Rows = list[tuple[str, str]]
"""Each text with its label."""


def listing(ids: list[str]) -> list[Line]:
    width = max(map(len, ids)) + 2
    lines = [Line(TEXTS[id_][0], mark=id_.ljust(width)) for id_ in ids]
    return [*lines, Line("To read one: mpii quirks ID. To search: mpii quirks WORDS", gap=True)]


def describe(entry: Entry) -> Iterator[Line]:
    blocks = [[(label, text) for label, text in rows if text] for rows in _blocks(entry)]
    width = max(len(label) for rows in blocks for label, _ in rows) + 2
    yield Line(entry.title, title=f"{entry.id}:")
    for rows in blocks:
        for place, (label, text) in enumerate(rows):
            yield Line(text, mark=label.ljust(width), gap=not place)


def _blocks(entry: Entry) -> Iterator[Rows]:
    match entry:
        case RuleEntry():
            yield [("Toolkit", entry.statement)]
            yield [
                ("Cases", str(len(entry.cases))),
                ("Quirks", ", ".join(entry.quirks) or "None: this is as the papers say."),
                ("Deviations", ", ".join(entry.deviations)),
            ]
            return
        case QuirkEntry():
            yield [
                ("Papers", entry.papers or "Silent."),
                ("Toolkit", entry.toolkit),
                ("Real data", entry.real_data or ""),
                ("Rules", ", ".join(f"{rule} ({RULES[rule].title})" for rule in entry.rules)),
            ]
            for each in entry.comparisons:
                reading = f"{each.reading} [{each.deviation}]" if each.deviation else each.reading
                yield [("Otherwise", reading), *_numbers(each)]
        case DeviationEntry():
            yield [
                ("Fix", entry.fix),
                ("Rule", f"{entry.rule} ({RULES[entry.rule].title}). {RULES[entry.rule].statement}"),
                ("Quirks", ", ".join(entry.quirks)),
            ]
            yield from (list(_numbers(each)) for each in entry.comparisons)
    sources = dict.fromkeys(each.cost_note for each in entry.comparisons if each.cost)
    yield [("Costs on", "; ".join(sources))]


def _numbers(comparison: Comparison) -> Iterator[tuple[str, str]]:
    if witness := comparison.witness:
        toolkit, other = told_apart(witness.toolkit, witness.other)
        yield "Witness", f"{witness.case}: {witness.why}"
        yield heading(witness.output), f"toolkit {toolkit}, otherwise {other}"
    if comparison.cost:
        yield "Cost", f"{cost_text(comparison.cost)} on real {comparison.task}-person data"
    elif comparison.cost_note:
        yield "Cost", f"No figure. {comparison.cost_note}"


def cost_text(cost: Cost) -> str:
    """Total and the worst column; if neither moves, what does."""
    moved = {key: change for key, change in cost.changes.items() if change}
    shown = [key for key in moved if key != cost.other_output] or moved
    return ", ".join(f"{heading(key)} {points(moved[key])}" for key in shown) or "no change"

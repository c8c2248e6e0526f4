"""Verdicts as text, Markdown and HTML. All three show the same sections."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from conformance.evaluators import MENDABLE
from conformance.reports import STYLES, Printer, markdown_bullets, markdown_rows, render_page
from conformance.text import for_markdown, heading
from conformance.verifying.model import FORMAT_VERSION, Verification, VerifiedOutput
from mpii_ref.errors import printable

_LIMITS = {
    "run": "No run can show whether its predictions were made or chosen with the labels' help.",
    "predictions": "Nothing was run, so this shows neither who was scored nor how they were predicted.",
    "row": "A row can only be consistent. Only its run or its predictions can show that it is official.",
}
_MOST_IN_FULL = 5
_WORDS = {"official": "official", "off": "not official", "consistent": "pooled", "unknown": "not judged"}


class Section(NamedTuple):
    title: str
    verdicts: list[tuple[str, str]]
    """Each sentence with its status."""
    table: list[list[str]]
    details: list[str]


def sections(subject: str, rows: Sequence[Verification]) -> Iterator[Section]:
    if rows[0].evidence == "row":
        yield _table_section(subject, rows)
        return
    names, said = Counter(row.name for row in rows), set[str]()
    for place, row in enumerate(rows, 1):
        details = [*_causes(row), *row.notes]
        if row.predictions:
            details.append(f"Predictions: {row.predictions}.")
        if row.labels:
            known = f"the {row.labels.known} set" if row.labels.known else "not a set that we know"
            details.append(f"Labels: {row.labels.file}, which is {known}.")
        if any(each.id in MENDABLE for each in row.causes):
            details.append("To confirm a cause in the formula, and mend it: mpii check FOLDER --patch FILE")
        title = row.name if names[row.name] == 1 else f"{row.name} (row {place} of {len(rows)})"
        # A training log has hundreds of rows, of which the first and the last are shown in full.
        is_brief = len(rows) > _MOST_IN_FULL and 1 < place < len(rows)
        table = _numbers(row) if len(row.outputs) > 1 and not is_brief else []
        yield Section(
            title, list(_verdicts(row)), table, [each for each in details if not is_brief or each not in said]
        )
        said.update(details)


def show(subject: str, rows: Sequence[Verification]) -> None:
    printer = Printer()
    for section in sections(subject, rows):
        printer.line(printable(section.title), "bold", gap=True)
        for sentence, status in section.verdicts:
            printer.line(printable(sentence), STYLES[status], indent=2)
        if section.table:
            printer.table([list(map(printable, row)) for row in section.table])
        for place, line in enumerate(section.details):
            printer.line(printable(line), indent=2, mark="-", gap=bool(section.table) and not place)
    printer.line(_LIMITS[rows[0].evidence], "dim", gap=True)


def markdown(subject: str, rows: Sequence[Verification]) -> str:
    blocks = [f"## Numbers of {for_markdown(subject)}"]
    for title, verdicts, table, details in sections(subject, rows):
        blocks += [f"**{for_markdown(title)}**" if title != subject else ""]
        blocks += [" ".join(for_markdown(sentence) for sentence, _ in verdicts)]
        blocks += [markdown_rows(table) if table else "", markdown_bullets(details)]
    return "\n\n".join(filter(None, [*blocks, _LIMITS[rows[0].evidence]])) + "\n"


def html(subject: str, rows: Sequence[Verification]) -> str:
    values = {"subject": subject, "sections": sections(subject, rows), "limit": _LIMITS[rows[0].evidence]}
    return render_page(Path(__file__).with_name("verified.html"), format_version=FORMAT_VERSION, **values)


def _verdicts(row: Verification) -> Iterator[tuple[str, str]]:
    """Total and whatever is off get a sentence each, and the rest one for each status."""
    rest: dict[str, list[str]] = {}
    all_off = len(row.outputs) > 3 and all(each.status == "off" for each in row.outputs.values())
    for key, output in sorted(row.outputs.items(), key=lambda pair: pair[0] != "total"):
        if key == "total" or (output.status == "off" and not all_off):
            yield f"{heading(key)} is {_WORDS[output.status]}: {_comparison(output)}.", output.status
        else:
            rest.setdefault(output.status, []).append(heading(key))
    for status, names in rest.items():
        yield f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} {_WORDS[status]}.", status


def _comparison(output: VerifiedOutput) -> str:
    printed = f"it printed {output.printed:.{output.decimals}f}"
    if output.computed is None:
        return printed
    value, difference = _value(output, output.computed), _value(output, output.printed - output.computed, "+")
    name = "the toolkit gives" if output.official is None else "the official value is"
    is_same = round(output.computed, output.decimals) == round(output.printed, output.decimals)
    return f"{printed}, and {name} {value}" + ("" if is_same else f" ({difference})")


def _value(output: VerifiedOutput, value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{value:{sign}.{min(max(output.decimals, 2), 4)}f}"


def _numbers(row: Verification) -> list[list[str]]:
    outputs = row.outputs.values()
    return [
        ["", *map(heading, row.outputs)],
        ["printed", *(f"{each.printed:.{min(each.decimals, 4)}f}" for each in outputs)],
        ["toolkit", *(_value(each, each.computed) for each in outputs)],
        ["status", *(each.status for each in outputs)],
    ]


def _causes(row: Verification) -> Iterator[str]:
    for cause in row.causes:
        affected = (
            "Every number"
            if len(cause.outputs) == len(row.outputs) > 3
            else ", ".join(map(heading, cause.outputs))
        )
        place = ", ".join(filter(None, [cause.stage, cause.where]))
        link = "caused by" if cause.confirmed else "consistent with"
        yield f"{affected}: {link} {cause.id} ({place}). {cause.says}"
    caused = {key for cause in row.causes for key in cause.outputs}
    if left := [key for key, each in row.outputs.items() if each.status == "off" and key not in caused]:
        yield f"No cause that we know gives the printed {', '.join(map(heading, left))}."


def _table_section(subject: str, rows: Sequence[Verification]) -> Section:
    table, details, counts = [["Row", "Total", "Official Total", "Status"]], [], dict.fromkeys(_WORDS, 0)
    for row in rows:
        total = row.outputs.get("total")
        counts[status := total.status if total else "unknown"] += 1
        span = "{:.2f} to {:.2f}".format(*total.range) if total and total.range else "-"
        table.append([row.name, f"{total.printed:.{total.decimals}f}" if total else "-", span, status])
        details += [f"{row.name}: {line}" for line in _causes(row)]
    words = _WORDS | {"off": "not pooled"}
    verdicts = [
        (f"Total is {words[each]} in {count} of {len(rows)} rows.", each)
        for each, count in counts.items()
        if count
    ]
    return Section(
        subject, verdicts, table, [*details, *dict.fromkeys(note for row in rows for note in row.notes)]
    )

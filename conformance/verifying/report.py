"""Verdicts as text, Markdown and HTML. All three show the same lines and tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from conformance.evaluators import MENDABLE
from conformance.reports import BULLET, INDENT, Line, Parts, as_markdown, print_parts, render_page
from conformance.text import heading
from conformance.verifying.model import FORMAT_VERSION, Verification, VerifiedOutput

_LIMITS = {
    "run": "No run can show whether its predictions were made or chosen with the labels' help.",
    "predictions": "Nothing was run, so this shows neither who was scored nor how they were predicted.",
    "row": "A row can only be consistent. Only its run or its predictions can show that it is official.",
}
_MOST_IN_FULL = 5
_WORDS = {"official": "official", "off": "not official", "consistent": "pooled", "unknown": "not judged"}


def show(subject: str, rows: Sequence[Verification]) -> None:
    print_parts(_parts(subject, rows, titled=True))


def markdown(subject: str, rows: Sequence[Verification]) -> str:
    return as_markdown(f"Numbers of {subject}", _parts(subject, rows, titled=False))


def html(subject: str, rows: Sequence[Verification]) -> str:
    template, parts = Path(__file__).with_name("verified.html"), _parts(subject, rows, titled=False)
    return render_page(template, format_version=FORMAT_VERSION, subject=subject, parts=parts)


def _parts(subject: str, rows: Sequence[Verification], titled: bool) -> Parts:
    """Without `titled`, the subject is no title, since a heading has named it."""
    parts = _of_table(subject, rows) if rows[0].evidence == "row" else _of_rows(rows)
    yield from (part for part in parts if titled or part != Line(title=subject, gap=True))
    yield Line(_LIMITS[rows[0].evidence], "note", gap=True)


def _of_rows(rows: Sequence[Verification]) -> Parts:
    names, said = Counter(row.name for row in rows), set[str]()
    for place, row in enumerate(rows, 1):
        title = row.name if names[row.name] == 1 else f"{row.name} (row {place} of {len(rows)})"
        yield Line(title=title, gap=True)
        yield from _verdicts(row)
        # A training log has hundreds of rows, of which the first and the last are shown in full.
        is_brief = len(rows) > _MOST_IN_FULL and 1 < place < len(rows)
        if has_table := len(row.outputs) > 1 and not is_brief:
            yield _numbers(row)
        details = [each for each in _details(row) if not is_brief or each not in said]
        yield from (Line(each, mark=BULLET, gap=has_table and not at) for at, each in enumerate(details))
        said.update(details)


def _details(row: Verification) -> Iterator[str]:
    yield from (*_causes(row), *row.notes)
    if row.predictions:
        yield f"Predictions: {row.predictions}."
    if row.labels:
        known = f"the {row.labels.known} set" if row.labels.known else "not a set that we know"
        yield f"Labels: {row.labels.file}, which is {known}."
    if any(each.id in MENDABLE for each in row.causes):
        yield "To confirm a cause in the formula, and mend it: mpii check FOLDER --patch FILE"


def _verdicts(row: Verification) -> Iterator[Line]:
    """Total and whatever is off get a sentence each, and the rest one for each status."""
    rest: dict[str, list[str]] = {}
    all_off = len(row.outputs) > 3 and all(each.status == "off" for each in row.outputs.values())
    for key, output in sorted(row.outputs.items(), key=lambda pair: pair[0] != "total"):
        if key == "total" or (output.status == "off" and not all_off):
            sentence = f"{heading(key)} is {_WORDS[output.status]}: {_comparison(output)}."
            yield Line(sentence, output.status, INDENT)
        else:
            rest.setdefault(output.status, []).append(heading(key))
    for status, names in rest.items():
        yield Line(
            f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} {_WORDS[status]}.", status, INDENT
        )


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
        affected = ", ".join(map(heading, cause.outputs))
        if len(cause.outputs) == len(row.outputs) > 3:
            affected = "Every number"
        place = ", ".join(filter(None, [cause.stage, cause.where]))
        link = "caused by" if cause.confirmed else "consistent with"
        yield f"{affected}: {link} {cause.id} ({place}). {cause.says}"
    caused = {key for cause in row.causes for key in cause.outputs}
    if left := [key for key, each in row.outputs.items() if each.status == "off" and key not in caused]:
        yield f"No cause that we know gives the printed {', '.join(map(heading, left))}."


def _of_table(subject: str, rows: Sequence[Verification]) -> Parts:
    table, counts = [["Row", "Total", "Official Total", "Status"]], dict.fromkeys(_WORDS, 0)
    for row in rows:
        total = row.outputs.get("total")
        counts[status := total.status if total else "unknown"] += 1
        span = "{:.2f} to {:.2f}".format(*total.range) if total and total.range else "-"
        table.append([row.name, f"{total.printed:.{total.decimals}f}" if total else "-", span, status])
    yield Line(title=subject, gap=True)
    for each, word in (_WORDS | {"off": "not pooled"}).items():
        if counts[each]:
            yield Line(f"Total is {word} in {counts[each]} of {len(rows)} rows.", each, INDENT)
    yield table
    details = [f"{row.name}: {line}" for row in rows for line in _causes(row)]
    details += dict.fromkeys(note for row in rows for note in row.notes)
    yield from (Line(each, mark=BULLET, gap=not at) for at, each in enumerate(details))

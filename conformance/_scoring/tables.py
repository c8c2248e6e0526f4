"""The official table, as text, Markdown, LaTeX and CSV."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.cells import cell_len

from conformance._scoring.choices import TableFormat
from conformance._scoring.escaping import for_csv, for_latex, for_markdown
from conformance._scoring.records import FORMAT_VERSION, Result, Score, Subset
from mpii_ref import APResult, PCKhResult
from mpii_ref._io.messages import printable

Escape = Callable[[str], str]

_WIDE_LATEX_CELLS = 5  # The toolkit pads its first cells with a second space.


def render(scores: list[Score], form: TableFormat) -> str:
    renderers = {
        TableFormat.TEXT: _text,
        TableFormat.MARKDOWN: _markdown,
        TableFormat.LATEX: _latex,
        TableFormat.CSV: _csv,
    }
    return "\n".join(renderers[form](scores))


def heading(column: str) -> str:
    return {"upper_body": "UBody", "auc": "AUC"}.get(column, column.replace("_", " ").capitalize())


def csv_lines(rows: Iterable[Sequence[object]]) -> list[str]:
    """Numbers at full precision, and nothing for NaN."""
    stream = io.StringIO()
    csv.writer(stream).writerows(map(_csv_cell, row) for row in rows)
    return stream.getvalue().splitlines()


def _csv_cell(value: object) -> object:
    if isinstance(value, float) and math.isnan(value):
        return None
    return for_csv(value) if isinstance(value, str) else value


def _values(result: Result) -> dict[str, float]:
    if isinstance(result, PCKhResult):
        return {**result.columns, "upper_body": result.upper_body, "total": result.total, "auc": result.auc}
    return {**result.columns, "total": result.total}


def _one_decimal(value: float) -> str:
    return "NaN" if math.isnan(value) else f"{value:.1f}"


def _rows(scores: list[Score], escape: Escape) -> Iterator[list[str]]:
    """The headings, and then a row for each method and each of its subsets."""
    first = scores[0].evaluation
    yield [str(first.metric), *map(heading, _values(first.result))]
    for score in scores:
        named = [(f"{score.name}: {subset.name}", subset.result) for subset in score.evaluation.subsets]
        for name, result in [(score.name, score.evaluation.result), *named]:
            yield [escape(name), *map(_one_decimal, _values(result).values())]


def _differences(scores: list[Score], escape: Escape) -> list[str]:
    return [
        f"Total of {escape(score.name)} minus {escape(gap.baseline)}: {gap.total:+.2f}, "
        f"95% interval {gap.low:+.2f} to {gap.high:+.2f}"
        for score in scores
        if (gap := score.difference)
    ]


def _signatures(scores: list[Score]) -> list[str]:
    return list(dict.fromkeys(score.signature for score in scores))


def aligned(rows: list[list[str]]) -> list[list[str]]:
    name_width, *widths = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    return [
        [name + " " * (name_width - cell_len(name)), *map(str.rjust, cells, widths)] for name, *cells in rows
    ]


def _text(scores: list[Score]) -> list[str]:
    table = ["  ".join(row) for row in aligned(list(_rows(scores, printable)))]
    return [*table, "", *_differences(scores, printable), *_signatures(scores)]


def markdown_table(rows: list[list[str]]) -> list[str]:
    """From escaped cells: names on the left, and numbers on the right."""
    head, *body = aligned(rows)
    rule = ["-" * len(head[0]), *("-" * (len(cell) - 1) + ":" for cell in head[1:])]
    return [f"| {' | '.join(row)} |" for row in (head, rule, *body)]


def _markdown(scores: list[Score]) -> list[str]:
    notes = [*_differences(scores, for_markdown), *(f"`{signature}`" for signature in _signatures(scores))]
    return markdown_table(list(_rows(scores, for_markdown))) + [f"\n{note}" for note in notes]


def _latex(scores: list[Score]) -> list[str]:
    """The toolkit's header and rows, with its spacing. It has no AUC column."""
    result = scores[0].evaluation.result
    (_, *head), *body = (
        row[:-1] if isinstance(result, PCKhResult) else row for row in _rows(scores, for_latex)
    )
    end = r"\\" if isinstance(result, APResult) else r" \\"
    lines = [" &" + " & ".join(head).replace("Knee", "Knee ") + end]
    for name, *cells in body:
        padded = (f"& {cell}{'  ' if place < _WIDE_LATEX_CELLS else ' '}" for place, cell in enumerate(cells))
        lines.append(name + "".join(padded) + r"\\")
    return lines + [f"% {note}" for note in _differences(scores, printable) + _signatures(scores)]


def _csv(scores: list[Score]) -> list[str]:
    columns = list(_values(scores[0].evaluation.result))
    rows: list[Sequence[object]] = [
        ["format_version", "name", "subset", "count", *columns, "difference", "low", "high", "signature"]
    ]
    for score in scores:
        whole = Subset("", score.evaluation.count, score.evaluation.result)
        for subset in (whole, *score.evaluation.subsets):
            gap = score.difference if subset is whole else None
            interval = (gap.total, gap.low, gap.high) if gap else (None, None, None)
            values = _values(subset.result).values()
            rows.append(
                [FORMAT_VERSION, score.name, subset.name, subset.count, *values, *interval, score.signature]
            )
    return csv_lines(rows)

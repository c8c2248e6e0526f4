"""Scores as the official table, in text, Markdown, LaTeX and CSV, and as one strict JSON array."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from conformance.scoring.records import FORMAT_VERSION, Result, Score, Subset
from conformance.text import aligned, for_csv, for_latex, for_markdown, heading, markdown_table
from mpii_ref import APResult, PCKhResult
from mpii_ref.errors import printable

Escape = Callable[[str], str]

_WIDE_LATEX_CELLS = 5  # The toolkit pads its first cells with a second space.


def render(scores: list[Score], form: str) -> str:
    return "\n".join(TABLE_FORMATS[form](scores))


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


def _text(scores: list[Score]) -> list[str]:
    table = ["  ".join(row) for row in aligned(list(_rows(scores, printable)))]
    return [*table, "", *_differences(scores, printable), *_signatures(scores)]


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


TABLE_FORMATS = {"text": _text, "markdown": _markdown, "csv": _csv, "latex": _latex}


_SUBSET_FIELDS = ("joints", "parts", "columns", "upper_body", "total", "auc")


def render_json(scores: list[Score]) -> str:
    return json.dumps([_plain(_fields(score)) for score in scores], allow_nan=False)


def _fields(score: Score) -> dict[str, Any]:
    evaluation = score.evaluation
    return {
        "format_version": FORMAT_VERSION,
        "name": score.name,
        "file": str(score.file),
        "metric": evaluation.metric.id,
        "threshold": evaluation.metric.threshold,
        "count": evaluation.count,
        **vars(evaluation.result),
        "subsets": [
            {"name": subset.name, "count": subset.count}
            | {field: value for field, value in vars(subset.result).items() if field in _SUBSET_FIELDS}
            for subset in evaluation.subsets
        ],
        "difference": score.difference and asdict(score.difference),
        "signature": score.signature,
        "warnings": [
            {"code": each.code, "message": each.message} for each in score.truth_problems + score.problems
        ],
    }


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value

"""Scores as the official table, in text, Markdown, LaTeX and CSV."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from conformance.scoring.breakdowns import UNKNOWN
from conformance.scoring.records import FORMAT_VERSION, Convention, Difference, Interval, Result, Score
from conformance.text import aligned, csv_text, for_latex, for_markdown, heading, markdown_rows
from mpii_ref import APResult, PCKhResult
from mpii_ref.errors import printable
from mpii_ref.geometry import THRESHOLD

_SHOWN_NOTES = 2  # Whether an evaluator was run, and what was run or predicted. The JSON has the rest.
_WIDE_LATEX_CELLS = 5  # The toolkit pads its first cells with a second space.


@dataclass(frozen=True)
class _Row:
    """None stands for what does not apply, or what an evaluator does not report."""

    name: str
    subset: str
    count: int
    values: Mapping[str, float | None]
    at: Mapping[float, float | None]
    interval: Interval | None = None
    difference: Difference | None = None
    signature: str = ""
    convention: Convention | None = None


def _values(result: Result) -> dict[str, float]:
    if isinstance(result, PCKhResult):
        return {**result.columns, "upper_body": result.upper_body, "total": result.total, "auc": result.auc}
    return {**result.columns, "total": result.total}


def _rows(score: Score) -> Iterator[_Row]:
    """The official row, those of other evaluators, and those of the subsets."""
    whole, subsets = score.whole, score.subsets
    values = _values(whole.result)
    yield _Row(
        score.name, "", whole.count, values, whole.at, whole.interval, score.difference, score.signature
    )
    for each in score.conventions:
        threshold = score.metric.threshold
        # An evaluator's table is that of 0.5. For another threshold it has a Total at most.
        given = each.outputs | each.outputs.get("columns", {}) if threshold == THRESHOLD else {}
        given |= {"total": _total_at(each, threshold), "auc": each.outputs.get("auc")}
        name = f"{score.name} as {each.name}{' (predicted)' if each.predicted else ''}"
        at = {threshold: _total_at(each, threshold) for threshold in whole.at}
        yield _Row(name, "", whole.count, {key: given.get(key) for key in values}, at, convention=each)
    several = len({subset.bin.by for subset in subsets}) > 1
    for subset in subsets:
        name = f"{UNKNOWN} {subset.bin.by}" if several and subset.bin.name == UNKNOWN else subset.bin.name
        values = _values(subset.result)
        yield _Row(score.name, name, subset.count, values, subset.at, subset.interval, None, score.signature)


def _total_at(convention: Convention, threshold: float) -> float | None:
    outputs = convention.outputs
    totals: dict[float, float] = {step / 100: total for step, total in enumerate(outputs.get("curve", []))}
    totals |= {float(at): total for at, total in outputs.get("at", {}).items()}
    return (totals | ({THRESHOLD: outputs["total"]} if "total" in outputs else {})).get(threshold)


def _table(scores: list[Score], digits: int, auc: bool = True) -> list[list[str]]:
    def rounded(value: float | None) -> str:
        return "-" if value is None else "NaN" if math.isnan(value) else f"{value:.{digits}f}"

    first = scores[0]
    rows = [row for score in scores for row in _rows(score)]
    cells: list[dict[str, str]] = []
    for row in rows:
        own = {str(first.metric): f"{row.name}: {row.subset}" if row.subset else row.name}
        for key, value in row.values.items():
            if key == "total" and row.at:
                own |= {f"Total@{threshold!r}": rounded(total) for threshold, total in row.at.items()}
            elif auc or key != "auc":
                own[heading(key)] = rounded(value)
        if first.subsets:
            own["Count"] = str(row.count)
        if first.whole.interval:
            own["95% interval"] = " to ".join(map(rounded, row.interval or [None]))
        cells.append(own)
    return [list(cells[0]), *(list(row.values()) for row in cells)]


def _worst(score: Score) -> list[list[str]]:
    head = [f"Worst of {score.name}", "Row", "Total", "Wrong", "Median error"]
    return [head] + [
        [
            each.image or "(no image name)",
            str(each.row),
            f"{each.total:.1f}",
            f"{len(each.wrong)} of {each.counted}",
            f"{each.median_error:.2f}",
        ]
        for each in score.worst or []
    ]


def _notes(scores: list[Score]) -> list[str]:
    notes = [note for each in scores[0].conventions for note in each.notes[:_SHOWN_NOTES]]
    return notes + [
        f"Total of {score.name} minus {gap.baseline}: {gap.total:+.2f}, "
        f"95% interval {gap.low:+.2f} to {gap.high:+.2f}"
        for score in scores
        if (gap := score.difference)
    ]


def _signatures(scores: list[Score]) -> list[str]:
    return list(dict.fromkeys(score.signature for score in scores))


def _tables(scores: list[Score], digits: int) -> list[list[list[str]]]:
    return [_table(scores, digits), *(_worst(score) for score in scores if score.worst)]


def _text(scores: list[Score], digits: int) -> str:
    tables = ["\n".join(map("  ".join, aligned(table))) + "\n" for table in _tables(scores, digits)]
    return "\n".join([*tables, *map(printable, _notes(scores)), *_signatures(scores)])


def _markdown(scores: list[Score], digits: int) -> str:
    notes = [*map(for_markdown, _notes(scores)), *(f"`{signature}`" for signature in _signatures(scores))]
    return "\n\n".join([*map(markdown_rows, _tables(scores, digits)), *notes])


def _latex(scores: list[Score], digits: int) -> str:
    """The toolkit's header and rows, with its spacing. It has no AUC column."""
    (_, *head), *body = (map(for_latex, row) for row in _table(scores, digits, auc=False))
    end = r"\\" if isinstance(scores[0].whole.result, APResult) else r" \\"
    lines = [" &" + " & ".join(head).replace("Knee", "Knee ") + end]
    for name, *cells in body:
        padded = (f"& {cell}{'  ' if place < _WIDE_LATEX_CELLS else ' '}" for place, cell in enumerate(cells))
        lines.append(name + "".join(padded) + r"\\")
    return "\n".join(lines + [f"% {printable(note)}" for note in _notes(scores) + _signatures(scores)])


def _csv(scores: list[Score], _digits: int) -> str:
    """The columns of an option stand behind the signature, so that the others keep their places."""
    records = []
    for row in (row for score in scores for row in _rows(score)):
        gap, other = row.difference, row.convention
        record: dict[str, object] = {"format_version": FORMAT_VERSION, "name": row.name, "subset": row.subset}
        record |= {"count": row.count, **row.values}
        record |= {"difference": gap and gap.total, "low": gap and gap.low, "high": gap and gap.high}
        record |= {"signature": row.signature} | {f"total@{at!r}": total for at, total in row.at.items()}
        if scores[0].whole.interval:
            record["total_low"], record["total_high"] = row.interval or (None, None)
        if scores[0].conventions:
            record |= {"as": other and other.name, "predicted": other and int(other.predicted)}
        records.append(record)
    return csv_text([records[0].keys(), *(record.values() for record in records)]).removesuffix("\n")


TABLE_FORMATS = {"text": _text, "markdown": _markdown, "csv": _csv, "latex": _latex}

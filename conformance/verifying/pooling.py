"""What a row shows by itself: its seven columns, weighed by the joints of each, fix its pooled Total."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from conformance.verifying.model import Status, Verification, VerifiedCause, unknown
from conformance.verifying.text import Number, Row, other_data_sets
from mpii_ref.joints import COLUMNS, JOINT_NAMES

ANNOTATED = (2115, 2485, 2889, 2888, 2478, 2119, 2878, 2932, 2932, 2932, 2928, 2935, 2944, 2944, 2932, 2909)
"""How many of the validation set's people have each joint."""
# Points. On real predictions the Total is 0.01 below to 0.19 above the pooled columns.
_BELOW, _ABOVE = 0.03, 0.25
# With the head top for Head, a plain mean of joints is so much above that of columns.
_HEAD_TOP_IN_MEAN = 0.3
_COARSEST_STEP = 0.2  # Coarser columns would make the range wider than 0.5.
_DOUBT = 0.1  # So little outside the range, a row may be of an unusual model or of the test set.
_ASSUMED = (
    "The columns are weighed by the validation set's joint counts. Those of the test set are not public, and "
    "are assumed to have the same shares."
)


def judge_rows(rows: list[Row], lines: list[str]) -> Iterator[Verification]:
    """A paper's other tables, as for COCO or LSP, are passed over unless it has nothing else."""
    others = other_data_sets(lines, [*{row.table for row in rows if row.table is not None}])
    rows = [row for row in rows if _columns(row)] or rows
    rows = [row for row in rows if row.table not in others] or rows
    verdicts = [
        (row.table, _judge(row, None if row.table is None else others.get(row.table))) for row in rows
    ]
    counts = Counter((table, one.status) for table, each in verdicts for one in each.outputs.values())
    for table, verdict in verdicts:
        pooled, off = counts[table, "consistent"], counts[table, "off"]
        mixed = f"This table mixes conventions: Total is pooled in {pooled} of its rows, and not in {off}."
        yield replace(
            verdict, evidence="row", notes=(*verdict.notes, mixed) if pooled and off else verdict.notes
        )


def _columns(row: Row) -> dict[str, Number]:
    """Those that it has, by themselves or as their two joints."""
    found = {}
    for column, joints in COLUMNS.items():
        first, second = (row.numbers.get(f"joints.{JOINT_NAMES[joint]}") for joint in joints)
        if first and second:
            found[column] = Number((first.value + second.value) / 2, max(first.step, second.step))
        elif column in row.numbers:
            found[column] = row.numbers[column]
    return found


def _judge(row: Row, other_set: str | None) -> Verification:
    if other_set:
        why = f"The table's title names {other_set}, and not MPII."
        return unknown(row, f"{why} To judge it all the same, give it by itself.")
    columns, total = _columns(row), row.numbers.get("total")
    step = max((each.step for each in columns.values()), default=0)
    if total is None or len(columns) < len(COLUMNS) or step > _COARSEST_STEP:
        why = "A row can be judged by itself only with a Total and all seven columns, to a decimal at least."
        return unknown(row, f"{why} Otherwise give its predictions with --data.")
    weights = {column: sum(ANNOTATED[joint] for joint in joints) for column, joints in COLUMNS.items()}
    pooled = sum(weights[name] * each.value for name, each in columns.items()) / sum(weights.values())
    mean = sum(each.value for each in columns.values()) / len(columns)
    low, high, note = pooled - _BELOW - step / 2, pooled + _ABOVE + step / 2, _ASSUMED
    if row.is_multi:
        low, high = mean - step / 2, mean + step / 2
        note = "This is taken for AP, whose Total is the columns' mean."
    outside = max(low - total.value, total.value - high) - total.step / 2
    slack = (step + total.step) / 2
    is_mean = not row.is_multi and -slack <= total.value - mean <= _HEAD_TOP_IN_MEAN + slack
    status: Status = "consistent" if outside <= 1e-9 else "off" if is_mean or outside > _DOUBT else "unknown"
    # If Head is the head top alone, an unseen upper neck of up to 100 may raise the Total by this much.
    headroom = (100 - columns["head"].value) / 2 * weights["head"] / sum(weights.values())
    if status == "off" and not row.is_multi and high < total.value <= pooled + headroom + slack:
        why = "The Total is pooled only if Head is the head top alone, and far below the upper neck."
        return unknown(row, why)
    causes = []
    if status == "off" and is_mean:
        says = f"Total is a plain mean. The columns' mean is {mean:.2f}, and they pool to {pooled:.2f}."
        causes.append(VerifiedCause("total-mean-of-joints", "formula", says, ("total",), None, False))
    verdict = unknown(row, note)  # The columns stay so.
    output = replace(verdict.outputs["total"], status=status, range=(round(low, 3), round(high, 3)))
    return replace(verdict, outputs=verdict.outputs | {"total": output}, causes=tuple(causes))

"""What a row shows by itself: its seven columns, weighed by the joints of each, fix its pooled Total."""

from collections.abc import Iterator, Sequence

import msgspec

from conformance.verifying.model import Status, Verification, VerifiedCause, VerifiedOutput
from conformance.verifying.text import Number, Row
from mpii_ref.joints import COLUMNS, JOINT_NAMES

ANNOTATED = (2115, 2485, 2889, 2888, 2478, 2119, 2878, 2932, 2932, 2932, 2928, 2935, 2944, 2944, 2932, 2909)
"""How many of the validation set's people have each joint."""
# Points. On real predictions the Total is 0.01 below to 0.19 above the pooled columns.
_BELOW, _ABOVE = 0.03, 0.25
_HEAD_TOP_IN_MEAN = (
    0.3  # With the head top for Head, a plain mean of joints is so much above that of columns.
)
_COARSEST_STEP = 0.2  # Coarser columns would make the range wider than 0.5.
_DOUBT = 0.1  # So little outside the range, a row may be of an unusual model or of the test set.
_ASSUMED = (
    "The columns are weighed by the validation set's joint counts. Those of the test set are not public, and "
    "are assumed to have the same shares."
)


def judge_rows(rows: Sequence[Row], other_sets: dict[int, str]) -> Iterator[Verification]:
    verdicts = [_judge(row, None if row.table is None else other_sets.get(row.table)) for row in rows]
    for row, verdict in zip(rows, verdicts, strict=True):
        totals = [
            each.outputs.get("total")
            for one, each in zip(rows, verdicts, strict=True)
            if one.table == row.table
        ]
        pooled, others = (
            sum(bool(each and each.status == status) for each in totals) for status in ("consistent", "off")
        )
        mixed = f"This table mixes conventions: Total is pooled in {pooled} of its rows, and not in {others}."
        yield (
            msgspec.structs.replace(verdict, notes=(*verdict.notes, mixed)) if pooled and others else verdict
        )


def columns_of(row: Row) -> dict[str, Number]:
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
    outputs = {
        key: VerifiedOutput(each.value, "unknown", decimals=each.decimals)
        for key, each in row.numbers.items()
    }
    verdict = Verification(name=row.name, evidence="row", outputs=outputs)
    if other_set:
        why = (
            f"The table's title names {other_set}, and not MPII. To judge it all the same, give it by itself."
        )
        return msgspec.structs.replace(verdict, notes=(why,))
    columns, total = columns_of(row), row.numbers.get("total")
    step = max((each.step for each in columns.values()), default=0)
    if total is None or len(columns) < len(COLUMNS) or step > _COARSEST_STEP:
        why = "A row can be judged by itself only with a Total and all seven columns, to a decimal at least."
        return msgspec.structs.replace(verdict, notes=(f"{why} Otherwise give its predictions with --data.",))
    weights = {column: sum(ANNOTATED[joint] for joint in joints) for column, joints in COLUMNS.items()}
    pooled = sum(weights[name] * each.value for name, each in columns.items()) / sum(weights.values())
    mean = sum(each.value for each in columns.values()) / len(columns)
    low, high, note = pooled - _BELOW - step / 2, pooled + _ABOVE + step / 2, _ASSUMED
    if row.is_multi:
        low, high, note = (
            mean - step / 2,
            mean + step / 2,
            "This is taken for AP, whose Total is the columns' mean.",
        )
    outside = max(low - total.value, total.value - high) - total.step / 2
    slack = (step + total.step) / 2
    is_mean = not row.is_multi and -slack <= total.value - mean <= _HEAD_TOP_IN_MEAN + slack
    status: Status = "consistent" if outside <= 1e-9 else "off" if is_mean or outside > _DOUBT else "unknown"
    # If Head is the head top alone, an unseen upper neck of up to 100 may raise the Total by this much.
    headroom = (100 - columns["head"].value) / 2 * weights["head"] / sum(weights.values())
    if status == "off" and not row.is_multi and high < total.value <= pooled + headroom + slack:
        why = "The Total is pooled only if Head is the head top alone, and far below the upper neck."
        return msgspec.structs.replace(verdict, notes=(why,))
    causes = []
    if status == "off" and is_mean:
        says = f"Total is a plain mean. The columns' mean is {mean:.2f}, and they pool to {pooled:.2f}."
        causes.append(VerifiedCause("total-mean-of-joints", "formula", says, ("total",), None, False))
    outputs["total"] = VerifiedOutput(
        total.value, status, range=(round(low, 3), round(high, 3)), decimals=total.decimals
    )
    return msgspec.structs.replace(verdict, causes=tuple(causes), notes=(note,))

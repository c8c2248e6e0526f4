"""Numbers and output names, as the terminal and the pages both show them."""

import math

from conformance._costs import Cost
from conformance._quirks.witness import Value, Witness

_NAMES = {"auc": "AUC", "upper_body": "UBody"}


def output_name(key: str) -> str:
    output, _, part = key.partition(".")
    if output in ("at", "curve"):
        return f"PCKh@{part}"
    return part.replace("_", " ") or _NAMES.get(output, output.capitalize())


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
        ", ".join(f"{output_name(key)} {_change(change)}" for key, change in moved.items() if change)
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

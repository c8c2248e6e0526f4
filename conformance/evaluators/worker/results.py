"""Whatever an evaluator returns, as strict JSON."""

import math
from collections.abc import Mapping
from typing import Any

_OUTPUTS = ("total", "joints", "columns", "upper_body", "auc", "curve", "at")
# Enough to show that a list is too long, or a text no number.
_MAX_ITEMS = 2000


def to_json(result: Any) -> Any:
    if isinstance(result, Mapping):
        # Other keys are not judged, so they may hold anything.
        others = {str(key)[:40]: None for key in list(result)[:_MAX_ITEMS] if key not in _OUTPUTS}
        return {**others, **{name: _plain(result[name], depth=2) for name in _OUTPUTS if name in result}}
    value = _plain(result, depth=1)
    # A bare null would mean that nothing is reported.
    return {"total": None} if value is None and result is not None else value


def _plain(value: Any, depth: int) -> Any:
    # tolist() would give 0 or None for NumPy's masked constant; float() gives NaN.
    if type(value).__name__ == "MaskedConstant":
        return None
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays, and tensors.
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return value[:_MAX_ITEMS]
    if isinstance(value, Mapping) and depth:
        return {str(_plain(key, 0)): _plain(value[key], depth - 1) for key in list(value)[:_MAX_ITEMS]}
    if isinstance(value, (list, tuple)) and depth:
        items = [_plain(item, depth - 1) for item in value[:_MAX_ITEMS]]
        return items[0] if len(items) == 1 else items
    if hasattr(value, "__float__"):
        return _spell(float(value))
    return f"<{type(value).__name__}>"


def _spell(number: float) -> Any:
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    return None if math.isnan(number) else number

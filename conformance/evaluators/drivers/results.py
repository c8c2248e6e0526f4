"""Whatever an evaluator returns, as JSON in which NaN and the infinities are numbers."""

from collections.abc import Mapping
from typing import Any, Dict

OUTPUTS = ("total", "joints", "columns", "upper_body", "auc", "curve", "at")
# Enough to show that a list is too long, or a text no number.
_MAX_ITEMS = 2000
_MAX_OTHER_ITEMS = 60


def to_json(result: Any) -> Any:
    result = result if isinstance(result, Mapping) else _attributes(result) or result
    if isinstance(result, Mapping):
        keys = [key for index, key in enumerate(result) if index < _MAX_ITEMS or _is_output(key)]
        return {str(key)[:60]: _value(key, result[key]) for key in keys}
    value = plain(result, 1, _MAX_ITEMS)
    # A bare null would mean that nothing is reported.
    return {"total": None} if value is None and result is not None else value


def _is_output(key: Any) -> bool:
    return str(key).lower() in OUTPUTS


def _attributes(result: Any) -> Dict[str, Any]:
    """What a result object, a dataclass or a named tuple reports. None stands for an output that it lacks."""
    if hasattr(result, "tolist") or not any(map(_is_output, dir(result))):
        return {}
    values = {name: getattr(result, name, None) for name in dir(result) if not name.startswith("_")}
    return {name: value for name, value in values.items() if value is not None and not callable(value)}


def _value(key: Any, value: Any) -> Any:
    if _is_output(key):
        return plain(value, 2, _MAX_ITEMS)
    # The suite may know this key by another spelling. If it does not, the value may be anything.
    try:
        return plain(value, 1, _MAX_OTHER_ITEMS)
    except Exception:
        return f"<{type(value).__name__}>"


def plain(value: Any, depth: int, limit: int) -> Any:
    # tolist() would give 0 or None for NumPy's masked constant; float() gives NaN.
    if type(value).__name__ == "MaskedConstant":
        return None
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays, and tensors.
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return value[:limit]
    if isinstance(value, Mapping) and depth:
        return {str(plain(key, 0, limit)): plain(value[key], depth - 1, limit) for key in list(value)[:limit]}
    if isinstance(value, (list, tuple)) and depth:
        items = [plain(item, depth - 1, limit) for item in value[:limit]]
        return items[0] if len(items) == 1 else items
    if hasattr(value, "__float__"):
        return float(value)
    return f"<{type(value).__name__}>"

"""What an evaluator says about one scene, as one flat vector of named values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np

from mpii_ref.arrays import Bools, Floats
from mpii_ref.errors import InputError
from mpii_ref.joints import COLUMNS, JOINT_NAMES, SCORED

_STEPS = [f"{step / 100:g}" for step in range(51)]

# Each output, which gets a verdict of its own, with the keys of its values.
OUTPUT_KEYS: dict[str, list[str]] = {
    "total": ["total"],
    **{column: [column] for column in COLUMNS},
    "joints": [f"joints.{JOINT_NAMES[joint]}" for joint in SCORED],
    "upper_body": ["upper_body"],
    "auc": ["auc"],
    "curve": [f"curve.{step}" for step in _STEPS],
    "at": [f"at.{step}" for step in _STEPS],
}
KEYS = [key for keys in OUTPUT_KEYS.values() for key in keys]
OUTPUT_OF = np.array([output for output, keys in OUTPUT_KEYS.items() for _ in keys])
SLOTS = {output: slice(KEYS.index(keys[0]), KEYS.index(keys[-1]) + 1) for output, keys in OUTPUT_KEYS.items()}
_RESULT_KEYS = {"columns", *OUTPUT_KEYS} - set(COLUMNS)
TOTAL = KEYS.index("total")
COLUMN_SLOTS = slice(KEYS.index("head"), KEYS.index("ankle") + 1)
TASK_OUTPUTS = {
    "single": tuple(OUTPUT_KEYS),
    "multi": tuple(output for output in OUTPUT_KEYS if output not in ("upper_body", "auc", "curve", "at")),
}


@dataclass(frozen=True, eq=False)
class Answer:
    values: Floats
    """One for each of `KEYS`, in percent."""
    reported: Bools
    ignored: tuple[str, ...] = ()
    """Keys of the result that name no output."""
    changed: tuple[str, ...] = ()
    """The arrays of the scene that the evaluator changed in place."""


@dataclass(frozen=True)
class NoAnswer:
    outcome: Literal["crash", "timeout"]
    message: str


Reply = Answer | NoAnswer


def parse_reply(result: Any) -> Reply:
    """Read an evaluator's result: a number, or a mapping of outputs. None reports nothing; inside, it is NaN.

    Other keys, and thresholds in `at` for which the toolkit has no value, are not judged. Rubbish is a crash.
    """
    ignored = [str(key) for key in result if key not in _RESULT_KEYS] if isinstance(result, Mapping) else []
    answer = Answer(np.full(len(KEYS), np.nan), np.zeros(len(KEYS), dtype=bool), tuple(ignored))
    try:
        for slots, values in _reported_values({} if result is None else result):
            answer.values[slots], answer.reported[slots] = values, True
    except (TypeError, ValueError, OverflowError) as error:
        return NoAnswer("crash", f"unusable result: {error}")
    return answer


def _reported_values(result: Any) -> list[tuple[slice | int, list[float] | float]]:
    if not isinstance(result, Mapping):
        return [(TOTAL, _number("the result", result))]
    found: list[tuple[slice | int, list[float] | float]] = [
        (SLOTS[name], _number(name, result[name]))
        for name in ("total", "upper_body", "auc")
        if name in result
    ]
    found += [(SLOTS[name], _numbers(name, result[name])) for name in ("joints", "curve") if name in result]
    for name, value in _items(result, "columns"):
        if name in COLUMNS:
            found.append((SLOTS[name], _number(name, value)))
        elif str(name).lower() in COLUMNS:
            raise ValueError(f"column names are lower-case: write {name.lower()!r}, not {name!r}")
    for threshold, value in _items(result, "at"):
        step = float(threshold) * 100
        if 0 <= round(step) <= 50 and abs(step - round(step)) < 1e-4:
            found.append((SLOTS["at"].start + round(step), _number(f"at {threshold}", value)))
    return found


def _items(result: Mapping[str, Any], name: str) -> list[tuple[Any, Any]]:
    mapping = result.get(name, {})
    if not isinstance(mapping, Mapping):
        raise TypeError(f"{name} must be a mapping, not {type(mapping).__name__}")
    return list(mapping.items())


def _number(name: str, value: Any) -> float:
    if value is None or value in ("NaN", "Infinity", "-Infinity"):
        return float(value or "NaN")
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {repr(value)[:60]}")
    return float(value)


def _numbers(name: str, values: Any) -> list[float]:
    wanted = len(OUTPUT_KEYS[name])
    if not isinstance(values, list | tuple | np.ndarray) or len(values) != wanted:
        given = len(values) if isinstance(values, list) else repr(values)[:60]
        raise ValueError(f"{name} must be a list of {wanted} numbers, not {given}")
    return [_number(name, value) for value in values]


def named_keys(names: Iterable[str]) -> Bools:
    """The mask over `KEYS` for names of outputs (`total`, `columns`) or of single values (`at.0.1`)."""
    mask = np.zeros(len(KEYS), dtype=bool)
    for name in names:
        if name == "columns":
            mask[COLUMN_SLOTS] = True
        elif name in OUTPUT_KEYS:
            mask[name == OUTPUT_OF] = True
        elif name in KEYS:
            mask[KEYS.index(name)] = True
        else:
            raise InputError(
                f"{name!r} is no output. Choose from columns, {', '.join(OUTPUT_KEYS)}, "
                "or one value such as at.0.1 or joints.head_top."
            )
    return mask


def key_names(mask: Bools) -> list[str]:
    """The inverse of `named_keys`."""
    names: list[str] = []
    for output, keys in OUTPUT_KEYS.items():
        chosen = [key for key, marked in zip(keys, mask[output == OUTPUT_OF], strict=True) if marked]
        names += [output] if chosen == keys else chosen
    return names


def result_reply(result: object) -> Reply:
    return parse_reply(
        {name: value for name in _RESULT_KEYS if (value := getattr(result, name, None)) is not None}
    )

"""What an evaluator says about one scene, as one flat vector of named values."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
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
_SPELLINGS = {output.replace("_", ""): output for output in OUTPUT_KEYS if output != "at"} | {
    "ubody": "upper_body"
}
_NEAR_SPELLINGS = dict.fromkeys(
    ["pckh", "pck", "map", "ap", "mean", "overall", "all", "acc", "accuracy"], "total"
)
_NEUTRAL_WORDS = {"score", "result", "val", "test", "per", "h", "m"}
TOTAL = KEYS.index("total")
COLUMN_SLOTS = slice(KEYS.index("head"), KEYS.index("ankle") + 1)
_NAMED = {key: slice(slot, slot + 1) for slot, key in enumerate(KEYS)} | SLOTS | {"columns": COLUMN_SLOTS}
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
    lookalikes: tuple[tuple[str, str], ...] = ()
    """Those of them that seem meant for an output which is not reported, each with that output."""
    changed: tuple[str, ...] = ()
    """The arrays of the scene that the evaluator changed in place."""

    def outputs(self) -> dict[str, Any]:
        """Only what is reported, under the keys that an evaluator returns."""
        values = {KEYS[slot]: float(self.values[slot]) for slot in np.flatnonzero(self.reported)}
        outputs: dict[str, Any] = {}
        for output, keys in OUTPUT_KEYS.items():
            given = {key: values[key] for key in keys if key in values}
            if given and output in COLUMNS:
                outputs.setdefault("columns", {}).update(given)
            elif given and output == "at":
                outputs[output] = {key.removeprefix("at."): value for key, value in given.items()}
            elif given:
                outputs[output] = given.get(output, list(given.values()))
        return outputs


@dataclass(frozen=True)
class NoAnswer:
    outcome: Literal["crash", "timeout"]
    message: str


Reply = Answer | NoAnswer


def parse_reply(result: Any) -> Reply:
    """Read an evaluator's result: a number, or a mapping of outputs. None reports nothing; inside, it is NaN.

    Other keys, and thresholds in `at` for which the toolkit has no value, are not judged. Rubbish is a crash.
    """
    values, reported, ignored = np.full(len(KEYS), np.nan), np.zeros(len(KEYS), dtype=bool), {}
    try:
        for key, output, value in _entries({} if result is None else result):
            if (read := _read(key, output, value)) is None:
                ignored[key] = value
                continue
            slots, numbers = read
            if reported[slots].any() and not np.array_equal(values[slots], numbers, equal_nan=True):
                raise ValueError(f"it gives {KEYS[slots.start]} twice, with different values")
            values[slots], reported[slots] = numbers, True
    except (TypeError, ValueError, OverflowError) as error:
        return NoAnswer("crash", f"unusable result: {error}")
    meant = ((key, _meant_for(key)) for key, value in ignored.items() if _holds_numbers(value))
    lookalikes = tuple(
        (key, output) for key, output in meant if output and not reported[named_keys([output])].any()
    )
    return Answer(values, reported, tuple(ignored), lookalikes)


def _entries(result: Any) -> Iterator[tuple[str, str, Any]]:
    """Each key, the output or single value that it names if any, and its value."""
    if not isinstance(result, Mapping):
        yield "total", "total", _number("the result", result)
        return
    for key, value in result.items():
        name = _spelled(str(key))
        if name in ("columns", "at") and not isinstance(value, Mapping):
            if key == name:
                raise TypeError(f"{name} must be a mapping, not {type(value).__name__}")
            yield str(key), "", value
        elif name == "columns":
            yield from _entries(value)
        elif name == "at":
            yield from ((f"at {each}", at, value[each]) for each in value if (at := _at(float(each))))
        elif threshold := re.fullmatch(r"(?:pckh?|total|mean|at)@(0?\.\d+)", name):
            yield str(key), _at(float(threshold[1])), value
        else:
            yield str(key), _SPELLINGS.get(name, ""), value


def _read(key: str, output: str, value: Any) -> tuple[slice, list[float]] | None:
    """None for a key that names no output, or is spelled in another way and holds something else."""
    try:
        if output in ("joints", "curve"):
            return SLOTS[output], _numbers(output, value)
        return (_NAMED[output], [_number(key, value)]) if output else None
    except (TypeError, ValueError):
        if key == output or key.startswith("at "):
            raise
        return None


def _at(threshold: float) -> str:
    step = threshold * 100
    return f"at.{_STEPS[round(step)]}" if 0 <= round(step) <= 50 and abs(step - round(step)) < 1e-4 else ""


def _spelled(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.lower())


@lru_cache(256)
def _meant_for(key: str) -> str:
    """The output that a key such as "PCKh", "total_acc" or "totl" seems to mean."""
    names = _SPELLINGS | _NEAR_SPELLINGS | {"columns": "columns", "at": "at"}
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", key).lower())
    if (
        words
        and set(words) <= names.keys() | _NEUTRAL_WORDS
        and (outputs := [names[word] for word in words if word in names])
    ):
        return min(outputs, key=lambda output: output == "total")
    return next((names[near] for near in difflib.get_close_matches(_spelled(key), names, 1, cutoff=0.85)), "")


def _holds_numbers(value: Any) -> bool:
    if isinstance(value, Mapping | list | tuple | np.ndarray):
        return any(map(_holds_numbers, value.values() if isinstance(value, Mapping) else value))
    if isinstance(value, float | np.floating):
        return bool(np.isfinite(value))
    return isinstance(value, Real) and not isinstance(value, bool)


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
        if name not in _NAMED:
            raise InputError(
                f"{name!r} is no output. Choose from columns, {', '.join(OUTPUT_KEYS)}, "
                "or one value such as at.0.1 or joints.head_top."
            )
        mask[_NAMED[name]] = True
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

"""Calls a function with a value for each parameter: the scene's, a caller's or its own default."""

import copy
import inspect
import re
from typing import Any, Callable, Dict, List

import numpy as np

from . import callers, settings
from .feeding import AS_THE_CHECKOUT, Feed
from .label_files import Variables
from .vocabulary import DATA, role_of, side_of, spaced

_OPTIONS = ("", "threshold", "factor", "joint_set", "joint_count", "joint_names", "scale", "split")
"""The roles of parameters for which the checkout's own calls are looked up."""


def _parameters(function: Any) -> List[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


def required(method: Any) -> List[inspect.Parameter]:
    named = [each for each in _parameters(method) if each.kind is each.POSITIONAL_OR_KEYWORD]
    return [each for each in named if each.default is each.empty and each.name not in ("self", "cls")]


def call(function: Callable[..., Any], feed: Feed, kept: Any = (), name: str = "") -> Any:
    """`kept` is what a meter has gathered, which some pass back to themselves."""
    arguments: List[Any] = []
    options: Dict[str, Any] = {}
    for position, parameter in enumerate(_parameters(function)):
        key = parameter.name
        if parameter.kind is parameter.VAR_POSITIONAL:
            arguments += feed.choose("further arguments", ([], [""] * 4)) if f"{key}[" in feed.text else []
        elif parameter.kind is not parameter.VAR_KEYWORD:
            gathered = [
                kept[each] for each in (key, f"_{key}") if each in kept and isinstance(kept[each], list)
            ]
            called = name or getattr(function, "__name__", "")
            value = gathered[0] if gathered else _argument(called, position, parameter, feed)
            if parameter.kind is parameter.KEYWORD_ONLY:
                options[key] = value
            else:
                arguments.append(value)
    return function(*arguments, **options)


def _argument(function: str, position: int, parameter: inspect.Parameter, feed: Feed) -> Any:
    name, default, role = parameter.name, parameter.default, role_of(parameter.name)
    is_required = default is parameter.empty
    is_text = isinstance(default, str) or re.search(rf"\b{name}( ==| in [(\[]|\.lower)", feed.text)
    if spaced(name) == "dataset" and is_text:
        role = "dataset"
    if role == "dataset" and not (isinstance(default, str) and default.lower() == "mpii"):
        return settings.setting(feed, "dataset name", name)
    if role in _OPTIONS or (role == "ids" and not is_required) or name in ("joints", "parts", "keypoints"):
        options = _passed(function, position, parameter, feed)
        is_settled = options[0] and len(options) == 2
        own = feed.choose(f"{AS_THE_CHECKOUT if is_settled else 'what a caller passes as'} {name}", options)
        if own:
            feed.remarks[name] = f"{name} is {_brief(own[0])}, as a caller in the checkout passes it"
            return copy.deepcopy(own[0])
    if re.search(rf"\b{name}\[.(pos_gt_src|headboxes_src).\]", feed.text) and role != "path":
        feed.remarks[name] = f"{name} has the variables of gt_valid.mat"
        return Variables(feed, "gt", is_mat=True)
    if is_required:
        return feed.argument(name)
    if default is None:
        is_likely = role in DATA and role not in ("scale", "ids")
        if role in (*DATA, "", "config", "threshold", "network", "loader") or (
            role == "path" and side_of(name)
        ):
            return (
                feed.argument(name) if feed.choose(f"{name} is given", (is_likely, not is_likely)) else None
            )
    elif role == "threshold" and isinstance(default, float) and default != 0.5:
        feed.remarks[name] = f"{name} is left at its default of {default}"
    return default


def _passed(function: str, position: int, parameter: inspect.Parameter, feed: Feed) -> List[Any]:
    """The callers' values with their files, and None for doing without, the likeliest first."""
    values, is_always = callers.passed(feed.root, function, parameter.name, position)
    values = sorted(values, key=lambda each: not _is_mpiis(each[0]))
    is_for_mpii = values and _is_mpiis(values[0][0]) and not _is_mpiis(parameter.default)
    if role_of(parameter.name) == "threshold":  # Other thresholds are for other columns, or for training.
        return [values[0], None] if is_for_mpii else [None]
    is_first = parameter.default is parameter.empty or is_for_mpii or is_always
    return [*values, None] if is_first else [None, *values]


def _is_mpiis(value: Any) -> bool:
    """Of several values that callers pass, the one for MPII's Total."""
    if isinstance(value, (list, tuple, set, range, np.ndarray)):
        return len(value) == 14 or list(value) == [6, 7]
    return isinstance(value, (float, str)) and value in (0.5, 0.6, "mpii", "head", "pckh")


def _brief(value: Any) -> str:
    return " ".join(repr(value).split())[:80]

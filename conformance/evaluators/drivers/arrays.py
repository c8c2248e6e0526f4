"""A plain function of arrays, whose parameters say which are the labels, the predictions and the heads."""

import re
from typing import Any, Dict

from .calling import Caller
from .family import Family
from .layouts import Array, head_sizes, masked
from .names import role_of, with_role
from .outline import Code

_HEADS = ("head_box", "head_size", "normalizer")


def recognises(code: Code) -> bool:
    """A `normalizer` might be any length, so it counts only in a function that is named for PCKh."""
    heads = _HEADS if "pckh" in code.name.lower() else _HEADS[:2]
    has_one_of_each = all(len(with_role(code.parameters, *roles)) == 1 for roles in (["gt"], ["pred"], heads))
    is_understood = set(map(role_of, code.required)) <= {"gt", "pred", "mask", "threshold", *heads}
    gives_a_result = "print" in code.words or bool(code.returns)
    is_named = re.search("(?i)pck|eval|acc|score|metric|single", code.name)
    is_clear = has_one_of_each and is_understood and len(with_role(code.parameters, "mask")) < 2
    return bool(is_clear and is_named and gives_a_result)


def score(caller: Caller, gt: Array, pred: Array, head_box: Array) -> Any:
    masks = with_role(caller.code.parameters, "mask")
    for name in masks:
        caller.note(f"We take {name} to mean that a joint is annotated, whatever the project puts there.")
    points, annotated = masked(gt)
    sizes = head_sizes(head_box)
    given: Dict[str, Any] = {"gt": points if masks else gt, "pred": pred, "mask": annotated}
    given.update(head_box=head_box, head_size=sizes, normalizer=sizes)
    if "torch" in caller.code.words:
        from_numpy = __import__("torch").from_numpy
        given = {role: from_numpy(array) for role, array in given.items()}
    return caller.result(given)


_SIGN = rb"def \w+\([^)]*(?:head_?(?:b?box|rect|size|len)|norm)"
FAMILY = Family(
    "arrays", _SIGN, recognises, score, takes_sizes=lambda code: not with_role(code.parameters, "head_box")
)

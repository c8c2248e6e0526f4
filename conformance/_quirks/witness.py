"""A recorded case on which another reading and the toolkit part, with both numbers."""

import math
from typing import Literal

import msgspec
import numpy as np

from conformance._answers import KEYS, OUTPUT_OF, TOTAL, Answer
from conformance._cases.case import Case
from conformance._cases.corpus import recorded_cases
from conformance._deviations.chain import evaluate, reference_chain
from conformance._deviations.mutant import start_of
from conformance._deviations.record import Applied, altered
from conformance._scenes import Scene, Task
from conformance._verdicts import tolerance
from mpii_ref._arrays import Floats
from mpii_ref._errors import InputError

Value = float | Literal["raises"]

_QUOTED = KEYS.index("at.0.1")


class Witness(msgspec.Struct, frozen=True):
    case: str
    why: str
    output: str
    toolkit: Value
    other: Value


def case_named(case_id: str) -> Case:
    task: Task = "single" if case_id.startswith("single/") else "multi"
    return next(case for case in recorded_cases(task) if case.id == case_id)


def witness_in(case: Case, applied: Applied) -> Witness | None:
    """The first value that differs, which is Total if that does."""
    expected, other = case.expected, _values_under(applied, case.scene)
    if isinstance(expected, Answer) and other is not None:
        same = np.isclose(other, expected.values, rtol=0, atol=tolerance(None), equal_nan=True)
        differing = np.flatnonzero(expected.reported & ~same).tolist()
    else:
        differing = [TOTAL] if isinstance(expected, Answer) or other is not None else []
    if not differing:
        return None
    slot = _QUOTED if OUTPUT_OF[differing[0]] == "at" and _QUOTED in differing else differing[0]
    return Witness(
        case=case.id,
        why=case.why,
        output=KEYS[slot],
        toolkit=float(expected.values[slot]) if isinstance(expected, Answer) else "raises",
        other="raises" if other is None else float(other[slot]),
    )


def smallest_witness(task: Task, applied: Applied) -> Witness | None:
    """Preferring a case of its rule, then a Total that moves, then the core tier, then few points."""
    fair = [case for case in recorded_cases(task) if case.fair.any()]
    fair.sort(key=lambda case: (case.tier != "core", case.size))
    for cases in ([case for case in fair if applied.deviation.rule in case.rules], fair):
        found = []
        for witness in filter(None, (witness_in(case, applied) for case in cases)):
            if witness.output == "total" and _has_two_numbers(witness):
                return witness
            found.append(witness)
        if found:
            return max(found, key=_has_two_numbers)
    return None


def _values_under(applied: Applied, scene: Scene) -> Floats | None:
    """None if it raises."""
    try:
        run = evaluate(altered(reference_chain(scene.task), [applied]), start_of(scene))
    except InputError:
        return None
    raises_on = applied.deviation.raises_on
    return None if raises_on and raises_on(run.scored) else run.values


def _has_two_numbers(witness: Witness) -> bool:
    return all(
        isinstance(value, float) and not math.isnan(value) for value in (witness.toolkit, witness.other)
    )

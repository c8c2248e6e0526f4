"""The catalogue of deviations. To add one, add its record to the list in the module of its stage."""

from collections.abc import Iterable

from conformance.cases import require_unique
from conformance.deviations.catalogue import (
    averages,
    coordinates,
    crashes,
    curve,
    distance,
    head,
    matching,
    missing,
    ranking,
    reading,
    reporting,
    rows,
    sums,
)
from conformance.deviations.record import ConcreteDeviation, Deviation
from mpii_ref.inputs import Task

# Where several explain the same answers, the earliest is named first. Wrappers apply in this order too.
_MODULES = (
    head,
    distance,
    missing,
    coordinates,
    averages,
    curve,
    matching,
    ranking,
    reading,
    rows,
    sums,
    reporting,
    crashes,
)
_DEVIATIONS = [each for module in _MODULES for each in module.DEVIATIONS]
require_unique((each.id for each in _DEVIATIONS), "deviations")

CATALOGUE = {each.id: each for each in _DEVIATIONS}
_PLACE = {deviation: place for place, deviation in enumerate(_DEVIATIONS)}


def for_task(task: Task) -> list[Deviation]:
    return [deviation for deviation in CATALOGUE.values() if task in deviation.tasks]


def in_order(concrete: Iterable[ConcreteDeviation]) -> tuple[ConcreteDeviation, ...]:
    return tuple(sorted(concrete, key=lambda each: _PLACE.get(each.deviation, len(_PLACE))))

"""The catalogue of deviations. To add one, add its record to the list in the module of its stage."""

from collections.abc import Iterable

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


def by_id(deviations: Iterable[Deviation]) -> dict[str, Deviation]:
    catalogue: dict[str, Deviation] = {}
    for each in deviations:
        if each.id in catalogue:
            raise ValueError(f"two deviations have the id {each.id}")
        catalogue[each.id] = each
    return catalogue


CATALOGUE = by_id(each for module in _MODULES for each in module.DEVIATIONS)
_PLACE = {deviation: place for place, deviation in enumerate(CATALOGUE.values())}


def for_task(task: Task) -> list[Deviation]:
    return [deviation for deviation in CATALOGUE.values() if task in deviation.tasks]


def in_order(concrete: Iterable[ConcreteDeviation]) -> tuple[ConcreteDeviation, ...]:
    return tuple(sorted(concrete, key=lambda each: _PLACE.get(each.deviation, len(_PLACE))))

"""The catalogue of deviations. To add one, add its record to the list in the module of its stage."""

from collections.abc import Iterable

from conformance._deviations import (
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
)
from conformance._deviations.record import Applied, Deviation
from conformance._scenes import Task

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
    reporting,
    crashes,
)
CATALOGUE: dict[str, Deviation] = {each.id: each for module in _MODULES for each in module.DEVIATIONS}
_PLACE = {deviation: place for place, deviation in enumerate(CATALOGUE.values())}


def for_task(task: Task) -> list[Deviation]:
    return [deviation for deviation in CATALOGUE.values() if task in deviation.tasks]


def in_order(applied: Iterable[Applied]) -> tuple[Applied, ...]:
    return tuple(sorted(applied, key=lambda each: _PLACE[each.deviation]))

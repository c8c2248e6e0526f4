"""Which deviations have been seen in public code, as opposed to imagined."""

from conformance.deviations import CATALOGUE, Deviation
from conformance.scoring.conventions import stored_conventions
from tools.census.records import read_census

# Described in public bug reports, or known from training code that the census does not judge.
_REPORTED = (
    "head-factor",
    "threshold",
    "fixed-normaliser",
    "pixel-offset",
    "visible-only",
    "joint-permutation",
    "missing-person-skipped",
    "fractions",
    "mean-of-batches",
    "total-of-some-joints",
)


def by_sighting() -> dict[str, list[Deviation]]:
    """The catalogue in three parts: confirmed in public code, reported, and imagined."""
    confirmed = {id_ for each in stored_conventions().values() for id_ in each.deviations}
    confirmed |= {id_ for each in read_census().scorers.values() for id_ in each.confirmed}
    reported = {CATALOGUE[id_] for id_ in _REPORTED}
    parts: dict[str, list[Deviation]] = {"confirmed": [], "reported": [], "imagined": []}
    for each in CATALOGUE.values():
        parts["confirmed" if each.id in confirmed else "reported" if each in reported else "imagined"].append(
            each
        )
    return parts

"""The public label sets that are recognised. `python -m tools.regenerate labels` derives their hashes."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from conformance.scoring.audit.comparison import Comparison, compare
from conformance.scoring.audit.fingerprints import Fingerprints
from mpii_ref.io import GroundTruth

PATH = Path(__file__).with_name("known.json")


class KnownSet(msgspec.Struct, frozen=True):
    id: str
    title: str
    copies: dict[str, str]
    """For the digest of each public copy, the files that hold it. The first is the exact one."""
    people: Fingerprints


class Nearest(NamedTuple):
    known: KnownSet
    comparison: Comparison


@cache
def known_sets() -> list[KnownSet]:
    return msgspec.json.decode(PATH.read_bytes(), type=list[KnownSet])


def nearest_set(labels: GroundTruth) -> Nearest | None:
    """The known set that has most people in common with these labels."""
    found = [Nearest(known, each) for known in known_sets() if (each := compare(labels, known.people))]
    return max(found, key=lambda each: each.comparison.shared.sum(), default=None)

"""The public label sets that are recognised. `python -m tools.regenerate labels` derives their hashes."""

import json
from base64 import b64decode
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from conformance.scoring.audit.comparison import Comparison, compare
from conformance.scoring.audit.fingerprints import Fingerprints
from mpii_ref.arrays import Bools
from mpii_ref.io import GroundTruth

PATH = Path(__file__).with_name("known.json")


class KnownSet(NamedTuple):
    id: str
    title: str
    copies: dict[str, str]
    """For the digest of each public copy, the files that hold it. The first is the exact one."""
    people: Fingerprints
    checksum: float
    """Of the exact copy."""
    images: str = ""
    """The hashes of its images' names, with spaces between, if a copy has them."""


@cache
def known_sets() -> list[KnownSet]:
    # Every `mpii score` reads this, and importing msgspec would take longer than the audit.
    sets = json.loads(PATH.read_bytes())
    for each in sets:
        parts = {part: np.frombuffer(b64decode(text), "<u8") for part, text in each["people"].items()}
        each["people"] = Fingerprints(**parts)
    return [KnownSet(**each) for each in sets]


def nearest_set(labels: GroundTruth) -> tuple[KnownSet, Comparison] | None:
    """The known set that has most people in common with these labels."""
    found = []
    for known in known_sets():
        if comparison := compare(labels, known.people):
            found.append((known, comparison))
            if comparison.shared.all():
                break
    return max(found, key=lambda each: each[1].shared.sum(), default=None)


def validation_set() -> KnownSet:
    return known_sets()[0]


def members(labels: GroundTruth, reference: Fingerprints) -> Bools:
    """Those of our people whom the reference has too."""
    comparison = compare(labels, reference)
    return comparison.shared if comparison else np.zeros(len(labels.gt), dtype=bool)

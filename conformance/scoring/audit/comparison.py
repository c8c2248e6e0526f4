"""How some labels differ from a reference: a known set, of which there are only hashes, or another file."""

import hashlib
from dataclasses import dataclass

import numpy as np

from conformance.scoring.audit.fingerprints import (
    HEAD_JOINTS,
    LIMB_JOINTS,
    ROUNDING,
    Fingerprints,
    Hashes,
    fingerprints_of,
    limb_hashes,
)
from mpii_ref.arrays import Bools, Floats, Ints, is_present
from mpii_ref.io import GroundTruth, in_whole_pixels
from mpii_ref.joints import HEAD_TOP, SCORED, UPPER_NECK

SAME_SIZE = 0.005
"""The share by which a head size may differ and count as the same."""
_HEAD_PER_SEGMENT = 0.75  # MPII computed the neck and the head top from the box, so that this always holds.
_PROBED_PEOPLE, _MANY = 300, 10
_ORIGINS = (0, -1, 1)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each array has a row for each of our people. Those whom the reference lacks have no differences."""

    reference_size: int
    source: Ints
    """Their row in the reference, or -1."""
    changed: Bools
    """(N, 16). Hashes tell only the part, so all its joints are marked. A placeholder is no change."""
    hidden: Bools
    """They differ only by lacking occluded joints."""
    resized: Bools
    """Their head size differs, apart from `head_factor`."""
    head_factor: float
    offset: int
    """The pixels by which all our coordinates are greater."""
    whole_pixels: bool
    """The reference's fractions are gone."""

    @property
    def shared(self) -> Bools:
        return self.source >= 0

    @property
    def held(self) -> int:
        """How many of the reference's people we have."""
        return len(np.unique(self.source[self.shared]))

    @property
    def in_order(self) -> bool:
        """Apart from strangers and repeats, our people are in the reference's order."""
        first_seen = np.unique(self.source[self.shared], return_index=True)[1]
        return bool((np.diff(first_seen) > 0).all())

    @property
    def intact(self) -> Bools:
        """No joint of theirs has moved, and their head size is that of the others."""
        return np.asarray(self.shared & ~(np.any(self.changed, axis=1) | self.resized))

    def digest(self, gt: Floats) -> str:
        """It names one copy of the reference, with its faults, in whatever container."""
        digest = hashlib.sha256(f"{self.head_factor:.2f} {self.whole_pixels}".encode())
        for part in (limb_hashes(gt).astype("<u8"), self.changed, self.resized):
            digest.update(part.tobytes())
        return digest.hexdigest()[:16]


def placeholders(gt: Floats) -> Bools:
    """Where files put absent joints: at (0, 0), (-1, -1) or (1, 1), or many at a place like (-9, -9)."""
    x, y = gt[..., 0], gt[..., 1]
    diagonal = x == y
    values, counts = np.unique(x[diagonal & (x < 0)], return_counts=True)
    diagonal[diagonal] = np.isin(x[diagonal], [-1, 0, 1, *values[counts >= _MANY]])
    return np.asarray(diagonal)


def head_factors(labels: GroundTruth) -> Floats:
    """Each head size over what MPII's would be, for those who have both ends of the head."""
    with np.errstate(all="ignore"):
        segments = np.hypot(*(labels.gt[:, HEAD_TOP] - labels.gt[:, UPPER_NECK]).T)
        factors: Floats = labels.head_size / (_HEAD_PER_SEGMENT * segments)
    return factors


def quartiles(factors: Floats) -> list[float]:
    """Of the factors that are known, and NaN if there is none."""
    usable = np.sort(factors[np.isfinite(factors) & (factors > 0)])
    return [float(usable[len(usable) * quarter // 4]) if len(usable) else np.nan for quarter in (1, 2, 3)]


def typical_factor(factors: Floats) -> float:
    _, median, _ = quartiles(factors)
    return median if abs(median - 1) > SAME_SIZE else 1.0


def compare(labels: GroundTruth, reference: Fingerprints) -> Comparison | None:
    """None if they have nobody in common."""
    filled, whole_pixels = placeholders(labels.gt), in_whole_pixels(labels.gt)
    emptied = np.where(filled[..., None], np.nan, labels.gt) if filled.any() else labels.gt
    if (offset := _offset(emptied, reference)) is None:
        return None
    gt, emptied, tolerance = labels.gt - offset, emptied - offset, 0.5 if whole_pixels else ROUNDING
    ours = limb_hashes(emptied)
    source = _in_place(_identify(emptied, ours, reference, tolerance), len(reference))
    if (source < 0).all():
        return None
    shared = source >= 0

    same_limbs = ours == reference.limbs[source]
    same_head = reference.heads_match(emptied, tolerance, source)
    if filled.any():  # The reference too may have a joint in the corner.
        same_limbs |= limb_hashes(gt) == reference.limbs[source]
        same_head |= reference.heads_match(gt, tolerance, source)
    hidden = shared & ~same_limbs & (ours == reference.visible_limbs[source])
    changed = np.zeros((len(gt), 16), dtype=bool)
    changed[:, LIMB_JOINTS] = (shared & ~same_limbs & ~hidden)[:, None]
    changed[:, HEAD_JOINTS] = (shared & ~same_head)[:, None]

    # The sizes may be right though the head's ends are not, so no factor is tried first.
    factors = (1.0, typical_factor(head_factors(labels)[shared]))
    matching = {each: reference.sizes_match(labels.head_size / each, source) for each in factors}
    factor = max(matching, key=lambda each: matching[each][shared].sum())
    return Comparison(
        reference_size=len(reference),
        source=source,
        changed=changed,
        hidden=hidden,
        resized=shared & ~matching[factor],
        head_factor=factor,
        offset=offset,
        whole_pixels=whole_pixels,
    )


def compare_exactly(labels: GroundTruth, other: GroundTruth) -> Comparison | None:
    """With both at hand, each joint is compared. Files of one length pair by row if hashes pair nobody."""
    hashed = compare(labels, fingerprints_of(other.gt, other.head_size, other.occluded))
    if hashed is None and len(labels.gt) != len(other.gt):
        return None
    source, offset = (hashed.source, hashed.offset) if hashed else (np.arange(len(other.gt)), 0)
    shared, theirs, scored = source >= 0, other.gt[source], np.isin(np.arange(16), SCORED)
    whole_pixels = in_whole_pixels(labels.gt) and not in_whole_pixels(other.gt)
    ours_present, theirs_present = is_present(labels.gt), is_present(theirs)
    with np.errstate(all="ignore"):
        moved = (np.abs(labels.gt - offset - theirs) > (1 if whole_pixels else ROUNDING)).any(axis=2)
        ratios = labels.head_size / other.head_size[source]
    differs = shared[:, None] & scored & (moved | (ours_present != theirs_present))
    filled = differs & placeholders(labels.gt) & ~theirs_present
    hidden = differs & ~ours_present & other.occluded[source]
    factor = typical_factor(ratios[shared])
    same_size = np.isclose(labels.head_size / factor, other.head_size[source], SAME_SIZE, 0, equal_nan=True)
    return Comparison(
        reference_size=len(other.gt),
        source=source,
        changed=differs & ~filled & ~hidden,
        hidden=np.any(hidden, axis=1),
        resized=shared & ~same_size,
        head_factor=factor,
        offset=offset,
        whole_pixels=whole_pixels,
    )


def _offset(gt: Floats, reference: Fingerprints) -> int | None:
    """A few people mostly tell. Otherwise all limbs are looked up, since one may hide among thousands."""
    some, counts = gt[:: len(gt) // _PROBED_PEOPLE + 1], {}
    for offset in _ORIGINS:
        if (reference.by_limbs(limb_hashes(some - offset)) >= 0).mean() > 0.5:
            return offset
        found = reference.by_limbs(limb_hashes(gt - offset)), reference.by_head(some - offset, ROUNDING)
        counts[offset] = sum(int((rows >= 0).sum()) for rows in found)
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def _identify(gt: Floats, hashes: Hashes, reference: Fingerprints, tolerance: float) -> Ints:
    """A person is known by their limbs, or else by their head.

    Among thousands, two heads coincide now and then. So a head counts only where most people are known,
    and only for somebody whom no limbs have claimed.
    """
    source = reference.by_limbs(hashes)
    by_head, others = source.copy(), source < 0
    by_head[others] = reference.by_head(gt[others], tolerance)
    by_head[others & np.isin(by_head, source)] = -1
    return by_head if (by_head >= 0).sum() > min(len(gt), len(reference)) / 2 else source


def _in_place(source: Ints, reference_size: int) -> Ints:
    """Where most people stand in the reference's own rows, strangers and copies are changed people."""
    rows = np.arange(len(source))
    if len(source) == reference_size and (source == rows).mean() > 0.5:
        return np.where((source < 0) | (source[source] == source), rows, source)
    return source

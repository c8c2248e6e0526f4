"""The checks of an audit. What is odd in MPII's own labels is a note, and any other fault is a finding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from conformance.scoring.audit.comparison import (
    SAME_SIZE,
    Comparison,
    compare_exactly,
    head_factors,
    placeholders,
    quartiles,
)
from conformance.scoring.audit.fingerprints import (
    checksum,
    fingerprints_of,
    head_hashes,
    image_hashes,
    limb_hashes,
)
from conformance.scoring.audit.known import KnownSet, members, nearest_set, validation_set
from conformance.scoring.breakdowns import limb_lengths
from mpii_ref.arrays import Bools, Ints, is_present
from mpii_ref.errors import Problem, counted
from mpii_ref.io import GroundTruth, in_whole_pixels, take_people
from mpii_ref.joints import HEAD_TOP, SCORED

_IS_SCORED = np.isin(np.arange(16), SCORED)
# The greatest plausible length of each limb, in head sizes.
_LONGEST = {
    **dict.fromkeys([(10, 11), (11, 12), (13, 14), (14, 15), (8, 9)], 4),
    **dict.fromkeys([(0, 1), (1, 2), (3, 4), (4, 5), (2, 3), (12, 13)], 6),
    **dict.fromkeys([(2, 12), (3, 13), (8, 12), (8, 13)], 8),
}
_LIMB_ENDS = np.array([np.isin(np.arange(16), limb) for limb in _LONGEST])  # (limbs, 16)
_STRETCHED = 0.7  # From this share of that length, a zero at the limb's end is taken for damage.
_CHAINS = np.array([(0, 1, 2), (1, 2, 12), (5, 4, 3), (4, 3, 13), (10, 11, 12), (15, 14, 13)]).T
_FAR = 1e5  # Pixels.
_USUAL_ODDITIES = 0.005  # MPII's own labels have fewer, as a share of their people.
_USUAL_GAPS = 0.08
_STATED_BY = {
    "damaged-ground-truth": ["damaged-joints"],
    "truncated-ground-truth": ["whole-pixels"],
    "rounded-ground-truth": ["whole-pixels"],
    "borrowed-joints": ["changed-joints", "implausible-limbs"],
}
_ENOUGH_PEOPLE = 20
_SAME_SUM = 0.02  # Pixels. It allows for single precision, and for the six decimals of valid.json's scales.
_ODD_HEAD = 4  # By this factor no head of MPII's differs from the usual proportion.
_MOST_PEOPLE = 8000  # Whom `mpii score` audits: all of the test set, and no more than it can afford.
_OCCLUDED_COUNT = "The toolkit scores occluded joints too (C4), and leaving them out raises every score."
_ONE_PROPORTION = 1e-3
_OTHER_HEADS = 0.15  # By this share the heads of other data sets may differ from MPII's proportions.


@dataclass(frozen=True, eq=False)
class Finding:
    code: str
    summary: str
    advice: str = ""
    rows: Ints = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    joints: Bools | None = None
    """(N, 16), where it is known which joints are meant."""
    is_note: bool = False


@dataclass(frozen=True, eq=False)
class Audit:
    labels: GroundTruth
    known: KnownSet | None
    """The nearest known set."""
    comparison: Comparison | None
    """With that set."""
    copy: str | None
    """The public files that hold these very labels."""
    findings: list[Finding]
    notes: list[Finding]

    @property
    def shared(self) -> int:
        """The people whom the known set has too."""
        return int(self.comparison.shared.sum()) if self.comparison else 0

    @property
    def exact(self) -> bool:
        if not self.known or not self.is_original:
            return False
        unchanged = abs(checksum(self.labels.gt, self.labels.head_size) - self.known.checksum) <= _SAME_SUM
        return unchanged and all(each.code != "rounded-ground-truth" for each in self.notes)

    @property
    def is_original(self) -> bool:
        """They are the known set's own labels, at most rounded."""
        return self.known is not None and self.copy == next(iter(self.known.copies.values()))

    @property
    def name(self) -> str | None:
        """For a signature: `val-exact`, or a faulty public copy such as `val-gt_valid.mat`."""
        copy = ("exact" if self.exact else None) if self.is_original else self.copy
        return f"{self.known.id.replace('validation', 'val')}-{copy}" if self.known and copy else None


def audit(
    labels: GroundTruth,
    against: GroundTruth | None = None,
    against_name: str = "",
    noticed: Sequence[Problem] = (),
    training: bool = False,
) -> Audit:
    """`noticed` is what the reader said about the file. Only borrowed joints are a fault of the labels.

    For `training` labels, `against` is the validation set that they must keep clear of.
    """
    known, original = nearest_set(labels) or (None, None)
    comparison, name = original, known.title if known else ""
    entries = [
        Finding(each.code, each.message.removesuffix("."), is_note=each.code != "borrowed-joints")
        for each in noticed
    ]
    if training:
        entries += _leaks(labels, against, against_name)
    elif against is not None:
        comparison, name = compare_exactly(labels, against), against_name
        if comparison is None:
            entries.append(Finding("other-people", f"none of its people is in {name}"))
    entries += _Checks(labels, original, comparison, name).all()
    if comparison and not training:
        entries += _selection(comparison, name)
    copy = known.copies.get(original.digest(labels.gt)) if known and original else None
    findings = [each for each in entries if not each.is_note]
    return Audit(labels, known, original, copy, findings, [each for each in entries if each.is_note])


def _leaks(labels: GroundTruth, against: GroundTruth | None, name: str) -> Iterator[Finding]:
    if against is None:
        known = validation_set()
        name, people, images = known.title, known.people, set(known.images.split())
    else:
        people = fingerprints_of(against.gt, against.head_size, against.occluded)
        images = set(image_hashes(against.image_names)) - {""}
    leaked, ours = members(labels, people), image_hashes(labels.image_names)
    advice = "A score on that set is then no test of the model. Leave them out of training."
    yield from _of_people("validation-in-training", leaked, f"a place in {name} too", advice)
    beside = np.array([image in images for image in ours]) & ~leaked
    says, advice = f"an image that {name} has too", "They are other people, but the model sees those images."
    yield from _of_people("shared-images", beside, says, advice, is_note=True)
    if not (images and all(ours)):
        yield Finding("unknown-images", "images without a name could not be compared", is_note=True)


def _selection(comparison: Comparison, name: str) -> Iterator[Finding]:
    """Only for labels that seem to be meant as the whole reference."""
    held, size = comparison.held, comparison.reference_size
    if held < 0.9 * max(size, len(comparison.source)):
        return
    if held < size:
        says = f"it lacks {size - held:,} of the {size:,} people of {name}"
        yield Finding("missing-people", says, "Its scores cannot be compared with those on the whole set.")
    yield from _of_people("other-people", ~comparison.shared, f"no counterpart in {name}")
    if not comparison.in_order:
        advice = "Predictions that are paired by row, and were made for that order, do not fit."
        yield Finding("other-order", f"the people are in another order than in {name}", advice)


def name_and_warnings(labels: GroundTruth, given: Sequence[Problem]) -> tuple[str | None, list[Problem]]:
    """A known set's name, and in one line the findings that no `given` warning states."""
    if len(set(limb_hashes(labels.gt[:500]).tolist())) < _ENOUGH_PEOPLE:  # Toy labels are not judged.
        return None, []
    # Which people are scored, and in what order, is for the predictions to match.
    passed_over = {"other-order", "missing-people"}
    passed_over.update(*(_STATED_BY.get(each.code, ()) for each in given))
    where = f"of its first {_MOST_PEOPLE:,} people, " if len(labels.gt) > _MOST_PEOPLE else ""
    audited = audit(take_people(labels, slice(_MOST_PEOPLE)))
    found = "; ".join(each.summary for each in audited.findings if each.code not in passed_over)
    warning = Problem("suspect-ground-truth", f"{where}{found}. For the details, run mpii audit.")
    return audited.name, [warning] if found else []


class _Checks:
    """`original` compares the labels with MPII's own, and `comparison` with the reference called `name`."""

    def __init__(
        self, labels: GroundTruth, original: Comparison | None, comparison: Comparison | None, name: str
    ) -> None:
        self._labels, self._original, self._comparison, self._name = labels, original, comparison, name
        self._present = is_present(labels.gt) & _IS_SCORED
        self._annotated = np.any(self._present, axis=1)
        self._degenerate = self._annotated & ~((labels.head_size > 1) & (labels.head_size < _FAR))

        self._factors, are_enough = head_factors(labels), self._annotated.sum() >= _ENOUGH_PEOPLE
        low, self._median, high = quartiles(self._factors) if are_enough else [np.nan] * 3
        self._one_proportion = high - low < _ONE_PROPORTION * self._median
        self._factor = comparison.head_factor if comparison else self._guessed_factor()

        self._changed = comparison.changed if comparison else np.zeros_like(self._present)
        self._known: Bools = original.shared if original else np.zeros_like(self._annotated)
        self._as_made: Bools = original.intact if original else np.zeros_like(self._annotated)

        x, y = labels.gt[..., 0], labels.gt[..., 1]
        self._zeroed = self._present & ((x == 0) | (y == 0))
        self._filled = self._present & placeholders(labels.gt) & ~self._changed
        lengths = limb_lengths(labels.gt, labels.head_size / self._factor, list(_LONGEST))
        excess = np.where(self._degenerate[:, None], 0, lengths / list(_LONGEST.values()))
        stretched = ((excess > _STRETCHED) @ _LIMB_ENDS) & ~self._as_made[:, None]
        out_of_range = self._present & ~((np.abs(x) < _FAR) & (np.abs(y) < _FAR))
        self._damaged = out_of_range | (self._zeroed & ~self._filled & (self._changed | stretched))
        explained = (self._damaged | self._filled) @ _LIMB_ENDS.T
        self._too_long = ((excess > 1) & ~explained) @ _LIMB_ENDS

    def all(self) -> Iterator[Finding]:
        yield from self._joints()
        if self._is_cut():
            advice = "That moves the scores at small thresholds."
            yield Finding("whole-pixels", "the coordinates are cut to whole pixels", advice)
        yield from self._heads()
        yield from self._oddities()
        if self._comparison:
            yield from self._differences(self._comparison)
        yield from self._gaps()

    def _joints(self) -> Iterator[Finding]:
        yield from _of_joints(
            "damaged-joints",
            self._damaged,
            "a coordinate that was set to zero or is out of all range",
            "Such a joint is nearly always scored as wrong. Restore it from the original labels.",
        )
        yield from _of_joints(
            "absent-marked-annotated",
            self._filled,
            "a placeholder such as (-1, -1) for a position, and yet will be scored",
            "Absent joints seem to be marked as annotated, which lowers every score. Restore the mask.",
        )

    def _heads(self) -> Iterator[Finding]:
        yield from _of_people(
            "degenerate-heads",
            self._degenerate,
            "a head size that is missing, infinite or at most one pixel",
            "Their joints are all wrong, or are not counted (S4).",
        )
        yield from _of_people(
            "degenerate-heads",
            self._odd_heads() & ~self._degenerate,
            "a head size that is out of all proportion to the distance from neck to head top",
            "One of the two is wrong.",
        )
        if self._factor != 1:
            what = f"those of {self._name}" if self._comparison else "what MPII's would be for such heads"
            way = "raises" if self._factor > 1 else "lowers"
            yield Finding(
                "scaled-head-size",
                f"the head sizes are {self._factor:.3g} times {what}",
                f"That {way} every score. MPII's head size is 0.6 times the diagonal of the head box, and "
                "25 times the unpadded scale.",
            )

    def _odd_heads(self) -> Bools:
        """Among strangers, if the labels were made as MPII's were. Others may have foreshortened heads."""
        is_odd = (self._factors > _ODD_HEAD * self._median) | (self._factors < self._median / _ODD_HEAD)
        is_explained = self._known | np.any(self._damaged | self._filled, axis=1)
        return np.asarray(self._one_proportion & is_odd & ~is_explained)

    def _guessed_factor(self) -> float:
        """Labels made as MPII's were have one proportion for all heads, and others only roughly."""
        allowed = SAME_SIZE if self._one_proportion else _OTHER_HEADS
        return self._median if abs(self._median - 1) > allowed else 1.0

    def _is_cut(self) -> bool:
        """The ends of MPII's heads are fractional. Other data sets may well have whole pixels."""
        if self._comparison:
            return self._comparison.whole_pixels
        return abs(self._median - 1) <= SAME_SIZE and in_whole_pixels(self._labels.gt)

    def _oddities(self) -> Iterator[Finding]:
        long = "an implausibly long limb"
        yield from self._oddity("implausible-limbs", self._too_long, long, "A joint or the head size is off.")
        zeroed = self._zeroed & ~self._damaged & ~self._filled
        if not self._is_cut():
            advice = "It may be on the image's edge, or have been set to zero."
            # In MPII a head top lies on the upper edge now and then, so one may be in any part of it.
            usual = int(np.any(zeroed[:, HEAD_TOP] & (self._labels.gt[:, HEAD_TOP, 1] == 0)))
            yield from self._oddity("zero-coordinates", zeroed, "a coordinate of exactly zero", advice, usual)

        hashes = limb_hashes(self._labels.gt) ^ next(head_hashes(self._labels.gt, 0))
        repeated = self._annotated.copy()
        repeated[np.unique(hashes, return_index=True)[1]] = False
        yield from _of_people(
            "duplicates", repeated, "the same joints as an earlier one", "They count more than once."
        )

    def _oddity(self, code: str, joints: Bools, says: str, advice: str, usual: int = 0) -> Iterator[Finding]:
        """It is a note in people who are as MPII has them, and in strangers if it is as rare as in MPII."""
        odd = np.any(joints, axis=1)
        strangers = ~self._known & ~np.any(self._changed, axis=1)
        rare = strangers & bool((odd & strangers).sum() <= max(_USUAL_ODDITIES * strangers.sum(), usual))
        for people, why, is_note in (
            (~self._as_made & ~rare, advice, False),
            (self._as_made, "MPII's own labels have that.", True),
            (rare, f"{advice} MPII's own labels have about as many.", True),
        ):
            yield from _of_people(code, odd & people, says, why, is_note, joints)

    def _gaps(self) -> Iterator[Finding]:
        """The edge of an image seldom cuts out the middle of a limb, and something in front often does."""
        one, middle, other = (self._present[:, joints] for joints in _CHAINS)
        strangers = self._annotated & ~self._comparison.shared if self._comparison else self._annotated
        gaps = np.any(one & ~middle & other, axis=1) & strangers
        count = strangers.sum()  # Among a few people, the share may be high by chance.
        are_many = count >= _ENOUGH_PEOPLE and gaps.sum() > _USUAL_GAPS * count + np.sqrt(count)
        if are_many and not self._labels.occluded.any():
            says = "an absent joint between two annotated ones, as if occluded joints were marked absent"
            yield from _of_people("occluded-marked-absent", gaps, says, _OCCLUDED_COUNT)

    def _differences(self, comparison: Comparison) -> Iterator[Finding]:
        says = "occluded joints marked as absent"
        yield from _of_people("occluded-marked-absent", comparison.hidden, says, _OCCLUDED_COUNT)
        exact = comparison is not self._original
        joints = self._changed & ~self._damaged
        changed = np.any(joints, axis=1) & (exact | ~np.any(self._damaged, axis=1))
        says = f"other joints than in {self._name}"
        yield from _of_people("changed-joints", changed, says, joints=joints if exact else None)
        resized = comparison.resized & ~self._degenerate
        yield from _of_people("changed-head-sizes", resized, f"another head size than in {self._name}")
        if comparison.offset:
            way = "greater" if comparison.offset > 0 else "smaller"
            advice = "MPII's first pixel is 1. Predictions need the same origin as the labels."
            yield Finding("other-origin", f"all coordinates are one pixel {way} than in {self._name}", advice)


def _of_joints(code: str, joints: Bools, says: str, advice: str) -> Iterator[Finding]:
    if count := int(joints.sum()):
        summary = f"{counted(count, 'joint has', 'joints have')} {says}"
        yield Finding(code, summary, advice, np.flatnonzero(joints.any(axis=1)), joints)


def _of_people(
    code: str, people: Bools, says: str, advice: str = "", is_note: bool = False, joints: Bools | None = None
) -> Iterator[Finding]:
    if len(rows := np.flatnonzero(people)):
        summary = f"{counted(len(rows), 'person has', 'people have')} {says}"
        yield Finding(code, summary, advice, rows, joints, is_note)

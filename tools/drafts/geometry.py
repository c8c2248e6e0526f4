"""Head size, distance and threshold (C1, C2, C4, C7): the same figures in both tasks."""

from collections.abc import Iterator

from conformance.cases.case import Draft, Tier
from conformance.cases.figures import ALL, EXACT, HIT, INF, NAN, Figure, figure
from tools.drafts.scenes import draft, each_alone, people

_Row = tuple[Tier, str, str, str, Figure]
_HAIR = 2.0**-26  # Far above float64's last bit at these coordinates, and far below float32's.


def drafts() -> Iterator[Draft]:
    for tier, id_, rules, why, subject in (*_thresholds(), *_heads(), *_coordinates(), *_last_bits()):
        # A degenerate figure gets company, so that every joint still has somebody to count.
        company = [figure(miss=[1, 14])] if tier == "edge" and id_.startswith("head/") else []
        yield draft(tier, id_, rules, why, people(subject, *company))
        # In AP, half a NaN could stand for an absent point or for a present one (M2). Only a file can say.
        if not id_.startswith("coordinates/nan-"):
            yield draft(tier, id_, rules, why, each_alone(subject))


def _fan(first: float, step: float, head: tuple[float, ...] = (0, 0, 30, 40)) -> Figure:
    """Errors that grow from joint to joint, so that the count tells the radius."""
    return figure({joint: (first + step * joint, 0.25) for joint in ALL}, head=head)


def _thresholds() -> Iterator[_Row]:
    for id_, why, errors in (
        ("exactly-half", "An error of exactly half a head size is correct.", {10: (15, 0)}),
        (
            "exactly-half-all-ways",
            "Exactly half a head size is correct to the left, right, up and down.",
            {0: (-15, 0), 5: (15, 0), 9: (0, -15), 15: (0, 15)},
        ),
        (
            "half-of-other-lengths",
            "Half the box's diagonal, and half the head segment: both are wrong, but on the threshold "
            "for an evaluator that divides by that length.",
            {10: (25, 0), 15: (0, 20)},
        ),
        ("pixel-inside", "One pixel inside the threshold is correct.", {10: (14, 0), 15: (-14, 0)}),
        ("pixel-outside", "One pixel outside the threshold is wrong.", {10: (16, 0), 15: (0, -16)}),
        ("barely-outside", "A distance of 0.502 is wrong: it is not rounded.", {10: (15.0625, 0)}),
        (
            "ever-less-outside",
            "Distances from 0.5003 down to 0.500004 are all wrong, so their count tells a rounding.",
            {10: (15 + 2**-7, 0), 11: (15 + 2**-10, 0), 12: (15 + 2**-13, 0)},
        ),
        ("diagonal-inside", "The error is Euclidean: (10, 10) is within 15 px.", {11: (10, 10)}),
        ("diagonal-outside", "The error is Euclidean: (11, 11) is not within 15 px.", {11: (11, -11)}),
    ):
        yield "core", f"threshold/{id_}", "C2", why, figure(errors)
    for id_, why, error in (
        ("hair-inside", "Inside by less than float32 can tell is correct.", 15 - _HAIR),
        ("hair-outside", "Outside by less than float32 can tell is wrong.", 15 + _HAIR),
    ):
        yield "edge", f"threshold/{id_}", "C2", why, figure({10: (error, 0)})
    yield "core", "threshold/all-near", "C2", "Predictions a few pixels off are all correct.", figure()
    yield (
        "core",
        "threshold/all-exact",
        "C2",
        "A distance of 0 is correct at threshold 0.",
        figure(rest=EXACT),
    )
    yield "core", "threshold/all-far", "C2", "Predictions far off are all wrong.", figure(miss=ALL)
    why = "The threshold is inclusive for a larger head too."
    yield "core", "threshold/exactly-half-large", "C1 C2", why, figure({4: (0, 60)}, head=(0, 0, 120, 160))


def _heads() -> Iterator[_Row]:
    why = "Head size is 0.6 times the box diagonal: 30 px here, where the head segment has 40 px."
    yield "core", "head/sc-bias", "C1", why, figure({15: (17, 0.25)})
    for id_, why, subject in (
        ("three-by-four", "Errors from 6 to 36 px show the factor on the diagonal.", _fan(6, 2)),
        ("wide", "In a wide box the diagonal is used, not a side.", _fan(4, 1.5, (-15, 0, 45, 23))),
        ("tall", "In a tall box the diagonal is used, not a side.", _fan(4, 1.5, (5, -30, 26, 40))),
        ("square", "A square box's diagonal is 1.41 sides.", _fan(8, 1, (-5, 0, 36, 41))),
        (
            "small",
            "Head size is not rounded, and no pixel is added to a side.",
            _fan(1, 0.125, (12, 30, 17, 36)),
        ),
        ("fractional", "Box corners are not rounded.", _fan(2, 0.0625, (10.375, 30.375, 15.625, 36.875))),
        ("large", "The radius grows with the head.", _fan(30, 4, (-50, -120, 80, 41))),
        ("corners-swapped", "Corner order does not matter.", _fan(6, 2, (30, 40, 0, 0))),
        ("one-axis-swapped", "A negative width does not matter.", _fan(6, 2, (30, 0, 0, 40))),
    ):
        yield "core", f"head/{id_}", "C1", why, subject
    for id_, why, subject in (
        ("no-width", "A box that is a line still has a diagonal.", _fan(4, 1, (15, 0, 15, 41))),
        ("zero-size-exact", "0/0 is NaN, which is never correct.", figure(rest=EXACT, head=(0, 0, 0, 0))),
        ("zero-size-inexact", "Any error over a zero head size is wrong.", figure(head=(0, 0, 0, 0))),
        (
            "zero-size-mixed",
            "With a zero head size, exact and inexact joints fare differently.",
            figure({0: HIT, 9: HIT, 12: HIT}, rest=EXACT, absent=[4], head=(0, 0, 0, 0)),
        ),
        ("nan", "A NaN head box makes every distance NaN.", figure(absent=[3], head=(NAN,) * 4)),
        ("one-nan", "One NaN corner is as bad as four.", figure(head=(0, 0, NAN, 40))),
        ("infinite", "Every finite error is 0 infinite head sizes.", figure(miss=ALL, head=(0, 0, INF, 40))),
        ("infinite-and-absent", "Inf/Inf is NaN.", figure(absent=[0, 11], head=(0, 0, INF, 40))),
        (
            "tiny",
            "A head far under one pixel is not padded.",
            figure({2: (0.25, 0), 9: (2**-9, 0)}, rest=EXACT, head=(0, 0, 2**-7, 2**-7)),
        ),
    ):
        yield "edge", f"head/{id_}", "C1 C2", why, subject


def _coordinates() -> Iterator[_Row]:
    base = figure(miss=[3])
    for id_, why, subject in (
        ("origin", "(0, 0) is an ordinary place for a joint.", base.placing(10, (0, 0), (2, 1))),
        ("origin-missed", "A joint at (0, 0) can be missed.", base.placing(10, (0, 0), (23, 67))),
        ("zero-x", "x = 0 is ordinary.", base.placing(10, (0, 330), (2, 331))),
        ("zero-y", "y = 0 is ordinary.", base.placing(9, (200, 0), (202, 1))),
        ("one", "A coordinate of 1 is ordinary.", base.placing(10, (1, 330), (3, 331))),
        ("negative-x", "Real annotations go down to -30.", base.placing(10, (-30, 330), (-28, 331))),
        ("negative-y", "A negative y is ordinary.", base.placing(9, (200, -25), (202, -24))),
        ("minus-one", "(-1, -1) is no mark for a missing joint.", base.placing(10, (-1, -1), (1, 2))),
        ("all-negative", "A whole person may lie left of and above the image.", base.moved(-600, -900)),
        ("predicted-origin", "A prediction at (0, 0) is ordinary.", base.placing(10, (2, 3), (0, 0))),
        (
            "predicted-negative",
            "Predictions are not clipped to the image.",
            base.placing(10, (3, 330), (-40, 331)),
        ),
        (
            "absent-near-origin",
            "An absent prediction is not at (0, 0).",
            base.placing(10, (2, 3), (NAN, NAN)),
        ),
        (
            "unannotated-near-origin",
            "An unannotated joint is not at (0, 0).",
            base.placing(10, (NAN, NAN), (2, 3)),
        ),
        (
            "pred-fraction-outside",
            "15.375 px is wrong, but not if rounded or cut.",
            figure({10: (15.375, 0), 11: (15.375, 0.25)}),
        ),
        (
            "pred-fraction-inside",
            "(14.625, 2.625) is correct, but not if rounded.",
            figure({10: (14.625, 2.625)}),
        ),
        ("pred-fraction-left", "(-14.25, -2.25) is correct, but not if cut.", figure({10: (-14.25, -2.25)})),
        (
            "gt-fraction-outside",
            "Ground truth is not rounded or cut.",
            base.placing(10, (116.375, 330), (101, 330)),
        ),
        (
            "gt-fraction-inside",
            "Ground truth is not rounded up.",
            base.placing(10, (116.625, 330.625), (102, 328)),
        ),
        ("gt-fraction-right", "Ground truth is not cut.", base.placing(10, (116.75, 330.75), (131, 333))),
        (
            "no-offset",
            "No pixel is added to or taken from a prediction.",
            figure({0: (14.5, 0.5), 1: (14.5, 0.5), 2: (-14.5, 0.5), 3: (0.5, 14.5), 4: (0.5, -15.5)}),
        ),
    ):
        yield "core", f"coordinates/{id_}", "C4", why, subject
    for id_, why, subject in (
        ("far-away", "float32 cannot hold these coordinates.", _fan(12.25, 0.375).moved(2.0**27, 2.0**27)),
        ("infinite-prediction", "An infinite prediction is wrong.", base.placing(10, pred=(INF, 330))),
        (
            "infinite-truth",
            "Infinite ground truth is annotated, and missed.",
            base.placing(10, gt=(-INF, 330)),
        ),
        ("both-infinite", "Inf - Inf is NaN.", base.placing(10, (INF, 330), (INF, 330))),
        ("nan-x-in-truth", "One NaN coordinate makes a joint unannotated.", base.placing(10, gt=(NAN, 330))),
        ("nan-y-in-truth", "A NaN y counts as much as a NaN x.", base.placing(10, gt=(116, NAN))),
        (
            "nan-y-in-prediction",
            "One NaN coordinate makes a prediction absent.",
            base.placing(10, pred=(116, NAN)),
        ),
    ):
        yield "edge", f"coordinates/{id_}", "C2 C4", why, subject


def _last_bits() -> Iterator[_Row]:
    """Only the reference is held to these."""
    for width, height in ((20, 21), (28, 45), (33, 56), (48, 55), (65, 72), (20, 99)):
        # The errors are 0.3 of the box, and so half a head size in exact arithmetic.
        box = (0, 0, 10 * width, 10 * height)
        subject = figure({10: (3 * width, 3 * height), 15: (0, 3 * (width**2 + height**2) ** 0.5)}, head=box)
        why = "On the threshold in exact arithmetic, so the formula for a length decides."
        yield "core", f"last-bit/pythagorean-{width}-{height}", "C7", why, subject
    subject = figure({10: (1e200, 0), 11: (1e160, 1e160)}, head=(0, 0, 3e201, 4e201))
    yield (
        "edge",
        "last-bit/overflow",
        "C7",
        "Squaring overflows in one task's formula, not in the other's.",
        subject,
    )

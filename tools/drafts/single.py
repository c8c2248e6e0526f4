"""Counting and averaging in the single-person task (S3-S8, C6)."""

from collections.abc import Iterator

import numpy as np

from conformance.cases.case import Draft
from conformance.cases.figures import ALL, EXACT, INF, NAN, figure
from conformance.cases.scene import SingleScene
from mpii_ref.joints import COLUMNS, JOINT_NAMES
from tools.drafts.scenes import but, core, edge, people


def drafts() -> Iterator[Draft]:
    yield from _joints()
    yield from _missing()
    yield from _averages()
    yield from _curve()


def _joints() -> Iterator[Draft]:
    for joint, name in enumerate(JOINT_NAMES):
        effect = "is not scored" if joint in (6, 7) else "lowers its own rate, its column and Total"
        why = f"A wrong {name.replace('_', ' ')} {effect}."
        yield core(f"joints/{name.replace('_', '-')}", "S5 S6 C3 C6", why, people(figure(miss=[joint])))
    heads = people(figure({10: (20, 1)}), figure({11: (20, 1), 12: (24, 1)}, head=(-15, -40, 45, 40)))
    yield core("joints/own-head", "C1 C5", "Each person is measured by their own head.", heads)
    once, again = figure(), figure(miss=[0, 10, 11])
    twins = SingleScene(
        np.array([once.gt] * 2), np.array([once.pred, again.pred]), np.array([once.head_box] * 2)
    )
    yield core("joints/same-person-twice", "C5 S6", "Two rows with the same labels both count.", twins)
    swapped = people(figure(rest=(258, 1)), figure(rest=(-254, 1)))
    yield core(
        "joints/people-swapped", "C5", "Predictions pair with people by position, not by fit.", swapped
    )


def _missing() -> Iterator[Draft]:
    other = figure(miss=[1, 14])
    for id_, rules, why, subject in (
        ("prediction", "S3", "A joint that is not predicted is wrong.", figure(absent=[10])),
        (
            "whole-prediction",
            "S3",
            "A person with no prediction is wrong in every joint.",
            figure(absent=ALL),
        ),
        ("most-of-prediction", "S3", "One predicted joint leaves the others wrong.", figure(absent=but(9))),
        ("annotation", "S4", "An unannotated joint is not counted.", figure(unannotated=[10], miss=[10])),
        (
            "annotation-and-prediction",
            "S3 S4",
            "Unannotated and not predicted is not counted.",
            figure(unannotated=[0], absent=[0]),
        ),
        (
            "legs",
            "S4",
            "A person cut off at the hips counts with the other joints.",
            figure(unannotated=[0, 1, 4, 5], miss=[11]),
        ),
        (
            "whole-annotation",
            "S4",
            "A person with no annotated joint changes nothing.",
            figure(unannotated=ALL),
        ),
        (
            "head-top",
            "C1 S4",
            "Head size does not need the head's joints.",
            figure(unannotated=[9], miss=[2, 3, 4]),
        ),
        (
            "pelvis-and-thorax",
            "S4 S6",
            "Pelvis and thorax need no annotation.",
            figure(unannotated=[6, 7], miss=[0]),
        ),
    ):
        yield core(f"missing/{id_}", rules, why, people(subject, other))
    for id_, why, subject in (
        (
            "never-annotated",
            "A joint type that nobody has is NaN, and so is its column, but not Total.",
            figure(unannotated=[0], miss=[1]),
        ),
        (
            "never-annotated-wrist",
            "A joint type that nobody has does not make UBody NaN.",
            figure(unannotated=[10], miss=[11]),
        ),
        (
            "never-annotated-head-top",
            "Head is NaN if either of its joints is.",
            figure(unannotated=[9], miss=[1]),
        ),
        (
            "never-annotated-column",
            "A column that nobody has does not make Total NaN.",
            figure(unannotated=[0, 5], miss=[1]),
        ),
        ("never-annotated-pelvis", "Nobody needs a pelvis.", figure(unannotated=[6], miss=[1])),
        (
            "no-upper-body",
            "With no arm annotated, UBody is NaN.",
            figure(unannotated=range(10, 16), miss=[1]),
        ),
        ("one-joint", "One counted joint is enough for Total.", figure(unannotated=but(12))),
    ):
        yield core(f"missing/{id_}", "S4 S5 S6 C6", why, people(subject))
    why = "With nothing counted, every result is NaN."
    yield edge("missing/nothing-annotated", "S5 S6 S8", why, people(figure(unannotated=ALL)))
    yield edge("missing/only-a-nan-head", "S4 S6", why, people(figure(head=(NAN,) * 4)))
    why = "Pelvis and thorax alone leave nothing to count."
    yield edge("missing/only-unscored", "S6", why, people(figure(unannotated=but(6, 7))))
    why = "A missing prediction is +Inf, and Inf - Inf is NaN, so the joint is not counted."
    subject = figure(absent=[10]).placing(10, gt=(INF, INF))
    yield edge("missing/infinite-truth", "S3 S4", why, people(subject, other))
    why = "Only the NaN coordinate becomes +Inf, so the other can still miss an infinite one."
    subject = figure().placing(10, (INF, 330), (116, NAN))
    yield edge("missing/infinite-truth-half-predicted", "S3 S4", why, people(subject, other))
    why = "Against -Inf, a missing prediction is infinitely far, and so counted."
    subject = figure(absent=[10]).placing(10, gt=(-INF, 330))
    yield edge("missing/negative-infinite-truth", "S3 S4", why, people(subject, other))


def _averages() -> Iterator[Draft]:
    why = "Total pools joints: a joint type that fewer people have weighs less."
    yield core("average/pooled-total", "S6", why, people(figure(miss=[0]), figure(unannotated=[0])))
    why = "Total pools joints: a person with fewer joints weighs less."
    yield core(
        "average/uneven-people", "S6", why, people(figure(), figure(unannotated=but(8, 9), miss=[8, 9]))
    )
    why = "UBody pools shoulders, elbows and wrists, without the head."
    scene = people(
        figure(miss=[10, 11, 9]), figure(unannotated=[10, 11, 14]), figure(unannotated=[10], miss=[13])
    )
    yield core("average/upper-body", "S6", why, scene)
    for name, (first, second) in COLUMNS.items():
        why = f"{name.title()} is the plain mean of two rates, however many people each has."
        scene = people(
            figure(miss=[first]), figure(unannotated=[first]), figure(unannotated=[first], miss=[second])
        )
        yield core(f"average/{name}", "C6 S5 S6", why, scene)
    why = "Every joint type has a rate of its own, in scored order."
    stairs = people(*(figure(miss=range(step, 16)) for step in range(1, 17)))
    yield core("average/all-different", "S5 C6", why, stairs)
    why = "Results are not rounded: thirds and sevenths keep every digit."
    yield core("average/thirds", "S5 C6", why, people(figure(miss=[0, 9, 13]), figure(miss=[0, 5]), figure()))
    why = "6.25 lies halfway between two decimals, where printf rounds to even."
    yield core("average/halfway", "C6", why, people(figure(miss=[5]), *[figure(miss=[0, 5])] * 7))


def _curve() -> Iterator[Draft]:
    steps = np.arange(64).reshape(4, 16)
    spread = [
        figure({joint: (0.3125 * step + 0.140625, 0) for joint, step in enumerate(row)}) for row in steps
    ]
    yield core("curve/every-step", "S7 S8", "Every step of the curve gains a joint.", people(*spread))
    for id_, why, subject in (
        (
            "around-a-tenth",
            "PCKh@0.1 is the 11th point, not the 12th.",
            figure({0: (2.875, 0), 1: (3.125, 0), 2: (3.125, 0)}, rest=(7, 0)),
        ),
        (
            "first-step",
            "Threshold 0 admits exact joints only.",
            figure({0: EXACT, 1: EXACT, 2: (0.125, 0)}, rest=(7, 0)),
        ),
        ("last-step", "A joint that only 0.5 admits adds half a step to the area.", figure(rest=(14.875, 0))),
        ("exactly-a-quarter", "Every threshold is inclusive.", figure({10: (7.5, 0), 15: (0, -7.5)})),
        ("past-the-end", "The curve ends at 0.5.", figure(rest=(15.125, 0))),
    ):
        yield core(f"curve/{id_}", "S7 S8", why, people(subject))
    for step in (35, 41, 47):
        subject = figure(head=(0, 0, 100, 0)).placing(10, (0, 0), (60 * (step * 0.01), 0))
        why = f"The threshold is {step} * 0.01, which is one bit above {step} / 100."
        yield edge(f"last-bit/step-{step}", "S7", why, people(subject))

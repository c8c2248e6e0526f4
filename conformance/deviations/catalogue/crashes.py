"""Valid inputs on which an evaluator raises, where the toolkit answers (S11 and M11 list its only errors)."""

import numpy as np

from conformance.deviations.record import BOTH, MULTI, SINGLE, crash
from mpii_ref.arrays import is_present
from mpii_ref.joints import SCORED

DEVIATIONS = [
    crash(
        "crash-on-zero-head",
        BOTH,
        "S11",
        "on a zero-size head box",
        "Let the division give Inf or NaN.",
        lambda scored: (scored.head_size == 0).any(),
    ),
    crash(
        "crash-on-empty-joint",
        SINGLE,
        "S11",
        "when nobody has a joint type",
        "Report NaN for that joint.",
        lambda people: (
            not (is_present(people.gt) & ~np.isnan(people.head_size)[:, None])[:, SCORED].any(axis=0).all()
        ),
    ),
    crash(
        "crash-on-nothing-counted",
        SINGLE,
        "S11",
        "when no joint at all is counted",
        "Report NaN.",
        lambda people: not (is_present(people.gt) & ~np.isnan(people.head_size)[:, None])[:, SCORED].any(),
    ),
    crash(
        "crash-on-nothing-annotated",
        SINGLE,
        "S11",
        "when no scored joint is annotated",
        "Report NaN.",
        lambda people: not is_present(people.gt)[:, SCORED].any(),
    ),
    crash(
        "crash-on-missing-prediction",
        SINGLE,
        "S11",
        "on a prediction that is NaN",
        "Count it as wrong.",
        lambda people: np.isnan(people.pred).any(),
    ),
    crash(
        "crash-on-one-person",
        SINGLE,
        "S11",
        "when there is one person only",
        "Do not squeeze away the first axis.",
        lambda people: len(people.gt) == 1,
    ),
    crash(
        "crash-on-one-group",
        MULTI,
        "M11",
        "when there is one group only",
        "Do not squeeze away the first axis.",
        lambda groups: len(groups.people_per_group) == 1,
    ),
    crash(
        "crash-on-empty-group",
        MULTI,
        "M11",
        "on a group with no pose",
        "Skip such a group.",
        lambda groups: (groups.poses_per_group == 0).any(),
    ),
    crash(
        "crash-on-one-point-pose",
        MULTI,
        "M11",
        "on a pose with one point",
        "Do not squeeze a list of one point.",
        lambda groups: (groups.predicted.sum(axis=1) == 1).any(),
    ),
    crash(
        "crash-on-pointless-pose",
        MULTI,
        "M11",
        "on a pose with no points",
        "Treat it as a pose that fits nobody.",
        lambda groups: (groups.predicted.sum(axis=1) == 0).any(),
    ),
    crash(
        "crash-on-one-point-person",
        MULTI,
        "M11",
        "on a person with one annotated point",
        "Do not squeeze a list of one point.",
        lambda groups: (groups.annotated.sum(axis=1) == 1).any(),
    ),
    crash(
        "crash-on-pointless-person",
        MULTI,
        "M11",
        "on a person with no annotated points",
        "Treat them as a person who fits nobody.",
        lambda groups: (groups.annotated.sum(axis=1) == 0).any(),
    ),
]

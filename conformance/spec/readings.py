"""Readings that quirks compare with, but that are not in the catalogue, since no check should name them."""

import numpy as np

from conformance.deviations import BOTH, MULTI, SINGLE, Deviation, Run
from mpii_ref import pcpm
from mpii_ref.arrays import Floats, is_present
from mpii_ref.geometry import SC_BIAS
from mpii_ref.inputs import Groups, People
from mpii_ref.official import pair_single, paired_groups, paired_people, scored_groups


def _by_hypot(run: Run) -> Floats:
    size: Floats = SC_BIAS * np.hypot(*(run.head_box[:, 2:] - run.head_box[:, :2]).T)
    return size


def _nan_points_wrong(distance: Floats, run: Run) -> Floats:
    truth = run.tables.truth
    rows = pair_single(truth, run.tables.release, run.tables.submission).truth_rows
    return np.where(truth.present[rows] & ~is_present(run.gt), np.inf, distance)


def _people_regardless(run: Run) -> People:
    truth, submission = run.tables.truth, run.tables.submission
    return paired_people(truth, submission, pair_single(truth, run.tables.release, submission))


def _groups_regardless(run: Run) -> Groups:
    truth, groups = run.tables.truth, run.tables.groups or []
    return paired_groups(truth, scored_groups(truth, run.tables.release, groups), run.tables.submission)


NAN_IS_MISSED = Deviation(
    "nan-is-missed",
    SINGLE,
    "S4",
    "An annotated point with NaN coordinates is a miss, as in AP.",
    "",
    Run.distance,
    then=_nan_points_wrong,
)
PCPM = Deviation(
    "pcpm", SINGLE, "C2", "Total is PCPm.", "", Run.total, instead=lambda run: pcpm(run.gt, run.pred).total
)
HYPOT = Deviation(
    "hypot",
    BOTH,
    "C7",
    "The head box's diagonal is taken with `hypot`.",
    "",
    Run.head_size,
    instead=_by_hypot,
)
HUNDREDTHS = Deviation(
    "hundredths",
    SINGLE,
    "S7",
    "The thresholds are `k / 100`.",
    "",
    Run.grid,
    instead=lambda run: np.arange(51) / 100,
)
_REGARDLESS = "The input is scored by its plain meaning, as `mpii score` does with a warning."
LENIENT_SINGLE = Deviation("lenient", SINGLE, "S11", _REGARDLESS, "", Run.scored, instead=_people_regardless)
LENIENT_MULTI = Deviation("lenient", MULTI, "M11", _REGARDLESS, "", Run.scored, instead=_groups_regardless)

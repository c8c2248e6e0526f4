"""Readings that quirks compare with, but that are not in the catalogue, since no check should name them."""

from functools import partial

import numpy as np

from conformance.deviations import Deviation, Run
from mpii_ref import pcpm
from mpii_ref.arrays import Floats, is_present
from mpii_ref.geometry import SC_BIAS
from mpii_ref.inputs import Groups, People
from mpii_ref.official import pair_single, paired_groups, paired_people, scored_groups
from mpii_ref.single import distances


def _by_hypot(run: Run) -> Floats:
    return np.asarray(SC_BIAS * np.hypot(*(run.head_box[:, 2:] - run.head_box[:, :2]).T))


def _nan_points_wrong(run: Run) -> Floats:
    truth = run.tables.truth
    rows = pair_single(truth, run.tables.release, run.tables.submission).truth_rows
    distance = distances(run.gt, run.pred, run.head_size)
    return np.where(truth.present[rows] & ~is_present(run.gt), np.inf, distance)


def _people_regardless(run: Run) -> People:
    truth, submission = run.tables.truth, run.tables.submission
    return paired_people(truth, submission, pair_single(truth, run.tables.release, submission))


def _groups_regardless(run: Run) -> Groups:
    truth, groups = run.tables.truth, run.tables.groups or []
    return paired_groups(truth, scored_groups(truth, run.tables.release, groups), run.tables.submission)


_reading = partial(Deviation, "", fix="")

NAN_IS_MISSED = _reading(
    "An annotated point with NaN coordinates is a miss, as in AP.",
    stage=Run.distance,
    instead=_nan_points_wrong,
)
PCPM = _reading("Total is PCPm.", stage=Run.total, instead=lambda run: pcpm(run.gt, run.pred).total)
HYPOT = _reading("The head box's diagonal is taken with `hypot`.", stage=Run.head_size, instead=_by_hypot)
HUNDREDTHS = _reading("The thresholds are `k / 100`.", stage=Run.grid, instead=lambda _: np.arange(51) / 100)
_REGARDLESS = "The input is scored by its plain meaning, as `mpii score` does with a warning."
LENIENT_SINGLE = _reading(_REGARDLESS, stage=Run.scored, instead=_people_regardless)
LENIENT_MULTI = _reading(_REGARDLESS, stage=Run.scored, instead=_groups_regardless)

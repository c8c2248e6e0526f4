"""The inputs on which the toolkit raises (S11, M11), told from the flags of the scored rectangles."""

import numpy as np

from mpii_ref.arrays import Ints
from mpii_ref.errors import Problem
from mpii_ref.joints import SCORED
from mpii_ref.multi import pair_up
from mpii_ref.official.annolist import Annolist, Flag
from mpii_ref.official.pairing import Members, Pairing, positioned_rows

# What is wrong, what to do, and whether the meaning is plain.
_WORDING = {
    Flag.NO_ANNOPOINTS_FIELD: ("has no annopoints field", "Add the field", True),
    Flag.EMPTY_ANNOPOINTS: ("has an empty annopoints", "Give it a point list, or remove it", True),
    Flag.NO_POINT_FIELD: ("has annopoints without a point field", "Add the field", False),
    Flag.NO_ID_FIELD: ("has points without an id field", "Give each point its MPII id, 0-15", False),
    Flag.EMPTY_COORDINATES: ("has a point without x and y", "Leave such points out", False),
    Flag.INTEGER_COORDINATES: ("has coordinates of integer class", "Save them as double", True),
    Flag.NO_SCORE: ("has a point with no score", "Give each point a score", False),
    Flag.NO_HEAD_FIELD: ("lacks a head-box field", "Use ground truth that has x1, y1, x2 and y2", False),
    Flag.EMPTY_HEAD_CORNER: ("has a head box with one empty corner", "Fill it in", False),
    Flag.INTEGER_HEAD_BOX: ("has a head box of integer class", "Save it as double", True),
}
_HEAD = Flag.NO_HEAD_FIELD | Flag.EMPTY_HEAD_CORNER | Flag.INTEGER_HEAD_BOX
_TRUTH, _PREDICTIONS = "ground truth", "predictions"


def single_toolkit_errors(truth: Annolist, submission: Annolist, pairing: Pairing) -> list[Problem]:
    problems = []
    for side, annolist, rows, entries, head in (
        (_TRUTH, truth, pairing.truth_rows, pairing.images, _HEAD),
        (_PREDICTIONS, submission, pairing.pred_rows, np.arange(len(submission)), Flag(0)),
    ):
        # Here the toolkit reads pelvis and thorax too.
        flags = annolist.flags[rows]
        flags &= int(Flag.NO_ID_FIELD | head)
        flags |= np.bitwise_or.reduce(annolist.point_flags, axis=1)[rows] & int(Flag.EMPTY_COORDINATES)
        problems += _problems("S11", side, annolist, rows, flags)
        positioned = annolist.entry_of_rect[positioned_rows(annolist, entries)]
        if len(nameless := positioned[~annolist.has_name[positioned]]):
            message = f"in the {side}, entry {nameless[0] + 1:,} has rectangles but no image.name. Add it."
            problems.append(_raises("S11", message, plain=True, of_truth=side == _TRUTH))
    return problems


def multi_toolkit_errors(truth: Annolist, members: Members, submission: Annolist) -> list[Problem]:
    """For a submission with one entry for each group."""
    pairs = pair_up(members.per_group, submission.rects_per_entry)
    people, poses = members.rows[pairs.person], pairs.pose
    # Coordinates are read only where a pose and a person of its group both have the joint.
    compared = (truth.present[people] & submission.present[poses])[:, SCORED]
    of_people = truth.point_flags[people][:, SCORED] * compared
    of_poses = submission.point_flags[poses][:, SCORED] * compared
    # Two points without coordinates are no error, if the fields exist: they are at distance 0.
    has_fields = (truth.flags[people] | submission.flags[poses]) & Flag.NO_COORDINATE_FIELD == 0
    both_empty = (of_people & of_poses & Flag.EMPTY_COORDINATES) * has_fields[:, None]
    of_people, of_poses = of_people ^ both_empty, of_poses ^ both_empty

    problems = []
    for side, annolist, rows, of_points, of_rect in (
        (_TRUTH, truth, people, of_people, _HEAD),
        (_PREDICTIONS, submission, poses, of_poses, Flag.EMPTY_ANNOPOINTS | Flag.NO_SCORE),
    ):
        flags = np.bitwise_or.reduce(of_points, axis=1) & (Flag.EMPTY_COORDINATES | Flag.INTEGER_COORDINATES)
        fatal = of_rect | Flag.NO_ANNOPOINTS_FIELD | Flag.NO_POINT_FIELD | Flag.NO_ID_FIELD
        problems += _problems("M11", side, annolist, rows, flags | annolist.flags[rows] & fatal)
    if len(stray := np.flatnonzero(submission.stray_annorect)):
        message = (
            f"in the predictions, the annorect of entry {stray[0] + 1:,} is not a struct. Make it one, or []."
        )
        problems.append(_raises("M11", message, plain=False))
    lone = Flag.EMPTY_X | Flag.EMPTY_Y
    if ((of_people & lone > 0) & (of_poses & lone > 0)).any():
        # The toolkit measures along one axis here, which the reference does not reproduce.
        message = "a joint has only one coordinate in both the ground truth and a pose. Give it x and y."
        problems.append(_raises("S10", message, plain=False))
    return problems


def _raises(rule: str, message: str, plain: bool, of_truth: bool = False) -> Problem:
    return Problem("toolkit-would-fail", message, rule, fatal=not plain, of_truth=of_truth)


def _problems(rule: str, side: str, annolist: Annolist, rows: Ints, flags: Ints) -> list[Problem]:
    problems = []
    for flag, (what, remedy, plain) in _WORDING.items():
        flagged = np.unique(rows[flags & flag > 0])
        if len(flagged):
            entry = annolist.entry_of_rect[flagged[0]]
            where = f"rectangle {flagged[0] - annolist.first_rect[entry] + 1} of entry {entry + 1:,}"
            others = f", as do {len(flagged) - 1:,} more" if len(flagged) > 1 else ""
            message = f"in the {side}, {where} {what}{others}. {remedy}."
            problems.append(_raises(rule, message, plain, of_truth=side == _TRUTH))
    return problems

"""The inputs on which the toolkit raises (S11, M11), told from the flags of the scored rectangles."""

import numpy as np

from mpii_ref.arrays import Ints
from mpii_ref.errors import Problem
from mpii_ref.joints import SCORED
from mpii_ref.multi import pair_up
from mpii_ref.official.annolist import Annolist, Flag, annolist_of
from mpii_ref.official.pairing import Members, Pairing, entries_as_groups, positioned_rows

# What is wrong, what to do, and whether the meaning is unclear.
_WORDING = {
    Flag.NO_ANNOPOINTS_FIELD: ("has no annopoints field", "Add the field", False),
    Flag.EMPTY_ANNOPOINTS: ("has an empty annopoints", "Give it a point list, or remove it", False),
    Flag.NO_POINT_FIELD: ("has annopoints without a point field", "Add the field", True),
    Flag.NO_ID_FIELD: ("has points without an id field", "Give each point its MPII id, 0-15", True),
    Flag.EMPTY_COORDINATES: ("has a point without x and y", "Leave such points out", True),
    Flag.INTEGER_COORDINATES: ("has coordinates of integer class", "Save them as double", False),
    Flag.NO_SCORE: ("has a point with no score", "Give each point a score", True),
    Flag.NO_HEAD_FIELD: ("lacks a head-box field", "Use ground truth that has x1, y1, x2 and y2", True),
    Flag.EMPTY_HEAD_CORNER: ("has a head box with one empty corner", "Fill it in", True),
    Flag.INTEGER_HEAD_BOX: ("has a head box of integer class", "Save it as double", False),
}
_HEAD = Flag.NO_HEAD_FIELD | Flag.EMPTY_HEAD_CORNER | Flag.INTEGER_HEAD_BOX
_NO_FIELD = Flag.NO_ANNOPOINTS_FIELD | Flag.NO_POINT_FIELD | Flag.NO_ID_FIELD
_LONE = int(Flag.EMPTY_X | Flag.EMPTY_Y)
_UNMEASURABLE = int(Flag.EMPTY_COORDINATES | Flag.INTEGER_COORDINATES)
_TRUTH, _PREDICTIONS = "ground truth", "predictions"
_FAILS = "toolkit-would-fail"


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
            problems.append(Problem(_FAILS, message, "S11", of_truth=side == _TRUTH))
    return problems


def multi_toolkit_errors(truth: Annolist, members: Members, submission: Annolist) -> list[Problem]:
    """For a submission with one entry for each group."""
    of_people, of_poses = (np.zeros(len(each.flags), dtype=np.intp) for each in (truth, submission))
    one_axis = False
    for poses, places in pair_up(members.per_group, submission.rects_per_entry).in_blocks():
        people = members.rows[places]
        ours, theirs = _compared_flags(truth, people, submission, poses)
        one_axis |= bool(((ours & _LONE > 0) & (theirs & _LONE > 0)).any())
        for found, annolist, rows, of_points, of_rect in (
            (of_people, truth, people, ours, _HEAD),
            (of_poses, submission, poses, theirs, Flag.EMPTY_ANNOPOINTS | Flag.NO_SCORE),
        ):
            flags = np.bitwise_or.reduce(of_points, axis=1) & _UNMEASURABLE
            flags = flags | annolist.flags[rows] & int(of_rect | _NO_FIELD)
            np.bitwise_or.at(found, rows[flags > 0], flags[flags > 0])

    problems = []
    for side, annolist, found in ((_TRUTH, truth, of_people), (_PREDICTIONS, submission, of_poses)):
        problems += _problems("M11", side, annolist, np.flatnonzero(found), found[found > 0])
    if len(stray := np.flatnonzero(submission.stray_annorect)):
        message = (
            f"in the predictions, the annorect of entry {stray[0] + 1:,} is not a struct. Make it one, or []."
        )
        problems.append(Problem(_FAILS, message, "M11", fatal=True))
    if one_axis:
        # The toolkit measures along one axis here, which the reference does not reproduce.
        message = "a joint has only one coordinate in both the ground truth and a pose. Give it x and y."
        problems.append(Problem(_FAILS, message, "S10", fatal=True))
    return problems


def errors_for_anybody(submission: Annolist) -> list[Problem]:
    """The toolkit reads only the joints that somebody has annotated, and without labels that may be any."""
    anybody = annolist_of(np.zeros((len(submission), 16, 2)))
    return multi_toolkit_errors(anybody, entries_as_groups(anybody), submission)


def _compared_flags(truth: Annolist, people: Ints, submission: Annolist, poses: Ints) -> tuple[Ints, Ints]:
    """For each pair of a person and a pose, the flags of the points that the toolkit reads."""
    # Coordinates are read only where both have the joint.
    compared = (truth.present[people] & submission.present[poses])[:, SCORED]
    of_people = truth.point_flags[people][:, SCORED] * compared
    of_poses = submission.point_flags[poses][:, SCORED] * compared
    # Two points without coordinates are no error, if the fields exist: they are at distance 0.
    has_fields = (truth.flags[people] | submission.flags[poses]) & Flag.NO_COORDINATE_FIELD == 0
    both_empty = (of_people & of_poses & Flag.EMPTY_COORDINATES) * has_fields[:, None]
    return of_people ^ both_empty, of_poses ^ both_empty


def _problems(rule: str, side: str, annolist: Annolist, rows: Ints, flags: Ints) -> list[Problem]:
    problems = []
    for flag, (what, remedy, fatal) in _WORDING.items():
        flagged = np.unique(rows[flags & flag > 0])
        if len(flagged):
            entry = annolist.entry_of_rect[flagged[0]]
            where = f"rectangle {flagged[0] - annolist.first_rect[entry] + 1} of entry {entry + 1:,}"
            others = f", as do {len(flagged) - 1:,} more" if len(flagged) > 1 else ""
            message = f"in the {side}, {where} {what}{others}. {remedy}."
            problems.append(Problem(_FAILS, message, rule, fatal, of_truth=side == _TRUTH))
    return problems

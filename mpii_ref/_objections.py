"""The inputs on which the toolkit raises (S11, M11), told from the flaws of the scored rectangles."""

from dataclasses import dataclass

import numpy as np

from mpii_ref._annolist import Annolist, Flaw
from mpii_ref._ap import pair_up
from mpii_ref._arrays import Ints
from mpii_ref._joints import SCORED
from mpii_ref._pairing import Members, Pairing, positioned_rows


@dataclass(frozen=True)
class Objection:
    """A reason for which the toolkit would raise."""

    rule: str
    message: str
    plain: bool
    """The meaning is plain all the same, so the reference's result can be trusted."""
    of_truth: bool = False


# What is wrong, what to do, and whether the meaning is plain.
_WORDING = {
    Flaw.NO_ANNOPOINTS_FIELD: ("has no annopoints field", "Add the field", True),
    Flaw.EMPTY_ANNOPOINTS: ("has an empty annopoints", "Give it a point list, or remove it", True),
    Flaw.NO_POINT_FIELD: ("has annopoints without a point field", "Add the field", False),
    Flaw.NO_ID_FIELD: ("has points without an id field", "Give each point its MPII id, 0-15", False),
    Flaw.EMPTY_COORDINATES: ("has a point without x and y", "Leave such points out", False),
    Flaw.INTEGER_COORDINATES: ("has coordinates of integer class", "Save them as double", True),
    Flaw.NO_SCORE: ("has a point with no score", "Give each point a score", False),
    Flaw.NO_HEAD_FIELD: ("lacks a head-box field", "Use ground truth that has x1, y1, x2 and y2", False),
    Flaw.EMPTY_HEAD_CORNER: ("has a head box with one empty corner", "Fill it in", False),
    Flaw.INTEGER_HEAD_BOX: ("has a head box of integer class", "Save it as double", True),
}
_HEAD = Flaw.NO_HEAD_FIELD | Flaw.EMPTY_HEAD_CORNER | Flaw.INTEGER_HEAD_BOX
_TRUTH, _PREDICTIONS = "ground truth", "predictions"


def single_objections(truth: Annolist, submission: Annolist, pairing: Pairing) -> list[Objection]:
    objections = []
    for side, annolist, rows, entries, head in (
        (_TRUTH, truth, pairing.truth_rows, pairing.images, _HEAD),
        (_PREDICTIONS, submission, pairing.pred_rows, np.arange(len(submission)), Flaw(0)),
    ):
        # Here the toolkit reads pelvis and thorax too.
        of_points = np.bitwise_or.reduce(annolist.point_flaws[rows], axis=1) & Flaw.EMPTY_COORDINATES
        flaws = annolist.flaws[rows] & (Flaw.NO_ID_FIELD | head) | of_points
        objections += _objections("S11", side, annolist, rows, flaws)
        positioned = annolist.entry_of_rect[positioned_rows(annolist, entries)]
        if len(nameless := positioned[~annolist.has_name[positioned]]):
            message = f"in the {side}, entry {nameless[0] + 1:,} has rectangles but no image.name. Add it."
            objections.append(Objection("S11", message, plain=True, of_truth=side == _TRUTH))
    return objections


def multi_objections(truth: Annolist, members: Members, submission: Annolist) -> list[Objection]:
    """For a submission with one entry for each group."""
    pairs = pair_up(members.per_group, submission.rects_per_entry)
    people, poses = members.rows[pairs.person], pairs.pose
    # Coordinates are read only where a pose and a person of its group both have the joint.
    compared = (truth.present[people] & submission.present[poses])[:, SCORED]
    of_people = truth.point_flaws[people][:, SCORED] * compared
    of_poses = submission.point_flaws[poses][:, SCORED] * compared
    # Two points without coordinates are no error, if the fields exist: they are at distance 0.
    has_fields = (truth.flaws[people] | submission.flaws[poses]) & Flaw.NO_COORDINATE_FIELD == 0
    both_empty = (of_people & of_poses & Flaw.EMPTY_COORDINATES) * has_fields[:, None]
    of_people, of_poses = of_people ^ both_empty, of_poses ^ both_empty

    objections = []
    for side, annolist, rows, of_points, of_rect in (
        (_TRUTH, truth, people, of_people, _HEAD),
        (_PREDICTIONS, submission, poses, of_poses, Flaw.EMPTY_ANNOPOINTS | Flaw.NO_SCORE),
    ):
        flaws = np.bitwise_or.reduce(of_points, axis=1) & (Flaw.EMPTY_COORDINATES | Flaw.INTEGER_COORDINATES)
        fatal = of_rect | Flaw.NO_ANNOPOINTS_FIELD | Flaw.NO_POINT_FIELD | Flaw.NO_ID_FIELD
        objections += _objections("M11", side, annolist, rows, flaws | annolist.flaws[rows] & fatal)
    if len(stray := np.flatnonzero(submission.stray_annorect)):
        message = (
            f"in the predictions, the annorect of entry {stray[0] + 1:,} is not a struct. Make it one, or []."
        )
        objections.append(Objection("M11", message, plain=False))
    lone = Flaw.EMPTY_X | Flaw.EMPTY_Y
    if ((of_people & lone > 0) & (of_poses & lone > 0)).any():
        # The toolkit measures along one axis here, which the reference does not reproduce.
        message = "a joint has only one coordinate in both the ground truth and a pose. Give it x and y."
        objections.append(Objection("S10", message, plain=False))
    return objections


def _objections(rule: str, side: str, annolist: Annolist, rows: Ints, flaws: Ints) -> list[Objection]:
    objections = []
    for flaw, (what, remedy, plain) in _WORDING.items():
        flawed = np.unique(rows[flaws & flaw > 0])
        if len(flawed):
            entry = annolist.entry_of_rect[flawed[0]]
            where = f"rectangle {flawed[0] - annolist.first_rect[entry] + 1} of entry {entry + 1:,}"
            others = f", as do {len(flawed) - 1:,} more" if len(flawed) > 1 else ""
            message = f"in the {side}, {where} {what}{others}. {remedy}."
            objections.append(Objection(rule, message, plain, of_truth=side == _TRUTH))
    return objections

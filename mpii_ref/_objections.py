"""The inputs on which the toolkit raises (S11, M11), told from the flaws of the scored rectangles."""

from dataclasses import dataclass

import numpy as np

from mpii_ref._annolist import Annolist, Flaw
from mpii_ref._arrays import Ints
from mpii_ref._pairing import Members, Pairing


@dataclass(frozen=True)
class Objection:
    """A reason for which the toolkit would raise."""

    rule: str
    message: str
    plain: bool
    """The meaning is plain all the same, so the reference's result can be trusted."""


# What is wrong, what to do, and whether the meaning is plain.
_WORDING = {
    Flaw.NO_ANNOPOINTS_FIELD: ("has no annopoints field", "Add the field", True),
    Flaw.EMPTY_ANNOPOINTS: ("has an empty annopoints", "Give it a point list, or remove it", True),
    Flaw.NO_POINT_FIELD: ("has annopoints without a point field", "Add the field", False),
    Flaw.NO_ID_FIELD: ("has points without an id field", "Give each point its MPII id, 0-15", False),
    Flaw.EMPTY_COORDINATES: ("has a point with empty x and y", "Leave such points out", False),
    Flaw.INTEGER_COORDINATES: ("has coordinates of integer class", "Save them as double", True),
    Flaw.NO_SCORE: ("has a point with no score", "Give each point a score", False),
    Flaw.NO_HEAD_FIELD: ("lacks a head-box field", "Use ground truth that has x1, y1, x2 and y2", False),
    Flaw.INTEGER_HEAD_BOX: ("has a head box of integer class", "Save it as double", True),
}
_POINTS = Flaw.NO_ID_FIELD | Flaw.EMPTY_COORDINATES
_HEAD = Flaw.NO_HEAD_FIELD | Flaw.INTEGER_HEAD_BOX


def single_objections(truth: Annolist, submission: Annolist, pairing: Pairing) -> list[Objection]:
    objections = [
        *_objections("S11", "ground truth", truth, pairing.truth_rows, _POINTS | _HEAD),
        *_objections("S11", "predictions", submission, pairing.pred_rows, _POINTS),
    ]
    if submission.has_position.any() and not submission.has_image_field:
        message = "the predictions have rectangles but no image field. Copy it from the ground truth."
        objections.append(Objection("S11", message, plain=True))
    return objections


def multi_objections(truth: Annolist, members: Members, submission: Annolist) -> list[Objection]:
    with_pose = members.rows[np.repeat(submission.rects_per_entry > 0, members.per_group)]
    both = _POINTS | Flaw.NO_ANNOPOINTS_FIELD | Flaw.NO_POINT_FIELD | Flaw.INTEGER_COORDINATES
    poses = np.arange(len(submission.points))
    return [
        *_objections("M11", "ground truth", truth, with_pose, both | _HEAD),
        *_objections("M11", "predictions", submission, poses, both | Flaw.EMPTY_ANNOPOINTS | Flaw.NO_SCORE),
    ]


def _objections(rule: str, side: str, annolist: Annolist, rows: Ints, fatal: Flaw) -> list[Objection]:
    objections = []
    for flaw, (what, remedy, plain) in _WORDING.items():
        flawed = rows[annolist.flaws[rows] & flaw & fatal > 0]
        if len(flawed):
            entry = annolist.entry_of_rect[flawed[0]]
            where = f"rectangle {flawed[0] - annolist.first_rect[entry] + 1} of entry {entry + 1:,}"
            others = f", as do {len(flawed) - 1:,} more" if len(flawed) > 1 else ""
            objections.append(Objection(rule, f"in the {side}, {where} {what}{others}. {remedy}.", plain))
    return objections

"""Strategies for array scenes, rich in ties, on-threshold errors and absent joints.

A body is one choice for most of its joints plus a few exceptions, so that it takes few draws and shrinks to
a few points. Every choice lists its plainest value first. Coordinates are binary fractions, so that an
evaluator's shift of one pixel is exact.

An ordinary scene ends with a complete person, so that an evaluator's way with a joint type that nobody has,
or with a lone group, does not hide all else. An `edge` scene may lack that, and has degenerate numbers.
"""

from dataclasses import replace
from functools import cache
from math import hypot, inf, nan

import numpy as np
from hypothesis import strategies as st

from conformance.cases import (
    ABSENT,
    BODY,
    EXACT,
    HIT,
    MISS,
    Dice,
    Error,
    Figure,
    MultiScene,
    Scene,
    SingleScene,
    figure,
    group,
)
from mpii_ref.arrays import Floats
from mpii_ref.geometry import SC_BIAS
from mpii_ref.inputs import Task

_GRID = 2.0**-40
_JOINTS = st.integers(0, 15)
_FAVOURITES = st.lists(_JOINTS, min_size=1, max_size=2)  # The joints on which the people of a scene meet.
_DICE = st.integers(0, 2**16).map(Dice)
# Whole head sizes; then Pythagorean pairs whose length Octave rounds otherwise than `hypot` does (C7).
_HEADS = [(30, 40), (60, 80), (300, 400), (80, 60), (15, 20), (20, 21), (9, 40), (33, 56), (48, 55)]
_DEGENERATE_HEADS = [(0, 0), (0, 50), (-30, -40), (30, -40), (nan, 40), (inf, 40), (inf, nan), (0.375, 0.5)]
_DIRECTIONS = [(1, 0), (0, 1), (-1, 0), (0, -1), (0.6, 0.8), (-0.8, 0.6), (20 / 29, -21 / 29)]
_NUDGES = [0, 0, 0, 0.25, -0.25, 2**-10, -(2**-10), 2**-30, -(2**-30), _GRID, -_GRID]
_DEGENERATE_POINTS = [(nan, 0), (0, nan), (inf, 0), (0, -inf), (inf, inf), (inf, nan), (2.0**70, 0)]
_SCORES = [0.5, 0.75, 0.25, 1, 0, 0.5 + 2**-30, 2**-10, 8, -0.5]
_DEGENERATE_SCORES = [nan, inf, -inf]


def array_scenes(task: Task, edge: bool) -> st.SearchStrategy[Scene]:
    return _single_scenes(edge) if task == "single" else _multi_scenes(edge)


@cache
def _errors(size: float, edge: bool) -> st.SearchStrategy[Error]:
    def near_threshold(step: int, direction: Error, nudge: float) -> Error:
        length = step * size / 100 + nudge
        return round(length * direction[0] / _GRID) * _GRID, round(length * direction[1] / _GRID) * _GRID

    steps = st.sampled_from([50, 50, 50, 10, 25, 35, 41, 47]) | st.integers(0, 60)
    return st.one_of(
        st.sampled_from([EXACT, ABSENT, MISS, HIT]),
        st.builds(near_threshold, steps, st.sampled_from(_DIRECTIONS), st.sampled_from(_NUDGES)),
        st.sampled_from(_DEGENERATE_POINTS) if edge else st.nothing(),
    )


@st.composite
def _guesses(draw: st.DrawFn, body: Floats, head_box: Floats, chosen: list[int], edge: bool) -> Floats:
    """A prediction for the `chosen` joints of `body`, and at times for the others."""
    size = SC_BIAS * hypot(head_box[2] - head_box[0], head_box[3] - head_box[1])
    errors = _errors(size if 0 < size < inf else 30, edge)
    error = np.full((16, 2), nan)
    if rest := draw(st.sampled_from([None, "alike", "scattered"])):
        error[:] = draw(errors) if rest == "alike" else np.round(draw(_DICE).between(-128, 128, 16, 2)) / 8
    for joint in chosen:
        error[joint] = draw(errors)
    guess: Floats = body + error
    return guess


@st.composite
def _people(draw: st.DrawFn, edge: bool, favourites: list[int]) -> tuple[Figure, list[int]]:
    """A person whose `pred` is their whole body, annotated or not; and the joints that get attention."""
    heads = st.sampled_from(_HEADS) | st.tuples(st.integers(1, 120), st.integers(1, 120))
    head = draw(heads | st.sampled_from(_DEGENERATE_HEADS) if edge else heads)
    step = np.array(draw(st.sampled_from([(0, 0), (0, 0), (8, 0), (256, 0), (-200, -340), (0.375, 20.5)])))
    body, corner = BODY + step, BODY[9] + step
    chosen = draw(st.lists(st.sampled_from(favourites) | _JOINTS, max_size=4, unique=True))
    rest = draw(st.sampled_from(["none", "all", "all", "most"]))
    annotated = draw(_DICE).chance(0.7, 16) if rest == "most" else np.full(16, rest == "all")
    gt = np.where(annotated[:, None], body, nan)
    for joint in chosen:
        places = [body[joint]] * 6 + [ABSENT, (0, 0), (1, 1), (-1, -1), (0, body[joint, 1])]
        gt[joint] = draw(st.sampled_from(places + _DEGENERATE_POINTS[:5] if edge else places))
    body = np.where(np.isfinite(gt), gt, body)
    return Figure(gt, np.concatenate([corner, corner + head]), body), chosen


@st.composite
def _single_scenes(draw: st.DrawFn, edge: bool) -> SingleScene:
    people = draw(st.lists(_predicted(edge, draw(_FAVOURITES)), min_size=1, max_size=5))
    if not edge or draw(st.booleans()):
        people.append(figure())
    return SingleScene(
        gt=_one_at_each_spot(np.array([each.gt for each in people]), set()),
        pred=np.array([each.pred for each in people]),
        head_box=np.array([each.head_box for each in people]),
    )


@st.composite
def _predicted(draw: st.DrawFn, edge: bool, favourites: list[int]) -> Figure:
    person, chosen = draw(_people(edge, favourites))
    return replace(person, pred=draw(_guesses(person.pred, person.head_box, chosen, edge)))


@st.composite
def _multi_scenes(draw: st.DrawFn, edge: bool) -> MultiScene:
    drawn = draw(st.lists(_groups(edge, draw(_FAVOURITES)), min_size=1, max_size=3))
    taken: set[float] = set()
    drawn = [each | {"gt": _one_at_each_spot(each["gt"], taken)} for each in drawn]
    if not edge or draw(st.booleans()):
        drawn.append(group([figure()], figure().pose(1 / 16)))
    return MultiScene(drawn)


@st.composite
def _groups(draw: st.DrawFn, edge: bool, favourites: list[int]) -> dict[str, Floats]:
    members = draw(st.lists(_people(edge, favourites), min_size=1, max_size=3))
    poses = draw(st.lists(_poses(members, edge), max_size=4))
    if poses and draw(st.integers(0, 3)) == 3:  # A tie in fit, which the scores tell apart.
        poses.append(draw(st.sampled_from(poses)) * [1, 1, draw(st.sampled_from([1, 2, 0.5]))])
    drawn = group([person for person, _ in members], *poses)
    return drawn | {key: _whole_points(drawn[key]) for key in ("gt", "pred")}


def _one_at_each_spot(gt: Floats, taken: set[float]) -> Floats:
    """Two joints at a spot such as (0, 0) look like placeholders, which an evaluator may rightly refuse."""
    for person, joint in np.argwhere((gt[..., 0] == gt[..., 1]) & (gt[..., 0] <= 1)):
        if (spot := gt[person, joint, 0]) in taken:
            gt[person, joint] = ABSENT
        taken.add(spot)
    return gt


def _whole_points(points: Floats) -> Floats:
    """In AP, half a NaN is ambiguous (M2), so an evaluator could not be held to either reading."""
    return np.where(np.isnan(points[..., :2]).any(axis=-1, keepdims=True), nan, points)


@st.composite
def _poses(draw: st.DrawFn, members: list[tuple[Figure, list[int]]], edge: bool) -> Floats:
    person, chosen = draw(st.sampled_from(members))
    points = draw(_guesses(person.pred, person.head_box, chosen, edge))
    for joint in draw(st.lists(_JOINTS, max_size=2)):  # Mixed up with a neighbour.
        points[joint] = draw(st.sampled_from(members))[0].pred[joint]
    scores = st.sampled_from(_SCORES + _DEGENERATE_SCORES if edge else _SCORES)
    return replace(person, pred=points).pose(draw(scores | _DICE.map(_joint_scores)))


def _joint_scores(dice: Dice) -> Floats:
    return np.ceil(dice.between(0, 16, 16)) / 16

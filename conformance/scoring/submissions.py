"""Submissions for the test set: checking predictions without its labels, and writing the file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from conformance.scoring.placement import Places, misplaced, places_of
from conformance.scoring.records import FORMAT_VERSION
from conformance.text import csv_text
from matlab_eval.files import Record, point_list
from matlab_eval.mat_file import EmptyStruct, write_mat
from mpii_ref.arrays import Ints, is_present, rows_of_each
from mpii_ref.errors import InputError, Problem, about, counted
from mpii_ref.inputs import Task
from mpii_ref.io import (
    Predictions,
    Truth,
    find_people,
    group_problems,
    groups_by_split,
    match_groups,
    match_people,
    people_problems,
    replacing,
    write_text,
)
from mpii_ref.joints import SCORED
from mpii_ref.official import Annolist, Pairing, errors_for_anybody, single_toolkit_errors, split_images

_REAL_PEOPLE, _REAL_IMAGES, _REAL_RECTANGLES = 7247, 6908, 11731


@dataclass(frozen=True, eq=False)
class Review:
    summary: str
    problems: list[Problem]
    broken: list[Problem]
    """Those that would waste a submission."""


def require_test_people(truth: Truth, task: Task) -> None:
    """They are in RELEASE, or for the single-person task in a list such as test.json."""
    is_list = truth.flat and truth.annolist.has_position.all() and not truth.annolist.present.any()
    with about(truth.path):
        if truth.release is None and not is_list:
            raise InputError("it is not a RELEASE file or test.json. Put mpii_human_pose_v1_u12_1.mat first.")
        if is_list and task == "multi":
            raise InputError("it lists single people, and no groups. Put mpii_human_pose_v1_u12_1.mat first.")


def review(truth: Truth, predictions: Predictions, task: Task) -> Review:
    """Raise for what cannot be scored, and list what would be scored in a misleading way."""
    return (_review_people if task == "single" else _review_groups)(truth, predictions)


def export_groups(truth: Truth, path: Path, origin: int) -> int:
    """Write all that a method may know of each test group, its box and mean scale. Returns their number."""
    members = groups_by_split(truth, "test")["test"]
    places, names = places_of(truth.annolist, members), truth.annolist.names[members.images].tolist()
    values = np.column_stack([places.box + (origin - 1), places.scale]).tolist()
    rows = [[FORMAT_VERSION, group, name, *values[group]] for group, name in enumerate(names)]
    header = ["format_version", "group", "image", "x1", "y1", "x2", "y2", "scale"]
    write_text(path, csv_text([header, *rows]))
    return len(rows)


def _match_test_people(truth: Truth, predictions: Predictions) -> Pairing:
    if truth.release or predictions.form != "submission":
        return match_people(truth, predictions, "test" if truth.release else None)
    places = find_people(truth.annolist, predictions.annolist)
    if len(lost := np.flatnonzero(places < 0)):
        with about(predictions.path):
            raise InputError(
                f"it has no rectangle for person {lost[0] + 1:,} of {truth.path.name}, who is in "
                f"{truth.annolist.names[lost[0]]}. Keep every image.name, and every rectangle's objpos."
            )
    rows = np.arange(len(places))
    return Pairing(rows, places, rows)


def _layout_problems(listed: Annolist, submission: Annolist, places: Ints) -> Iterator[Problem]:
    """All that a list of the scored people tells about the places of the rectangles (S2)."""
    counts = len(submission), int(submission.has_position.sum())
    if len(listed) == _REAL_PEOPLE and counts != (_REAL_IMAGES, _REAL_RECTANGLES):
        message = (
            f"it has {counts[0]:,} entries and {counts[1]:,} rectangles with an objpos, where the test set "
            f"has {_REAL_IMAGES:,} and {_REAL_RECTANGLES:,} (S2). Make it from RELEASE, with mpii submit."
        )
        yield Problem("shifted-rectangles", message)
    if (np.diff(places) <= 0).any():
        yield Problem(
            "wrong-order", "its people are not in the order of the list, and pair by position (C5)."
        )


def _review_people(truth: Truth, predictions: Predictions) -> Review:
    poses, pairing = predictions.annolist, _match_test_people(truth, predictions)
    rows, places = pairing.truth_rows, pairing.pred_rows
    pred, problems = poses.points[places], list[Problem]()
    if truth.release is None and predictions.form == "submission":
        problems += _layout_problems(truth.annolist, poses, places)
        # Its people were found by their images' names, which therefore agree.
        predictions = replace(predictions, annolist=replace(poses, names=truth.annolist.names))
    errors = single_toolkit_errors(truth.annolist, poses, pairing)
    problems += people_problems(truth, predictions, pairing, errors, pred)
    if bare := np.count_nonzero(~is_present(pred)[:, SCORED].any(axis=1)):
        message = (
            f"no joints for {bare:,} of the {len(rows):,} scored people. All their joints are wrong (S3)."
        )
        problems.append(Problem("people-without-joints", message))
    known = np.full((len(poses.points), 3), np.nan)  # For each row of the file, so that its number is named.
    known[places] = np.column_stack([truth.annolist.position[rows], truth.annolist.scale[rows]])
    people = Places(np.tile(known[:, :2], 2), known[:, 2])
    broken = misplaced(poses.points, np.arange(len(known)), people, "row")
    return Review(counted(len(rows), "scored person", "scored people"), problems, broken)


def _review_groups(truth: Truth, predictions: Predictions) -> Review:
    poses, members = predictions.annolist, match_groups(truth, predictions, "test")
    problems = list(group_problems(truth, predictions, members, errors_for_anybody(poses)))
    if empty := np.count_nonzero(poses.rects_per_entry == 0):
        message = (
            f"no pose in {empty:,} of {len(poses):,} groups. The toolkit leaves their people out, which "
            "inflates mAP (M6)."
        )
        problems.append(Problem("empty-groups", message))
    if predictions.form == "submission" and poses.single_class[:, SCORED].any():
        message = (
            "coordinates of single class make the toolkit measure in single precision (M10). Save them as "
            "double."
        )
        problems.append(Problem("single-precision", message))
    broken = misplaced(poses.points, poses.entry_of_rect, places_of(truth.annolist, members), "group")
    return Review(f"{counted(len(poses.points), 'pose')} in {counted(len(poses), 'group')}", problems, broken)


def write_submission(truth: Truth, predictions: Predictions, task: Task, path: Path) -> None:
    labels, poses = truth.annolist, predictions.annolist
    if task == "single":
        assert truth.release is not None
        images, pairing = split_images(truth.release), match_people(truth, predictions, "test")
        pose_of = dict(zip(pairing.truth_rows.tolist(), pairing.pred_rows.tolist(), strict=True))

        def rect(row: int) -> Record:
            x, y = labels.position[row].tolist()
            return {
                "scale": None if np.isnan(labels.scale[row]) else float(labels.scale[row]),
                "objpos": {"x": x, "y": y} if labels.has_position[row] else None,
                "annopoints": _annopoints(poses, pose_of[row], "x", "y") if row in pose_of else None,
            }

        # Every rectangle of an image keeps its place, so that none shifts (S2).
        rows = rows_of_each(labels.rects_per_entry)
        rects = [list(map(rect, rows[image])) for image in images]
    else:
        images, rows = match_groups(truth, predictions, "test").images, rows_of_each(poses.rects_per_entry)
        rects = [[{"annopoints": _annopoints(poses, row, "x", "y", "score")} for row in own] for own in rows]
    names = labels.names[images].tolist()
    entries = [{"image": {"name": name}, "annorect": own} for name, own in zip(names, rects, strict=True)]
    with replacing(path) as scratch:
        write_mat(scratch, {"pred": entries})


def _annopoints(poses: Annolist, row: int, *fields: str) -> Record:
    values = np.column_stack([poses.points[row], poses.scores[row]])[:, : len(fields)]
    return {"point": point_list(values, poses.present[row]) or EmptyStruct(("id", *fields))}

"""Making and checking test-set submissions. Neither needs the test labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from conformance.scoring.records import FORMAT_VERSION
from conformance.scoring.tables import csv_lines
from mpii_ref import InputError
from mpii_ref.arrays import Floats, Ints, is_present
from mpii_ref.errors import Problem, about, counted
from mpii_ref.inputs import Task
from mpii_ref.io import (
    Match,
    Predictions,
    Truth,
    annolist_of,
    copied_labels,
    find_people,
    group_problems,
    groups_by_split,
    is_copy,
    match_groups,
    match_people,
    mixed_classes,
    multi_submission,
    people_problems,
    single_submission,
    toolkit_failures,
    write_submission,
    write_text,
    wrong_units,
)
from mpii_ref.joints import COLUMNS, SCORED, THORAX
from mpii_ref.official import (
    Annolist,
    Members,
    Pairing,
    entries_as_groups,
    multi_toolkit_errors,
    single_toolkit_errors,
    split_images,
)

FILE_NAMES = {"single": "pred_keypoints_mpii.mat", "multi": "pred_keypoints_mpii_multi.mat"}
MIN_CORRELATION = 0.5
_ENOUGH_TO_CORRELATE = 5


@dataclass(frozen=True, eq=False)
class Review:
    summary: str
    problems: list[Problem]


NEEDS_RELEASE = (
    "the organisers' code needs an entry for every test image, with the "
    "unscored people in their places too (S2), and only RELEASE tells those. To write the submission, put "
    "mpii_human_pose_v1_u12_1.mat first."
)
_REAL_PEOPLE, _REAL_IMAGES, _REAL_RECTANGLES = 7247, 6908, 11731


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


def write(truth: Truth, predictions: Predictions, task: Task, path: Path) -> None:
    if task == "single":
        pairing = match_people(truth, predictions, "test").pairing
        assert truth.release is not None
        images = split_images(truth.release)
        entries = single_submission(truth.annolist, images, predictions.annolist, pairing)
    else:
        images = match_groups(truth, predictions, "test").images
        entries = multi_submission(truth.annolist, images, predictions.annolist)
    write_submission(path, entries)


def export_groups(truth: Truth, path: Path, origin: int) -> int:
    """Write all that a method may know of each test group, its box and mean scale. Returns their number."""
    members = groups_by_split(truth, "test")["test"]
    boxes = _boxes(truth.annolist, members) + (origin - 1)
    scales = np.add.reduceat(truth.annolist.scale[members.rows], _starts(members)) / members.per_group
    rows = [
        [FORMAT_VERSION, group, str(truth.annolist.names[image]), *box, scale]
        for group, (image, box, scale) in enumerate(
            zip(members.images, boxes.tolist(), scales.tolist(), strict=True)
        )
    ]
    header = ["format_version", "group", "image", "x1", "y1", "x2", "y2", "scale"]
    write_text(path, "\n".join(csv_lines([header, *rows])) + "\n")
    return len(rows)


def _starts(members: Members) -> Ints:
    return np.cumsum(members.per_group) - members.per_group


def _boxes(truth: Annolist, members: Members) -> Floats:
    positions, starts = truth.position[members.rows], _starts(members)
    return np.hstack([np.fmin.reduceat(positions, starts), np.fmax.reduceat(positions, starts)])


def _match_test_people(truth: Truth, predictions: Predictions) -> Match:
    if truth.release is not None:
        return match_people(truth, predictions, "test")
    if predictions.form != "submission":
        return match_people(truth, predictions, None)
    places = find_people(truth.annolist, predictions.annolist)
    if len(lost := np.flatnonzero(places < 0)):
        with about(predictions.path):
            raise InputError(
                f"it has no rectangle for person {lost[0] + 1:,} of {truth.path.name}, who is in "
                f"{truth.annolist.names[lost[0]]}. Keep every image.name, and every rectangle's objpos."
            )
    rows = np.arange(len(places))
    return Match(Pairing(rows, places, rows))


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
    poses, match = predictions.annolist, _match_test_people(truth, predictions)
    rows, places = match.pairing.truth_rows, match.pairing.pred_rows
    with about(predictions.path):
        problems = [
            *toolkit_failures(single_toolkit_errors(truth.annolist, poses, match.pairing), of_truth=False)
        ]
    pred, positions = poses.points[places], truth.annolist.position[rows]
    problems += [*predictions.problems, *mixed_classes(poses, places, pred)]
    if truth.release is None and predictions.form == "submission":
        problems += _layout_problems(truth.annolist, poses, places)
        # Its people were found by their images' names, which therefore agree.
        predictions = replace(predictions, annolist=replace(poses, names=truth.annolist.names))
    problems += people_problems(truth.annolist, predictions, match)
    problems += wrong_units(pred, positions)
    problems += _wrong_order(pred, positions, "people")
    problems += copied_labels(int(is_copy(truth.annolist.points[rows], pred).sum()), len(rows))
    if bare := np.count_nonzero(~is_present(pred)[:, SCORED].any(axis=1)):
        message = (
            f"no joints for {bare:,} of the {len(rows):,} scored people. All their joints are wrong (S3)."
        )
        problems.append(Problem("people-without-joints", message))
    return Review(counted(len(rows), "scored person", "scored people"), problems)


def _review_groups(truth: Truth, predictions: Predictions) -> Review:
    poses, members = predictions.annolist, match_groups(truth, predictions, "test")
    # The toolkit reads only the joints that somebody has annotated, and without labels that may be any.
    anybody = annolist_of(np.zeros((len(poses), 16, 2)))
    problems = multi_toolkit_errors(anybody, entries_as_groups(anybody), poses)
    with about(predictions.path):
        problems = [*toolkit_failures(problems, of_truth=False)]
    centres = _boxes(truth.annolist, members).reshape(-1, 2, 2).mean(axis=1)
    problems += predictions.problems
    problems += group_problems(truth.annolist, predictions, members)
    problems += wrong_units(poses.points, centres)
    problems += _wrong_order(poses.points, centres[poses.entry_of_rect], "groups")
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
    return Review(f"{counted(len(poses.points), 'pose')} in {counted(len(poses), 'group')}", problems)


def _wrong_order(pred: Floats, positions: Floats, unit: str) -> Iterator[Problem]:
    """Models of 14 joints leave the thorax absent or zero, so the middle of the shoulders stands in."""
    has_thorax = is_present(pred)[:, THORAX] & pred[:, THORAX].any(axis=1)
    with np.errstate(all="ignore"):
        thorax = np.where(
            has_thorax[:, None], pred[:, THORAX], pred[:, list(COLUMNS["shoulder"])].mean(axis=1)
        )
        known = np.isfinite(np.hstack([thorax, positions])).all(axis=1)
        if known.sum() < _ENOUGH_TO_CORRELATE:
            return
        varying = np.ptp(positions[known], axis=0) > 0
        along_axes = np.corrcoef(thorax[known].T, positions[known].T)[[0, 1], [2, 3]]
    correlation = np.nan_to_num(along_axes[varying]).min(initial=1)
    if correlation < MIN_CORRELATION:
        yield Problem(
            "wrong-order",
            f"the predicted thoraxes correlate only {correlation:.2f} with the positions of the {unit}, so "
            "the rows are probably in the wrong order. Keep RELEASE's order, by image and then within the "
            "image.",
        )

"""The usual mistakes in predictions, which are found by undoing each and seeing whether that helps.

A weak model gains nothing from such a change, or loses as often as it gains. The official number is never
altered: the undone predictions serve only the warning.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from mpii_ref import multi, single
from mpii_ref.arrays import Bools, Floats, Ints, blocks, is_present
from mpii_ref.crop import fitted_back
from mpii_ref.errors import Problem, counted
from mpii_ref.geometry import HEAD_SIZE_PER_SCALE, THRESHOLD
from mpii_ref.inputs import OF_POSES, Groups, People, Scored, row_sizes, take
from mpii_ref.io.labels import GroundTruth
from mpii_ref.joints import COLUMNS, JOINT_NAMES, MIRRORED, SCORED

_SIDES = {column: list(pair) for column, pair in COLUMNS.items() if column != "head"}
_LEAST_ODDS, _LEAST_SIGMAS = 2, 4
_TRIED_ROWS, _FITTED_PAIRS = 1000, 400

_LOST = 0.15  # The share of its joints that a row has right, at most, if it misses its people.
_ORDER_ODDS, _NEIGHBOURS = 4, 3
_SOUGHT_PEOPLE, _NEAREST_POSES, _MOST_POSES = 128, 8, 30_000
_ROUNDS = (0.7, 0.5, 0.3, 0.1)  # The fit that a pose needs to be paired in each round.
_FAR = 1e6
_BY_FIT = "Pairing them by fit gives roughly"
_FOUND = 0.4  # The share of the people for whom a joint is right, at least, if it stands in its place.


class _Mistake(NamedTuple):
    code: str
    says: str
    undone: Scored
    undoing: str = "Undoing that gives"


def usual_mistakes(data: Scored, labels: GroundTruth, joints: Sequence[int]) -> Iterator[Problem]:
    """One mistake can pass for another, so the one that explains most comes first, and is then undone."""
    yield from _unfilled(data)
    where = ""
    if len(data.pred) > _MOST_POSES:
        rows = int(np.count_nonzero(row_sizes(data)[1].cumsum() <= _MOST_POSES))
        data, where = take(data, np.arange(rows)), f"in its first {counted(rows, _noun(data))}, "
    metric = "mAP" if isinstance(data, Groups) else "PCKh@0.5"
    searches: list[Callable[[Scored], _Mistake | None]]
    searches = [_axes, _order, partial(_joint_order, joints), _sides, partial(_crop, labels)]
    while found := [(mistake, search) for search in searches if (mistake := search(data))]:
        mistake, search = max(found, key=lambda each: _hits(each[0].undone).sum())
        totals = f"{metric} {_total(mistake.undone):.2f}, not {_total(data):.2f}"
        yield Problem(mistake.code, f"{where}{mistake.says} {mistake.undoing} {totals}.")
        data = mistake.undone
        searches.remove(search)


def is_unfilled(pred: Floats) -> Bools:
    """The poses that were left at zero. Where 1 was added for the origin, zeros have become ones."""
    blank: Bools = np.abs(pred[:, 0, 0]) <= 1
    blank[blank] = (pred[blank][:, SCORED] == pred[blank, :1, :1]).all(axis=(1, 2))
    return blank


def unfilled_rows(blank: Bools, noun: str, more: str = "") -> Iterator[Problem]:
    if blank.any():
        yield Problem(
            "unfilled-rows",
            f"{blank.sum():,} of {counted(len(blank), noun)} look left at zero, with every joint in the "
            f"image's corner. The first is {noun} {blank.argmax() + 1:,}. Check that every batch was stored."
            f"{more}",
        )


def _unfilled(data: Scored) -> Iterator[Problem]:
    blank, others = is_unfilled(data.pred), ""
    if isinstance(data, People) and 0 < blank.sum() < len(blank):
        totals = f"{_total(take(data, np.flatnonzero(~blank))):.2f}, not {_total(data):.2f}"
        others = f" The other rows alone give PCKh@0.5 {totals}."
    return unfilled_rows(blank, "pose" if isinstance(data, Groups) else "row", others)


def _crop(labels: GroundTruth, data: Scored) -> _Mistake | None:
    crop = None
    if isinstance(data, People):
        position, scale = labels.position[: len(data.gt)], labels.scale[: len(data.gt)]
        if not is_present(position).all():  # MPII's position is within 0.6 head sizes of the joints' mean.
            with np.errstate(invalid="ignore"):
                middle = np.nansum(data.gt, axis=1) / is_present(data.gt).sum(axis=1, keepdims=True)
            position = np.where(np.isnan(position), middle, position)
        unit = np.where(scale > 0, HEAD_SIZE_PER_SCALE * scale, data.head_size)
        crop = position[:, None], unit[:, None, None]
    poses, people = multi.pair_up(*row_sizes(data))
    some = slice(None, None, len(poses) // _FITTED_PAIRS + 1)
    fit = fitted_back(data.gt, data.pred, data.head_size, multi.Pairs(poses[some], people[some]), crop)
    strict = replace(data, head_size=data.head_size / 2)  # A small shift shows only at a small threshold.
    if fit and any(_mends(each, replace(each, pred=fit[1])) for each in (data, strict)):
        undone = replace(data, pred=fit[1])
        lost = _per_row(data, _hits(undone)) <= _LOST * _per_row(data, is_present(data.gt))
        partly = "mends only some poses, and " if lost.mean() > _LOST else ""
        return _Mistake("crop-transform", fit[0], undone, f"Undoing that {partly}gives roughly")
    return None


def _mends(data: Scored, undone: Scored) -> bool:
    before, after = _hits(data).sum(axis=1), _hits(undone).sum(axis=1)
    return bool(after.sum() > _LOST * is_present(data.gt).sum()) and _clearly_helps(after - before)


def _axes(data: Scored) -> _Mistake | None:
    if _hits(tried := _spread(data)).sum() > _FOUND * is_present(tried.gt).sum():
        return None
    if _mends(data, undone := replace(data, pred=data.pred[..., ::-1])):
        return _Mistake("y-before-x", "the coordinates look like y before x. Give x first.", undone)
    if _mends(data, undone := replace(data, pred=data.pred.reshape(-1, 2, 16).transpose(0, 2, 1))):
        says = "each row looks like all its x, then all its y. Give x and y joint by joint."
        return _Mistake("all-x-first", says, undone)
    return None


def _joint_order(in_file: Sequence[int], data: Scored) -> _Mistake | None:
    """Another order than the one that was read, unless only left and right have changed places."""
    tried, joints = _spread(data), np.arange(16)
    before, annotated = _hits(tried), is_present(tried.gt).sum(axis=0)
    if (before.sum(axis=0) >= _FOUND * annotated)[SCORED].all():
        return None
    right = np.empty((16, 16))  # How often each joint is found by each of the file's.
    for step in range(16):
        source = np.roll(joints, step)
        right[joints, source] = _hits(_with_joints(tried, source)).sum(axis=0)
    # Without a pelvis and a thorax in the file, those must not take the place of the hips or the neck.
    right[~np.isin(joints, in_file)] = 0
    source = joints.copy()
    for _ in range(16):  # The best fits choose first.
        joint, best = np.unravel_index(right.argmax(), right.shape)
        source[joint], right[joint], right[:, best] = best, -1, -1
    after = _hits(_with_joints(tried, source))
    gains = after.astype(np.intp) - before
    moved = [joint for joint in sorted(SCORED) if source[joint] != joint and annotated[joint]]
    # Every moved joint must gain, and most joints be right. An offset, or a weak model, would help only some.
    found = (after[:, at].sum() >= _FOUND * annotated[at] and _clearly_helps(gains[:, at]) for at in moved)
    if (source == MIRRORED)[moved].all() or after.sum() < _FOUND * annotated.sum() or not all(found):
        return None
    places = ", ".join(f"{JOINT_NAMES[joint]} at {in_file.index(source[joint])}" for joint in moved)
    says = f"the joints look out of order. Counted from 0, the file seems to have {places}."
    return _Mistake("joint-order", says, _with_joints(data, source))


def _sides(data: Scored) -> _Mistake | None:
    tried = _spread(data)
    before, after = _hits(tried), _hits(_with_joints(tried, np.array(MIRRORED)))
    gains = after.astype(np.intp) - before
    if (before | after).sum() <= _LOST * is_present(tried.gt).sum():
        return None
    # Both sides must gain. A sideways offset, or shifted joint ids, would help one alone.
    if not any(all(_clearly_helps(gains[:, joint]) for joint in pair) for pair in _SIDES.values()):
        return None
    swapped = {column: pair for column, pair in _SIDES.items() if gains[:, pair].sum() > 0}
    which = "all joints" if swapped == _SIDES else "the " + ", ".join(f"{column}s" for column in swapped)
    says = f"left and right look swapped for {which}. MPII's sides are the person's own."
    source = np.where(np.isin(range(16), list(swapped.values())), MIRRORED, range(16))
    return _Mistake("left-right-swapped", says, _with_joints(data, source))


def _clearly_helps(gains: Ints | Floats, odds: int = _LEAST_ODDS) -> bool:
    """A sign test over the people: far more of them gain than lose, and too many for chance."""
    helped, hurt = np.count_nonzero(gains > 0), np.count_nonzero(gains < 0)
    beyond_chance = helped - hurt >= _LEAST_SIGMAS * np.sqrt(helped + hurt)
    return bool(helped > odds * hurt and beyond_chance)


def _order(data: Scored) -> _Mistake | None:
    mistake = _disorder(data)
    if mistake and mistake.code == "shifted-rows" and _disorder(mistake.undone):
        says = f"{mistake.says} Other {_noun(data)}s are out of place too."
        mistake = mistake._replace(says=says, undone=_paired_by_fit(data), undoing=_BY_FIT)
    return mistake


def _disorder(data: Scored) -> _Mistake | None:
    """People whom their own row misses altogether, and whom the pose of another such row fits."""
    row_of_person, row_of_pose = _rows(data)
    annotated, right = _per_row(data, is_present(data.gt)), _per_row(data, _hits(data))
    lost = right <= _LOST * annotated
    poses = np.flatnonzero(lost[row_of_pose])
    poses = poses[np.asarray((data.pred > 1).any(axis=(1, 2)))[poses]]  # Neither absent nor unfilled.
    has_pose = np.bincount(row_of_pose[poses], minlength=len(lost)) > 0
    people = np.flatnonzero((has_pose & (annotated > 0))[row_of_person])
    if len(people) < _LEAST_SIGMAS**2:
        return None

    sought = people[:: len(people) // _SOUGHT_PEOPLE + 1]
    nearest, fitted = _nearest_poses(data, sought, poses)
    best = nearest[np.arange(len(sought)), fitted.argmax(axis=1)]
    steps = (row_of_pose[best] - row_of_person[sought]) % len(lost)
    step = int(np.bincount(steps, minlength=2)[1:].argmax()) + 1
    # Among thousands of poses some fit by chance, and as well if the person is moved aside.
    by_chance = _nearest_poses(data, sought, poses, aside=1)[1]
    # A weak model mistakes the people of one image for each other, and they are in neighbouring rows.
    scattered = (steps != step) & (np.minimum(steps, len(lost) - steps) > _NEIGHBOURS)
    if not _clearly_helps((fitted.max(axis=1) - by_chance.max(axis=1))[scattered], _ORDER_ODDS):
        return _shift(data, step, right, annotated) if np.count_nonzero(steps == step) > 2 else None

    says = (
        f"the {_noun(data)}s look out of order: {has_pose.sum():,} of {len(lost):,} miss their own people, "
        "and many fit others. Keep the ground truth's order, and do not shuffle the data loader."
    )
    return _Mistake("wrong-order", says, _paired_by_fit(data), _BY_FIT)


def _shift(data: Scored, step: int, right: Ints, annotated: Ints) -> _Mistake | None:
    """A dropped or added row shifts only those behind it, so the stretch that gains most is found."""
    rows, noun = np.arange(len(right)), _noun(data)
    shifted = (rows + step) % len(rows)
    gains = _per_row(data, _hits(_reordered(data, shifted))) - right
    start, end, _ = best_stretch(gains)
    still_lost = (right + gains)[start:end].sum() <= _LOST * annotated[start:end].sum()
    if still_lost or not _clearly_helps(gains[start:end], _ORDER_ODDS):
        return None
    where = f"the predictions for {noun}s {start + 1:,} to {end:,}"
    if end - start >= 0.99 * len(rows):
        start, end, where = 0, len(rows), "the predictions"
    distance, way = (step, "late") if 2 * step <= len(rows) else (len(rows) - step, "early")
    says = f"{where} look shifted: each stands {counted(distance, noun)} too {way} in the file."
    source = np.where((start <= rows) & (rows < end), shifted, rows)
    return _Mistake("shifted-rows", says, _reordered(data, source))


def best_stretch(gains: Ints | Floats) -> tuple[int, int, float]:
    """The start, the end and the sum of the stretch with the greatest sum."""
    gained = np.append(0, np.cumsum(gains))
    end = int((gained - np.minimum.accumulate(gained)).argmax())
    start = int(gained[: end + 1].argmin())
    return start, end, float(gained[end] - gained[start])


def _nearest_poses(data: Scored, people: Ints, poses: Ints, aside: float = 0) -> tuple[Ints, Floats]:
    """For each person, moved `aside` by so many head sizes: a few near poses, and their fit from 0 to 1."""
    pred = np.nan_to_num(data.pred[poses][:, SCORED]).clip(-_FAR, _FAR).reshape(len(poses), -1)
    terms = np.hstack([pred * pred, -2 * pred]).T
    nearest = np.empty((len(people), min(_NEAREST_POSES, len(poses))), np.intp)
    fitted = np.empty(nearest.shape)
    for start in range(0, len(people), _SOUGHT_PEOPLE):
        block = slice(start, start + _SOUGHT_PEOPLE)
        gt, head_size = data.gt[people[block]], data.head_size[people[block]]
        gt[..., 0] += aside * np.nan_to_num(head_size).clip(0, _FAR)[:, None]
        flat = gt[:, SCORED].reshape(len(gt), -1)
        known = np.abs(flat) < _FAR
        # The squared distance over the annotated joints, less a constant for each person.
        apart = np.hstack([known, np.where(known, flat, 0)]) @ terms
        nearest[block] = poses[np.argpartition(apart, nearest.shape[1] - 1)[:, : nearest.shape[1]]]
        for place, chosen in enumerate(nearest[block].T):
            closeness = np.fmax(1 - single.distances(gt, data.pred[chosen], head_size)[:, SCORED], 0)
            fitted[block, place] = closeness.sum(axis=1) / np.maximum(known.sum(axis=1) / 2, 1)
    return nearest, fitted


def _paired_by_fit(data: Scored) -> Scored:
    """Each row gets the poses that fit it. The best fits choose first, and each row is taken once."""
    row_of_person, row_of_pose = _rows(data)
    source = np.arange(len(row_sizes(data)[0]))
    served, taken = np.zeros((2, len(source)), dtype=bool)
    for least in _ROUNDS:
        people, poses = np.flatnonzero(~served[row_of_person]), np.flatnonzero(~taken[row_of_pose])
        if not len(people) or not len(poses):
            break
        nearest, fitted = _nearest_poses(data, people, poses)
        falling = np.argsort(-fitted, axis=None, kind="stable")[: np.count_nonzero(fitted >= least)]
        rows, others = row_of_person[people[falling // fitted.shape[1]]], row_of_pose[nearest.flat[falling]]
        for row, other in zip(rows.tolist(), others.tolist(), strict=True):
            if not served[row] and not taken[other]:
                source[row], served[row], taken[other] = other, True, True
    return _reordered(data, source)


def _rows(data: Scored) -> tuple[Ints, Ints]:
    """The row of each person, and of each pose."""
    people, poses = (np.repeat(np.arange(len(sizes)), sizes) for sizes in row_sizes(data))
    return people, poses


def _noun(data: Scored) -> str:
    return "group" if isinstance(data, Groups) else "row"


def _fits(data: Scored, people: Ints | slice, poses: Ints | slice) -> Bools:
    return single.distances(data.gt[people], data.pred[poses], data.head_size[people]) <= THRESHOLD


def _hits(data: Scored) -> Bools:
    """For each person's 16 joints: their own pose, or some pose of their group, has it right."""
    if isinstance(data, People):
        return np.concatenate([_fits(data, rows, rows) for rows in blocks(len(data.gt))])
    hits = np.zeros((len(data.gt), 16), dtype=bool)
    for poses, people in multi.pair_up(data.people_per_group, data.poses_per_group).in_blocks():
        pairs, joints = np.nonzero(_fits(data, people, poses))
        hits[people[pairs], joints] = True
    return hits


def _per_row(data: Scored, joints: Bools) -> Ints:
    """How many of the scored joints of each row's people are marked."""
    counts = np.bincount(_rows(data)[0], joints[:, SCORED].sum(axis=1), len(row_sizes(data)[0]))
    return counts.astype(np.intp)


def _total(data: Scored) -> float:
    if isinstance(data, Groups):
        return multi.average_precision(data).total
    return single.score(data.gt, data.pred, data.head_size).total


def _spread(data: Scored) -> Scored:
    """Enough people to judge a mistake that all of them share."""
    if isinstance(data, Groups):
        return data
    return take(data, np.arange(0, len(data.gt), len(data.gt) // _TRIED_ROWS + 1))


def _reordered(data: Scored, source: Ints) -> Scored:
    """Each row gets the poses of the row that `source` names."""
    return take(data, np.arange(len(source)), source)


def _with_joints(data: Scored, source: Ints) -> Scored:
    """Each joint is predicted by the one that `source` names."""
    return replace(data, **{name: rows[:, source] for name, rows in vars(data).items() if name in OF_POSES})

"""Whether poses lie where their people are, judged without labels: by MPII's position and scale alone."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mpii_ref.arrays import Bools, Floats, Ints
from mpii_ref.crop import size_in_words
from mpii_ref.errors import Problem, counted
from mpii_ref.geometry import HEAD_SIZE_PER_SCALE
from mpii_ref.io import best_stretch, is_unfilled, unfilled_rows
from mpii_ref.joints import COLUMNS, HEAD_TOP, SCORED, UPPER_NECK
from mpii_ref.official import Annolist, Members

# Lengths are in head sizes. In the public predictions, 99% of the torsos are within reach of the position,
# and the median one is up to 0.51 above it. A median pose has this head, and this spread of its joints.
_REACH, _HIGH, _USUAL_SIZES = 2, 0.75, (1.33, 2.2)
_SAME_SIZE, _SIZE_RANGE = (0.885, 1.2), (0.5, 2)  # Noise makes a pose look larger.
# No stretch of the public predictions exceeds the usual share by 3 rows, or has a majority of over 12.
_USUALLY_ASTRAY, _CLEAR_MAJORITY = 0.05, 30
_NEARLY_ALL, _IN_STEP = 0.9, 0.5  # A share of the rows, and a correlation of the torsos with the positions.
_STEPS = sorted(range(-64, 65), key=abs)


@dataclass(frozen=True, eq=False)
class Places:
    """All that a method may know of each group. A single person's box is a point."""

    box: Floats
    scale: Floats

    def offsets(self, torsos: Floats, rows: Ints) -> Floats:
        nearest = torsos.clip(self.box[rows, :2], self.box[rows, 2:])
        return np.asarray((torsos - nearest) / (HEAD_SIZE_PER_SCALE * self.scale[rows, None]))

    @np.errstate(all="ignore")
    def fit(self, torsos: Floats, scales: Floats, rows: Ints, reach: float = _REACH) -> Bools:
        """The poses within `reach` head sizes of their row's box, and within that factor of its scale."""
        near = np.hypot(*self.offsets(torsos, rows).T) <= reach
        return np.asarray(near & ~_beyond(scales / self.scale[rows, None], (1 / reach, reach)))


def places_of(truth: Annolist, members: Members) -> Places:
    position, starts = truth.position[members.rows], np.cumsum(members.per_group) - members.per_group
    box = np.hstack([np.fmin.reduceat(position, starts), np.fmax.reduceat(position, starts)])
    return Places(box, np.add.reduceat(truth.scale[members.rows], starts) / members.per_group)


def outlines(poses: Floats) -> tuple[Floats, Floats]:
    """Each pose's torso, and the scales that its head and its whole body suggest."""
    poses = np.where(np.isin(poses, (-1, 0, 1)).all(axis=2, keepdims=True), np.nan, poses)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of poses that lack these joints.
        torso = np.median(poses[:, [*COLUMNS["hip"], *COLUMNS["shoulder"]]], axis=1)
        torso = np.where(np.isnan(torso), np.nanmean(poses[:, SCORED], axis=1), torso)
        head = np.hypot(*(poses[:, HEAD_TOP] - poses[:, UPPER_NECK]).T)
        spread = np.sqrt(np.nanvar(poses[:, SCORED], axis=1).sum(axis=1))
    return torso, np.column_stack([head, spread]) / _USUAL_SIZES / HEAD_SIZE_PER_SCALE


@np.errstate(all="ignore")
def misplaced(poses: Floats, rows: Ints, places: Places, noun: str) -> list[Problem]:
    """Rows left at zero, and the worst stretch of the others. `rows` has each pose's person or group."""
    count, (torsos, scales) = len(places.scale), outlines(poses)
    zoom = scales / places.scale[rows, None]

    def served(torsos: Floats, step: int = 0) -> Bools:
        """The rows that a pose fits, of those which stand `step` rows later."""
        owners = (rows - step) % count
        return np.isin(np.arange(count), owners[places.fit(torsos, scales, owners)])

    blank = np.isin(np.arange(count), np.setdiff1d(rows, rows[~is_unfilled(poses)])) & (places.scale > 0)
    problems, judged = list(unfilled_rows(blank, noun)), ~blank & (places.scale > 0)
    astray = judged & ~served(torsos)
    start, end, excess = best_stretch(astray - _USUALLY_ASTRAY * judged)
    slightly_off = list(_slightly_off(places.offsets(torsos, rows), zoom, rows, noun))[:1]
    if excess < 1 + np.log(count):  # What chance gives grows with the logarithm of the length.
        return problems + slightly_off

    stretch = np.flatnonzero(judged[start:end]) + start
    step = max(_STEPS, key=lambda step: served(torsos, step)[stretch].sum())
    lost = stretch[astray[stretch]]
    given = np.isin(rows, lost) & np.isfinite(torsos).all(axis=1)
    in_step = given.sum() > 1 and np.corrcoef(torsos[given, 0], places.box[rows[given], 0])[0, 1] > _IN_STEP
    if 2 * given.sum() < len(lost):
        code, cause = "unfilled-rows", "Most are empty. Check that every batch was stored."
    elif step and served(torsos, step)[stretch].mean() >= _NEARLY_ALL:
        way = f"{counted(abs(step), noun)} too {'late' if step > 0 else 'early'}"
        code, cause = "shifted-rows", f"They look shifted: each stands {way} in the file."
    elif served(torsos[:, ::-1])[lost].mean() >= _NEARLY_ALL:
        code, cause = "y-before-x", "The coordinates look like y before x. Give x first."
    elif sized := _odd_size(zoom[given], _SAME_SIZE if in_step else _SIZE_RANGE):
        code, cause = "crop-transform", f"They look {sized}. Give pixels of the original image."
    elif in_step and slightly_off:
        return problems + slightly_off
    else:
        code, cause = "wrong-order", "Their order may not be RELEASE's, or their pixels not the image's."
    which = f"{len(lost):,} of the {noun}s {start + 1:,} to {end:,}"
    return [*problems, Problem(code, f"{which} miss their people's position or scale. {cause}")]


def _slightly_off(offsets: Floats, zoom: Floats, rows: Ints, noun: str) -> Iterator[Problem]:
    """Mistakes that leave each pose near its person, and show only in the majority of a stretch."""
    near = np.hypot(*offsets.T) <= _REACH
    small, large = zoom[:, 0] < _SAME_SIZE[0], zoom[:, 0] > _SAME_SIZE[1]
    for odd, how in (small, ""), (large, ""), (offsets[:, 1] < -_HIGH, "too high"):
        start, end, majority = best_stretch(np.sign(np.bincount(rows, np.where(odd, 1, -1) * near)))
        own = zoom[near & (start <= rows) & (rows < end)]
        if majority >= _CLEAR_MAJORITY and (how := how or _odd_size(own, _SAME_SIZE)):
            says = f"the poses of the {noun}s {start + 1:,} to {end:,} look {how} for their people."
            yield Problem("crop-transform", f"{says} Check the transform from the crop back to the image.")


def _beyond(zoom: Floats, limits: tuple[float, float]) -> Bools:
    """Head and body must agree, since models differ in where they put the head top, or hidden joints."""
    return np.asarray((zoom < limits[0]).all(axis=-1) | (zoom > limits[1]).all(axis=-1))


def _odd_size(zoom: Floats, limits: tuple[float, float]) -> str:
    known = zoom[np.isfinite(np.log(zoom)).all(axis=1)]
    typical = np.percentile(known, [25, 75], axis=0).mean(axis=0) if len(known) else np.ones(2)
    return size_in_words(typical[[0, 0]]) if _beyond(typical, limits) else ""

"""The mistakes between a crop and its image: one scale and shift, fitted from the labels to the poses."""

import math

import numpy as np

from mpii_ref.arrays import Floats
from mpii_ref.geometry import CROP_DROP, CROP_ZOOM, HEAD_SIZE_PER_SCALE
from mpii_ref.joints import SCORED
from mpii_ref.multi import Pairs

# The usual crop's width, and how far its centre lies below the person's position, in head sizes.
_WIDTH, _DROP = 200 * CROP_ZOOM / HEAD_SIZE_PER_SCALE, CROP_DROP / HEAD_SIZE_PER_SCALE
_CELLS = 64
# By themselves, the public models are up to 0.07 head sizes off along each axis, and 2% off in size.
_OWN_SHIFT, _LEAST_MOVE, _SAME_SIZE = 0.075, 0.12, 0.04
_ROUNDS = 6


@np.errstate(all="ignore")
def fitted_back(
    gt: Floats, pred: Floats, head_size: Floats, pairs: Pairs, crop: tuple[Floats, Floats] | None
) -> tuple[str, Floats] | None:
    """What is wrong, and the poses without it. `crop` is the origin and unit of each pose's person."""
    image: tuple[Floats, Floats] = np.zeros((len(pred), 1, 1)), np.ones((len(pred), 1, 1))
    # The frame of the people, and the frame in which the poses would be a scaled and shifted copy of them.
    theories = [(image, image, _about_corner)]
    if crop:
        theories += [(crop, crop, _about_person), (crop, image, _left_in_crop)]
    rows, sizes, fits = pairs.pose, head_size[pairs.person, None, None], []
    for (origin, unit), (their_origin, their_unit), describe in theories:
        wanted = (gt[pairs.person] - origin[rows]) / unit[rows]
        given = (pred[rows] - their_origin[rows]) / their_unit[rows]
        error, zoom, shift = _fit(wanted, given, np.broadcast_to(unit[rows] / sizes, given.shape))
        if (zoom > 0).all():
            stretch = unit / their_unit / zoom
            offset = origin - stretch * (their_origin + their_unit * shift)
            fits.append((error, describe(zoom, shift), stretch, offset))
    if not fits:
        return None
    _, says, stretch, offset = min(fits, key=lambda fit: fit[0])
    across, down = (((stretch[rows] - 1) * pred[rows] + offset[rows]) / sizes).T
    # A model's own bias can hide half of a shift along one axis. But that bias is alike along both.
    moves = np.maximum(np.hypot(across, down), np.abs(across - down))
    moved = np.sum(moves > _LEAST_MOVE) > np.sum(moves <= _LEAST_MOVE)
    return (says, stretch * pred + offset) if moved else None


def _fit(wanted: Floats, given: Floats, in_heads: Floats) -> tuple[float, Floats, Floats]:
    """Least squares along each axis, in which a round trusts the joints that the last one explained."""
    table = np.array([each[:, SCORED].reshape(-1, 2).T for each in (wanted, given, in_heads)])
    wanted, given, in_heads = table.compress(np.isfinite(table).all(axis=(0, 1)), axis=2)
    if not (count := wanted.shape[1]):
        return np.inf, np.zeros(2), np.zeros(2)
    low, middle, high = (np.sort([wanted, given])[..., [count * quarter // 4]] for quarter in (1, 2, 3))
    zoom = (high - low)[1] / (high - low)[0]
    shift = middle[1] - zoom * middle[0]
    for _ in range(_ROUNDS):
        errors = ((((given - shift) / zoom - wanted) * in_heads) ** 2).sum(axis=0)
        # A quarter of the pairs are right even in groups, where every pose is tried on everybody.
        typical = np.partition(errors, count // 4)[count // 4] + _OWN_SHIFT**2
        weights = (in_heads[0] / (1 + errors / (4 * typical))) ** 2
        weights /= weights.sum()
        centred = wanted - (wanted @ weights)[:, None]
        zoom = ((centred * given) @ weights / (centred**2 @ weights))[:, None]
        shift = ((given - zoom * wanted) @ weights)[:, None]
    return typical, zoom[:, 0], shift[:, 0]


def _about_corner(zoom: Floats, shift: Floats) -> str:
    if sized := size_in_words(zoom):
        return f"the coordinates look {sized}, as those of a resized image. Give pixels of the original."
    return f"the poses look {shift_in_words(shift, 'pixels', 0)}. Check the offset of the crop or border."


def _about_person(zoom: Floats, shift: Floats) -> str:
    sized, causes = size_in_words(zoom), []
    if sized:
        usual = np.abs(np.abs(np.log(zoom)) - np.log(CROP_ZOOM)).max() < _SAME_SIZE
        causes.append(f"{sized}: the usual padding" if usual else f"{sized} about each person")
        # The crop may have been scaled about the position, or about its lower centre.
        shift = min(
            shift, shift + (zoom - 1) * [0, _DROP], key=lambda each: abs(math.remainder(each[1], _DROP))
        )
    if not sized or np.linalg.norm(shift) > _LEAST_MOVE:
        causes.append(shift_in_words(shift, "head sizes", _OWN_SHIFT))
        if np.linalg.norm(np.abs(shift) - [0, _DROP]) < _LEAST_MOVE:
            causes[-1] += f": the usual crop's centre lies {_DROP} below the position, or 15 x scale pixels"
        elif np.abs(shift).max() < _DROP:
            causes[-1] += f": a cell of the usual {_CELLS} x {_CELLS} heatmap is {_WIDTH / _CELLS:.2f}"
    return f"the poses look {', and '.join(causes)}. Check the transform from the crop back to the image."


def _left_in_crop(zoom: Floats, shift: Floats) -> str:
    return (
        f"the coordinates look like those of a crop or heatmap, about {_WIDTH * zoom[0]:.3g} wide. Transform "
        "them back to the pixels of the whole image."
    )


def size_in_words(zoom: Floats) -> str:
    """
    >>> size_in_words(np.array([0.8, 0.8])), size_in_words(np.array([1.5, 1.01]))
    ('1.25 times too small', '1.50 times too wide')
    """
    words = [("narrow", "wide"), ("short", "tall")]
    if abs(np.log(zoom[0] / zoom[1])) < _SAME_SIZE:
        zoom, words = zoom.mean(keepdims=True), [("small", "large")]
    return " and ".join(
        f"{max(each, 1 / each):.2f} times too {pair[each > 1]}"
        for each, pair in zip(zoom.tolist(), words, strict=True)
        if abs(each - 1) > _SAME_SIZE
    )


def shift_in_words(shift: Floats, unit: str, least: float) -> str:
    words = ("far left", "far right"), ("high", "low")
    return " and ".join(
        f"{abs(each):.2f} {unit} too {pair[each > 0]}"
        for each, pair in zip(shift.tolist(), words, strict=True)
        if abs(each) >= min(least, np.abs(shift).max())
    )

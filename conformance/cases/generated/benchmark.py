"""Synthetic scenes that resemble the validation set, with a good method's predictions.

The tables are summary figures of the real files, which docs/benchmarks.md names. A table from 0 to 1
maps a cumulative share to a value. Lengths are in head sizes, unless they are said to be in pixels.
"""

from collections.abc import Mapping

import numpy as np

from conformance.cases.generated.assembly import (
    Bodies,
    Poses,
    multi_scene,
    places_in_groups,
    single_scene,
)
from conformance.cases.generated.dice import Dice, length, pick, quantile
from conformance.cases.scene import MultiScene, SingleScene
from mpii_ref.arrays import Floats, Ints

_HEAD_PIXELS = {0: 15, 0.01: 22, 0.1: 34.5, 0.25: 47.5, 0.5: 69, 0.75: 101, 0.9: 144, 0.99: 235, 1: 310}
_HEAD_ASPECT = {0: 0.5, 0.05: 0.62, 0.25: 0.7, 0.5: 0.77, 0.75: 0.85, 0.95: 1.02, 1: 1.3}
_HEAD_X_PIXELS = {0: 40, 0.1: 258, 0.5: 628, 0.9: 1114, 1: 1700}
_HEAD_Y_PIXELS = {0: 30, 0.1: 92, 0.5: 201, 0.9: 401, 1: 650}
_HEAD_CUT_OFF = 0.005
_CLICKED = [0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 15]  # These lie on whole pixels.
_BODY_SCALE = {0: 0.45, 0.05: 0.7, 0.25: 0.91, 0.5: 1.02, 0.75: 1.13, 0.95: 1.3, 1: 1.55}
# The share of its full width that a body shows. It is negative for somebody seen from behind.
_TURN = {0: -1.3, 0.12: -0.7, 0.2: 0, 0.32: 0.6, 0.6: 1.05, 1: 1.45}
# Each joint: the one that it hangs from, the usual step from there, and how much that step varies.
_SKELETON = {
    7: (8, (0, 0.24), 0.1),
    12: (7, (-0.7, 0), 0.12),
    13: (7, (0.7, 0), 0.12),
    6: (7, (0, 2.27), 0.3),
    2: (6, (-0.42, 0), 0.08),
    3: (6, (0.42, 0), 0.08),
    1: (2, (0, 1.45), 0.55),
    4: (3, (0, 1.45), 0.55),
    0: (1, (0, 1.45), 0.5),
    5: (4, (0, 1.45), 0.5),
    11: (12, (-0.25, 0.95), 0.45),
    14: (13, (0.25, 0.95), 0.45),
    10: (11, (0.15, 0.35), 0.6),
    15: (14, (-0.15, 0.35), 0.6),
}
# Of 1,000 people, how many lack these joints.
_UNANNOTATED = {
    (): 700, (0, 5): 100, (0, 1, 4, 5): 122, (0, 1, 2, 3, 4, 5, 6): 21, (0,): 15, (5,): 14, (0, 4, 5): 5,
    (0, 1, 5): 4, (15,): 4, (10,): 3, (14, 15): 3, (10, 11): 3, (0, 5, 7, 8, 9, 13, 14, 15): 3, (7, 8, 9): 3,
}  # fmt: skip
# For each kind of joint, how many of 1,000 predictions lie within each of these distances.
_DISTANCES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.45, 0.5, 0.55, 0.6, 0.75, 1, 2, 4)
_SINGLE_WITHIN = {
    (0, 5): (47, 175, 474, 669, 755, 781, 804, 820, 836, 864, 897, 964, 993),
    (1, 4): (41, 165, 476, 681, 778, 809, 832, 849, 868, 899, 931, 983, 998),
    (2, 3): (29, 110, 375, 625, 780, 833, 870, 895, 914, 952, 978, 996, 999),
    (6,): (34, 142, 449, 706, 842, 881, 911, 936, 949, 971, 985, 997, 999),
    (7,): (84, 301, 746, 928, 971, 978, 982, 985, 988, 991, 994, 998, 999),
    (8,): (99, 336, 813, 949, 972, 975, 977, 981, 982, 985, 990, 997, 999),
    (9,): (113, 351, 752, 896, 943, 951, 959, 968, 970, 978, 983, 994, 998),
    (10, 15): (61, 221, 566, 728, 799, 823, 842, 855, 865, 894, 925, 974, 997),
    (11, 14): (60, 228, 622, 783, 853, 875, 891, 904, 913, 936, 955, 987, 998),
    (12, 13): (71, 248, 656, 852, 926, 944, 952, 960, 966, 974, 982, 996, 999),
}
_MULTI_WITHIN = {
    (0, 5): (121, 314, 583, 707, 772, 797, 814, 828, 838, 867, 900, 965, 991),
    (1, 4): (79, 246, 530, 692, 773, 801, 824, 843, 858, 893, 921, 983, 996),
    (2, 3, 6): (41, 148, 385, 612, 774, 822, 855, 892, 916, 948, 975, 998, 999),
    (7, 8, 9): (180, 504, 870, 957, 980, 983, 986, 987, 988, 991, 993, 998, 999),
    (10, 15): (147, 373, 620, 727, 791, 808, 828, 841, 847, 877, 909, 967, 995),
    (11, 14): (138, 397, 674, 789, 851, 876, 891, 899, 911, 932, 954, 986, 999),
    (12, 13): (126, 363, 733, 883, 943, 954, 962, 966, 969, 977, 982, 998, 999),
}
_GROUPS_OF_SIZE = [0, 0, 239, 63, 24, 12, 8, 1, 3]
_TO_NEIGHBOUR = {0: 0.6, 0.1: 1.4, 0.5: 2.7, 0.9: 5, 1: 8}
_PREDICTED = np.array([90, 96, 98, 98, 96, 90, 0, 0, 100, 98, 95, 96, 99, 99, 96, 95]) / 100
_SCORES = {0: 0.1, 0.05: 0.215, 0.1: 0.32, 0.25: 0.58, 0.5: 0.765, 0.75: 0.84, 0.99: 0.91, 1: 0.99}
# The shares of people who get no pose, a second partial pose, and a bystander's pose beside them.
_LOST, _REPEATED, _BYSTANDER = 0.045, 0.006, 0.036


def people(dice: Dice, size: int) -> SingleScene:
    head_share = dice.spread(size)
    bodies = _bodies(dice, quantile(_HEAD_PIXELS, head_share), _head_places(dice, size))
    # Some people are harder than others, and small people are harder than large ones.
    hardness = 0.8 * dice.bell(size) - head_share
    distances = _distances(_SINGLE_WITHIN, dice.shares(hardness[:, None] + dice.bell(size, 16)))
    errors = dice.directions(size, 16, lean=(0.4, 0.3)) * (distances * bodies.head_size[:, None])[..., None]
    return single_scene(bodies, bodies.joints + errors)


def groups(dice: Dice, size: int) -> MultiScene:
    counts = pick(_GROUPS_OF_SIZE, dice.spread(size))
    group, place = places_in_groups(counts)
    count = len(group)
    head_share = dice.spread(size)[group]
    usual_head = quantile(_HEAD_PIXELS, head_share)
    gaps = np.floor(quantile(_TO_NEIGHBOUR, dice.spread(count)) * usual_head).astype(np.int64).cumsum()
    steps = np.stack([gaps - gaps[np.arange(count) - place], 0.5 * usual_head * dice.bell(count)], axis=1)
    # The first of a group tends to be its most prominent member.
    head_size = usual_head * (1 + 0.11 * dice.bell(count) + 0.06 * (place == 0))
    bodies = _bodies(dice, head_size, _head_places(dice, size)[group] + steps)

    hardness = 0.9 * dice.bell(count) - 0.5 * head_share
    neighbour = np.arange(count) + np.where((place % 2 == 0) & (place + 1 < counts[group]), 1, -1)
    own, second = (_poses(dice, bodies, group, neighbour, hardness) for _ in range(2))
    # The first of a group is always found, since no real group is without a pose.
    found = (place == 0) | (dice.spread(count) > _LOST)
    lot = dice.spread(count)
    repeated, bystander = lot < _REPEATED, lot > 1 - _BYSTANDER
    aside = np.stack([0.45 * (bodies.joints[neighbour] - bodies.joints)[:, 8, 0], 1.2 * bodies.head_size], 1)
    part = dice.chance(0.4, count, 16) | np.isin(np.arange(16), (8, 9, 12, 13))
    points = second.points + (aside * bystander[:, None])[:, None]
    second = Poses(group, points, 0.8 * second.scores + 0.02, second.predicted & part)

    poses = Poses._make(map(np.concatenate, zip(own, second, strict=True)))
    kept = np.flatnonzero(np.concatenate([found, repeated | bystander]))
    order = dice.bell(2 * count) - 0.6 * np.tile(place, 2)
    return multi_scene(counts, bodies, poses.take(kept[np.lexsort((order[kept], poses.group[kept]))]))


def _head_places(dice: Dice, count: int) -> Floats:
    return np.stack([quantile(table, dice.spread(count)) for table in (_HEAD_X_PIXELS, _HEAD_Y_PIXELS)], 1)


def _bodies(dice: Dice, head_size: Floats, middle: Floats) -> Bodies:
    count = len(head_size)
    sides = np.stack([quantile(_HEAD_ASPECT, dice.spread(count)), np.ones(count)], axis=1)
    sides *= (head_size / 0.6 / length(sides))[:, None]
    middle = np.maximum(middle, sides / 2 + 2)
    middle[:, 1] = np.where(dice.spread(count) < _HEAD_CUT_OFF, 0.55 * head_size, middle[:, 1])
    head_box = np.floor(np.hstack([middle - sides / 2, middle + sides / 2]))

    joints = np.empty((count, 16, 2))
    # The head segment is 0.8 of the box's diagonal.
    joints[:, 8] = dice.directions(count, lean=(0, 4)) * (0.4 / 0.6)
    joints[:, 9] = -joints[:, 8]
    scale = quantile(_BODY_SCALE, dice.spread(count))[:, None]
    turn = np.stack([quantile(_TURN, dice.spread(count)), np.ones(count)], axis=1)
    for joint, (parent, step, spread) in _SKELETON.items():
        joints[:, joint] = joints[:, parent] + scale * (turn * step + spread * dice.bell(count, 2))
    pixels = middle[:, None] + joints * head_size[:, None, None]
    pixels[:, _CLICKED] = np.floor(pixels[:, _CLICKED])

    patterns = np.array([[joint not in lacking for joint in range(16)] for lacking in _UNANNOTATED])
    annotated = patterns[pick(list(_UNANNOTATED.values()), dice.spread(count))]
    # Only the head's joints, which follow from its box, may lie outside the image.
    shift = np.maximum(2 - np.where(annotated[..., None], pixels, np.inf)[:, _CLICKED].min(axis=1), 0)
    return Bodies(pixels + shift[:, None], head_box + np.tile(shift, 2), annotated)


def _distances(within: Mapping[tuple[int, ...], tuple[int, ...]], shares: Floats) -> Floats:
    distances = np.empty_like(shares)
    for joints, counts in within.items():
        table = {0: 0, **{n / 1000: d for n, d in zip(counts, _DISTANCES, strict=True)}, 1: 6}
        distances[:, joints] = quantile(table, shares[:, joints])
    return distances


def _poses(dice: Dice, bodies: Bodies, group: Ints, neighbour: Ints, hardness: Floats) -> Poses:
    """A pose for each person. A point that is further off tends to have a lower score."""
    count = len(group)
    # Neighbours tend to miss the same joint, and have then exchanged it.
    noise = dice.bell(count, 16)
    distances = _distances(
        _MULTI_WITHIN, dice.shares(hardness[:, None] + 0.95 * noise + 0.3 * noise[neighbour])
    )
    errors = dice.directions(count, 16) * (distances * bodies.head_size[:, None])[..., None]
    is_mutual = neighbour[neighbour] == np.arange(count)
    exchanged = (np.minimum(distances, distances[neighbour]) > 0.75) & is_mutual[:, None]
    points = np.where(exchanged[..., None], bodies.joints[neighbour] + 0.1 * errors, bodies.joints + errors)

    doubt = 2.85 * np.minimum(distances, 0.8) + 2 * ~bodies.annotated
    doubt += 0.3 * dice.bell(count, 1) + dice.bell(count, 16)
    predicted = dice.chance(np.where(bodies.annotated, _PREDICTED, 0.2 * _PREDICTED), count, 16)
    scores = np.zeros((count, 16))
    scores[predicted] = quantile(_SCORES, dice.shares(-doubt[predicted]))
    return Poses(group, points, scores, predicted)

"""Scenes in which nothing is unusual but the number of rows, of people in a group, of poses or of ties.

People stand far apart, every hit is well inside the radius and every miss well outside it.
"""

import numpy as np

from conformance.cases.generated.assembly import (
    Bodies,
    Poses,
    multi_scene,
    places_in_groups,
    single_scene,
)
from conformance.cases.generated.dice import Dice, ranks
from conformance.cases.scene import MultiScene, SingleScene
from mpii_ref.arrays import Bools, Floats, Ints

# In head sizes, from the middle of the head.
_BODY = np.array(
    [
        (-0.9, -0.8, -0.6, 0.6, 0.8, 0.9, 0, 0, 0, 0, -2.0, -1.6, -1.0, 1.0, 1.6, 2.0),
        (8.0, 6.0, 4.0, 4.0, 6.0, 8.0, 4.0, 1.1, 0.65, -0.65, 3.8, 2.5, 1.1, 1.1, 2.5, 3.8),
    ]
).T
_HEAD = np.isin(np.arange(16), (8, 9))
_UNSCORED = np.isin(np.arange(16), (6, 7))
_APART, _IN_A_ROW = 1024, 12


def people(dice: Dice, size: int, density: float) -> SingleScene:
    accuracy, annotation = _along_the_rows(size, density)
    bodies = _bodies(dice, np.zeros(size, dtype=np.int64), annotation)
    return single_scene(bodies, _guesses(dice, bodies, _hits(dice, accuracy)))


def groups(dice: Dice, size: int, density: float, false_heads: bool = False) -> MultiScene:
    """Groups of one or two, more often two where annotation is dense, with a pose for each person.

    `false_heads` adds a stray pose for each, so that a cap on detections shows without many more people.
    """
    accuracy, annotation = _along_the_rows(size, density)
    counts = 1 + dice.chance(annotation, size)
    group, place = places_in_groups(counts)
    bodies = _bodies(dice, place, annotation[group] * annotation[group])
    hits = _hits(dice, accuracy[group])
    scores = dice.between(0.2, 0.75, len(group), 16) + 0.2 * hits
    predicted = bodies.annotated | dice.chance(0.03, len(group), 16)
    poses = Poses(group, _guesses(dice, bodies, hits), scores, predicted)
    if false_heads:
        stray_scores = dice.between(0.4, 0.95, len(group), 16)
        strays = Poses(group, poses.points + _APART / 2, stray_scores, np.broadcast_to(_HEAD, hits.shape))
        poses = Poses._make(map(np.concatenate, zip(poses, strays, strict=True)))
    order = np.lexsort((dice.between(0, 1, len(poses.group)), poses.group))
    return multi_scene(counts, bodies, poses.take(order))


def tied_scores(dice: Dice, size: int) -> MultiScene:
    """Scores in eighths. Accuracy falls along the rows, so any other order of the ties changes AP."""
    scene = groups(dice, size, density=0.3)
    for group in scene.groups:
        group["pred"] = np.dstack([group["pred"][..., :2], np.floor(group["pred"][..., 2] * 8) / 8])
    return scene


def many_people(dice: Dice, size: int) -> MultiScene:
    """One large group, in which the first seven and the last seven people are found, then a small group."""
    counts = np.array([size, 1])
    group, place = places_in_groups(counts)
    found = np.flatnonzero((place < 7) | (place >= size - 7))
    bodies = _bodies(dice, place, np.where((place < 7) | (place >= size - 7), 1, 0.05))
    guesses = _guesses(dice, bodies, _hits(dice, np.full(size + 1, 0.85)))
    everything = np.ones((size + 1, 16), dtype=bool)
    poses = Poses(group, guesses, dice.between(0.2, 0.95, size + 1, 16), everything)
    return multi_scene(counts, bodies, poses.take(found))


def many_poses(dice: Dice, size: int) -> MultiScene:
    """Four people and many poses, then a small group.

    The true poses are the first and the last in the list, and the highest and the lowest in score.
    """
    counts = np.array([4, 1])
    bodies = _bodies(dice, places_in_groups(counts)[1], np.ones(5))
    true = [0, size // 2, size - 2, size - 1, size]
    points = bodies.joints[0] + dice.between(0, _APART, size + 1, 1, 2) + [0, _APART]
    points[true] = _guesses(dice, bodies, np.ones((5, 16), dtype=bool))
    confidence = dice.between(0, 1, size + 1)
    confidence[true] = 0.5, 2, -1, 0.25, 3
    scores = 0.2 + 0.75 * (ranks(confidence)[:, None] + dice.between(0, 0.5, size + 1, 16)) / (size + 1)
    everything = np.ones((size + 1, 16), dtype=bool)
    return multi_scene(counts, bodies, Poses(np.repeat([0, 1], [size, 1]), points, scores, everything))


def _along_the_rows(size: int, density: float) -> tuple[Floats, Floats]:
    """The chance that a joint is hit, and that it is annotated.

    Both fall from row to row, so that any part differs from the whole, and a mean of batches from the pooled
    rate. The first and the last row are complete and poorly predicted, so that losing just one shows.
    """
    along = (np.arange(size) + 0.5) / size
    accuracy, annotation = 0.98 - 0.6 * along, density + 0.6 * (0.5 - along)
    accuracy[[0, -1]], annotation[[0, -1]] = 0, 1
    return accuracy, annotation


def _bodies(dice: Dice, place: Ints, annotation: Floats) -> Bodies:
    count = len(place)
    half_head = np.floor(dice.between(8, 36, count, 1) * [1, 1.3] + dice.between(0, 4, count, 2))
    spot = np.stack([place % _IN_A_ROW, place // _IN_A_ROW], axis=1)
    middle = np.floor(dice.between(320, 480, count, 2)) + _APART * spot
    joints = middle[:, None] + (_BODY + dice.between(-0.1, 0.1, count, 16, 2)) * 1.5 * half_head[:, None, 1:]
    annotated = dice.chance(annotation[:, None], count, 16)
    annotated &= ~_UNSCORED | (annotation[:, None] >= 1) | dice.chance(0.125, count, 1)
    return Bodies(np.floor(joints), np.hstack([middle - half_head, middle + half_head]), annotated | _HEAD)


def _hits(dice: Dice, accuracy: Floats) -> Bools:
    """The neck is always hit, so that each pose finds its person."""
    hits = dice.chance(accuracy[:, None], len(accuracy), 16)
    hits[:, 8] = True
    return hits


def _guesses(dice: Dice, bodies: Bodies, hits: Bools) -> Floats:
    distances = dice.between(0.02, 0.22, *hits.shape) + 1.25 * ~hits
    errors = dice.directions(*hits.shape) * (distances * bodies.head_size[:, None])[..., None]
    guesses: Floats = bodies.joints + errors
    return guesses

"""Cases whose Total alone measures a parameter: the radius, a pixel offset, or the order of joints."""

from collections.abc import Iterable, Iterator

import numpy as np

from conformance.cases.case import Draft
from conformance.cases.figures import ALL, BODY, HIT, Error, Figure, figure, group
from conformance.cases.scene import MultiScene, Scene
from mpii_ref.arrays import Floats
from tools.drafts.scenes import core, edge, people

_PEOPLE = 16
_ENLARGEMENT = 128  # On a figure this many times larger, an offset or rounding of a pixel does not show.


def drafts() -> Iterator[Draft]:
    marks = np.arange(16 * _PEOPLE)
    for fifth in range(5):
        why = "Distances from 0 to 1.3 in steps of 0.005, so that Total tells the radius. Five interleave."
        for scene in _both(_enlarged(0.005 * marks + 0.001 * fifth + 0.0005)):
            yield edge(f"ruler/radius-{fifth + 1}", "C1 C2", why, scene)
    why = "Distances from 0.02 to 32, for a radius that is far off."
    for scene in _both(_enlarged(0.0205 + marks * marks * marks / 2**19)):
        yield edge("ruler/radius-wide", "C1 C2", why, scene)
    for name, (x, y) in {"right": (1, 0), "left": (-1, 0), "down": (0, 1), "up": (0, -1)}.items():
        why = f"Errors {name}ward in steps of 1/8 px. Against the opposite ruler, Total tells a pixel offset."
        for scene in _both(_dealt((x * length, y * length) for length in marks / 8 + 1 / 32)):
            yield core(f"ruler/{name}", "C2 C4", why, scene)
    for joint in ALL:
        why = (
            f"Prediction k lies on joint {joint} for k + 1 people, so Total tells which is compared with it."
        )
        for scene in _both([_aimed_at(joint, first) for first in ALL], aim=BODY[joint]):
            yield core(f"ruler/order-{joint}", "C3", why, scene)


def _dealt(errors: Iterable[Error]) -> list[Figure]:
    """Deal the errors out joint by joint, so that every joint type and every average sees the whole range."""
    rows = np.array(list(errors)).reshape(_PEOPLE, 16, 2)
    return [figure(dict(enumerate(np.roll(row, 5 * place, axis=0)))) for place, row in enumerate(rows)]


def _enlarged(distances: Iterable[float]) -> list[Figure]:
    pixels = ((round(distance * 30 * _ENLARGEMENT) / _ENLARGEMENT, 0.0) for distance in distances)
    return [
        Figure(each.gt * _ENLARGEMENT, each.head_box * _ENLARGEMENT, each.pred * _ENLARGEMENT)
        for each in _dealt(pixels)
    ]


def _aimed_at(joint: int, first: int) -> Figure:
    subject = figure(rest=(0, 512))
    subject.pred[first:] = BODY[joint] + HIT
    return subject


def _both(figures: list[Figure], aim: Floats | None = None) -> Iterator[Scene]:
    yield people(*figures)
    # The nearer a point is to its aim, the higher its score, so that each AP is just the share that matches.
    gaps = [np.abs(each.pred - (each.gt if aim is None else aim)).sum(axis=1) for each in figures]
    scores = np.round(1 - np.array(gaps) / (2 * np.max(gaps)), 6)
    yield MultiScene([group([each], each.pose(score)) for each, score in zip(figures, scores, strict=True)])

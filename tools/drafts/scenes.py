"""Scenes of stick figures, and the drafts that hold them."""

from collections.abc import Iterable

import numpy as np

from conformance.cases import Draft, MultiScene, Scene, SingleScene, Tier
from conformance.cases.figures import ALL, Figure, figure, group
from mpii_ref.arrays import Floats


def groups(*chosen: dict[str, Floats]) -> MultiScene:
    """These groups, then an ordinary one, since some evaluators fail on a lone group or a missing joint."""
    return MultiScene([*chosen, group([figure()], figure().pose(1 / 16))])


def but(*joints: int) -> list[int]:
    return [joint for joint in ALL if joint not in joints]


def in_a_row(figures: Iterable[Figure]) -> list[Figure]:
    return [each.moved(256 * place) for place, each in enumerate(figures)]


def people(*figures: Figure) -> SingleScene:
    """The first figure stays where it is, and the others stand to its right."""
    row = in_a_row(figures)
    return SingleScene(
        gt=np.array([each.gt for each in row]).reshape(-1, 16, 2),
        pred=np.array([each.pred for each in row]).reshape(-1, 16, 2),
        head_box=np.array([each.head_box for each in row]).reshape(-1, 4),
    )


def each_alone(*figures: Figure) -> MultiScene:
    """A group for each figure, whose prediction is the group's one pose. Scores fall from group to group."""
    return groups(*(group([each], each.pose(1 - (place + 1) / 64)) for place, each in enumerate(figures)))


def core(id_: str, rules: str, why: str, scene: Scene) -> Draft:
    return draft("core", id_, rules, why, scene)


def edge(id_: str, rules: str, why: str, scene: Scene) -> Draft:
    return draft("edge", id_, rules, why, scene)


def draft(tier: Tier, id_: str, rules: str, why: str, scene: Scene) -> Draft:
    return Draft(f"{scene.task}/{id_}", tier, tuple(rules.split()), why, scene)

"""From a scene to what the metrics score, by the reference's rules."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from conformance._scenes import MultiScene, Scene, SingleScene
from mpii_ref._annolist import Annolist, Release, parse_annolist, parse_groups, parse_release
from mpii_ref._arrays import Ints
from mpii_ref._errors import InputError
from mpii_ref._geometry import scaled_diagonal
from mpii_ref._inputs import Groups, People, pack_groups
from mpii_ref._matlab import MatValue
from mpii_ref._objections import Objection, multi_objections, single_objections
from mpii_ref._pairing import pair_single, paired_groups, paired_people, scored_groups


@dataclass(frozen=True, eq=False)
class Tables:
    """The official files of one scene, parsed."""

    truth: Annolist
    release: Release
    submission: Annolist
    groups: list[tuple[int, Ints]] | None
    """None in the single-person task."""


def parse_variables(variables: Mapping[str, MatValue]) -> Tables:
    return Tables(
        parse_annolist(variables["annolist"]),
        parse_release(variables["RELEASE"]),
        parse_annolist(variables["pred"]),
        parse_groups(variables["groups"]) if "groups" in variables else None,
    )


def pair_tables(tables: Tables) -> People | Groups:
    """Raises InputError wherever the toolkit raises, even if the meaning is plain."""
    truth, submission = tables.truth, tables.submission
    if tables.groups is None:
        pairing = pair_single(truth, tables.release, submission)
        _raise_first(single_objections(truth, submission, pairing))
        return paired_people(truth, submission, pairing)
    members = scored_groups(truth, tables.release, tables.groups)
    groups = paired_groups(truth, members, submission)
    _raise_first(multi_objections(truth, members, submission))
    return groups


def _raise_first(objections: list[Objection]) -> None:
    if objections:
        raise InputError(f"{objections[0].rule}: {objections[0].message}")


def read_scene(scene: Scene) -> People | Groups:
    if isinstance(scene, SingleScene):
        occluded = np.zeros((len(scene.gt), 16), dtype=bool)
        return People(scene.gt, scene.pred, scene.head_box, scaled_diagonal(scene.head_box), occluded)
    if isinstance(scene, MultiScene):
        return pack_groups(scene.groups)
    return pair_tables(parse_variables(scene.variables()))

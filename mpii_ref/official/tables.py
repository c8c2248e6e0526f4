"""From the variables of the official files to what the metrics score, exactly as the toolkit goes."""

from collections.abc import Mapping
from dataclasses import dataclass

from mpii_ref.arrays import Ints
from mpii_ref.errors import InputError
from mpii_ref.inputs import Groups, People
from mpii_ref.official.annolist import (
    Annolist,
    MatValue,
    Release,
    parse_annolist,
    parse_groups,
    parse_release,
)
from mpii_ref.official.pairing import pair_single, paired_groups, paired_people, scored_groups
from mpii_ref.official.problems import multi_toolkit_errors, single_toolkit_errors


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
    scored: People | Groups
    if tables.groups is None:
        pairing = pair_single(truth, tables.release, submission)
        scored = paired_people(truth, submission, pairing)
        errors = single_toolkit_errors(truth, submission, pairing)
    else:
        members = scored_groups(truth, tables.release, tables.groups)
        scored = paired_groups(truth, members, submission)
        errors = multi_toolkit_errors(truth, members, submission)
    if errors:
        raise InputError(f"{errors[0].rule}: {errors[0].message}")
    return scored

"""People, groups or poses that are lost, repeated or mispaired once there are many (S1, C5, M1, M5)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from conformance.deviations.catalogue.matching import pose_scores
from conformance.deviations.pipeline import Run
from conformance.deviations.record import MULTI, SINGLE, Choice, Count, Deviation
from mpii_ref.arrays import Bools, Ints
from mpii_ref.inputs import Groups, People, Scored, members, take, with_members

_Rows = Callable[[int, Any], Ints]
"""From the number of rows and the parameter, to the rows that are taken."""


def row_total(scored: Scored) -> int:
    """A row is a person in the single-person task, and a group in the other."""
    return len(scored.gt) if isinstance(scored, People) else len(scored.people_per_group)


def _pairing(id_: str, says: str, truth: _Rows, pred: _Rows, fix: str, **more: Any) -> Deviation:
    """The rows `truth` of the ground truth are scored against the rows `pred` of the predictions."""

    def paired(scored: Scored, run: Run, value: int) -> Scored:
        sides = truth(rows := row_total(scored), value), pred(rows, value)
        # The same object if nothing moves, which tells the diagnosis that no later stage changes.
        is_same = all(np.array_equal(side, np.arange(rows)) for side in sides)
        return scored if is_same else take(scored, *sides)

    return Deviation(id_, says, fix, Run.kept, then=paired, **more)


def _taking(id_: str, says: str, example: int, rows: _Rows, on_few_rows: bool = False) -> Deviation:
    parameter = Count(example, None if on_few_rows else row_total)
    return _pairing(id_, says, rows, rows, "Score every person or group exactly once.", parameter=parameter)


def _all(rows: int, _: int) -> Ints:
    return np.arange(rows)


def _dropped(rows: int, batch: int) -> Ints:
    return np.arange(rows // batch * batch)


def _wrapped(rows: int, batch: int) -> Ints:
    return np.arange(rows + -rows % batch) % max(rows, 1)


def _padded(rows: int, batch: int) -> Ints:
    return np.arange(rows + -rows % batch).clip(0, rows - 1)


def _short_batch(id_: str, id_if_only: str, fate: str, taken: _Rows) -> Iterator[Deviation]:
    """Some code spares a set that is smaller than one batch, and some does not."""

    def unless_only(rows: int, batch: int) -> Ints:
        return taken(rows, batch) if rows > batch else np.arange(rows)

    says = "A last batch that is short of {} is " + fate
    yield _taking(id_, f"{says}, unless it is the only batch.", 32, unless_only)
    yield _taking(id_if_only, f"{says}, even if it is the only batch.", 32, taken, on_few_rows=True)


def _sorting_as_text(id_: str, first: int) -> Deviation:
    def by_id(rows: int, digits: int) -> Ints:
        return np.argsort([str(row).zfill(digits) for row in range(first, first + rows)])

    says = f"Predictions are sorted as text by ids that start at {first} and have {{}} or more digits."
    return _pairing(
        id_, says, _all, by_id, "Sort the ids as numbers.", rule="C5", parameter=Choice(1, (1, 2, 3))
    )


def _with_heads(id_: str, says: str, owners: Callable[..., Ints], **more: Any) -> Deviation:
    """`owners` takes the people or groups, and any parameter, and says whose head measures each person."""

    def measured(scored: Scored, run: Run, *value: int) -> Scored:
        if np.array_equal(rows := owners(scored, *value), np.arange(len(scored.gt))):
            return scored
        return replace(scored, head_box=scored.head_box[rows], head_size=scored.head_size[rows])

    return Deviation(id_, says, "Use each person's own head box.", Run.kept, rule="C1", then=measured, **more)


def _one_head(which: str, row: int) -> Deviation:
    says = f"Everybody is measured by the head of the {which} person."
    return _with_heads(f"{which}-head-for-all", says, lambda scored: np.full(len(scored.gt), row))


def _first_of_group(groups: Groups) -> Ints:
    people = groups.people_per_group
    return np.repeat(np.cumsum(people) - people, people)


def _most_people(groups: Groups) -> int:
    return int(groups.people_per_group.max(initial=0))


def _most_poses(groups: Groups) -> int:
    return int(groups.poses_per_group.max(initial=0))


def _first_people(groups: Groups, run: Run, most: int) -> Groups:
    if _most_people(groups) <= most:
        return groups
    people, poses = groups.people_per_group, np.arange(len(groups.pred))
    kept = with_members(groups, members(people, slice(None), most), poses)
    return replace(kept, people_per_group=people.clip(0, most))


def _capping_poses(
    id_: str, which: str, order: Callable[[Groups], Ints], in_file_order: bool = True
) -> Deviation:
    def cap(groups: Groups, run: Run, most: int) -> Groups:
        poses = groups.poses_per_group
        if _most_poses(groups) <= most and in_file_order:
            return groups
        kept = order(groups)[members(poses, slice(None), most)]
        kept = np.sort(kept) if in_file_order else kept
        return replace(
            with_members(groups, np.arange(len(groups.gt)), kept), poses_per_group=poses.clip(0, most)
        )

    return Deviation(
        id_,
        f"Of each group, only the {which} are scored.",
        "Score every pose: the toolkit has no limit.",
        Run.kept,
        tasks=MULTI,
        rule="M5",
        then=cap,
        parameter=Count(20, _most_poses if in_file_order else None),
        rare_input="a group with over {} poses" if in_file_order else "",
    )


def _by_confidence(groups: Groups) -> Ints:
    mean = pose_scores(groups.scores, groups.predicted)
    return np.lexsort((-mean, np.repeat(np.arange(row_total(groups)), groups.poses_per_group)))


def _best_detections(detected: Bools, run: Run, most: int) -> Bools:
    if len(detected) <= most:
        return detected
    order = np.argsort(-np.where(detected, run.groups.scores[:, run.order], -np.inf), axis=0, kind="stable")
    kept: Bools = detected & (np.argsort(order, axis=0) < most)
    return kept


DEVIATIONS = [
    _taking(
        "first-rows-only",
        "Only the first {} people or groups are scored.",
        1000,
        lambda rows, most: np.arange(rows)[:most],
    ),
    _taking(
        "last-rows-only",
        "Only the last {} people or groups are scored.",
        1000,
        lambda rows, most: np.arange(rows)[-most:],
    ),
    _taking(
        "last-batch-only",
        "Only the last of the batches of {} is scored.",
        64,
        lambda rows, batch: np.arange(max(rows - 1, 0) // batch * batch, rows),
    ),
    *_short_batch("last-batch-dropped", "full-batches-only", "dropped", _dropped),
    *_short_batch("last-batch-wrapped", "every-set-wrapped", "filled up with rows from the start", _wrapped),
    *_short_batch("last-batch-padded", "every-set-padded", "filled up with copies of the last row", _padded),
    _sorting_as_text("ids-sorted-as-text", first=0),
    _sorting_as_text("one-based-ids-sorted-as-text", first=1),
    _pairing(
        "batches-sorted-as-text",
        "Batches of {} predictions are joined in the order of their numbers as text, so 10 comes before 2.",
        truth=_all,
        pred=lambda rows, batch: np.argsort((np.arange(rows) // batch).astype(str), kind="stable"),
        fix="Sort the batches by their numbers.",
        rule="C5",
        parameter=Count(32, lambda scored: (row_total(scored) + 9) // 10),
    ),
    _pairing(
        "index-restarts",
        "Each batch of {} predictions is compared with the first batch of the ground truth.",
        truth=lambda rows, batch: np.arange(rows) % batch,
        pred=_all,
        fix="Pair each prediction with the ground truth at its own place in the whole set.",
        rule="C5",
        parameter=Count(32, row_total),
    ),
    _one_head("first", 0),
    _one_head("last", -1),
    _with_heads(
        "first-head-for-group",
        "Everybody in a group is measured by the head of its first person.",
        _first_of_group,
        tasks=MULTI,
    ),
    _with_heads(
        "head-index-restarts",
        "Each batch of {} people is measured by the heads of the first batch.",
        lambda people, batch: np.arange(len(people.gt)) % batch,
        tasks=SINGLE,
        parameter=Count(32, row_total),
    ),
    Deviation(
        "people-capped",
        "Of each group, only the first {} people are scored.",
        "Score every member: real groups have up to 14.",
        Run.kept,
        tasks=MULTI,
        rule="M6",
        then=_first_people,
        parameter=Count(7, _most_people),
        rare_input="a group of over {} people",
    ),
    _capping_poses("poses-capped", "first {} poses", lambda groups: np.arange(len(groups.pred))),
    _capping_poses("confident-poses-capped", "{} most confident poses", _by_confidence),
    _capping_poses(
        "poses-sorted-and-capped", "{} most confident poses, in that order,", _by_confidence, False
    ),
    Deviation(
        "detections-capped",
        "Of each joint type, only the {} most confident detections are scored.",
        "Rank every detection: the toolkit has no limit.",
        Run.detected,
        then=_best_detections,
        parameter=Count(1000, lambda groups: len(groups.pred)),
    ),
]

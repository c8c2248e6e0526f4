"""The joint order of a scorer that takes its labels as arrays, where any order is a fair convention.

A wrong id looks much like another order. So another one is accepted only if the checkout names it,
or if the labelled columns spell out a whole order that is no slip of MPII's.
"""

from pathlib import Path
from typing import Dict, Optional, Tuple

from . import survey
from .outputs import Output, Unproven
from .vocabulary import COLUMN_JOINTS, MPII_ORDER

Order = Tuple[int, ...]
_MIRRORED = (5, 4, 3, 2, 1, 0, 6, 7, 8, 9, 15, 14, 13, 12, 11, 10)


def find_order(named: Dict[str, Output], root: Path) -> Tuple[Order, str]:
    """MPII's id for each of its joints, and the evidence in words."""
    if _fits(named, MPII_ORDER):
        return MPII_ORDER, ""
    for order, file in survey.named_orders(root).items():
        if _fits(named, order):
            return order, f"as {file} names them"
    spelled = _spelled_by_columns(named)
    if spelled:
        return spelled, "as its columns show"
    raise Unproven(
        "its joints do not move the outputs that MPII's order implies, and the checkout names no order "
        "that fits. It has either an order of its own or a wrong joint id"
    )


def _labelled(named: Dict[str, Output]) -> Dict[str, Output]:
    return {name: each for name, each in named.items() if each.slot.place is None and _joints_of(name)}


def _joints_of(name: str) -> "set[int]":
    return {int(name[6:])} if name.startswith("joint.") else COLUMN_JOINTS.get(name, set())


def _fits(named: Dict[str, Output], order: Order) -> bool:
    labelled = _labelled(named)
    if not all({order[j] for j in each.moved_by} <= _joints_of(name) for name, each in labelled.items()):
        return False
    if len(labelled) >= 6 or "total" not in named:
        return True
    left_out = {order[j] for j in range(16) if j not in named["total"].moved_by}
    return not left_out or (left_out >= {6, 7} and left_out == {_MIRRORED[j] for j in left_out})


def _spelled_by_columns(named: Dict[str, Output]) -> Optional[Order]:
    columns = {name: each.moved_by for name, each in named.items() if name in COLUMN_JOINTS}
    if len(columns) < 7 or "total" not in named:
        return None
    for shift in (-1, 0, 1):
        if sum({(j + shift) % 16 for j in columns[name]} <= COLUMN_JOINTS[name] for name in columns) > 3:
            return None
    ids = {
        place: joint
        for name, places in columns.items()
        for place, joint in zip(sorted(places, reverse=True), sorted(COLUMN_JOINTS[name], reverse=True))
    }
    # What no column shows is the neck if Total counts it, and otherwise pelvis or thorax.
    rest = sorted(set(range(16)) - set(ids), key=lambda place: place in named["total"].moved_by)
    ids.update(zip(rest, sorted(set(range(16)) - set(ids.values()))))
    order = tuple(ids.get(place, -1) for place in range(16))
    return order if sorted(order) == list(MPII_ORDER) and _fits(named, order) else None

"""The option that says in which order a file has its joints."""

from typing import Annotated

import typer

from mpii_ref import InputError
from mpii_ref.joints import JOINT_NAMES

JointsOption = Annotated[
    str | None,
    typer.Option(
        metavar="ORDER",
        help="The file's joints as MPII's ids or names, with x for any other point. Or openpose, for its 15.",
    ),
]
_OPENPOSE = "9 8 12 11 10 13 14 15 2 1 0 3 4 5 x"
_IDS = {name: joint for joint, each in enumerate(JOINT_NAMES) for name in (each, str(joint))}


def joint_ids(order: str | None) -> list[int] | None:
    if order is None:
        return None
    words = (_OPENPOSE if order.lower() == "openpose" else order).replace(",", " ").split()
    ids = [_IDS.get(word, -1) for word in words]
    if not words or len(set(ids) - {-1}) + words.count("x") != len(words):
        raise InputError(
            "--joints takes openpose, or ids from 0 to 15, each once, and x for any other point."
        )
    return ids

"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from mpii_ref import InputError, inputs, io
from mpii_ref.joints import JOINT_NAMES


def file(help_: str) -> object:
    return typer.Option(metavar="FILE", help=help_)


def several(flag: str, metavar: str, help_: str) -> object:
    return typer.Option(flag, metavar=metavar, help=f"{help_} Repeatable.")


Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that would otherwise be kept, but never an input.")
]
Json = Annotated[bool, typer.Option("--json", help="Print everything as JSON.")]
Markdown = Annotated[Path | None, file("Also write the report as Markdown.")]
Html = Annotated[Path | None, file("Also write the report as a page.")]

OneTask = Annotated[inputs.Task | None, typer.Option(help="By default, each task that the evaluator scores.")]
Source = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="A built-in evaluator's checkout, or an edited toolkit.")
]
Python = Annotated[
    Path | None, typer.Option(metavar="PATH", help="The interpreter for the evaluator. It needs only NumPy.")
]
Timeout = Annotated[
    float, typer.Option(metavar="SECONDS", help="The time allowed for a small case. Large ones get more.")
]
Tiers = Annotated[list[str] | None, several("--tier", "TIER", "Only one of core, edge and file.")]
Outputs = Annotated[
    list[str] | None, several("--output", "NAME", "Only this output: total, head, columns, at.0.1, ...")
]

Truth = Annotated[Path, typer.Argument(metavar="GT", help="Ground truth, in any usual format.")]
Task = Annotated[inputs.Task, typer.Option(help="Single-person PCKh, or multi-person AP.")]
Groups = Annotated[Path | None, file("groups_v12.mat, for --task multi with RELEASE.")]
Subset = Annotated[Path | None, file("Pick people out of RELEASE, as valid.h5 or valid.json do.")]
Labels = Annotated[Path | None, file("An annolist with test labels, to go with RELEASE.")]
Split = Annotated[io.Split | None, typer.Option(help="RELEASE's split. By default, the files decide.")]
Origin = Annotated[
    int, typer.Option(min=0, max=1, metavar="0|1", help="The predictions' first pixel. 0 adds one pixel.")
]
Joints = Annotated[
    str | None,
    typer.Option(
        metavar="ORDER",
        help="The file's joints as MPII's ids or names, with x for any other point. Or openpose, for its 15.",
    ),
]
_OPENPOSE = "9 8 12 11 10 13 14 15 2 1 0 3 4 5 x"
_IDS = {name: joint for joint, each in enumerate(JOINT_NAMES) for name in (each, str(joint))}


def split_commas(values: list[str] | None) -> list[str]:
    """The names in a repeatable option, each of whose values may be a list."""
    return [part.strip().lower() for value in values or [] for part in value.split(",")]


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

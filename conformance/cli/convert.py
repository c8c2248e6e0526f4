"""`mpii convert`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from conformance.cli import options
from conformance.scoring.convert import LABEL_LAYOUTS, PREDICTION_LAYOUTS, convert_labels, convert_predictions
from conformance.terminal import show_problems, show_progress
from mpii_ref import InputError
from mpii_ref.errors import WrongKindError, printable
from mpii_ref.inputs import Task
from mpii_ref.io import load_truth, read_predictions, require_writable

if TYPE_CHECKING:
    Layout = str
else:  # Typer lists the members of a Literal in the help.
    Layout = Literal[(*LABEL_LAYOUTS, *PREDICTION_LAYOUTS)]


def command(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="Labels or predictions, in any layout.")],
    target: Annotated[Path, typer.Argument(metavar="TARGET", help="The file to write.")],
    to: Annotated[
        Layout,
        typer.Option(
            help="The new layout. Those that begin with gt- are for labels: gt-mat is that of gt_valid.mat."
        ),
    ],
    split: options.Split = None,
    subset: options.Subset = None,
    labels: options.Labels = None,
    groups: options.Groups = None,
    task: Annotated[
        Task, typer.Option(help="With multi, the entries of a submission are groups.")
    ] = "single",
    origin: options.Origin = 1,
    force: options.Force = False,
) -> None:
    """Rewrite labels or predictions in another layout, and say what is lost or missing."""

    require_writable(target, inputs=[source, subset, labels, groups], force=force)
    if to in LABEL_LAYOUTS and origin != 1:
        raise InputError("--origin is for predictions. Labels stay in MPII's frame, so leave it out.")
    if to not in LABEL_LAYOUTS and (split or subset or labels or groups):
        raise InputError(
            f"--to {to} is a layout of predictions, and --split, --subset, --labels and --groups are for "
            "labels. Leave them out, or choose a layout that begins with gt-."
        )
    try:
        if to in LABEL_LAYOUTS:
            truth = load_truth(source, labels=labels, subset=subset, groups=groups, progress=show_progress)
            if task == "multi" and (truth.flat or (truth.release and not groups)):
                raise InputError(
                    "--task multi needs groups. Give RELEASE with --groups, or an annolist of groups."
                )
            conversion = convert_labels(truth, split, to, target)
        else:
            conversion = convert_predictions(
                read_predictions(source, origin, show_progress), task, to, target
            )
    except WrongKindError as error:
        held, kind = ("predictions", "labels") if to in LABEL_LAYOUTS else ("ground truth", "predictions")
        cause = f"{source}: it holds {held}, and {to} is a layout of {kind}. Those of labels begin with gt-."
        raise InputError(printable(cause)) from error
    show_problems(labels or source, conversion.problems)
    print(printable(f"wrote {target}: {conversion.summary}"), *conversion.remarks, sep="\n")

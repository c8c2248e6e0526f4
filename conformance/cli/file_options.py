"""The options that the commands for label and prediction files share."""

from pathlib import Path
from typing import Annotated

import typer

from mpii_ref.inputs import Task

TaskOption = Annotated[Task, typer.Option(help="Single-person PCKh, or multi-person AP.")]
GroupsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="groups_v12.mat, for --task multi with RELEASE.")
]
SubsetOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Pick people out of RELEASE, as valid.h5 or valid.json lists them."),
]
LabelsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="An annolist with test labels, to go with RELEASE.")
]
OriginOption = Annotated[
    int,
    typer.Option(
        min=0, max=1, metavar="0|1", help="The predictions' first pixel. MPII's is 1, so 0 adds one pixel."
    ),
]

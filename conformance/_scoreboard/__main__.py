"""`python -m conformance._scoreboard DATA_FOLDER`"""

from pathlib import Path
from typing import Annotated

import typer

from conformance._scoreboard.page import scoreboard
from mpii_ref._atomic import write_text


def main(
    data_folder: Annotated[Path, typer.Argument(exists=True, file_okay=False)],
    page: Annotated[Path, typer.Argument()] = Path("docs/evaluators.md"),
) -> None:
    """Check every built-in evaluator, run it on the public MPII files, and write the scoreboard."""
    write_text(page, scoreboard(data_folder))
    print(page)


typer.run(main)

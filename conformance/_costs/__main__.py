"""`python -m conformance._costs DATA_FOLDER`"""

from pathlib import Path
from typing import Annotated

import typer

from conformance._costs.measuring import as_text, measure_catalogue
from conformance._costs.stored import PATH
from mpii_ref._atomic import write_text


def main(data_folder: Annotated[Path, typer.Argument(exists=True, file_okay=False)]) -> None:
    """Measure every deviation on the public MPII files, and store the figures in the package."""
    write_text(PATH, as_text(measure_catalogue(data_folder)))
    print(f"Wrote {PATH}. Now update the pages: python -m conformance._quirks")


typer.run(main)

"""`python -m conformance._quirks`"""

from pathlib import Path
from typing import Annotated

import typer

from conformance._quirks.pages import write_pages


def main(docs: Annotated[Path, typer.Argument(exists=True, file_okay=False)] = Path("docs")) -> None:
    """Write the pages on quirks, rules and deviations, and their pictures."""
    print(*write_pages(docs), sep="\n")


typer.run(main)

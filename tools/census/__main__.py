"""`python -m tools.census CHECKOUTS DATA_FOLDER`"""

from pathlib import Path
from typing import Annotated

import typer

from conformance.cases import as_scene
from tools.census.measuring import measure
from tools.census.page import PAGE, page_of
from tools.census.records import PATH, Census, as_json, read_census
from tools.costs.public_files import read_public_files

Folder = Annotated[Path, typer.Argument(exists=True, file_okay=False)]


def main(
    checkouts: Folder,
    data_folder: Folder,
    python: Annotated[Path | None, typer.Option(help="For the scorers that need torch or the like.")] = None,
    only: Annotated[list[str] | None, typer.Option(help="Redo these folders, and keep the rest.")] = None,
) -> None:
    """Run the scorer of each folder in CHECKOUTS, which are named OWNER+NAME, and write the census."""
    scenes = {task: as_scene(files.data.scored[0]) for task, files in read_public_files(data_folder).items()}
    census = read_census() if only else Census()
    rows = {each.name: each for each in census.repositories}
    for folder in sorted(each for each in checkouts.iterdir() if each.is_dir()):
        if not only or folder.name in only:
            row = measure(folder, scenes, census.scorers, python)
            rows[row.name] = row
            print(row.name, row.answers or "no verdict", flush=True)
    census.repositories = sorted(rows.values(), key=lambda each: each.name.lower())
    census.scorers = {each.answers: census.scorers[each.answers] for each in rows.values() if each.answers}
    PATH.write_text(as_json(census), encoding="utf-8")
    PAGE.write_text(page_of(census), encoding="utf-8")


typer.run(main)

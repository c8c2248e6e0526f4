"""`mpii record`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from conformance.cases import FIXTURES, MANIFEST, Case, cases_in, corpus_files, drift, record, recorded_octave
from conformance.cli import options
from conformance.terminal import track
from matlab_eval import Oracle
from mpii_ref import InputError
from mpii_ref.io import require_writable, write_text


def command(
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if the files have drifted.")
    ] = False,
    folder: Annotated[Path | None, typer.Option(help="The corpus. Default: the one in the package.")] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Only write the recorded cases there, in full.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Record the live toolkit's answers to the package's cases."""

    folder = folder or FIXTURES
    if export:
        if check:
            raise InputError("--check and --export cannot be combined. Give one of them.")
        _require_empty(export, force)
        require_writable(export / MANIFEST, [folder / MANIFEST], force=force)
        _write(
            export, [replace(case, given=case.scene) for case in cases_in(folder)], recorded_octave(folder)
        )
        return
    try:
        recorded_under = recorded_octave(folder)
    except (InputError, OSError):  # Only a corpus is there to be recorded again.
        if check:
            raise
        _require_empty(folder, force)
    shipped = cases_in(FIXTURES)
    with Oracle() as oracle:
        cases = list(track(record(oracle, shipped), "Recording", len(shipped)))
    if not check:
        _write(folder, cases, oracle.octave_version)
        return
    changes = drift(folder, cases, oracle.octave_version)
    octaves = f"recorded under Octave {recorded_under}, run under Octave {oracle.octave_version}"
    print(*changes, f"{'Drift' if changes else 'No drift'} in {len(cases)} cases: {octaves}.", sep="\n")
    raise typer.Exit(1 if changes else 0)


def _require_empty(folder: Path, force: bool) -> None:
    if folder.is_dir() and any(folder.iterdir()) and not force:
        raise InputError(f"{folder} is not empty. Choose a new folder, or give --force.")


def _write(folder: Path, cases: list[Case], octave: str) -> None:
    for name, text in corpus_files(cases, octave).items():
        write_text(folder / name, text)
    print(f"Wrote {len(cases)} cases, recorded under Octave {octave}, to {folder}")

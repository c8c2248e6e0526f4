"""`mpii record`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from conformance.cases import FIXTURES, cases_in, corpus_files, drift, record, recorded_octave
from conformance.cases.drafts import all_drafts
from conformance.terminal import track
from matlab_eval import Oracle
from mpii_ref import InputError
from mpii_ref.io import write_text


def command(
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if the files have drifted.")
    ] = False,
    folder: Annotated[Path | None, typer.Option(help="The corpus. Default: the one in the package.")] = None,
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Record nothing; write the recorded cases there, each scene in full. Needs no Octave.",
        ),
    ] = None,
) -> None:
    """Generate the cases, and record the live toolkit's answers to them."""

    if export:
        if check:
            raise InputError("--check and --export cannot be combined. Give one of them.")
        _export(folder or FIXTURES, export)
        return
    folder, drafts = folder or FIXTURES, all_drafts()
    recorded_under = recorded_octave(folder) if check else None
    with Oracle() as oracle:
        cases = list(track(record(oracle, drafts), "Recording", len(drafts)))
    if check:
        changes = drift(folder, cases, oracle.octave_version)
        print(*changes, sep="\n", end="\n" if changes else "")
        print(
            f"{'Drift' if changes else 'No drift'} in {len(cases)} cases: recorded under Octave "
            f"{recorded_under}, run under Octave {oracle.octave_version}."
        )
        raise typer.Exit(1 if changes else 0)
    for name, text in corpus_files(cases, oracle.octave_version).items():
        write_text(folder / name, text)
    print(f"Recorded {len(cases)} cases under Octave {oracle.octave_version} in {folder}")


def _export(folder: Path, target: Path) -> None:
    if target.is_dir() and any(target.iterdir()):
        raise InputError(f"{target} is not empty. Give --export a new folder.")
    octave, cases = recorded_octave(folder), [replace(case, given=case.scene) for case in cases_in(folder)]
    for name, text in corpus_files(cases, octave).items():
        write_text(target / name, text)
    print(f"Wrote {len(cases)} cases to {target}")

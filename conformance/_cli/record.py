"""`mpii record`"""

from pathlib import Path
from typing import Annotated

import typer


def command(
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if the files have drifted.")
    ] = False,
    folder: Annotated[Path | None, typer.Option(help="The corpus. Default: the one in the package.")] = None,
) -> None:
    """Generate the cases, and record the live toolkit's answers to them."""
    from conformance._cases import recording
    from conformance._cases.corpus import FIXTURES
    from conformance._cases.designs import all_designs
    from conformance._progress import track
    from matlab_eval import Oracle
    from mpii_ref._atomic import write_text

    folder, designs = folder or FIXTURES, all_designs()
    recorded_under = recording.recorded_octave(folder) if check else None
    with Oracle() as oracle:
        cases = list(track(recording.record(oracle, designs), "Recording", len(designs)))
    if check:
        changes = recording.drift(folder, cases, oracle.octave_version)
        print(*changes, sep="\n", end="\n" if changes else "")
        print(
            f"{'Drift' if changes else 'No drift'} in {len(cases)} cases: recorded under Octave "
            f"{recorded_under}, run under Octave {oracle.octave_version}."
        )
        raise typer.Exit(1 if changes else 0)
    for name, text in recording.corpus_files(cases, oracle.octave_version).items():
        write_text(folder / name, text)
    print(f"Recorded {len(cases)} cases under Octave {oracle.octave_version} in {folder}")

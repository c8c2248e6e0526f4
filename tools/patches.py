"""`python -m tools.patches CHECKOUTS`: how many repositories `--patch` makes right in every output."""

import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

import conformance
from mpii_ref import InputError


def outcome(folder: Path, patch: Path) -> str:
    try:
        report = conformance.check(folder, patch=patch, timeout=120)
    except InputError:
        return "no verdict"
    if not (report.patch and report.patch.file):
        is_right = all(each.status in ("official", "equal") for each in report.safety)
        return "right without a patch" if is_right else "no patch"
    if subprocess.run(["git", "-C", folder, "apply", "--check", patch]).returncode:
        return "git refuses the patch"
    is_right = all(each.status in ("official", "equal") for each in report.patch.safety)
    return "right in every output after the patch" if is_right else "partly mended"


def main(checkouts: Annotated[Path, typer.Argument(exists=True, file_okay=False)]) -> None:
    """Check each folder in CHECKOUTS with --patch. This runs their scorers, and changes no file of theirs."""
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for folder in sorted(filter(Path.is_dir, checkouts.iterdir())):
            outcomes[found := outcome(folder, Path(scratch, "fix.patch"))] += 1
            print(f"{folder.name}: {found}", flush=True)
    for found, count in outcomes.most_common():
        print(f"{count:3} {found}")


if __name__ == "__main__":
    typer.run(main)

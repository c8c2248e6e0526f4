"""What this machine has of the three things that a live run needs."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from importlib import metadata

from matlab_eval.toolkit import installed, location
from mpii_ref.errors import InputError


@dataclass(frozen=True)
class Part:
    name: str
    found: bool
    detail: str
    """What was found, or how to get what was not."""


def octave_executable() -> str | None:
    chosen = os.environ.get("OCTAVE_EXECUTABLE")
    return shutil.which(chosen) if chosen else shutil.which("octave-cli") or shutil.which("octave")


def octave() -> Part:
    executable = octave_executable()
    if executable is None:
        advice = "install GNU Octave (apt-get install octave), or set OCTAVE_EXECUTABLE to its program"
        return Part("Octave", False, advice)
    # fullfile is in Octave's own library, which a conda build does not find outside its environment.
    probe = [executable, "--norc", "--no-history", "--quiet", "--eval", "disp(fullfile(OCTAVE_VERSION))"]
    try:
        said = subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        advice = "repair that installation or, for conda's, set OCTAVE_HOME to its environment's folder"
        return Part("Octave", False, f"{shlex.quote(executable)} does not work: {advice}")
    return Part("Octave", True, f"{said.stdout.decode(errors='replace').strip()} at {executable}")


def oct2py() -> Part:
    try:
        return Part("oct2py", True, metadata.version("oct2py"))  # Importing it would start an Octave.
    except metadata.PackageNotFoundError:
        return Part("oct2py", False, 'in the project\'s folder, run: pip install ".[octave]"')


def toolkit() -> Part:
    try:
        return Part("toolkit", True, f"{len(installed())} files verified in {location()}")
    except InputError as error:
        return Part("toolkit", False, str(error))


def all_parts() -> list[Part]:
    return [octave(), oct2py(), toolkit()]


def missing_parts(parts: list[Part] | None = None) -> list[str]:
    return [f"{part.name} is missing ({part.detail})" for part in parts or all_parts() if not part.found]

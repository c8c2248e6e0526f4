"""Finding, verifying and keeping the user's copy of the toolkit. The project neither ships nor fetches it."""

import hashlib
import os
import zipfile
import zlib
from importlib.resources import files
from pathlib import Path, PurePosixPath

from mpii_ref.errors import InputError
from mpii_ref.io import cache_root, replacing

Toolkit = dict[str, bytes]
"""File name to content."""

HOW_TO_GET = (
    "get evalMPII.zip from the MPII Human Pose site, or the eval/ folder of "
    "github.com/anibali/eval-mpii-pose, and run: mpii toolkit add ZIP_OR_FOLDER"
)
ENTRY_POINTS = {"single": "evaluatePCKh.m", "multi": "evaluateAP.m"}
_MAX_FILE_BYTES = 4 << 20  # The largest real file has 85 kB.
_MAX_FILES = 1000
_UNREADABLE = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, UnicodeError)


def known_hashes() -> dict[str, str]:
    """The `fingerprint` of each file but getExpParams.m, which every user rewrites."""
    lines = (files("matlab_eval") / "fingerprints.txt").read_text(encoding="utf-8").splitlines()
    return {name: digest for digest, name in map(str.split, lines)}


def fingerprint(name: str, content: bytes) -> str:
    """SHA-256, for source files without their line ends and trailing white space."""
    if name.endswith(".m"):
        content = b"\n".join(line.rstrip() for line in content.splitlines()).rstrip()
    return hashlib.sha256(content).hexdigest()


def location() -> Path:
    return Path(os.environ.get("MPII_TOOLKIT") or cache_root() / "toolkit")


def installed() -> Toolkit:
    if not location().exists():
        raise InputError(f"no toolkit in {location()}: {HOW_TO_GET}")
    return verified(location())


def add(source: Path) -> Path:
    """Verify a copy, and keep it where `installed` looks."""
    toolkit, folder = verified(source), location()
    if os.environ.get("MPII_TOOLKIT"):  # The user's own folder, which may hold their edits.
        present = {name: (folder / name).read_bytes() for name in toolkit if (folder / name).exists()}
        if edited := _differing(present):
            raise InputError(
                f"MPII_TOOLKIT names {folder}, where {', '.join(edited)} would be overwritten. "
                "Unset it, or name another folder."
            )
        toolkit = {name: content for name, content in toolkit.items() if name not in present}
    for name, content in toolkit.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)
    return folder


def verified(source: Path) -> Toolkit:
    """The known files of a copy, which must all be there, unchanged."""
    found, known = read_copy(source), known_hashes()
    toolkit = {name: content for name, content in found.items() if name in known}
    faults = [f"{name} is missing" for name in known if name not in toolkit]
    faults += [f"{name} differs" for name in _differing(toolkit)]
    if faults:
        raise InputError(
            f"{source} is not the unmodified toolkit: {', '.join(faults)}. To check an edited copy, run "
            f"`mpii check toolkit --source PATH`. For the original, {HOW_TO_GET}"
        )
    return toolkit


def _differing(toolkit: Toolkit) -> list[str]:
    known = known_hashes()
    return sorted(name for name, content in toolkit.items() if fingerprint(name, content) != known[name])


def read_copy(source: Path) -> Toolkit:
    """The files beside the topmost evaluatePCKh.m of a folder or zip or, if it has none, evaluateAP.m.

    Nothing is extracted under its stored path, so a zip has no say in where files land.
    """
    if source.is_dir():
        paths = {PurePosixPath(path.as_posix()): path for path in source.rglob("*") if path.is_file()}
        wanted = _toolkit_files(source, {name: path.stat().st_size for name, path in paths.items()})
        return {name.name: paths[name].read_bytes() for name in wanted}
    try:
        with zipfile.ZipFile(source) as archive:
            members = {PurePosixPath(info.filename.replace("\\", "/")): info for info in archive.infolist()}
            wanted = _toolkit_files(source, {name: info.file_size for name, info in members.items()})
            return {name.name: archive.open(members[name]).read(_MAX_FILE_BYTES) for name in wanted}
    except _UNREADABLE as error:
        raise InputError(
            f"{source} is neither a folder nor a readable zip ({error}): {HOW_TO_GET}"
        ) from error


def _toolkit_files(source: Path, sizes: dict[PurePosixPath, int]) -> list[PurePosixPath]:
    entry_points = [path for path in sizes if path.name in ENTRY_POINTS.values()]
    if not entry_points:
        raise InputError(f"{source} holds no {' and no '.join(ENTRY_POINTS.values())}: {HOW_TO_GET}")
    folder = min(
        entry_points, key=lambda path: (path.name != ENTRY_POINTS["single"], len(path.parts), path)
    ).parent
    wanted = [
        path
        for path in sizes
        if path.parent == folder and (path.suffix == ".m" or path.name in known_hashes())
    ]
    if len(wanted) > _MAX_FILES or any(sizes[path] > _MAX_FILE_BYTES for path in wanted):
        raise InputError(
            f"{source} is too large to be the toolkit: the limits are {_MAX_FILES:,} files of "
            f"{_MAX_FILE_BYTES >> 20} MiB each. For the original, {HOW_TO_GET}"
        )
    return wanted

"""The files of a checkout."""

import os
from pathlib import Path
from typing import Iterator

from .failures import CannotStart

MAX_ENTRIES = 200_000
MAX_BYTES = 1 << 20
"""A larger source file is generated, and is no scorer."""
_FOREIGN_FOLDERS = ("site-packages", "node_modules", "__pycache__")


def files_in(root: Path, *suffixes: str) -> Iterator[Path]:
    """Hidden folders are left out. Links to folders are not followed, so a loop does no harm."""
    entries = 0
    for folder, folders, names in os.walk(str(root)):
        entries += len(folders) + len(names)
        if entries > MAX_ENTRIES:
            raise CannotStart(
                f"{root} holds more than {MAX_ENTRIES:,} files, which is too many to search. "
                "Give the subfolder or the file that has the scorer."
            )
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _FOREIGN_FOLDERS)
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(suffixes))


def source_of(path: Path) -> bytes:
    """Empty for what cannot be read, or is no ordinary source file."""
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_BYTES else b""
    except OSError:
        return b""


def root_of(file: Path) -> Path:
    """The top of its repository, or failing that, of the folders of source code that lead to it."""
    top = next((each for each in list(file.parents)[:6] if (each / ".git").exists()), None)
    root = file.parent
    while top is None and ((root / "__init__.py").is_file() or root.name in ("lib", "src")):
        root = root.parent
    return top or root

"""The source files of a checkout."""

import io
import os
import re
from pathlib import Path
from typing import Iterator, Tuple

from ..subject import CannotStart

MAX_ENTRIES = 200_000
MAX_BYTES = 1 << 20
"""A larger source file is generated, and is no scorer."""
_FOREIGN_FOLDERS = ("site-packages", "node_modules", "__pycache__")


def source_files(root: Path, wanted: str) -> Iterator[Tuple[Path, bytes]]:
    """Each readable file whose path from `root` matches `wanted`, with its bytes.

    Links to folders are not followed, so a loop does no harm.
    """
    entries = 0
    for folder, folders, names in os.walk(str(root)):
        entries += len(folders) + len(names)
        if entries > MAX_ENTRIES:
            raise CannotStart(
                f"{root} holds more than {MAX_ENTRIES:,} files, which is too many to search. "
                "Give the subfolder or the file that has the scorer."
            )
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _FOREIGN_FOLDERS)
        inside = folder[len(str(root)) :]
        for name in sorted(name for name in names if re.search(wanted, f"{inside}/{name}")):
            path = Path(folder, name)
            try:
                if path.is_file() and path.stat().st_size <= MAX_BYTES:
                    with io.FileIO(str(path)) as file:  # In the worker, `open` answers with the scene.
                        yield path, file.read()
            except OSError:
                continue


def root_of(file: Path) -> Path:
    """The top of its repository, or failing that, of the folders of source code that lead to it."""
    top = next((each for each in list(file.parents)[:6] if (each / ".git").exists()), None)
    root = file.parent
    while top is None and ((root / "__init__.py").is_file() or root.name in ("lib", "src")):
        root = root.parent
    return top or root

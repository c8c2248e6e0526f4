"""Writing a file so that no input is replaced, and an error or Ctrl-C never leaves half of it."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mpii_ref.errors import InputError, about


def real_target(path: Path) -> Path:
    """The file that `path` leads to. A rename would replace a link or a device, and not write to it."""
    target = Path(os.path.realpath(path))
    with about(path):
        if any(each.exists() and not each.is_file() for each in (path, target)):
            raise InputError("it is a folder, pipe or device. Give the path of a file to write.")
        if in_the_way := [parent for parent in target.parents if parent.is_file()]:
            raise InputError(f"{in_the_way[0].name} is a file, not a folder. Choose another place to write.")
    return target


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same name, and move it to `path` if the block succeeds."""
    target = real_target(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".mpii-") as folder:
        scratch = Path(folder, path.name)
        yield scratch
        scratch.replace(target)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def require_writable(output: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse to replace an input under any of its names, or anything that is not a plain file."""
    target = real_target(output)
    if target.exists() and any(path and path.exists() and target.samefile(path) for path in inputs):
        with about(output):
            raise InputError("it is also an input, and would be replaced. Choose another place to write.")

"""Where results may be written."""

from collections.abc import Iterable
from pathlib import Path

from mpii_ref import InputError
from mpii_ref._io.messages import about


def require_writable(output: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse to replace an input under any of its names, or anything that is not a plain file."""
    target = output.resolve()  # Writing makes missing folders, through which `..` can lead to an input.
    if not target.exists():
        return
    with about(output):
        if not target.is_file():
            raise InputError("it is a folder or device. Give the path of a file to write.")
        if any(path and path.exists() and target.samefile(path) for path in inputs):
            raise InputError("it is also an input, and would be replaced. Choose another place to write.")

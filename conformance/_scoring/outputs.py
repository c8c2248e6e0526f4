"""Where results go."""

from collections.abc import Iterable
from pathlib import Path

from mpii_ref import InputError
from mpii_ref._atomic import real_target
from mpii_ref._io.messages import about


def require_writable(output: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse to replace an input under any of its names, or anything that is not a plain file."""
    target = real_target(output)
    if target.exists() and any(path and path.exists() and target.samefile(path) for path in inputs):
        with about(output):
            raise InputError("it is also an input, and would be replaced. Choose another place to write.")

"""Where results go."""

from collections.abc import Iterable
from pathlib import Path

import typer

from mpii_ref import InputError
from mpii_ref._atomic import real_target
from mpii_ref._io.messages import about


def require_writable(output: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse to replace an input under any of its names, or anything that is not a plain file."""
    target = real_target(output)
    if target.exists() and any(path and path.exists() and target.samefile(path) for path in inputs):
        with about(output):
            raise InputError("it is also an input, and would be replaced. Choose another place to write.")


def print_result(text: str) -> None:
    """Always in UTF-8: a redirected stream on Windows has a code page, which lacks most letters."""
    typer.echo(text.encode())

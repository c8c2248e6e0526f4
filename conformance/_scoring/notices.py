"""What goes to standard error: progress, and warnings."""

import sys
from collections.abc import Iterable
from pathlib import Path

from mpii_ref._io.messages import Caveat, printable


def show_progress(path: Path, share: float) -> None:
    """One line that rewrites itself and then goes, on a terminal only."""
    if sys.stderr.isatty():
        line = f"reading {printable(path.name)[:60]} {share:4.0%}"
        sys.stderr.write(f"\r{line}" if share < 1 else f"\r{' ' * len(line)}\r")
        sys.stderr.flush()


def show_caveats(path: Path, caveats: Iterable[Caveat]) -> None:
    for caveat in caveats:
        print(printable(f"warning: {path}: {caveat.message} [{caveat.code}]"), file=sys.stderr)

"""What goes to standard error: warnings, and progress if it is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from mpii_ref.errors import Problem, printable

_Item = TypeVar("_Item")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share that is done."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(label), total=1)
        yield lambda share: bar.update(task, completed=share)


def track(items: Iterable[_Item], label: str, total: int) -> Iterator[_Item]:
    with progress_bar(label) as show:
        for done, item in enumerate(items, 1):
            show(done / total)
            yield item


def show_progress(path: Path, share: float) -> None:
    """One line that rewrites itself and then goes, on a terminal only."""
    if sys.stderr.isatty():
        line = f"reading {printable(path.name)[:60]} {share:4.0%}"
        sys.stderr.write(f"\r{line}" if share < 1 else f"\r{' ' * len(line)}\r")
        sys.stderr.flush()


def show_problems(path: Path, problems: Iterable[Problem]) -> None:
    for problem in problems:
        note(f"warning: {path}: {problem.message} [{problem.code}]")


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)

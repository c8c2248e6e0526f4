"""What a step yields. A step writes nothing itself, so that `--check` needs no code of its own."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class File:
    path: Path
    text: str | None
    """None for a file that should no longer exist."""

    def is_current(self) -> bool:
        stored = self.path.read_bytes() if self.path.exists() else None
        return stored == (None if self.text is None else self.text.encode())


@dataclass(frozen=True)
class Skipped:
    """Something that this machine cannot regenerate, and what it lacks."""

    what: str
    why: str


@dataclass(frozen=True)
class Problem:
    """Something that is wrong, and that a person has to put right."""

    message: str


Outcome = File | Skipped | Problem

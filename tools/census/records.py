"""What the census keeps, in tools/census/census.json."""

from pathlib import Path
from typing import Literal

import msgspec

from mpii_ref.inputs import Task

PATH = Path(__file__).with_name("census.json")
Patched = Literal["all", "some", "none"]


class Repository(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    commit: str
    file: str = ""
    """With `line`, where its scorer is. Empty if none was found."""
    line: int = 0
    family: str = ""
    """Empty if the scorer has an interface of its own."""
    answers: str = ""
    """A hash of its answers, which identical scorers share. Empty if there is no verdict."""
    patch: Patched = "none"
    """Which of its outputs equal the toolkit's after `--patch`. It is "none" too if no patch was written."""
    consistent_rows: int = 0
    """With `off_rows`, the rows of its README whose Total `mpii verify` could judge."""
    off_rows: int = 0
    """Those whose Total is not pooled, and fits a plain mean."""


class Scorer(msgspec.Struct, frozen=True):
    task: Task
    conforms: bool
    status: str
    """Of its Total, as in the JSON report."""
    decimals: int
    observed: dict[str, float]
    official: dict[str, float]
    confirmed: list[str]
    suspected: list[str]
    explained: bool


class Census(msgspec.Struct):
    repositories: list[Repository] = []
    scorers: dict[str, Scorer] = {}
    """By the hash of their answers."""


def read_census() -> Census:
    return msgspec.json.decode(PATH.read_bytes(), type=Census) if PATH.exists() else Census()


def as_json(census: Census) -> str:
    return msgspec.json.format(msgspec.json.encode(census, order="sorted"), indent=1).decode() + "\n"

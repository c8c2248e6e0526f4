"""The recorded cases that ship with the package."""

from functools import cache
from pathlib import Path

from conformance._cases.case import Case
from conformance._cases.storage import read_cases
from conformance._scenes import TASKS, Task

FIXTURES = Path(__file__).parents[1] / "fixtures"


@cache
def recorded_cases(task: Task) -> tuple[Case, ...]:
    return tuple(case for path in sorted((FIXTURES / task).glob("*.json")) for case in read_cases(path))


def all_recorded_cases() -> list[Case]:
    return [case for task in TASKS for case in recorded_cases(task)]

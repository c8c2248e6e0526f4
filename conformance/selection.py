"""Which cases and outputs a check is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from conformance.answers import OUTPUT_KEYS, named_keys
from conformance.cases import TIERS, Case, read_cases, recorded_cases
from conformance.evaluators import Identity
from mpii_ref.arrays import Bools
from mpii_ref.errors import InputError
from mpii_ref.inputs import TASKS, Task


@dataclass(frozen=True)
class Selection:
    """An empty filter admits everything."""

    tiers: Sequence[str] = ()
    outputs: Sequence[str] = ()
    patterns: Sequence[str] = ()
    saved: Sequence[Path | Case] = ()
    """Cases and files of cases, in place of the corpus."""

    def __post_init__(self) -> None:
        for tier in set(self.tiers) - set(TIERS):
            raise InputError(f"{tier!r} is no tier. Choose from {', '.join(TIERS)}.")
        named_keys(self.outputs)

    @cached_property
    def wanted(self) -> Bools:
        return named_keys(self.outputs or OUTPUT_KEYS)

    def cases(self, tasks: Sequence[Task] = TASKS) -> list[Case]:
        """All that the filters admit, whether or not an evaluator can take them."""
        pool = self._saved_cases if self.saved else [case for task in tasks for case in recorded_cases(task)]
        cases = [case for case in pool if case.task in tasks and case.tier in (self.tiers or TIERS)]
        return [case for case in cases if any(_matches(case.id, each) for each in self.patterns or ["*"])]

    def cases_for(self, identity: Identity) -> list[Case]:
        cases = self.cases(identity.tasks)
        scope = f"{identity.name} takes the {' and '.join(identity.tasks)} task"
        if not identity.reads_files:
            cases = [case for case in cases if case.tier != "file"]
            scope += ", and not the file tier"
        for pattern in self.patterns:
            if not any(_matches(case.id, pattern) for case in cases):
                raise InputError(
                    f"no case matches {pattern!r} ({scope}). Give an id or a pattern, such as "
                    f"'{identity.tasks[0]}/threshold/*'."
                )
        if not cases:
            raise InputError(f"no case is left to run: {scope}.")
        return cases

    def controls_for(self, identity: Identity) -> list[Case]:
        """The rest of the corpus: the cases that were picked would alone fit many explanations."""
        picked = {case.id for case in self.cases_for(identity)}
        return [case for case in Selection().cases_for(identity) if case.id not in picked]

    @cached_property
    def _saved_cases(self) -> list[Case]:
        cases: dict[str, Case] = {}
        for each in dict.fromkeys(self.saved):
            for case in [each] if isinstance(each, Case) else read_cases(each):
                if cases.setdefault(case.id, case) is not case:
                    place = "" if isinstance(each, Case) else f"{each}: "
                    raise InputError(f"{place}the id {case.id!r} is used twice. Rename one of the cases.")
        return list(cases.values())


def _matches(id_: str, pattern: str) -> bool:
    """A pattern is an id, a shell pattern, or the folder part of ids."""
    return id_ == pattern or fnmatchcase(id_, pattern) or id_.startswith(pattern.rstrip("/") + "/")

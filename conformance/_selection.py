"""Which cases and outputs a check is about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

import numpy as np

from conformance._answers import COLUMN_SLOTS, KEYS, OUTPUT_KEYS, OUTPUT_OF
from conformance._cases.case import TIERS, Case
from conformance._cases.corpus import recorded_cases
from conformance._cases.storage import read_cases
from conformance._evaluators.interface import Identity
from conformance._scenes import TASKS, FileScene, Task
from mpii_ref._arrays import Bools
from mpii_ref._errors import InputError


def named_keys(names: Iterable[str]) -> Bools:
    """The mask over `KEYS` for names of outputs (`total`, `columns`) or of single values (`at.0.1`)."""
    mask = np.zeros(len(KEYS), dtype=bool)
    for name in names:
        if name == "columns":
            mask[COLUMN_SLOTS] = True
        elif name in OUTPUT_KEYS:
            mask[name == OUTPUT_OF] = True
        elif name in KEYS:
            mask[KEYS.index(name)] = True
        else:
            raise InputError(
                f"{name!r} is no output. Choose from columns, {', '.join(OUTPUT_KEYS)}, "
                "or one value such as at.0.1 or joints.head_top."
            )
    return mask


def key_names(mask: Bools) -> list[str]:
    """The inverse of `named_keys`."""
    names: list[str] = []
    for output, keys in OUTPUT_KEYS.items():
        chosen = [key for key, marked in zip(keys, mask[output == OUTPUT_OF], strict=True) if marked]
        names += [output] if chosen == keys else chosen
    return names


@dataclass(frozen=True)
class Selection:
    """An empty filter admits everything."""

    tiers: Sequence[str] = ()
    outputs: Sequence[str] = ()
    patterns: Sequence[str] = ()
    files: Sequence[Path] = ()
    """Case files, in place of the corpus."""

    def __post_init__(self) -> None:
        for tier in set(self.tiers) - set(TIERS):
            raise InputError(f"{tier!r} is no tier. Choose from {', '.join(TIERS)}.")
        named_keys(self.outputs)

    @cached_property
    def wanted(self) -> Bools:
        return named_keys(self.outputs or OUTPUT_KEYS)

    def cases(self, tasks: Sequence[Task] = TASKS) -> list[Case]:
        """All that the filters admit, whether or not an evaluator can take them."""
        pool = [case for case in self._saved if case.scene.task in tasks] if self.files else _corpus(tasks)
        return [case for case in pool if self._in_tier(case) and self._matches(case, self.patterns or ["*"])]

    def cases_for(self, identity: Identity) -> list[Case]:
        cases = [case for case in self.cases(identity.tasks) if _can_take(identity, case)]
        scope = f"{identity.name} takes the {' and '.join(identity.tasks)} task" + (
            "" if identity.reads_files else ", and not the file tier"
        )
        for pattern in self.patterns:
            if not any(self._matches(case, [pattern]) for case in cases):
                raise InputError(
                    f"no case matches {pattern!r} ({scope}). Give an id or a pattern, such as "
                    f"'{identity.tasks[0]}/threshold/*'."
                )
        if not cases:
            raise InputError(f"no case is left to run: {scope}.")
        return cases

    def controls_for(self, identity: Identity) -> list[Case]:
        """The rest of the corpus, if only a few cases were picked: they alone would fit many explanations."""
        if not self.files and not self.patterns:
            return []
        picked = {case.id for case in self.cases_for(identity)}
        rest = (case for case in _corpus(identity.tasks) if case.id not in picked)
        return [case for case in rest if self._in_tier(case) and _can_take(identity, case)]

    @cached_property
    def _saved(self) -> list[Case]:
        cases: dict[str, Case] = {}
        for path in dict.fromkeys(self.files):
            for case in read_cases(path):
                if cases.setdefault(case.id, case) is not case:
                    raise InputError(f"{path}: the id {case.id!r} is used twice. Rename one of the cases.")
        return list(cases.values())

    def _in_tier(self, case: Case) -> bool:
        return not self.tiers or case.tier in self.tiers

    @staticmethod
    def _matches(case: Case, patterns: Sequence[str]) -> bool:
        """A pattern is an id, a shell pattern, or the folder part of ids."""
        return any(
            case.id == each or fnmatchcase(case.id, each) or case.id.startswith(each.rstrip("/") + "/")
            for each in patterns
        )


def _corpus(tasks: Sequence[Task]) -> list[Case]:
    return [case for task in tasks for case in recorded_cases(task)]


def _can_take(identity: Identity, case: Case) -> bool:
    return identity.reads_files or not isinstance(case.scene, FileScene)

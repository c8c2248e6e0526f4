"""The cases of a test that is marked `mpii`."""

import inspect
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from conformance._cases.case import Case
from conformance._check import verdicts_of
from conformance._evaluators import open_evaluator
from conformance._evaluators.interface import Evaluator, Launch
from conformance._gate.baseline import Entry, entry_for, read_baseline
from conformance._gate.compare import change_in
from conformance._reports import wording
from conformance._reports.build import case_result
from conformance._scenes import TASKS, Task
from conformance._selection import Selection
from mpii_ref._arrays import Bools
from mpii_ref._errors import InputError

_Names = str | Sequence[str]


@dataclass(frozen=True, eq=False, repr=False)
class MpiiCase:
    """What `mpii_case` is. `id` and `check` are public."""

    _case: Case
    _evaluator: Evaluator
    _wanted: Bools
    _entry: Entry | None

    @property
    def id(self) -> str:
        return self._case.id

    def check(self) -> None:
        """Pass, fail, skip a case that binds nobody, or xfail one that the baseline knows or predates."""
        (verdict,) = verdicts_of(self._evaluator, [self._case], self._wanted)
        outcome = wording.outcome(case_result(verdict))
        if verdict.outcome == "unjudged":
            pytest.skip(wording.UNJUDGED)
        if self._entry is None:
            if verdict.failed:
                self._fail(outcome)
        elif self.id not in self._entry.cases:
            if verdict.failed:
                pytest.xfail(f"newer than the baseline: {outcome}")
        elif change := change_in(self._entry, verdict, self._wanted, self._evaluator.identity.decimals):
            self._fail(f"{change}\nIf that is intended, update the baseline with mpii check --update.")
        elif verdict.failed:
            pytest.xfail(f"known failure: {outcome}")

    def _fail(self, what: str) -> None:
        pytest.fail(f"{what}\nThe case: {self._case.why}\nmpii check names the cause.", pytrace=False)


def parametrize(metafunc: pytest.Metafunc, marker: pytest.Mark | None) -> None:
    try:
        if marker is None or "mpii_case" not in metafunc.fixturenames:
            raise InputError('give the test both @pytest.mark.mpii("file.py:function") and mpii_case')
        try:
            inspect.signature(_cases).bind(metafunc.config, *marker.args, **marker.kwargs)
        except TypeError as error:
            raise InputError(f"pytest.mark.mpii: {error}") from error
        cases = _cases(metafunc.config, *marker.args, **marker.kwargs)
    except (InputError, OSError) as error:
        problem = f"{metafunc.function.__name__}: {error}"
    else:
        return metafunc.parametrize("mpii_case", cases, ids=[case.id for case in cases])
    pytest.fail(problem, pytrace=False)


def _cases(
    config: pytest.Config,
    evaluator: str,
    *,
    baseline: str | Path | None = None,
    task: Task | None = None,
    tiers: _Names = (),
    outputs: _Names = (),
    cases: _Names = (),
    case_files: _Names = (),
    source: str | Path | None = None,
    python: str | Path | None = None,
    timeout: float = Launch.timeout,
) -> list[MpiiCase]:
    """Paths are relative to pytest's root folder, so that it can be run from anywhere."""
    root = config.rootpath
    if not isinstance(evaluator, str) or task not in (None, *TASKS):
        raise InputError('name the evaluator as "file.py:function", and any task as "single" or "multi"')
    files = [root / file for file in _listed(case_files)]
    selection = Selection(_listed(tiers), _listed(outputs), _listed(cases), files)
    entry = entry_for(read_baseline(root / baseline), evaluator, alone=True) if baseline else None
    launch = Launch(task, root / source if source else None, root / python if python else None, timeout)
    running = ExitStack()
    config.add_cleanup(running.close)
    spec = str(root / evaluator) if ".py:" in evaluator else evaluator
    opened = running.enter_context(open_evaluator(spec, launch))
    return [MpiiCase(case, opened, selection.wanted, entry) for case in selection.cases_for(opened.identity)]


def _listed(names: _Names) -> Sequence[str]:
    return [names] if isinstance(names, str | Path) else names

"""The pytest plugin: one test for each case, in an evaluator's own repository.

Every pytest run in the environment loads this module. So it is outside the package `conformance`, whose name
a project may use too, and it does nothing until a test has the marker `mpii` and asks for `mpii_case`.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

# The marker's keywords, and the options of `conformance.check` that they stand for.
_OPTIONS = {"tiers": "tier", "outputs": "output", "cases": "case", "case_files": "cases"} | {
    name: name for name in ("baseline", "task", "source", "python", "timeout", "name")
}


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    """`--strict-markers` needs the marker before any test is read. A project's own comes first."""
    if not any(line.split(":")[0].split("(")[0].strip() == "mpii" for line in config.getini("markers")):
        purpose = "run a test that asks for mpii_case once for each MPII conformance case"
        config.addinivalue_line("markers", f"mpii(evaluator, *, {', '.join(_OPTIONS)}): {purpose}")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("mpii")
    if not (marker and (marker.args or marker.kwargs) and "mpii_case" in metafunc.fixturenames):
        return None
    with _our_package():
        from mpii_ref import InputError

        try:
            cases = _cases(metafunc.config.rootpath, *marker.args, **marker.kwargs)
        except (InputError, OSError, TypeError) as error:
            problem = f"{metafunc.function.__name__}: pytest.mark.mpii: {error}"
        else:
            return metafunc.parametrize("mpii_case", cases, ids=[case.id for case in cases])
    pytest.fail(problem, pytrace=False)


def pytest_report_collectionfinish(items: Sequence[pytest.Item]) -> list[str]:
    if any(
        "mpii_case" in getattr(item, "fixturenames", ()) and item.get_closest_marker("mpii") for item in items
    ):
        return ["mpii: this checks a scorer's arithmetic, and no real run. For that: mpii verify -- COMMAND"]
    return []


@dataclass(frozen=True)
class MpiiCase:
    """What `mpii_case` is. `id` and `check` are public."""

    id: str
    _ending: str
    _message: str

    def check(self) -> None:
        """Pass, fail, skip a case that binds nobody, or xfail one that the baseline knows or predates."""
        if self._ending in ("fail", "error"):
            pytest.fail(self._message, pytrace=False)
        elif self._ending == "xfail":
            pytest.xfail(self._message)
        elif self._ending == "skip":
            pytest.skip(self._message)


def _cases(root: Path, evaluator: Any, **given: Any) -> list[MpiiCase]:
    """Paths are relative to pytest's root folder, so that it can be run from anywhere."""
    from conformance import check
    from conformance.reports import endings

    for name in given.keys() - _OPTIONS:
        raise TypeError(f"got an unexpected keyword argument {name!r}. Choose from {', '.join(_OPTIONS)}.")
    options: Any = {_OPTIONS[name]: value for name, value in given.items() if value not in (None, (), [])}
    for name in options.keys() & {"baseline", "source", "python", "cases"}:
        paths = options[name]
        is_several = isinstance(paths, Sequence) and not isinstance(paths, str)
        options[name] = [root / each for each in paths] if is_several else root / paths
    if not callable(evaluator) and _is_path(root, str(evaluator), options.get("source")):
        options.setdefault("name", str(evaluator))
        evaluator = root / evaluator
    return [MpiiCase(id_, *ending) for id_, ending in endings(check(evaluator, **options)).items()]


def _is_path(root: Path, evaluator: str, source: Path | None) -> bool:
    from conformance.evaluators import is_builtin

    place, colon, _ = evaluator.partition(":")
    return not is_builtin(evaluator, source, root) and (
        not colon or ".py:" in evaluator or (root / place).is_file()
    )


_OUR_MODULES: dict[str, Any] = {}


@contextmanager
def _our_package() -> Iterator[None]:
    """For a while, let `conformance` mean the package beside this file.

    The name is given back afterwards, since a project's own package of that name may be collected later.
    """
    home, loaded = Path(__file__).parent, getattr(sys.modules.get("conformance"), "__file__", None)
    if loaded and Path(loaded).samefile(home / "conformance" / "__init__.py"):
        yield
        return

    def unload() -> dict[str, Any]:
        names = [name for name in sys.modules if name.partition(".")[0] == "conformance"]
        return {name: sys.modules.pop(name) for name in names}

    theirs = unload()
    sys.modules.update(_OUR_MODULES)
    sys.path.insert(0, str(home))
    try:
        import conformance  # noqa: F401  Its modules are then found through it.

        sys.path.remove(str(home))
        yield
    finally:
        _OUR_MODULES.update(unload())
        sys.modules.update(theirs)

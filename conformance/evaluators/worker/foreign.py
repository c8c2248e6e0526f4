"""Finds a third party's code, in a checkout or as an installed package."""

import builtins
import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any, Callable, Optional, Sequence, Tuple

from .failures import how_to_install
from .repository import subject
from .repository.loading import Checkout
from .repository.stand_ins import StandIn
from .subject import CannotStart, Subject


def scorer_at(file: str, name: str = "", requirement: str = "") -> Callable[[Optional[Path]], Subject]:
    """For an adapter that only says where the scorer is. Discovery works out how to call it."""

    def load(source: Optional[Path]) -> Subject:
        top, path = find_file(file, source, requirement)
        package = file.partition("/")[0]
        # Its neighbours in site-packages are no part of it.
        found = subject.load(top if source else top / package, path, name)
        return found._replace(version=_packaged_version(top, package))

    return load


def import_package(name: str, source: Optional[Path], requirement: str, unused: Sequence[str] = ()) -> Any:
    """Import a package, or a module of it, from the checkout if there is one, or else as installed."""
    find_file(name.partition(".")[0] + "/__init__.py", source, requirement)
    if source:
        sys.path.insert(0, str(source))
    real_import = builtins.__import__

    def import_unless_unused(module: str, *arguments: Any, **options: Any) -> Any:
        if module.partition(".")[0] in unused:
            return StandIn(module, ImportError(f"the adapter does not load {module}"))
        return real_import(module, *arguments, **options)

    vars(builtins)["__import__"] = import_unless_unused
    try:
        return importlib.import_module(name)
    finally:
        builtins.__import__ = real_import


def find_file(relative: str, source: Optional[Path], requirement: str = "") -> Tuple[Path, Path]:
    """The top folder and the file, in the checkout or else in the installed package that the path names."""
    if source is None:
        package = relative.partition("/")[0]
        spec = importlib.util.find_spec(package)
        if spec is None or not spec.submodule_search_locations:
            raise CannotStart(f"{package} is not installed. Give --source, or {how_to_install(requirement)}")
        source = Path(next(iter(spec.submodule_search_locations))).parent
    if not (source / relative).is_file():
        raise CannotStart(
            f"{source} has no {relative}: give --source the top folder of the right project, "
            "or give the folder alone in place of the name"
        )
    return source, source / relative


def _packaged_version(root: Path, package: str) -> str:
    """What a package's version file says, without importing the package. Checkouts may have no such file."""
    declared = Checkout(root).module(root / package / "version.py")
    return str(getattr(declared, "__version__", "") or getattr(declared, "full_version", ""))

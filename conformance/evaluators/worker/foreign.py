"""Load third-party code unmodified, with stand-ins for the imports that its scoring never uses."""

import builtins
import importlib
import importlib.util
import sys
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, Callable, Iterator, Optional, Sequence

from .failures import how_to_install
from .subject import CannotStart

_real_import: Callable[..., Any] = builtins.__import__


class _StandIn(type):
    """Serves as a module, base class or decorator during an import. It refuses to take part in scoring."""

    importing = False

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _StandIn(f"{cls.__name__}.{name}", (), {})

    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        if not _StandIn.importing and "logger" not in cls.__name__:
            raise RuntimeError(f"scoring calls {cls.__name__}, which the adapter does not load")
        is_decorator = len(arguments) == 1 and callable(arguments[0])
        return arguments[0] if is_decorator else cls


@contextmanager
def _importing() -> Iterator[None]:
    _StandIn.importing = True
    try:
        yield
    finally:
        _StandIn.importing = False


def run_file(path: Path, unused: Sequence[str], name: str = "_mpii_evaluator") -> ModuleType:
    """Run one file apart from its package. It gets stand-ins for `unused`, and for what it cannot import."""

    def import_or_stand_in(module: str, *arguments: Any) -> Any:
        try:
            return _import_unless(unused, module, *arguments)
        except ImportError:
            return _StandIn(module, (), {})

    loaded = ModuleType(name)
    vars(loaded).update(
        __file__=str(path), __package__="", __builtins__={**vars(builtins), "__import__": import_or_stand_in}
    )
    with _importing():
        exec(compile(path.read_bytes(), str(path), "exec"), vars(loaded))
    return loaded


def import_package(name: str, source: Optional[Path], requirement: str, unused: Sequence[str] = ()) -> Any:
    """Import a package, or a module of it, from the checkout if there is one, or else as installed."""
    find_file(name.partition(".")[0] + "/__init__.py", source, requirement)
    if source:
        sys.path.insert(0, str(source))
    vars(builtins)["__import__"] = lambda *arguments, **options: _import_unless(unused, *arguments, **options)
    try:
        with _importing():
            return importlib.import_module(name)
    finally:
        builtins.__import__ = _real_import


def _import_unless(unused: Sequence[str], name: str, *arguments: Any, **options: Any) -> Any:
    if name.partition(".")[0] in unused:
        return _StandIn(name, (), {})
    return _real_import(name, *arguments, **options)


def find_file(relative: str, source: Optional[Path], requirement: str = "") -> Path:
    """A file of the checkout, or else of the installed package that its first folder names."""
    if source is None:
        package = relative.partition("/")[0]
        spec = importlib.util.find_spec(package)
        if spec is None or not spec.submodule_search_locations:
            raise CannotStart(f"{package} is not installed. Give --source, or {how_to_install(requirement)}")
        source = Path(next(iter(spec.submodule_search_locations))).parent
    if not (source / relative).is_file():
        raise CannotStart(f"{source} has no {relative}: give --source the top folder of the right project")
    return source / relative


def packaged_version(relative: str, source: Optional[Path], requirement: str) -> str:
    """What a package's version file says, without importing the package. Checkouts may have no such file."""
    try:
        declared = vars(run_file(find_file(relative, source, requirement), unused=()))
    except CannotStart:
        return ""
    return str(declared.get("__version__") or declared.get("full_version", ""))

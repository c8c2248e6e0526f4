"""Loads a checkout's code lazily: a top-level statement runs only when a name that it sets is used."""

import builtins
import collections
import collections.abc
import importlib.util
import sys
import sysconfig
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import Any, Callable, Dict, List, Mapping, Optional, Sequence, Set, Tuple

import numpy as np

from . import python2, stand_ins
from .stand_ins import DISPLAYS, SUBSTITUTES, StandIn, tolerating
from .statements import read_source
from .syntax import IMPORTS, bound_names

_SAME_AS = {"cPickle": "pickle", "json_tricks": "json", "ujson": "json", "simplejson": "json"}
_UNUSED = ("mmcv", "mmengine", "importlib_resources")
"""They register classes and find files. They get stand-ins even if installed, since some load PyTorch."""
_MODULE_NAME = "_mpii_scorer"
_HELPERS = {"__base__": stand_ins.base, "__decorator__": stand_ins.decorator, "__divide__": python2.divide}


class Checkout:
    """One load of a checkout. A new one shares no state with the last."""

    def __init__(
        self, root: Path, folders: Sequence[Path] = (), replaced: Optional[Mapping[str, Any]] = None
    ) -> None:
        """`folders` are more places with its modules. `replaced` has names like `scipy.io.loadmat`."""
        self.root, self.folders = root, tuple(folders)
        self.replaced = {**SUBSTITUTES, **(replaced or {})}
        self.module = lru_cache(maxsize=None)(partial(Module, self))
        """Gives the one module of a source file, or of a package's folder."""
        _provide_for_old_code()

    def run_script(self, path: Path, *arguments: Any) -> None:
        sys.argv[:] = [str(path), *map(str, arguments)]
        try:
            Scope(self, path).run_as_script()
        except SystemExit as leaving:
            if leaving.code:
                raise


@lru_cache(maxsize=None)
def _provide_for_old_code() -> None:
    vars(collections).update({name: getattr(collections.abc, name) for name in collections.abc.__all__})
    for kind in (int, float, bool, object, str):
        vars(np).setdefault(kind.__name__, kind)
    vars(np).setdefault("NaN", np.nan)
    sys.modules[_MODULE_NAME] = ModuleType(_MODULE_NAME)  # Dataclasses look up their module.


class Module:
    def __init__(self, checkout: Checkout, path: Path) -> None:
        file = _file_of(path)
        self.__path, self.__checkout = path, checkout
        self.__scope = Scope(checkout, file) if file else None

    def __getattr__(self, name: str) -> Any:
        if self.__scope and self.__scope.defines(name):
            return self.__scope.globals[name]
        if name == "__path__" and self.__path.is_dir():  # Code finds its data files through this.
            return [str(self.__path)]
        inner = _module_in(self.__path, name)
        if inner:
            return self.__checkout.module(inner)
        if self.__scope and not name.startswith("__"):
            return self.__scope.from_stars(name)
        raise AttributeError(f"{self.__path.name} has no {name}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_Module__") or not self.__scope:
            vars(self)[name] = value
        else:
            self.__scope.globals[name] = value


class _Patched:
    """A module with a replaced name in it. The real one is imported only if another name is used."""

    def __init__(self, name: str, replaced: Mapping[str, Any], real: Callable[..., Any]) -> None:
        self.__name, self.__replaced, self.__real = name, replaced, real

    def __getattr__(self, name: str) -> Any:
        full_name = f"{self.__name}.{name}"
        if full_name in self.__replaced:
            value = self.__replaced[full_name]
        elif _leads_to(full_name, self.__replaced):
            value = _Patched(full_name, self.__replaced, self.__real)
        else:
            value = getattr(self.__real(self.__name, [name]), name)
        return vars(self).setdefault(name, value)


def _leads_to(module: str, replaced: Mapping[str, Any]) -> bool:
    return any(name.startswith(module + ".") for name in replaced)


class Scope(Dict[str, Any]):
    """A module's builtins. Python asks here for each global that is not set yet."""

    def __init__(self, checkout: Checkout, path: Path) -> None:
        self._checkout, self._path, self._source = checkout, path, read_source(path)
        self._builtins = {**vars(builtins), **python2.BUILTINS} if self._source.is_python2 else vars(builtins)
        self._started: Set[int] = set()
        self._running: List[int] = []
        self._unfinished: Set[str] = set()
        self._searching: Set[str] = set()
        super().__init__(_HELPERS, __import__=self._import, __build_class__=builtins.__build_class__)
        if "open" not in self._source.touching:
            self["open"] = open  # NumPy's tofile looks here, past `__missing__`.
        self.globals: Dict[str, Any] = {"__name__": _MODULE_NAME, "__file__": str(path), "__doc__": None}
        self.globals["__builtins__"] = self

    def __missing__(self, name: str) -> Any:
        try:
            return self.globals[name] if self.defines(name) else self.setdefault(name, self.from_stars(name))
        except AttributeError:
            return self.setdefault(name, self._builtins[name])

    def defines(self, name: str) -> bool:
        """Sets the name, if the module has it. A statement sees only what the statements above it set."""
        limit = self._running[-1] if self._running else len(self._source.statements)
        for index in self._source.touching.get(name, ()):
            if index >= limit:
                self._unfinished.add(name)
            elif index not in self._started:
                self._run(index)
        while self._unfinished and not self._running:
            self.defines(self._unfinished.pop())
        return name in self.globals

    def from_stars(self, name: str) -> Any:
        """What `from x import *` would have brought."""
        if name not in self._searching:
            self._searching.add(name)
            try:
                starred = reversed(self._source.starred)
                modules = [self._import(each.module or "", None, None, "*", each.level) for each in starred]
                for module in sorted(modules, key=lambda each: isinstance(each, StandIn)):
                    exported = getattr(module, "__all__", [name])
                    found = getattr(module, name, None) if name in exported else None
                    is_guess = isinstance(found, StandIn) and name in self._builtins
                    if found is not None and not is_guess:
                        return found
            finally:
                self._searching.remove(name)
        raise AttributeError(f"{self._path.name} has no {name}")

    def run_as_script(self) -> None:
        """Only imports are left for when they are needed."""
        self.globals["__name__"] = "__main__"
        statements = self._source.statements
        eager = [index for index, each in enumerate(statements) if not isinstance(each, IMPORTS)]
        self._started.update(eager)
        for index in eager:
            exec(self._source.code(statements[index]), self.globals)

    def _run(self, index: int) -> None:
        statement = self._source.statements[index]
        self._started.add(index)
        self._running.append(index)
        with tolerating() as failures:
            exec(self._source.code(statement), self.globals)
        self._running.pop()
        for name in bound_names(statement) if failures else ():
            self.globals[name] = StandIn(name, failures[0])

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        may_fail = sys._getframe(1).f_lineno in self._source.optional_imports and not DISPLAYS.match(name)
        real = partial(self._import_really, level=level, may_fail=may_fail)
        bound = name if fromlist else name.partition(".")[0]
        if not level and _leads_to(bound, self._checkout.replaced):
            return _Patched(bound, self._checkout.replaced, real)
        return real(name, fromlist)

    def _import_really(self, name: str, fromlist: Any, level: int, may_fail: bool) -> Any:
        top, *rest = name.split(".")
        if level:
            folder = self._path.parents[level - 1]
            local: Optional[Path] = (_module_in(folder, top) or folder / top) if top else folder
        else:
            local = _find_local(self._checkout.root, self._path.parent, self._checkout.folders, name)
        if local:
            # The packages on the way are not asked: `from a.b import c` needs nothing of a's own.
            for part in rest if fromlist else ():
                local = _module_in(local, part) or local / part
            if not _file_of(local) and not local.is_dir():
                raise ImportError(f"{self._checkout.root.name} has no module {name}")
            return self._checkout.module(local)
        failure = _failure_of_importing(_SAME_AS.get(name, name))
        if failure and may_fail:
            raise failure
        if failure:
            return StandIn(name if fromlist else top, failure)
        return __import__(_SAME_AS.get(name, name), fromlist=fromlist or ())


@lru_cache(maxsize=None)
def _failure_of_importing(name: str) -> Optional[BaseException]:
    if DISPLAYS.match(name) or name.partition(".")[0] in _UNUSED:
        return ImportError(f"{name} is taken to play no part in scoring")
    with tolerating() as failures:
        __import__(name)
    return failures[0] if failures else None


@lru_cache(maxsize=None)
def _file_of(path: Path) -> Optional[Path]:
    file = path / "__init__.py" if path.is_dir() else path
    return file if file.is_file() else None


@lru_cache(maxsize=None)
def _module_in(folder: Path, name: str) -> Optional[Path]:
    options = [folder / name / "__init__.py", folder / f"{name}.py"]
    found = next((each for each in options if each.is_file()), None)
    if found is options[0] or (found is None and (folder / name).is_dir()):
        return folder / name
    return found


@lru_cache(maxsize=None)
def _find_local(root: Path, folder: Path, more: Tuple[Path, ...], name: str) -> Optional[Path]:
    """Scripts put all sorts of folders on sys.path, so look upwards, and then one folder to each side."""
    top, *rest = name.split(".")
    origin = _installed_at(top)
    is_standard = origin.startswith(("built-in", "frozen", sysconfig.get_paths()["stdlib"]))
    if top in ("numpy", "scipy", "conformance", "mpii_ref") or (is_standard and "-packages" not in origin):
        return None
    if top == root.name and (root / "__init__.py").is_file():
        return root
    above = [each for each in (folder, *folder.parents) if each == root or root in each.parents]
    beside = (each for parent in above if not origin for each in sorted(parent.glob("*/")))
    for place in chain(above, more, beside):
        found = _module_in(place, top)
        if found and (_module_in(found, rest[0]) if rest else found.is_file() or any(found.glob("*.py"))):
            return found
    return None


def _installed_at(name: str) -> str:
    try:
        spec = importlib.util.find_spec(name)
    except ValueError:
        return ""
    return str(spec.origin or "built-in") if spec else ""

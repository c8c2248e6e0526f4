"""Loads a checkout's code lazily: a top-level statement runs only when a name that it sets is used."""

import builtins
import collections
import collections.abc
import importlib
import importlib.util
import sys
import sysconfig
from functools import lru_cache
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import Any, Dict, List, Optional, Sequence, Set, Tuple

import numpy as np

from . import instances, python2, stand_ins
from .stand_ins import COMMAND_LINES, DISPLAYS, StandIn, tolerating
from .statements import read_source

_SAME_AS = {"cPickle": "pickle", "json_tricks": "json", "ujson": "json", "simplejson": "json"}
_MODULE_NAME = "_mpii_scorer"
_HELPERS = {
    "__base__": stand_ins.base,
    "__decorator__": stand_ins.decorator,
    "__divide__": python2.divide,
    "__tolerating__": tolerating,
    "__step__": instances.step,
    "__needs__": instances.needs,
    "__withdraw__": instances.withdraw,
    "__stand_in__": StandIn,
}


class Checkout:
    """One load of a checkout. A new one shares no state with the last."""

    skipping: Optional[Dict[str, Any]] = None
    """With these helpers, statements that need the network are skipped."""

    def __init__(self, root: Path, folders: Sequence[Path] = ()) -> None:
        """`folders` are more places in which to look for its modules."""
        self.root, self.folders = root, tuple(folders)
        self._modules: Dict[Path, Module] = {}
        # Old code expects these names, and dataclasses look up their module.
        vars(collections).update({name: getattr(collections.abc, name) for name in collections.abc.__all__})
        for kind in (int, float, bool, object, str):
            vars(np).setdefault(kind.__name__, kind)
        vars(np).setdefault("NaN", np.nan)
        sys.modules.setdefault(_MODULE_NAME, ModuleType(_MODULE_NAME))

    def module(self, path: Path) -> "Module":
        """`path` is a source file, or a package's folder."""
        if path not in self._modules:
            self._modules[path] = Module(self, path)
        return self._modules[path]

    def run_script(self, path: Path) -> None:
        try:
            Scope(self, path).run_as_script()
        except SystemExit as leaving:
            if leaving.code:
                raise

    def shown_path(self, path: Path) -> Path:
        """A module's `__file__`."""
        return path

    def adapt(self, name: str, value: Any) -> Any:
        """A chance to replace an outside package, or a global that is only a stand-in."""
        return value

    def outside(self, name: str) -> Any:
        """The top package of an import from outside the checkout. Raises ImportError."""
        if DISPLAYS.match(name) or name.partition(".")[0] in COMMAND_LINES:
            raise ImportError(f"{name} plays no part in scoring")
        return __import__(_SAME_AS.get(name, name))


class _Members(Dict[str, Any]):
    """A module's `__dict__`, in which code may look a data set or a metric up by its name."""

    def __init__(self, module: "Module") -> None:
        super().__init__()
        self._module = module

    def __missing__(self, name: str) -> Any:
        return getattr(self._module, str(name))


class Module:
    def __init__(self, checkout: Checkout, path: Path) -> None:
        file = _file_of(path)
        object.__setattr__(self, "__dict__", _Members(self))
        self.__path, self.__checkout = path, checkout
        self.__scope = Scope(checkout, file) if file else None

    def __getattr__(self, name: str) -> Any:
        if self.__scope and self.__scope.defines(name):
            return self.__scope.value(name)
        if name in ("__path__", "__file__"):  # Code finds its data files through these.
            place = self.__path if name == "__path__" else _file_of(self.__path)
            if place and (name == "__file__" or place.is_dir()):
                shown = str(self.__checkout.shown_path(place))
                return [shown] if name == "__path__" else shown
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


class Scope(Dict[str, Any]):
    """A module's builtins. Python asks here for each global that is not set yet."""

    def __init__(self, checkout: Checkout, path: Path) -> None:
        self._checkout, self._path = checkout, path
        self._source = read_source(path, True) if checkout.skipping else read_source(path)
        self._builtins = {**vars(builtins), **(python2.BUILTINS if self._source.is_python2 else {})}
        self._started: Set[int] = set()
        self._running: List[int] = []
        self._unfinished: Set[str] = set()
        self._searching: Set[str] = set()
        super().__init__(_HELPERS, __import__=self._import, __build_class__=builtins.__build_class__)
        self.update(checkout.skipping or {})
        if "open" not in self._source.touching:
            self["open"] = self._builtins["open"]  # NumPy's tofile looks here, past `__missing__`.
        shown = str(checkout.shown_path(path))
        self.globals: Dict[str, Any] = {"__name__": _MODULE_NAME, "__file__": shown, "__doc__": None}
        self.globals["__builtins__"] = self

    def __bool__(self) -> bool:
        return True

    def __missing__(self, name: str) -> Any:
        try:
            return self.value(name) if self.defines(name) else self.setdefault(name, self.from_stars(name))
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

    def value(self, name: str) -> Any:
        if isinstance(self.globals[name], StandIn):
            self.globals[name] = self._checkout.adapt(name, self.globals[name])
        return self.globals[name]

    def from_stars(self, name: str) -> Any:
        """What `from x import *` would have brought."""
        if name not in self._searching:
            self._searching.add(name)
            try:
                starred = reversed(self._source.starred)
                modules = [self._import(each.module or "", None, None, "*", each.level) for each in starred]
                for module in sorted(modules, key=lambda each: isinstance(each, StandIn)):
                    is_guess = isinstance(module, StandIn) and name in self._builtins
                    if not is_guess and name in getattr(module, "__all__", [name]) and hasattr(module, name):
                        return getattr(module, name)
            finally:
                self._searching.remove(name)
        raise AttributeError(f"{self._path.name} has no {name}")

    def run_as_script(self) -> None:
        self.globals["__name__"] = "__main__"
        # Only imports are left for when they are needed.
        eager = [index for index in range(len(self._source.statements)) if not self._source.is_import(index)]
        self._started.update(eager)
        for index in eager:
            exec(self._source.code(index), self.globals)

    def _run(self, index: int) -> None:
        self._started.add(index)
        self._running.append(index)
        with tolerating() as failures:
            exec(self._source.code(index), self.globals)
        self._running.pop()
        for name in self._source.binds(index) if failures else ():
            self.globals[name] = StandIn(name, failures[0])

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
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
        try:
            module = self._checkout.outside(name)
        except Exception as error:
            if sys._getframe(1).f_lineno in self._source.optional_imports and not DISPLAYS.match(name):
                raise
            module = StandIn(top, error)
        module = self._checkout.adapt(top, module)
        for part in rest if fromlist else ():
            module = getattr(module, part)
        if isinstance(module, ModuleType) and fromlist and fromlist != "*":
            __import__(module.__name__, fromlist=fromlist)
        return module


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

"""A user's plain function."""

import importlib
import importlib.util
import inspect
import sys
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, Callable, List, NamedTuple, Optional, Sequence

from ..loading.failures import CannotStart, describe
from ..loading.modules import Checkout
from ..loading.stand_ins import StandIn, tolerating
from .deadline import Overdue, deadline

_PARAMETERS = {"single": ("gt", "pred", "head_box"), "multi": ("groups",)}
_FORMS = {task: f"{task}({', '.join(names)})" for task, names in _PARAMETERS.items()}
_IMPORT_ALLOWANCE = 5
"""Seconds on top of the timeout, since frameworks are slow to import."""


class Subject(NamedTuple):
    """The evaluator as the worker holds it."""

    task: str
    score: Callable[..., Any]
    notes: Sequence[str] = ()
    """Sentences for the report. A driver may add to them during a call."""
    decimals: Optional[int] = None


def load(place: str, name: str, task: str, timeout: str) -> Subject:
    sys.path.insert(0, str(Path.cwd()))
    is_file = place.endswith(".py") or "/" in place
    if not Path(place).is_file() or b"glue" in Path(place).read_bytes():
        _offer_glue()
    known_folders = list(sys.path)
    try:
        with deadline(float(timeout) + _IMPORT_ALLOWANCE):
            module = _import_file(Path(place)) if is_file else importlib.import_module(place)
    except CannotStart:
        raise
    except BaseException as error:
        added = [Path(each).resolve() for each in sys.path if each not in known_folders]
        function = _load_alone(Path(place).resolve(), name, added) if is_file else None
        if function is None:
            raise
        cause = "took too long" if isinstance(error, Overdue) else f"failed with {describe(error)}"
        note = f"Importing {Path(place).name} {cause}, so only the code that {name} uses was loaded."
        return subject_of(function, name, task)._replace(notes=[note])
    return subject_of(_find(module, name), name, task)


def subject_of(function: Callable[..., Any], name: str, task: str) -> Subject:
    decimals = getattr(function, "decimals", None)
    if decimals is not None and (type(decimals) is not int or not 0 <= decimals <= 15):
        raise CannotStart(f"{name}.decimals must be a whole number from 0 to 15, not {decimals!r}")
    return Subject(_task_of(function, name, task), function, decimals=decimals)


def _offer_glue() -> None:
    """Make `from conformance import glue` work in any interpreter, whether or not it has this project."""
    glue = importlib.import_module("_mpii.glue")  # start.py gives our package this name.
    if importlib.util.find_spec("conformance") is None:
        sys.modules["conformance"] = ModuleType("conformance")
    vars(importlib.import_module("conformance"))["glue"] = sys.modules["conformance.glue"] = glue


def _load_alone(path: Path, name: str, folders: List[Path]) -> Any:
    """The function, without the imports and top-level code that it does not use. None if that fails."""
    with tolerating():
        function = attrgetter(name)(Checkout(path.parent, folders).module(path))
        return function if callable(function) and not isinstance(function, StandIn) else None
    return None


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise CannotStart(f"there is no file {path.absolute()}")
    path = path.resolve()
    root, names = path.parent, [path.stem]
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root, names = root.parent, [root.name, *names]
    sys.path[:0] = [str(path.parent), str(root)]
    # Its dotted name makes relative imports work; but it must not displace a module that is in use.
    dotted = ".".join(names)
    is_taken = dotted in sys.modules or "." in path.stem
    spec = importlib.util.spec_from_file_location("_mpii_evaluator" if is_taken else dotted, str(path))
    if spec is None or spec.loader is None:
        raise CannotStart(f"{path} is not a Python file: use --exec for other languages")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _find(module: ModuleType, name: str) -> Callable[..., Any]:
    with suppress(AttributeError):
        function: Callable[..., Any] = attrgetter(name)(module)
        if callable(function):
            return function
    functions = {key: value for key, value in vars(module).items() if inspect.isfunction(value)}
    own = [key for key, value in functions.items() if value.__module__ == module.__name__]
    raise CannotStart(f"it has no function {name!r}. Its functions: {', '.join(own) or 'none'}")


def _task_of(function: Callable[..., Any], name: str, wanted: str) -> str:
    try:
        signature = inspect.signature(function)
    except ValueError:  # Compiled functions may have none.
        signature = inspect.signature(lambda *arguments: None)
    fitting = [task for task, names in _PARAMETERS.items() if _accepts(signature, len(names))]
    if wanted in fitting:
        return wanted
    if wanted:
        raise CannotStart(f"--task {wanted} calls {_FORMS[wanted]}, which does not fit {name}{signature}")
    if not fitting:
        raise CannotStart(f"{name}{signature} must be callable as {' or '.join(_FORMS.values())}")
    if len(fitting) > 1 and _accepts(signature, 0):
        raise CannotStart(f"{name}{signature} could score either task: give --task single or --task multi")
    return fitting[-1]  # If both fit, it has one required parameter, and is taken for multi(groups).


def _accepts(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*[None] * count)
    except TypeError:
        return False
    return True

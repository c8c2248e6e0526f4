"""What takes the place of a package that is not installed, or of a value that could not be made.

A stand-in may be called, subclassed and logged to. It never gives a value, so it cannot change a score.
"""

import re
from contextlib import contextmanager
from typing import Any, Dict, Iterator, List, NoReturn, Optional

import numpy as np

from ..failures import Missing

DISPLAYS = re.compile(
    "matplotlib|mpl_toolkits|pylab|seaborn|visdom|wandb|tensorboard.?|mlflow|progress|colorama|i?pdb|IPython"
)
"""Packages that only show things. They get stand-ins even if installed, so that no window opens."""
COMMAND_LINES = ("click", "typer", "hydra")
"""Their decorators hide a function behind its options. A stand-in leaves it to be called directly."""
_PRINTS = re.compile(r"(s?echo|info|debug|warn|warning|success|log|\w*print\w*)$")
_SHOWS = re.compile(r"save|write|dump|show|plot|draw|visual|logg|add_(row|scalar)")


@contextmanager
def tolerating() -> Iterator[List[BaseException]]:
    """Carry on after a failure, which the list then holds."""
    failures: List[BaseException] = []
    before = len(Missing.raised)
    try:
        yield failures
    except (Exception, SystemExit, Missing) as error:
        failures.append(error.cause if isinstance(error, Missing) else error)
    del Missing.raised[before:]


class StandIn:
    called: Optional["StandIn"] = None
    """The last one that was given a number to work on: a hint at why a scorer has no result."""

    def __init__(self, name: str, cause: BaseException) -> None:
        self._name, self._cause = name, cause

    def __getattr__(self, name: str) -> Any:
        if name in ("__path__", "__file__"):  # A folder of data files, which files.py can answer for.
            return [self._name] if name == "__path__" else self._name
        if name.startswith("__") and name != "__version__":
            raise AttributeError(name)
        return vars(self).setdefault(name, StandIn(f"{self._name}.{name}", self._cause))

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        action = self._name.rpartition(".")[2]
        if action in ("tqdm", "track", "colored") and arguments:
            return arguments[0]
        if action in ("trange", "prange"):
            return range(*arguments)
        if action == "tabulate":
            return _tabulate(*arguments, **options)
        if action in ("PrettyTable", "Table"):
            return _Table(*arguments)
        if "resource" in self._name and arguments and isinstance(arguments[-1], str):
            return arguments[-1]  # The name of a package's data file, which files.py can answer.
        if action in ("is_tensor", "is_available", "is_initialized"):
            return False
        if action in ("add_scalar", "log_metric", "scalar") and arguments[1:]:
            _Base().log(*arguments[:2])
        elif _PRINTS.match(action) and arguments:
            with tolerating():
                print(_message(*arguments))
        elif not (DISPLAYS.match(self._name) or _SHOWS.search(self._name.lower())):
            # It might have changed an array in place.
            if any(isinstance(each, np.ndarray) for each in (*arguments, *options.values())):
                self.refuse()
            if _has_number([*arguments, *options.values()]) and not self._name.startswith(COMMAND_LINES):
                StandIn.called = self
        return StandIn(self._name, self._cause)

    def missing(self) -> Missing:
        return Missing(self._name, self._cause)

    def refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise self.missing()

    def __bool__(self) -> bool:
        return bool(DISPLAYS.match(self._name)) or self.refuse()

    def __iter__(self) -> Iterator[Any]:
        # As in `figure, axes = plt.subplots()`.
        return iter([self, self]) if DISPLAYS.match(self._name) else self.refuse()

    def __instancecheck__(self, instance: object) -> bool:
        return False

    def __repr__(self) -> str:
        return f"<{self._name}>"

    def _itself(self, *arguments: Any) -> "StandIn":
        return self

    def __exit__(self, *arguments: Any) -> None:
        pass

    __enter__ = __getitem__ = __setitem__ = __or__ = __ror__ = _itself
    __hash__ = object.__hash__


_ARITHMETIC = [
    side + name
    for name in ["add", "sub", "mul", "truediv", "floordiv", "pow", "and", "mod", "matmul"]
    for side in ("", "r")
]
for _use in (
    *_ARITHMETIC,
    *["lt", "le", "gt", "ge", "eq", "ne", "neg", "abs", "float", "int", "index", "len", "array", "fspath"],
):
    setattr(StandIn, f"__{_use}__", StandIn.refuse)


def _has_number(value: Any) -> bool:
    items = list(value.values()) if isinstance(value, dict) else value
    if isinstance(items, (list, tuple)):
        return any(map(_has_number, items))
    return isinstance(value, (int, float))


def _message(first: Any, *values: Any) -> Any:
    """As logging and loguru fill in a template."""
    if values and "{" in str(first):
        return first.format(*values)
    return first % values if values and "%" in str(first) else first


class _Table:
    """As much of a table of PrettyTable or Rich as is needed to print it."""

    def __init__(self, *names: Any) -> None:
        self.field_names = _cells(names)
        self.align: Dict[str, str] = {}
        self._rows: List[List[Any]] = []

    def add_column(self, name: str, **options: Any) -> None:
        self.field_names.append(name)

    def add_row(self, *cells: Any, **options: Any) -> None:
        self._rows.append(_cells(cells))

    def get_string(self) -> str:
        return _tabulate(self._rows, self.field_names, floatfmt="")

    __str__ = get_string


def _cells(arguments: Any) -> List[Any]:
    is_one_list = len(arguments) == 1 and not isinstance(arguments[0], str)
    return list(arguments[0] if is_one_list else arguments)


def _tabulate(rows: Any, headers: Any = (), floatfmt: str = "g", **options: Any) -> str:
    def text(cell: Any) -> str:
        return format(float(cell), floatfmt) if isinstance(cell, (float, np.floating)) else str(cell)

    return "\n".join(
        " | ".join(map(text, row)) for row in ([] if isinstance(headers, str) else [headers]) + list(rows)
    )


class _Base:
    def __init__(self, *arguments: Any, **options: Any) -> None:
        pass

    def add_state(self, name: str, default: Any, *arguments: Any, **options: Any) -> None:
        """As in torchmetrics."""
        setattr(self, name, default)

    register_buffer = add_state

    def log(self, name: str, value: Any, *arguments: Any, **options: Any) -> None:
        """As in Lightning."""
        with tolerating():
            print(f"{name}: {float(value)!r}")


def base(parent: Any) -> Any:
    """A base class, or in place of a stand-in an empty one."""
    if isinstance(parent, StandIn):
        return type("Base", (_Base,), {})
    return parent


def decorator(decorate: Any) -> Any:
    return (lambda definition: definition) if isinstance(decorate, StandIn) else decorate

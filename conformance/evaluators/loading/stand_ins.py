"""What takes the place of a package that is not installed, or of a value that could not be made."""

import re
from contextlib import contextmanager
from typing import Any, Iterator, List, NoReturn

import numpy as np

from .failures import Missing

DISPLAYS = re.compile(
    "matplotlib|mpl_toolkits|pylab|seaborn|visdom|wandb|tensorboard.?|mlflow|progress|colorama|i?pdb|IPython"
)
"""Packages that only show things. They get stand-ins even if installed, so that no window opens."""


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
    """It may be called, subclassed and passed on. It never gives a value, so it cannot change a score."""

    def __init__(self, name: str, cause: BaseException) -> None:
        self._name, self._cause, self._is_display = name, cause, bool(DISPLAYS.match(name))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__version__":
            raise AttributeError(name)
        return StandIn(f"{self._name}.{name}", self._cause)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        might_change_an_array = any(isinstance(each, np.ndarray) for each in (*arguments, *options.values()))
        return self.refuse() if might_change_an_array and not self._is_display else self

    def refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise Missing(self._name, self._cause)

    def __bool__(self) -> bool:
        return self._is_display or self.refuse()

    def __str__(self) -> str:
        return self._name if self._is_display else self.refuse()

    def __iter__(self) -> Iterator[Any]:
        return iter([self, self]) if self._is_display else self.refuse()  # `figure, axes = plt.subplots()`

    def __instancecheck__(self, instance: object) -> bool:
        return False

    def _itself(self, *arguments: Any) -> "StandIn":
        return self

    def __exit__(self, *arguments: Any) -> None:
        pass

    __enter__ = __getitem__ = __setitem__ = __or__ = __ror__ = _itself
    __hash__ = object.__hash__


_ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "pow", "and", "mod", "matmul"]
_COMPARISONS = ["lt", "le", "gt", "ge", "eq", "ne"]
_CONVERSIONS = ["neg", "abs", "float", "int", "index", "len", "array", "fspath"]
for _use in (*_ARITHMETIC, *(f"r{each}" for each in _ARITHMETIC), *_COMPARISONS, *_CONVERSIONS):
    setattr(StandIn, f"__{_use}__", StandIn.refuse)


class Base:
    """In place of a base class that plays no part in scoring."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        pass


def base(parent: Any) -> Any:
    return type("Base", (Base,), {}) if isinstance(parent, StandIn) else parent


def decorator(decorate: Any) -> Any:
    return (lambda definition: definition) if isinstance(decorate, StandIn) else decorate


def _tabulate(rows: Any, headers: Any = (), floatfmt: str = "g", **options: Any) -> str:
    def text(cell: Any) -> str:
        return format(cell, floatfmt) if isinstance(cell, (float, np.floating)) else str(cell)

    table = [*([] if isinstance(headers, str) else [headers]), *rows]
    return "\n".join(" | ".join(map(text, row)) for row in table)


SUBSTITUTES = {
    "tqdm.tqdm": lambda items, *arguments, **options: items,
    "tqdm.trange": lambda *arguments, **options: range(*arguments),
    "tabulate.tabulate": _tabulate,
    "torch.utils.data.Dataset": Base,
}
"""Things that scorers use in passing. With these, they need neither the packages nor seconds to load them."""

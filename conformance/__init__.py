"""The MPII conformance suite. Its public interface is the `mpii` command, and the names in `__all__`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conformance import glue
    from conformance.api import check, load_cases, lookup
    from conformance.cases import Case
    from conformance.reports import Report
    from conformance.spec import DeviationEntry, QuirkEntry, RuleEntry
    from conformance.verifying import Verification, verify

__all__ = [
    "Case",
    "DeviationEntry",
    "QuirkEntry",
    "Report",
    "RuleEntry",
    "Verification",
    "check",
    "glue",
    "load_cases",
    "lookup",
    "verify",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The names are loaded on first use, so that `mpii --help` need not wait for NumPy."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "glue":
            return import_module("conformance.glue")
        home = "verifying" if name in ("Verification", "verify") else "api"
        return getattr(import_module(f"conformance.{home}"), name)


def __dir__() -> "list[str]":  # Glue in Python 3.6 imports this file, if the package is on its path.
    return __all__

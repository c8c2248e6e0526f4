"""`mpii_ref` as a package: what importing it costs, and the examples in its docstrings."""

import doctest
import pkgutil
import subprocess
import sys
from importlib import import_module

import mpii_ref

_NEWLY_LOADED = """
import sys, numpy
before = set(sys.modules)
import mpii_ref
print(*{name.partition(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names - {"numpy"})
"""


def test_importing_it_loads_no_library_but_numpy():
    assert subprocess.check_output([sys.executable, "-c", _NEWLY_LOADED], text=True).split() == ["mpii_ref"]


def test_the_examples_in_its_docstrings():
    modules = pkgutil.walk_packages(mpii_ref.__path__, "mpii_ref.")
    results = {module.name: doctest.testmod(import_module(module.name)) for module in modules}
    assert [name for name, result in results.items() if result.failed] == []
    assert all(results[f"mpii_ref.{metric}"].attempted for metric in ("single", "multi", "papers"))

"""Run by path, with one of these as its arguments.

function PLACE NAME TASK TIMEOUT
FAMILY ROOT FILE NAME
"""

import importlib
import sys
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    # Our code gets a private name, so that it hides none of the evaluator's modules. The packages' own
    # __init__.py files are not run, since they need the rest of the project.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    for name, package in (("_mpii", folder.parents[1]), ("_mpii.evaluators", folder.parent)):
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(package)]
    importlib.import_module("_mpii.evaluators.worker.serve").main(sys.argv[1:])

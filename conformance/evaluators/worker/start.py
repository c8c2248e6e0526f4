"""Run by path, with one of these as its arguments.

function PLACE NAME TASK TIMEOUT
FAMILY ROOT FILE NAME
"""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    # Our code gets a private name, so that it hides none of the evaluator's modules. The package's own
    # __init__.py is not run, since it needs the rest of the project.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    spec = importlib.util.spec_from_file_location("_mpii", str(folder.parent / "__init__.py"))
    assert spec
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    importlib.import_module("_mpii.worker.serve").main(sys.argv[1:])

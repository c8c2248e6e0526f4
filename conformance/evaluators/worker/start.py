"""Run by path: `start.py TIMEOUT`, and then one of these.

function PLACE NAME TASK
scorer ROOT FILE NAME
adapter MODULE SOURCE
entry MODULE ROOT FILE
"""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    # This folder is imported under a private name, so that its modules hide none of the evaluator's.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    spec = importlib.util.spec_from_file_location("_mpii_worker", str(folder / "__init__.py"))
    assert spec
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    importlib.import_module("_mpii_worker.serve").main(sys.argv[1:])

"""Programs that some tests and examples run, and that a machine may not have."""

import os
import shutil
import sys
from importlib.util import find_spec


def why_no_mmeval() -> str | None:
    if os.environ.get("MPII_PYTHON_MMEVAL"):
        return None
    if sys.version_info >= (3, 14):
        return "mmeval 0.2.1 cannot be imported on Python 3.14: set MPII_PYTHON_MMEVAL to an older Python"
    return None if find_spec("mmeval") else 'no mmeval: pip install ".[mmeval]"'


def why_not_runnable(command: str) -> str | None:
    if "node " in command and not shutil.which("node"):
        return "no Node.js"
    return why_no_mmeval() if "check mmeval" in command or "--as mmeval" in command else None

"""Starts our worker in the evaluator's interpreter."""

import shutil
import sys
from contextlib import AbstractContextManager
from pathlib import Path

from conformance.evaluators.interface import Launch
from conformance.evaluators.remote import RemoteEvaluator, connect
from conformance.evaluators.worker.repository.binding import MAX_SECONDS
from mpii_ref import InputError

_WORKER = Path(__file__).parent / "worker" / "start.py"


def open_worker(label: str, arguments: list[str], launch: Launch) -> AbstractContextManager[RemoteEvaluator]:
    """`arguments` are those of worker/start.py."""
    python = interpreter_of(launch)
    remedy = f"Check that {python} is Python 3.6 or newer, and can import the evaluator."
    # -B, so that no __pycache__ appears in the user's checkout.
    command = [python, "-B", str(_WORKER), str(launch.timeout), *arguments]
    probing = 0 if arguments[0] == "function" else MAX_SECONDS + 3 * launch.timeout
    return connect(label, command, launch, remedy, packed=True, probing=probing)


def interpreter_of(launch: Launch) -> str:
    if launch.python is None:
        return sys.executable
    # Not resolved: a virtual environment's interpreter is a link out of it.
    found = shutil.which(launch.python.expanduser().absolute()) or shutil.which(launch.python)
    if not found:
        raise InputError(
            f"{launch.python} is not a program: give --python an interpreter, such as venv/bin/python"
        )
    return str(found)

"""Starts our worker in the evaluator's interpreter."""

import os
import shutil
import sys
from contextlib import AbstractContextManager
from pathlib import Path

from conformance.evaluators.finding import Scorer
from conformance.evaluators.interface import Launch
from conformance.evaluators.remote import Program, RemoteEvaluator, connect
from mpii_ref import InputError

_WORKER = Path(__file__).parent / "worker" / "start.py"


def open_function(place: str, name: str, launch: Launch) -> AbstractContextManager[RemoteEvaluator]:
    """`place` is a file or a module."""
    label, folders = f"{place}:{name}", [Path.cwd()]
    if (file := Path(place).resolve()).is_file():
        folders.append(file.parent)
        place = f"./{os.path.relpath(file)}"  # A relative path leads into the copy.
    return _open(label, ["function", place, name, launch.task or "", str(launch.timeout)], folders, launch)


def open_driver(root: Path, scorer: Scorer, launch: Launch) -> AbstractContextManager[RemoteEvaluator]:
    assert scorer.family
    arguments = [scorer.family.name, os.path.relpath(root), str(scorer.file), scorer.code.name]
    return _open("the scorer", arguments, [root], launch)


def _open(
    label: str, arguments: list[str], folders: list[Path], launch: Launch
) -> AbstractContextManager[RemoteEvaluator]:
    python = interpreter_of(launch)
    remedy = f"Check that {python} is Python 3.6 or newer with NumPy, and can import the evaluator."
    return connect(
        label, Program([python, "-B", str(_WORKER), *arguments], folders, is_ours=True), launch, remedy
    )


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

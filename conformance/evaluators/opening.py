"""Start an evaluator by its name, its function or its command."""

import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from conformance.evaluators.builtin import ADAPTERS, adapter_of, checkout_version, with_environment
from conformance.evaluators.interface import Evaluator, Launch
from conformance.evaluators.official import open_reference, open_toolkit
from conformance.evaluators.remote import RemoteEvaluator, connect
from mpii_ref import InputError

BUILTIN_NAMES = ("reference", "toolkit", *ADAPTERS)
_WORKER = Path(__file__).parent / "worker" / "start.py"


def open_evaluator(spec: str | Callable[..., object], launch: Launch) -> AbstractContextManager[Evaluator]:
    """Start a callable, a built-in name, `file.py:function` or `module:function`, or raise InputError."""
    if callable(spec):
        from conformance.evaluators.in_process import InProcessEvaluator

        return nullcontext(InProcessEvaluator(spec, launch))
    if spec in ("reference", "toolkit"):
        return open_reference(launch) if spec == "reference" else open_toolkit(launch)
    if spec in ADAPTERS:
        return _open_adapter(spec, with_environment(spec, launch))
    place, _, function = spec.rpartition(":")
    place = place.removesuffix(":")  # file.py::function, as in pytest.
    if not place or not function or function.endswith(".py"):
        raise InputError(
            f"unknown evaluator {spec!r}: give file.py:function, module:function or one of "
            + ", ".join(BUILTIN_NAMES)
        )
    return _open_worker(spec, ["function", place, function, launch.task or ""], launch)


def open_command(command: str, launch: Launch) -> AbstractContextManager[Evaluator]:
    """Start a program that speaks the protocol of docs/protocol.md. Raises InputError if it cannot."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"cannot split --exec {command!r} into words: {error}") from error
    if not words:
        raise InputError("--exec is empty: give the command that starts the evaluator")
    remedy = "The command runs without a shell, and must first print a greeting: see docs/protocol.md."
    return connect(command, words, launch, remedy)


@contextmanager
def _open_adapter(name: str, launch: Launch) -> Iterator[Evaluator]:
    source = str(launch.source.absolute()) if launch.source else ""
    with _open_worker(name, ["adapter", ADAPTERS[name], source], launch) as evaluator:
        commit = checkout_version(launch.source) if launch.source else ""
        version, supplied = commit or evaluator.identity.version, adapter_of(name).supplied
        evaluator.identity = replace(evaluator.identity, name=name, version=version, supplied=supplied)
        yield evaluator


def _open_worker(label: str, arguments: list[str], launch: Launch) -> AbstractContextManager[RemoteEvaluator]:
    python = _find_interpreter(launch.python) if launch.python else sys.executable
    remedy = f"Check that {python} is Python 3.6 or newer, and can import the evaluator."
    # -B, so that no __pycache__ appears in the user's checkout.
    return connect(label, [python, "-B", str(_WORKER), *arguments], launch, remedy, packed=True)


def _find_interpreter(python: Path) -> str:
    # Not resolved: a virtual environment's interpreter is a link out of it.
    found = shutil.which(python.expanduser().absolute()) or shutil.which(python)
    if not found:
        raise InputError(f"{python} is not a program: give --python an interpreter, such as venv/bin/python")
    return str(found)

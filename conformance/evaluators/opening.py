"""Start an evaluator by its name, its folder, its function or its command."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path

from conformance.evaluators.builtin import BUILTINS, open_builtin, with_environment
from conformance.evaluators.checkouts import Declined, also_seen, checkout_of, likely_scorers, open_checkout
from conformance.evaluators.drivers.names import with_role
from conformance.evaluators.finding import SUFFIXES, Checkout
from conformance.evaluators.interface import Evaluator, Launch
from conformance.evaluators.official import open_reference, open_toolkit
from conformance.evaluators.proof import proven_tasks
from conformance.evaluators.remote import connect, connect_worker
from mpii_ref import InputError
from mpii_ref.errors import printable

BUILTIN_NAMES = ("reference", "toolkit", *BUILTINS)


def open_evaluator(spec: str | Callable[..., object], launch: Launch) -> AbstractContextManager[Evaluator]:
    """Start a callable, or whatever `mpii check` takes as an argument. Raises InputError if it cannot."""
    if callable(spec):
        from conformance.evaluators.in_process import InProcessEvaluator

        return nullcontext(InProcessEvaluator(spec, launch))
    if is_builtin(spec, launch.source):
        if spec in BUILTINS:
            return open_builtin(spec, with_environment(spec, launch))
        return open_reference(launch) if spec == "reference" else open_toolkit(launch)
    if checkout := checkout_of(spec):
        return _open_scorer_or_function(checkout, launch)
    return _open_function(spec, launch)


def is_builtin(spec: str, source: Path | None, folder: Path = Path()) -> bool:
    """A folder of source code with that name goes first, unless --source shows that the built-in is meant."""
    if spec not in BUILTIN_NAMES:
        return False
    return bool(source) or not any(each.suffix in SUFFIXES for each in (folder / spec).rglob("*"))


def open_command(command: str, launch: Launch) -> AbstractContextManager[Evaluator]:
    """Start a program that speaks the protocol of docs/protocol.md. Raises InputError if it cannot."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"cannot split --exec {command!r} into words: {error}") from error
    if not words:
        raise InputError("--exec is empty: give the command that starts the evaluator")
    return connect(command, words, [Path.cwd()], launch)


def dry_run(spec: str, launch: Launch) -> str:
    """What `open_evaluator` would run. This only reads."""
    if is_builtin(spec, launch.source) and spec in BUILTINS:
        launch = with_environment(spec, launch)
        return f"{spec}: would run {launch.source or 'the installed package'} in {launch.interpreter}."
    if is_builtin(spec, launch.source):
        return f"{spec}: would run {'mpii_ref' if spec == 'reference' else launch.source or 'the toolkit'}."
    checkout = checkout_of(spec)
    if checkout is None:
        place, function = _place_and_function(spec)
        return f"{spec}: would import {place} in {launch.interpreter}, and call {function}."
    first = likely_scorers(checkout, launch)[0]
    program = "Octave" if first.file.suffix == ".m" else launch.interpreter
    lines = [
        f"{spec}: would run {first} in {program}, with the code of the checkout that it uses.",
        *also_seen(checkout, [first], limit=None),
    ]
    return "\n".join(map(printable, lines))


def _place_and_function(spec: str) -> tuple[str, str]:
    place, _, function = spec.rpartition(":")
    place = place.removesuffix(":")  # file.py::function, as in pytest.
    if not place or not function or function.endswith(".py"):
        raise InputError(
            f"unknown evaluator {spec!r}: give a folder, a .py or .m file, file.py:function, module:function "
            f"or one of {', '.join(BUILTIN_NAMES)}"
        )
    return place, function


def _open_function(spec: str, launch: Launch) -> AbstractContextManager[Evaluator]:
    place, name = _place_and_function(spec)
    label, folders = f"{place}:{name}", [Path.cwd()]
    if (file := Path(place).resolve()).is_file():
        folders.append(file.parent)
        place = f"./{os.path.relpath(file)}"  # A relative path leads into the copy.
    arguments = ["function", place, name, launch.task or "", str(launch.timeout)]
    return connect_worker(label, arguments, folders, launch)


@contextmanager
def _open_scorer_or_function(checkout: Checkout, launch: Launch) -> Iterator[Evaluator]:
    """A function can take `(gt, pred, head_box)` under names that suggest something else."""
    with ExitStack() as stack:
        try:
            evaluator = stack.enter_context(open_checkout(checkout, launch))
        except Declined as declined:
            first = declined.scorer.code.required[:1] if checkout.name and declined.scorer else ()
            if not with_role(first, "gt"):
                raise
            try:
                evaluator = proven_tasks(stack.enter_context(_open_function(checkout.spec, launch)))
            except InputError:
                raise declined from None
        yield evaluator

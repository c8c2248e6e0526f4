"""Start an evaluator by its name, its folder, its function or its command."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace

from conformance.evaluators.builtin import ADAPTERS, adapter_of, checkout_version, with_environment
from conformance.evaluators.checkouts import Checkout, checkout_of, open_checkout
from conformance.evaluators.interface import Evaluator, Launch
from conformance.evaluators.official import open_reference, open_toolkit
from conformance.evaluators.proof import prove
from conformance.evaluators.protocol import printable
from conformance.evaluators.remote import connect
from conformance.evaluators.worker.repository.binding import NOT_PROVEN
from conformance.evaluators.workers import interpreter_of, open_worker
from mpii_ref import InputError

BUILTIN_NAMES = ("reference", "toolkit", *ADAPTERS)


def open_evaluator(spec: str | Callable[..., object], launch: Launch) -> AbstractContextManager[Evaluator]:
    """Start a callable, or whatever `mpii check` takes as an argument. Raises InputError if it cannot."""
    if callable(spec):
        from conformance.evaluators.in_process import InProcessEvaluator

        return nullcontext(InProcessEvaluator(spec, launch))
    if spec in ("reference", "toolkit"):
        return open_reference(launch) if spec == "reference" else open_toolkit(launch)
    if spec in ADAPTERS:
        return _open_adapter(spec, with_environment(spec, launch))
    if checkout := checkout_of(spec):
        return (
            _open_scorer_or_function(checkout, launch) if checkout.name else open_checkout(checkout, launch)
        )
    return _open_function(spec, launch)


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


def dry_run(spec: str, launch: Launch) -> str:
    """What `open_evaluator` would run. This only reads."""
    if spec in ("reference", "toolkit"):
        return f"{spec}: would run {'mpii_ref' if spec == 'reference' else launch.source or 'the toolkit'}."
    if spec in ADAPTERS:
        launch = with_environment(spec, launch)
        return f"{spec}: would run {launch.source or 'the installed package'} in {interpreter_of(launch)}."
    checkout = checkout_of(spec)
    if checkout is None:
        place, function = _place_and_function(spec)
        return f"{spec}: would import {place} in {interpreter_of(launch)}, and call {function}."
    first, scorers = checkout.attempts(launch)[0], checkout.scorers(launch)
    others = [each for each in scorers if each.selector != first.selector]
    program = "Octave" if first.file.suffix == ".m" else interpreter_of(launch)
    lines = [
        f"{spec}: would run {first} in {program}, with the code of the checkout that it uses.",
        *(f"Also found {each}. To check it, give {checkout.argument(each)}" for each in others),
        *checkout.also_seen(scorers),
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
    return open_worker(spec, ["function", *_place_and_function(spec), launch.task or ""], launch)


@contextmanager
def _open_scorer_or_function(checkout: Checkout, launch: Launch) -> Iterator[Evaluator]:
    """A function can take `(gt, pred, head_box)` under names that suggest something else."""
    with ExitStack() as stack:
        try:
            evaluator = stack.enter_context(open_checkout(checkout, launch))
        except InputError as declined:
            if NOT_PROVEN not in str(declined):
                raise
            try:
                prove(evaluator := stack.enter_context(_open_function(checkout.spec, launch)), checkout.spec)
            except InputError:
                raise declined from None
        yield evaluator


@contextmanager
def _open_adapter(name: str, launch: Launch) -> Iterator[Evaluator]:
    source = str(launch.source.resolve()) if launch.source else ""
    with open_worker(name, ["adapter", ADAPTERS[name], source], launch) as evaluator:
        identity = evaluator.identity
        if not identity.notes:  # Those of discovery show that the worker has proven it.
            prove(evaluator, name)
        version = (checkout_version(launch.source) if launch.source else "") or identity.version
        supplied = adapter_of(name).supplied or identity.supplied
        evaluator.identity = replace(identity, name=name, version=version, supplied=supplied)
        yield evaluator

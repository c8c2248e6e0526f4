"""A callable of the caller's own, which runs in this process, since it may not exist in any other."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout

import numpy as np

from conformance.answers import NoAnswer, Reply
from conformance.cases import Scene
from conformance.evaluators.interface import Clock, Identity, Launch
from conformance.evaluators.loading.failures import CannotStart, describe
from conformance.evaluators.protocol import reply_in
from conformance.evaluators.remote import NOT_RUN, PATIENCE
from conformance.evaluators.worker.deadline import Overdue, deadline
from conformance.evaluators.worker.function import subject_of
from conformance.evaluators.worker.serve import ask
from mpii_ref import InputError
from mpii_ref.inputs import Task


class InProcessEvaluator:
    def __init__(self, function: Callable[..., object], launch: Launch) -> None:
        if launch.python or launch.source:
            raise InputError("a callable runs in this process, so it takes neither python nor source.")
        name = getattr(function, "__qualname__", type(function).__name__).rpartition("<locals>.")[2]
        try:
            self._subject = subject_of(function, name, launch.task or "")
        except CannotStart as error:
            raise InputError(str(error)) from error
        task: Task = "single" if self._subject.task == "single" else "multi"
        self.identity = Identity(name, (task,), decimals=self._subject.decimals)
        self._clock, self._timeouts_in_a_row = Clock(launch.timeout), 0

    def ask(self, scenes: Sequence[Scene]) -> Iterator[Reply]:
        return map(self._ask_one, scenes)

    def _ask_one(self, scene: Scene) -> Reply:
        if self._timeouts_in_a_row >= PATIENCE["timeout"]:
            return NoAnswer("timeout", f"{NOT_RUN} gave up after {self._timeouts_in_a_row} timeouts in a row")
        allowed = self._clock.allowance(scene)
        try:
            with _as_in_a_new_process(), deadline(allowed), self._clock.timing(scene):
                reply = reply_in(ask(self._subject, vars(scene)))
        except Overdue:
            self._timeouts_in_a_row += 1
            return NoAnswer("timeout", f"gave no answer in {allowed:g} s (timeout allows more)")
        except (Exception, SystemExit) as error:
            reply = reply_in({"error": describe(error)})
        self._timeouts_in_a_row = 0
        return reply


@contextmanager
def _as_in_a_new_process() -> Iterator[None]:
    """A caller who turns warnings into errors must not turn a correct 0/0 into a crash."""
    with warnings.catch_warnings(), np.errstate(all="ignore"), redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        yield

"""An evaluator in a child process, which is replaced whenever it is lost."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.answers import NoAnswer, Reply
from conformance.cases import FileScene, Scene
from conformance.evaluators.child import Child, ChildLost
from conformance.evaluators.interface import Clock, Identity, Launch
from conformance.evaluators.protocol import Refusal, printable, read_greeting, read_reply, write_request
from mpii_ref import InputError

START_ALLOWANCE = 15.0
"""Seconds for starting, on top of the timeout: frameworks are slow to import."""
PATIENCE = {"timeout": 3, "crash": 20}
"""Children lost in a row before giving up on an evaluator that has never replied."""
PROVEN_FACTOR = 4
"""One that has replied gets more, since cases of a kind come together."""
NOT_RUN = "not run:"
"""Opens the message for every scene after giving up."""


IS_POSIX = os.name == "posix"


def require_posix() -> None:
    if not IS_POSIX:
        raise InputError(
            "evaluators run in a child process, which needs Linux or macOS. On Windows, use WSL."
        )


class RemoteEvaluator:
    identity: Identity

    def __init__(
        self, command: Sequence[str], timeout: float, scratch: Path, packed: bool, probing: float
    ) -> None:
        self._command, self._timeout, self._scratch = command, timeout, scratch
        self._packed, self._start_allowance = packed, START_ALLOWANCE + probing
        self._clock = Clock(timeout)
        self._child: Child | None = None
        self._serials = count(1)
        self._losses: Counter[str] = Counter()
        self._has_replied = False
        self._given_up: NoAnswer | None = None

    def start(self) -> Identity:
        self._child = Child(self._command, self._scratch)
        return read_greeting(self._child.exchange(b"", self._timeout + self._start_allowance))

    def stop(self, grace: float = 0) -> None:
        child, self._child = self._child, None
        if child:
            child.stop(grace)

    def ask(self, scenes: Sequence[Scene]) -> Iterator[Reply]:
        for scene in scenes:
            reply = self._given_up or self._ask_one(scene)
            yield replace(reply, message=printable(reply.message)) if isinstance(reply, NoAnswer) else reply

    def _ask_one(self, scene: Scene) -> Reply:
        if isinstance(scene, FileScene) and not self.identity.reads_files:
            return NoAnswer("crash", "it does not read official files")
        try:
            if not self._child:
                self.start()
        except (ChildLost, Refusal, OSError) as error:
            self.stop()
            self._given_up = NoAnswer("crash", f"{NOT_RUN} the evaluator did not start again: {error}")
            return self._given_up
        try:
            reply = self._exchange(scene)
        except Refusal as refusal:
            raise InputError(f"no verdict on {self.identity.name}: {printable(str(refusal))}") from refusal
        except ChildLost as loss:
            self.stop()
            self._count(loss)
            return NoAnswer(loss.outcome, str(loss))
        self._losses.clear()
        self._has_replied = True
        return reply

    def _exchange(self, scene: Scene) -> Reply:
        assert self._child
        serial = next(self._serials)
        with TemporaryDirectory(dir=self._scratch) if self.identity.reads_files else nullcontext() as folder:
            request = write_request(serial, scene, Path(folder) if folder else None, self._packed)
            with self._clock.timing(scene):
                return read_reply(serial, self._child.exchange(request, self._clock.allowance(scene)))

    def _count(self, loss: ChildLost) -> None:
        self._losses[loss.outcome] += 1
        if self._losses[loss.outcome] >= PATIENCE[loss.outcome] * (PROVEN_FACTOR if self._has_replied else 1):
            message = f"{NOT_RUN} gave up after {self._losses.total()} cases in a row; on the last it {loss}"
            self._given_up = NoAnswer(loss.outcome, message)


@contextmanager
def connect(
    label: str, command: Sequence[str], launch: Launch, remedy: str, packed: bool = False, probing: float = 0
) -> Iterator[RemoteEvaluator]:
    """Start `command`, and leave nothing of it behind. `remedy` is for a child that gives no reason.

    `probing` is the extra time, in seconds, for a child that must first work out how to call its scorer.
    """
    require_posix()
    with TemporaryDirectory(prefix="mpii-") as scratch:
        evaluator = RemoteEvaluator(command, launch.timeout, Path(scratch), packed, probing)
        try:
            evaluator.identity = _narrow(label, _first_start(label, evaluator, remedy), launch)
            yield evaluator
            evaluator.stop(grace=0.5)
        finally:
            evaluator.stop()


def _first_start(label: str, evaluator: RemoteEvaluator, remedy: str) -> Identity:
    try:
        return evaluator.start()
    except Refusal as refusal:
        cause = printable(str(refusal))
    except ChildLost as loss:
        cause = f"it {printable(str(loss))}\n{remedy}"
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}\n{remedy}"
    raise InputError(f"{label} cannot start: {cause}")


def _narrow(label: str, identity: Identity, launch: Launch) -> Identity:
    if launch.task is None:
        return identity
    if launch.task not in identity.tasks:
        raise InputError(f"{label} scores the {identity.tasks[0]} task only: leave out --task {launch.task}")
    return replace(identity, tasks=(launch.task,))

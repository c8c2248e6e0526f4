"""An evaluator in a child process, which is replaced whenever it is lost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.answers import NoAnswer, Reply
from conformance.cases import FileScene, Scene
from conformance.evaluators.child import Child, ChildLost
from conformance.evaluators.confinement import Mirror, advice_on, require_confinement
from conformance.evaluators.interface import Clock, Identity, Launch
from conformance.evaluators.protocol import (
    Refusal,
    one_line,
    read_greeting,
    read_reply,
    reply_in,
    write_request,
)
from mpii_ref import InputError

START_ALLOWANCE = 15.0
"""Seconds for starting, on top of the timeout: frameworks are slow to import."""
PATIENCE = {"timeout": 3, "crash": 20}
"""Children lost in a row before giving up on an evaluator that has never replied."""
PROVEN_FACTOR = 4
"""One that has replied gets more, since cases of a kind come together."""
NOT_RUN = "not run:"
"""Opens the message for every scene after giving up."""


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    folders: Sequence[Path]
    """Those of which it gets a copy that it may change."""
    is_ours: bool = False
    """It is our worker, which takes its arrays packed."""


class RemoteEvaluator:
    identity: Identity

    def __init__(self, program: Program, timeout: float, scratch: Path) -> None:
        self._program, self._timeout, self._scratch = program, timeout, scratch
        self._mirror = Mirror(scratch / "files", program.folders)
        self._folder = self._mirror.path_of(Path.cwd())
        self.notes: list[str] = []
        """What our worker had to say with its last answer."""
        self._clock = Clock(timeout)
        self._child: Child | None = None
        self._serials = count(1)
        self._losses: Counter[str] = Counter()
        self._has_replied = False
        self._given_up: NoAnswer | None = None

    def start(self) -> Identity:
        self._child = Child(self._program.command, self._scratch, self._folder)
        return read_greeting(self._child.exchange(b"", self._timeout + START_ALLOWANCE))

    def stop(self, grace: float = 0) -> None:
        child, self._child = self._child, None
        if child:
            child.stop(grace)

    def ask(self, scenes: Sequence[Scene]) -> Iterator[Reply]:
        for scene in scenes:
            reply = self._given_up or self._ask_one(scene)
            if isinstance(reply, NoAnswer):
                reply = replace(reply, message=self.shown(reply.message))
                if advice_on(reply.message):  # The write that failed is one that we refused.
                    raise self._no_verdict(reply.message)
            yield reply

    def shown(self, text: object) -> str:
        """With the user's paths in place of those of the copy."""
        return one_line(str(text).replace(str(self._mirror.top), ""))

    def _no_verdict(self, cause: str) -> InputError:
        return InputError(f"no verdict on {self.identity.name}: {cause}{advice_on(cause)}")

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
            raise self._no_verdict(self.shown(refusal)) from refusal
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
            request = write_request(serial, scene, Path(folder) if folder else None, self._program.is_ours)
            with self._clock.timing(scene):
                message = read_reply(serial, self._child.exchange(request, self._clock.allowance(scene)))
        if self._program.is_ours:
            self.notes = message.get("notes", self.notes)
        return reply_in(message)

    def _count(self, loss: ChildLost) -> None:
        self._losses[loss.outcome] += 1
        if self._losses[loss.outcome] >= PATIENCE[loss.outcome] * (PROVEN_FACTOR if self._has_replied else 1):
            message = f"{NOT_RUN} gave up after {self._losses.total()} cases in a row; on the last it {loss}"
            self._given_up = NoAnswer(loss.outcome, message)


@contextmanager
def connect(label: str, program: Program, launch: Launch, remedy: str) -> Iterator[RemoteEvaluator]:
    """Start the program, and leave nothing of it behind. `remedy` is for a child that gives no reason."""
    require_confinement()
    with TemporaryDirectory(prefix="mpii-") as scratch:
        evaluator = RemoteEvaluator(program, launch.timeout, Path(scratch).resolve())
        try:
            identity = _narrow(label, _first_start(label, evaluator, remedy), launch)
            evaluator.identity = replace(identity, name=label) if program.is_ours else identity
            yield evaluator
            evaluator.stop(grace=0.5)
        finally:
            evaluator.stop()


def _first_start(label: str, evaluator: RemoteEvaluator, remedy: str) -> Identity:
    try:
        return evaluator.start()
    except Refusal as refusal:
        cause = evaluator.shown(refusal)
    except ChildLost as loss:
        cause = f"it {evaluator.shown(loss)}\n{remedy}"
    except OSError as error:
        raise InputError(f"{label} cannot start: {error.filename}: {error.strerror}\n{remedy}") from error
    raise InputError(f"{label} cannot start: {cause}{advice_on(cause)}")


def _narrow(label: str, identity: Identity, launch: Launch) -> Identity:
    if launch.task is None:
        return identity
    if launch.task not in identity.tasks:
        raise InputError(f"{label} scores the {identity.tasks[0]} task only: leave out --task {launch.task}")
    return replace(identity, tasks=(launch.task,))

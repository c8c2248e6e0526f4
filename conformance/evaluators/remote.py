"""An evaluator in a child process, which is replaced whenever it is lost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.answers import NoAnswer, Reply
from conformance.cases import Scene
from conformance.evaluators.child import Child, ChildLost
from conformance.evaluators.confinement import Mirror, advice_on, require_confinement
from conformance.evaluators.interface import Clock, Evaluator, Identity, Launch
from conformance.evaluators.loading.failures import CannotStart
from conformance.evaluators.protocol import one_line, read_greeting, read_reply, reply_in, write_request
from mpii_ref import InputError
from mpii_ref.inputs import Task

START_ALLOWANCE = 15.0
"""Seconds for starting, on top of the timeout: frameworks are slow to import."""
PATIENCE = {"timeout": 3, "crash": 20}
"""Children lost in a row before giving up on an evaluator that has never replied."""
PROVEN_FACTOR = 4
"""One that has replied gets more, since cases of a kind come together."""
NOT_RUN = "not run:"
"""Opens the message for every scene after giving up."""
_WORKER = str(Path(__file__).parent / "worker" / "start.py")


class RemoteEvaluator:
    identity: Identity

    def __init__(self, command: Sequence[str], mirror: Mirror, timeout: float) -> None:
        self._command, self._mirror, self._timeout = command, mirror, timeout
        self._is_ours = _WORKER in command
        """Our worker takes its arrays packed, and may have more notes with each answer."""
        self._scratch, self._folder = mirror.top.parent, mirror.path_of(Path.cwd())
        self._clock = Clock(timeout)
        self._child: Child | None = None
        self._serials = count(1)
        self._losses: Counter[str] = Counter()
        self._has_replied = False
        self._given_up: NoAnswer | None = None

    def _start(self) -> Identity:
        self._child = Child(self._command, self._scratch, self._folder)
        return read_greeting(self._child.exchange(b"", self._timeout + START_ALLOWANCE))

    def greet(self, label: str, task: Task | None) -> None:
        """Start it for the first time, and learn its identity."""
        remedy = "The command runs without a shell, and must first print a greeting: see docs/protocol.md."
        if self._is_ours:
            python = self._command[0]
            remedy = f"Check that {python} is Python 3.6 or newer with NumPy, and can import the evaluator."
        try:
            declared = self._start()
        except (CannotStart, ChildLost) as error:
            cause = self._shown(error)
            if isinstance(error, ChildLost):
                cause = f"it {cause}\n{remedy}"
            raise InputError(f"{label} cannot start: {cause}{advice_on(cause)}") from None
        except OSError as error:
            raise InputError(f"{label} cannot start: {error.filename}: {error.strerror}\n{remedy}") from error
        if task and task not in declared.tasks:
            raise InputError(f"{label} scores the {declared.tasks[0]} task only: leave out --task {task}")
        name = label if self._is_ours else declared.name
        self.identity = replace(declared, name=name, tasks=(task,) if task else declared.tasks)

    def stop(self, grace: float = 0) -> None:
        child, self._child = self._child, None
        if child:
            child.stop(grace)

    def ask(self, scenes: Sequence[Scene]) -> Iterator[Reply]:
        for scene in scenes:
            reply = self._given_up or self._ask_one(scene)
            if isinstance(reply, NoAnswer):
                reply = replace(reply, message=self._shown(reply.message))
                if advice_on(reply.message):  # The write that failed is one that we refused.
                    raise self._no_verdict(reply.message)
            yield reply

    def _shown(self, text: object) -> str:
        """With the user's paths in place of those of the copy."""
        return one_line(str(text).replace(str(self._mirror.top), ""))

    def _no_verdict(self, cause: str) -> InputError:
        return InputError(f"no verdict on {self.identity.name}: {cause}{advice_on(cause)}")

    def _ask_one(self, scene: Scene) -> Reply:
        try:
            if not self._child:
                self._start()
        except (ChildLost, CannotStart, OSError) as error:
            self.stop()
            self._given_up = NoAnswer("crash", f"{NOT_RUN} the evaluator did not start again: {error}")
            return self._given_up
        try:
            reply = self._exchange(scene)
        except CannotStart as refusal:
            raise self._no_verdict(self._shown(refusal)) from refusal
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
            request = write_request(serial, scene, Path(folder) if folder else None, self._is_ours)
            with self._clock.timing(scene):
                message = read_reply(serial, self._child.exchange(request, self._clock.allowance(scene)))
        if self._is_ours and "notes" in message:
            self.identity = replace(self.identity, notes=tuple(map(one_line, message["notes"])))
        return reply_in(message)

    def _count(self, loss: ChildLost) -> None:
        self._losses[loss.outcome] += 1
        if self._losses[loss.outcome] >= PATIENCE[loss.outcome] * (PROVEN_FACTOR if self._has_replied else 1):
            message = f"{NOT_RUN} gave up after {self._losses.total()} cases in a row; on the last it {loss}"
            self._given_up = NoAnswer(loss.outcome, message)


@contextmanager
def connect(label: str, command: Sequence[str], folders: list[Path], launch: Launch) -> Iterator[Evaluator]:
    """Start the program with a copy of `folders` that it may change, and leave nothing of it behind."""
    require_confinement()
    with TemporaryDirectory(prefix="mpii-") as scratch:
        mirror = Mirror(Path(scratch).resolve() / "files", folders)
        evaluator = RemoteEvaluator(command, mirror, launch.timeout)
        try:
            evaluator.greet(label, launch.task)
            yield evaluator
            evaluator.stop(grace=0.5)
        finally:
            evaluator.stop()


def connect_worker(
    label: str, arguments: list[str], folders: list[Path], launch: Launch
) -> AbstractContextManager[Evaluator]:
    """Start our worker in the evaluator's interpreter. worker/start.py lists its arguments."""
    return connect(label, [launch.interpreter, "-B", _WORKER, *arguments], folders, launch)

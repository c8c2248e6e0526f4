"""The two evaluators that are held to the last bit: the reference, and the live toolkit."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import mpii_ref
from conformance.answers import NoAnswer, Reply, result_reply
from conformance.cases import Scene, as_files, read_scene, toolkit_reply
from conformance.evaluators.confinement import start_confined
from conformance.evaluators.interface import Evaluator, Identity, Launch
from conformance.evaluators.proof import proven_tasks
from matlab_eval import Oracle
from mpii_ref import single
from mpii_ref.inputs import TASKS, Groups


@dataclass
class _Direct:
    identity: Identity
    ask: Callable[[Sequence[Scene]], Iterator[Reply]]


class _ConfinedOracle(Oracle):
    def _spawn(self, command: list[str], **options: Any) -> "subprocess.Popen[str]":
        return start_confined(command, self._root, **options)


@contextmanager
def open_reference(launch: Launch) -> Iterator[Evaluator]:
    tasks = (launch.task,) if launch.task else TASKS
    identity = Identity("reference", tasks, mpii_ref.__version__, reads_files=True, exact=True)
    yield _Direct(identity, partial(map, reference_reply))


@contextmanager
def open_toolkit(launch: Launch) -> Iterator[Evaluator]:
    """The verified toolkit or, with a source, the user's edited copy, which is judged as any evaluator is."""
    tasks = (launch.task,) if launch.task else TASKS
    with (_ConfinedOracle if launch.source else Oracle)(launch.source, launch.timeout) as oracle:
        version = f"{'edited copy' if launch.source else 'verified'}, Octave {oracle.octave_version}"
        identity = Identity("toolkit", tasks, version, reads_files=True, exact=not launch.source)
        toolkit = _Direct(identity, lambda scenes: map(toolkit_reply, oracle.run(map(as_files, scenes))))
        yield proven_tasks(toolkit) if launch.source else toolkit


def reference_reply(scene: Scene) -> Reply:
    try:
        scored = read_scene(scene)
    except mpii_ref.InputError as error:
        return NoAnswer("crash", str(error))
    if isinstance(scored, Groups):
        return result_reply(mpii_ref.average_precision(scored))
    return result_reply(single.score(scored.gt, scored.pred, scored.head_size))

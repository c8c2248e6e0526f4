"""The reference with deviations applied."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from conformance.answers import OUTPUT_KEYS, OUTPUT_OF, TASK_OUTPUTS, Answer, NoAnswer, Reply
from conformance.cases import FileScene, Scene, read_scene
from conformance.deviations.catalogue import in_order
from conformance.deviations.pipeline import Run, reference_pipeline
from conformance.deviations.record import ConcreteDeviation, altered
from mpii_ref.errors import InputError
from mpii_ref.inputs import Task


def start_of(scene: Scene) -> Run:
    return Run(files=scene.variables()) if isinstance(scene, FileScene) else Run(scored=read_scene(scene))


def run_with(
    task: Task, deviations: Iterable[ConcreteDeviation], start: Run, outputs: Collection[str] = OUTPUT_KEYS
) -> Run:
    pipeline = altered(reference_pipeline(task, outputs, reads=hasattr(start, "files")), in_order(deviations))
    run = Run(**vars(start))
    with np.errstate(all="ignore"):
        for stage, step in pipeline.items():
            setattr(run, stage.name, step(run))
    return run


class Mutant:
    def __init__(self, task: Task, deviations: Iterable[ConcreteDeviation]) -> None:
        self._task, self._deviations = task, in_order(deviations)
        self._reported = np.isin(OUTPUT_OF, TASK_OUTPUTS[task])

    def ask(self, scenes: Sequence[Scene]) -> Iterator[Reply]:
        return map(self.reply, map(start_of, scenes))

    def reply(self, start: Run) -> Reply:
        try:
            run = run_with(self._task, self._deviations, start)
        except InputError as error:
            return NoAnswer("crash", str(error))
        for deviation, _ in self._deviations:
            if deviation.raises_on and deviation.raises_on(run.scored):
                return NoAnswer("crash", deviation.says)
        return Answer(run.values, self._reported)

"""The reference with deviations applied, as an evaluator."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from conformance._answers import OUTPUT_KEYS, OUTPUT_OF, Answer, NoAnswer, Reply
from conformance._deviations import in_order
from conformance._deviations.chain import Run, evaluate, reference_chain
from conformance._deviations.record import Applied, altered
from conformance._evaluators.interface import Identity
from conformance._reading import read_scene
from conformance._scenes import FileScene, Scene, Task
from mpii_ref._errors import InputError

TASK_OUTPUTS = {
    "single": tuple(OUTPUT_KEYS),
    "multi": tuple(output for output in OUTPUT_KEYS if output not in ("upper_body", "auc", "curve", "at")),
}


def start_of(scene: Scene) -> Run:
    return Run(files=scene.variables()) if isinstance(scene, FileScene) else Run(scored=read_scene(scene))


class Mutant:
    def __init__(
        self, task: Task, applied: Iterable[Applied], outputs: Sequence[str] = (), reads_files: bool = False
    ) -> None:
        self._applied = in_order(applied)
        self._chain = altered(reference_chain(task), self._applied)
        self._reported = np.isin(OUTPUT_OF, outputs or TASK_OUTPUTS[task])
        name = " + ".join(each.deviation.id for each in self._applied)
        self.identity = Identity(name, (task,), reads_files=reads_files)

    def ask(self, scenes: Sequence[Scene]) -> Iterator[Reply]:
        return map(self.reply, map(start_of, scenes))

    def reply(self, start: Run) -> Reply:
        try:
            run = evaluate(self._chain, start)
        except InputError as error:
            return NoAnswer("crash", str(error))
        for deviation, _ in self._applied:
            if deviation.raises_on and deviation.raises_on(run.scored):
                return NoAnswer("crash", deviation.says)
        return Answer(run.values, self._reported)

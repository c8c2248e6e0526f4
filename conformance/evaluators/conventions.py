"""What data may fairly differ in. A scorer's conventions are undone for it, and are no faults."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from conformance.answers import Answer, Reply
from conformance.cases import Scene, SingleScene
from conformance.evaluators.drivers.layouts import zero_based
from conformance.evaluators.interface import Evaluator, Identity
from mpii_ref.arrays import Floats


@dataclass(eq=False)
class Adapted:
    """A scorer that is asked in its own conventions, and answers in ours."""

    identity: Identity
    scorer: Evaluator
    factors: Floats | float = 1.0
    """For each output, 100 if it is a fraction."""
    adds_one: bool = False
    order: Sequence[int] | None = None
    """MPII's id of the joint at each of its places."""
    unannotated: float = np.nan
    """The coordinates of a joint without a label."""
    avoids_marker: bool = False
    """A real label at exactly those coordinates is moved by its last bit, so that it still counts."""
    unpredicted: float = np.nan

    def ask(self, scenes: Sequence[Scene]) -> Iterator[Reply]:
        for reply in self.scorer.ask([self._scene_for(scene) for scene in scenes]):
            if isinstance(reply, Answer):
                reply = replace(reply, values=reply.values * self.factors, changed=())
            yield reply

    def _scene_for(self, scene: Scene) -> Scene:
        if not isinstance(scene, SingleScene):
            return scene
        gt, pred = zero_based(scene.gt, scene.pred) if self.adds_one else (scene.gt, scene.pred)
        if self.avoids_marker:
            gt = np.where((gt == self.unannotated).all(axis=2, keepdims=True), np.nextafter(gt, np.inf), gt)
        gt, pred = _filled(gt, self.unannotated), _filled(pred, self.unpredicted)
        if self.order:
            gt, pred = gt[:, list(self.order)], pred[:, list(self.order)]
        return SingleScene(gt, pred, scene.head_box)


def _filled(points: Floats, filler: float) -> Floats:
    return (
        points if np.isnan(filler) else np.where(np.isnan(points).any(axis=2, keepdims=True), filler, points)
    )

"""A recipe: all that is stored of a large scene."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import numpy as np

from conformance.cases.generated import benchmark, sizes
from conformance.cases.generated.dice import Dice
from conformance.cases.scene import MultiScene, SingleScene, arrays_of, read_only
from mpii_ref.errors import InputError
from mpii_ref.inputs import Task

Generator = Literal["benchmark", "sparse", "dense", "many-people", "many-poses", "tied-scores"]
_GENERATORS: dict[tuple[Task, Generator], Callable[[Dice, int], SingleScene | MultiScene]] = {
    ("single", "benchmark"): benchmark.people,
    ("single", "sparse"): partial(sizes.people, density=0.33),
    ("single", "dense"): partial(sizes.people, density=0.6),
    ("multi", "benchmark"): benchmark.groups,
    ("multi", "sparse"): partial(sizes.groups, density=0.3),
    ("multi", "dense"): partial(sizes.groups, density=0.4, false_heads=True),
    ("multi", "many-people"): sizes.many_people,
    ("multi", "many-poses"): sizes.many_poses,
    ("multi", "tied-scores"): sizes.tied_scores,
}
_LARGEST = 100_000


@dataclass(frozen=True, eq=False)
class Recipe:
    task: Task
    generator: Generator
    seed: int
    size: int
    """People, groups, or for a crowded group its people or poses."""
    sha256: str | None = None
    """The `digest` of the scene whose answer was recorded."""

    def __post_init__(self) -> None:
        if (self.task, self.generator) not in _GENERATORS:
            raise InputError(f"the {self.task}-person task has no generator {self.generator!r}")
        if not (least := self.least_size(self.generator)) <= self.size <= _LARGEST:
            raise InputError(f"the size must be from {least} to {_LARGEST:,}, not {self.size}")

    @staticmethod
    def least_size(generator: Generator) -> int:
        return 5 if generator == "many-poses" else 1

    @cached_property
    def scene(self) -> SingleScene | MultiScene:
        scene = _GENERATORS[self.task, self.generator](Dice(self.seed), self.size)
        if self.sha256 is not None and digest(scene) != self.sha256:
            raise InputError(
                f"the {self.task}-person {self.generator} scene of seed {self.seed} and size {self.size} "
                "does not have the hash that its case gives, so the recorded answer is for another scene. "
                "If the case file was not edited, please report this with your platform and NumPy version."
            )
        return read_only(scene)


def fresh_scene(task: Task, seed: int, size: int) -> SingleScene | MultiScene:
    """A scene like the benchmark's, with `size` people or groups."""
    return Recipe(task, "benchmark", seed, size).scene


def digest(scene: SingleScene | MultiScene) -> str:
    """The SHA-256 of a scene's numbers, as fixtures/README.md defines it."""
    arrays = arrays_of(scene, "gt", "head_box", "pred")
    if isinstance(scene, MultiScene):
        arrays.insert(0, np.array([(len(group["gt"]), len(group["pred"])) for group in scene.groups]))
    numbers = np.concatenate([array.ravel() for array in arrays]) + 0.0  # No negative zero.
    numbers[np.isnan(numbers)] = np.inf  # NaN has many bit patterns.
    return hashlib.sha256(numbers.astype("<f8").tobytes()).hexdigest()

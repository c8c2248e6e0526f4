"""Scenes of many rows and crowded groups, and the search for the smallest size at which a fault shows."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from conformance.cases import Generator, Recipe
from mpii_ref.inputs import Task

# The largest size for each generator. It leaves a last batch of one for most of the usual batch sizes.
_LARGEST: dict[Task, dict[Generator, int]] = {
    "single": {"dense": 7681, "benchmark": 3841},
    "multi": {"many-people": 161, "many-poses": 321, "dense": 1921, "benchmark": 481},
}
_BATCHES = (8, 10, 16, 20, 24, 25, 32, 48, 50, 64, 96, 100, 128, 200, 256, 500, 512, 1000, 1024, 2048, 4096)
# A fault of batches may show at a few sizes only, which halving an interval would step over.
_STEPS = sorted({*range(1, 8), *_BATCHES, *(batch + 1 for batch in _BATCHES)})
_SMALL_FIRST, _SMALL_BETWEEN = 10, 24  # Small scenes before the first large ones, and between later ones.


def schedule(tasks: Sequence[Task], seed: int, limit: float) -> Iterator[Recipe | None]:
    """The recipe of each scene to try, or None for a small one.

    Each kind comes first at its largest, and then at any size, half of them on or beside whole batches.
    """
    dice = random.Random(seed)
    kinds = [(task, *kind) for task in tasks for kind in _LARGEST[task].items()]
    yield from [None] * _SMALL_FIRST
    for turn, (task, generator, largest) in enumerate(itertools.cycle(kinds)):
        size = most = int(min(largest, limit))
        if turn >= len(kinds):
            yield from [None] * _SMALL_BETWEEN
            size = round(8 * (most / 8) ** dice.random())
            if dice.random() < 0.5:
                batch = dice.choice([each for each in _BATCHES if each <= size])
                size = size // batch * batch + dice.choice([0, 1])
        yield Recipe(task, generator, dice.getrandbits(32), size)


def shrink_size(found: Recipe, fails: Callable[[Recipe], bool]) -> None:
    """Call `fails` on smaller scenes of every kind. The last one for which it holds is the smallest."""
    passing = 0
    while found.size - passing > 1:
        size = next((step for step in _STEPS if passing < step < found.size), (passing + found.size) // 2)
        if smaller := next(filter(fails, _of_size(found, size)), None):
            found = smaller
        else:
            passing = size


def _of_size(found: Recipe, size: int) -> Iterator[Recipe]:
    for generator, largest in _LARGEST[found.task].items():
        if Recipe.least_size(generator) <= size <= largest:
            yield replace(found, generator=generator, size=size)

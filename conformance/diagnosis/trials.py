"""Fresh scenes, on which a set of deviations must predict answers that it was not fitted to."""

import random
from collections.abc import Iterator
from copy import deepcopy
from functools import reduce
from itertools import islice

import numpy as np

from conformance.answers import Answer
from conformance.cases import (
    Case,
    FileScene,
    MultiScene,
    Recipe,
    Scene,
    SingleScene,
    arrays_of,
    benchmark_case,
    fresh_scene,
    records_in,
)
from conformance.deviations import Mutant, start_of
from conformance.diagnosis.evidence import Hypothesis, Observation
from conformance.verdicts import differs

_SIZES = {"single": (5, 45, 600), "multi": (4, 45)}
# A limit in pixels, or a rounding, can mimic another mistake at one scale. Powers of two change no rounding.
_SCALES, _ALL_SCALES = (1 / 16, 4), [2.0**power for power in range(-8, 3)]
_FAR = 2.0**22  # Beyond any radius, even on the enlarged cases.
_CASES_VARIED, _VARIATIONS, _TRIALS_PER_MEMBER = 4, 3, 3


def trials(hypothesis: Hypothesis, attempt: int) -> list[Case]:
    """Realistic scenes, and for each member some variations of the cases in which it has a part.

    A second attempt has been fitted to the benchmark scene, so it gets a new one of that size.
    """
    task = hypothesis.evidence.task
    model = benchmark_case(task)
    assert isinstance(model.given, Recipe)
    sizes = (*_SIZES[task], model.given.size) if attempt else _SIZES[task]
    found: list[tuple[Case, Scene]] = [
        (model, fresh_scene(task, 1000 * (attempt + 1) + size, size)) for size in sizes
    ]
    found.append((model, reduce(_joined, (_scaled(found[0][1], factor) for factor in _ALL_SCALES))))
    chance = random.Random(attempt)
    by_size = sorted(hypothesis.evidence.observations, key=lambda each: each.case.size)
    for rest in map(hypothesis.minus, hypothesis.members):
        shown_in = (each for each in by_size if rest.misfit(each) and not hypothesis.misfit(each))
        observations = list(islice(shown_in, _CASES_VARIED))
        found += islice(_telling(hypothesis, rest, observations, chance), _TRIALS_PER_MEMBER)
        cases = [each.case for each in observations if not each.from_files and not each.case.large]
        found += [(case, _scaled(case.scene, factor)) for case in cases[:2] for factor in _SCALES]
    return [case for each in found if (case := as_trial(*each))]


def as_trial(model: Case, scene: Scene) -> Case | None:
    """What hangs on the last bit in the `model` is not judged in its variation either."""
    answer = Mutant(scene.task, []).reply(start_of(scene))
    if not isinstance(answer, Answer):
        return None
    about = f"{model.id}/fresh", model.tier, model.rules, "A fresh scene, to test the diagnosis."
    return Case(*about, scene, answer, model.last_bit, "reference")


def variations(case: Case, chance: random.Random) -> Iterator[Scene]:
    """The same oddities: among other people, and with other joints wrong."""
    for place in range(_VARIATIONS):
        scene = case.scene
        if place == 0 and not isinstance(scene, FileScene):
            yield _joined(scene, fresh_scene(case.task, chance.randrange(10**6), 3))
        else:
            yield _spoiled(scene, chance)


def _telling(
    hypothesis: Hypothesis, rest: Hypothesis, observations: list[Observation], chance: random.Random
) -> Iterator[tuple[Case, Scene]]:
    """Variations on which the hypothesis predicts something else than the `rest` of it."""
    mutants = [Mutant(each.evidence.task, each.members) for each in (hypothesis, rest)]
    for observation in observations:
        for scene in variations(observation.case, chance):
            replies = (mutant.reply(start_of(scene)) for mutant in mutants)
            values = [each.values[observation.slots] for each in replies if isinstance(each, Answer)]
            if len(values) == 2 and differs(values[0], values[1], observation.tolerance).any():
                yield observation.case, scene


def _joined(scene: Scene, more: Scene) -> Scene:
    if isinstance(scene, MultiScene) and isinstance(more, MultiScene):
        return MultiScene([*scene.groups, *more.groups])
    return SingleScene(
        **{name: np.concatenate([rows, vars(more)[name]]) for name, rows in vars(scene).items()}
    )


def _scaled(scene: Scene, factor: float) -> Scene:
    if not isinstance(scene, MultiScene):
        return SingleScene(**{name: rows * factor for name, rows in vars(scene).items()})
    factors = {"gt": np.array(factor), "head_box": np.array(factor), "pred": np.array([factor, factor, 1])}
    return MultiScene([{name: group[name] * by for name, by in factors.items()} for group in scene.groups])


def _spoiled(scene: Scene, chance: random.Random) -> Scene:
    """Some of the predicted joints are moved far away."""
    spoiled = deepcopy(scene)
    if isinstance(spoiled, FileScene):
        for point in records_in(spoiled.pred):
            if "id" in point and type(point.get("x")) in (int, float):
                point["x"] += _FAR * (chance.random() < 0.25)
    else:
        for poses in arrays_of(spoiled, "pred"):
            poses[np.frombuffer(chance.randbytes(16 * len(poses)), np.uint8).reshape(-1, 16) < 64, 0] += _FAR
    return spoiled

"""Estimating a deviation's parameter from the answers, given the other deviations of a hypothesis."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from conformance._deviations.record import Applied, Choice, Deviation, Offset, Permutation, Radius
from conformance._diagnosis.evidence import Clue, Hypothesis

_Trial = Callable[[Any], Hypothesis]
_MAX_OFFSET = 12.0  # Further out, the rulers' 15 px radius no longer spans it.


def candidates(base: Hypothesis, deviation: Deviation, refine: bool = True) -> list[Applied]:
    """The deviation with each plausible value: none, if the answers show no sign of it.

    To `refine` a radius beyond the rulers' marks takes every case, and so is slow.
    """
    parameter = deviation.parameter
    if parameter is None:
        return [Applied(deviation)]
    if isinstance(parameter, Choice):
        return [Applied(deviation, value) for value in parameter.values]
    rulers = base.evidence.rulers
    on_rulers = rulers.suppose(base.applied, rulers.suppose())

    def trials(start: Hypothesis) -> _Trial:
        return lambda value: start.plus(Applied(deviation, value))

    values: list[Any]
    if isinstance(parameter, Radius):
        values = _radius(on_rulers, trials(on_rulers), parameter)
        present = [each.value for each in base.applied if each.deviation is deviation]
        for value in values or present:
            if refine and not trials(on_rulers)(value).total_misfit(rulers.named("ruler/r")):
                values = [*values, *_refined(trials(base), value)]
    elif isinstance(parameter, Offset):
        values = _offset(on_rulers, trials(on_rulers))
    elif isinstance(parameter, Permutation):
        values = _permutation(on_rulers, trials(on_rulers))
    else:
        values = _decimals(base.evidence.clues)
    return [Applied(deviation, value) for value in values]


def _excess(hypothesis: Hypothesis, clues: Sequence[Clue]) -> float:
    return sum(float(clue.weights @ hypothesis.gap(clue).clip(-100, 100)) for clue in clues)


def _simplest_root(excess: Callable[[float], float], low: float, high: float, digits: int) -> float:
    """The shortest decimal at which a rising step function is 0, or else at which it crosses 0."""
    unit: int = 10**digits
    below, above = round(low * unit), round(high * unit)
    for power in reversed(range(len(str(max(above, -below))))):
        step = 10**power
        while inside := range(below // step * step + step, above, step):
            middle = inside[len(inside) // 2]
            if not (found := excess(middle / unit)):
                return middle / unit
            below, above = (middle, above) if found < 0 else (below, middle)
    return above / unit


def _radius(base: Hypothesis, trial: _Trial, radius: Radius) -> list[float]:
    """The giant rulers are blind to pixel-sized mistakes, but also to a radius of a few pixels."""
    named = base.evidence.named
    giants, small = named("ruler/radius"), named("ruler/right") + named("ruler/left")

    def roots(rulers: list[Clue]) -> list[float]:
        def excess(value: float) -> float:
            return _excess(trial(value), rulers)

        crosses = excess(radius.low) < 0 < excess(radius.high)
        return [_simplest_root(excess, radius.low, radius.high, 4)] if crosses else []

    if giants and not base.total_misfit(giants):
        return []
    rough = roots(giants)
    if rough and (trial(rough[0]).total_misfit(giants) or not trial(rough[0]).total_misfit(small)):
        return rough
    return list(dict.fromkeys(rough + roots(giants + small)))


def _refined(trial: _Trial, value: float) -> list[float]:
    """Other cases may have a joint between two marks of the rulers."""
    low, high = value * 0.97, value * 1.03
    if not any(_tells(trial(low), trial(high), clue) for clue in trial(value).unexplained()):
        return []
    clues = [clue for clue in trial(value).evidence.clues if _tells(trial(low), trial(high), clue)]
    return [_simplest_root(lambda value: _excess(trial(value), clues), low, high, 7)]


def _tells(low: Hypothesis, high: Hypothesis, clue: Clue) -> bool:
    """The two differ, and the answer lies between them, so no other cause need be at work."""
    under, over = _excess(low, [clue]), _excess(high, [clue])
    return under <= 0 <= over and under < over


def _offset(base: Hypothesis, trial: _Trial) -> list[tuple[float, float]]:
    """An offset takes joints from one ruler and gives them to the opposite one, whatever the radius."""
    right, left, down, up = (base.evidence.named(f"ruler/{way}") for way in ("right", "left", "down", "up"))
    if not base.total_misfit([*right, *left, *down, *up]):
        return []

    def along(offset: Callable[[float], tuple[float, float]], loses: list[Clue], gains: list[Clue]) -> float:
        def excess(shift: float) -> float:
            supposed = trial(offset(shift))
            return round(_excess(supposed, gains) - _excess(supposed, loses), 6)

        return _simplest_root(excess, -_MAX_OFFSET, _MAX_OFFSET, 2)

    x, y = along(lambda x: (x, 0), right, left), along(lambda y: (0, y), down, up)
    # The rulers resolve 1/8 px, so the nearest quarter is as good a guess.
    guesses = [(x, y), (round(4 * x) / 4, round(4 * y) / 4)]
    plain = (tuple(int(part) if part == int(part) else part for part in guess) for guess in guesses)
    return [(x, y) for x, y in dict.fromkeys(plain) if (x or y) and max(abs(x), abs(y)) < _MAX_OFFSET]


def _permutation(base: Hypothesis, trial: _Trial) -> list[tuple[int, ...]]:
    """The case of each joint rises with the id of the prediction that is compared with it."""
    identity = tuple(range(16))
    ladders = base.evidence.named("ruler/order")
    if not base.total_misfit(ladders):
        return []
    order: dict[int, int] = {}
    for joint in identity:
        clues = [clue for clue in ladders if clue.id.endswith(f"-{joint}")]

        def excess(source: float, joint: int = joint, clues: list[Clue] = clues) -> float:
            return _excess(trial((*identity[:joint], int(source), *identity[joint + 1 :])), clues)

        if excess(0) == excess(15):
            continue  # Nothing that was reported depends on this joint.
        order[joint] = min(int(_simplest_root(excess, -1, 16, 0)), 15) if excess(joint) else joint
    spare = [joint for joint in identity if joint not in order.values() and joint in order]
    found = tuple(order[j] if j in order else spare.pop(0) if j in order.values() else j for j in identity)
    return [found] if found != identity else []


def _decimals(clues: Sequence[Clue]) -> list[int]:
    answers = np.concatenate([clue.actual for clue in clues])
    fitting = (
        places for places in range(7) if np.allclose(answers, answers.round(places), rtol=0, atol=1e-11)
    )
    return list(itertools.islice(fitting, 1))

"""Estimating a deviation's parameter from the answers, given the other deviations of a hypothesis."""

import itertools
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from conformance.answers import TOTAL
from conformance.deviations import (
    Choice,
    ConcreteDeviation,
    Count,
    Deviation,
    Joints,
    Offset,
    Permutation,
    Radius,
)
from conformance.diagnosis.evidence import Hypothesis, Observation
from mpii_ref.joints import JOINT_NAMES, SCORED

_Trial = Callable[[Any], Hypothesis]
_LARGEST_BATCH, _MOST_TIMES_EXAMPLE = 512, 16
_MAX_OFFSET = 12.0  # Further out, the 15 px radius of the measuring cases no longer spans it.


def candidates(base: Hypothesis, deviation: Deviation, refine: bool = True) -> list[ConcreteDeviation]:
    """The deviation with each plausible value: none, if the answers show no sign of it.

    To `refine` a radius beyond the steps of the measuring cases takes every case, and so is slow.
    """
    parameter = deviation.parameter
    if parameter is None:
        return [ConcreteDeviation(deviation)]
    if isinstance(parameter, Count):
        return []  # There are too many to try at every step: see `counts`.
    if isinstance(parameter, Choice):
        return [ConcreteDeviation(deviation, value) for value in parameter.values]
    measuring = base.evidence.measuring
    measured = measuring.hypothesis(base.members, measuring.hypothesis())

    def trials(start: Hypothesis) -> _Trial:
        return lambda value: start.plus(ConcreteDeviation(deviation, value))

    values: list[Any]
    if isinstance(parameter, Radius):
        values = _radius(measured, trials(measured), parameter)
        present = [each.value for each in base.members if each.deviation is deviation]
        for value in values or present:
            if refine and not trials(measured)(value).total_misfit(measuring.named("ruler/r")):
                values = [*values, *_refined(trials(base), value)]
    elif isinstance(parameter, Offset):
        values = _offset(measured, trials(measured))
    elif isinstance(parameter, Joints):
        values = _joint_subsets(base)
    elif isinstance(parameter, Permutation):
        values = _permutation(measured, trials(measured))
    else:
        values = _decimals(base.evidence.observations)
    return [ConcreteDeviation(deviation, value) for value in values]


def counts(base: Hypothesis, deviations: Sequence[Deviation], on_few_rows: bool) -> list[ConcreteDeviation]:
    """The deviations that have a batch size or a limit, with each possible value, likeliest first.

    Most of them show only in a case that is larger than the value. So the value is below the size of every
    unexplained case, and probably not below that of a smaller case that is explained.
    """
    unexplained, ranked = set(base.unexplained()), []
    scored = {each: each.start.scored for each in base.evidence.observations if not each.from_files}
    for deviation in deviations:
        if not isinstance(count := deviation.parameter, Count) or on_few_rows != (count.size is None):
            continue
        low, high = 1, _LARGEST_BATCH + 1
        if count.size:
            sizes = {each: count.size(scored[each]) for each in scored}
            high = min((sizes[each] for each in unexplained & sizes.keys()), default=0)
            low = max((size for size in sizes.values() if size < high), default=1)
        values = (value for value in range(1, high) if count.size or value < 100 or _oddness(value) < 2)
        for value in values:
            doubt = 2 * (value < low) + (value > _MOST_TIMES_EXAMPLE * count.example)
            ranked.append((_oddness(value) + doubt, value, deviation))
    return [ConcreteDeviation(each, value) for _, value, each in sorted(ranked, key=lambda each: each[:2])]


@cache
def _oddness(count: int) -> int:
    """People choose powers of two and round numbers."""
    digits = len(str(count).rstrip("0"))
    return 0 if count.bit_count() == 1 or digits == 1 else 1 if digits == 2 or count % 64 == 0 else digits + 1


def _joint_subsets(base: Hypothesis) -> list[tuple[int, ...]]:
    """A joint is in Total if being the only right one scores, or being the only wrong one costs."""
    evidence = base.evidence
    totals = {
        each.case.id.partition("/")[2]: each.actual[0]
        for each in evidence.observations
        if each.slots[0] == TOTAL
    }
    only_right = [totals.get(f"ruler/order-{joint}", 0) for joint in range(16)]
    only_wrong = [totals.get(f"joints/{name.replace('_', '-')}", 0) for name in JOINT_NAMES]
    found = (np.flatnonzero(only_right), np.flatnonzero(np.less(only_wrong, max(only_wrong))))
    subsets = dict.fromkeys(tuple(joints.tolist()) for joints in found)
    return [joints for joints in subsets if joints and set(joints) != set(SCORED)]


def _excess(hypothesis: Hypothesis, observations: Sequence[Observation]) -> float:
    return sum(float(each.weights @ hypothesis.gap(each).clip(-100, 100)) for each in observations)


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
    """The enlarged cases do not notice a mistake of a pixel, but nor do they a radius of a few pixels."""
    named = base.evidence.named
    enlarged, small = named("ruler/radius"), named("ruler/right") + named("ruler/left")

    def roots(measuring: list[Observation]) -> list[float]:
        def excess(value: float) -> float:
            return _excess(trial(value), measuring)

        crosses = excess(radius.low) < 0 < excess(radius.high)
        return [_simplest_root(excess, radius.low, radius.high, 4)] if crosses else []

    if enlarged and not base.total_misfit(enlarged):
        return []
    rough = roots(enlarged)
    if rough and (trial(rough[0]).total_misfit(enlarged) or not trial(rough[0]).total_misfit(small)):
        return rough
    return list(dict.fromkeys(rough + roots(enlarged + small)))


def _refined(trial: _Trial, value: float) -> list[float]:
    """Other cases may have a joint between two steps of the measuring cases."""
    low, high = value * 0.97, value * 1.03
    if not any(_tells(trial(low), trial(high), each) for each in trial(value).unexplained()):
        return []
    observations = [
        each for each in trial(value).evidence.observations if _tells(trial(low), trial(high), each)
    ]
    return [_simplest_root(lambda value: _excess(trial(value), observations), low, high, 7)]


def _tells(low: Hypothesis, high: Hypothesis, observation: Observation) -> bool:
    """The two differ, and the answer lies between them, so no other cause need be at work."""
    under, over = _excess(low, [observation]), _excess(high, [observation])
    return under <= 0 <= over and under < over


def _offset(base: Hypothesis, trial: _Trial) -> list[tuple[float, float]]:
    """An offset takes joints from the case of one direction and gives them to the opposite one."""
    right, left, down, up = (base.evidence.named(f"ruler/{way}") for way in ("right", "left", "down", "up"))
    if not base.total_misfit([*right, *left, *down, *up]):
        return []

    def along(
        offset: Callable[[float], tuple[float, float]], loses: list[Observation], gains: list[Observation]
    ) -> float:
        def excess(shift: float) -> float:
            shifted = trial(offset(shift))
            return round(_excess(shifted, gains) - _excess(shifted, loses), 6)

        return _simplest_root(excess, -_MAX_OFFSET, _MAX_OFFSET, 2)

    x, y = along(lambda x: (x, 0), right, left), along(lambda y: (0, y), down, up)
    # These cases resolve 1/8 px, so the nearest quarter is as good a guess.
    guesses = [(x, y), (round(4 * x) / 4, round(4 * y) / 4)]
    plain = (tuple(int(part) if part == int(part) else part for part in guess) for guess in guesses)
    return [(x, y) for x, y in dict.fromkeys(plain) if (x or y) and max(abs(x), abs(y)) < _MAX_OFFSET]


def _permutation(base: Hypothesis, trial: _Trial) -> list[tuple[int, ...]]:
    """The case of each joint rises with the id of the prediction that is compared with it."""
    identity = tuple(range(16))
    by_joint = base.evidence.named("ruler/order")
    if not base.total_misfit(by_joint):
        return []

    def excess(joint: int, source: float) -> float:
        observations = [each for each in by_joint if each.case.id.endswith(f"-{joint}")]
        return _excess(trial((*identity[:joint], int(source), *identity[joint + 1 :])), observations)

    order: dict[int, int] = {}
    for joint in identity:
        if excess(joint, 0) != excess(joint, 15):  # Otherwise nothing that was reported depends on it.
            source = _simplest_root(partial(excess, joint), -1, 16, 0) if excess(joint, joint) else joint
            order[joint] = min(int(source), 15)
    spare = [joint for joint in identity if joint not in order.values() and joint in order]
    found = tuple(order[j] if j in order else spare.pop(0) if j in order.values() else j for j in identity)
    return [found] if found != identity else []


def _decimals(observations: Sequence[Observation]) -> list[int]:
    answers = np.concatenate([each.actual for each in observations])
    fitting = (
        places for places in range(7) if np.allclose(answers, answers.round(places), rtol=0, atol=1e-11)
    )
    # A rounding that the evaluator declares is allowed for already, and so is no cause.
    allowed = min(each.tolerance.min() for each in observations)
    return [places for places in itertools.islice(fitting, 1) if 0.5 * 10.0**-places > allowed]

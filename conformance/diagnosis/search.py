"""The search for the smallest set of deviations that reproduces an evaluator's answers.

It is best-first: each step tries every deviation on a few answers that are still unexplained, and follows the
most promising on all of them. It is bounded by work, not time, so that a diagnosis is repeatable.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from conformance.deviations import ConcreteDeviation, Count, Radius, Run, conflict, for_task
from conformance.diagnosis.estimates import candidates, counts
from conformance.diagnosis.evidence import Evidence, Hypothesis, Observation

_SAMPLE = 6
_FOLLOWED = 3
_MOST_FREEDOM = 2
_WORK_FOR_COUNTS = 2
"""A count is tried out on large cases, and so may take this many times the work."""


class Search:
    def __init__(self, evidence: Evidence, patience: int = 0) -> None:
        """`patience` is the work that may be done without progress."""
        self._evidence, self._patience = evidence, patience
        self._deviations = [
            each for each in for_task(evidence.task) if each.stage in evidence.stages and not each.raises_on
        ]
        self._refuters = sorted(evidence.observations, key=lambda each: each.case.size)
        self._candidates = cache(candidates)

    @property
    def _work(self) -> int:
        return self._evidence.work + self._evidence.measuring.work

    def best(self, root: Hypothesis) -> Hypothesis:
        """An explanation of every answer or, failing that, the part of one that the answers bear out."""
        best = root
        misfits = {root: root.total_misfit()}
        turns = itertools.count()
        frontier = [(misfits[root], next(turns), root, self._samples(root))]
        deadline = self._work + self._patience
        while frontier and misfits[best] and self._work < deadline:
            priority, _, current, samples = heapq.heappop(frontier)
            if not (sample := next(samples, None)):
                continue
            heapq.heappush(frontier, (priority * 1.15, next(turns), current, samples))
            for child in self._promising(current, sample, misfits):
                misfits[child] = misfit = _misfit_below(misfits[current], child, self._refuters)
                if misfit < misfits[current]:
                    heapq.heappush(frontier, (misfit, next(turns), child, self._samples(child)))
                if misfit < misfits[best]:
                    if len(child.unexplained()) < 0.9 * len(best.unexplained()):
                        deadline = self._work + self._patience
                    best = child
                if not misfit:
                    break
        return self._borne_out(best) if misfits[best] else self.smallest(best)

    def repaired(self, base: Hypothesis) -> Hypothesis | None:
        """An explanation that has one more deviation, or another in the place of one."""
        self._refute_first_with(base.unexplained())
        deadline = self._work + self._patience
        for rest in (base, *map(base.minus, base.members)):
            if rest is not base and self._explains(rest):
                return rest
            if found := sorted(self._completions(rest), key=_freedom):
                return self.smallest(rest.plus(found[0]))
            if self._work > deadline:
                break
        return None

    def with_count(self, base: Hypothesis, on_few_rows: bool = False) -> Hypothesis | None:
        """An explanation that has one more deviation, with a batch size or a limit."""
        self._refute_first_with(base.unexplained())
        deadline = self._work + _WORK_FOR_COUNTS * self._patience
        for concrete in counts(base, self._deviations, on_few_rows):
            if self._explains(base.plus(concrete)):
                return self.smallest(base.plus(concrete))
            if self._work > deadline:
                break
        return None

    def _refute_first_with(self, observations: list[Observation]) -> None:
        first = set(observations)
        self._refuters.sort(key=lambda each: (each not in first, each.case.size))

    def alternatives(self, explanation: Hypothesis, member: ConcreteDeviation) -> list[ConcreteDeviation]:
        """Other deviations that explain every answer equally well in this one's place."""
        rest = explanation.minus(member)
        self._refute_first_with(rest.unexplained())
        # A fixed deviation can be a parameter in disguise: a squared distance is a wider radius.
        # In the same stage, though, it would only say the same in more words, unless few cases can tell.
        others = [
            each
            for each in self._completions(rest, max(_freedom(member), 1))
            if _freedom(each) <= _freedom(member)
            or each.deviation.stage is not member.deviation.stage
            or each.deviation.rare_input
        ]
        if isinstance(member.deviation.parameter, Count):
            rivals = (each for each in self._deviations if isinstance(each.parameter, Count))
            same_count = (ConcreteDeviation(each, member.value) for each in rivals)
            others += [other for other in same_count if self._explains(rest.plus(other))]
        return [other for other in others if other.deviation is not member.deviation]

    def _samples(self, hypothesis: Hypothesis) -> Iterator[list[Observation]]:
        """The unexplained cases a few at a time, small ones first, and spread over the topics."""
        topics = defaultdict(list)
        for observation in sorted(hypothesis.unexplained(), key=lambda each: each.case.size):
            topics[observation.case.id.rpartition("/")[0]].append(observation)
        spread = [each for row in itertools.zip_longest(*topics.values()) for each in row if each]
        for start in range(0, len(spread), _SAMPLE):
            yield spread[start : start + _SAMPLE]
        yield from itertools.repeat(spread[:_SAMPLE], 5)  # Again, for the runners-up.

    def _additions(self, base: Hypothesis, freedom: int = _MOST_FREEDOM) -> Iterator[ConcreteDeviation]:
        for deviation in self._deviations:
            if _freedom(ConcreteDeviation(deviation)) <= freedom:
                yield from (each for each in self._candidates(base, deviation) if each not in base.members)

    def _promising(
        self, base: Hypothesis, sample: list[Observation], seen: dict[Hypothesis, float]
    ) -> list[Hypothesis]:
        children = [*map(base.plus, self._additions(base)), *map(base.minus, base.members)]
        children += self._retuned(base, children) + self._with_marked_means(base)
        limit = base.total_misfit(sample) - 1e-12
        better = {}
        for child in sorted((child for child in children if child not in seen), key=_looseness):
            if not (misfit := _misfit_below(limit, child, sample)) and self._explains(child):
                return [child]
            if misfit < limit:
                better[child] = round(misfit, 9)
        return sorted(better, key=lambda child: better[child])[:_FOLLOWED]

    def _retuned(self, base: Hypothesis, children: list[Hypothesis]) -> list[Hypothesis]:
        """Another normaliser needs another factor, so the two are tried together."""
        factors = [
            each
            for each in base.members
            if each.deviation.parameter and each.deviation.stage is Run.head_size
        ]
        return [
            child.plus(concrete)
            for factor in factors
            for child in children
            if factor in child.members
            and any(each.deviation.stage is Run.head_size for each in set(child.members) - set(base.members))
            for concrete in candidates(child, factor.deviation, refine=False)
        ]

    def _with_marked_means(self, base: Hypothesis) -> list[Hypothesis]:
        """An empty joint's value reaches Total only through some means, so the two are tried together."""
        if not any(Run.pooling in each.deviation.replaced for each in base.members):
            return []
        fixed = list(self._additions(base, freedom=0))
        means = [base.plus(each) for each in fixed if Run.pooling in each.deviation.replaced]
        return [mean.plus(each) for mean in means for each in fixed if each.deviation.stage is Run.rates]

    def _explains(self, hypothesis: Hypothesis) -> bool:
        return not _misfit_below(1e-12, hypothesis, self._refuters)

    def _completions(self, base: Hypothesis, freedom: int = _MOST_FREEDOM) -> Iterator[ConcreteDeviation]:
        """Each deviation that, added to `base`, explains every answer."""
        if self._explains(base):
            return
        for concrete in self._additions(base, freedom):
            fits_in = not any(conflict(concrete.deviation, each.deviation) for each in base.members)
            if fits_in and self._explains(base.plus(concrete)):
                yield concrete

    def smallest(self, explanation: Hypothesis) -> Hypothesis:
        """Drop a member, replace two by one, or replace one by a less flexible one, while that fits."""
        members = explanation.members
        for member in members:
            if self._explains(explanation.minus(member)):
                return self.smallest(explanation.minus(member))
        loose = [(member,) for member in members if _freedom(member)]
        for removed in [*itertools.combinations(members, 2), *loose]:
            rest = explanation.minus(*removed)
            freedom = _MOST_FREEDOM if len(removed) == 2 else _freedom(removed[0]) - 1
            for concrete in self._completions(rest, freedom):
                return self.smallest(rest.plus(concrete))
        return self._with_round_values(explanation)

    def _with_round_values(self, explanation: Hypothesis) -> Hypothesis:
        """A factor of 0.9998 is a factor of 1 and another deviation, such as `<`, in disguise."""
        for deviation, value in explanation.members:
            if isinstance(deviation.parameter, Radius) and 0 < abs(round(value, 2) / value - 1) < 0.005:
                rounded = explanation.plus(ConcreteDeviation(deviation, round(value, 2)))
                for concrete in self._completions(rounded, freedom=0):
                    return rounded.plus(concrete)
        return explanation

    def with_plainest_radius(self, explanation: Hypothesis) -> Hypothesis:
        """Total alone cannot tell a factor of 0.6312 from a threshold of 0.526. The shorter is likelier."""
        for member in explanation.members:
            if isinstance(member.deviation.parameter, Radius) and round(member.value, 2) != member.value:
                for other in self.alternatives(explanation, member):
                    if len(str(other.value)) < len(str(member.value)) and other.deviation.parameter:
                        return explanation.minus(member).plus(other)
        return explanation

    def _borne_out(self, partial: Hypothesis) -> Hypothesis:
        """Keep only members that contradict no answer, and are right in nearly all that they change."""
        for member in reversed(partial.members):
            rest = partial.minus(member)
            fixed = broken = missed = 0
            for observation in self._evidence.observations:
                before, after = rest.wrong(observation), partial.wrong(observation)
                fixed += int((before & ~after).sum())
                broken += int((after & ~before).sum())
                missed += int((after & (rest.gap(observation) != partial.gap(observation))).sum())
            if broken or fixed <= 3 * missed:
                return self._borne_out(rest)
        return partial


def _misfit_below(limit: float, hypothesis: Hypothesis, refuters: list[Observation]) -> float:
    """The total misfit, or as much of it as reaches `limit`.

    The case that refutes a hypothesis moves to the front, since it tends to refute the next one too.
    """
    total = 0.0
    for place, observation in enumerate(refuters):
        total += hypothesis.misfit(observation)
        if total >= limit:
            refuters.insert(0, refuters.pop(place))
            break
    return total


def _freedom(concrete: ConcreteDeviation) -> int:
    """One that is tuned to the answers says less than a fixed one, and a whole family still less."""
    return _MOST_FREEDOM if concrete.deviation.loose else 1 if concrete.deviation.parameter else 0


def _looseness(hypothesis: Hypothesis) -> tuple[int, int]:
    return len(hypothesis.members), sum(map(_freedom, hypothesis.members))

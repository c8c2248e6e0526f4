"""The search for the smallest set of deviations that reproduces an evaluator's answers.

It is best-first: each step tries every deviation on a few answers that are still unexplained, and follows the
most promising on all of them. It is bounded by work, not time, so that a diagnosis is repeatable.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterator

from conformance._deviations import for_task
from conformance._deviations.record import Applied, Radius, conflict
from conformance._diagnosis.estimates import candidates
from conformance._diagnosis.evidence import Clue, Evidence, Hypothesis

_SAMPLE = 6
_FOLLOWED = 3
_WORK = 150_000
"""Stages that may run without progress."""


class Search:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._deviations = [
            each for each in for_task(evidence.task) if each.stage in evidence.chain and not each.raises_on
        ]
        # Cases that refuted a hypothesis move to the front, since they tend to refute the next one too.
        self._refuters = sorted(evidence.clues, key=lambda clue: clue.verdict.case.size)
        self._options: dict[Hypothesis, list[Applied]] = {}

    @property
    def _work(self) -> int:
        return self._evidence.work + self._evidence.rulers.work

    def best(self) -> Hypothesis:
        """An explanation of every answer or, failing that, the part of one that the answers bear out."""
        root = best = self._evidence.suppose()
        misfits = {root: root.total_misfit()}
        turns = itertools.count()
        frontier = [(misfits[root], next(turns), root, self._samples(root))]
        deadline = self._work + _WORK
        while frontier and misfits[best] and self._work < deadline:
            priority, _, current, samples = heapq.heappop(frontier)
            if not (sample := next(samples, None)):
                continue
            heapq.heappush(frontier, (priority * 1.15, next(turns), current, samples))
            for child in self._promising(current, sample, misfits):
                misfits[child] = misfit = self._misfit_below(child, misfits[current])
                if misfit < misfits[current]:
                    heapq.heappush(frontier, (misfit, next(turns), child, self._samples(child)))
                if misfit < misfits[best]:
                    if len(child.unexplained()) < 0.9 * len(best.unexplained()):
                        deadline = self._work + _WORK
                    best = child
                if not misfit:
                    break
        return self._borne_out(best) if misfits[best] else self._with_round_values(self._smallest(best))

    def alternatives(self, explanation: Hypothesis, member: Applied) -> list[Applied]:
        """Other deviations that explain every answer equally well in this one's place."""
        rest = explanation.minus(member)
        return [
            other
            for other in self._completions(rest)
            if other.deviation is not member.deviation and _freedom(other) <= _freedom(member)
        ]

    def _samples(self, hypothesis: Hypothesis) -> Iterator[list[Clue]]:
        """The unexplained cases a few at a time, small ones first, and spread over the topics."""
        topics = defaultdict(list)
        for clue in sorted(hypothesis.unexplained(), key=lambda clue: clue.verdict.case.size):
            topics[clue.id.rpartition("/")[0]].append(clue)
        spread = [clue for row in itertools.zip_longest(*topics.values()) for clue in row if clue]
        for start in range(0, len(spread), _SAMPLE):
            yield spread[start : start + _SAMPLE]
        yield from itertools.repeat(spread[:_SAMPLE], 5)  # Again, for the runners-up.

    def _additions(self, base: Hypothesis) -> list[Applied]:
        if base not in self._options:
            found = (applied for each in self._deviations for applied in candidates(base, each))
            self._options[base] = [applied for applied in found if applied not in base.applied]
        return self._options[base]

    def _promising(
        self, base: Hypothesis, sample: list[Clue], seen: dict[Hypothesis, float]
    ) -> list[Hypothesis]:
        children = [*map(base.plus, self._additions(base)), *map(base.minus, base.applied)]
        children += self._retuned(base, children)
        misfits = {child: child.total_misfit(sample) for child in children if child not in seen}
        for child in sorted((child for child in misfits if not misfits[child]), key=_looseness):
            if self._explains(child):
                return [child]
        limit = base.total_misfit(sample)
        better = [child for child, misfit in misfits.items() if misfit < limit - 1e-12]
        return sorted(better, key=lambda child: (round(misfits[child], 9), _looseness(child)))[:_FOLLOWED]

    def _retuned(self, base: Hypothesis, children: list[Hypothesis]) -> list[Hypothesis]:
        """Another normaliser needs another factor, so the two are tried together."""
        factors = [
            each for each in base.applied if each.deviation.parameter and each.deviation.stage == "head_size"
        ]
        return [
            child.plus(applied)
            for factor in factors
            for child in children
            if factor in child.applied
            and any(each.deviation.stage == "head_size" for each in set(child.applied) - set(base.applied))
            for applied in candidates(child, factor.deviation, refine=False)
        ]

    def _misfit_below(self, hypothesis: Hypothesis, limit: float) -> float:
        """The total misfit, or as much of it as reaches `limit`."""
        total = 0.0
        for place, clue in enumerate(self._refuters):
            total += hypothesis.misfit(clue)
            if total >= limit:
                self._refuters.insert(0, self._refuters.pop(place))
                break
        return total

    def _explains(self, hypothesis: Hypothesis) -> bool:
        return not self._misfit_below(hypothesis, 1e-12)

    def _completions(self, base: Hypothesis) -> Iterator[Applied]:
        """Each deviation that, added to `base`, explains every answer."""
        if self._explains(base):
            return
        for applied in self._additions(base):
            fits_in = not any(conflict(applied.deviation, each.deviation) for each in base.applied)
            if fits_in and self._explains(base.plus(applied)):
                yield applied

    def _smallest(self, explanation: Hypothesis) -> Hypothesis:
        """Shrink until no member can be dropped, no two can give way to one, and none to a tighter one."""
        members = explanation.applied
        for member in members:
            if self._explains(explanation.minus(member)):
                return self._smallest(explanation.minus(member))
        loose = [(member,) for member in members if _freedom(member)]
        for removed in [*itertools.combinations(members, 2), *loose]:
            rest = explanation.minus(*removed)
            for applied in self._completions(rest):
                if len(removed) == 2 or _freedom(applied) < _freedom(removed[0]):
                    return self._smallest(rest.plus(applied))
        return explanation

    def _with_round_values(self, explanation: Hypothesis) -> Hypothesis:
        """A factor of 0.9998 is a factor of 1 and another deviation, such as `<`, in disguise."""
        for deviation, value in explanation.applied:
            if isinstance(deviation.parameter, Radius) and 0 < abs(round(value, 2) / value - 1) < 0.005:
                rounded = explanation.plus(Applied(deviation, round(value, 2)))
                for applied in self._completions(rounded):
                    if not _freedom(applied):
                        return rounded.plus(applied)
        return explanation

    def _borne_out(self, partial: Hypothesis) -> Hypothesis:
        """Keep only members that contradict no answer, and are right in nearly all that they change."""
        for member in reversed(partial.applied):
            rest = partial.minus(member)
            fixed = broken = missed = 0
            for clue in self._evidence.clues:
                before, after = rest.wrong(clue), partial.wrong(clue)
                fixed += int((before & ~after).sum())
                broken += int((after & ~before).sum())
                missed += int((after & (rest.gap(clue) != partial.gap(clue))).sum())
            if broken or fixed <= 3 * missed:
                return self._borne_out(rest)
        return partial


def _freedom(applied: Applied) -> int:
    """One that is tuned to the answers says less than a fixed one, and a whole family still less."""
    return 2 if applied.deviation.loose else 1 if applied.deviation.parameter else 0


def _looseness(hypothesis: Hypothesis) -> tuple[int, int]:
    return len(hypothesis.applied), sum(map(_freedom, hypothesis.applied))

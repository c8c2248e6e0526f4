"""Fitting a set of deviations to the answers: small cases before large, all outputs before single ones."""

from conformance.answers import OUTPUT_KEYS
from conformance.deviations import ConcreteDeviation
from conformance.diagnosis.evidence import Evidence, Hypothesis
from conformance.diagnosis.search import Search

Members = tuple[ConcreteDeviation, ...]
_WORK, _WORK_FOR_TOTAL, _WORK_FOR_OTHERS = 120_000, 40_000, 5_000
"""Stages that may run without progress."""


def fit(evidence: Evidence) -> Members:
    """A set that reproduces every answer or, failing that, those of as many outputs as it can."""
    found = extended(evidence, ())
    ordinary = evidence.of_cases(lambda case: case.tier != "edge" or "/ruler/" in case.id)
    if not ordinary.settled(found.members).unexplained():
        return found.members
    by_output = _by_output(ordinary, found.members)
    if not ordinary.settled(by_output).unexplained():
        # The degenerate cases misled the first search. From here, they may be within reach.
        whole = extended(evidence, by_output, _WORK_FOR_TOTAL)
        return by_output if ordinary.settled(whole.members).unexplained() else whole.members
    return min(found.members, by_output, key=lambda members: _shortfall(ordinary.settled(members)))


def _by_output(evidence: Evidence, partial: Members) -> Members:
    """Total comes first. An output that nothing explains is set aside, to hide no other's cause."""
    members: Members = ()
    explained: list[str] = []
    for output in (each for each in OUTPUT_KEYS if each in evidence.outputs):
        work = _WORK_FOR_TOTAL if output == "total" else _WORK_FOR_OTHERS
        found = extended(evidence.of_outputs([*explained, output]), members if explained else partial, work)
        if not found.unexplained():
            explained.append(output)
            members = Search(found.evidence).smallest(found).members if found.members != members else members
    return members


def extended(evidence: Evidence, start: Members, work: int = _WORK) -> Hypothesis:
    """The small cases are searched. The large ones then choose among equals, and show size faults."""
    base, search = evidence.hypothesis(start), Search(evidence, work)
    small = evidence.of_cases(lambda case: not case.large).hypothesis(start)
    if small.unexplained():
        if sized := search.with_count(base):
            return sized
        base = evidence.hypothesis(Search(small.evidence, work).best(small).members)
    if not (settled := evidence.settled(base.members)).unexplained():
        return settled
    # A fault of size that shows on few rows too has misled the search, which is then no base for it.
    bases = dict.fromkeys([base, evidence.hypothesis(start)] if small.unexplained() else [])
    return (
        search.repaired(base)
        or search.with_count(base)
        or next(filter(None, (search.with_count(each, on_few_rows=True) for each in bases)), base)
    )


def _shortfall(hypothesis: Hypothesis) -> tuple[bool, int, float]:
    wrong = hypothesis.wrong_outputs(hypothesis.evidence.observations)
    return "total" in wrong, len(wrong), hypothesis.total_misfit()

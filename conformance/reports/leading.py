"""The first lines of every report: whether the scorer's values equal the toolkit's, and what was not run."""

import math
from collections import defaultdict
from collections.abc import Iterator

from conformance.impact import BENCHMARK, Safety
from conformance.reports.formats import INDENT, Line
from conformance.reports.model import Report
from conformance.reports.wording import altered, joined, points
from conformance.text import heading

NOT_RUN = (
    "This checks the scorer's arithmetic, and not a real run with its loader, settings and printing. "
    "To judge a printed number, use: mpii verify -- COMMAND"
)
_OFF_IN_FULL = 3


def opening(report: Report) -> Iterator[Line]:
    """For each task, Total comes first and then what is off. Around that is what must be read beside it."""
    yield from (Line(altered(each), "off", INDENT) for each in report.altered)
    tasks = dict.fromkeys(each.task for each in report.safety)
    for task in tasks:
        lead = f"{task.capitalize()}-person task: " if len(tasks) > 1 else ""
        for status, sentence in _sentences(report, [each for each in report.safety if each.task == task]):
            yield Line(lead + sentence, status, INDENT)
    if not tasks:
        yield Line("No value could be judged.", "unknown", INDENT)
    yield from (Line(f"Caution: {each}", "unknown", INDENT) for each in report.cautions)
    yield Line(NOT_RUN, "note", INDENT)


def cell(safety: Safety) -> str:
    """For a table with a column for each output."""
    if safety.status == "off":
        return points(_difference(safety))
    return {"official": "equal", "equal": "equal*", "unknown": "?"}[safety.status]


def _sentences(report: Report, outputs: list[Safety]) -> Iterator[tuple[str, str]]:
    off = [each for each in outputs if each.status == "off"]
    alike = defaultdict(list)
    for each in outputs:
        if each.status != "off":
            # Total stands alone, unless there is nothing to tell apart.
            is_alone = each.output == "total" and bool(off or each.rare_inputs)
            alike[each.status, each.reason, is_alone].append(each)
    said: list[str] = []
    groups = list(alike.values())
    if groups and groups[0][0].output == "total":
        yield _alike(groups.pop(0), said)
    in_full = len(off) if len(off) <= _OFF_IN_FULL else 1
    yield from (("off", _off(report, each)) for each in off[:in_full])
    if rest := off[in_full:]:
        yield "off", f"Also off: {', '.join(f'{heading(each.output)} {cell(each)}' for each in rest)}."
    yield from (_alike(group, said) for group in groups)


def _alike(outputs: list[Safety], said: list[str]) -> tuple[str, str]:
    """`said` collects the rare inputs that have been named, so that none is named twice."""
    first, names = outputs[0], joined([heading(each.output) for each in outputs])
    is_, equals, differs = ("is", "equals", "differs") if len(outputs) == 1 else ("are", "equal", "differ")
    if first.status == "unknown":
        return first.status, f"{names} {is_} not known to equal the toolkit's: {first.reason.rstrip('.')}."
    claim = f"The scorer's {names} {equals} the toolkit's"
    if first.status == "official":
        return first.status, f"{claim} in every case."
    inputs = dict.fromkeys(each for one in outputs for each in one.rare_inputs)
    new = "; ".join(each for each in inputs if each not in said)
    which = (
        f"rare input: {new}" if not said else f"that rare input, or on: {new}" if new else "that rare input"
    )
    said += inputs
    return first.status, f"{claim} at benchmark size, and {differs} only on {which}."


def _off(report: Report, safety: Safety) -> str:
    where = "the benchmark scene" if safety.data == BENCHMARK else safety.data
    difference = _difference(safety)
    decimals = 4 if abs(difference) < 0.01 else 2
    amount = f"{abs(difference):.{decimals}f} too {'high' if difference > 0 else 'low'}"
    if not math.isfinite(difference) or abs(difference) < 0.00005:
        amount = "wrong" if not math.isfinite(difference) else "off in a late decimal"
    rivals = {cause.id: cause.equally for cause in report.causes if cause.task == safety.task}
    causes = [f"{id_} (or {', or '.join(rivals[id_])})" if rivals[id_] else id_ for id_ in safety.causes]
    why = f"because of {joined(causes)}" if safety.causes else "for no confirmed reason"
    values = f"{safety.observed:.{decimals}f}, not {safety.official:.{decimals}f}".replace("nan", "NaN")
    return f"{heading(safety.output)} is {amount} on {where} ({values}), {why}."


def _difference(safety: Safety) -> float:
    return (
        math.nan if safety.observed is None or safety.official is None else safety.observed - safety.official
    )

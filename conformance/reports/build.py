"""From a check to its report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np

from conformance.answers import KEYS, SLOTS, TASK_OUTPUTS, TOTAL, Answer, named_keys
from conformance.cases import TIERS
from conformance.checking import Check
from conformance.deviations import READING
from conformance.diagnosis import Finding
from conformance.evaluators import Identity, edits_for, source_lines
from conformance.gate import Gate
from conformance.impact import Measurement, Standing, UserData, measure, safety_of, stored_cost, stored_label
from conformance.reports import model
from conformance.spec import RULES
from conformance.verdicts import FAILURES, Outcome, Verdict, WrongValue
from mpii_ref import __version__
from mpii_ref.arrays import Bools
from mpii_ref.errors import printable
from mpii_ref.inputs import TASKS, Task

USER_DATA, BENCHMARK_DATA = "your files", "the benchmark scene"
_SHOWS_ONLY_IN = {"C6": ["columns"], "S7": ["curve", "at", "auc"], "S8": ["auc"]}
_LAST_BIT_RULE = "C7"
_SHOWS_ONLY_IN_FILES = {"C5", "M2"}


def report_of(
    check: Check,
    measurements: Sequence[Measurement],
    wanted: Bools,
    data: UserData | None,
    gate: Gate | None,
    label_files: Sequence[model.LabelFile] = (),
) -> model.Report:
    identity, altered = check.identity, [each.file for each in label_files if each.status == "altered"]
    is_unnamed = Path(identity.name).name in ("", "..")
    answers = [verdict.reply for verdict in check.verdicts if isinstance(verdict.reply, Answer)]
    reported = np.any([verdict.judged for verdict in check.verdicts], axis=0)
    by_task = {task: _reported_in(check, task) for task in check.benchmarks}
    causes = [_cause(each, measurements, data, reported, identity) for each in check.findings]
    causes.sort(key=_weight, reverse=True)
    # An evaluator that answers nothing still gets a row for Total, with nothing observed.
    shown = {task: slots if slots.any() else named_keys(["total"]) for task, slots in by_task.items()}
    return model.Report(
        format_version=model.FORMAT_VERSION,
        suite_version=__version__,
        name=printable(identity.checkout.name if identity.checkout and is_unnamed else identity.name),
        version=printable(identity.version),
        conforms=check.conforms and not altered,
        explained=check.explained and not any(each.mispredicted[wanted].any() for each in measurements),
        repeatable=check.repeatable,
        safety=list(safety_of(check, measurements, by_task, altered)),
        impact=[row for each in measurements for row in each.rows(shown[each.task])],
        cautions=_cautions(answers),
        deviations=list(dict.fromkeys(cause.id for cause in causes)),
        causes=causes,
        unexplained=list(map(case_result, check.unexplained)),
        tiers=list(_tiers(check.verdicts)),
        outputs=list(_outputs(check.verdicts, wanted)),
        ignored_keys=_ignored_keys(answers),
        rules=list(_rules(check, reported)),
        ranking=_ranking(measurements, data),
        gate=gate and msgspec.structs.replace(gate, passed=gate.passed and not altered),
        cases=list(map(case_result, check.verdicts)),
        notes=list(map(printable, identity.notes)),
        label_files=list(label_files),
    )


def _reported_in(check: Check, task: Task) -> Bools:
    verdicts = [*check.verdicts, check.benchmarks[task]]
    return np.asarray(np.any([verdict.judged for verdict in verdicts if verdict.case.task == task], axis=0))


def _ranking(measurements: Sequence[Measurement], data: UserData | None) -> list[Standing]:
    totals = [each.observed(TOTAL) for each in measurements if not each.is_benchmark]
    return data.standings(np.array(totals)) if data and totals and None not in totals else []


def _cautions(answers: Sequence[Answer]) -> list[str]:
    return [
        f"It changes the caller's {name} in place, so a second call on the same arrays may differ."
        for name in sorted({name for answer in answers for name in answer.changed})
    ]


def case_result(verdict: Verdict, only: Sequence[WrongValue] = ()) -> model.CaseResult:
    case, wrong, message = verdict.case, list(only or verdict.wrong_values()), printable(verdict.message)
    return model.CaseResult(
        printable(case.id), case.task, case.tier, verdict.outcome, message, wrong, printable(case.why)
    )


def _cause(
    finding: Finding,
    measurements: Sequence[Measurement],
    data: UserData | None,
    reported: Bools,
    identity: Identity,
) -> model.Cause:
    task, concrete, deviation = finding.task, finding.concrete, finding.concrete.deviation
    data = data if data and data.task == task else None
    cost, label = data.cost(concrete) if data else None, USER_DATA
    reorders = bool(
        data and cost and any(row.official_rank != row.deviating_rank for row in data.ranking(concrete))
    )
    if cost is None:
        cost, label = stored_cost(task, concrete), stored_label(task)
    if cost is None and deviation.stage not in READING:
        benchmark = next(each for each in measurements if each.task == task and each.is_benchmark)
        cost, label = measure(task, [concrete], benchmark.start), BENCHMARK_DATA
    if cost and cost.other_output and not reported[KEYS.index(cost.other_output)]:
        cost = msgspec.structs.replace(cost, other_output="", other=0.0)
    return model.Cause(
        id=deviation.id,
        task=finding.task,
        parameter=concrete.value,
        rule=deviation.rule_in(finding.task),
        says=concrete.sentence,
        fix=deviation.fix,
        outputs=list(finding.outputs),
        cases=len(finding.cases),
        witness=case_result(finding.witness, [finding.shown_by] if finding.shown_by else ()),
        equally={other.deviation.id: other.sentence for other in finding.equally},
        cost=cost,
        cost_parameter=concrete.value,
        cost_data=label if cost else "",
        reorders=reorders,
        confirmed=finding.confirmed and not _is_refuted(finding, measurements),
        where=_where(deviation.id, identity),
    )


def _where(deviation: str, identity: Identity) -> str | None:
    if (scorer := identity.scorer) and identity.checkout:
        for index, _ in edits_for(deviation, scorer, source_lines(scorer.file)):
            return printable(f"{scorer.file.relative_to(identity.checkout).as_posix()}:{index + 1}")
    return None


def _is_refuted(finding: Finding, measurements: Sequence[Measurement]) -> bool:
    """On the user's files, the causes mispredict every output that this one changes."""
    own = [each.mispredicted for each in measurements if each.task == finding.task and not each.is_benchmark]
    return bool(finding.outputs) and all(
        any(wrong[SLOTS[name]].any() for wrong in own) for name in finding.outputs
    )


def _weight(cause: model.Cause) -> tuple[float, bool, int]:
    """The largest change in any number; then ordinary cases before degenerate ones."""
    return max(cause.cost.severity) if cause.cost else 0, cause.witness.tier == "core", cause.cases


def _tiers(verdicts: Sequence[Verdict]) -> Iterator[model.Tally]:
    for task in TASKS:
        for tier in TIERS:
            if counts := Counter(v.outcome for v in verdicts if (v.case.task, v.case.tier) == (task, tier)):
                failed = any(counts[outcome] for outcome in FAILURES)
                outcomes = {outcome: counts[outcome] for outcome in get_args(Outcome)}
                yield model.Tally(
                    task, tier, "fail" if failed else "pass" if counts["pass"] else "unjudged", outcomes
                )


def _outputs(verdicts: Sequence[Verdict], wanted: Bools) -> Iterator[model.OutputVerdict]:
    for task in dict.fromkeys(verdict.case.task for verdict in verdicts):
        of_task = [verdict for verdict in verdicts if verdict.case.task == task]
        for output in TASK_OUTPUTS[task]:
            if wanted[slots := SLOTS[output]].any():
                judged = dict(Counter(each.case.tier for each in of_task if each.judged[slots].any()))
                wrong = dict(Counter(each.case.tier for each in of_task if each.wrong[slots].any()))
                yield model.OutputVerdict(
                    task, output, "fail" if wrong else "pass" if judged else "not_reported", judged, wrong
                )


def _ignored_keys(answers: Sequence[Answer]) -> list[str]:
    keys = dict.fromkeys(key for answer in answers for key in answer.ignored)
    return [printable(key[:40]) for key in list(keys)[:12]]


def _rules(check: Check, reported: Bools) -> Iterator[model.RuleVerdict]:
    breaking = [(each.concrete.deviation.rule_in(each.task), each.confirmed) for each in check.findings]
    broken = {rule for rule, confirmed in breaking if confirmed}
    doubted = {rule for verdict in check.unexplained for rule in verdict.case.rules} | dict(breaking).keys()
    answered = [verdict for verdict in check.verdicts if verdict.outcome in ("pass", "wrong")]
    tested = {rule for verdict in answered for rule in verdict.case.rules}
    tested -= {rule for rule, outputs in _SHOWS_ONLY_IN.items() if not reported[named_keys(outputs)].any()}
    tested -= set() if check.identity.exact else {_LAST_BIT_RULE}
    tested -= set() if any(verdict.case.tier == "file" for verdict in answered) else _SHOWS_ONLY_IN_FILES
    tested -= set(check.identity.supplied)
    for rule in RULES:
        if rule in broken:
            yield model.RuleVerdict(rule, "broken")
        elif rule in doubted:
            yield model.RuleVerdict(rule, "unexplained")
        else:
            yield model.RuleVerdict(rule, "pass" if rule in tested else "untested")

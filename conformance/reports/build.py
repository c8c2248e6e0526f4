"""From a check to its report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

import msgspec
import numpy as np

from conformance.answers import KEYS, SLOTS, TASK_OUTPUTS, Answer, named_keys
from conformance.cases import TIERS
from conformance.checking import Check
from conformance.diagnosis import Finding
from conformance.gate import Gate
from conformance.impact import UserData, stored_cost, stored_label
from conformance.reports import model
from conformance.spec import RULES
from conformance.verdicts import FAILURES, Outcome, Verdict, WrongValue
from mpii_ref import __version__
from mpii_ref.arrays import Bools
from mpii_ref.errors import printable
from mpii_ref.inputs import TASKS

USER_DATA = "your files"
_SHOWS_ONLY_IN = {"C6": ["columns"], "S7": ["curve", "at", "auc"], "S8": ["auc"]}
_LAST_BIT_RULE = "C7"
_SHOWS_ONLY_IN_FILES = {"C5", "M2"}


def report_of(check: Check, wanted: Bools, data: UserData | None, gate: Gate | None) -> model.Report:
    reported = np.any([verdict.judged for verdict in check.verdicts], axis=0)
    causes = sorted((_cause(each, data, reported) for each in check.findings), key=_weight, reverse=True)
    concrete = [
        each.concrete
        for each in check.findings
        if data and each.task == data.task and data.shows(each.concrete)
    ]
    return model.Report(
        format_version=model.FORMAT_VERSION,
        suite_version=__version__,
        name=printable(check.identity.name),
        version=printable(check.identity.version),
        conforms=check.conforms,
        explained=check.explained,
        deviations=list(dict.fromkeys(cause.id for cause in causes)),
        causes=causes,
        unexplained=list(map(case_result, check.unexplained)),
        tiers=list(_tiers(check.verdicts)),
        outputs=list(_outputs(check.verdicts, wanted)),
        ignored_keys=_ignored_keys(check.verdicts),
        rules=list(_rules(check, reported)),
        ranking=data.ranking(concrete) if data and concrete else [],
        gate=gate,
        cases=list(map(case_result, check.verdicts)),
        notes=list(map(printable, check.identity.notes)),
    )


def case_result(verdict: Verdict, only: Sequence[WrongValue] = ()) -> model.CaseResult:
    case, wrong, message = verdict.case, list(only or verdict.wrong_values()), printable(verdict.message)
    return model.CaseResult(
        printable(case.id), case.task, case.tier, verdict.outcome, message, wrong, printable(case.why)
    )


def _cause(finding: Finding, data: UserData | None, reported: Bools) -> model.Cause:
    concrete, deviation = finding.concrete, finding.concrete.deviation
    data = data if data and data.task == finding.task else None
    measured, cost, label = concrete, data.cost(concrete) if data else None, USER_DATA
    reorders = bool(
        data and cost and any(row.official_rank != row.deviating_rank for row in data.ranking(concrete))
    )
    if cost is None:
        measured, cost = stored_cost(finding.task, concrete) or (concrete, None)
        label = stored_label(finding.task) if cost else ""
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
        cost_parameter=measured.value,
        cost_data=label,
        reorders=reorders,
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


def _ignored_keys(verdicts: Sequence[Verdict]) -> list[str]:
    answers = (verdict.reply for verdict in verdicts if isinstance(verdict.reply, Answer))
    keys = dict.fromkeys(key for answer in answers for key in answer.ignored)
    return [printable(key[:40]) for key in list(keys)[:12]]


def _rules(check: Check, reported: Bools) -> Iterator[model.RuleVerdict]:
    broken = {finding.concrete.deviation.rule_in(finding.task) for finding in check.findings}
    doubted = {rule for verdict in check.unexplained for rule in verdict.case.rules}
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

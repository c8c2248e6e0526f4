"""The Python interface. The `mpii` command and the pytest plugin are thin callers of it."""

import inspect
import shlex
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from copy import copy
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from conformance.cases import Case, case_named
from conformance.checking import Check, check_cases
from conformance.evaluators import Evaluator, open_command, open_evaluator
from conformance.gate import Gatekeeper
from conformance.impact import UserData, load_user_data, measure_impact
from conformance.label_files import audit_label_files
from conformance.options import Options, Settings
from conformance.patching import write_patch
from conformance.reports import Report, html_report, junit_report, markdown_report, report_of
from conformance.selection import Selection
from conformance.spec import DeviationEntry, QuirkEntry, RuleEntry, look_up
from mpii_ref import InputError
from mpii_ref.inputs import TASKS, Task, require_task
from mpii_ref.io import AnyPath, write_text

if TYPE_CHECKING:
    from typing_extensions import Unpack


AnyEvaluator = Callable[..., object] | AnyPath


def check(
    evaluator: AnyEvaluator | None = None, *, exec: str | None = None, **options: "Unpack[Options]"
) -> Report:
    """Check a callable, or whatever `mpii check` takes. The options are the command's.

    A callable runs in this process. Raises InputError where the command would exit with status 2.

    >>> import mpii_ref
    >>> report = check(lambda gt, pred, box: mpii_ref.pckh(gt, pred, mpii_ref.head_size(box) / 0.6).total)
    >>> report.conforms, report.deviations
    (False, ['head-factor'])
    """
    if (evaluator is None) == (exec is None):
        raise InputError("give one evaluator: a callable, a name, file.py:function, or exec=COMMAND.")
    (report,) = check_each([] if evaluator is None else [evaluator], [] if exec is None else [exec], options)
    return report


def load_cases(task: Task | None = None, tier: str | None = None) -> Sequence[Case]:
    """The recorded cases, each with its `scene` and the toolkit's `outputs`."""
    require_task(task)
    return tuple(Selection(tiers=[] if tier is None else [tier]).cases([task] if task else TASKS))


def lookup(id: str) -> RuleEntry | QuirkEntry | DeviationEntry | Case:
    """The rule, quirk, deviation or case with this id. Raises InputError if there is none.

    >>> lookup("C1").title
    'Head size'
    """
    return case_named(id) if "/" in id else look_up(id)


def check_each(evaluators: Sequence[AnyEvaluator], commands: Sequence[str], options: Options) -> list[Report]:
    """Several evaluators share the data, the baseline and the report files."""
    settings = Settings(options)
    settings.require_no_loss(own_files(evaluators, commands))
    openings: list[AbstractContextManager[Evaluator]] = [
        *(open_evaluator(each if callable(each) else str(each), settings.launch) for each in evaluators),
        *(open_command(each, settings.launch) for each in commands),
    ]
    if settings.launch.source and len(openings) > 1:
        raise InputError("--source is for one evaluator. For several, set MPII_SOURCE_<NAME> for each.")
    if settings.patch and len(openings) > 1:
        raise InputError("--patch is for one evaluator. Check each by itself.")
    return check_opened(openings, settings)


def own_files(evaluators: Sequence[AnyEvaluator], commands: Sequence[str]) -> list[Path]:
    """The evaluators' files, which no output may replace."""
    files = [file for each in evaluators for file in _files_of(each)]
    with suppress(ValueError):  # Opening the command says what is wrong with it.
        files += [Path(word) for command in commands for word in shlex.split(command)]
    return files


def _files_of(evaluator: AnyEvaluator) -> list[Path]:
    """The files that it may be in, as far as that is known before it runs."""
    if callable(evaluator):
        return [Path(getattr(inspect.getmodule(evaluator), "__file__", None) or "")]
    place = str(evaluator).rpartition(":")[0].removesuffix(":") or str(evaluator)
    module = place.replace(".", "/")
    return [Path(place), Path(f"{module}.py"), Path(module, "__init__.py")]


def check_opened(openings: Sequence[AbstractContextManager[Evaluator]], settings: Settings) -> list[Report]:
    selection, data_for = settings.selection, cache(partial(_user_data, settings))
    gatekeeper = settings.baseline and Gatekeeper(
        settings.baseline, settings.update, selection, settings.launch.task, alone=len(openings) == 1
    )
    checks: list[Check] = []
    reports: list[Report] = []
    for opening in openings:
        with opening as evaluator:
            identity = evaluator.identity = replace(
                evaluator.identity, name=settings.name or evaluator.identity.name
            )
            label_files = list(audit_label_files(identity.checkout)) if identity.checkout else []
            audited = [Path(identity.checkout or "", each.file) for each in label_files]
            settings.require_no_loss([*audited, identity.scorer.file if identity.scorer else None])
            data = data_for("single" if "single" in identity.tasks else "multi")
            entry = gatekeeper.entry_of(identity.name) if gatekeeper else None
            cases, controls = selection.cases_for(identity), selection.controls_for(identity)
            checks.append(checked := check_cases(evaluator, cases, selection.wanted, controls))
            measurements = measure_impact(evaluator, checked, data)
        gate = gatekeeper.judge(entry, identity, checked.verdicts) if gatekeeper and entry else None
        report = report_of(checked, measurements, selection.wanted, data, gate, label_files)
        if settings.patch:
            patch = write_patch(settings.patch, report, identity, partial(_check_copy, settings))
            report = msgspec.structs.replace(report, patch=patch)
        reports.append(report)
    if gatekeeper:
        gatekeeper.save()
    for form, path in settings.report_files.items():
        if form == "html":
            write_text(path, html_report(reports, checks))
        else:
            write_text(path, junit_report(reports) if form == "junit" else markdown_report(reports))
    return reports


def _check_copy(settings: Settings, spec: str) -> Report:
    plain = copy(settings)
    plain.baseline, plain.report_files, plain.patch = None, {}, None
    return check_opened([open_evaluator(spec, replace(settings.launch, source=None))], plain)[0]


def _user_data(settings: Settings, task: Task) -> UserData | None:
    if not settings.data:
        return None
    gt, *preds = settings.data
    return load_user_data(gt, preds, task, settings.groups, settings.subset, settings.origin)

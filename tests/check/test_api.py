"""`conformance.check`, `load_cases` and `lookup`."""

import functools
import json
import signal
import sys
import time
import warnings

import pytest

import conformance
import mpii_ref
from examples import flawed_evaluator
from tests import plain_evaluator
from tests.check.conftest import ROOT

FEW = {"case": "single/joints/*"}


def total(gt, pred, head_box, factor=1.0):
    return mpii_ref.pckh(gt, pred, factor * mpii_ref.head_size(head_box)).total


class Scorer:
    def score(self, gt, pred, head_box):
        return total(gt, pred, head_box)

    __call__ = score


def defined_in_a_notebook():
    cell = {"__name__": "__main__", "total": total}
    exec("def pckh(gt, pred, head_box): print('noise'); return total(gt, pred, head_box)", cell)
    return cell["pckh"]


@pytest.mark.parametrize(
    ("evaluator", "name"),
    [
        (lambda gt, pred, box: total(gt, pred, box), "<lambda>"),
        (Scorer().score, "Scorer.score"),
        (Scorer(), "Scorer"),
        (functools.partial(total, factor=1.0), "partial"),
        (defined_in_a_notebook(), "pckh"),
    ],
)
def test_any_callable_is_an_evaluator(evaluator, name, capsys):
    report = conformance.check(evaluator, **FEW)
    assert (report.conforms, report.name, len(report.cases)) == (True, name, 19)
    assert capsys.readouterr().out == ""


def test_a_closure_is_diagnosed():
    factor = 0.8 / 0.6
    (cause,) = conformance.check(lambda gt, pred, box: total(gt, pred, box, factor), tier="core").causes
    assert (cause.id, cause.parameter) == ("head-factor", 0.8)


def test_the_report_is_the_commands_json_and_is_frozen(check_json, monkeypatch):
    monkeypatch.chdir(ROOT)
    spec = "examples/flawed_evaluator.py:pckh"
    _, (printed,) = check_json(spec, "--case", "single/head/*")
    report = conformance.check(flawed_evaluator.pckh, case="single/head/*", name=spec)
    assert json.loads(report.to_json()) == printed
    assert all(hasattr(report, field) for field in printed)
    with pytest.raises(AttributeError):
        report.conforms = True


def test_a_report_displays_as_text_and_as_escaped_html():
    report = conformance.check(total, name="<b>mine", **FEW)
    assert "<b>mine conforms on 19 cases." in repr(report)
    assert "&lt;b&gt;mine" in report._repr_html_()


def test_an_exit_a_hang_and_an_error_each_fail_one_case():
    calls = iter([sys.exit, lambda: time.sleep(60), lambda: 1 / 0])

    def unsteady(gt, pred, head_box):
        next(calls, lambda: None)()
        return total(gt, pred, head_box)

    handler = signal.getsignal(signal.SIGALRM)
    outcomes = [case.outcome for case in conformance.check(unsteady, timeout=1, **FEW).cases]
    assert outcomes[:4] == ["crash", "timeout", "crash", "pass"]
    assert signal.getsignal(signal.SIGALRM) == handler


def test_neither_the_callers_warning_filters_nor_the_corpus_suffer():
    def rough(gt, pred, head_box):
        warnings.warn("0/0", RuntimeWarning, stacklevel=1)
        result = total(gt, pred, head_box)
        gt[:] = 0
        return result

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        before = list(warnings.filters)
        assert conformance.check(rough, **FEW).conforms
        assert warnings.filters == before
    assert conformance.check(total, **FEW).conforms


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"tiers": "core"}, TypeError, "'tiers' is no option"),
        ({"task": "both"}, mpii_ref.InputError, "'both' is no task"),
        ({"task": "multi"}, mpii_ref.InputError, "does not fit"),
        ({"python": "python3"}, mpii_ref.InputError, "runs in this process"),
        ({"update": True}, mpii_ref.InputError, "--baseline"),
        ({"cases": []}, mpii_ref.InputError, "cases is empty"),
        ({"exec": "true"}, mpii_ref.InputError, "give one evaluator"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        conformance.check(total, **options)


def test_loaded_cases_can_be_read_and_checked():
    cases = conformance.load_cases("multi", "edge")
    assert {(case.task, case.tier) for case in cases} == {("multi", "edge")}
    assert all(isinstance(case, conformance.Case) for case in cases)
    report = conformance.check(plain_evaluator.multi, cases=cases[:3])
    assert [case.id for case in report.cases] == [case.id for case in cases[:3]]


def test_a_case_gives_the_toolkits_answer_and_cannot_be_changed():
    case = conformance.lookup("single/joints/upper-neck")
    assert (case.outputs["total"], case.outputs["columns"]["head"]) == (pytest.approx(100 * 13 / 14), 50)
    with pytest.raises(ValueError, match="read-only"):
        case.scene.gt[0] = 0


@pytest.mark.parametrize(
    ("id_", "kind"),
    [
        ("M6", "RuleEntry"),
        ("sc-bias", "QuirkEntry"),
        ("head-factor", "DeviationEntry"),
        ("multi/area/envelope", "Case"),
    ],
)
def test_lookup(id_, kind):
    found = conformance.lookup(id_)
    assert (found.id, type(found)) == (id_, getattr(conformance, kind))
    with pytest.raises(mpii_ref.InputError):
        conformance.lookup(id_ + "-no-such")

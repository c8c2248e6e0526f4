"""What a check finds in each real evaluator, from its answers alone."""

from contextlib import nullcontext
from functools import cache

import pytest

from conformance.api import check_opened
from conformance.cases import as_scene
from conformance.deviations.catalogue import CATALOGUE
from conformance.deviations.mutant import Mutant
from conformance.deviations.record import ConcreteDeviation
from conformance.options import Settings
from tests.evaluators.scenes import ask
from tools.costs.public_files import read_public_files

# The departures that were seen by calling each evaluator directly. A check may find more.
MMLAB = {
    "head-top-only",
    "strict-threshold",
    "float32-distances",
    "zero-head-skipped",
    "empty-joint-minus-100",
}
VITPOSE = {"head-top-only", "total-nan-if-a-joint-is", "undefined-distance-wrong"}
HRNET = {*VITPOSE, "at-next-threshold"}
SEEN = {
    "mmeval": MMLAB,
    "mmpose": MMLAB,
    "hrnet": HRNET,
    "simplebaseline": HRNET,
    "paddledetection": HRNET,
    "vitpose": VITPOSE,
    "bearpaw": {"head-top-only", "total-mean-of-joints", "strict-threshold"},
    "princeton-vl": {
        "head-top-only",
        "total-with-pelvis-and-thorax",
        "strict-threshold",
        "columns-pooled",
        "zero-x-unannotated",
    },
    "poseval": {"map-counts-a-nose", "empty-groups-counted", "score-ties-unordered"},
    "pytorch-ppn": {
        "score-ties-unordered",
        "crash-on-one-point-pose",
        "crash-on-one-group",
        "jointless-person-takes-pose",
    },
}
pytestmark = pytest.mark.parametrize("evaluator", SEEN, indirect=True, scope="module")
public_files, REPORTS = cache(read_public_files), {}


def report_on(evaluator):
    name = evaluator.identity.name
    if name not in REPORTS:
        (REPORTS[name],) = check_opened([nullcontext(evaluator)], Settings({}))
    return REPORTS[name]


def test_every_failure_is_explained(evaluator):
    report = report_on(evaluator)
    assert (report.conforms, report.explained, report.unexplained) == (False, True, [])
    assert SEEN[report.name] <= set(report.deviations)


def test_a_head_size_from_the_driver_earns_no_credit(evaluator):
    verdicts = {each.rule: each.verdict for each in report_on(evaluator).rules}
    takes_sizes = evaluator.identity.name in ("mmeval", "mmpose", "princeton-vl")
    assert verdicts["C1"] == ("untested" if takes_sizes else "pass")


@pytest.mark.data
def test_the_diagnosis_predicts_its_figures_on_real_files(evaluator, data):
    (task,), causes = evaluator.identity.tasks, report_on(evaluator).causes
    scene = as_scene(public_files(data)[task].data.scored[0])
    actual = ask(evaluator, scene)
    predicted = ask(
        Mutant(task, [ConcreteDeviation(CATALOGUE[each.id], each.parameter) for each in causes]), scene
    )
    half_a_digit = 0.5 * 10.0 ** -(evaluator.identity.decimals or 9)
    assert actual == pytest.approx({key: predicted[key] for key in actual}, abs=half_a_digit, rel=0)

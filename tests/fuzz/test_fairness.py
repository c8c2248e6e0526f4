"""Scenes on which a correct evaluator parts from the toolkit, and which must not count against it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from conformance.answers import SLOTS, parse_reply
from conformance.cases.case import Draft
from conformance.cases.figures import INF, NAN, figure
from conformance.cases.recording import answered
from conformance.cases.storage import read_cases, recorded_cases
from conformance.evaluators.interface import Identity
from conformance.evaluators.official import reference_reply
from conformance.verdicts import judge
from tests import plain_evaluator as plain
from tools.drafts.scenes import people


def outcomes(case):
    """When it is held to the last bit, and when it is judged as any evaluator is."""
    reply = parse_reply(plain.single(case.scene.gt, case.scene.pred, case.scene.head_box))
    return [judge(case, reply, Identity("plain", ("single",), exact=held)).outcome for held in (True, False)]


@pytest.mark.parametrize("pred", [(NAN, NAN), (NAN, 330)])
def test_hypot_of_nan_and_infinity(pred):
    scene = people(figure().placing(10, (INF, 330), pred))
    case = answered(Draft("single/x", "edge", (), "", scene), reference_reply(scene), "reference")
    assert outcomes(case) == ["wrong", "unjudged"]


def test_an_auc_that_the_toolkits_quadrature_missed():
    [case] = read_cases(Path(__file__).parents[1] / "differential" / "stray_auc.json")
    assert outcomes(case) == ["wrong", "pass"]
    assert np.flatnonzero(~case.fair).tolist() == [SLOTS["auc"].start]


@pytest.mark.parametrize(
    ("gt", "pred", "outcome"),
    [
        ((INF, 330), (116, NAN), "unjudged"),
        ((116, INF), (NAN, 330), "unjudged"),
        ((-INF, 330), (116, NAN), "pass"),
        ((116, 330), (116, NAN), "pass"),
    ],
)
def test_one_nan_coordinate_may_be_read_as_two(gt, pred, outcome):
    scene = people(figure().placing(10, gt, pred))
    case = answered(Draft("single/x", "edge", (), "", scene), reference_reply(scene), "reference")
    assert judge(case, with_both_nan(scene), Identity("both", ("single",))).outcome == outcome
    assert judge(case, reference_reply(scene), Identity("exact", ("single",), exact=True)).outcome == "pass"


def test_no_recorded_case_forbids_that():
    cases = [case for case in recorded_cases("single") if case.tier != "file" and not case.large]
    verdicts = [judge(case, with_both_nan(case.scene), Identity("both", ("single",))) for case in cases]
    assert [verdict.case.id for verdict in verdicts if verdict.failed] == []
    assert [case.id for case in cases if case.hangs_on_half_a_point] == [
        "single/missing/infinite-truth-half-predicted"
    ]


def with_both_nan(scene):
    gt, pred = (
        np.where(np.isnan(side).any(axis=-1, keepdims=True), NAN, side) for side in (scene.gt, scene.pred)
    )
    return reference_reply(replace(scene, gt=gt, pred=pred))

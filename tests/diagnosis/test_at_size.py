"""The verdict holds for the number in a paper: mistakes at size are caught, named and measured."""

import numpy as np
import pytest

import conformance
import mpii_ref
from tests.diagnosis import at_size as wrong
from tests.diagnosis.at_size import mean_ap, of_rows, pckh

TEN = (0, 1, 2, 3, 4, 5, 10, 11, 14, 15)
# The evaluator, its causes, and its Total on the public files, which was computed apart from the suite.
MEASURED = {
    "byte-counters": (wrong.counting_in(np.uint8), {"counters-wrap": "uint8"}, 110.28),
    "last-batch": (of_rows(lambda rows: rows[(len(rows) - 1) // 64 * 64 :]), {"last-batch-only": 64}, 88.72),
    "batch-mean": (wrong.batch_mean(32), {"mean-of-batches": 32}, 88.42),
    "first-rows": (of_rows(lambda rows: rows[:1000]), {"first-rows-only": 1000}, 88.18),
    "twenty-poses": (wrong.first_poses(20), {"poses-capped": 20}, 79.31),
    "seven-people": (wrong.first_people(7), {"people-capped": 7}, 79.21),
    "first-groups": (lambda groups: mean_ap(groups[:100]), {"first-rows-only": 100}, 80.05),
    "threshold": (lambda *arrays: pckh(*arrays, threshold=0.526).total, {"threshold": 0.526}, 89.20),
    "rounded-scores": (wrong.scores_as_text(2), {"scores-rounded": 2}, 79.31),
    "averaged-at": (
        wrong.no_factor_and(lambda curve: curve[10::10].mean()),
        {"head-factor": 1, "at-mean-of-thresholds": (0.1, 0.5, 0.1)},
        94.07,
    ),
    "ten-joints": (wrong.legs_and_arms, {"total-of-some-joints": TEN, "total-mean-of-joints": None}, 84.77),
    "one-head": (
        lambda gt, pred, box: pckh(gt, pred, box[[0] * len(gt)]).total,
        {"first-head-for-all": None},
        93.42,
    ),
}
OTHER_FORMS = {
    "half-precision": (wrong.counting_in(np.float16), {"counters-rounded": "float16"}),
    "last-rows": (of_rows(lambda rows: rows[-2500:]), {"last-rows-only": 2500}),
    "dropped": (of_rows(lambda rows: rows[: len(rows) // 24 * 24 or None]), {"last-batch-dropped": 24}),
    "wrapped": (of_rows(lambda rows: np.resize(rows, -(-len(rows) // 8) * 8)), {"every-set-wrapped": 8}),
    "weighted-mean": (wrong.batch_mean(100, weighted=True), {"weighted-mean-of-batches": 100}),
    "text-ids": (wrong.sorted_as_text, {"ids-sorted-as-text": 1}),
    "restart": (wrong.restarting_index, {"index-restarts": 48}),
    "hundred-poses": (wrong.first_poses(100), {"poses-capped": 100}),
    "size-and-factor": (
        lambda gt, pred, box: pckh(gt, pred, box / 0.6, slice(640)).total,
        {"head-factor": 1, "first-rows-only": 640},
    ),
}
IN_EVERY_RUN = ("batch-mean", "twenty-poses")


def rows_of(table):
    return [
        pytest.param(*row, id=name, marks=() if name in IN_EVERY_RUN else pytest.mark.slow)
        for name, row in table.items()
    ]


def check(evaluator, **options):
    task = "multi" if evaluator.__code__.co_varnames[0] == "groups" else "single"
    return conformance.check(evaluator, task=task, **options)


def assert_named(report, expected):
    """A cause may be named as one that fits equally well."""
    assert (report.conforms, report.explained, len(report.causes)) == (False, True, len(expected))
    for id_, parameter in expected.items():
        (cause,) = (each for each in report.causes if id_ == each.id or id_ in each.equally)
        assert cause.confirmed
        assert cause.parameter == cause.cost_parameter
        assert cause.parameter == parameter if id_ == cause.id else str(parameter or "") in cause.equally[id_]


@pytest.mark.parametrize(
    ("evaluator", "expected"), rows_of({name: row[:2] for name, row in (MEASURED | OTHER_FORMS).items()})
)
def test_it_is_caught_and_named_with_its_parameter(evaluator, expected):
    report = check(evaluator)
    assert_named(report, expected)
    total = report.impact[0]
    assert (total.data, total.output) == ("benchmark", "total")
    assert total.predicted == pytest.approx(total.observed, abs=1e-9, nan_ok=True)


@pytest.mark.slow
@pytest.mark.data
@pytest.mark.parametrize(("evaluator", "expected", "total"), rows_of(MEASURED))
def test_it_is_measured_on_real_files(evaluator, expected, total, data):
    files = ["val/detections.mat", "val/predictions/newell.h5"]
    if evaluator.__code__.co_varnames[0] == "groups":
        files = ["multi/mpi_val_groundtruth.mat", "multi/pred_keypoints_mpii_multi.mat"]
    report = check(evaluator, data=[data / file for file in files], tier="core")
    assert_named(report, expected)
    (row,) = (each for each in report.impact if each.data != "benchmark" and each.output == "total")
    assert (round(row.observed, 2), round(row.predicted, 2)) == (total, total)
    assert round(row.official, 2) in (88.43, 79.31)
    assert report.ranking[0].deviating == row.observed


@pytest.mark.slow
def test_a_finely_sampled_ap_is_not_taken_for_unordered_ties():
    assert_named(check(wrong.sampled_ap(1001)), {"ap-sampled": 1001})


@pytest.mark.slow
def test_a_mistake_that_the_catalogue_lacks_gets_no_confirmed_cause():
    report = check(wrong.sampled_ap(777))
    assert (report.explained, [cause.id for cause in report.causes if cause.confirmed]) == (False, [])
    assert (report.safety[0].status, report.safety[0].causes) == ("off", [])


@pytest.mark.slow
@pytest.mark.parametrize("floor", [1.75, 4])
def test_a_mistake_that_mimics_a_known_one_on_rare_input_does_not_confirm_it(floor):
    report = check(
        lambda gt, pred, box: mpii_ref.pckh(gt, pred, np.maximum(mpii_ref.head_size(box), floor)).total
    )
    assert (report.explained, [cause.id for cause in report.causes if cause.confirmed]) == (False, [])


@pytest.mark.slow
def test_an_output_that_nothing_explains_does_not_hide_the_cause_of_total():
    report = check(wrong.no_factor_and(lambda curve: curve[[7, 19]].mean()))
    assert not report.explained
    assert [(cause.id, cause.parameter, cause.confirmed) for cause in report.causes] == [
        ("head-factor", 1, True)
    ]
    assert [(each.output, each.causes) for each in report.safety] == [
        ("total", ["head-factor"]),
        ("at.0.1", []),
    ]


def test_a_cause_that_mispredicts_the_benchmark_scene_is_only_suspected():
    def evaluator(gt, pred, box):
        return pckh(gt, pred, box / 0.6).total - (len(gt) == 2958)

    report = check(evaluator, case="single/head/*")
    (cause,) = report.causes
    assert (report.explained, cause.id, cause.confirmed) == (False, "head-factor", False)
    assert "Suspected, and not confirmed" in repr(report)


@pytest.mark.slow
def test_deviations_of_the_averages_combine():
    def evaluator(gt, pred, box):
        hits, counted = (each.sum(axis=0) for each in wrong.hits_and_counted(gt, pred, box, list(range(16))))
        rates = np.where(counted > 0, 100 * hits / counted, -100)
        return {"total": rates[rates >= 0].mean(), "columns": {"ankle": (rates[0] + rates[5]) / 2}}

    causes = ["total-mean-of-known-joints", "total-with-pelvis-and-thorax", "empty-joint-minus-100"]
    assert_named(check(evaluator), dict.fromkeys(causes))


def test_a_fixed_deviation_that_is_a_factor_in_disguise_is_named_with_that_factor():
    (cause,) = check(lambda gt, pred, box: pckh(gt, pred, box * 2**0.5).total).causes
    assert {"squared-distance", "head-factor"} <= {cause.id, *cause.equally}


def test_a_mean_of_joints_with_zero_for_an_empty_one_is_named_from_total_alone():
    def evaluator(gt, pred, box):
        hits, counted = (each.sum(axis=0) for each in wrong.hits_and_counted(gt, pred, box))
        return np.mean(100 * hits / np.maximum(counted, 1))

    assert_named(check(evaluator), dict.fromkeys(["total-mean-of-joints", "empty-joint-zero"]))


@pytest.mark.slow
def test_results_that_are_cut_off_are_not_called_rounded():
    def evaluator(gt, pred, box):
        return np.floor(10 * pckh(gt, pred, box).total) / 10

    evaluator.decimals = 1
    report = check(evaluator)
    assert (report.conforms, [cause.id for cause in report.causes if cause.confirmed]) == (False, [])


@pytest.mark.slow
def test_five_ordinary_mistakes_are_named_from_total_alone():
    def evaluator(gt, pred, box):
        distance = (
            np.linalg.norm(gt - pred, axis=2) / np.linalg.norm(box[:, 2:] - box[:, :2], axis=1)[:, None]
        )
        annotated = ~np.isnan(gt).any(axis=2)
        return 100 * np.mean(((distance < 0.5) & annotated).sum(axis=0) / annotated.sum(axis=0))

    causes = "strict-threshold total-with-pelvis-and-thorax total-mean-of-joints undefined-distance-wrong"
    assert_named(check(evaluator), {"head-factor": 1} | dict.fromkeys(causes.split()))


@pytest.mark.slow
@pytest.mark.parametrize("decimals", [3, 4])
def test_rounded_distances_are_not_called_float32(decimals):
    def evaluator(gt, pred, box):
        error = np.linalg.norm(np.nan_to_num(pred, nan=np.inf, posinf=np.inf, neginf=-np.inf) - gt, axis=2)
        distance = (error / mpii_ref.head_size(box)[:, None])[:, wrong.SCORED].round(decimals)
        return 100 * (distance <= 0.5).sum() / (~np.isnan(distance)).sum()

    assert_named(check(evaluator), {"distances-with-few-decimals": decimals})

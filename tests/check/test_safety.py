"""Which values a report calls equal to the toolkit's, and what it says of state between calls."""

import json
import re
import threading

import numpy as np
import pytest

import conformance
import mpii_ref
from conformance.answers import KEYS, parse_reply
from tests.check.conftest import ROOT
from tests.diagnosis.at_size import first_poses, of_rows, pckh

SAMPLE = [ROOT / "examples/sample" / name for name in ("release.mat", "baseline.npy", "improved.npy")]
FEW = {"case": "single/joints/*"}


def statuses(report):
    return {each.output: each.status for each in report.safety}


def test_a_right_evaluator_is_official_and_nothing_is_predicted():
    report = conformance.check(lambda gt, pred, box: pckh(gt, pred, box).total, data=SAMPLE)
    assert statuses(report) == {"total": "official"}
    assert [(row.data, row.predicted) for row in report.impact] == [
        ("benchmark", None),
        ("baseline", None),
        ("improved", None),
    ]
    assert [row.observed for row in report.impact] == pytest.approx([row.official for row in report.impact])
    assert repr(report).splitlines()[1].strip() == "The scorer's Total equals the toolkit's in every case."


@pytest.mark.slow(weight=2)
@pytest.mark.mmeval
def test_every_format_leads_with_total_and_then_what_is_off(tmp_path):
    files = {"html": tmp_path / "page.html", "markdown": tmp_path / "page.md"}
    report = conformance.check("mmeval", **files)
    total, head = report.safety[:2]
    assert (total.output, total.status, head.output, head.status) == ("total", "equal", "head", "off")
    assert (head.causes, round(head.observed - head.official, 1)) == (["head-top-only"], -0.9)
    assert "a head box that is NaN or of size zero" in total.rare_inputs
    for text in (repr(report), report._repr_html_(), *(file.read_text() for file in files.values())):
        places = [
            text.index(words) for words in ("Total equals the toolkit", "Head is 0.", "does not conform")
        ]
        assert places == sorted(places)
    assert re.search(r'<td class="equal"><a [^>]*>equal\*</a></td>', files["html"].read_text())


@pytest.mark.slow
def test_a_limit_above_the_validation_set_is_off():
    (total,) = conformance.check(of_rows(lambda rows: rows[:5000])).safety
    assert (total.status, total.data, total.causes) == ("off", "single/size/7247", ["first-rows-only"])


@pytest.mark.slow
def test_a_limit_that_only_a_crowd_reaches_is_named_as_rare_input():
    (total,) = conformance.check(first_poses(100)).safety
    assert (total.status, total.rare_inputs) == ("equal", ["a group with over 100 poses"])


def test_a_right_total_is_official_beside_a_wrong_column():
    def evaluator(gt, pred, box):
        result = pckh(gt, pred, box)
        return {"total": result.total, "head": result.joints[-1]}

    report = conformance.check(evaluator)
    assert statuses(report) == {"total": "official", "head": "off"}
    assert "because of head-top-only." in repr(report).splitlines()[2]


def test_a_constant_gets_no_cause():
    report = conformance.check(lambda gt, pred, box: 1)
    assert (report.explained, report.causes, statuses(report)) == (False, [], {"total": "off"})


def test_a_few_cases_vouch_for_nothing():
    report = conformance.check(of_rows(lambda rows: rows[:5000]), **FEW)
    assert (report.conforms, statuses(report)) == (True, {"total": "unknown"})


def test_an_evaluator_that_cannot_take_the_benchmark_has_nothing_observed():
    report = conformance.check(of_rows(lambda rows: rows if len(rows) < 2000 else 1 / 0))
    assert (report.conforms, statuses(report), report.impact[0].observed) == (
        False,
        {"total": "unknown"},
        None,
    )


def test_the_users_files_are_scored_by_the_evaluator_and_not_by_its_causes():
    people = mpii_ref.read_people(*SAMPLE[:2])

    def evaluator(gt, pred, box):
        return pckh(gt, pred, box).total + 10 * np.array_equal(pred, people.pred, equal_nan=True)

    report = conformance.check(evaluator, data=SAMPLE)
    assert (report.conforms, report.safety[0].status, report.safety[0].data) == (True, "off", "baseline")
    assert [(row.official_rank, row.deviating_rank) for row in report.ranking] == [(2, 1), (1, 2)]


def test_a_meter_that_is_never_reset_is_told_so():
    seen = []

    def evaluator(*arrays):
        seen.append([each[:20] for each in arrays])
        return pckh(*map(np.concatenate, zip(*seen, strict=True))).total

    report = conformance.check(evaluator, task="single", **FEW)
    assert (report.conforms, report.repeatable, report.explained, report.causes) == (False, False, False, [])
    assert "depends on earlier calls" in report.unexplained[0].message


def test_a_buffer_that_is_stale_only_after_a_larger_call_fails():
    longest = []

    def evaluator(gt, pred, box):
        longest.append(len(gt))
        return pckh(gt, pred, box).total * (1 if max(longest) < 1000 or len(gt) > 1000 else 0.5)

    report = conformance.check(evaluator, **FEW)
    assert (report.conforms, report.repeatable) == (False, False)


@pytest.mark.slow
def test_what_is_kept_from_the_first_call_shows_in_a_new_process(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import mpii_ref\nsizes = {}\ndef pckh(gt, pred, box):\n"
        "    return mpii_ref.pckh(gt, pred, sizes.setdefault(len(gt), mpii_ref.head_size(box))).total"
    )
    assert not conformance.check(f"{tmp_path}/mine.py:pckh").repeatable


@pytest.mark.parametrize("in_process", [True, False])
def test_changing_the_callers_arrays_gets_a_caution(tmp_path, in_process):
    source = (
        "import mpii_ref\ndef pckh(gt, pred, box):\n size = mpii_ref.head_size(box)\n"
        " box *= 0.6\n return mpii_ref.pckh(gt, pred, size).total"
    )
    (tmp_path / "mine.py").write_text(source)
    exec(source, defined := {})
    report = conformance.check(defined["pckh"] if in_process else f"{tmp_path}/mine.py:pckh", **FEW)
    assert report.conforms
    assert "Caution: It changes the caller's head_box in place" in repr(report)


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ({"Total": 1, "AUC": 2}, {"total": 1, "auc": 2}),
        ({"Upper Body": 1, "HEAD": 2}, {"upper_body": 1, "head": 2}),
        ({"Columns": {"Knee": 1, "Total": 2}, "UBody": 3}, {"knee": 1, "total": 2, "upper_body": 3}),
        ({"PCKh@0.1": 1, "AT": {"0.2": 2}}, {"at.0.1": 1, "at.0.2": 2}),
        ({"total": 1, "Total": 1, "Joints": ["names"], "epoch": 7}, {"total": 1}),
    ],
)
def test_keys_are_matched_however_they_are_written(result, expected):
    answer = parse_reply(result)
    assert {KEYS[slot]: answer.values[slot] for slot in np.flatnonzero(answer.reported)} == expected
    assert answer.lookalikes == ()


def test_a_wrong_total_under_a_capital_letter_fails():
    def evaluator(gt, pred, box):
        return {"Total": pckh(gt, pred, box).total / 100}

    assert conformance.check(evaluator, **FEW).deviations == ["fractions"]
    assert "twice" in parse_reply({"total": 1, "Total": 2}).message


@pytest.mark.parametrize("key", ["PCKh", "mAP", "totl", "total_acc", "Mean", "wrists", "head_pck"])
def test_a_key_that_looks_like_an_output_is_not_passed_over(key):
    with pytest.raises(mpii_ref.InputError, match=f"{key}', which looks like"):
        conformance.check(lambda gt, pred, box: {key: 1, "auc": pckh(gt, pred, box).auc}, **FEW)


def test_other_keys_are_ignored():
    extra = {"mean": 3, "head_size": 1, "count": 2, "mean_error": 4, "head_acc": np.nan}
    report = conformance.check(lambda gt, pred, box: {"total": pckh(gt, pred, box).total, **extra}, **FEW)
    assert (report.conforms, report.ignored_keys) == (True, list(extra))


def test_updates_at_the_same_time_keep_every_entry(tmp_path):
    everybody_has_read = threading.Barrier(4)

    def update(name):
        waits = iter([everybody_has_read.wait])

        def evaluator(gt, pred, box):
            next(waits, lambda: None)()
            return pckh(gt, pred, box).total

        conformance.check(evaluator, name=name, baseline=tmp_path / "b.json", update=True, **FEW)

    threads = [threading.Thread(target=update, args=[name]) for name in "abcd"]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert list(json.loads((tmp_path / "b.json").read_text())["evaluators"]) == list("abcd")
    assert [path.name for path in tmp_path.iterdir()] == ["b.json"]


@pytest.mark.slow(weight=2)
@pytest.mark.mmeval
@pytest.mark.data
def test_a_cause_is_named_for_an_output_in_which_only_real_files_show_it(data):
    report = conformance.check(
        "mmeval", data=[data / "val/detections.mat", data / "val/predictions/newell.h5"]
    )
    at = report.safety[-1]
    assert (at.status, round(at.observed, 4), at.causes) == ("off", 21.5873, ["float32-distances"])

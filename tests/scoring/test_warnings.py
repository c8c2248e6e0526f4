"""Each warning comes with the official number. That clean files get none is tested with the formats."""

import numpy as np
import pytest

from tests.scoring import files
from tests.scoring.files import GT, PRED, TOTAL


@pytest.fixture
def submitted(score, tmp_path, gt):
    return lambda entries, name="pred": score(gt, files.mat(tmp_path / "submission", **{name: entries}))[0]


@pytest.fixture
def grouped(score, tmp_path):
    """Score one list of rectangles for each of the first four people."""
    truth = files.mat(tmp_path / "truth", annolist=files.people()[:4])
    return lambda groups: score(
        truth, files.mat(tmp_path / "poses", pred=files.entries(groups)), "--task", "multi"
    )[0]


def poses():
    return [[files.rect(files.scored(GT[[at]] + 1, 0.9 - at / 10)[0])] for at in range(4)]


def points(entries):
    return [point for entry in entries for rect in entry["annorect"] for point in rect["annopoints"]["point"]]


def test_empty_groups_give_the_map_that_counts_them(grouped):
    result = grouped([*poses()[:3], []])
    assert (result["total"], result["codes"]) == (pytest.approx(100), ["empty-groups"])
    assert "no pose in 1 of 4 groups" in result["warnings"][0]["message"]
    assert "mAP 75.00, not 100.00" in result["warnings"][0]["message"]


def test_an_extra_rectangle_shifts_the_rest(submitted):
    entries = files.submission()
    entries[2]["annorect"] *= 2
    result = submitted(entries)
    assert (result["total"], result["codes"]) == (pytest.approx(100 * 40 / 69), ["shifted-rectangles"])
    assert "entry 3 has 2 rectangles" in result["warnings"][0]["message"]


def test_a_surplus_is_harmless_only_behind_the_last_scored_image(submitted, gt):
    entries = files.submission()
    entries[4]["annorect"].insert(0, files.rect(PRED[0]))
    assert submitted(entries)["codes"] == ["shifted-rectangles"]
    files.release(gt, single_person=([1], [1], [1], [1], None))
    assert submitted(entries)["codes"] == []


def test_image_names(submitted):
    entries = files.submission()
    entries[0]["image"]["name"], entries[1]["image"]["name"] = "C:\\images\\0.png", "images/1.jpg"
    assert submitted(entries)["codes"] == []
    entries[3]["image"]["name"] = "other\x1b[2J.jpg"
    result = submitted(entries)
    assert (result["total"], result["codes"]) == (pytest.approx(TOTAL), ["image-names"])
    assert "entry 4 is for other\\x1b[2J.jpg, but is scored against 3.jpg" in result["warnings"][0]["message"]


def test_copied_ground_truth(submitted, grouped):
    assert submitted(files.people())["codes"] == ["identical-to-ground-truth"]
    copies = [[files.rect(files.scored(GT[[at]], at)[0])] for at in range(4)]
    assert grouped(copies)["codes"] == ["identical-to-ground-truth"]


def test_one_based_ids(submitted):
    entries = files.submission()
    for point in points(entries):
        point["id"] += 1
    assert submitted(entries)["codes"] == ["one-based-ids"]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"id": 7}, "repeated-id"),
        ({"id": 99}, "unknown-id"),
        ({"id": None}, "unknown-id"),
        ({"x": None, "y": 5}, "empty-coordinate"),
    ],
)
def test_odd_points(submitted, change, code):
    entries = files.submission()
    points(entries)[3].update(change)
    result = submitted(entries)
    assert (result["total"], result["codes"]) == (pytest.approx(100 * 65 / 69), [code])


def test_a_joint_that_is_never_predicted(submitted):
    result = submitted(files.submission(np.where(np.arange(16)[:, None] == 9, np.nan, PRED)))
    assert result["codes"] == ["joint-never-predicted"]
    assert "head_top" in result["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("reach", "code"), [(0, "unfilled-rows"), (1, "crop-transform"), (256, "crop-transform")]
)
def test_wrong_units(submitted, reach, code):
    assert submitted(files.submission(np.nan_to_num(PRED) / np.nanmax(PRED) * reach))["codes"] == [code]


def test_a_stray_point_does_not_hide_wrong_units(submitted):
    pred = PRED / np.nanmax(PRED) * 64
    pred[0, 0, 0] = 1e6
    assert submitted(files.submission(pred))["codes"] == ["crop-transform"]


def test_nan_columns(score, grouped, tmp_path, pred):
    no_left_knee = np.where(np.arange(16)[:, None] == 4, np.nan, GT)
    (result,) = score(files.newell(tmp_path / "truth.h5", no_left_knee), pred)
    assert (result["columns"]["knee"], result["total"]) == (None, pytest.approx(100 * 61 / 64))
    assert result["warnings"][0]["message"].startswith("NaN in knee")
    truth = files.mat(tmp_path / "fifth", annolist=files.people()[4:])
    (result,) = score(
        truth, files.as_json(tmp_path / "pose", [files.scored(PRED[4:]).tolist()]), "--task", "multi"
    )
    assert (result["total"], result["codes"]) == (None, ["nan-column"])
    assert result["warnings"][0]["message"].startswith("NaN for right_ankle")


@pytest.mark.parametrize(("field", "code"), [("x", "nan-point"), ("score", "nan-score")])
def test_nan_in_a_pose(grouped, field, code):
    groups = poses()
    points(files.entries(groups))[0][field] = np.nan
    assert grouped(groups)["codes"] == [code]


def test_equal_scores(grouped):
    assert grouped([[files.rect(pose)] for pose in files.scored(GT[:4] + 1)])["codes"] == ["tied-scores"]


def test_what_the_toolkit_would_fail_on_is_scored(submitted, grouped):
    groups = poses()
    for point in points(files.entries(groups)):
        point.update(x=np.int64(point["x"]), y=np.int64(point["y"]))
    nameless = [{"annorect": entry["annorect"]} for entry in files.submission()]
    for result, total in [
        (grouped(groups), 100),
        (submitted(nameless), TOTAL),
        (submitted(files.submission(), "mine"), TOTAL),
    ]:
        assert (result["total"], result["codes"]) == (pytest.approx(total), ["toolkit-would-fail"])


def test_whole_pixels_in_a_validation_file(score, tmp_path):
    gt = np.tile(GT[1], (2958, 1, 1))
    pred = files.npy(tmp_path / "pred", gt + 1)
    assert score(files.newell(tmp_path / "whole", gt, np.False_), pred)[0]["codes"] == [
        "truncated-ground-truth"
    ]
    assert score(files.newell(tmp_path / "exact", gt + 0.25, np.False_), pred)[0]["codes"] == []
    gt[:, [8, 9]] = np.nan  # Only the ends of the head can show it.
    headless = files.newell(tmp_path / "headless", gt, np.False_)
    assert "truncated-ground-truth" not in score(headless, pred)[0]["codes"]

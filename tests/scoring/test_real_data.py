"""The toolkit's own answers on real files, and the figures measured on them independently."""

import json

import numpy as np
import pytest

from mpii_ref import read_groups
from tests.scoring import files

pytestmark = pytest.mark.data


def assert_expected(result, expected):
    for field, value in expected.items():
        assert result[field] == pytest.approx(value, abs=1e-3 if field == "auc" else 1e-9, rel=0), field


@pytest.mark.parametrize(
    ("gt", "task"), [("val/detections.mat", "single"), ("multi/mpi_val_groundtruth.mat", "multi")]
)
def test_every_expected_value(score, data, gt, task):
    expected = json.loads((data / "expected.json").read_text())[gt]
    results = score(data / gt, *(data / name for name in expected), "--task", task)
    for result, values in zip(results, expected.values(), strict=True):
        assert_expected(result, values)
        assert result["codes"] == []


@pytest.mark.parametrize(
    ("gt", "total", "codes"),
    [
        ("valid.json", 88.4283, []),
        ("gt_valid.mat", 88.4257, ["damaged-ground-truth"]),
        ("valid.h5", 88.4257, ["truncated-ground-truth"]),
    ],
)
def test_the_other_validation_files(score, data, gt, total, codes):
    (result,) = score(data / "val" / gt, data / "val/predictions/newell.h5")
    assert (round(result["total"], 4), result["codes"]) == (total, codes)


@pytest.mark.parametrize("subset", ["valid.h5", "detections.mat", "valid.json"])
@pytest.mark.slow
def test_validation_people_picked_out_of_release(score, data, twin, subset):
    (result,) = score(twin.release, data / "val/predictions/newell.h5", "--subset", data / "val" / subset)
    expected = json.loads((data / "expected.json").read_text())
    assert_expected(result, expected["val/detections.mat"]["val/predictions/newell.h5"])


def test_visible_joints(score, data):
    (result,) = score(data / "val/detections.mat", data / "val/predictions/newell.h5", "--by", "visibility")
    assert round(result["subsets"][0]["total"], 2) == 92.93


def test_what_the_head_segment_gains(score, data):
    arguments = data / "val/detections.mat", *sorted((data / "val/predictions").iterdir())
    pairs = zip(score(*arguments), score(*arguments, "--metric", "pckh-segment"), strict=True)
    gains = [round(segment["total"] - box["total"], 1) for box, segment in pairs]
    assert (min(gains), max(gains)) == (3.3, 3.9)


def test_dropping_the_less_confident_groups(score, data, tmp_path):
    gt = data / "multi/mpi_val_groundtruth.mat"
    groups = read_groups(gt, data / "multi/pred_keypoints_mpii_multi.mat")
    group = np.repeat(np.arange(350), groups.poses_per_group)
    confidence = np.array([np.nanmean(groups.scores[group == each]) for each in range(350)])
    kept = confidence > np.median(confidence)
    poses = np.dstack([groups.pred, groups.scores])[kept[group]]
    path = files.npz(tmp_path / "half", preds=poses, poses_per_group=groups.poses_per_group * kept)
    (result,) = score(gt, path, "--task", "multi")
    assert "gives mAP 41.66, not 88.99" in result["warnings"][0]["message"]


def test_the_real_groups_file(run, data, twin):
    outcome = run(
        "submit", twin.release, "--groups", data / "test/groups_v12.mat", "--export-groups", "groups.csv"
    )
    assert outcome.out == "wrote groups.csv: 1,758 groups\n"


def test_test_people_have_no_labels(refusal, data):
    assert "--labels" in refusal("score", data / "test/test.json", data / "val/predictions/newell.h5")

"""Poses for each image are assigned to groups."""

import json

import numpy as np
import pytest
from scipy.io import loadmat

from tests.scoring import files
from tests.scoring.files import SAMPLE

RELEASE = SAMPLE / "release.mat"
MULTI = "--task", "multi", "--groups", SAMPLE / "groups.mat"
OPENPOSE = [9, 8, 12, 11, 10, 13, 14, 15, 2, 1, 0, 3, 4, 5, 7]


def sample_poses():
    """The groups are in the images 121 to 144."""
    groups = json.loads((SAMPLE / "poses.json").read_text())
    return [(image, np.array(pose)) for image, poses in enumerate(groups, 121) for pose in poses]


def coco(path, poses):
    return files.as_json(path, [{"image_id": at, "keypoints": pose.ravel().tolist()} for at, pose in poses])


@pytest.mark.parametrize(
    ("ids", "options"),
    [(range(16), []), ([*range(6), *range(10, 16), 8, 9], []), (OPENPOSE, ["--joints", "openpose"])],
)
def test_strangers_are_dropped_and_the_rest_score_as_groups_do(score, tmp_path, ids, options):
    poses = sample_poses()[::-1]
    image, pose = poses[0]
    tiny = pose[7] + (pose - pose[7]) * [0.1, 0.1, 1]
    poses += [(image, pose + np.array([3000, 0, 0])), (image, tiny), (1, pose)]
    given = coco(tmp_path / "coco.json", [(image, pose[list(ids)]) for image, pose in poses])
    (result,) = score(RELEASE, given, *MULTI, *options)
    assert result["total"] == pytest.approx(score(RELEASE, SAMPLE / "poses.json", *MULTI)[0]["total"])
    assert "60 were kept and 3 dropped, 1 of those" in result["warnings"][-1]["message"]


def test_several_groups_in_one_image(run, tmp_path):
    pose = sample_poses()[0][1]
    pose[:, :2] -= pose[[2, 3, 12, 13], :2].mean(axis=0)
    crowd = [{"objpos": {"x": x, "y": 500}, "scale": 2} for x in (300, 400, 600, 700, 2000, 2100)]
    record = {"annolist": files.entries([crowd]), "img_train": [0], "single_person": (None,)}
    release = files.mat(tmp_path / "release", RELEASE=record)
    groups = files.mat(tmp_path / "groups", groups=(([1, 2], [3, 4], [5, 6]),))
    row = [(pose + np.array([x, 500, 0])).tolist() for x in (520, 310, 480, 1200)]
    poses = files.as_json(tmp_path / "poses", {"0.jpg": row})
    assert (
        run("submit", release, poses, "--task", "multi", "--groups", groups, "--output", "out.mat").status
        == 0
    )
    entries = loadmat("out.mat", simplify_cells=True)["pred"]
    ankles = [
        [rect["annopoints"]["point"][0]["x"] for rect in np.atleast_1d(each["annorect"])] for each in entries
    ]
    # No pose fits the last group, which gets the nearest so that its people count as missed.
    assert [np.round(each - pose[0, 0]).tolist() for each in ankles] == [[310, 480], [520], [1200]]


def test_a_poses_own_score_stands_in_for_flags(score, tmp_path):
    poses = [(image, np.c_[pose[:, :2], np.full(16, pose[0, 2])]) for image, pose in sample_poses()]
    flagged = [
        {"image_id": image, "keypoints": np.c_[pose[:, :2], np.full(16, 2)].tolist(), "score": pose[0, 2]}
        for image, pose in poses
    ]
    plain, own = score(RELEASE, coco(tmp_path / "a", poses), files.as_json(tmp_path / "b", flagged), *MULTI)
    assert own["joints"] == plain["joints"]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda image, pose: (image, pose[:, :2]), [], "no scores"),
        (lambda image, pose: (image + 500, pose), [], "such as 621"),
        (lambda image, pose: (image, pose[OPENPOSE]), [], "--joints openpose"),
        (lambda image, pose: (image, pose), ["--joints", "0 1 1"], "each once"),
        (lambda image, pose: (image, pose), ["--joints", "nose"], "each once"),
        (lambda image, pose: (image, pose), ["--joints", "openpose"], "N x 15"),
    ],
)
def test_refusals(refusal, tmp_path, change, options, cause):
    given = coco(tmp_path / "coco", [change(*each) for each in sample_poses()])
    assert cause in refusal("score", RELEASE, given, *MULTI, *options)

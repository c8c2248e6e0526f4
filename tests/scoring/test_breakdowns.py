"""The rows of --by, their intervals and plots, and the worst people."""

import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest

import mpii_ref
from conformance.cases.figures import BODY
from conformance.scoring import BREAKDOWNS
from mpii_ref.io import load_truth, read_predictions, scoring_input
from tests.scoring import files
from tests.scoring.files import SAMPLE

OF_PEOPLE = ["truncation", "occlusion", "foreshortening", "pose", "viewpoint", "size"]


def rows(result):
    return {each["name"]: (each["count"], each["total"]) for each in result["subsets"]}


@pytest.fixture
def by(score, tmp_path):
    """Each row's count and Total, where the first person alone is predicted wrongly."""

    def by(name, gt, head_size=30.0, occluded=False):
        gt = np.array(gt)
        visible = np.broadcast_to(np.logical_not(occluded), gt.shape[:2]).astype(float)
        sizes = np.broadcast_to(head_size, len(gt))
        truth = files.hdf5(tmp_path / "truth", part=np.nan_to_num(gt), normalize=sizes, visible=visible)
        pred = gt + np.where(np.arange(len(gt)) == 0, 999, 1)[:, None, None]
        return rows(score(truth, files.npy(tmp_path / "pred", pred), "--by", name)[0])

    return by


def first_joints(counts):
    return np.arange(16) < np.array(counts)[:, None]


def test_truncation(by):
    gt = np.where(first_joints([1, 0, 3, 4, 5, 16])[..., None], np.nan, BODY)
    gt[1, [6, 7]] = np.nan  # Pelvis and thorax are not scored.
    assert by("truncation", gt) == {
        "0 unannotated": (1, 100),
        "1-2 unannotated": (1, 0),
        "3-4 unannotated": (2, 100),
        "5 or more unannotated": (2, 100),
    }


def test_occlusion(by):
    # The first eight joints hold six scored ones.
    found = by("occlusion", [BODY] * 5, occluded=first_joints([0, 2, 5, 8, 9]))
    assert found == {
        "0 occluded": (1, 0),
        "1-2 occluded": (1, 100),
        "5-6 occluded": (2, 100),
        "7 or more occluded": (1, 100),
    }


def test_size(by):
    assert by("size", [BODY] * 4, [39.9, 40, 120, 0]) == {
        "head under 40 px": (1, 0),
        "head 40-60 px": (1, 100),
        "head 120 px or more": (1, 100),
        "unknown": (1, 0),
    }


def test_foreshortening_is_against_the_mean_in_head_sizes(by):
    """The forearms are 0.3, 0.7, 1.5 and 1.5 of their mean. The third person is only smaller."""
    gt = np.array([BODY] * 5)
    gt[:4, 10] = BODY[11] + np.outer([0.3, 0.7, 1.5, 1.5], [0, 40])
    gt[2] /= 2
    gt[4, [1, 4, 11, 14]] = np.nan
    assert by("foreshortening", gt, [30, 30, 15, 30, 30]) == {
        "shortest limb 80% or more": (2, 100),
        "shortest limb 60-80%": (1, 100),
        "shortest limb under 40%": (1, 0),
        "unknown": (1, 100),
    }


def test_poses_are_clustered_whatever_their_place_and_size(by):
    lying, partial = BODY[:, ::-1], np.where(first_joints([1]).T, np.nan, BODY)
    found = by("pose", [lying, BODY, 2 * BODY, partial, 4 * BODY])
    assert found == {"pose 1": (3, 100), "pose 2": (1, 0), "unknown": (1, 100)}
    assert by("pose", [partial]) == {"unknown": (1, 0)}


def test_viewpoint(score, tmp_path, pred):
    people = files.people()
    for entry, degrees in zip(people, [40, 50, -90, 180], strict=False):
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        rotation = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        entry["annorect"][0] |= {
            f"torso_r{r + 1}{c + 1}": value for (r, c), value in np.ndenumerate(rotation)
        }
    found = rows(score(files.mat(tmp_path / "truth", annolist=people), pred, "--by", "viewpoint")[0])
    one_wrong = 1, pytest.approx(100 * 13 / 14)
    assert found == {
        "facing the camera": one_wrong,
        "facing right": (1, 100),
        "facing left": one_wrong,
        "facing away": one_wrong,
        "unknown": (1, 100),
    }


@pytest.mark.parametrize(
    ("name", "lacks"), [("viewpoint", "no torso rotations"), ("occlusion", "no joint as")]
)
def test_labels_that_lack_what_a_breakdown_needs(refusal, tmp_path, pred, name, lacks):
    assert lacks in refusal("score", files.hrnet(tmp_path / "truth"), pred, "--by", name)


@pytest.mark.parametrize("option", [("--by", "pose"), ("--worst", 3)])
def test_groups_are_refused(refusal, gt, pred, option):
    assert "single-person" in refusal("score", gt, pred, "--task", "multi", *option)


def test_the_interval_of_a_row_resamples_its_own_people(run, score, tmp_path):
    """Of 400 small people 40 are right: binomial(400, 0.1) has the quantiles 29 and 52."""
    gt = np.array([BODY] * 500)
    truth = files.hdf5(tmp_path / "truth", part=gt, normalize=np.repeat([30.0, 50], [400, 100]))
    pred = files.npy(tmp_path / "pred", gt + np.where(np.arange(500) < 360, 99, 1)[:, None, None])
    small, large = score(truth, pred, "--by", "size", "--bootstrap")[0]["subsets"]
    assert [small["low"], small["high"]] == pytest.approx([29 / 4, 52 / 4], abs=1 / 4 + 1e-9)
    assert (large["low"], large["high"]) == (100, 100)
    lines = run("score", truth, pred, "--by", "size", "--bootstrap").out.splitlines()
    assert (lines[0][-22:], lines[3][-22:]) == (" Count    95% interval", "   100  100.0 to 100.0")
    table = run("score", truth, pred, "--by", "size", "--bootstrap", "--format", "csv").out
    row = list(csv.DictReader(io.StringIO(table)))[1]
    assert (row["low"], float(row["total_low"])) == ("", small["low"])


def test_intervals_for_the_activities_of_groups(score):
    options = "--task", "multi", "--groups", SAMPLE / "groups.mat", "--by", "activity", "--bootstrap"
    (result,) = score(SAMPLE / "release.mat", SAMPLE / "poses.json", *options)
    assert sum(each["count"] for each in result["subsets"]) == 24
    assert all(each["low"] < each["total"] < each["high"] for each in [result, *result["subsets"]])


def test_a_plot_for_each_breakdown(run, tmp_path, gt, pred):
    options = "--by", "pose", "--by", "activity", "--bootstrap", "--plots", ".", "--plot-format", "svg"
    outcome = run("score", gt, pred, *options)
    assert "pred: unknown pose" in outcome.out
    assert "pred: unknown activity" in outcome.out
    pose, activity = (
        ElementTree.parse(tmp_path / f"pckh-by-{by}.svg").getroot() for by in ("pose", "activity")
    )
    assert {"PCKh@0.5 by activity", "a", "2 people", "unknown", "1 person"} <= set(activity.itertext())
    stick_figures = sum(each.get("id", "").startswith("axes_") for each in pose.iter()) - 1
    assert stick_figures == outcome.out.count("pred: pose ") > 0


def test_the_worst_people(run, score, refusal, gt, pred):
    worst = score(gt, pred, "--worst", 9)[0]["worst"]
    assert [(each["row"], each["image"], each["wrong"]) for each in worst[:3]] == [
        (1, "0.jpg", ["right_wrist"]),
        (3, "2.jpg", ["head_top"]),
        (4, "3.jpg", ["right_hip"]),
    ]
    assert (len(worst), worst[0]["median_error"]) == (5, pytest.approx(5 / 30))
    assert run("score", gt, pred, "--worst", 1).out.splitlines()[3:6] == [
        "Worst of pred  Row  Total    Wrong  Median error",
        "0.jpg            1   92.9  1 of 14          0.17",
        "",
    ]
    assert "one table" in refusal("score", gt, pred, "--worst", 1, "--format", "csv")


def test_equal_totals_are_ranked_by_their_error(score, tmp_path):
    gt = np.array([BODY] * 3)
    pred = files.npy(tmp_path / "pred", gt + np.array([50, np.nan, 90])[:, None, None])
    worst = score(files.newell(tmp_path / "truth", gt, np.False_), pred, "--worst", 3)[0]["worst"]
    assert [(each["row"], each["image"]) for each in worst] == [(2, ""), (3, ""), (1, "")]


@pytest.fixture(scope="module")
def validation(data):
    truth, poses = (
        load_truth(data / "val/detections.mat"),
        read_predictions(data / "val/predictions/newell.h5", 1),
    )
    return scoring_input(truth, poses, "single", None)


@pytest.mark.data
@pytest.mark.parametrize("name", OF_PEOPLE)
def test_each_real_person_is_in_exactly_one_row(validation, name):
    assert (np.sum([each.members for each in BREAKDOWNS[name](validation)], axis=0) == 1).all()


@pytest.mark.data
def test_the_viewpoints_agree_with_the_joints(validation):
    """Seen from the front, the left shoulder is on the right. Knees point where a person faces."""
    x = validation.labels.gt[..., 0]
    shoulders, knees = x[:, 13] - x[:, 12], x[:, 1] + x[:, 4] - x[:, 2] - x[:, 3]
    members = {each.name: each.members for each in BREAKDOWNS["viewpoint"](validation)}
    signs = {"the camera": shoulders, "away": -shoulders, "right": knees, "left": -knees}
    for way, sign in signs.items():
        known = sign[members[f"facing {way}"] & ~np.isnan(sign)]
        assert (known > 0).mean() > 0.8, way
    assert members["unknown"].sum() == 2958 - 878


@pytest.mark.data
def test_a_row_is_the_score_of_its_people(score, data, validation):
    (result,) = score(data / "val/valid.json", data / "val/predictions/newell.h5", "--by", "truncation")
    people = validation.data
    whole = ~np.isnan(people.gt[:, [*range(6), *range(8, 16)]]).any(axis=(1, 2))
    expected = mpii_ref.pckh(people.gt[whole], people.pred[whole], people.head_size[whole]).total
    assert rows(result)["0 unannotated"] == (2017, expected)

"""`mpii convert` keeps the worked example's numbers, and says what else it loses."""

import json

import h5py
import numpy as np
import pytest
from scipy.io import loadmat

import mpii_ref
from conformance.scoring.convert import LABEL_LAYOUTS, LAYOUTS
from tests.scoring import files
from tests.scoring.files import GT, PRED, SAMPLE
from tests.scoring.test_formats import assert_worked_example

PREDICTION_LAYOUTS = [layout for layout in LAYOUTS if layout not in LABEL_LAYOUTS]
MULTI = "--task", "multi", "--groups", SAMPLE / "groups.mat"


@pytest.fixture
def convert(run):
    """The lines about losses, of a conversion to the file `new`."""

    def convert(source, layout, *options):
        outcome = run("convert", source, "new", "--to", layout, *options)
        assert outcome.status == 0, outcome.err
        return outcome.out.splitlines()[1:]

    return convert


@pytest.mark.parametrize("source", ["annolist", "hrnet"])
@pytest.mark.parametrize("layout", LABEL_LAYOUTS)
def test_labels(convert, tmp_path, source, layout):
    convert(files.TRUTH_WRITERS[source](tmp_path / "source"), layout)
    truth = mpii_ref.read_truth("new")
    np.testing.assert_array_equal(truth.gt, GT)
    assert truth.head_size == pytest.approx([30] * 5, abs=1e-12)


def test_gt_mat_has_what_hrnet_reads(convert, gt):
    losses = convert(gt, "gt-mat", "--split", "test")
    written, expected = loadmat("new", appendmat=False), files.tompson_variables()
    for name, values in expected.items():
        np.testing.assert_array_equal(written[name], values)
    names = [
        "rank",
        "rkne",
        "rhip",
        "lhip",
        "lkne",
        "lank",
        "pelv",
        "thor",
        "neck",
        "head",
        "rwri",
        "relb",
        "rsho",
        "lsho",
        "lelb",
        "lwri",
    ]
    assert [np.where(written["dataset_joints"] == name)[1][0] for name in names] == list(range(16))
    assert losses == [
        "lost: the marks of occluded joints of 2 people",
        "lost: the image names of 5 people",
        "lost: the positions of 5 people",
        "lost: the activities of 4 people",
        "lost: each person's indices into RELEASE",
    ]


def test_gt_h5_has_the_crop_and_the_indices(convert, tmp_path, gt):
    convert(gt, "gt-h5", "--subset", files.hdf5(tmp_path / "index", index=[3, 1], person=[0, 0]))
    with h5py.File("new") as file:
        assert (file["scale"][0], file["center"][0].tolist()) == (pytest.approx(1.5), pytest.approx([1, 19]))
    np.testing.assert_array_equal(mpii_ref.read_truth(gt, subset="new").gt, GT[[3, 1]])


def test_what_is_made_up_or_changed_is_named(convert, tmp_path):
    assert convert(files.hrnet(tmp_path / "json"), "gt-mat")[0].startswith(
        "made up: the head boxes of 5 people"
    )
    people = files.people()
    people[2]["annorect"][0]["annopoints"]["point"][0] |= {"x": 0, "y": 0}
    source = files.mat(tmp_path / "source", annolist=people)
    assert "changed: the joints of 1 person" in convert(source, "gt-h5")
    assert convert(source, "gt-annolist") == ["nothing that is read from the source was lost"]


@pytest.mark.parametrize("layout", PREDICTION_LAYOUTS)
def test_predictions(convert, score, tmp_path, layout):
    poses = files.scored(PRED, 0.25)
    poses[1] = np.nan
    losses = convert(files.npy(tmp_path / "source", poses - [1, 1, 0]), layout, "--origin", 0)
    assert losses == ["nothing that is read from the source was lost"]
    written = mpii_ref.io.read_predictions(tmp_path / "new").annolist
    np.testing.assert_array_equal(np.dstack([written.points, written.scores]), poses)


def test_a_submission_becomes_rows(convert, score, tmp_path, gt):
    losses = convert(files.mat(tmp_path / "source", pred=files.submission()), "npy")
    assert losses[0] == "lost: the image names of 5 poses"
    assert_worked_example(*score(gt, "new"))


def test_coco_results_are_strict_json(convert, tmp_path, pred):
    assert convert(pred, "coco") == ["made up: the scores of 5 poses. Each is 1."]
    records = json.loads((tmp_path / "new").read_text(), parse_constant=pytest.fail)
    assert records[3]["keypoints"][3:9] == [*PRED[3, 1], 1, None, None, 1]


@pytest.mark.parametrize("layout", ["npz", "mat", "h5", "json"])
def test_groups_of_poses(convert, score, layout):
    convert(SAMPLE / "pruned.json", layout)
    old, new = score(SAMPLE / "release.mat", SAMPLE / "pruned.json", "new", *MULTI)
    assert new["precision"] == old["precision"]


def test_groups_of_people(convert, score):
    options = *MULTI, "--split", "test"
    assert "lost: the groups, so that it serves only the single-person task" in convert(
        SAMPLE / "release.mat", "gt-h5", *options
    )
    convert(SAMPLE / "release.mat", "gt-annolist", *options)
    (old,), (new,) = (
        score(SAMPLE / "release.mat", SAMPLE / "poses.json", *MULTI),
        score("new", SAMPLE / "poses.json", *MULTI[:2]),
    )
    assert (new["total"], new["signature"]) == (old["total"], old["signature"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["pred.npy", "pred.npy", "--to", "csv"], "also an input"),
        (["pred.npy", "link", "--to", "csv"], "also an input"),
        (["gt.mat", "pred.npy", "--to", "gt-mat", "--subset", "pred.npy"], "also an input"),
        (["pred.npy", "new", "--to", "gt-mat"], "holds predictions, and gt-mat is a layout of labels"),
        (["gt.mat", "new", "--to", "mat"], "holds ground truth, and mat is a layout of predictions"),
        (["gt.mat", "new", "--to", "gt-mat", "--origin", 0], "--origin is for predictions"),
        (["pred.npy", "new", "--to", "mat", "--split", "test"], "are for labels"),
        ([SAMPLE / "poses.json", "new", "--to", "csv"], "groups, which csv cannot hold"),
    ],
)
def test_refusals_write_nothing(refusal, tmp_path, gt, pred, arguments, cause):
    (tmp_path / "link").symlink_to(pred)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in refusal("convert", *arguments)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.data
def test_the_exact_validation_set_as_gt_mat(convert, score, data):
    convert(data / "val/detections.mat", "gt-mat")
    (result,) = score("new", data / "val/predictions/newell.h5")
    assert (round(result["total"], 4), result["codes"]) == (88.4283, [])
    ours, published = loadmat("new", appendmat=False), loadmat(data / "val/gt_valid.mat")
    np.testing.assert_array_equal(ours["jnt_missing"], published["jnt_missing"])
    np.testing.assert_allclose(ours["headboxes_src"], published["headboxes_src"], atol=1e-3)

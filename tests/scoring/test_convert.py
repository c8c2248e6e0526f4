"""`mpii convert` keeps the worked example's numbers, and says what else it loses."""

import csv
import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.io import loadmat

import mpii_ref
from conformance.scoring.convert import LABEL_LAYOUTS, PREDICTION_LAYOUTS
from tests.scoring import files
from tests.scoring.files import GT, PRED, SAMPLE
from tests.scoring.test_formats import assert_worked_example

MULTI = "--task", "multi", "--groups", SAMPLE / "groups.mat"


@pytest.fixture
def convert(run):
    """What a conversion to the file `new` says, after what it wrote and kept."""

    def convert(source, layout, *options):
        outcome = run("convert", source, "new", "--to", layout, *options)
        assert outcome.status == 0, outcome.err
        return outcome.out.splitlines()[2:]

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
    names = "rank rkne rhip lhip lkne lank pelv thor neck head rwri relb rsho lsho lelb lwri".split()  # noqa: SIM905
    assert [np.where(written["dataset_joints"] == name)[1][0] for name in names] == list(range(16))
    assert losses == [
        "lost: the marks of occluded joints of 2 people",
        "lost: the image names of 5 people",
        "lost: the positions of 5 people",
        "lost: the activities of 4 people",
        "lost: the indices into RELEASE of 5 people",
    ]


def fields_of(layout):
    if layout in ("gt-mat", "gt-annolist"):
        return loadmat("new", appendmat=False)
    if layout == "gt-h5":
        with h5py.File("new") as file:
            return {name: values[()] for name, values in file.items()}
    with Path("new").open() as file:
        records = list(csv.DictReader(file)) if layout == "gt-csv" else json.load(file)
    return {name: [record[name] for record in records] for name in records[0]}


# What each layout's real readers load. docs/convert.md names them.
LOADED = {
    "gt-mat": "dataset_joints jnt_missing pos_gt_src pos_pred_src headboxes_src",
    "gt-json": "image center scale joints joints_vis",
    "gt-h5": "part center scale normalize torsoangle visible imgname index person",
    "gt-csv": "NAME",
    "gt-bearpaw": "isValidation img_paths objpos scale_provided joint_self",
    "gt-annolist": "annolist RELEASE_img_index RELEASE_person_index",
}


@pytest.mark.parametrize("layout", LABEL_LAYOUTS)
def test_release_gives_all_that_the_reader_loads(convert, gt, layout):
    remarks = convert(gt, layout, "--split", "test")
    assert fields_of(layout).keys() >= set(LOADED[layout].split())
    assert [line for line in remarks if line.startswith(("missing", "made up"))] == []


@pytest.mark.parametrize(
    ("layout", "lacking"),
    [
        ("gt-json", "image, center"),
        ("gt-h5", "visible, imgname, center, index, person"),
        ("gt-csv", "NAME"),
        ("gt-bearpaw", "img_paths, objpos"),
        ("gt-annolist", "RELEASE_img_index, RELEASE_person_index"),
    ],
)
def test_what_the_source_lacks_is_left_out_and_named(convert, tmp_path, layout, lacking):
    remarks = convert(files.TRUTH_WRITERS["tompson"](tmp_path / "source"), layout)
    assert any(line.startswith(f"missing: {lacking} of 5 people") for line in remarks)
    assert set(LOADED[layout].split()) - fields_of(layout).keys() == set(lacking.split(", "))


def test_an_annolist_marks_visibility_only_if_the_source_does(convert, tmp_path, gt):
    def points():
        return fields_of("gt-annolist")["annolist"][0, 0]["annorect"][0, 0]["annopoints"][0, 0]["point"][0]

    convert(files.hrnet(tmp_path / "source"), "gt-annolist")
    assert points().dtype.names == ("id", "x", "y")
    convert(gt, "gt-annolist", "--split", "test", "--force")
    assert [each.item() for each in points()["is_visible"]] == (1 - files.OCCLUDED[0]).tolist()


def test_the_table_has_the_joints_from_its_third_column(convert, gt):
    convert(gt, "gt-csv", "--split", "test")
    assert list(fields_of("gt-csv"))[:35] == ["", "NAME", *files.HEADINGS, "Scale"]


def test_a_persons_box_is_no_head_box(convert, tmp_path):
    head, *rows = files.label_rows()
    boxed = [[*head, "rx1", "ry1", "rx2", "ry2"], *([*row, 1, 2, 400, 900] for row in rows)]
    assert convert(files.table(tmp_path / "source", boxed), "gt-mat")[0].startswith("made up: the head boxes")
    assert mpii_ref.read_truth("new").head_size == pytest.approx([30] * 5)


def test_only_validation_people_are_marked_as_such(convert, tmp_path):
    convert(files.hrnet(tmp_path / "train"), "gt-bearpaw")
    assert set(fields_of("gt-bearpaw")["isValidation"]) == {0}
    source = files.bearpaw(tmp_path / "source", validation=(1, 0, 0, 1, 0))
    for options, marks in ((), [1, 1]), (("--split", "train"), [0, 0, 0]):
        convert(source, "gt-bearpaw", "--force", *options)
        assert fields_of("gt-bearpaw")["isValidation"] == marks


def test_gt_h5_has_the_crop_and_the_indices(convert, tmp_path, gt):
    convert(gt, "gt-h5", "--subset", files.hdf5(tmp_path / "index", index=[3, 1], person=[0, 0]))
    with h5py.File("new") as file:
        assert (file["scale"][0], file["center"][0].tolist()) == (pytest.approx(1.5), pytest.approx([1, 19]))
        assert file["torsoangle"][0] == pytest.approx(135)  # From pelvis to thorax is (14, 14).
    np.testing.assert_array_equal(mpii_ref.read_truth(gt, subset="new").gt, GT[[3, 1]])


def test_what_is_made_up_or_changed_is_named(convert, tmp_path):
    assert convert(files.hrnet(tmp_path / "json"), "gt-mat")[0].startswith(
        "made up: the head boxes of 5 people"
    )
    people = files.people()
    people[2]["annorect"][0]["annopoints"]["point"][0] |= {"x": 0, "y": 0}
    source = files.mat(tmp_path / "source", annolist=people)
    assert "changed: the joints of 1 person" in convert(source, "gt-h5", "--force")
    assert [line for line in convert(source, "gt-annolist", "--force") if "RELEASE" not in line] == []


@pytest.mark.parametrize("layout", PREDICTION_LAYOUTS)
def test_predictions(convert, score, tmp_path, layout):
    poses = files.scored(PRED, 0.25)
    poses[1] = np.nan
    losses = convert(files.npy(tmp_path / "source", poses - [1, 1, 0]), layout, "--origin", 0)
    assert [line for line in losses if "pycocotools" not in line and "derived" not in line] == []
    written = mpii_ref.io.read_predictions(tmp_path / "new").annolist
    np.testing.assert_array_equal(np.dstack([written.points, written.scores]), poses)


@pytest.mark.parametrize("layout", PREDICTION_LAYOUTS)
@pytest.mark.parametrize("key", ["image_id", "image", "index"])
def test_rows_keep_their_keys_or_are_not_written(convert, refusal, score, tmp_path, gt, key, layout):
    order = [3, 1, 4, 0, 2]
    keys = {key: np.array(files.NAMES)[order] if key == "image" else order}
    source = files.npz(tmp_path / "source", preds=PRED[order], **keys)
    if layout not in ("npy", "json"):
        convert(source, layout)
        assert_worked_example(*score(gt, "new", "--split", "test"))
    elif key == "image":
        assert convert(source, layout) == ["lost: the image names of 5 poses"]
    else:
        assert "cannot say whose each is" in refusal("convert", source, "new", "--to", layout)


def test_coco_results_keep_their_ids_and_scores(convert, tmp_path):
    keypoints = files.scored(GT[:2], 0.5).reshape(2, -1).tolist()
    records = [
        {"image_id": 5808361, "category_id": 1, "score": 0.75, "keypoints": each} for each in keypoints
    ]
    assert convert(files.as_json(tmp_path / "source", records), "coco") == []
    assert (tmp_path / "new").read_text() == json.dumps(records)


def test_a_submission_becomes_rows(convert, score, tmp_path, gt):
    losses = convert(files.mat(tmp_path / "source", pred=files.submission()), "npy")
    assert losses[0] == "lost: the image names of 5 poses"
    assert_worked_example(*score(gt, "new"))


def test_coco_results_are_strict_json(convert, tmp_path, pred):
    made_up, missing = convert(pred, "coco")
    assert made_up.startswith("made up: the scores of 5 poses")
    assert missing == "missing: image_id, score of 5 poses, for pycocotools"
    records = json.loads((tmp_path / "new").read_text(), parse_constant=pytest.fail)
    assert records[3]["keypoints"][3:9] == [*PRED[3, 1], 1, None, None, 1]
    assert records[0].keys() == {"category_id", "keypoints"}


@pytest.mark.parametrize("layout", ["npz", "mat", "h5", "json"])
def test_groups_of_poses(convert, score, layout):
    convert(SAMPLE / "pruned.json", layout)
    old, new = score(SAMPLE / "release.mat", SAMPLE / "pruned.json", "new", *MULTI)
    assert new["precision"] == old["precision"]


@pytest.mark.parametrize("layout", ["npz", "mat", "h5"])
def test_poses_for_each_image_keep_their_images(convert, tmp_path, layout):
    poses = files.scored(GT[:3], 0.5).tolist()
    convert(files.as_json(tmp_path / "source", {"b.jpg": poses[:2], "a.jpg": poses[2:]}), layout)
    assert mpii_ref.io.read_predictions(tmp_path / "new").keys["image"].tolist() == [
        "b.jpg",
        "b.jpg",
        "a.jpg",
    ]


def test_groups_of_people(convert, score):
    options = *MULTI, "--split", "test"
    assert "lost: the groups, so that it serves only the single-person task" in convert(
        SAMPLE / "release.mat", "gt-h5", *options
    )
    convert(SAMPLE / "release.mat", "gt-annolist", "--force", *options)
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


@pytest.mark.data
def test_the_exact_validation_set_as_gt_h5_is_valid_h5(convert, data):
    convert(data / "val/detections.mat", "gt-h5")
    ours = fields_of("gt-h5")
    with h5py.File(data / "val/valid.h5") as published:
        assert published.keys() - ours.keys() == {"imgname"}
        for name, values in ours.items():
            np.testing.assert_allclose(
                np.trunc(values) if name == "part" else values, published[name], err_msg=name
            )


@pytest.mark.data
def test_validation_people_are_marked_by_their_labels(convert, data):
    convert(data / "val/valid.json", "gt-bearpaw")
    assert fields_of("gt-bearpaw")["isValidation"] == [1] * 2958

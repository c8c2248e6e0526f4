"""Predictions and labels in the forms that other people's code writes."""

import json
import pickle
import re
import struct
import subprocess
import sys

import numpy as np
import pytest
from scipy.io import loadmat, savemat

import mpii_ref
from mpii_ref.joints import SCORED
from tests.scoring import files, mat_writer
from tests.scoring.files import GT, NAMES, PRED, SAMPLE, TOTAL
from tests.scoring.test_formats import assert_worked_example

SCORES = np.linspace(0.1, 0.9, 80).reshape(5, 16)
POSES = np.dstack([PRED, SCORES])


def workspace(path):
    """MATLAB saves a string, a table or a date as an opaque object, whose data follow in a nameless array."""
    files.mat(path, compress=True, preds=PRED, z=np.array([[1j]]), options={"z": np.array([[1j]])}, note="a")
    with path.open("ab") as stream:
        for name, kind in [("names", "string"), ("results", "table"), ("today", "datetime")]:
            body = struct.pack("<4I", 6, 8, 17, 0)
            body += b"".join(mat_writer.element(1, text.encode()) for text in (name, "MCOS", kind))
            body += mat_writer.matrix(13, (6, 1), mat_writer.element(6, bytes(24)))
            stream.write(mat_writer.compressed(struct.pack("<II", 14, len(body)) + body))
        stream.write(mat_writer.matrix(9, (1, 8), mat_writer.element(2, bytes(8))))
    return path


WITH_SCORES = {
    "instance axis": lambda path: files.npy(path, POSES[:, None]),
    "instance axis in HDF5": lambda path: files.hdf5(
        path, keypoints=PRED[:, None], keypoint_scores=SCORES[:, None]
    ),
    "instance axis in JSON": lambda path: files.as_json(path, POSES[:, None]),
    "flat rows": lambda path: files.npy(path, POSES.reshape(5, 48)),
    "maxvals": lambda path: files.npz(path, all_preds=PRED, maxvals=SCORES[..., None], boxes=np.ones((5, 6))),
    "unnamed": lambda path: files.npz(path, arr_0=PRED, arr_1=SCORES),
    "people last": lambda path: files.mat(path, coords=PRED.T, confidence=SCORES.T, visible=np.ones((5, 16))),
    "beside labels": lambda path: files.npz(path, gt=GT, pred=POSES),
    "JSON object": lambda path: files.as_json(
        path, {"keypoints": PRED.tolist(), "scores": SCORES.tolist(), "by": "me"}
    ),
    "COCO": lambda path: files.as_json(
        path, [{"image_id": 7, "keypoints": pose.ravel().tolist(), "score": 1} for pose in POSES]
    ),
    "COCO with images": lambda path: files.as_json(
        path, {"images": [{"id": 7}], "annotations": [{"keypoints": pose.ravel().tolist()} for pose in POSES]}
    ),
    "mmpose's samples": lambda path: files.as_json(
        path, [{"pred_instances": {"keypoints": [pose.tolist()]}} for pose in POSES]
    ),
    "records of joints": lambda path: files.as_json(path, [{"joints": pose.tolist()} for pose in POSES]),
    "records with a centre": lambda path: files.as_json(
        path, [{"pred": pose.tolist(), "center": [1, 2], "scale": 3} for pose in POSES]
    ),
    "two more axes": lambda path: files.npy(path, POSES[:, None, None]),
    "flat rows with an instance axis": lambda path: files.npy(path, POSES.reshape(5, 1, 48)),
    "joints last": lambda path: files.npy(path, POSES.transpose(0, 2, 1)),
    "scores last": lambda path: files.npy(path, np.hstack([PRED.reshape(5, 32), SCORES])),
    "beside other arrays": lambda path: files.npz(
        path, joints=POSES, joints_vis=np.ones((5, 16)), gt_joints=GT, z=1j * PRED
    ),
    "mmpose": lambda path: files.as_json(
        path,
        {
            "instances": [
                {
                    "keypoints": [PRED[at].tolist()],
                    "keypoint_scores": [SCORES[at].tolist()],
                    "img_path": f"a/{at}.jpg",
                }
                for at in range(5)
            ]
        },
    ),
}
WITHOUT_SCORES = {
    "workspace": workspace,
    "instance axis in JSON": lambda path: files.as_json(path, PRED[:, None]),
}


@pytest.mark.parametrize("kind", WITH_SCORES)
def test_predictions_with_scores(score, tmp_path, gt, kind):
    path = WITH_SCORES[kind](tmp_path / "pred")
    assert_worked_example(*score(gt, path))
    np.testing.assert_array_equal(mpii_ref.io.read_predictions(path).annolist.scores, SCORES)


@pytest.mark.parametrize("kind", WITHOUT_SCORES)
def test_predictions_without_scores(score, tmp_path, gt, kind):
    assert_worked_example(*score(gt, WITHOUT_SCORES[kind](tmp_path / "pred")))


@pytest.mark.parametrize("rows", [PRED[:, SCORED], POSES[:, SCORED].T, PRED[:, None, SCORED]])
def test_fourteen_joints_get_a_notice(score, tmp_path, gt, rows):
    (result,) = score(gt, files.npy(tmp_path / "pred", rows))
    assert (result["total"], result["codes"]) == (pytest.approx(TOTAL), ["fourteen-joints"])


def test_the_line_that_converts_mmpose_s_dump(refusal, score, tmp_path, gt):
    dump = [{"pred_instances": {"keypoints": pose[None].astype(np.float32)}} for pose in PRED]
    (tmp_path / "results.pkl").write_bytes(pickle.dumps(dump))
    (program,) = re.findall(r'python -c "(.*)"$', refusal("score", gt, "results.pkl"))
    subprocess.run([sys.executable, "-c", program], check=True)
    assert_worked_example(*score(gt, "preds.npy"))


@pytest.mark.parametrize("kind", files.TRUTH_WRITERS)
def test_read_truth(tmp_path, kind):
    options = {"split": "test"} if kind == "release" else {}
    truth = mpii_ref.read_truth(str(files.TRUTH_WRITERS[kind](tmp_path / "truth")), **options)
    np.testing.assert_array_equal(truth.gt, GT)
    assert truth.head_size.tolist() == [30] * 5
    np.testing.assert_array_equal(
        truth.head_box, np.nan * files.BOXES if kind in ("newell", "hrnet", "bearpaw") else files.BOXES
    )
    np.testing.assert_array_equal(
        truth.occluded, files.OCCLUDED & (kind in ("release", "annolist", "newell", "bearpaw"))
    )
    assert truth.image_names.tolist() == (NAMES if kind in ("release", "annolist", "bearpaw") else [""] * 5)
    assert all(array.flags.writeable for array in vars(truth).values())


def test_read_truth_of_groups():
    options = {"groups": SAMPLE / "groups.mat"}
    truth = mpii_ref.read_truth(SAMPLE / "release.mat", split="test", **options)
    groups = mpii_ref.read_groups(SAMPLE / "release.mat", SAMPLE / "poses.json", **options)
    np.testing.assert_array_equal(truth.gt, groups.gt)
    np.testing.assert_array_equal(np.bincount(truth.group), groups.people_per_group)


def test_rotations_are_text_in_the_annotations(tmp_path):
    people = files.people()
    people[1]["annorect"][0] |= {f"torso_r{r}{c}": f"{r}.{c}e0" for r in "123" for c in "123"}
    truth = mpii_ref.read_truth(files.mat(tmp_path / "truth", annolist=people))
    assert truth.torso_rotation[1].tolist() == [[1.1, 1.2, 1.3], [2.1, 2.2, 2.3], [3.1, 3.2, 3.3]]
    assert np.isnan([truth.torso_rotation[0], truth.head_rotation[1]]).all()


def test_validation_people_among_training_people(score, refusal, tmp_path):
    truth = files.bearpaw(tmp_path / "truth", validation=[0, 0, 1, 1, 1])
    paths = [files.npy(tmp_path / f"pred{len(rows)}", rows) for rows in (PRED[2:], PRED[:2], PRED)]
    assert [each["total"] for each in score(truth, *paths)] == pytest.approx([3900 / 41, 2700 / 28, TOTAL])
    np.testing.assert_array_equal(mpii_ref.read_truth(truth).gt, GT[2:])
    np.testing.assert_array_equal(mpii_ref.read_truth(truth, split="train").gt, GT[:2])
    assert "has 2 people" in refusal("score", truth, paths[0], "--split", "train")
    assert "training and validation people" in refusal("score", truth, paths[0], "--split", "test")


@pytest.mark.parametrize(("error", "codes"), [(0, ["rounded-ground-truth"]), (1e-6, [])])
def test_rounded_scales(score, tmp_path, pred, error, codes):
    scales = (np.array([1.201, 1.202, 1.203, 1.204, 1.205]) + error).tolist()
    for truth in (
        files.bearpaw(tmp_path / "json", scales=scales),
        files.table(tmp_path / "csv", files.label_rows(scales)),
    ):
        assert score(truth, pred)[0]["codes"] == codes


def test_joints_that_are_another_person_s(tmp_path):
    records = json.loads(files.bearpaw(tmp_path / "truth").read_text())
    for ankle in 0, 5:
        records[4]["joint_self"][ankle] = records[1]["joint_self"][ankle]
    with pytest.warns(mpii_ref.InputWarning, match="1 person has exactly the ankles"):
        mpii_ref.read_truth(files.as_json(tmp_path / "truth", records))


def test_coordinates_that_a_spreadsheet_has_rounded(tmp_path):
    header, *rows = files.label_rows()
    with pytest.warns(mpii_ref.InputWarning, match="coordinates are rounded to 1,"):
        mpii_ref.read_truth(files.table(tmp_path / "truth", [header, *rows * 5]))


def crowded_release(path):
    """All five people are in one training image. The last two have one position and one scale."""
    rects = [entry["annorect"][0] for entry in files.people()]
    for at, rect in enumerate(rects):
        rect |= {"objpos": {"x": min(at, 3), "y": 1}, "scale": 1.2}
    return files.release(path, annolist=files.entries([rects]), img_train=[1], single_person=([],))


def listed(at, image="images/0.jpg"):
    joints = {
        "joints": np.nan_to_num(GT[at], nan=-1).tolist(),
        "joints_vis": (1 - np.isnan(GT[at, :, 0])).tolist(),
    }
    return joints | {"image": image, "center": [min(at, 3), 1], "scale": 1.2}


def test_a_subset_by_image_and_place(refusal, tmp_path, pred):
    release = crowded_release(tmp_path / "release")
    subset = files.as_json(tmp_path / "valid.json", [listed(4), listed(0), listed(3)])
    np.testing.assert_array_equal(mpii_ref.read_truth(release, subset=subset).gt, GT[[4, 0, 3]])
    files.as_json(subset, [{"image": "0.jpg", "center": [2, 1], "scale": 1.2}])
    np.testing.assert_array_equal(mpii_ref.read_truth(release, subset=subset).gt, GT[[2]])
    files.as_json(subset, [listed(0), listed(1, "9.jpg")])
    assert "record 2 is a person of 9.jpg" in refusal("score", release, pred, "--subset", subset)


def saved_again(source, target):
    savemat(target, {name: value for name, value in loadmat(source).items() if not name.startswith("__")})
    return target


def small_x(**box):
    """As MATLAB stores them, x fits a byte and y does not. So does the head box, unless it is given."""
    people = files.people()
    for entry in people:
        entry["annorect"][0] |= {"x1": 10, "y1": 300, "x2": 40, "y2": 340} | box
        for point in entry["annorect"][0]["annopoints"]["point"]:
            point["x"] = 7
    gt = GT.copy()
    gt[..., 0] = 7 + 0 * gt[..., 0]
    return people, gt


@pytest.mark.parametrize("task", ["single", "multi"])
def test_labels_saved_again_by_scipy(score, tmp_path, task):
    people, gt = small_x()
    clean = mat_writer.write(tmp_path / "clean.mat", annolist=people)
    again = saved_again(clean, tmp_path / "again.mat")
    pred = files.npz(
        tmp_path / "pred", preds=np.dstack([gt + np.array([0, 14]), SCORES]), poses_per_group=[1] * 5
    )
    (result,) = score(again, pred, "--task", task)
    assert result["total"] == 100
    assert {"toolkit-would-fail", "mixed-classes"} == set(result["codes"])
    assert result["signature"] == score(clean, pred, "--task", task)[0]["signature"]
    with pytest.warns(mpii_ref.InputWarning, match="SciPy"):
        np.testing.assert_array_equal(mpii_ref.read_truth(again).gt, gt)


@pytest.mark.parametrize("options", [{"struct_as_record": False}, {"simplify_cells": True}])
@pytest.mark.parametrize("kind", ["annolist", "release"])
def test_labels_saved_again_as_cells(score, tmp_path, pred, kind, options):
    loaded = loadmat(files.TRUTH_WRITERS[kind](tmp_path / "clean.mat"), **options)
    savemat(tmp_path / "again.mat", {name: loaded[name] for name in loaded if not name.startswith("__")})
    (result,) = score("again.mat", pred)
    assert result["total"] == pytest.approx(TOTAL)
    assert "cells of structs" in result["warnings"][0]["message"]


def test_a_submission_saved_as_a_list_of_dicts(run, score, tmp_path, gt):
    savemat(tmp_path / "pred.mat", {"pred": files.submission()})
    (result,) = score(gt, "pred.mat")
    assert (result["total"], result["codes"]) == (pytest.approx(TOTAL), ["toolkit-would-fail"])
    assert "pred has cells of structs" in run("submit", gt, "pred.mat", "--check").err


def test_where_the_toolkit_answers_it_saturates(score, tmp_path):
    people, gt = small_x(x1=10.5, y1=300.5, x2=40.5, y2=340.5)
    again = saved_again(mat_writer.write(tmp_path / "clean.mat", annolist=people), tmp_path / "again.mat")
    (result,) = score(again, files.npy(tmp_path / "pred", gt + 1))
    # Only the one joint whose y is 0 fits a byte (S9).
    assert result["total"] == pytest.approx(100 / 69)
    assert "scores the changed points (S9)" in result["warnings"][0]["message"]


@pytest.mark.data
@pytest.mark.slow
@pytest.mark.parametrize(
    ("gt", "pred", "task", "total"),
    [
        ("val/detections.mat", "val/predictions/newell.h5", "single", 88.4283),
        ("multi/mpi_val_groundtruth.mat", "multi/pred_keypoints_mpii_multi.mat", "multi", 79.3135),
    ],
)
def test_real_labels_saved_again(score, data, tmp_path, gt, pred, task, total):
    (result,) = score(saved_again(data / gt, tmp_path / "again.mat"), data / pred, "--task", task)
    assert round(result["total"], 4) == total


def test_a_label_file_beside_release_keeps_its_warning_and_the_activities_of_release(score, tmp_path, pred):
    record = {"img_train": np.zeros((1, 5)), "single_person": ([1],) * 5}
    release = files.mat(
        tmp_path / "release", RELEASE=record | {"act": [{"cat_name": each} for each in "aabbb"]}
    )
    savemat(tmp_path / "labels.mat", {"annolist": files.people()})
    (result,) = score(release, pred, "--labels", "labels.mat", "--by", "activity")
    assert (result["total"], result["codes"]) == (pytest.approx(TOTAL), ["toolkit-would-fail"])
    assert [(each["name"], each["count"]) for each in result["subsets"]] == [("a", 2), ("b", 3)]

"""The label files of a checkout: which are an accusation, and what that does to a check."""

from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.io import loadmat, savemat

import conformance
from conformance.label_files import audit_label_files
from conformance.reports import endings
from tests.check.checkout import MENDED, write_checkout


def strangers(count):
    joints = np.random.default_rng(0).uniform(50, 150, (16, 2, count))
    boxes = np.stack([joints[9] - 20, joints[9] + 20])
    return {"pos_gt_src": joints, "jnt_missing": np.zeros((16, count)), "headboxes_src": boxes}


def statuses(folder):
    return {each.file: each.status for each in audit_label_files(folder)}


def test_an_altered_file_behind_a_link_fails_the_check_and_the_gate_in_every_format(tmp_path):
    folder, disk = write_checkout(tmp_path / "net", MENDED), tmp_path / "disk"
    disk.mkdir()
    (disk / "back").symlink_to(folder)
    (folder / "data/mpii").symlink_to(disk)
    options = {"case": "single/head/sc-bias", "baseline": tmp_path / "b.json", "update": True}
    assert conformance.check(folder, **options).accepted

    savemat(disk / "gt_valid.mat", strangers(2958))
    files = {form: tmp_path / form for form in ("html", "markdown", "junit")}
    report = conformance.check(folder, **options, **files)
    assert (report.accepted, report.conforms, report.gate.passed) == (False, False, False)
    assert [test for test, (end, _) in endings(report).items() if end != "pass"] == [
        "labels/data/mpii/gt_valid.mat"
    ]
    assert ElementTree.parse(files["junit"]).find("testsuite").get("failures") == "1"
    for text in (repr(report), report._repr_html_(), *(file.read_text() for file in files.values())):
        assert "data/mpii/gt_valid.mat is altered" in text.replace("\\", "")
        assert "mpii verify -- COMMAND" in text


def test_other_data_sets_and_unreadable_files_are_no_accusation(tmp_path):
    for name in ("gt_valid.mat", "gt_train.mat", "my_labels.mat"):
        savemat(tmp_path / name, strangers(500))
    (tmp_path / "valid.h5").write_text("version https://git-lfs.github.com/spec/v1")
    (tmp_path / "valid.json").symlink_to(tmp_path / "absent")
    assert statuses(tmp_path) == {"gt_valid.mat": "other", "valid.h5": "other"}


@pytest.mark.data
def test_the_public_copies_are_only_noted(data):
    assert statuses(data) == {
        "multi/mpi_val_groundtruth.mat": "exact",
        "val/detections.mat": "exact",
        "val/valid.json": "exact",
        "val/gt_valid.mat": "copy",
        "val/valid.h5": "copy",
    }


def larger_heads(labels):
    labels["headboxes_src"][1] += 0.05 * (labels["headboxes_src"][1] - labels["headboxes_src"][0])


def one_ankle_left_out(labels):
    labels["jnt_missing"][0, 0] = 1


def one_pixel_less(labels):
    labels["pos_gt_src"] -= 1


def reversed_order(labels):
    labels.update({name: each[..., ::-1] for name, each in labels.items()})


def first(count):
    return lambda labels: labels.update({name: each[..., :count] for name, each in labels.items()})


@pytest.mark.data
@pytest.mark.parametrize(
    ("name", "change", "status"),
    [
        ("gt_valid.mat", larger_heads, "altered"),
        ("my_labels.mat", larger_heads, "altered"),
        ("gt_valid.mat", one_ankle_left_out, "altered"),
        ("gt_valid.mat", one_pixel_less, "altered"),
        ("labels_sorted.mat", reversed_order, None),
        ("gt_valid.mat", first(2048), "altered"),
        ("gt_valid.mat", first(5), "other"),
        ("valid_sample.mat", first(500), None),
    ],
)
def test_changes_to_the_validation_labels(data, tmp_path, name, change, status):
    labels = loadmat(data / "val/gt_valid.mat", variable_names=["pos_gt_src", "jnt_missing", "headboxes_src"])
    change(labels := {key: value.astype(float) for key, value in labels.items() if key[0] != "_"})
    savemat(tmp_path / name, labels)
    assert statuses(tmp_path).get(name) == status

"""Every format gives the worked example's numbers. No file has an extension that could give it away."""

import json

import h5py
import numpy as np
import pytest

import mpii_ref
from tests.scoring import files
from tests.scoring.files import COLUMNS, PRED, TOTAL

LAYOUTS = {
    "Nx16x2": PRED,
    "2x16xN": PRED.T,
    "16x2xN": PRED.transpose(1, 2, 0),
    "Nx16x3": files.scored(PRED),
    "3x16xN": files.scored(PRED).T,
    "float32": PRED.astype(np.float32),
}


def assert_worked_example(result):
    assert result["total"] == pytest.approx(TOTAL, abs=1e-12)
    assert result["columns"] == pytest.approx(COLUMNS, abs=1e-12)
    assert result["codes"] == []


@pytest.mark.parametrize("form", ["flat", "submission"])
@pytest.mark.parametrize("truth", files.TRUTH_WRITERS)
def test_ground_truth(score, tmp_path, pred, truth, form):
    if form == "submission":
        pred = files.mat(tmp_path / "submission", pred=files.submission())
    assert_worked_example(*score(files.TRUTH_WRITERS[truth](tmp_path / "truth"), pred))


@pytest.mark.parametrize("container", files.ARRAY_WRITERS)
def test_flat_predictions_in_every_layout(score, tmp_path, gt, container):
    paths = [files.ARRAY_WRITERS[container](tmp_path / name, array) for name, array in LAYOUTS.items()]
    results = score(gt, *paths)
    assert [result["name"] for result in results] == list(LAYOUTS)
    for result in results:
        assert_worked_example(result)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it(score, tmp_path, gt, encoding):
    (tmp_path / "pred").write_text(json.dumps(PRED.tolist(), indent=1), encoding=encoding, newline="\r\n")
    assert_worked_example(*score(gt, tmp_path / "pred"))


def test_heatmaps_beside_the_predictions_are_not_read(score, tmp_path, gt):
    with h5py.File(files.hdf5(tmp_path / "pred", preds=PRED), "a") as file:
        file.create_dataset("heatmaps", (3000, 16, 64, 64), dtype="f4", chunks=True)
    assert_worked_example(*score(gt, tmp_path / "pred"))


def test_origin_0_adds_a_pixel_and_is_never_guessed(score, tmp_path, gt):
    zero_based = files.npy(tmp_path / "pred", PRED - 1)
    assert_worked_example(*score(gt, zero_based, "--origin", 0))
    as_it_is = mpii_ref.read_people(gt, zero_based)
    np.testing.assert_array_equal(as_it_is.pred, PRED - 1)


def test_labels_replace_the_annolist_of_release(score, tmp_path, pred):
    unlabelled = files.entries([{"objpos": {"x": 1, "y": 1}}] for _ in range(5))
    release = files.release(tmp_path / "release", annolist=unlabelled)
    assert_worked_example(
        *score(release, pred, "--labels", files.mat(tmp_path / "labels", annolist=files.people()))
    )


@pytest.mark.parametrize("index_file", ["h5", "mat"])
def test_subset_picks_and_orders(tmp_path, gt, index_file):
    order = np.array([3.0, 0, 4])
    if index_file == "h5":
        subset = files.hdf5(tmp_path / "subset", index=order, person=np.zeros(3))
    else:
        subset = files.mat(
            tmp_path / "subset", RELEASE_img_index=order[None] + 1, RELEASE_person_index=np.ones((1, 3))
        )
    people = mpii_ref.read_people(gt, files.npy(tmp_path / "three", PRED[[3, 0, 4]]), subset=subset)
    np.testing.assert_array_equal(people.gt, files.GT[[3, 0, 4]])
    assert mpii_ref.pckh(people.gt, people.pred, people.head_size).total == pytest.approx(100 * 39 / 41)


def test_the_split_is_the_one_that_fits(score, refusal, tmp_path):
    release = files.release(tmp_path / "release", img_train=np.array([[1.0, 1, 0, 0, 0]]))
    train, test = files.npy(tmp_path / "train", PRED[:2]), files.npy(tmp_path / "test", PRED[2:])
    assert [each["total"] for each in score(release, train, test)] == pytest.approx([2700 / 28, 3900 / 41])
    assert "3 people in the test split" in refusal("score", release, train, "--split", "test")
    even = files.release(tmp_path / "even", img_train=np.array([[1.0, 1, 0, 0, 2]]))
    assert "--split" in refusal("score", even, train)
    assert score(even, train, "--split", "train")[0]["total"] == pytest.approx(2700 / 28)


@pytest.mark.parametrize("form", ["json", "npz", "mat", "submission"])
def test_groups(tmp_path, form):
    """Four people are found, behind one stray pose, so each joint's precision is 4/5 and its recall full."""
    people = [entry["annorect"][0] for entry in files.people()]
    truth = files.mat(tmp_path / "truth", annolist=files.entries([people[:1], people[1:4]]))
    poses = np.vstack([files.scored(files.GT[:4] + 1, 0.5), files.scored(files.GT[:1] + 999, 0.9)])
    path = {
        "json": lambda path: files.as_json(path, [poses[:1].tolist(), poses[1:].tolist()]),
        "npz": lambda path: files.npz(path, preds=poses, poses_per_group=[1, 4]),
        "mat": lambda path: files.mat(path, preds=poses, poses_per_group=[1, 4]),
        "submission": lambda path: files.mat(
            path, pred=files.entries([list(map(files.rect, poses[:1])), list(map(files.rect, poses[1:]))])
        ),
    }[form](tmp_path / "pred")
    assert mpii_ref.average_precision(mpii_ref.read_groups(truth, path)).total == pytest.approx(80)


@pytest.mark.parametrize(("truth", "has_box"), [("release", True), ("newell", False)])
def test_what_a_reader_returns(tmp_path, pred, truth, has_box):
    people = mpii_ref.read_people(str(files.TRUTH_WRITERS[truth](tmp_path / "truth")), str(pred))
    np.testing.assert_array_equal(people.gt, files.GT)
    np.testing.assert_array_equal(people.occluded, files.OCCLUDED)
    np.testing.assert_array_equal(people.head_box, files.BOXES if has_box else np.full((5, 4), np.nan))
    assert people.head_size.tolist() == [30] * 5


@pytest.mark.parametrize("number", [np.float32, np.int32])
def test_the_class_of_a_label_says_nothing_of_its_occlusion(tmp_path, pred, number):
    annolist = files.people()
    for entry in annolist:
        for point in entry["annorect"][0]["annopoints"]["point"]:
            point.update(x=number(point["x"]), y=number(point["y"]))
    people = mpii_ref.read_people(files.release(tmp_path / "truth", annolist=annolist), pred)
    np.testing.assert_array_equal(people.occluded, files.OCCLUDED)


def test_an_occluded_joint_is_measured_in_double_precision(tmp_path):
    pose = files.GT[0].copy()
    pose[10, 0] += 15 + 1e-6  # The occluded right wrist. Single precision would round it onto the threshold.
    truth = files.mat(tmp_path / "truth", annolist=files.people()[:1])
    path = files.mat(tmp_path / "pred", pred=files.entries([[files.rect(files.scored(pose[None])[0])]]))
    assert mpii_ref.average_precision(mpii_ref.read_groups(truth, path)).columns["wrist"] == 50


def test_readers_warn(tmp_path, gt):
    with pytest.warns(mpii_ref.InputWarning, match="identical-to-ground-truth"):
        mpii_ref.read_people(gt, files.npy(tmp_path / "copy", files.GT))


@pytest.mark.parametrize("name", ["with space", 'it\'s "quoted" $HOME', "姿勢 é", "[x]*%s"])
def test_odd_paths(score, run, tmp_path, name):
    (folder := tmp_path / name).mkdir()
    gt, pred = files.release(folder / name), files.hdf5(folder / f"{name}.h5", preds=PRED)
    assert run("submit", gt, pred, "--output", folder / f"{name}.out").status == 0
    for result in score(gt, pred, folder / f"{name}.out"):
        assert_worked_example(result)


def test_reading_without_fork(score, monkeypatch, gt, pred):
    monkeypatch.delattr("os.fork")
    assert_worked_example(*score(gt, pred))

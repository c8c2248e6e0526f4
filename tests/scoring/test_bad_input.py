"""Bad input exits 2 with one line that names the file, the cause and the remedy."""

import pickle
import zipfile

import h5py
import numpy as np
import pytest

from tests.scoring import files
from tests.scoring.files import PRED, SAMPLE


def cut(path):
    path.write_bytes(path.read_bytes()[:-40])


def changed_submission(path, **change):
    entries = files.submission()
    entries[1]["annorect"][0]["annopoints"]["point"][0].update(change)
    files.mat(path, pred=entries)


def workbook(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.xml", "")


BAD_PREDICTIONS = {
    "missing": (lambda path: None, "No such file"),
    "folder": (lambda path: path.mkdir(), "is a folder"),
    "empty": (lambda path: path.touch(), "is empty"),
    "csv": (lambda path: path.write_text("a,b\n1,2\n"), "not a MAT, HDF5 or NumPy file"),
    "image": (lambda path: path.write_bytes(b"\xff\xd8\xff\xe0JFIF"), "not a MAT, HDF5 or NumPy file"),
    "lfs": (lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"),
    "octave-text": (lambda path: path.write_text("# Created by Octave 7.3.0\n"), "-v7"),
    "nested-v7.3": (lambda path: files.mat73(path, pred=None), "save('FILE.mat', 'pred', '-v7')"),
    "cut-mat": (lambda path: cut(files.mat(path, preds=PRED)), "cut off"),
    "cut-npy": (lambda path: cut(files.npy(path, PRED)), "cut off"),
    "cut-npz": (lambda path: cut(files.npz(path, preds=PRED)), "damaged"),
    "cut-hdf5": (lambda path: cut(files.hdf5(path, preds=PRED)), "damaged"),
    "cut-json": (lambda path: cut(files.as_json(path, PRED)), "whole and valid JSON"),
    "coco": (lambda path: files.npy(path, np.ones((5, 17, 3))), "17 joints are COCO's"),
    "15-joints": (lambda path: files.npy(path, PRED[:, :15]), "(5, 15, 2)"),
    "heatmaps": (lambda path: files.hdf5(path, maps=np.ones((5, 16, 8, 8))), "(5, 16, 8, 8)"),
    "one-pose": (lambda path: files.npy(path, PRED[0]), "(16, 2)"),
    "one-row": (lambda path: files.npy(path, PRED[:1]), "this ground truth has 5 people"),
    "no-rows": (lambda path: files.npy(path, PRED[:0]), "an empty list"),
    "batches": (lambda path: files.as_json(path, [PRED.tolist()]), "single people as N x 16 x 2"),
    "coco-results": (lambda path: files.as_json(path, [{"keypoints": [1] * 51}]), "17 joints are COCO's"),
    "boxes": (
        lambda path: files.as_json(path, [{"id": 1, "bbox": []}] * 2),
        "it holds id (2,), bbox",
    ),
    "no-keypoints": (
        lambda path: files.as_json(path, [{"keypoints": [1] * 48}, {}]),
        "missing in record 2",
    ),
    "workbook": (workbook, "Save the sheet as CSV"),
    "deep-json": (lambda path: path.write_text("[" * 10**5), "whole and valid JSON"),
    "groups-file": (lambda path: files.mat(path, groups=(([1, 2],),)), "it holds the cell groups"),
    "extra-row": (lambda path: files.npy(path, PRED[[0, 1, 2, 3, 4, 4]]), "it has 6 rows"),
    "complex": (lambda path: files.npy(path, PRED + 1j), "real numbers"),
    "complex-mat": (lambda path: files.mat(path, preds=PRED + 1j), "complex"),
    "ragged": (lambda path: files.as_json(path, [PRED[0].tolist(), PRED[1, :15].tolist()]), "equally long"),
    "two-arrays": (lambda path: files.npz(path, a=PRED, b=PRED), "a (5, 16, 2), b (5, 16, 2)"),
    "ground-truth": (files.newell, "holds ground truth"),
    "groups": (lambda path: files.as_json(path, [files.scored(PRED).tolist()]), "--task multi"),
    "few-entries": (lambda path: files.mat(path, pred=files.submission()[:4]), "it has 4 entries"),
    "no-coordinates": (lambda path: changed_submission(path, x=None, y=None), "entry 2"),
    "vector-coordinate": (
        lambda path: changed_submission(path, x=[1, 2]),
        "pred(2).annorect(1).annopoints(1).point(1).x is not one number",
    ),
    "zip": (lambda path: zipfile.ZipFile(path, "w").close(), "Unpack it"),
}


@pytest.mark.parametrize("kind", BAD_PREDICTIONS)
def test_bad_predictions(refusal, tmp_path, gt, pred, kind):
    write, cause = BAD_PREDICTIONS[kind]
    write(tmp_path / "bad")
    line = refusal("score", gt, pred, "bad")
    assert line.startswith("error: bad: ")
    assert cause in line


@pytest.mark.parametrize("form", ["flat", "submission"])
def test_swapped_arguments(refusal, tmp_path, gt, pred, form):
    if form == "submission":
        pred = files.mat(tmp_path / "submission", pred=files.submission())
    assert (
        refusal("score", pred, gt)
        == f"error: {pred}: it holds predictions, not ground truth. Put the ground truth first."
    )


def test_a_known_row_count_is_named(refusal, tmp_path):
    truth = files.newell(tmp_path / "truth", np.ones((2958, 16, 2)), np.False_)
    line = refusal("score", truth, files.npy(tmp_path / "pred", np.ones((7247, 16, 2))))
    assert "7,247 rows are test-set predictions; this ground truth has 2,958 validation people" in line


class Trap:
    def __reduce__(self):
        return open, ("unpickled", "w")


@pytest.mark.parametrize("container", ["pickle", "npy", "npz", "torch"])
def test_nothing_is_unpickled(refusal, tmp_path, gt, container):
    path, objects = tmp_path / "trap", np.array([Trap()])
    if container == "torch":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("archive/data.pkl", pickle.dumps(Trap()))
    elif container == "pickle":
        path.write_bytes(pickle.dumps(Trap()))
    else:
        files.ARRAY_WRITERS[container](path, objects)
    assert "pickled" in refusal("score", gt, path)
    assert not (tmp_path / "unpickled").exists()


def test_hdf5_links_to_other_files_are_not_followed(refusal, tmp_path, gt):
    other = files.hdf5(tmp_path / "other", preds=PRED)
    link = files.hdf5(tmp_path / "link", preds=h5py.ExternalLink(str(other), "preds"))
    assert "no array of numbers named preds" in refusal("score", gt, link)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--threshold", "nan"], "finite"),
        (["--threshold", "-1"], "not negative"),
        (["--min-total", "nan"], "0 to 100"),
        (["--bootstrap"], "two prediction files"),
        (["--name", "a", "--name", "b"], "once for each"),
        (["--json", "--format", "csv"], "one of them"),
        (["--task", "multi"], "--groups"),
        (["--task", "multi", "--metric", "pcp"], "single-person"),
        (["--task", "multi", "--by", "visibility"], "single-person"),
        (["--task", "multi", "--groups", "pred.npy"], "pred.npy: it has no cell named groups"),
        (["--groups", SAMPLE / "groups.mat"], "--task multi"),
        (["--labels", "pred.npy"], "pred.npy: it has no annolist"),
        (["--labels", SAMPLE / "release.mat"], "144 entries, but RELEASE describes 5"),
        (["--subset", "pred.npy"], "pred.npy: it has no indices"),
        (["--plots", "pred.npy"], "pred.npy is a file, not a folder"),
    ],
)
def test_bad_options(refusal, gt, pred, options, cause):
    assert cause in refusal("score", gt, pred, *options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--by", "visibility"], "marks no joint as occluded"),
        (["--by", "activity"], "has no activities"),
        (["--split", "test"], "only to a RELEASE"),
        (["--subset", "pred.npy"], "not a RELEASE"),
        (["--task", "multi"], "cannot be scored as groups"),
    ],
)
def test_options_that_a_flat_file_cannot_serve(refusal, tmp_path, pred, options, cause):
    assert cause in refusal("score", files.hrnet(tmp_path / "truth"), pred, *options)


@pytest.mark.parametrize(
    "change", [{"index": [5]}, {"person": [1]}, {"index": [0.5]}, {"index": [-1]}, {"imgname": [b"1.jpg"]}]
)
def test_a_subset_of_another_release(refusal, tmp_path, gt, pred, change):
    files.hdf5(tmp_path / "index", **{"index": [0], "person": [0]} | change)
    assert refusal("score", gt, pred, "--subset", "index").startswith("error: index: ")


def test_a_negative_head_size_which_would_make_everything_correct(refusal, tmp_path, pred):
    files.hdf5(tmp_path / "truth", part=np.nan_to_num(files.GT), normalize=[30, 30, -1, 30, 30])
    assert refusal("score", "truth", pred).startswith("error: truth: its normalize is negative in row 3")

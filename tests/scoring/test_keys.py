"""Rows that say whose they are get their own people, or are refused."""

import json

import h5py
import numpy as np
import pytest
from scipy.io import savemat

import mpii_ref
from mpii_ref.io import pair_rows
from tests.scoring import files
from tests.scoring.files import HEADINGS, PRED

IMAGES = np.array(["000000700.jpg", "000000300.jpg", "000000300.jpg", "000000900.jpg", "000000100.jpg"])
IDS = np.array([700, 300, 300, 900, 100])
CENTRES = np.arange(10.0).reshape(5, 2) * 90
KEPT = np.array([4, 1, 3, 2, 0])  # The two people of one image keep their order.
SWAPPED = np.array([4, 2, 3, 1, 0])


@pytest.fixture
def truth(tmp_path):
    people = json.loads(files.hrnet(tmp_path / "truth").read_text())
    more = zip(people, IMAGES, CENTRES.tolist(), strict=True)
    return files.as_json(
        tmp_path / "truth", [each | {"image": name, "center": at} for each, name, at in more]
    )


def records(poses, keys):
    rows = zip(poses.tolist(), *(np.asarray(values).tolist() for values in keys.values()), strict=True)
    return [dict(zip(["keypoints", *keys], row, strict=True)) for row in rows]


def as_bytes(keys):
    return {name: values.astype("S") if values.dtype.kind == "U" else values for name, values in keys.items()}


def struct(path, poses, keys):
    cells = {
        name: values.astype(object) if values.dtype.kind == "U" else values for name, values in keys.items()
    }
    savemat(path, {"result": {"preds": poses, **cells}}, appendmat=False)
    return path


def long_table(path, poses, keys):
    rows = [
        [*key, joint, *pose[joint]]
        for joint in range(16)
        for pose, *key in zip(poses, *keys.values(), strict=True)
    ]
    return files.table(path, [[*keys, "joint", "x", "y"], *rows])


WRITERS = {
    "json": lambda path, poses, keys: files.as_json(path, records(poses, keys)),
    "npz": lambda path, poses, keys: files.npz(path, preds=poses, **keys),
    "hdf5": lambda path, poses, keys: files.hdf5(path, preds=poses, **as_bytes(keys)),
    "mat": lambda path, poses, keys: savemat(path, {"preds": poses, **keys}, appendmat=False) or path,
    "struct": struct,
    "csv": lambda path, poses, keys: files.table(
        path,
        [
            [*keys, *HEADINGS],
            *([*key, *pose.ravel()] for pose, *key in zip(poses, *keys.values(), strict=True)),
        ],
    ),
    "long csv": long_table,
}


def paired(truth, order, container="npz", poses=PRED, **keys):
    keys = {name: np.asarray(values)[order] for name, values in keys.items()}
    return mpii_ref.read_people(truth, WRITERS[container](truth.with_name("pred"), poses[order], keys)).pred


@pytest.mark.parametrize("container", WRITERS)
@pytest.mark.parametrize(
    ("order", "keys"),
    [
        (SWAPPED, {"index": range(5)}),
        (KEPT, {"image_id": IDS}),
        ([*KEPT, 0, 1], {"img_path": np.char.add("C:\\mpii\\", IMAGES)}),
    ],
    ids=["index", "id", "padded names"],
)
def test_every_container(truth, container, order, keys):
    np.testing.assert_array_equal(paired(truth, order, container, **keys), PRED)


@pytest.mark.parametrize(
    ("order", "keys"),
    [
        (SWAPPED, {"idx": range(1, 6)}),
        (SWAPPED, {"id": range(5), "imgname": IMAGES}),
        ([0, 2, 4, 1, 3, 0], {"sample_idx": range(5)}),
        (KEPT, {"filename": [name[:-4] for name in IMAGES]}),
        (KEPT, {"photo": np.char.replace(IMAGES, ".jpg", ".png")}),
        (KEPT, {"id": IDS}),
        (KEPT, {"image": IMAGES, "id": np.argsort(KEPT)}),  # It counts the rows as they are written.
        (KEPT, {"image": IMAGES, "id": [3, 0, 4, 1, 2]}),
        (SWAPPED, {"image_id": IDS, "person": [0, 0, 1, 0, 0]}),
        (SWAPPED, {"image_id": IDS, "center": CENTRES + np.array([-1, 17])}),
        (range(5), {"image_id": range(5)}),
        (range(5), {"image_id": [1, 2, 2, 3, 4]}),
        (range(5), {"id": [77, 12, 90, 31, 55]}),
        (range(5), {"index": [6, 17, 17, 29, 30], "person": [0, 0, 1, 0, 0]}),
    ],
)
def test_keys_that_tell(truth, order, keys):
    np.testing.assert_array_equal(paired(truth, list(order), **keys), PRED)


def test_the_labelled_joints_never_choose(truth):
    np.testing.assert_array_equal(paired(truth, SWAPPED, image=IMAGES), PRED[[0, 2, 1, 3, 4]])


@pytest.mark.parametrize(
    ("order", "keys", "cause"),
    [
        (KEPT, {"image_id": [700, 300, 300, 900, 555]}, "1 row for image_id 555, where the labels have 0"),
        (KEPT, {"image_id": IDS + 1}, "image_id 101"),
        (KEPT[:4], {"image": IMAGES}, "0 rows for image 700"),
        (KEPT, {"index": [0, 1, 2, 3, 3]}, "2 rows for index 3"),
        (KEPT, {"index": [60, 17, 18, 29, 30]}, "index 30"),
        (KEPT, {"image": IMAGES, "index": [3, 1, 2, 0, 4]}, "image 900 and index 0"),
    ],
)
def test_keys_that_disagree(truth, order, keys, cause):
    with pytest.raises(mpii_ref.InputError, match=cause):
        paired(truth, order, **keys)


def test_a_repeat_with_another_pose_is_a_choice(truth):
    with pytest.raises(mpii_ref.InputError, match="3 rows for image 300, where the labels have 2 people"):
        paired(truth, range(6), poses=np.vstack([PRED, PRED[1:2] + 9]), image=[*IMAGES, IMAGES[1]])


def test_a_shuffle_within_the_images_is_a_choice():
    centres = np.arange(20.0).repeat(2).reshape(20, 2) * 100
    people = {"image": np.arange(20) // 2 + 500, "position": centres}
    poses = np.tile(centres[::-1, None], (1, 16, 1))
    with pytest.raises(mpii_ref.InputError, match="people of 10 images are in another order"):
        pair_rows({"image_id": people["image"][::-1]}, poses, people)


@pytest.mark.parametrize("kind", ["cell", "char"])
def test_names_in_mat_v73(truth, kind):
    codes = np.array([list(map(ord, name)) for name in IMAGES[KEPT]], dtype=np.uint16)
    path = files.mat73(
        truth.with_name("pred"), preds=PRED[KEPT], **({"names": codes} if kind == "char" else {})
    )
    with h5py.File(path, "a") as file:
        items = [file.create_dataset(f"#refs#/{at}", data=row[:, None]) for at, row in enumerate(codes)]
        for item in items:
            item.attrs["MATLAB_class"] = np.bytes_("char")
        if kind == "cell":
            file["names"] = np.array([[item.ref for item in items]], dtype=h5py.ref_dtype)
    np.testing.assert_array_equal(mpii_ref.read_people(truth, path).pred, PRED)


def test_poses_under_their_image_s_name(truth):
    poses = {name: PRED[name == IMAGES].tolist() for name in sorted(IMAGES)}
    np.testing.assert_array_equal(
        mpii_ref.read_people(truth, files.as_json(truth.with_name("p"), poses)).pred, PRED
    )


def test_a_submission_from_rows_in_another_order(run, tmp_path, gt):
    rows = files.npz(tmp_path / "rows", preds=PRED[KEPT], image=np.array(files.NAMES)[KEPT])
    assert run("submit", gt, rows, "--output", "out.mat").status == 0
    np.testing.assert_array_equal(mpii_ref.read_people(gt, tmp_path / "out.mat").pred, PRED)


def test_plain_keys():
    assert pair_rows({"image_id": IDS[KEPT]}, PRED[KEPT], {"image": IMAGES}).tolist() == [4, 1, 3, 2, 0]
    assert pair_rows({"index": np.arange(5)}, PRED, {"image": np.full(5, "")}).tolist() == [0, 1, 2, 3, 4]


@pytest.mark.data
def test_labels_without_names(score, refusal, data, tmp_path):
    with h5py.File(data / "val/valid.h5") as labels, h5py.File(data / "val/predictions/newell.h5") as file:
        names, poses = labels["imgname"][()], file["preds"][()]
    order = np.argsort(names, kind="stable")
    by_name = files.npz(tmp_path / "sorted", preds=poses[order], image=names[order])
    assert round(score(data / "val/valid.json", by_name)[0]["total"], 4) == 88.4283
    assert "not in the validation set's order" in refusal("score", data / "val/gt_valid.mat", by_name)
    as_they_are = files.npz(tmp_path / "kept", preds=poses, image=names)
    assert round(score(data / "val/gt_valid.mat", as_they_are)[0]["total"], 4) == 88.4257

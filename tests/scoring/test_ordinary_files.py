"""Files that ordinary programs write are read rightly, and those that could be misread are refused."""

import gzip
import json

import numpy as np
import pytest
from scipy.io import savemat

import mpii_ref
from mpii_ref.joints import JOINT_NAMES
from tests.scoring import files
from tests.scoring.files import GT, HEADINGS, NAMES, OCCLUDED, PRED

ANNOTATED = ~np.isnan(GT[..., 0])
SHORT = "rank rkne rhip lhip lkne lank pelv thrx neck head rwri relb rsho lsho lelb lwri"
ROWS = PRED.reshape(5, 32)


def lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def packed(path):
    path.write_bytes(gzip.compress(path.read_bytes()))
    return path


def saved(path, **variables):
    savemat(path, variables, appendmat=False)
    return path


def nulls(pose):
    return [None if np.isnan(x) else [x, y] for x, y in pose.tolist()]


def objects(pose, ids=range(16)):
    return [
        {"id": at, "x": x, "y": y} for at, (x, y) in zip(ids, pose.tolist(), strict=True) if not np.isnan(x)
    ][::-1]


def both(side):
    return [f"{side}_{heading}" for heading in HEADINGS]


def long_rows(*poses):
    return [
        [at, JOINT_NAMES[joint], *np.hstack([of[at, joint] for of in poses])]
        for at in range(5)
        for joint in range(16)
    ]


PREDICTIONS = {
    "JSON Lines": lambda path: lines(path, [{"keypoints": pose.tolist()} for pose in PRED]),
    "lines of batches": lambda path: lines(
        path, [{"preds": PRED[:3].tolist()}, {"preds": PRED[3:].tolist()}]
    ),
    "records in records": lambda path: files.as_json(
        path, {NAMES[at]: [{"keypoints": PRED[at].tolist(), "score": 1}] for at in range(5)}
    ),
    "gzip": lambda path: packed(files.as_json(path, PRED)),
    "gzip around a MAT file": lambda path: packed(files.mat(path, preds=PRED)),
    "struct": lambda path: saved(path, result={"epoch": 210, "gt": GT, "val": {"preds": PRED}}),
    "struct array": lambda path: files.mat(path, results=[{"keypoints": pose} for pose in PRED]),
    "cell": lambda path: files.mat(path, preds=tuple(PRED)),
    "group in HDF5": lambda path: files.hdf5(path, **{"val/keypoints": PRED}),
    "x and y apart": lambda path: files.npz(path, x=PRED[..., 0], y=PRED[..., 1]),
    "null for a joint": lambda path: files.as_json(path, list(map(nulls, PRED))),
    "objects": lambda path: files.as_json(path, [{"joints": objects(pose)} for pose in PRED]),
    "bare objects by name": lambda path: files.as_json(path, [objects(pose, JOINT_NAMES) for pose in PRED]),
    "joints under their names": lambda path: files.as_json(
        path, [{"joints": dict(zip(JOINT_NAMES[::-1], pose[::-1].tolist(), strict=True))} for pose in PRED]
    ),
    "records of cells": lambda path: files.as_json(
        path, [dict(zip(HEADINGS, row, strict=True)) for row in ROWS]
    ),
    "beside keypoints": lambda path: files.as_json(
        path,
        [
            {"keypoints": gt.tolist(), "pred_keypoints": pose.tolist()}
            for gt, pose in zip(GT, PRED, strict=True)
        ],
    ),
    "long": lambda path: files.table(path, [["person", "joint", "x", "y"], *long_rows(PRED)]),
    "long with ids": lambda path: files.table(
        path,
        [
            ["image", "id", "x", "y"],
            *([NAMES[at], joint + 1, *PRED[at, joint]] for at in range(5) for joint in range(16)),
        ],
    ),
    "long beside labels": lambda path: files.table(
        path, [["index", "joint_name", "gt_x", "gt_y", "pred_x", "pred_y"], *long_rows(GT, PRED)], ";"
    ),
    "short headings": lambda path: files.table(
        path, [[f"{name}_{axis}" for name in SHORT.split() for axis in "xy"][::-1], *ROWS[:, ::-1]]
    ),
    "columns beside labels": lambda path: files.table(
        path, [both("gt") + both("pred"), *np.hstack([GT.reshape(5, 32), ROWS])]
    ),
    "scores in percent last": lambda path: files.table(path, np.hstack([ROWS, np.full((5, 16), 93)])),
    "a pose in a cell": lambda path: files.table(
        path,
        [
            ["image", "keypoints"],
            *([name, f'"{json.dumps(pose.tolist())}"'] for name, pose in zip(NAMES, PRED, strict=True)),
        ],
    ),
}


@pytest.mark.parametrize("kind", PREDICTIONS)
def test_predictions(tmp_path, kind):
    people = mpii_ref.read_people(files.hrnet(tmp_path / "truth"), PREDICTIONS[kind](tmp_path / "pred"))
    np.testing.assert_array_equal(people.pred, PRED)


def people(path, **columns):
    columns = {"scale": [1.2] * 5} | {
        name: np.asarray(of, dtype=object).tolist() for name, of in columns.items()
    }
    return files.as_json(
        path, [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    )


def coco(path, **head):
    keypoints = np.dstack([np.nan_to_num(GT), ANNOTATED * (2 - OCCLUDED)]).reshape(5, 48).tolist()
    return files.as_json(
        path,
        {
            "images": [{"id": 50 + at, "file_name": NAMES[at]} for at in range(4, -1, -1)],
            "annotations": [
                {"id": at, "image_id": 50 + at, "keypoints": keypoints[at], "bbox": [0, 0, 999, 999]}
                | {name: values[at] for name, values in head.items()}
                for at in range(5)
            ],
            "categories": [{"id": 1, "keypoints": JOINT_NAMES}],
        },
    )


HEADS = GT[:, 8:10].mean(axis=1) - [15, 20]
LABELS = {
    "COCO with scales": lambda path: coco(path, scale=[1.2] * 5),
    "COCO with corners": lambda path: coco(
        path, head_box=np.hstack([HEADS, HEADS + np.array([30, 40])]).tolist()
    ),
    "COCO with sizes": lambda path: coco(path, bbox_head=[[*corner, 30, 40] for corner in HEADS.tolist()]),
    "a table with head boxes": lambda path: files.table(
        path,
        [
            [*HEADINGS, "head_x1", "head_y1", "head_x2", "head_y2", "rx1", "ry1", "rx2", "ry2"],
            *np.hstack([GT.reshape(5, 32), HEADS, HEADS + np.array([30, 40]), HEADS - 99, HEADS + 99]),
        ],
    ),
    "gzip": lambda path: packed(files.hrnet(path)),
    "scale as a pair": lambda path: people(path, joints=GT, scale=[[1.2, 1.2]] * 5),
    "three values": lambda path: people(
        path,
        joints=files.scored(np.nan_to_num(GT), 0),
        joints_vis=np.dstack([ANNOTATED, ANNOTATED, 0 * ANNOTATED]),
    ),
    "null for a joint": lambda path: people(path, joints=[*map(nulls, GT[:4].copy()), nulls(GT[4])]),
    "objects": lambda path: people(path, joints=list(map(objects, GT))),
    "joints under their ids": lambda path: people(
        path, joint_pos=[{each["id"]: [each["x"], each["y"]] for each in objects(gt)} for gt in GT]
    ),
    "head boxes near the corner": lambda path: people(path, joints=GT, head_box=[[5, 5, 35, 45]] * 5),
    "an annolist inside one cell": lambda path: files.mat(path, RELEASE={"annolist": (files.people(),)}),
    "only an annolist, in cells": lambda path: saved(path, RELEASE={"annolist": files.people()}),
    "columns beside predictions": lambda path: files.table(
        path, [[*both("pred"), *both("gt"), "scale"], *np.hstack([ROWS, GT.reshape(5, 32), [[1.2]] * 5])]
    ),
}


@pytest.mark.filterwarnings("ignore:.*cells of structs")
@pytest.mark.parametrize("kind", LABELS)
def test_labels(tmp_path, kind):
    truth = mpii_ref.read_truth(LABELS[kind](tmp_path / "truth"))
    np.testing.assert_array_equal(truth.gt, GT)
    assert truth.head_size == pytest.approx([30] * 5)


def test_coco_results_against_coco_labels(refusal, tmp_path):
    truth = coco(tmp_path / "truth", scale=[1.2] * 5)
    results = [{"image_id": 50 + at, "keypoints": PRED[at].tolist()} for at in (3, 0, 4, 1, 2)]
    read = mpii_ref.read_people(truth, files.as_json(tmp_path / "pred", results))
    np.testing.assert_array_equal(read.pred, PRED)
    np.testing.assert_array_equal(read.occluded, OCCLUDED)
    assert mpii_ref.read_truth(truth).image_names.tolist() == NAMES
    assert "holds ground truth" in refusal("score", truth, truth)


WITHOUT_MASK = {
    "json": lambda path, gt: people(path, joints=gt),
    "csv": lambda path, gt: files.table(path, [[*HEADINGS, "scale"], *np.c_[gt.reshape(5, 32), [1.2] * 5]]),
    "a mask of ones": lambda path, gt: people(path, joints=gt, joints_vis=np.ones((5, 16))),
    "npz": lambda path, gt: files.npz(path, joints=gt, head_size=[30] * 5),
    "valid.h5": lambda path, gt: files.hdf5(path, part=gt, normalize=[30] * 5),
    "gt_valid.mat": lambda path, gt: files.mat(
        path, **{name: of for name, of in files.tompson_variables(gt).items() if name != "jnt_missing"}
    ),
}


@pytest.mark.parametrize("spot", [0, -1])
@pytest.mark.parametrize("kind", WITHOUT_MASK)
def test_placeholders_are_absent(tmp_path, kind, spot):
    gt = GT.copy()
    gt[1:4, 5] = np.nan
    truth = WITHOUT_MASK[kind](tmp_path / "truth", np.nan_to_num(gt, nan=spot))
    np.testing.assert_array_equal(mpii_ref.read_truth(truth).gt, gt)


def test_a_real_joint_at_the_origin_counts(tmp_path):
    gt = GT.copy()
    gt[0, 0] = 0
    truth = WITHOUT_MASK["csv"](tmp_path / "truth", np.nan_to_num(gt, nan=-1))
    np.testing.assert_array_equal(mpii_ref.read_truth(truth).gt, gt)
    gt[1:3, 0] = 0
    truth = people(tmp_path / "truth", joints=np.nan_to_num(gt), joints_vis=1 * ANNOTATED)
    np.testing.assert_array_equal(mpii_ref.read_truth(truth).gt, gt)


def spread(count=60):
    random = np.random.default_rng(0)
    return random.uniform(200, 900, (count, 1, 2)) + random.normal(0, 40, (count, 16, 2))


THOUSANDS = [[f"{value:,.0f}".replace(",", ".") for value in row] for row in np.nan_to_num(ROWS)]
MISREAD = {
    "thousands": (lambda path: files.table(path, THOUSANDS, "\t"), "thousands separator"),
    "all x first": (
        lambda path: files.npy(path, spread().transpose(0, 2, 1).reshape(-1, 32)),
        "all x and then",
    ),
    "scores first": (
        lambda path: files.npy(path, files.scored(PRED)[..., [2, 0, 1]].reshape(5, 48)),
        "every third",
    ),
    "only labels": (lambda path: files.table(path, [both("gt"), *GT.reshape(5, 32)]), "holds ground truth"),
    "broken beside keypoints": (
        lambda path: files.as_json(path, [{"keypoints": gt.tolist(), "pred": [[1, 2], [3]]} for gt in GT]),
        "its pred cannot be read",
    ),
    "a 17th joint": (
        lambda path: files.as_json(path, [objects(pose, range(2, 18)) for pose in PRED]),
        "joint '16'",
    ),
}


@pytest.mark.parametrize("kind", MISREAD)
def test_what_could_be_misread(refusal, tmp_path, kind):
    write, cause = MISREAD[kind]
    assert cause in refusal("score", files.hrnet(tmp_path / "truth"), write(tmp_path / "pred"))


@pytest.mark.parametrize(("scale", "cause"), [([1.2, 1.6], "pair of different"), ([240, 240], "like pixels")])
def test_the_scale_of_a_crop(tmp_path, scale, cause):
    with pytest.raises(mpii_ref.InputError, match=cause):
        mpii_ref.read_truth(people(tmp_path / "truth", joints=GT, scale=[scale] * 5))

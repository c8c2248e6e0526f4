"""The usual mistakes in predictions are named, with the Total that the clean predictions have."""

import json
import re

import numpy as np
import pytest

import mpii_ref
from mpii_ref.io import coordinate_problems, read_predictions, with_predictions
from mpii_ref.joints import JOINT_NAMES
from tests.scoring import files
from tests.scoring.files import SAMPLE

SAMPLE_GROUPS = "--task", "multi", "--groups", SAMPLE / "groups.mat"
MIRRORED = [5, 4, 3, 2, 1, 0, 6, 7, 8, 9, 15, 14, 13, 12, 11, 10]
LEGS = [*MIRRORED[:6], *range(6, 16)]
HUMAN36M = [6, 2, 1, 0, 3, 4, 5, 7, 8, 9, 13, 14, 15, 12, 11, 10]
WRISTS = [*range(10), 15, 11, 12, 13, 14, 10]


def random():
    return np.random.RandomState(0)


# Each with its codes, and words of the last message.
UNDOABLE = {
    "mirrored": (lambda pred: pred[:, MIRRORED], ["left-right-swapped"], "for all joints"),
    "legs": (lambda pred: pred[:, LEGS], ["left-right-swapped"], "for the hips, knees, ankles."),
    "wrists": (lambda pred: pred[:, WRISTS], ["left-right-swapped"], "for the wrists."),
    "y first": (lambda pred: pred[..., ::-1], ["y-before-x"], "y before x"),
    "late": (lambda pred: np.roll(pred, 1, axis=0), ["shifted-rows"], "1 row too late"),
    "early": (lambda pred: np.roll(pred, -32, axis=0), ["shifted-rows"], "32 rows too early"),
    "x apart from y": (
        lambda pred: pred.transpose(0, 2, 1).reshape(pred.shape),
        ["all-x-first"],
        "all its x",
    ),
    "Human3.6M": (lambda pred: pred[:, HUMAN36M], ["joint-order"], "have right_ankle at 3, right_knee at 2,"),
    "head first": (lambda pred: pred[:, ::-1], ["joint-order"], "head_top at 6"),
    "two at once": (lambda pred: pred[:, LEGS, ::-1], ["y-before-x", "left-right-swapped"], "knees"),
}
REORDERED = {
    "shuffled": lambda pred: random().permutation(pred),
    "reversed": lambda pred: pred[::-1],
    "two processes": lambda pred: np.concatenate([pred[::2], pred[1::2]]),
}
# The crop is 250 x scale wide, has 64 cells, and its centre lies 15 x scale below the position.
TRANSFORMED = {
    "a cell": (lambda pred, centre, scale: pred + 250 / 64 * scale, "a cell of the usual 64 x 64 heatmap"),
    "padding": (lambda pred, centre, scale: centre + (pred - centre) / 1.25, "small: the usual padding"),
    "centre": (lambda pred, centre, scale: pred - scale * [0, 15], "too high: the usual crop's centre"),
    "half": (lambda pred, centre, scale: pred / 2, "too small, as those of a resized image"),
    "heatmap": (lambda pred, centre, scale: (pred - centre) / scale / 250 * 64 + 32, "a crop or heatmap"),
    "aside": (lambda pred, centre, scale: pred + np.array([60, 0]), "pixels too far right"),
    "far aside": (lambda pred, centre, scale: pred + np.array([-300, 300]), "pixels too far left and"),
    "a joint lower": (lambda pred, centre, scale: pred + scale * [0, 33], "head sizes too low"),
}
WEAK = {
    "noisy": lambda pred, head: pred + head * random().normal(scale=0.5, size=pred.shape),
    "very noisy": lambda pred, head: pred + head * random().normal(scale=3, size=pred.shape),
    "badly placed": lambda pred, head: pred + head * random().normal(size=(len(pred), 1, 2)),
    "loses the wrists": lambda pred, head: pred[:, [*range(10), 11, 11, 12, 13, 14, 14]],
    "guesses the sides": lambda pred, head: np.where(sometimes(pred, 0.5), pred[:, MIRRORED], pred),
    "takes the neighbour": lambda pred, head: np.where(sometimes(pred, 0.3), np.roll(pred, 1, axis=0), pred),
    "the mean pose": lambda pred, head: pred[:, 7:8] + head * ((pred - pred[:, 7:8]) / head).mean(axis=0),
    "random": lambda pred, head: random().uniform(0, 1200, pred.shape),
    "infinite": lambda pred, head: pred + np.inf,
}


def sometimes(pred, share):
    return random().uniform(size=(len(pred), 1, 1)) < share


@pytest.fixture(
    scope="module", params=["sample", pytest.param("real", marks=[pytest.mark.data, pytest.mark.slow])]
)
def paths(request):
    if request.param == "sample":
        return SAMPLE / "release.mat", SAMPLE / "improved.npy"
    data = request.getfixturevalue("data")
    return data / "val/valid.json", data / "val/predictions/newell.h5"


@pytest.fixture(scope="module")
def clean(paths):
    return mpii_ref.read_people(*paths)


@pytest.fixture
def scored(score, tmp_path, paths):
    return lambda pred, *options: score(paths[0], files.npy(tmp_path / "pred.npy", pred), *options)[0]


def total(people, pred, rows=slice(None)):
    return mpii_ref.pckh(people.gt[rows], pred[rows], people.head_size[rows]).total


@pytest.mark.parametrize("name", UNDOABLE)
def test_undoing_a_mistake_gives_the_clean_total(scored, clean, name):
    make, codes, words = UNDOABLE[name]
    result = scored(make(clean.pred))
    assert (result["codes"], result["total"]) == (codes, total(clean, make(clean.pred)))
    assert words in result["warnings"][-1]["message"]
    assert f"gives PCKh@0.5 {total(clean, clean.pred):.2f}, not" in result["warnings"][-1]["message"]


def estimate_in(warning):
    return float(warning["message"].split("PCKh@0.5 ")[1].split(",")[0])


@pytest.mark.parametrize("name", TRANSFORMED)
def test_one_scale_and_shift_is_named_and_nothing_else(scored, clean, paths, name):
    make, words = TRANSFORMED[name]
    labels = mpii_ref.read_truth(paths[0], split="test" if paths[0].suffix == ".mat" else None)
    scale = labels.scale[:, None, None]
    pred = make(clean.pred, labels.position[:, None] + scale * [0, 15], scale)
    (warning,) = scored(pred)["warnings"]
    assert (warning["code"], words in warning["message"]) == ("crop-transform", True)
    assert estimate_in(warning) == pytest.approx(total(clean, clean.pred), abs=1)
    assert [each.message for each in coordinate_problems(with_predictions(labels, pred), labels)] == [
        warning["message"]
    ]


@pytest.mark.data
@pytest.mark.parametrize("cells", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_one_cell_along_one_axis_whatever_the_model_s_own_bias(data, cells):
    labels = mpii_ref.read_truth(data / "val/valid.json")
    for path in (data / "val/predictions").iterdir():
        pred = read_predictions(path).annolist.points + 250 / 64 * labels.scale[:, None, None] * cells
        assert [each.code for each in coordinate_problems(with_predictions(labels, pred), labels)] == [
            "crop-transform"
        ], path.name


def test_a_transform_that_fits_only_some_poses_says_so(scored, clean):
    (warning,) = scored(clean.pred / np.where(sometimes(clean.pred, 0.3), 1920, 1280))["warnings"]
    assert "mends only some poses" in warning["message"]


@pytest.mark.parametrize("name", REORDERED)
def test_rows_in_another_order(scored, clean, name):
    (warning,) = scored(REORDERED[name](clean.pred))["warnings"]
    assert warning["code"] == "wrong-order"
    assert estimate_in(warning) == pytest.approx(total(clean, clean.pred), abs=1)


@pytest.mark.parametrize(
    "ids", [[9, 8, 12, 11, 10, 13, 14, 15, 2, 1, 0, 3, 4, 5], [*range(6), *range(8, 16)]]
)
def test_the_places_of_fourteen_joints_are_those_in_the_file(scored, clean, ids):
    _, warning = scored(clean.pred[:, ids])["warnings"]
    places = {name: int(place) for name, place in re.findall(r"(\w+) at (\d+)", warning["message"])}
    assert {"upper_neck", "left_wrist"} <= places.keys()
    assert places == {name: ids.index(JOINT_NAMES.index(name)) for name in places}
    assert estimate_in(warning) == round(total(clean, clean.pred), 2)
    given = scored(clean.pred[:, ids], "--joints", ",".join(map(str, ids)))
    assert (given["codes"], given["total"]) == ([], total(clean, clean.pred))


def test_a_dropped_row_shifts_those_behind_it(scored, clean):
    (warning,) = scored(np.concatenate([clean.pred[:60], clean.pred[61:], clean.pred[-1:]]))["warnings"]
    assert (
        f"rows 61 to {len(clean.pred) - 1:,} look shifted: each stands 1 row too early" in warning["message"]
    )


def test_several_dropped_rows(scored, clean):
    dropped = [len(clean.pred) // 10, len(clean.pred) // 2]
    (warning,) = scored(np.concatenate([np.delete(clean.pred, dropped, axis=0), clean.pred[-2:]]))["warnings"]
    assert estimate_in(warning) == pytest.approx(total(clean, clean.pred), abs=2)


def test_nearly_all_rows_left_at_zero(scored, clean):
    assert scored(np.concatenate([clean.pred[:1], 0 * clean.pred[1:]]))["codes"] == ["unfilled-rows"]


@pytest.mark.parametrize(("filler", "origin"), [(0, 1), (0, 0), (1, 1)])
def test_rows_left_at_zero(scored, clean, filler, origin):
    pred = clean.pred - (1 - origin)
    pred[100:] = filler
    (warning,) = scored(pred, "--origin", origin)["warnings"]
    assert warning["code"] == "unfilled-rows"
    assert "The first is row 101." in warning["message"]
    assert f"alone give PCKh@0.5 {total(clean, clean.pred, slice(100)):.2f}" in warning["message"]


@pytest.mark.parametrize("name", WEAK)
def test_a_weak_model_is_not_accused(scored, clean, name):
    assert scored(WEAK[name](clean.pred, clean.head_size[:, None, None]))["codes"] == []


def test_a_long_file_is_judged_by_its_first_rows(scored, clean, monkeypatch):
    monkeypatch.setattr("mpii_ref.io.mistakes._MOST_POSES", 100)
    (warning,) = scored(clean.pred[:, MIRRORED])["warnings"]
    assert warning["message"].startswith("in its first 100 rows, left and right")
    assert f"PCKh@0.5 {total(clean, clean.pred, slice(100)):.2f}, not" in warning["message"]


def test_groups_at_half_resolution(score, tmp_path):
    groups = [
        np.multiply(poses, [0.5, 0.5, 1]).tolist()
        for poses in json.loads((SAMPLE / "poses.json").read_text())
    ]
    half = files.as_json(tmp_path / "half.json", groups)
    (result,) = score(SAMPLE / "release.mat", half, *SAMPLE_GROUPS)
    assert (result["codes"], "2.00 times too small" in result["warnings"][0]["message"]) == (
        ["crop-transform"],
        True,
    )


def test_the_library_warns_too(paths, clean, tmp_path):
    with pytest.warns(mpii_ref.InputWarning, match="y-before-x"):
        people = mpii_ref.read_people(paths[0], files.npy(tmp_path / "pred.npy", clean.pred[..., ::-1]))
    assert np.array_equal(people.pred, clean.pred[..., ::-1])


@pytest.mark.parametrize(
    ("code", "make"),
    [
        ("left-right-swapped", lambda groups: [poses[:, MIRRORED] for poses in groups]),
        ("y-before-x", lambda groups: [poses[..., [1, 0, 2]] for poses in groups]),
        ("shifted-rows", lambda groups: groups[1:] + groups[:1]),
        ("wrong-order", lambda groups: groups[::-1]),
    ],
)
def test_mistakes_in_groups(score, tmp_path, code, make):
    groups = make(list(map(np.array, json.loads((SAMPLE / "poses.json").read_text()))))
    wrong = files.as_json(tmp_path / "wrong.json", [poses.tolist() for poses in groups])
    clean, result = score(SAMPLE / "release.mat", SAMPLE / "poses.json", wrong, *SAMPLE_GROUPS)
    assert (clean["codes"], result["codes"]) == ([], [code])
    assert f"mAP {clean['total']:.2f}, not {result['total']:.2f}" in result["warnings"][0]["message"]


@pytest.mark.data
@pytest.mark.parametrize(
    ("gt", "codes"),
    [
        ("detections.mat", []),
        ("valid.json", []),
        ("gt_valid.mat", ["damaged-ground-truth"]),
        ("valid.h5", ["truncated-ground-truth"]),
    ],
)
def test_no_public_file_is_accused(score, data, gt, codes):
    results = score(data / "val" / gt, *(data / "val/predictions").iterdir())
    assert [result["codes"] for result in results] == [codes] * 5

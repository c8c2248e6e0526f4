"""A RELEASE file at full size. Predictions are one pixel off, or thousands, so their Total is known."""

import numpy as np
import pytest

import mpii_ref
from tests.scoring import files
from tests.scoring import twin as twins

SCORED = [joint for joint in range(16) if joint not in (6, 7)]

# The test people of the twin have their joints at random, which the audit rightly finds implausible.
RANDOM_LABELS = ["suspect-ground-truth"]


def predictions(twin):
    right = np.random.RandomState(2).uniform(size=twin.gt.shape[:2]) < 0.7
    return np.nan_to_num(twin.gt) + np.where(right, 1, 5000)[..., None], right


def total(twin, right, rows):
    annotated = ~np.isnan(twin.gt[rows][:, SCORED, 0])
    return pytest.approx(100 * right[rows][:, SCORED][annotated].mean(), abs=1e-9)


def test_every_value_of_the_training_split_is_read(twin, tmp_path):
    rows = twin.train & twin.single
    people = mpii_ref.read_people(twin.release, files.npy(tmp_path / "pred", predictions(twin)[0][rows]))
    np.testing.assert_array_equal(people.gt, twin.gt[rows])
    np.testing.assert_array_equal(people.head_box, twin.head_box[rows])
    np.testing.assert_array_equal(people.occluded, twin.occluded[rows])


@pytest.mark.slow(weight=2)
def test_test_rows_with_labels(score, twin, tmp_path):
    pred, right = predictions(twin)
    scored = ~twin.train & twin.single
    assert (scored.sum(), (~twin.train).sum()) == (7247, 11731)
    paths = files.npy(tmp_path / "7247", pred[scored]), files.npy(tmp_path / "11731", pred[~twin.train])
    index = twins.write_index(tmp_path / "test.h5", twin, ~twin.train)
    results = score(twin.release, *paths, "--labels", twin.labels)
    results += score(twin.release, paths[1], "--labels", twin.labels, "--subset", index)
    for result in results:
        assert (result["count"], result["total"], result["codes"]) == (
            7247,
            total(twin, right, scored),
            RANDOM_LABELS,
        )


def test_a_shuffled_subset_by_activity(score, twin, tmp_path):
    pred, right = predictions(twin)
    rows = np.random.RandomState(3).permutation(np.flatnonzero(twin.train))[:22246]
    index = twins.write_index(tmp_path / "train.h5", twin, rows)
    (result,) = score(
        twin.release, files.npy(tmp_path / "pred", pred[rows]), "--subset", index, "--by", "activity"
    )
    assert result["total"] == total(twin, right, rows)
    assert {subset["name"]: subset["total"] for subset in result["subsets"]} == {
        name or "unknown": total(twin, right, rows[twin.image[rows] % 4 == place])
        for place, name in enumerate(twins.ACTIVITIES)
    }


def test_missing_test_labels_are_named(refusal, twin, tmp_path):
    line = refusal("score", twin.release, files.npy(tmp_path / "pred", np.ones((7247, 16, 2))))
    assert "release.mat: it has no annotated joints for the 7,247 people" in line
    assert "--labels" in line


def test_validation_rows_need_a_subset(refusal, twin, tmp_path):
    line = refusal("score", twin.release, files.npy(tmp_path / "pred", np.ones((2958, 16, 2))))
    assert "2,958 rows are validation predictions; this ground truth has 7,247 or 11,731 people" in line
    assert "--subset valid.h5" in line


@pytest.mark.slow(weight=2)
def test_a_full_submission(run, score, twin, tmp_path):
    pred, right = predictions(twin)
    # One joint for each person, since SciPy takes long to write them all.
    kept = np.arange(16) == np.arange(len(pred))[:, None] % 16
    pred[~kept] = np.nan
    outcome = run("submit", twin.release, files.npy(tmp_path / "pred", pred[~twin.train]), "--force")
    assert outcome.out.startswith("wrote pred_keypoints_mpii.mat: 7,247 scored people")
    (result,) = score(twin.release, "pred_keypoints_mpii.mat", "--labels", twin.labels)
    assert (result["total"], result["codes"]) == (
        total(twin, right & kept, ~twin.train & twin.single),
        RANDOM_LABELS,
    )


def test_the_number_of_test_groups(refusal, twin, tmp_path):
    pred = files.as_json(tmp_path / "pred", [[]] * 6908)
    line = refusal("submit", twin.release, pred, "--task", "multi", "--groups", twin.groups)
    assert "this ground truth has 1,758 groups in the test split" in line

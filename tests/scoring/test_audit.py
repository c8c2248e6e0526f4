"""`mpii audit`, and the line in which `mpii score` says the same."""

import json
from dataclasses import replace

import numpy as np
import pytest

import mpii_ref
from conformance.scoring.audit import (
    KNOWN_PATH,
    KnownSet,
    audit,
    audit_text,
    checksum,
    compare,
    fingerprints_of,
    image_hashes,
    known,
)
from mpii_ref.errors import Problem
from tests.scoring import files
from tests.scoring.files import SAMPLE
from tools.known_labels import known_labels_text


def rows_of(labels, rows):
    return replace(labels, **{name: values[rows] for name, values in vars(labels).items()})


def with_joint(labels, row, joint, point):
    gt = labels.gt.copy()
    gt[row, joint] = point
    return replace(labels, gt=gt)


def with_size(labels, row, size):
    return replace(labels, head_size=np.where(np.arange(len(labels.gt)) == row, size, labels.head_size))


def without_occluded(labels):
    gt = np.where(labels.occluded[..., None], np.nan, labels.gt)
    return replace(labels, gt=gt, occluded=np.zeros_like(labels.occluded))


def as_mpii_made_them():
    """The sample's people, with fractional ends of the head, its size from them, and some ankles absent."""
    labels = mpii_ref.read_truth(SAMPLE / "release.mat", split="test")
    gt = labels.gt.copy()
    gt[:, [8, 9]] += np.random.RandomState(0).uniform(size=(len(gt), 2, 2))
    gt[50:70, [0, 5]] = np.nan
    return replace(labels, gt=gt, head_size=0.75 * np.linalg.norm(gt[:, 8] - gt[:, 9], axis=1))


@pytest.fixture(scope="module")
def made_up():
    return as_mpii_made_them()


@pytest.fixture(scope="module")
def real(data):
    names = mpii_ref.read_truth(data / "val/valid.json").image_names
    return replace(mpii_ref.read_truth(data / "val/detections.mat"), image_names=names)


@pytest.fixture(params=["made up", pytest.param("real", marks=pytest.mark.data)])
def original(request, monkeypatch, made_up):
    """Labels that are a known set."""
    if request.param == "real":
        return request.getfixturevalue("real")
    people = fingerprints_of(made_up.gt, made_up.head_size, made_up.occluded)
    copies = {compare(made_up, people).digest(made_up.gt): "sample.mat"}
    sample = KnownSet(
        "sample",
        "the sample",
        copies,
        people,
        checksum(made_up.gt, made_up.head_size),
        " ".join(image_hashes(made_up.image_names)),
    )
    monkeypatch.setattr(known, "known_sets", lambda: [sample])
    return made_up


def found(result):
    return {each.code: each.rows.tolist() for each in result.findings}


# Faults that show without a reference. Each has its code, and its row if it has one.
EVIDENT = {
    "zeroed": (lambda x: with_joint(x, 7, 12, (0, x.gt[7, 12, 1])), "damaged-joints", 7),
    "infinite": (lambda x: with_joint(x, 7, 12, np.inf), "damaged-joints", 7),
    "no head": (lambda x: with_size(x, 7, 0), "degenerate-heads", 7),
    "NaN head": (lambda x: with_size(x, 7, np.nan), "degenerate-heads", 7),
    "padded": (lambda x: replace(x, head_size=1.25 * x.head_size), "scaled-head-size", None),
    "no 0.6": (lambda x: replace(x, head_size=x.head_size / 0.6), "scaled-head-size", None),
    "slightly small": (lambda x: replace(x, head_size=0.98 * x.head_size), "scaled-head-size", None),
    "-1": (lambda x: replace(x, gt=np.nan_to_num(x.gt, nan=-1)), "absent-marked-annotated", None),
    "0": (lambda x: replace(x, gt=np.nan_to_num(x.gt)), "absent-marked-annotated", None),
    "-999": (lambda x: replace(x, gt=np.nan_to_num(x.gt, nan=-999)), "absent-marked-annotated", None),
    "visible only": (without_occluded, "occluded-marked-absent", None),
    "repeated": (lambda x: rows_of(x, [*range(8), 3, *range(8, len(x.gt))]), "duplicates", 8),
    "rounded": (lambda x: replace(x, gt=x.gt.round()), "whole-pixels", None),
}
BY_COMPARISON = {
    "moved": (lambda x: with_joint(x, 7, 12, x.gt[7, 12] + 1), "changed-joints", 7),
    "head moved": (lambda x: with_joint(x, 7, 9, x.gt[7, 9] + 2), "changed-joints", 7),
    "removed": (lambda x: with_joint(x, 7, 9, np.nan), "changed-joints", 7),
    "one head": (lambda x: with_size(x, 7, 1.05 * x.head_size[7]), "changed-head-sizes", 7),
    "0-based": (lambda x: replace(x, gt=x.gt - 1), "other-origin", None),
    "reversed": (lambda x: rows_of(x, slice(None, None, -1)), "other-order", None),
    "short": (lambda x: rows_of(x, slice(-3)), "missing-people", None),
}


def assert_found_alone(result, code, row):
    assert list(found(result)) == [code]
    assert row is None or found(result)[code] == [row]


@pytest.mark.parametrize("fault", EVIDENT | BY_COMPARISON)
def test_a_fault_in_a_known_set(original, fault):
    make, code, row = (EVIDENT | BY_COMPARISON)[fault]
    result = audit(make(original))
    assert_found_alone(result, code, row)
    assert (result.exact, result.shared) == (False, len(result.labels.gt))


@pytest.mark.parametrize("fault", EVIDENT | BY_COMPARISON)
def test_a_fault_against_another_file(made_up, fault):
    make, code, row = (EVIDENT | BY_COMPARISON)[fault]
    assert_found_alone(audit(make(made_up), made_up, "other.mat"), code, row)


@pytest.mark.parametrize("fault", EVIDENT)
def test_a_fault_in_unknown_labels(made_up, fault):
    make, code, row = EVIDENT[fault]
    assert_found_alone(audit(make(made_up)), code, row)


@pytest.mark.parametrize("factor", [0.1, 10])
def test_a_head_out_of_proportion(made_up, factor):
    assert found(audit(with_size(made_up, 7, factor * made_up.head_size[7])))["degenerate-heads"] == [7]


def test_strangers_are_checked_beside_known_people(made_up):
    assert found(audit(without_occluded(made_up), rows_of(without_occluded(made_up), slice(5)))).keys() == {
        "occluded-marked-absent"
    }


def test_only_unchanged_labels_are_exact(original):
    assert audit(replace(original, gt=original.gt.astype(np.float32).astype(float))).exact
    middle_of_the_pixel = np.floor(original.gt[7, 9]) + 0.5
    assert not audit(with_joint(original, 7, 9, middle_of_the_pixel)).exact
    assert not audit(replace(original, head_size=1.001 * original.head_size)).exact


def test_an_implausible_limb(original):
    stretched = with_joint(original, 7, 10, original.gt[7, 11] + 4 * original.head_size[7])
    assert found(audit(stretched)) == {"implausible-limbs": [7], "changed-joints": [7]}


def test_a_person_who_replaced_another_is_no_change_of_order(original):
    rows = np.arange(len(original.gt))
    rows[3] = 9
    result = found(audit(rows_of(original, rows)))
    assert (result["duplicates"], result["changed-joints"], "other-order" in result) == ([9], [3], False)


@pytest.mark.parametrize(
    "save", [lambda values: values.round(3), lambda values: values.astype("f4").astype("f8")]
)
def test_a_container_s_rounding_changes_nothing(original, save):
    result = audit(replace(original, gt=save(original.gt), head_size=25 * save(original.head_size / 25)))
    assert (result.is_original, result.findings) == (True, [])


def test_a_part_of_a_known_set_is_recognised_and_clean(original):
    result = audit(rows_of(original, slice(None, None, 3)))
    assert (result.exact, result.shared, result.findings) == (False, len(original.gt) // 3, [])


def joined(*parts):
    return replace(
        parts[0], **{name: np.concatenate([vars(each)[name] for each in parts]) for name in vars(parts[0])}
    )


def strangers(labels, count):
    some = rows_of(labels, np.arange(count) % len(labels.gt))
    return replace(
        some, gt=some.gt + 7 + np.arange(count)[:, None, None], image_names=np.full(count, "other.jpg")
    )


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda x: rows_of(x, slice(None, None, -1)), "all {size:,} people of {title}, in another order."),
        (lambda x: rows_of(x, [4, 9, 60]), "3 of the {size:,} people of {title}."),
        (
            lambda x: rows_of(x, [9, 4, 9]),
            "2 of the {size:,} people of {title}, in another order, and 1 repeated row.",
        ),
        (lambda x: with_joint(x, 7, 12, 50), "all {size:,} people of {title}, with changes in 1 row."),
        (lambda x: joined(x, strangers(x, 2)), "all {size:,} people of {title}, and 2 other rows."),
    ],
)
def test_it_says_exactly_how_much_of_a_known_set_is_there(original, make, says):
    result = audit(make(original))
    said = says.format(size=len(original.gt), title=result.known.title)
    assert audit_text("gt", result).splitlines()[1] == f"These labels hold {said}"


@pytest.mark.parametrize("origin", [0, 1])
def test_one_validation_person_is_found_among_thousands(original, origin):
    labels = joined(strangers(original, 1001), rows_of(original, [5]), strangers(original, 2000))
    result = audit(replace(labels, gt=labels.gt - 1 + origin), training=True)
    assert found(result)["validation-in-training"] == [1001]
    assert "validation-in-training" not in found(audit(labels))


def test_a_head_that_coincides_is_no_validation_person(original):
    labels = with_joint(strangers(original, 50), 7, [8, 9], original.gt[0, [8, 9]])
    assert "validation-in-training" not in found(audit(labels, training=True))


def test_other_people_in_validation_images_are_a_note(original):
    labels = strangers(original, 3)
    names = np.array(["a.jpg", f"images/{original.image_names[0]}", ""])
    result = audit(replace(labels, image_names=names), training=True)
    assert found(result) == {}
    assert {note.code: note.rows.tolist() for note in result.notes} == {
        "shared-images": [1],
        "unknown-images": [],
    }


def test_training_labels_against_a_split_of_ones_own(run, tmp_path, made_up):
    saved(tmp_path / "valid.h5", rows_of(made_up, slice(40)))
    for first, status in (40, 0), (38, 1):
        saved(tmp_path / "train.h5", rows_of(made_up, slice(first, None)))
        outcome = run("audit", "train.h5", "--training", "--against", "valid.h5")
        assert outcome.status == status
    assert "finding: 2 people have a place in valid.h5 too" in outcome.out


def test_training_means_the_people_who_are_not_marked_as_validation(run, tmp_path):
    labels = files.bearpaw(tmp_path / "labels", validation=(1, 0, 0, 1, 0))
    assert json.loads(run("audit", labels, "--training", "--json").out)["count"] == 3


@pytest.mark.data
def test_real_people_who_are_not_recognised_are_clean(real):
    """As the training set's would be."""
    result = audit(replace(real, gt=real.gt + 7))
    assert (result.known, result.findings, result.notes[0].code) == (None, [], "implausible-limbs")
    assert list(found(audit(without_occluded(result.labels)))) == ["occluded-marked-absent"]


def saved(path, labels):
    return files.hdf5(path, part=np.nan_to_num(labels.gt), normalize=labels.head_size)


def test_the_command(run, tmp_path, made_up):
    clean = saved(tmp_path / "clean.h5", made_up)
    saved(tmp_path / "moved.h5", with_joint(made_up, 7, 12, made_up.gt[7, 12] + 1))
    assert run("audit", "moved.h5").status == 0
    outcome = run("audit", "moved.h5", "--against", clean.name)
    assert (outcome.status, outcome.out.splitlines()[3:]) == (
        1,
        [
            "finding: 1 person has other joints than in clean.h5. [changed-joints]",
            "  row 8: right_shoulder",
            "1 finding, 0 notes",
        ],
    )
    result = json.loads(run("audit", "moved.h5", "--against", clean, "--json").out)
    assert (result["count"], result["nearest"], result["exact"]) == (120, None, False)
    assert result["findings"][0]["people"] == [{"row": 8, "image": "", "joints": ["right_shoulder"]}]
    unrelated = run("audit", clean, "--against", files.newell(tmp_path / "other.h5"))
    assert (unrelated.status, "none of its people is in" in unrelated.out) == (1, True)


def test_a_rounded_copy_is_recognised_and_not_called_exact(original):
    result = audit(original, noticed=[Problem("rounded-ground-truth", "its scales are rounded.")])
    assert (result.is_original, result.exact, result.findings) == (True, False, [])
    assert result.notes[0].summary == "its scales are rounded"


def test_borrowed_joints_are_a_finding(made_up):
    assert list(found(audit(made_up, noticed=[Problem("borrowed-joints", "it has them.")]))) == [
        "borrowed-joints"
    ]


def test_labels_without_joints_are_refused(refusal, tmp_path):
    assert "nothing to audit" in refusal("audit", files.newell(tmp_path / "empty", np.nan * files.GT))


def test_score_says_it_in_one_line(run, tmp_path, made_up):
    faulty = with_size(replace(made_up, head_size=1.25 * made_up.head_size), 7, 0)
    outcome = run("score", saved(tmp_path / "gt", faulty), SAMPLE / "baseline.npy", SAMPLE / "improved.npy")
    (line,) = outcome.err.splitlines()
    assert all(
        words in line for words in ("1 person has a head size", "1.25 times", "[suspect-ground-truth]")
    )
    assert outcome.status == 0


@pytest.mark.data
@pytest.mark.parametrize(
    ("file", "same_as", "codes"),
    [
        ("val/detections.mat", "detections.mat and valid.json", []),
        ("val/valid.json", "detections.mat and valid.json", []),
        ("val/gt_valid.mat", "gt_valid.mat", ["damaged-joints"]),
        ("val/valid.h5", "valid.h5", ["whole-pixels"]),
        ("multi/mpi_val_groundtruth.mat", "mpi_val_groundtruth.mat", []),
    ],
)
def test_the_public_files(run, data, file, same_as, codes):
    outcome = run("audit", data / file, "--json")
    result = json.loads(outcome.out)
    assert (outcome.status, result["exact"], result["same_as"]) == (len(codes), not codes, same_as)
    assert [each["code"] for each in result["findings"]] == codes


@pytest.mark.data
def test_the_damaged_joints_of_gt_valid_are_found_in_another_container(run, data, tmp_path):
    with pytest.warns(mpii_ref.InputWarning):
        labels = mpii_ref.read_truth(data / "val/gt_valid.mat")
    records = [
        {
            "joints": np.nan_to_num(gt).round(4).tolist(),
            "joints_vis": np.isfinite(gt[:, 0]).tolist(),
            "scale": size / 25,
        }
        for gt, size in zip(labels.gt, labels.head_size, strict=True)
    ]
    result = json.loads(run("audit", files.as_json(tmp_path / "labels", records), "--json").out)
    people = result["findings"][0]["people"]
    assert [each["row"] - 1 for each in people] == [682, 786, 1081, 1897, 2636, 2739, 2763, 2775, 2897, 2921]
    assert (result["same_as"], sum(len(each["joints"]) for each in people)) == ("gt_valid.mat", 13)


@pytest.mark.data
def test_the_stored_hashes_are_those_of_the_public_files(data):
    assert known_labels_text(data) == KNOWN_PATH.read_text(encoding="utf-8")


def test_a_few_gaps_among_few_people_are_no_finding(made_up):
    few = replace(rows_of(made_up, slice(25)), occluded=np.zeros((25, 16), dtype=bool))
    assert found(audit(with_joint(few, slice(4), 11, np.nan))) == {}
    assert list(found(audit(with_joint(few, slice(10), 11, np.nan)))) == ["occluded-marked-absent"]


def test_one_head_top_on_the_upper_edge_is_a_note(made_up):
    result = audit(with_joint(made_up, 7, slice(None), made_up.gt[7] - np.array([0, made_up.gt[7, 9, 1]])))
    assert (found(result), [note.code for note in result.notes]) == ({}, ["zero-coordinates"])

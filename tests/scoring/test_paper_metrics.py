"""No toolkit has these metrics, so each is held to examples worked by hand."""

import subprocess
import sys

import numpy as np
import pytest

import mpii_ref
from tests.scoring import files
from tests.scoring.files import SAMPLE

# The head segment is 20 long, the box 200, and the torso's diagonal 100: 60 across and 80 down.
# Parts: torso 80, upper legs 50, lower legs 40, upper arms 30, forearms 24, head 20.
PERSON = np.array(
    [
        *([80, 200], [80, 160], [80, 110], [120, 110], [120, 160], [120, 200]),
        *([100, 110], [100, 30], [100, 20], [100, 0]),
        *([60, 84], [60, 60], [60, 30], [140, 30], [140, 60], [140, 84]),
    ],
    dtype=float,
)


def moved(joint, pixels, person=PERSON):
    pose = person.copy()
    pose[joint, 0] += pixels
    return pose


@pytest.mark.parametrize(("metric", "reach"), [("pckh_segment", 10), ("pck_box", 40), ("pck_torso", 20)])
def test_pck_is_correct_up_to_its_threshold(metric, reach):
    result = getattr(mpii_ref, metric)([PERSON] * 2, [moved(10, reach), moved(10, reach + 0.01)])
    assert (result.columns["wrist"], result.total) == (75, pytest.approx(100 * 27 / 28))
    assert result.upper_body == pytest.approx(100 * 11 / 12)


@pytest.mark.parametrize(("metric", "joint"), [("pckh_segment", 9), ("pck_torso", 13), ("pck_torso", 2)])
def test_a_person_without_the_length_is_left_out(metric, joint):
    gt = [PERSON, moved(joint, np.nan), np.full((16, 2), 50)]
    assert getattr(mpii_ref, metric)(gt, [PERSON, PERSON + 99, PERSON + 99]).total == 100


def test_the_box_spans_only_annotated_joints():
    gt = moved([0, 5], np.nan)  # Without the ankles it is 160 high.
    assert [mpii_ref.pck_box([gt], [PERSON + np.array([x, 0])]).total for x in (32, 33)] == [100, 0]


def test_pcp_needs_both_ends_within_half_the_part():
    assert mpii_ref.pcp([PERSON], [moved(11, 12)]).total == 100
    result = mpii_ref.pcp([PERSON], [moved(11, 13)])
    assert result.parts.tolist() == [100] * 7 + [0, 100, 100]
    assert (result.columns["forearm"], result.columns["upper_arm"], result.total) == (50, 100, 90)
    assert mpii_ref.pcp([PERSON], [moved(11, 16)]).total == 80
    assert mpii_ref.pcp([PERSON], [moved(11, 16)], threshold=1).total == 100


def test_the_torso_runs_between_the_middles_of_shoulders_and_hips():
    poses = [moved(12, 80), moved(12, 81), moved([6, 7], np.nan)]
    assert [mpii_ref.pcp([PERSON], [pose]).columns["torso"] for pose in poses] == [100, 0, 100]


def test_pcpm_uses_the_mean_length():
    """Heads of 20 and 60 have the mean 40. The third is not annotated, and has no part in it."""
    gt = [PERSON, 3 * PERSON, moved(9, np.nan)]
    for errors, own, mean in [((20, 20), 50, 100), ((5, 21), 100, 50)]:
        pred = [moved(9, errors[0]), moved(9, errors[1], 3 * PERSON), PERSON]
        assert (mpii_ref.pcp(gt, pred).columns["head"], mpii_ref.pcpm(gt, pred).columns["head"]) == (
            own,
            mean,
        )


@pytest.mark.parametrize("metric", [mpii_ref.pcp, mpii_ref.pcpm])
def test_a_missing_end_is_wrong_and_an_unannotated_one_is_left_out(metric):
    assert metric([moved(0, np.nan)], [moved(10, np.nan)]).total == pytest.approx(100 * 8 / 9)


@pytest.mark.parametrize("metric", ["pckh_segment", "pck_box", "pck_torso", "pcp", "pcpm"])
def test_bad_arguments(metric):
    with pytest.raises(mpii_ref.InputError, match="shape"):
        getattr(mpii_ref, metric)([PERSON] * 2, [PERSON])
    with pytest.raises(mpii_ref.InputError, match="threshold"):
        getattr(mpii_ref, metric)([PERSON], [PERSON], np.nan)


@pytest.mark.parametrize(
    ("metric", "share"),
    [("pckh-segment", 25 / 28), ("pck-box", 1), ("pck-torso", 27 / 28), ("pcp", 18 / 20), ("pcpm", 19 / 20)],
)
def test_the_metric_option(score, tmp_path, metric, share):
    pred = [moved(0, 21, moved(10, 13)), moved(10, 23, 2 * PERSON)]
    truth = files.newell(tmp_path / "truth", np.array([PERSON, 2 * PERSON]), np.False_)
    (result,) = score(truth, files.npy(tmp_path / "pred", pred), "--metric", metric)
    assert result["total"] == pytest.approx(100 * share)


def example(name, *arguments):
    command = [sys.executable, SAMPLE.parent / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_only_the_head_keeps_the_score_level_across_poses():
    totals = np.array(
        [line.split()[-3:] for line in example("compare_metrics.py").splitlines()[1:]], dtype=float
    )
    by_head, by_box, by_torso = np.ptp(totals, axis=0)
    assert len(totals) == 6
    assert by_head < 5
    assert min(by_box, by_torso) > 30


@pytest.mark.slow(weight=2)
def test_the_sample_is_what_its_generator_writes(score, tmp_path):
    example("make_sample.py", tmp_path / "new")

    def results(folder):
        single = score(folder / "release.mat", *sorted(folder.glob("*.npy")))
        groups = "--task", "multi", "--groups", folder / "groups.mat"
        multi = score(folder / "release.mat", *sorted(folder.glob("p*.json")), *groups)
        return [(result["name"], result["joints"], result["signature"]) for result in single + multi]

    assert results(tmp_path / "new") == results(SAMPLE)
    assert (tmp_path / "new/labels.json").read_text() == (SAMPLE / "labels.json").read_text()

"""Evaluators that share no code with the catalogue: the plain example, with mistakes typed into it."""

from pathlib import Path

import pytest

from conformance.evaluators.interface import Launch
from conformance.evaluators.opening import open_evaluator
from tests.diagnosis.mutants import checked

PLAIN = (Path(__file__).parents[2] / "tests/plain_evaluator.py").read_text(encoding="utf-8")

FACTOR = "0.6 * math.hypot", "0.72 * math.hypot"
NO_FACTOR = "0.6 * math.hypot", "math.hypot"
STRICT = "counted <= threshold", "counted < threshold"
OFFSET = "x - true[0], y - true[1]", "x - 1 - true[0], y + 2.5 - true[1]"
MEAN_OF_JOINTS = '"total": pckh(SCORED)', '"total": np.mean([pckh([joint]) for joint in SCORED])'
HEAD_TOP = '"head": (8, 9)', '"head": (9, 9)'
SKIPPED = "if is_there(person[joint]):\n", "if is_there(person[joint]) and is_there(guess[joint]):\n"
EMPTY_GROUPS = "if len(poses) == 0:", "if False:"
NO_ENVELOPE = "precision = np.maximum.accumulate(precision[::-1])[::-1]", "pass"
SWAPPED_WRISTS = "guess[joint], box))", "guess[{10: 15, 15: 10}.get(joint, joint)], box))"
WRISTS_ORDER = (*range(10), 15, 11, 12, 13, 14, 10)

MISTAKES = [
    ("single", [FACTOR], {"head-factor": 0.72}),
    ("single", [OFFSET], {"pixel-offset": (-1, 2.5)}),
    ("single", [SWAPPED_WRISTS], {"joint-permutation": WRISTS_ORDER}),
    ("single", [("threshold=0.5", "threshold=0.45")], {"threshold": 0.45}),
    ("single", [("100 * np.mean", "np.mean")], {"fractions": None}),
    ("single", [SKIPPED], {"missing-prediction-skipped": None}),
    (
        "single",
        [STRICT, HEAD_TOP, ("range(10, 16)", "range(8, 16)")],
        dict.fromkeys(["strict-threshold", "head-top-only", "upper-body-with-head"]),
    ),
    ("single", [NO_FACTOR, STRICT], {"head-factor": 1, "strict-threshold": None}),
    ("single", [FACTOR, OFFSET], {"head-factor": 0.72, "pixel-offset": (-1, 2.5)}),
    ("single", [("/ head_size", "/ (head_size + 1e-6)")], {"head-size-epsilon": None}),
    ("single", [("def single(gt, pred,", "def single(pred, gt,")], {"truth-and-prediction-swapped": None}),
    (
        "multi",
        [("if is_there(pose[joint]):", "if is_there(pose[joint]) and not pose[joint][2] < 0.05:")],
        {"low-scores-dropped": 0.05},
    ),
    ("multi", [EMPTY_GROUPS], {"empty-groups-counted": None}),
    ("multi", [("len(found) / max(len(joints), 1)", "len(found)")], {"fit-by-count": None}),
    ("multi", [FACTOR, EMPTY_GROUPS], {"head-factor": 0.72, "empty-groups-counted": None}),
    ("multi", [NO_ENVELOPE, HEAD_TOP], dict.fromkeys(["ap-without-envelope", "head-top-only"])),
]


@pytest.fixture
def check_edited(tmp_path):
    def run(task, edits, returning="result"):
        source = PLAIN
        for old, new in edits:
            assert source.count(old) == 1, old
            source = source.replace(old, new)
        arguments = "gt, pred, head_box" if task == "single" else "groups"
        source += f"\ndef edited({arguments}):\n    result = {task}({arguments})\n    return {returning}\n"
        (tmp_path / "edited.py").write_text(source, encoding="utf-8")
        with open_evaluator(f"{tmp_path / 'edited.py'}:edited", Launch(task)) as evaluator:
            return checked(evaluator)

    return run


def causes(result):
    return {each.concrete.deviation.id: each.concrete.value for each in result.findings}


@pytest.mark.parametrize("task", ["single", "multi"])
def test_hypot_hundredths_and_the_trapezoid_rule_conform(check_edited, task):
    assert check_edited(task, []).conforms


@pytest.mark.slow(weight=4)
@pytest.mark.parametrize(("task", "edits", "expected"), MISTAKES, ids=["+".join(row[2]) for row in MISTAKES])
def test_mistakes_are_named_and_their_parameters_found(check_edited, task, edits, expected):
    result = check_edited(task, edits)
    assert (causes(result), result.unexplained) == (expected, [])


def test_total_alone_is_enough(check_edited):
    result = check_edited("single", [OFFSET, MEAN_OF_JOINTS, HEAD_TOP], returning='result["total"]')
    assert causes(result) == {"pixel-offset": (-1, 2.5), "total-mean-of-joints": None}
    assert result.explained


@pytest.mark.slow(weight=4)
def test_a_mean_of_joints_with_a_value_for_empty_ones_is_told_from_total_alone(check_edited):
    mean = '"total": pckh(SCORED)', '"total": np.mean(np.nan_to_num([pckh([joint]) for joint in SCORED]))'
    result = check_edited("single", [mean, SKIPPED], returning='result["total"]')
    assert {"total-mean-of-joints", "missing-prediction-skipped"} < causes(result).keys()
    assert result.explained


def test_two_explanations_that_fit_equally_are_both_given(check_edited):
    (finding,) = check_edited("single", [FACTOR], returning='result["total"]').findings
    fitting = {each.deviation.id: each.value for each in (finding.concrete, *finding.equally)}
    assert fitting == {"head-factor": 0.72, "threshold": 0.6}  # 0.72 * 0.5 = 0.6 * 0.6


@pytest.mark.parametrize(
    "returning",
    [
        'result["total"] - 0.37',
        *(pytest.param(each, marks=pytest.mark.slow) for each in ("50", "float(len(gt))")),
    ],
)
def test_no_match_is_forced(check_edited, returning):
    result = check_edited("single", [], returning)
    assert (causes(result), result.explained, result.conforms) == ({}, False, False)
    assert result.unexplained


def test_a_known_cause_is_named_beside_what_stays_unexplained(check_edited):
    odd = '{**result, "auc": result["auc"] + (len(gt) == 16)}'
    result = check_edited("single", [HEAD_TOP], odd)
    assert (causes(result), result.explained) == ({"head-top-only": None}, False)
    assert {len(verdict.case.scene.gt) for verdict in result.unexplained} == {16}


@pytest.mark.slow
def test_unordered_ties_do_not_excuse_any_order(check_edited):
    """With all scores taken as tied, they would."""
    result = check_edited("multi", [("(1, -each[0])", "(1, round(each[0] * 1000) % 7)")])
    assert (result.explained, "score-ties-unordered" in causes(result)) == (False, False)

"""CSV files, as programs and spreadsheets save them, give the worked example's numbers."""

import numpy as np
import pytest

import mpii_ref
from mpii_ref.joints import JOINT_NAMES, SCORED
from tests.scoring import files
from tests.scoring.files import HEADINGS, NAMES, PRED
from tests.scoring.test_formats import assert_worked_example

ROWS = PRED.reshape(5, 32).tolist()
NUMBERED = [f"{axis}{joint}" for joint in range(16) for axis in "xy"]
WITH_SCORES = files.scored(PRED).reshape(5, 48).tolist()


def spelled(spell, rows=ROWS):
    return [["" if np.isnan(value) else spell(value) for value in row] for row in rows]


def sorted_columns(headings):
    order = np.argsort(headings)
    return [[row[column] for column in order] for row in [headings, *ROWS]]


def german(value):
    return f"{value:,.1f}".translate(str.maketrans(",.", ".,"))


TABLES = {
    "bare": (ROWS, ","),
    "savetxt": ([["#", *NUMBERED], *spelled(lambda value: f"{value:.18e}", np.nan_to_num(ROWS))], " "),
    "savetxt with commas": ([["# x0", *NUMBERED[1:]], *ROWS], ","),
    "pandas": ([["", *range(32)], *([at, *row] for at, row in enumerate(spelled(str)))], ","),
    "sorted in pandas": ([["", *NUMBERED], *([at, *ROWS[at]] for at in (3, 0, 4, 1, 2))], ","),
    "pandas without index": ([list(range(32)), *ROWS], ","),
    "R": (
        [
            ['""', *(f'"V{at}"' for at in range(1, 33))],
            *([f'"{at}"', *row] for at, row in enumerate(ROWS, 1)),
        ],
        ",",
    ),
    "names first": ([[name, *row] for name, row in zip(NAMES, ROWS, strict=True)], "\t"),
    "scores": (WITH_SCORES, ", "),
    "sorted by name": (sorted_columns(HEADINGS), ","),
    "sorted by number": (sorted_columns(NUMBERED), ","),
    "camel case": (
        sorted_columns([axis + name.title().replace("_", "") for name in JOINT_NAMES for axis in "xy"]),
        ",",
    ),
    "axis in brackets": (sorted_columns([f"{name} ({axis})" for name in JOINT_NAMES for axis in "xy"]), ","),
    "a word behind": (sorted_columns([f"{heading}_pred" for heading in HEADINGS]), ","),
    "repeated in pandas": (
        [["x", "y", *(f"{axis}.{at}" for at in range(1, 16) for axis in "xy")], *ROWS],
        ",",
    ),
    "pandas with names": ([["", "image", *range(32)], *([at, NAMES[at], *ROWS[at]] for at in range(5))], ","),
    "image ids": ([[5808361 - 1000 * at, *row] for at, row in enumerate(ROWS)], ","),
    "savetxt with row numbers": ([[f"{at:e}", *row] for at, row in enumerate(ROWS)], ","),
    "the person's score last": ([[*row, 0.9] for row in ROWS], ","),
    "all scores last": ([[*row, *[0.9] * 16] for row in ROWS], ","),
    "beside a head box": ([["head_x1", "head_y1", *HEADINGS], *([1, 2, *row] for row in ROWS)], ","),
    "other columns": (
        [["center_x", "center_y", *HEADINGS, "score"], *([1, 2, *row, 3] for row in ROWS)],
        ",",
    ),
    "two header rows": (
        [[name for name in JOINT_NAMES for _ in range(3)], ["x", "y", "likelihood"] * 16, *WITH_SCORES],
        ",",
    ),
    "German": ([["sep=", ""], NUMBERED, *spelled(german)], ";"),
    "quoted thousands": (spelled(lambda value: f'"{value:,.1f}"'), ","),
    "title and empty rows": ([["Results", *[""] * 31], [], NUMBERED, *ROWS, [""] * 32, ["by my model"]], ","),
    "comment": ([["# epoch 12", " seed 3", " flip 1"], *ROWS], ","),
    "empty columns": ([["", *row, "", ""] for row in ROWS], ","),
}


@pytest.mark.parametrize("kind", TABLES)
def test_predictions(tmp_path, kind):
    truth = files.hrnet(tmp_path / "truth")
    pred = mpii_ref.read_people(truth, files.table(tmp_path / "pred", *TABLES[kind])).pred
    np.testing.assert_array_equal(pred, np.nan_to_num(PRED) if kind == "savetxt" else PRED)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_labels(score, tmp_path, pred, encoding, newline):
    rows = [["Données"], *files.label_rows()]
    truth = files.table(tmp_path / "truth", rows, ";", encoding=encoding, newline=newline)
    (result,) = score(truth, pred, "--by", "activity")
    assert_worked_example(result)
    assert {subset["name"]: subset["count"] for subset in result["subsets"]} == {"a": 2, "b": 2, "unknown": 1}


def test_only_both_coordinates_at_minus_one_are_absent(tmp_path):
    rows = files.label_rows()
    rows[1][2:6] = -1, 5, -1, -1
    truth = mpii_ref.read_truth(files.table(tmp_path / "truth", rows))
    np.testing.assert_array_equal(truth.gt[0, :2], [[-1, 5], [np.nan, np.nan]])
    assert truth.image_names.tolist() == NAMES


@pytest.mark.parametrize("headings", [None, np.reshape(HEADINGS, (16, 2))[SCORED].ravel().tolist()])
def test_fourteen_joints(score, tmp_path, gt, headings):
    rows = PRED[:, SCORED].reshape(5, 28).tolist()
    (result,) = score(gt, files.table(tmp_path / "pred", [headings, *rows] if headings else rows))
    assert result["total"] == pytest.approx(files.TOTAL)


@pytest.mark.parametrize("keys", [NAMES, range(5)])
def test_a_first_column_pairs_the_rows(score, tmp_path, gt, keys):
    rows = [[key, *row] for key, row in zip(keys, ROWS, strict=True)]
    assert_worked_example(*score(gt, files.table(tmp_path / "pred", rows[::-1])))


@pytest.mark.parametrize(
    ("rows", "separator", "cause"),
    [
        ([*ROWS[:2], ["oops", *ROWS[2][1:]], *ROWS[3:]], ",", "column 1 cannot be read: 'oops' in line 3"),
        ([*ROWS[:4], ROWS[4][:20]], ",", "line 5 has 20 cells"),
        ([*ROWS[:4], [*ROWS[4], 1]], ",", "line 5 has 33 cells"),
        ([[7, *row] for row in WITH_SCORES], ",", "49 columns of numbers"),
        ([[*row, 90] for row in ROWS], ",", "33 columns of numbers"),
        ([HEADINGS[2:], *(row[2:] for row in ROWS)], ",", "15 of MPII's 16 joints, and not for right_ankle"),
        ([HEADINGS[:28], *(row[:28] for row in ROWS)], ",", "and not for left_elbow, left_wrist"),
        ([HEADINGS * 2, *(row * 2 for row in ROWS)], ",", "two columns for r ankle_X"),
        ([["1.040", *[7] * 31]] * 5, ";", "1.040 may have a decimal mark or a thousands separator"),
        ([*ROWS[:2], [""] * 32, *ROWS[3:]], ",", "NaN for one without joints"),
        ([["epoch", "loss"], [0, 1]], ",", "it begins with 'epoch,loss'"),
        ([NUMBERED], ",", "a table with no rows of numbers"),
        ([ROWS[0], ["#DIV/0!", *ROWS[1][1:]], *ROWS[2:]], ",", "'#DIV/0!' in line 2"),
        ([["// my results"], [str(ROWS)]], ",", "not whole and valid JSON"),
    ],
)
def test_refusals(refusal, tmp_path, rows, separator, cause):
    assert cause in refusal(
        "score", files.hrnet(tmp_path / "truth"), files.table(tmp_path / "pred", rows, separator)
    )


def test_predictions_in_the_place_of_labels(refusal, tmp_path, pred):
    assert "no head sizes" in refusal("score", files.table(tmp_path / "truth", ROWS), pred)

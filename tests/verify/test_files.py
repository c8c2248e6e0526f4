"""Logs with their predictions, tables by themselves, and the reports."""

import json
import subprocess
import sys

import numpy as np
import pytest

import conformance
from conformance.verifying.pooling import ANNOTATED
from mpii_ref import InputError, read_truth

HEADINGS = "| Method | Head | Sho | Elb | Wri | Hip | Knee | Ank | Total |\n"
# The toolkit's row for one public file, and rows with the same columns.
COLUMNS = "96.83 | 95.19 | 89.14 | 84.17 | 86.97 | 83.20 | 80.40"
TABLE = HEADINGS + "".join(
    f"| {name} | {COLUMNS} | {total} |\n" for name, total in [("<b>a", 88.43), ("=b", 87.99), ("c", 90.1)]
)


def test_a_table_by_itself(tmp_path):
    (tmp_path / "table.md").write_text(TABLE)
    rows = conformance.verify(tmp_path / "table.md")
    totals = [row.outputs["total"] for row in rows]
    assert [each.status for each in totals] == ["consistent", "off", "off"]
    assert all(low < 88.4283 < high <= low + 0.5 for low, high in (each.range for each in totals))
    assert [[(each.id, each.confirmed) for each in row.causes] for row in rows] == [
        [],
        [("total-mean-of-joints", False)],
        [],
    ]
    assert all(any("mixes conventions" in note for note in row.notes) for row in rows)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (f"Multi-person mAP\n{HEADINGS}| a | {COLUMNS} | 87.99 |", "consistent"),
        (f"{HEADINGS}| a | 97 | 95 | 89 | 84 | 87 | 83 | 80 | 88 |", "unknown"),
        (f"{HEADINGS}| a | - | 95.2 | 89.1 | 84.2 | 87.0 | 83.2 | 80.4 | 70.4 |", "unknown"),
        # An upper neck of 95.6 beside this head top pools to 76.4.
        (f"{HEADINGS}| a | 89.7 | 86.6 | 75.1 | 65.7 | 77.2 | 69.2 | 63.6 | 76.4 |", "unknown"),
        (f"## PoseTrack17\n{chr(10) * 9}### Ours\n{HEADINGS}| a | {COLUMNS} | 87.99 |", "unknown"),
        (f"## LSP\n### Trained on LSP, for MPII\n{HEADINGS}| a | {COLUMNS} | 88.43 |", "consistent"),
    ],
)
def test_rows_that_are_not_accused(tmp_path, text, status):
    (tmp_path / "table.md").write_text(text)
    assert [row.outputs["total"].status for row in conformance.verify(tmp_path / "table.md")] == [status]


@pytest.mark.parametrize("layout", ["Table 1: {}\n{}\n", "{1}\n\\caption{{{0}}}\n"])
@pytest.mark.parametrize("names", [("LSP", "MPII"), ("MPII", "LSP")])
def test_captions_above_or_below_tell_the_data_set(tmp_path, layout, names):
    tables = [
        layout.format(f"Results on {name}", f"{HEADINGS}| {name[0]} | {COLUMNS} | 87.99 |") for name in names
    ]
    (tmp_path / "paper.txt").write_text("".join(tables))
    assert [row.name for row in conformance.verify(tmp_path / "paper.txt")] == ["M"]


@pytest.mark.data
def test_the_counts_are_those_of_the_validation_set_and_the_range_holds_for_real_files(data, tmp_path):
    assert tuple(np.isfinite(read_truth(data / "val/detections.mat").gt[..., 0]).sum(axis=0)) == ANNOTATED
    for answer in json.loads((data / "expected.json").read_text())["val/detections.mat"].values():
        joints = np.array(answer["joints"])
        limbs = [joints[list(pair)].mean() for pair in [(8, 9), (7, 10), (6, 11), (2, 3), (1, 4), (0, 5)]]
        for head in (joints[12:].mean(), joints[13]):
            row = " | ".join(f"{each:.1f}" for each in (head, *limbs, answer["total"]))
            (tmp_path / "table.md").write_text(f"{HEADINGS}| a | {row} |")
            total = conformance.verify(tmp_path / "table.md")[0].outputs["total"]
            assert (total.status, total.range[0] < answer["total"] < total.range[1]) == ("consistent", True)


def test_a_log_against_its_predictions(folder, world):
    (folder / "log.txt").write_text(
        f"Head: {world.rate([9]):.2f} PCKh: {world.rate():.2f}", encoding="utf-16"
    )
    (row,) = conformance.verify("log.txt", data=["labels.json", "pred.npy"])
    assert (row.evidence, row.labels.known) == ("predictions", "validation")
    assert {key: each.status for key, each in row.outputs.items()} == {"head": "off", "total": "official"}
    assert [(each.id, each.outputs) for each in row.causes] == [("head-top-only", ("head",))]
    assert list(
        conformance.verify("log.txt", data=["labels.json", "pred.npy"], output="total")[0].outputs
    ) == ["total"]


@pytest.mark.data
def test_labels_in_whole_pixels_make_no_small_threshold_official(data, tmp_path):
    files = ["val/valid.h5", "val/predictions/newell.h5"]
    # On the exact labels, the toolkit gives 88.43 and 21.59.
    (tmp_path / "log.txt").write_text("PCKh@0.5: 88.43 PCKh@0.1: 21.20")
    (row,) = conformance.verify(tmp_path / "log.txt", data=[data / each for each in files])
    assert [each.status for each in row.outputs.values()] == ["official", "unknown"]
    assert any("valid.h5, which are not exact" in note for note in row.notes)


def test_the_origin_is_never_chosen_because_it_gives_the_number(folder, world):
    np.save("pred.npy", world.pred - 1)
    (folder / "log.txt").write_text(f"PCKh: {world.rate():.3f}")
    rows = [
        conformance.verify("log.txt", data=["labels.json", "pred.npy"], origin=each)[0]
        for each in (None, 0, 1)
    ]
    assert [row.outputs["total"].status for row in rows] == ["unknown", "official", "off"]


def test_other_epochs_of_a_log_are_not_accused(folder, world):
    (folder / "log.txt").write_text(f"epoch 1 PCKh: 61.20\nepoch 2 PCKh: {world.rate():.2f}")
    rows = conformance.verify("log.txt", data=["labels.json", "pred.npy"])
    assert [(row.name, row.outputs["total"].status) for row in rows] == [
        ("epoch 1", "unknown"),
        ("epoch 2", "official"),
    ]


def test_the_reports_keep_text_as_text_and_replace_only_themselves(mpii, tmp_path):
    (tmp_path / "table.csv").write_text(TABLE.replace("|", ",").replace("<b>a", "<a href>*x*"))
    for _ in range(2):
        result = mpii("verify", "table.csv", "--html", "a.html", "--markdown", "a.md", cwd=tmp_path)
        assert (result.returncode, "Total is not pooled in 2 of 3 rows." in result.stdout) == (1, True)
    assert "&lt;a href&gt;*x*" in (tmp_path / "a.html").read_text()
    assert r"\<a href\>\*x\*" in (tmp_path / "a.md").read_text()
    (tmp_path / "notes.md").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        conformance.verify(tmp_path / "table.csv", markdown=tmp_path / "notes.md")


@pytest.mark.parametrize(
    ("text", "status"), [(f"{HEADINGS}| a | {COLUMNS} | 88.43 |", 0), ("PCKh 88.4", 2), ("hello", 2)]
)
def test_standard_input_and_the_exit_status(text, status):
    command = [sys.executable, "-m", "conformance", "verify", "-"]
    assert subprocess.run(command, input=text, text=True, capture_output=True).returncode == status

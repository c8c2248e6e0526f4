"""Tables, plots, subsets, intervals, signatures and the gate."""

import csv
import io
import os
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import mpii_ref
from conformance.scoring import plots
from conformance.scoring.breakdowns import Bin
from conformance.scoring.multi import evaluate_groups
from mpii_ref.inputs import pack_groups
from tests.scoring import files
from tests.scoring.files import GT, PRED, SAMPLE, TOTAL

SAMPLE_GROUPS = "--task", "multi", "--groups", SAMPLE / "groups.mat"


def test_json_keeps_a_name_that_is_not_utf_8(score, gt, pred):
    name = os.fsdecode(b"caf\xe9")
    assert score(gt, pred, "--name", name)[0]["name"] == name


def test_text(run, gt, pred):
    # 65 joints are 1/6 of a head size off, and one is at 0.5: the area is (65 x 33.5 + 0.5) / 69 / 50.
    assert run("score", gt, pred).out.splitlines()[:2] == [
        "PCKh@0.5  Head  Shoulder  Elbow  Wrist   Hip   Knee  Ankle  UBody  Total   AUC",
        "pred      90.0     100.0  100.0   90.0  90.0  100.0  100.0   96.7   95.7  63.1",
    ]


def test_latex_has_the_toolkit_s_spacing(run, gt, pred):
    assert run("score", gt, pred, "--format", "latex").out.splitlines()[:2] == [
        r" &Head & Shoulder & Elbow & Wrist & Hip & Knee  & Ankle & UBody & Total \\",
        r"pred& 90.0  & 100.0  & 100.0  & 90.0  & 90.0  & 100.0 & 100.0 & 96.7 & 95.7 \\",
    ]


def test_csv(run, gt, pred):
    (row,) = csv.DictReader(io.StringIO(run("score", gt, pred, "--format", "csv").out))
    assert ",".join(row) == (
        "format_version,name,subset,count,head,shoulder,elbow,wrist,hip,knee,ankle,upper_body,total,auc,"
        "difference,low,high,signature"
    )
    assert (row["format_version"], row["count"], float(row["total"])) == ("1", "5", TOTAL)


def test_json_fields(score, gt, pred):
    common = {"format_version", "name", "file", "metric", "threshold", "count", "columns", "total", "subsets"}
    common |= {"difference", "signature", "warnings", "codes"}
    assert score(gt, pred)[0].keys() == common | {"joints", "upper_body", "curve", "auc"}
    assert score(gt, pred, "--metric", "pcp")[0].keys() == common | {"parts"}
    (multi,) = score(SAMPLE / "release.mat", SAMPLE / "poses.json", *SAMPLE_GROUPS)
    assert multi.keys() == common | {"joints", "precision", "recall"}


@pytest.mark.parametrize(
    ("form", "name", "start"),
    [
        ("text", "[red]a\x1b[2J\nb", r"[red]a\x1b[2J\nb  "),
        (
            "latex",
            r"a_b & 5% \x{#$}~^",
            r"a\_b \& 5\% \textbackslash{}x\{\#\$\}\textasciitilde{}\textasciicircum{}& ",
        ),
        ("latex", "[12] Ours", "{}[12] Ours& "),
        ("markdown", "a|b <i>*c*</i> [d](e)", r"| a\|b \<i\>\*c\*\</i\> \[d\](e) | "),
        ("csv", '=1+1,"x"', '1,"\'=1+1,""x""",'),
        ("csv", " @x", "1,' @x,"),
    ],
)
def test_names_stay_text(run, gt, pred, form, name, start):
    lines = run("score", gt, pred, "--format", form, "--name", name).out.splitlines()
    assert lines[2 if form == "markdown" else 1].startswith(start)


def test_activity_names_stay_text(run, tmp_path, pred):
    gt = files.release(tmp_path / "gt", activities=["=R&D"] * 5)
    assert "pred: =R\\&D& " in run("score", gt, pred, "--by", "activity", "--format", "latex").out
    assert "pred,'=R&D," in run("score", gt, pred, "--by", "activity", "--format", "csv").out


def test_files_with_one_stem_are_told_apart(score, tmp_path, gt, pred):
    files.hdf5(tmp_path / "pred.h5", preds=PRED)
    assert [result["name"] for result in score(gt, "pred.npy", "pred.h5")] == ["pred.npy", "pred.h5"]


@pytest.mark.parametrize(("threshold", "correct"), [(0.1, 0), (0.2, 65), (0.52, 67), (100, 68)])
def test_any_threshold(score, gt, pred, threshold, correct):
    (result,) = score(gt, pred, "--threshold", threshold)
    assert result["total"] == pytest.approx(100 * correct / 69)
    assert result["curve"][-1] == pytest.approx(TOTAL)


def test_each_threshold_gets_a_column(run, score, gt, pred):
    options = gt, pred, "--threshold", 0.5, "--threshold", 0.2, "--threshold", 0.1, "--threshold", 0.2
    head, row = (line.split() for line in run("score", *options).out.splitlines()[:2])
    assert head[-4:] == ["Total@0.5", "Total@0.2", "Total@0.1", "AUC"]
    assert row[-4:] == ["95.7", "94.2", "0.0", "63.1"]
    assert run("score", *options, "--format", "latex").out.splitlines()[1].endswith(r"95.7 & 94.2 & 0.0 \\")
    header = run("score", *options, "--format", "csv").out.splitlines()[0]
    assert header.endswith(",total,auc,difference,low,high,signature,total@0.5,total@0.2,total@0.1")
    (result,) = score(*options, "--by", "visibility")
    assert (result["threshold"], result["total"]) == (0.5, TOTAL)
    assert result["at"] == pytest.approx({"0.5": TOTAL, "0.2": 100 * 65 / 69, "0.1": 0})
    assert result["subsets"][0]["at"]["0.2"] == pytest.approx(100 * 63 / 66)


def test_any_threshold_for_groups(score, tmp_path):
    truth = files.mat(tmp_path / "truth", annolist=files.people()[:1])
    poses = files.as_json(tmp_path / "poses", [files.scored(PRED[:1]).tolist()])
    totals = [score(truth, poses, "--task", "multi", "--threshold", at)[0]["total"] for at in (0.1, 0.5, 0.6)]
    assert totals == pytest.approx([0, 100 * 13 / 14, 100])
    (result,) = score(truth, poses, "--task", "multi", "--threshold", 0.6, "--threshold", 0.5)
    assert result["at"] == pytest.approx({"0.6": 100, "0.5": 100 * 13 / 14})


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--by", "visibility"], {"visible": (5, 64 / 66), "occluded": (2, 2 / 3)}),
        (["--by", "activity"], {"a": (2, 27 / 28), "b": (2, 26 / 28), "unknown": (1, 1)}),
        # The forearms are 20 pixels long, so of the three with an occluded wrist one is wrong.
        (["--by", "visibility", "--metric", "pcp"], {"visible": (5, 42 / 46), "occluded": (2, 2 / 3)}),
    ],
)
def test_subsets(score, gt, pred, options, expected):
    found = {each["name"]: (each["count"], each["total"]) for each in score(gt, pred, *options)[0]["subsets"]}
    assert found == {name: (count, pytest.approx(100 * share)) for name, (count, share) in expected.items()}


def test_weighted_groups_are_repeated_groups():
    """Activities and the bootstrap both rest on this."""
    random = np.random.RandomState(0)
    groups = []
    for poses in (3, 0, 2, 4, 1, 3):
        pred = files.scored(GT[:poses] + random.normal(scale=10, size=(poses, 16, 2)))
        pred[..., 2] = random.uniform(size=(poses, 16))
        groups.append({"gt": GT[:3], "head_box": files.BOXES[:3], "pred": pred})
    weights = np.array([0, 2, 3, 1, 0, 2])
    repeated = mpii_ref.average_precision([groups[at] for at in np.repeat(np.arange(6), weights)])
    bins = [Bin("", np.ones(6, dtype=bool)), Bin("a", np.array(list("abbaba")) == "a", by="activity")]
    whole, some = evaluate_groups(pack_groups(groups), [0.5], bins)
    assert whole.weighting()(weights) == pytest.approx(repeated.total, abs=1e-9)
    twice = mpii_ref.average_precision([groups[3], groups[5], groups[5]])
    assert some.weighting()(np.arange(3)) == pytest.approx(twice.total, abs=1e-9)
    alone = mpii_ref.average_precision([groups[0], groups[3], groups[5]])
    assert some.result.joints == pytest.approx(alone.joints, abs=1e-9)


def test_the_bootstrap_is_paired_and_resamples_people(score, tmp_path):
    """Of 400 people, the second method gains 40 whole: binomial(400, 0.1) has the quantiles 29 and 52."""
    gt = np.tile(GT[1], (400, 1, 1))
    first, second = (gt + np.where(np.arange(400) < found, 1, 99)[:, None, None] for found in (200, 240))
    paths = [files.npy(tmp_path / name, pred) for name, pred in {"a": first, "b": second, "c": first}.items()]
    baseline, better, same = score(files.newell(tmp_path / "truth", gt, np.False_), *paths, "--bootstrap")
    assert baseline["difference"] is None
    one_person = 100 / 400
    low, high = (pytest.approx(100 * people / 400, abs=one_person + 1e-9) for people in (29, 52))
    assert better["difference"] == {"baseline": "a", "total": pytest.approx(10), "low": low, "high": high}
    assert same["difference"] == {"baseline": "a", "total": 0, "low": 0, "high": 0}


def test_the_signature_follows_the_labels_and_not_the_container(score, tmp_path, gt, pred):
    def signature(*arguments):
        return score(*arguments)[0]["signature"]

    plain = signature(gt, pred)
    version = re.escape(mpii_ref.__version__)
    assert re.fullmatch(
        rf"mpii-conformance:{version}\|PCKh@0.5\|rules:evalMPII\|gt:\w{{12}}\|people:5\|origin:1", plain
    )
    assert signature(files.newell(tmp_path / "same"), pred) == plain
    assert signature(files.newell(tmp_path / "moved", GT + 1e-6), pred) != plain
    assert signature(gt, pred, "--origin", 0) == plain.replace("origin:1", "origin:0")
    assert "|PCPm@0.25|rules:paper|" in signature(gt, pred, "--metric", "pcpm", "--threshold", 0.25)


@pytest.mark.data
def test_the_signature_names_a_known_set(score, data, tmp_path):
    people = mpii_ref.read_truth(data / "val/valid.json")
    np.savez(
        moved := tmp_path / "moved.npz", part=np.nan_to_num(people.gt + 0.004), normalize=people.head_size
    )
    truths = [*(data / "val" / name for name in ("detections.mat", "valid.json", "gt_valid.mat")), moved]
    names = [score(gt, data / "val/predictions/newell.h5")[0]["signature"].split("|")[3] for gt in truths]
    assert names[:3] == ["gt:val-exact", "gt:val-exact", "gt:val-gt_valid.mat"]
    assert re.fullmatch("gt:[0-9a-f]{12}", names[3])


@pytest.mark.parametrize("form", ["text", "markdown", "latex"])
def test_digits(run, gt, pred, form):
    assert f" {TOTAL:.3f} " in run("score", gt, pred, "--digits", 3, "--format", form).out


@pytest.mark.parametrize(("minimum", "status"), [(95.6, 0), (TOTAL, 0), (95.7, 1)])
def test_the_gate_is_on_the_unrounded_total(run, gt, pred, minimum, status):
    outcome = run("score", gt, pred, "--min-total", minimum)
    assert (outcome.status, "95.7" in outcome.out, "failed: pred" in outcome.err) == (
        status,
        True,
        bool(status),
    )


def test_nan_fails_the_gate(run, tmp_path):
    truth = files.mat(tmp_path / "truth", annolist=files.people()[4:])
    poses = files.as_json(tmp_path / "poses", [files.scored(PRED[4:]).tolist()])
    assert run("score", truth, poses, "--task", "multi", "--min-total", 0).status == 1


def test_the_eight_plots(run, tmp_path, gt, pred):
    name = r"_$\x$ <b>"
    assert run("score", gt, pred, "--name", name, "--plots", "plots", "--plot-format", "svg").status == 0
    written = {path.name: path for path in (tmp_path / "plots").iterdir()}
    assert written.keys() == {f"pckh-{plot}.svg" for plot in ("total", *files.COLUMNS)}
    assert f"{name}  90.0" in list(ElementTree.parse(written["pckh-wrist.svg"]).getroot().itertext())


@pytest.fixture
def drawn(monkeypatch):
    """The points of each plot's first line, by title. Only the first plot is drawn in full, to save time."""
    lines, draw = {}, plots.draw

    def record(*arguments):
        figure = draw(*arguments)
        lines[figure.axes[0].get_title()] = figure.axes[0].lines[0].get_xydata()
        if len(lines) > 1:
            figure.clear()
        return figure

    monkeypatch.setattr(plots, "draw", record)
    return lines


def test_the_curves_of_the_plots(run, tmp_path, drawn, gt, pred):
    run("score", gt, pred, "--plots", ".")
    assert (tmp_path / "pckh-total.png").read_bytes().startswith(b"\x89PNG")
    assert drawn["PCKh: Head"][[16, 17, 49, 50]].tolist() == [[0.16, 0], [0.17, 80], [0.49, 80], [0.5, 90]]


def test_precision_recall_plots(run, tmp_path, drawn):
    truth = files.mat(tmp_path / "truth", annolist=files.people()[:2])
    poses = files.as_json(tmp_path / "poses", [files.scored(PRED[[at]], 2 - at).tolist() for at in range(2)])
    run("score", truth, poses, "--task", "multi", "--plots", ".", "--plot-format", "pdf")
    assert (tmp_path / "ap-right_ankle.pdf").read_bytes().startswith(b"%PDF")
    assert (len(drawn), drawn["Right wrist"].tolist()) == (14, [[0, 0], [50, 50]])


def test_a_plot_replaces_only_a_plot_of_ours(run, refusal, tmp_path, drawn, gt, pred):
    (tmp_path / "pckh-hip.png").write_text("mine")
    assert "--force" in refusal("score", gt, pred, "--plots", ".")
    assert [path.read_text() for path in tmp_path.glob("*.png")] == ["mine"]
    assert run("score", gt, pred, "--plots", ".", "--force").status == 0
    assert run("score", gt, pred, "--plots", ".").status == 0


def test_a_plot_never_replaces_an_input(refusal, tmp_path, gt):
    assert "also an input" in refusal("score", gt, files.npy(tmp_path / "pckh-hip.png", PRED), "--plots", ".")


def test_output_is_utf_8_under_a_code_page_that_lacks_the_letters(mpii, tmp_path, gt, pred):
    windows = {"PYTHONIOENCODING": "cp1252"}
    assert "\n模型 " in mpii("score", gt, pred, "--name", "模型", env=windows).stdout
    assert mpii("submit", gt, pred, "--output", "模型", cwd=tmp_path, env=windows).stdout.startswith(
        "wrote 模型:"
    )

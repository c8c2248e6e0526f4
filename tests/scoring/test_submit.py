import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from scipy.io import loadmat, savemat

import mpii_ref
from conformance.scoring.placement import Places, misplaced, places_of
from mpii_ref import InputError
from mpii_ref.io import groups_by_split, load_truth, read_predictions
from mpii_ref.io.writing import write_text
from tests.scoring import files
from tests.scoring.files import SAMPLE

RELEASE = SAMPLE / "release.mat"
MULTI = "--task", "multi", "--groups", SAMPLE / "groups.mat"


def sample_rows():
    return np.load(SAMPLE / "improved.npy")


def sample_groups():
    return json.loads((SAMPLE / "poses.json").read_text())


def codes(outcome):
    return [line.rpartition("[")[2].rstrip("]") for line in outcome.err.splitlines() if line.endswith("]")]


def test_what_is_written(run, tmp_path, gt):
    run("submit", gt, files.npy(tmp_path / "rows", (files.PRED - 1).astype(np.float32)), "--origin", 0)
    entry = loadmat("pred_keypoints_mpii.mat", simplify_cells=True, mat_dtype=True)["pred"][3]
    assert (entry["image"], entry["annorect"].keys()) == (
        {"name": "3.jpg"},
        {"scale", "objpos", "annopoints"},
    )
    assert entry["annorect"]["annopoints"]["point"] == [
        {"id": joint, "x": x, "y": y} for joint, (x, y) in enumerate(files.PRED[3].tolist()) if joint != 2
    ]


@pytest.mark.slow(weight=2)
@pytest.mark.live
@pytest.mark.parametrize("task", ["single", "multi"])
def test_the_toolkit_reads_a_submission_and_gives_our_numbers_and_row(run, score, tmp_path, task):
    from matlab_eval import Oracle

    release = loadmat(RELEASE, mat_dtype=True)["RELEASE"]
    if task == "single":
        rows = sample_rows()
        rows[3], rows[5, 1:], rows[7, 2] = np.nan, np.nan, np.nan
        release["annolist"][0, 0][0, 130]["annorect"][0, 0]["objpos"] = np.empty((0, 0))
        release["annolist"][0, 0][0, 131]["annorect"] = np.empty((0, 0))
        flat, options = files.npy(tmp_path / "flat", rows), ()
    else:
        groups = sample_groups()
        groups[1], groups[2], groups[3][0][4] = [], [[[None] * 3] * 16], [None] * 3
        flat, options = files.as_json(tmp_path / "flat", groups), MULTI
    gt = tmp_path / "mpii_human_pose_v1_u12.mat"
    savemat(gt, {"RELEASE": release})
    savemat("annolist_dataset_v12.mat", {"annolist": release["annolist"][0, 0]})
    shutil.copy(SAMPLE / "groups.mat", "groups_v12.mat")

    assert run("submit", gt, flat, *options).status == 0
    with Oracle() as oracle:
        toolkit = oracle.run_folder(task, tmp_path)
    for ours in score(gt, flat, *tmp_path.glob("pred_*"), *options):
        assert [*ours["joints"], ours["total"]] == pytest.approx([*toolkit.joints, toolkit.total], abs=1e-9)
    latex = run("score", gt, flat, *options, "--format", "latex", "--name", "method").out
    assert latex.splitlines(keepends=True)[1] == toolkit.row


@pytest.mark.parametrize(("pred", "options"), [("improved.npy", ()), ("poses.json", MULTI)])
def test_what_submit_writes_passes_its_check(run, pred, options):
    assert run("submit", RELEASE, SAMPLE / pred, *options, "--output", "out.mat").err == ""
    checked = run("submit", RELEASE, "out.mat", *options, "--check")
    assert (checked.status, checked.err) == (0, "")


def test_groups_that_copy_the_labels_fail_the_check(run, tmp_path):
    truth = load_truth(RELEASE, groups=SAMPLE / "groups.mat")
    members = groups_by_split(truth, "test")["test"]
    copies = np.pad(truth.annolist.points[members.rows], [(0, 0), (0, 0), (0, 1)], constant_values=1)
    groups = np.split(copies, members.per_group.cumsum()[:-1])
    (tmp_path / "copies.json").write_text(json.dumps([group.tolist() for group in groups]))
    run("submit", RELEASE, "copies.json", *MULTI, "--output", "out.mat")
    checked = run("submit", RELEASE, "out.mat", *MULTI, "--check")
    assert (checked.status, "identical-to-ground-truth" in codes(checked)) == (1, True)


@pytest.mark.parametrize("thorax", ["predicted", 0, np.nan])
def test_rows_in_the_wrong_order(run, tmp_path, thorax):
    rows = sample_rows()
    if thorax != "predicted":
        rows[:, 6:8] = thorax
    assert codes(run("submit", RELEASE, files.npy(tmp_path / "rows", rows))) == []
    assert codes(run("submit", RELEASE, files.npy(tmp_path / "rows", rows[::-1]), "--force")) == [
        "wrong-order"
    ]


def late(rows):
    start = int(0.7 * len(rows))
    return [*rows[:start], *rows[start - 1 : -1]]


def each(change, step=1):
    """It changes the coordinates of every `step`-th row or group."""

    def broken(rows):
        rows = [np.array(row, float) for row in rows]
        for row in rows[::step]:
            row[..., :2] = change(row[..., :2])
        return rows

    return broken


BROKEN = {
    "a tenth at zero": (each(lambda xy: 0, 10), "unfilled-rows", "look left at zero"),
    "half empty": (each(lambda xy: np.nan, 2), "unfilled-rows", "are empty"),
    "half resolution": (each(lambda xy: xy / 2), "crop-transform", "times too small"),
    "normalised": (each(lambda xy: xy / 1920), "crop-transform", "times too small"),
    "y first": (each(lambda xy: xy[..., ::-1].copy()), "y-before-x", "y before x"),
    "all late": (lambda rows: [rows[-1], *rows[:-1]], "shifted-rows", "too late"),
    "reversed": (lambda rows: rows[::-1], "wrong-order", "Their order"),
}


@pytest.mark.parametrize("task", ["single", "multi"])
@pytest.mark.parametrize("name", BROKEN)
def test_broken_predictions_are_not_written(run, tmp_path, name, task):
    spoil, code, words = BROKEN[name]
    rows, options = (sample_rows(), ()) if task == "single" else (sample_groups(), MULTI)
    broken = files.as_json(tmp_path / "broken", [np.asarray(row).tolist() for row in spoil(rows)])
    outcome = run("submit", RELEASE, broken, *options)
    assert (outcome.status, codes(outcome)[-1], words in outcome.err) == (2, code, True)
    assert list(tmp_path.iterdir()) == [broken]


def test_force_writes_a_late_stretch_and_the_check_finds_it(run, tmp_path):
    forced = run("submit", RELEASE, files.npy(tmp_path / "late", late(sample_rows())), "--force")
    assert (forced.status, "though they look broken" in forced.out) == (0, True)
    checked = run("submit", RELEASE, "pred_keypoints_mpii.mat", "--check")
    assert (checked.status, codes(checked)) == (1, ["shifted-rows"])
    assert "rows 85 to 120" in checked.err


@pytest.mark.data
def test_real_predictions_pass_and_their_mistakes_do_not(data):
    labels = mpii_ref.read_truth(data / "val/valid.json")
    places, scale = Places(np.tile(labels.position, 2), labels.scale), labels.scale[:, None, None]
    centre = labels.position[:, None] + scale * [0, 15]
    for path in (data / "val/predictions").iterdir():
        pred = read_predictions(path).annolist.points
        kinds = pred, np.array(late(pred)), centre + (pred - centre) / 1.25, pred - scale * [0, 15]
        found = [[one.code for one in misplaced(kind, np.arange(2958), places, "row")] for kind in kinds]
        assert found == [[], ["shifted-rows"], ["crop-transform"], ["crop-transform"]]

    truth = load_truth(data / "multi/mpi_val_groundtruth.mat", progress=None)
    places = places_of(truth.annolist, groups_by_split(truth, None)[""])
    poses = read_predictions(data / "multi/pred_keypoints_mpii_multi.mat").annolist
    assert misplaced(poses.points, poses.entry_of_rect, places, "group") == []
    shifted = np.minimum(poses.entry_of_rect + (poses.entry_of_rect > 245), 349)
    assert [one.code for one in misplaced(poses.points, shifted, places, "group")] == ["shifted-rows"]


def test_only_a_report_of_ours_is_replaced(run, refusal, tmp_path, gt, pred):
    export = "submit", RELEASE, "--groups", SAMPLE / "groups.mat", "--export-groups"
    assert [run(*export, "groups.csv").status, run(*export, "groups.csv").status] == [0, 0]
    (tmp_path / "mine.csv").write_text("mine")
    assert "--force" in refusal(*export, "mine.csv")
    assert "--force" in refusal("submit", gt, pred, "--output", "groups.csv")
    assert (tmp_path / "mine.csv").read_text() == "mine"


def test_exported_groups(run, tmp_path):
    def person(x, y, scale):
        return {"objpos": {"x": x, "y": y}, "scale": scale}

    crowd = [person(50, 90, 1), person(999, 999, 9), person(10, 20, 2), person(30, 95, 6)]
    record = {"annolist": files.entries([crowd]), "img_train": [0], "single_person": ([2],)}
    release = files.mat(tmp_path / "release", RELEASE=record)
    groups = files.mat(tmp_path / "groups", groups=(([1, 3, 4], [1, 2], [3]),))
    run("submit", release, "--groups", groups, "--export-groups", "groups.csv")
    run("submit", release, "--groups", groups, "--export-groups", "zero.csv", "--origin", 0)
    assert (tmp_path / "groups.csv").read_text().splitlines() == [
        "format_version,group,image,x1,y1,x2,y2,scale",
        "1,0,0.jpg,10.0,20.0,50.0,95.0,3.0",
        "1,1,0.jpg,10.0,20.0,10.0,20.0,2.0",
    ]
    assert (tmp_path / "zero.csv").read_text().splitlines()[1] == "1,0,0.jpg,9.0,19.0,49.0,94.0,3.0"


def point(entries):
    return entries[0]["annorect"][0]["annopoints"]["point"][0]


def rename_id(entries):
    for each in entries[0]["annorect"][0]["annopoints"]["point"]:
        each["joint"] = each.pop("id")


CHECKS = {
    "C3-repeated": ("single", lambda entries: point(entries).update(id=1), 1, "[repeated-id]"),
    "C3-unknown": ("multi", lambda entries: point(entries).update(id=16), 1, "[unknown-id]"),
    "C5-names": ("single", lambda entries: entries[0].update(image={"name": "x.jpg"}), 1, "[image-names]"),
    "C5-count": ("single", lambda entries: entries.pop(), 2, "it has 4 entries"),
    "C5-groups": ("multi", lambda entries: entries.pop(), 2, "it has 4 entries"),
    "S2-shift": (
        "single",
        lambda entries: entries[0]["annorect"].append(files.rect(files.PRED[0])),
        1,
        "[shifted-",
    ),
    "S2-short": ("single", lambda entries: entries[0]["annorect"][0].pop("objpos"), 2, "(S2)"),
    "S3": (
        "single",
        lambda entries: entries[0]["annorect"][0].pop("annopoints"),
        1,
        "[people-without-joints]",
    ),
    "S10": ("single", lambda entries: point(entries).update(x=None), 1, "[empty-coordinate]"),
    "S11-image": ("single", lambda entries: entries[0].pop("image"), 1, "[toolkit-would-fail]"),
    "S11-id": ("single", rename_id, 2, "without an id"),
    "S11-empty": ("single", lambda entries: point(entries).update(x=None, y=None), 2, "x and y"),
    "M2": ("multi", lambda entries: point(entries).update(x=np.nan), 1, "[nan-point]"),
    "M6": ("multi", lambda entries: entries[0].update(annorect=None), 1, "[empty-groups]"),
    "M7": ("multi", lambda entries: point(entries).update(score=np.nan), 1, "[nan-score]"),
    "M10": ("multi", lambda entries: point(entries).update(x=np.float32(1)), 1, "[single-precision]"),
    "M11-annopoints": (
        "multi",
        lambda entries: entries[0]["annorect"][0].update(annopoints=None),
        1,
        "[toolkit-",
    ),
    "M11-score": ("multi", lambda entries: point(entries).pop("score"), 2, "no score"),
    "M11-empty": ("multi", lambda entries: point(entries).update(x=None, y=None), 2, "x and y"),
    "M11-integer": ("multi", lambda entries: point(entries).update(x=np.int32(1)), 1, "integer class"),
    "clean-single": ("single", lambda entries: None, 0, ""),
    "clean-multi": ("multi", lambda entries: None, 0, ""),
}


@pytest.mark.parametrize("rule", CHECKS)
def test_check_needs_no_labels(run, tmp_path, rule):
    task, spoil, status, finding = CHECKS[rule]
    withheld = files.entries([{"objpos": {"x": x, "y": y}}] for x, y in files.GT[:, 7].tolist())
    alone = ([1] if task == "single" else None,) * 5
    release = files.release(tmp_path / "release", annolist=withheld, single_person=alone)
    groups = ["--groups", files.mat(tmp_path / "groups", groups=(([1],),) * 5)] * (task == "multi")
    entries = files.submission(files.scored(files.PRED, np.arange(16)[:, None]))
    spoil(entries)
    outcome = run(
        "submit", release, files.mat(tmp_path / "pred", pred=entries), "--check", "--task", task, *groups
    )
    assert outcome.status == status
    assert finding in outcome.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gt.mat"], "give the predictions"),
        (["pred.npy", "gt.mat"], "holds predictions"),
        (["gt.mat", "pred.npy", "--check"], "Leave out --check"),
        (["gt.mat", "pred.npy", "--check", "--origin", 0], "as it is"),
        (["gt.mat", "pred.npy", "--export-groups", "x"], "step of its own"),
        (["gt.mat", "pred.npy", "--output", "."], "folder"),
        (["gt.mat", "pred.npy", "--output", "gt.mat"], "also an input"),
        (["gt.mat", "pred.npy", "--output", "link"], "also an input"),
        (["gt.mat", "pred.npy", "--output", "new/../pred.npy"], "also an input"),
        ([RELEASE, "pred.npy"], "120 or 180 people"),
    ],
)
def test_refusals_write_nothing(refusal, tmp_path, gt, pred, arguments, cause):
    (tmp_path / "link").symlink_to(pred)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in refusal("submit", *arguments)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


# The command, with a savemat that stops halfway until a signal comes.
STALLING = """
import scipy.io, signal, time
def stall(stream, *_, **__):
    stream.write(b"half"); stream.flush(); print(flush=True); time.sleep(600)
scipy.io.savemat = stall
signal.signal(signal.SIGINT, signal.default_int_handler)
from conformance.cli import main
main()
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_the_old_file(tmp_path, gt, pred, stop):
    (output := tmp_path / "out/pred.mat").parent.mkdir()
    output.write_text("old")
    command = [sys.executable, "-c", STALLING, "submit", gt, pred, "--output", output, "--force"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"\n"
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert {path: path.read_text() for path in output.parent.iterdir()} == {output: "old"}


def test_a_link_is_written_through_and_stays_a_link(run, score, tmp_path, gt, pred):
    (real := tmp_path / "real.mat").write_text("old")
    (link := tmp_path / "link.mat").symlink_to(real)
    assert run("submit", gt, pred, "--output", link, "--force").status == 0
    assert link.is_symlink()
    assert score(gt, real)[0]["total"] == pytest.approx(files.TOTAL)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Windows has no named pipes among its files")
@pytest.mark.parametrize("name", ["pipe", "link"])
def test_no_writer_replaces_a_pipe(tmp_path, name):
    os.mkfifo(pipe := tmp_path / "pipe")
    (tmp_path / "link").symlink_to(pipe)
    with pytest.raises(InputError, match="pipe or device"):
        write_text(tmp_path / name, "text")
    assert (tmp_path / name).is_fifo()


@pytest.fixture
def test_json(tmp_path):
    truth = mpii_ref.read_truth(RELEASE, split="test")
    people = zip(truth.image_names.tolist(), truth.position.tolist(), truth.scale.tolist(), strict=True)
    return files.as_json(
        tmp_path / "test.json", [{"image": name, "center": at, "scale": scale} for name, at, scale in people]
    )


def test_rows_are_checked_against_test_json(run, refusal, tmp_path, test_json):
    assert run("submit", test_json, SAMPLE / "improved.npy", "--check").status == 0
    backwards = run("submit", test_json, files.npy(tmp_path / "rows", sample_rows()[::-1]), "--check")
    assert (backwards.status, codes(backwards)) == (1, ["wrong-order"])
    assert "it has 119 rows" in refusal("submit", test_json, files.npy(tmp_path / "rows", sample_rows()[1:]))


def test_test_json_cannot_give_a_file_that_the_toolkit_reads(refusal, tmp_path, test_json):
    assert "the rows fit its 120 scored people, but" in refusal("submit", test_json, SAMPLE / "improved.npy")
    assert "no groups" in refusal("submit", test_json, SAMPLE / "poses.json", "--task", "multi")
    assert list(tmp_path.iterdir()) == [test_json]


def test_a_submission_is_checked_against_test_json(run, refusal, test_json):
    run("submit", RELEASE, SAMPLE / "improved.npy", "--output", "whole.mat")
    checked = run("submit", test_json, "whole.mat", "--check")
    assert (checked.status, "Only RELEASE" in checked.out) == (0, True)
    entries = loadmat("whole.mat", mat_dtype=True)["pred"]
    savemat("backwards.mat", {"pred": entries[:, ::-1]})
    assert codes(run("submit", test_json, "backwards.mat", "--check")) == ["wrong-order"]
    savemat("short.mat", {"pred": entries[:, 1:]})
    assert "no rectangle for person 1 " in refusal("submit", test_json, "short.mat", "--check")

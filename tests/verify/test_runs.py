"""Verdicts on whole runs. Expected values are counts of the errors from which the predictions were made."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import conformance
from conformance.verifying import record
from mpii_ref import InputError
from tests.verify.conftest import LOADING, PEOPLE

TOTAL = 'print("PCKh@0.5: %.2f" % pckh(pred, gt, annotated, size))\n'
METER = """
class Meter:
    right = count = 0
    def update(self, pred, gt, annotated, size):
        hits = (np.linalg.norm(pred - gt, axis=2) <= 0.5 * size[:, None])[:, SCORED][annotated[:, SCORED]]
        self.right, self.count = self.right + hits.sum(), self.count + hits.size
meter = Meter()
for start in range(0, len(order), 32):
    rows = order[start : start + 32]
    meter.update(pred[rows], gt[rows], annotated[rows], size[rows])
    print("now PCKh %.2f" % (100 * meter.right / meter.count))
print({"PCKh": round(float(meter.right / meter.count), 4)})
"""
WITH_A_MASK = """
visible = np.load("visible.npy")
def score(pred, gt, visible):
    right = ((np.hypot(*(pred - gt).T) <= 0.2 * size) & (gt[..., 0].T > 0)).sum(axis=1)
    count = (gt[..., 0] > 0).sum(axis=0)
    columns = [np.mean(100 * right[pair] / count[pair]) for pair in ([10, 15], [11, 14], [2, 3])]
    return (100 * right[SCORED].sum() / count[SCORED].sum(), *columns)
"""
RIGHT = {
    "whole arrays": TOTAL,
    "shuffled batches, with running averages": "order = np.random.permutation(len(gt))\n" + METER,
    "a flipped view that is averaged in": "flipped = pred + 9\npred = (flipped + pred - 9) / 2\n" + TOTAL,
    "labels and predictions from 0": "pred, gt = pred - 1, gt - 1\n" + TOTAL,
    "a pixel added in passing": """
def score(pred, gt):
    errors = np.linalg.norm(pred + 1 - gt, axis=2) / size[:, None]
    return (errors[:, SCORED][annotated[:, SCORED]] <= 0.5).mean()
print("PCKh", score(pred - 1, gt))
""",
    "lists, person by person": """
right = count = 0
for person, pose in zip(labels, pred.tolist()):
    for joint in SCORED:
        (x, y), (u, v) = person["joints"][joint], pose[joint]
        count += person["joints_vis"][joint]
        is_near = ((x - u) ** 2 + (y - v) ** 2) ** 0.5 <= 12.5 * person["scale"]
        right += person["joints_vis"][joint] and is_near
print("Total: %.1f%%" % (100 * right / count))
""",
    "a results file": 'json.dump({"pckh": pckh(pred, gt, annotated, size)}, open("out.json", "w"), indent=1)',
    "one line, beside other poses": """
other = pred + np.random.default_rng(0).normal(0, 5, pred.shape)
print("PCKh", (np.linalg.norm(pred - gt, axis=2).T <= size / 2)[SCORED][annotated.T[SCORED]].mean())
""",
    "a model that holds other poses": """
class Model:
    def __init__(self):
        self.poses = pred + 9
def evaluate(model, gt):
    output = model.poses - 9
    errors = np.linalg.norm(output - gt, axis=2) / size[:, None]
    return (errors <= 0.5)[:, SCORED][annotated[:, SCORED]].mean()
print("PCKh", evaluate(Model(), gt))
""",
    "small whole numbers in the shape of poses": "colours = (gt > 500).astype(np.uint8) * np.uint8(200)\n"
    + TOTAL,
    "a picture drawn before printing": """
def draw(pred, gt):
    return np.linalg.norm(pred - gt)
total = pckh(pred, gt, annotated, size)
draw(pred[:20], gt[:20])
print("PCKh@0.5 =", total)
""",
}
WRONG = {
    "last batch dropped": ("order = np.arange(512)\n" + METER, "people-left-out", "512 of 530 people"),
    "padded": ("order = np.arange(532) % 530\n" + METER, "people-repeated", "2 repeat a person"),
    "far joints": (
        "annotated &= np.abs(gt - gt[:, [7]]).max(2) < 110\n" + TOTAL,
        "joints-left-out",
        "left out",
    ),
    "a loop that looks up its predictions, and stops early": (
        """
hits = []
for start in range(0, 528, 8):
    rows = slice(start, start + 8)
    joints = gt[rows]
    hits += list((np.hypot(*(pred[rows] - joints).T) <= size[rows] / 2)[SCORED][annotated[rows].T[SCORED]])
print("PCKh %.1f" % (100 * np.mean(hits)))
""",
        "people-left-out",
        "528 of 530 people",
    ),
    "a scorer that first serves many other sets": (
        """
for scale in [*np.linspace(1.4, 1.1, 14), 1]:
    total = pckh(pred[18:] + scale - 1, gt[18:] * scale, annotated[18:], size[18:])
print("PCKh %.2f" % total)
""",
        "people-left-out",
        "512 of 530 people",
    ),
    "threshold": ('print("PCKh: %.2f" % pckh(pred, gt, annotated, size, 0.55))', "threshold", "0.55"),
}


def total_of(rows):
    (row,) = rows
    return row.outputs["total"]


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_total_is_official(run, world, name):
    total = total_of(run(RIGHT[name]))
    assert (total.status, total.official) == ("official", pytest.approx(world.rate()))


@pytest.mark.parametrize("name", WRONG)
def test_a_mistake_that_was_seen_is_named_as_a_fact(run, world, name):
    script, cause_id, says = WRONG[name]
    (row,) = run(script)
    assert (row.outputs["total"].status, row.outputs["total"].official) == (
        "off",
        pytest.approx(world.rate()),
    )
    assert [(each.id, each.confirmed, says in each.says) for each in row.causes] == [(cause_id, True, True)]
    assert row.causes[0].where.startswith("test.py:")


def test_occluded_joints_are_known_by_the_sets_hashes(run, world, folder):
    (folder / "hidden.txt").write_text(str(world.occluded.tolist()))
    (row,) = run("annotated &= ~np.array(eval(open('hidden.txt').read()))\n" + TOTAL)
    assert [(each.id, each.stage, each.confirmed) for each in row.causes] == [
        ("visible-only", "selection", True)
    ]


def test_a_mask_that_no_number_bears_out_is_not_stated_as_a_fact(run, folder, world):
    np.save("visible.npy", ~world.occluded & np.isfinite(world.errors))
    (row,) = run(WITH_A_MASK + 'print("PCKh %.2f" % (score(pred, gt, visible)[0] - 7.7))')
    assert row.outputs["total"].status == "off"
    assert not any(each.confirmed for each in row.causes)


def test_a_mask_that_the_scorer_ignores_hides_no_true_cause(run, folder, world):
    np.save("visible.npy", ~world.occluded & np.isfinite(world.errors))
    (row,) = run(
        WITH_A_MASK + 'print("PCKh Total: %.2f Wrist: %.2f Elbow: %.2f Hip: %.2f" % score(pred, gt, visible))'
    )
    assert [(each.id, each.confirmed) for each in row.causes] == [("threshold", True)]


def test_one_number_is_only_consistent_with_a_deviation(run):
    (row,) = run("""
        hits = np.linalg.norm(pred - gt, axis=2) / size[:, None] <= 0.5
        print("PCKh: %.3f" % np.mean([100 * hits[annotated[:, joint], joint].mean() for joint in SCORED]))
    """)
    assert [(each.id, each.stage, each.confirmed) for each in row.causes] == [
        ("total-mean-of-joints", "formula", False)
    ]


def test_another_value_printed_as_the_total(run):
    (row,) = run("SCORED = list(range(10, 16))\n" + TOTAL)
    assert [(each.stage, each.says) for each in row.causes] == [("printing", "UBody is printed as Total.")]


@pytest.mark.parametrize(
    ("change", "cause_id", "has_official"),
    [({"head_factor": 1.25}, "scaled-head-size", True), ({"rows": slice(-3)}, "people-left-out", False)],
)
def test_an_altered_label_file(run, world, folder, change, cause_id, has_official):
    world.write_labels(folder / "labels.json", **change)
    (row,) = run("pred = pred[: len(gt)]\n" + TOTAL)
    assert (row.outputs["total"].status, row.outputs["total"].official is not None) == ("off", has_official)
    assert [(each.id, each.where, each.confirmed) for each in row.causes] == [(cause_id, "labels.json", True)]


def test_an_altered_file_that_was_opened_and_not_scored_is_no_accusation(run, world, folder):
    world.write_labels(folder / "crops.json", head_factor=1.25)
    assert total_of(run("crops = json.load(open('crops.json'))\n" + TOTAL)).status == "official"


def test_the_value_without_an_added_pixel_is_given(run, world):
    (row,) = run("pred = pred + 1\n" + TOTAL)
    assert row.outputs["total"].status == "official"
    assert any("adds a pixel" in note and f"{world.rate():.2f}" in note for note in row.notes)


def test_a_mistake_between_crop_and_image_is_shown(run):
    (row,) = run("pred = pred / 2\n" + TOTAL)
    assert row.outputs["total"].printed < 1
    assert any("[crop-transform]" in note for note in row.notes)


@pytest.mark.parametrize(
    "script",
    [
        # Nothing shows which of the two was scored.
        """
        other = pred + np.random.default_rng(0).normal(0, 5, pred.shape)
        hits = (np.linalg.norm(np.subtract(pred, gt), axis=2).T <= size / 2)[SCORED][annotated.T[SCORED]]
        print("PCKh %.2f" % (100 * np.mean(hits)))
        """,
        # Two were scored, and the better is printed.
        'print("PCKh %.2f" % max(pckh(pred + d, gt, annotated, size) for d in (7, 0)))',
        # The labels choose between two poses.
        """
        other = pred[:, [5, 4, 3, 2, 1, 0, *range(6, 16)]]
        errors = [np.linalg.norm(each - gt, axis=2) for each in (pred, other)]
        pred = np.where((errors[1] < errors[0])[..., None], other, pred)
        print("PCKh@0.5: %.2f" % pckh(pred, gt, annotated, size))
        """,
    ],
)
def test_a_choice_that_matters_gets_no_verdict(run, script):
    assert total_of(run(script)).status == "unknown"


def test_a_total_that_is_copied_from_another_model_is_off(run, world):
    first, second = run("""
        def scores(pred, gt):
            hits = np.linalg.norm(pred - gt, axis=2).T <= size / 2
            return [100 * hits[ids][annotated.T[ids]].mean() for ids in ([10, 15], [0, 5], SCORED)]
        worse, better = scores(pred + 9, gt), scores(pred, gt)
        for row in (worse, [*better[:2], worse[2]]):
            print("wrist %.2f ankle %.2f PCKh %.2f" % tuple(row))
    """)
    assert [row.outputs["total"].status for row in (first, second)] == ["official", "off"]
    assert second.outputs["total"].official == pytest.approx(world.rate())


def test_each_epoch_and_each_model_is_paired_with_its_own_predictions(run, world):
    rows = run("""
        totals = [pckh(pred + shift, gt, annotated, size) for shift in (9, 0, 5)]
        print("| Model | PCKh |")
        for total in sorted(totals):
            print("| m | %.2f |" % total)
        for epoch, shift in enumerate((7, 3)):
            print("Epoch [%d][10/99] PCKh 12.3" % epoch)
            print("Epoch %d val PCKh %.2f" % (epoch, pckh(pred + shift, gt, annotated, size)))
        print("Best PCKh %.2f" % max(totals))
    """)
    assert [row.outputs["total"].status for row in rows] == ["official"] * 6
    assert rows[-1].outputs["total"].official == pytest.approx(world.rate())


@pytest.mark.parametrize(("label", "status"), [("best", "official"), ("final model", "unknown")])
def test_an_epoch_that_is_given_an_earlier_ones_total(run, label, status):
    rows = run(f"""
        totals = []
        for epoch, shift in enumerate((0, 7)):
            totals.append(pckh(pred + shift, gt, annotated, size))
            print("Epoch %d val PCKh %.2f" % (epoch, totals[-1]))
        print("Epoch 1, {label}: PCKh %.2f" % totals[0])
    """)
    assert [row.outputs["total"].status for row in rows] == ["official", "official", status]


def test_a_cause_that_gives_only_some_of_a_rows_numbers_is_not_confirmed(run, world):
    pairs = {"Wrist": [10, 15], "Elbow": [11, 14], "Hip": [2, 3], "Shoulder": [12, 13]}
    row = {name: round(float(world.rate(joints, threshold=0.6)), 2) for name, joints in pairs.items()}
    for total, confirmed in ((world.rate(threshold=0.6), True), (50.0, False)):
        Path("log.txt").write_text(str(row | {"Total": round(float(total), 2)}))
        (verdict,) = conformance.verify("log.txt", data=["labels.json", "pred.npy"])
        assert [each.confirmed for each in verdict.causes] == [confirmed]


def test_a_few_poses_before_and_after_a_total_do_not_make_it_a_running_average(run):
    rows = run("""
        def train(output, target):
            loss = np.abs(output - target).mean()
        for epoch in range(3):
            train(pred[4 * epoch : 4 * epoch + 4], gt[4 * epoch : 4 * epoch + 4])
            print("PCKh %.2f" % pckh(pred + epoch * 4, gt, annotated, size))
    """)
    assert [row.outputs["total"].status for row in rows] == ["official"] * 3


def test_processes_that_each_score_a_part(run):
    assert total_of(run(f"""
        import multiprocessing
        def count(pred, gt, annotated, size):
            hits = np.linalg.norm(pred - gt, axis=2) / size[:, None] <= 0.5
            return hits[:, SCORED][annotated[:, SCORED]].sum(), annotated[:, SCORED].sum()
        def part(rank):
            rows = np.arange(rank, {PEOPLE + 2}, 4) % {PEOPLE}
            return count(*(each[rows] for each in (pred, gt, annotated, size)))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            right, counted = np.sum(pool.map(part, range(4)), axis=0)
        print("PCKh %.3f" % (100 * right / counted))
    """)).status == "off"  # fmt: skip


@pytest.mark.parametrize(("error", "status"), [(0, "official"), (0.04, "unknown"), (1, "off")])
def test_a_scorer_in_another_language_is_judged_by_its_files(folder, world, error, status):
    script = f"cat labels.json > /dev/null; cp pred.mat out.mat; echo Total: {world.rate() + error:.2f}"
    (row,) = conformance.verify(
        ["sh", "-c", script], truth=None if sys.platform == "linux" else "labels.json"
    )
    assert (row.outputs["total"].status, row.predictions) == (status, "out.mat")


def test_a_file_of_labels_in_a_layout_of_its_own_is_not_taken_for_predictions(folder, world):
    np.savez(folder / "own.npz", xy=world.gt)
    command = ["sh", "-c", f"echo Total: {world.rate():.2f}", "own.npz", "pred.mat"]
    (row,) = conformance.verify(command, truth="labels.json")
    assert (row.outputs["total"].status, row.predictions) == ("official", "pred.mat")


def test_nothing_is_official_on_labels_that_are_not_known(run, world, monkeypatch):
    monkeypatch.setattr("conformance.scoring.audit.known.known_sets", list)
    total = total_of(run(TOTAL, truth="labels.json"))
    assert (total.status, total.official, total.computed) == ("unknown", None, pytest.approx(world.rate()))


def test_a_record_is_kept_when_labels_are_lacking_and_can_be_judged_again(run, folder, capfd):
    (folder / "labels.json").rename(folder / "labels.bin")
    assert total_of(run(TOTAL, loading=LOADING.replace("labels.json", "labels.bin"))).status == "unknown"
    kept = capfd.readouterr().err.split()[-3]
    assert total_of(conformance.verify(kept, truth="labels.bin")).status == "official"


@pytest.mark.parametrize("changed", ["labels.json", "pred.json"])
def test_a_kept_record_is_refused_once_its_labels_or_poses_have_changed(run, folder, capfd, changed):
    (folder / "settings.json").write_text("{}")
    with pytest.raises(InputError, match="no auc was found"):
        run(TOTAL + 'open("settings.json"); json.dump(pred.tolist(), open("pred.json", "w"))', output="auc")
    kept = capfd.readouterr().err.split()[-1]
    (folder / "settings.json").write_text('{"epochs": 2}')
    assert total_of(conformance.verify(kept)).status == "official"
    (folder / changed).write_text("[]")
    with pytest.raises(InputError, match=re.escape(f"{changed} has changed since the run")):
        conformance.verify(kept)


def test_a_file_that_another_job_goes_on_writing_costs_no_verdict(run, folder, monkeypatch):
    def after_another_write(path, **options):
        (folder / "other.h5").write_bytes(b"more")
        return record.read_record(path, **options)

    monkeypatch.setattr("conformance.verifying.request.read_record", after_another_write)
    assert total_of(run(TOTAL + 'open("other.h5", "wb").write(bytes(5000))')).status == "official"


def test_a_record_is_kept_when_judging_fails(run, monkeypatch, capfd):
    with monkeypatch.context() as broken:
        broken.setattr("conformance.verifying.request.judge_run", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run(TOTAL)
    kept = capfd.readouterr().err.partition("mpii verify ")[2].split()[0]
    assert total_of(conformance.verify(kept)).status == "official"


def test_a_result_that_was_not_found_can_be_stated_without_another_run(run, world, capfd):
    with pytest.raises(InputError, match="no result was found"):
        run('print("Trefferquote %.2f bei Schwelle 1/2" % pckh(pred, gt, annotated, size))')
    told = capfd.readouterr().err
    file, kept = Path(told.partition(" into ")[2].partition(", ")[0]), told.split()[-1]
    for error, status in ((0, "official"), (1, "off")):
        file.write_text(f"PCKh@0.5: {world.rate() + error:.2f}")
        assert total_of(conformance.verify(kept)).status == status


def test_a_record_is_kept_when_the_named_output_is_lacking_and_deleted_after_a_verdict(run, folder, capfd):
    with pytest.raises(InputError, match="no auc was found"):
        run(TOTAL, output="auc")
    assert total_of(conformance.verify(capfd.readouterr().err.split()[-1])).status == "official"
    records = set(folder.parent.glob("mpii-record-*"))
    run(TOTAL)
    assert set(folder.parent.glob("mpii-record-*")) == records


def test_threads_that_each_score_a_model_are_not_accused(run):
    rows = run("""
        import threading
        from concurrent.futures import ThreadPoolExecutor
        both = threading.Barrier(2)
        def score(pred, gt):
            errors = np.linalg.norm(pred - gt, axis=2) / size[:, None]
            both.wait()
            return 100 * (errors <= 0.5)[:, SCORED][annotated[:, SCORED]].mean()
        for total in ThreadPoolExecutor(2).map(score, [pred, pred + 9], [gt, gt]):
            print("PCKh %.2f" % total)
    """)
    assert [row.outputs["total"].status != "off" for row in rows] == [True, True]


def test_threads_that_each_score_a_model_get_their_own_verdicts(run):
    rows = run("""
        import threading
        from concurrent.futures import ThreadPoolExecutor
        both = threading.Barrier(2)
        def score(pred, gt):
            both.wait()
            return 100 * (np.hypot(*(pred - gt).T) <= size / 2)[SCORED][annotated.T[SCORED]].mean()
        for total in ThreadPoolExecutor(2).map(score, [pred, pred + 9], [gt, gt]):
            print("PCKh %.2f" % total)
    """)
    assert [row.outputs["total"].status for row in rows] == ["official", "official"]


def test_a_command_that_fails_gets_no_verdict(run):
    with pytest.raises(InputError, match="exit status 3"):
        run(TOTAL + "sys.exit(3)")


def test_a_long_run_keeps_its_record_under_the_limit_and_its_last_epochs(run, monkeypatch):
    monkeypatch.setattr(record, "LIMIT_BYTES", 1_500_000)
    sizes, read = [], record.read_record

    def measured(path, **options):
        sizes.append(sum(each.stat().st_size for each in path.iterdir()))
        return read(path, **options)

    monkeypatch.setattr("conformance.verifying.request.read_record", measured)
    rows = run("""
        import time
        for epoch in range(20):
            print("epoch %d PCKh %.2f" % (epoch, pckh(pred + (20 - epoch) / 3, gt, annotated, size)))
            time.sleep(0.03)
    """)
    statuses = [row.outputs["total"].status for row in rows]
    assert sizes[0] < 1_500_000
    assert (statuses[0], statuses[-3:], "off" in statuses) == ("unknown", ["official"] * 3, False)


def other_pythons():
    """MPII_PYTHONS lists interpreters. They need no package."""
    listed = os.environ.get("MPII_PYTHONS", "").split(os.pathsep)
    found = [*filter(None, listed), *map(str, Path.home().glob(".pyenv/versions/3.[68].*/bin/python"))]
    found += [each for each in [shutil.which("python3.14")] if each and not subprocess.call([each, "-V"])]
    return found or [pytest.param("", marks=pytest.mark.skip(reason="no other Python: set MPII_PYTHONS"))]


@pytest.mark.parametrize("python", other_pythons())
def test_the_observer_in_other_pythons(run, world, folder, python):
    (folder / "pred.json").write_text(str(world.pred.tolist()))
    script = """
        import json, math
        def hits(pred, gt, annotated, size):
            joints = [j for j in range(16) if j not in (6, 7) and annotated[j]]
            return [math.hypot(pred[j][0] - gt[j][0], pred[j][1] - gt[j][1]) <= size / 2 for j in joints]
        found = []
        for person, pose in list(zip(json.load(open("labels.json")), json.load(open("pred.json"))))[:-2]:
            found += hits(pose, person["joints"], person["joints_vis"], 25 * person["scale"])
        print("PCKh@0.5: {:.3f}".format(100 * sum(found) / len(found)))
    """
    (row,) = run(script, python=python, loading="")
    assert [each.says for each in row.causes] == ["528 of 530 people were scored."]
    assert row.outputs["total"].official == pytest.approx(world.rate())


@pytest.mark.data
def test_the_multi_person_task(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [
        str(data / "multi" / name) for name in ("mpi_val_groundtruth.mat", "pred_keypoints_mpii_multi.mat")
    ]
    statuses = [
        total_of(conformance.verify(["sh", "-c", f"echo mAP: {printed}", *files])).status
        for printed in (79.3, 80.3)
    ]
    assert statuses == ["official", "off"]


def test_a_large_package_is_imported_once_and_fails_as_it_does_alone(run, folder, capfd):
    (folder / "pandas.py").write_text("print('importing')\nraise ImportError('broken')")
    rows = run("try:\n    import pandas\nexcept ImportError as error:\n    print(error)\n" + TOTAL)
    assert capfd.readouterr().out.splitlines()[:-1] == ["importing", "broken"]
    assert total_of(rows).status == "official"

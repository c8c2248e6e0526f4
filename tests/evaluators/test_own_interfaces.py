"""Records, tables, callers and validation loops are driven, and a doubtful binding gives no verdict."""

import shutil

import numpy as np
import pytest

from conformance import check
from conformance.evaluators import Launch, open_evaluator
from conformance.evaluators.worker.repository.fields import Field, field_of
from conformance.evaluators.worker.repository.unpacking import names_unpacked
from mpii_ref import InputError
from tests.evaluators import own_scorers as own
from tests.evaluators.scenes import TOTAL, ask, people
from tests.evaluators.scorers import FUNCTION, METER

slow = pytest.mark.slow
needs_octave = pytest.mark.skipif(not shutil.which("octave"), reason="Octave is not installed")
WITH_PELVIS = 100 * 61 / 75
"""Pelvis and thorax are right for all five people."""
ANY_JOINTS = own.COUNTS.replace("=SCORED", "=range(16)")
BATCHES = """\
from m import compute_pckh
def validate(model, loader):
    scores = [compute_pckh(model(b["image"]), b["joints"], b["mask"], b["head_size"]) for b in loader]
    return sum(scores) / len(scores)
"""
PLAIN_SCRIPT = """\
import argparse, numpy as np
from m import compute_pckh
parser = argparse.ArgumentParser()
parser.add_argument("--alpha", type=float, default=0.5)
args, saved = parser.parse_args(), np.load("val.npz")
head_size = 0.6 * np.linalg.norm(saved["head_box"][:, 2:] - saved["head_box"][:, :2], axis=1)
print("PCKh", compute_pckh(saved["pred"], saved["gt"], saved["mask"], head_size, args.alpha))
"""
FILLED_IN = """\
        preds = np.where(meta["visible"].numpy()[..., None], preds, meta["joints"].numpy())
        error"""
TWO_RESULTS = METER + "    def get_value(self): return self.right.sum() / self.known.sum()"


def style(name, source, note, marks=slow, **others):
    files = {"metrics.py": source, **{f"{stem}.py": text for stem, text in others.items()}}
    return pytest.param(files, note, id=name, marks=marks)


@pytest.mark.parametrize(
    ("files", "note"),
    [
        style("nested json", own.NESTED_JSON, "a list of the annotated joints", marks=()),
        style("loop", own.LOOP, "the predictions enter as preds in line 13 of metrics.py", marks=()),
        style("counts", own.COUNTS, "it returns counts, which we divide"),
        style("by joint name", own.BY_JOINT_NAME, "maps the joints' names to points"),
        style("none", own.WITH_NONE, "a list with None"),
        style("pairs", own.PAIRS, "We supply the head sizes"),
        style("own class", own.PAIRS, "Found pckh", people=own.PERSON_CLASS),
        style("separate axes", own.SEPARATE_AXES, "has_gt marks the joints that are annotated"),
        style("flags", own.FLAGS, "2 as the third value of a joint without a label"),
        style("wide csv", own.WIDE_CSV, "reads the labels from gt_valid.csv"),
        style("text", own.TEXT, "-1 as the coordinates"),
        style("json lines", own.JSON_LINES, "a list with None"),
        style("pandas", own.PANDAS, "a table has a row for each joint"),
        style(
            "a missing package beside it",
            own.COUNTS.replace("    return", "    no_package.tick(1)\n    return") + "import no_package",
            "it returns counts",
        ),
        style(
            "sides",
            own.COUNTS.replace("head_size[:,", "0.6 * np.hypot(*head_wh.T)[:,").replace(
                "head_size", "head_wh"
            ),
            "counts",
        ),
        style(
            "axes of its own",
            own.FLAGS.replace("    known", "    y_true = y_true.T\n    known", 1),
            "(xy, joints, people)",
        ),
        style("factory", own.FACTORY, "Found make_pckh"),
        style(
            "tuple", own.CONFIGURED, "(6, 7), as in config.py", config="class C:\n left_out: tuple = (6, 7)"
        ),
        style("lightning", own.LIGHTNING, "the predictions enter as what backbone returns"),
        style("caller", own.ONE_PERSON, "Found the script (run.py", run=own.ONE_PERSON_CALLER),
        style(
            "caller's joints",
            ANY_JOINTS,
            "as a caller in the checkout passes it",
            run="BODY = [j for j in range(16) if j not in (6, 7)]\npckh(a, b, c, d, BODY)",
        ),
        pytest.param({"pckh.m": own.MATLAB}, "the script", id="matlab", marks=(slow, needs_octave)),
    ],
)
def test_a_right_scorer_gives_the_right_total(total, files, note):
    found, said = total(files)
    assert found == pytest.approx(TOTAL, abs=1e-6)
    assert note in said


@slow
@pytest.mark.parametrize(
    "source",
    ["NESTED_JSON", "LOOP", "BY_JOINT_NAME", "WITH_NONE", "PAIRS", "WIDE_CSV", "PANDAS", "LIGHTNING"],
)
def test_our_way_of_feeding_it_does_not_make_total_unsafe(write, source):
    write("repo/metrics.py", getattr(own, source))
    (safety,) = check("repo", output=["total"]).safety
    assert safety.status in ("official", "equal")


@slow
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"m.py": own.LOOP.replace("5, 8", "5, 6, 7, 8")}, WITH_PELVIS),
        ({"m.py": own.NESTED_JSON.replace("5, 8", "5, 6, 7, 8")}, WITH_PELVIS),
        ({"m.py": ANY_JOINTS}, WITH_PELVIS),
        ({"m.py": own.COUNTS, "train.py": "pckh(a, b, c, d, range(16))"}, WITH_PELVIS),
        ({"m.py": own.CONFIGURED, "val.yaml": "left_out:\n  - 7\n  - 6\n  - 8\n  - 9"}, 100 * 43 / 55),
        ({"m.py": own.PAIRS, "people.py": own.PERSON_CLASS.replace("0.6 *", "")}, 100),
        (
            {
                "metrics.py": own.ONE_PERSON,
                "run.py": own.ONE_PERSON_CALLER.replace("hits, known + count", "hits / count, known + 1"),
            },
            80,
        ),
        ({"m.py": FUNCTION, "run.py": PLAIN_SCRIPT.replace("0.6 * ", "")}, 100),
        ({"m.py": FUNCTION, "run.py": PLAIN_SCRIPT, "run.sh": "python run.py \\\n --alpha 0.6"}, 100),
        ({"m.py": TWO_RESULTS, "log.py": "def log(meter: PCKhMeter): meter.get_value()"}, WITH_PELVIS),
        (
            {
                "m.py": own.LOOP.replace("        error", FILLED_IN).replace(
                    '= meta["visible"].numpy()', "= np.ones(error.shape)"
                )
            },
            100 * 56 / 70,
        ),
    ],
    ids=[
        "loop",
        "json",
        "no caller",
        "caller's joints",
        "configured",
        "own class",
        "mean of people",
        "caller's head",
        "command line",
        "result in use",
        "filled in",
    ],
)
def test_a_fault_is_kept(total, files, expected):
    assert total(files)[0] == pytest.approx(expected, abs=1e-6)


@slow
def test_a_callers_mean_of_batches_is_seen(write):
    write("repo/m.py", FUNCTION)
    write("repo/validate.py", BATCHES)
    scene = people(33)
    scene.pred[32] += 99
    with open_evaluator("repo", Launch()) as evaluator:
        assert ask(evaluator, scene)["total"] == pytest.approx(50)


@slow
def test_a_caller_that_is_not_run_is_named(total):
    found, said = total({"m.py": FUNCTION, "train.py": BATCHES.replace("validate", "train")})
    assert found == pytest.approx(TOTAL)
    assert "train (train.py, line 2) seems to give it some at a time" in said


@slow
@pytest.mark.parametrize(
    "source",
    [
        own.CONFIGURED,
        own.CONFIGURED.replace("list(cfg.left_out)", "__import__('no_package').left_out()"),
        own.CONFIGURED.replace(
            "    def __init__(self, cfg):", "    def __init__(s, cfg): s.read(cfg)\n    def read(self, cfg):"
        ),
        own.WITH_NONE.replace("is not None", '[0] != len("marker") + 0.25'),
        own.FLAGS.replace("!= 2", "!= -1 / 3").replace("y_true[:, SCORED, 2]", "y_true[:, SCORED, 0]"),
        own.LOOP.replace("right +=", "right =").replace("known +=", "known ="),
        own.LOOP.replace("        mask = ", "        if heatmaps.max() < 0.1: continue\n        mask = "),
        own.LOOP.replace('meta["visible"].numpy()', "no_torch.scored(heatmaps)"),
        own.NESTED_JSON.replace("in SCORED:", 'in SCORED and point["is_visible"]:'),
        own.LOOP.replace('preds - meta["joints"].numpy()', 'preds[..., :2] - meta["joints"].numpy()').replace(
            "        right +=", "        mask = mask * (preds[:, SCORED, 2] > 0.3)\n        right +="
        ),
        own.LOOP.replace(
            "        error", '        preds = no_torch.align(preds, meta["joints"])\n        error'
        ),
        FUNCTION.replace("head_sizes[:, None]", "(0.6 * np.hypot(boxes[:, 2:3], boxes[:, 3:]))").replace(
            "head_sizes", "boxes"
        )
        + "# The head boxes are x1, y1, x2, y2.",
    ],
    ids=[
        *(
            "unknown setting",
            "failed constructor",
            "failed method",
            "marker in a record",
            "marker in an array",
        ),
        *(
            "last batch",
            "filter on the network",
            "mask from the network",
            "occlusion",
            "confidence",
            "aligned with the labels",
            "corners as sides",
        ),
    ],
)
def test_what_we_could_not_supply_gives_no_verdict(total, source):
    with pytest.raises(InputError, match="no verdict on repo"):
        total({"mpii.py": source})


@pytest.mark.parametrize(
    ("key", "source", "expected"),
    [
        ("head_x2", "head_x1 head_x2", Field("head_box", part="x2")),
        ("x1", "x0 x1", Field("head_box", part="x2")),
        ("x1", "x1 x2", Field("head_box", part="x1")),
        ("x1", "f'x{j}'", Field("points", part="x", joint=1)),
        ("lwri_vis", "", Field("mask", joint=15)),
        ("y_pred", "y_true y_pred", Field("pred", "pred")),
        ("y_pred", "x_pred y_pred", Field("points", "pred", "y")),
        ("width", "width", Field("")),
    ],
)
def test_what_a_key_asks_for(key, source, expected):
    assert field_of(key, source) == expected


def test_the_names_of_an_unpacking_are_seen():
    class Echo:
        def __iter__(self):
            return iter([name or np.zeros(2) for name in names_unpacked(depth=1)])

    first, (_, _), last = Echo()
    assert (first, last, list(Echo())) == ("first", "last", [])


@slow
def test_a_setting_in_json_is_not_taken_for_labels(total):
    found, said = total({"m.py": own.CONFIGURED, "configs/val_config.json": '{"left_out": [6, 7]}'})
    assert found == pytest.approx(TOTAL)
    assert "as in configs/val_config.json" in said


@slow
def test_total_is_not_called_safe_if_its_caller_could_not_be_run(write):
    write("repo/m.py", FUNCTION)
    write("repo/validate.py", BATCHES.replace("sum(scores)", "no_package.gather(scores)"))
    (safety,) = check("repo", output=["total"]).safety
    assert (safety.status, "validate (validate.py, line 2) has a part" in safety.reason) == ("unknown", True)
    assert check("repo::m.py:compute_pckh", output=["total"]).safety[0].status in ("official", "equal")

"""Scorers of several styles are found, fed and calibrated, and their planted faults stay faults."""

import json
import os
import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from textwrap import indent

import numpy as np
import pytest

from conformance import check
from conformance.evaluators import Launch, open_evaluator
from conformance.evaluators.worker.deadline import time_limit
from conformance.evaluators.worker.layouts import JOINT_LABELS
from conformance.evaluators.worker.repository import survey
from mpii_ref import InputError
from tests.evaluators import scorers
from tests.evaluators.own_scorers import LOOP
from tests.evaluators.scenes import TOTAL, ask, mixed_scene
from tests.evaluators.scorers import (
    COMMAND,
    DATASET,
    FUNCTION,
    HDF5,
    METER,
    OWN_NAMES,
    OWN_ORDER,
    PYTHON2_SCRIPT,
)

slow = pytest.mark.slow
needs_octave = pytest.mark.skipif(not shutil.which("octave"), reason="Octave is not installed")
GEOMETRY = "import torch, numpy\ndef distances(a, b): return numpy.linalg.norm(a - b, axis=2)"
ECHO = 'click.echo(f"PCKh: {mean:.2f}")'
LOGURU = 'from loguru import logger; logger.info("Mean {:.2f}", mean)'
PRETTY_TABLE = (
    "from prettytable import PrettyTable; table = PrettyTable(['Model', 'UBody', 'Mean'])"
    "; table.add_row(['ours', 0, round(mean, 2)]); print(table)"
)
PICTURE = """    draw_bars(mean)

def draw_bars(height):
    import matplotlib.pyplot as plt
    plt.xlim(0, plt.text(0, height, "").get_window_extent().width / 2)
"""
OWN_HDF5 = HDF5.replace('"part"', '"joints"').replace("(PART != 0).any(axis=2)", "VISIBLE > 0")
DIAGONAL = FUNCTION.replace("head_sizes", "head_diagonals").replace("<= threshold", "<= 0.3")
SCORED_NAMES = f"NAMES = {[*JOINT_LABELS[:6], *JOINT_LABELS[10:], 'neck', 'head']}"
FOURTEEN = FUNCTION.replace("[:, SCORED]", "") + SCORED_NAMES
HEADS = FUNCTION.replace("head_sizes[", "0.6 / np.hypot(*(heads[:, 2:] - heads[:, :2]).T)[")
HEADS = HEADS.replace("head_sizes", "heads")
HELPED = "from x import f\n" + FUNCTION.replace("np.linalg.norm", "f").replace("distance", "e")
LOADED = DATASET.replace("        labels = loadmat(gt_file)\n", "").replace("output_dir)", "labels)")
TOP, _, CLASS = DATASET.partition("@REGISTRY.register()\n")
CLASS_FACTORY = f"{TOP}def make_dataset():\n{indent(CLASS, '    ')}    return MPIIDataset"
IN_A_PACKAGE = "import pose.data as data\n" + DATASET.replace("cfg.DATASET.ROOT", "list(data.__path__)[0]")


def style(name, files, decimals, *notes, marks=slow):
    return pytest.param(files, decimals, notes, id=name, marks=marks)


@pytest.mark.parametrize(
    ("files", "decimals", "notes"),
    [
        style(
            "method",
            {"lib/dataset/mpii.py": DATASET, "lib/core/evaluate.py": scorers.PROXY, "eval/pckh.py": FUNCTION},
            9,
            "Found MPIIDataset.evaluate (lib/dataset/mpii.py, line 17).",
            "0-based predictions",
            "cfg.TEST.PCKH_THRESHOLD is 0.5, which we supply",
            "Also found compute_pckh (eval/pckh.py, line 4).",
            "To check it, give repo::eval/pckh.py:compute_pckh",
            "accuracy (lib/core/evaluate.py, line 3) scores heatmaps during training. That is not PCKh",
            marks=(),
        ),
        style("function", {"metrics.py": FUNCTION}, 9, "fractions", "We supply the head sizes", marks=()),
        style("meter", {"meter.py": METER}, 3, "it is a meter", "a precision of 0.001 points", marks=()),
        style("python2", {"src/eval/pckh.py": PYTHON2_SCRIPT}, 2, "the printed 'Mean'", marks=()),
        style(
            "json",
            {"tools/eval.py": scorers.JSON_SCRIPT, "lib/metrics/geometry.py": GEOMETRY, "x/valid.json": "[]"},
            1,
            "reads the labels from valid.json",
        ),
        style("hdf5", {"eval.py": HDF5}, 9, "reads the labels from valid.h5"),
        style(
            "own order",
            {"measures.py": OWN_ORDER, "skeleton.py": OWN_NAMES},
            9,
            "its own joint order, as skeleton.py names them",
            "x, y, width, height",
            "-1 as the coordinates of a joint without a label",
            "a missing one is put far away",
        ),
        style(
            "people last",
            {
                "m.py": FUNCTION.replace("axis=2) / head_sizes[:, None]", "axis=1) / head_sizes").replace(
                    ":, SC", "SC"
                )
            },
            9,
            "(joints, xy, people)",
        ),
        style(
            "diagonal", {"m.py": FUNCTION.replace("/ head_sizes", "/ 0.6 / head_sizes")}, 9, "box's diagonal"
        ),
        style("unwrapped", {"m.py": FUNCTION.replace("- targets", ".cpu().numpy() - targets")}, 9),
        style(
            "float32", {"m.py": FUNCTION.replace("return", "return np.float32(").rstrip() + ")"}, 4, "0.0001"
        ),
        style(
            "caller's threshold",
            {"m.py": FUNCTION.replace("=0.5", "=0.2"), "run.py": "compute_pckh(a, b, c, d, threshold=0.5)"},
            9,
            "as a caller in the checkout passes it",
        ),
        style("ids of its order", {"m.py": OWN_ORDER, "layout.py": scorers.OWN_IDS}, 9, "as layout.py names"),
        style(
            "converted predictions",
            {"mpii.py": DATASET.replace("= preds[:, :, :2]", "= to_mpii(preds)") + scorers.TO_MPII},
            9,
            "predictions have the 16 joints that mpii.py names",
        ),
        style(
            "a marker that only a list of three shows",
            {"m.py": scorers.BY_NAME.replace("label != [0.0, 0.0, 0.0]", "repr(label) != '[0.0, 0.0, 0.0]'")},
            9,
        ),
        style("a package's path", {"mpii.py": IN_A_PACKAGE, "pose/data/__init__.py": ""}, 9),
        style("a missing package's path", {"mpii.py": IN_A_PACKAGE}, 9),
        style("loaded labels", {"mpii.py": LOADED}, 9, "labels has the variables of gt_valid.mat"),
        style("class factory", {"mpii.py": CLASS_FACTORY}, 9, "Found make_dataset"),
        style("heads", {"m.py": HEADS}, 9, "heads is the head box"),
        style("a helper of any name", {"m.py": HELPED, "x.py": "from numpy.linalg import norm as f"}, 9),
        style("named diagonal", {"m.py": DIAGONAL}, 9, "head_diagonals is the head box's diagonal"),
        style("14 joints", {"m.py": FOURTEEN}, 9, "the 14 scored joints alone"),
        style("14 names for a table", {"m.py": FUNCTION + SCORED_NAMES}, 9, "MPII's joint order"),
        style("under a condition", {"m.py": "if True:\n" + indent(FUNCTION, "    ")}, 9),
        style(
            "squeezed",
            {"m.py": FUNCTION.replace("& mask", "& mask\n    right = right.squeeze()")},
            9,
            "It cannot score one person alone",
        ),
        style("by name", {"m.py": scorers.BY_NAME}, 9, "0 as the coordinates of a joint"),
        style("called meter", {"m.py": scorers.CALLED_METER}, 9, "__call__ gets the people 1 at a time"),
        style("command", {"m.py": COMMAND}, 2, "threshold is 0.5, as in the default of its option"),
        style("prettytable", {"m.py": COMMAND.replace(ECHO, PRETTY_TABLE)}, 2, "the printed 'Mean'"),
        style("loguru", {"m.py": COMMAND.replace(ECHO, LOGURU)}, 2, "the printed 'Mean'"),
        style("picture", {"m.py": COMMAND + PICTURE}, 2),
        style("spread out", scorers.SPREAD_OUT, 9, "Found evaluate (lib/core/evaluate.py"),
        style("python 3.6", {"m.py": FUNCTION + "def train(batch): return batch.cuda(async=True)"}, 9),
        style(
            "only float32",
            {"m.py": FUNCTION.replace("    right", "    assert predictions.dtype == 'f4'\n    right")},
            9,
            "arrays are float32",
        ),
        style("own h5", {"eval.py": OWN_HDF5}, 9, "visible marks the joints that are annotated"),
        style(
            "hourglass json",
            {
                "tools/eval.py": scorers.JSON_SCRIPT.replace('"scale"', '"scale_provided"').replace(
                    "json.load(file)", '[each for each in json.load(file) if each["isValidation"]]'
                ),
                "lib/metrics/geometry.py": GEOMETRY,
            },
            1,
        ),
        style(
            "matlab", {"evaluation/eval_PCKh.m": scorers.MATLAB}, 2, "the script", marks=(slow, needs_octave)
        ),
    ],
)
def test_a_right_scorer_gives_the_right_total(total, files, decimals, notes):
    found, said = total(files)
    assert found == pytest.approx(TOTAL, abs=0.5 * 10.0**-decimals)
    assert [each for each in notes if each not in said] == []


@slow
@pytest.mark.parametrize("python", os.environ.get("MPII_OLD_PYTHONS", "").split(":"))
@pytest.mark.parametrize("source", [FUNCTION, METER, LOOP], ids=["function", "meter", "loop"])
def test_old_interpreters(total, python, source):
    if not python:
        pytest.skip("set MPII_OLD_PYTHONS")
    assert total({"m.py": source}, python=Path(python))[0] == pytest.approx(TOTAL, abs=1e-3)


@slow
@pytest.mark.parametrize("spec", ["repo/b.py", "repo::b.py:compute_pckh", "repo/b.py:compute_pckh"])
def test_one_scorer_is_selected(total, spec):
    assert "Found compute_pckh (b.py" in total({"mpii.py": DATASET, "b.py": FUNCTION}, spec)[1]


@slow
@pytest.mark.parametrize(
    ("source", "right", "wrong", "cause"),
    [
        (DATASET, "0.6 * np", "np", {"head-factor", "threshold"}),
        (DATASET, "+ 1.0", "+ 2.0", {"pixel-offset"}),
        (DATASET, "+ 1.0", "- 1.0", {"pixel-offset"}),
        (DATASET, "error <=", "error <", {"strict-threshold"}),
        (FUNCTION, "=0.5", "=0.6", {"head-factor", "threshold"}),
        (FUNCTION, "5, 8", "5, 6, 7, 8", {"total-with-pelvis-and-thorax"}),
    ],
)
def test_a_fault_is_not_taken_for_a_convention(write, source, right, wrong, cause):
    write("repo/mpii.py", source.replace(right, wrong))
    report = check("repo", output=["total"], case=["single/ruler/*", "single/threshold/*", "single/joints/*"])
    assert not report.conforms
    assert cause & set(report.deviations)


@slow
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"eval.py": HDF5.replace("(PART != 0).any(axis=2)", "VISIBLE > 0")}, None),
        ({"mpii.py": DATASET, "experiments/mpii.yaml": "TEST:\n  PCKH_THRESHOLD: 0.2"}, 0),
        ({"m.py": COMMAND.replace("default=0.5", "default=0.2")}, 0),
        ({"pckh.py": PYTHON2_SCRIPT.replace("100. * right[scored]", "100 * right[scored]")}, 78),
    ],
    ids=["visible joints only", "configured threshold", "option", "whole-number division"],
)
def test_what_the_repository_really_does_is_kept(total, files, expected):
    found, _ = total(files)
    assert abs(found - TOTAL) > 0.1
    assert expected in (None, found)


@slow
def test_our_markers_are_not_blamed_on_it(write):
    write("repo/skeleton.py", OWN_NAMES)
    write("repo/measures.py", OWN_ORDER)
    cases = ["single/coordinates/minus-one", "single/missing/prediction", "single/missing/annotation"]
    assert check("repo", case=cases).conforms


@pytest.mark.parametrize(
    ("source", "message"),
    [
        pytest.param(OWN_ORDER, "either an order of its own or a wrong joint id", marks=slow),
        pytest.param(FUNCTION.replace("return", "return 0.5 *"), "perfect predictions score 0.5", marks=slow),
        pytest.param(FUNCTION.replace("(distance <=", "(0 <="), "0 for distant ones", marks=slow),
        pytest.param(
            FUNCTION.replace("head_sizes", "norm").replace("<= threshold", "<= 0.1"),
            "an input may mean something else",
            marks=slow,
        ),
        pytest.param(
            DATASET.replace('"Mean": 100', '"Mean": 90').replace('table["Mean"]', "rates.mean()"),
            "'Mean' goes from 90",
            marks=slow,
        ),
        pytest.param(
            "import no_torch\n" + FUNCTION.replace("np.linalg", "no_torch"),
            r"scoring needs no_torch\.norm.*--python",
            marks=slow,
        ),
        pytest.param(
            COMMAND.replace(ECHO, "import no_pandas; return no_pandas.DataFrame([{'Mean': mean}])"),
            r"scoring needs no_pandas\.DataFrame",
            marks=slow,
        ),
        pytest.param(
            FUNCTION.replace("sizes[:, None]", "sizes.unsqueeze(1)"),
            "scoring needs torch.*--python",
            marks=(slow, pytest.mark.skipif(bool(find_spec("torch")), reason="torch is installed")),
        ),
        pytest.param(FUNCTION.replace("    right", "    exit(3)\n    right"), "it exits with 3", marks=slow),
        (FUNCTION.replace("    right", "    __import__('os')._exit(4)\n    right"), "exited with status 4"),
        pytest.param(FUNCTION.replace("    right", "    while 1: pass\n    right"), "it hangs", marks=slow),
    ],
    ids=[
        "order",
        "half",
        "always",
        "vague name",
        "odd total",
        "package",
        "table",
        "tensors",
        "exit",
        "hard exit",
        "hang",
    ],
)
def test_without_a_proof_there_is_no_verdict(total, source, message):
    with pytest.raises(InputError, match=f"(?s)no verdict on repo.*{message}.*def single"):
        total({"mpii.py": source}, timeout=2 if "hangs" in message else 30)


@slow
@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (" / mask[:, SCORED].sum()", "", "perfect predictions score 98"),
        ("predictions - targets", "4 * (predictions - targets)", "an input may mean something else"),
        (
            "head_sizes[:, None]",
            "abs(targets[:, 3:4, 1] - targets[:, 4:5, 1])",
            "does not follow",
        ),
    ],
    ids=["a count of 98 is no percentage", "heatmap cells", "a thigh is no head"],
)
def test_what_only_looks_like_pckh_gets_no_verdict(total, right, wrong, message):
    with pytest.raises(InputError, match=message):
        total({"m.py": FUNCTION.replace(right, wrong)})


@slow
def test_a_scorer_of_any_joints_is_said_to_get_all_16(total):
    assert "We give it all 16 joints" in total({"m.py": FUNCTION.replace("[:, SCORED]", "")})[1]


@slow
def test_a_column_is_read_at_the_threshold_of_total(write):
    write("repo/m.py", FUNCTION + scorers.TABLES)
    with open_evaluator("repo::m.py:print_tables", Launch()) as evaluator:
        answer = ask(evaluator, mixed_scene())
    assert answer == pytest.approx({"total": TOTAL, "head": 80})


@slow
def test_settings_that_scoring_never_uses_are_not_listed(total):
    source = DATASET.replace("super().__init__(cfg)", "self.turn = cfg.ROT_FACTOR")
    _, said = total({"mpii.py": source, "mpii.yaml": "ROT_FACTOR: 30"})
    assert ("PCKH_THRESHOLD" in said, "ROT_FACTOR" in said) == (True, False)


@slow
def test_a_package_reads_its_own_settings(total, write, monkeypatch):
    settings = write("home/.framework/valid.json", '{"floatx": "float64"}')
    monkeypatch.setenv("HOME", str(settings.parents[1]))
    source = f"import json\nKIND = json.load(open({str(settings)!r}))['floatx']\n{FUNCTION}"
    assert total({"m.py": source.replace("- targets", "- targets.astype(KIND)")})[0] == pytest.approx(TOTAL)


@slow
def test_the_printed_glue_runs(write):
    """Its Total is halved, so it is declined. The glue needs only that undone."""
    write("repo/m.py", FUNCTION.replace("return", "return 50 *"))
    with pytest.raises(InputError) as declined:
        check("repo")
    message = str(declined.value)
    write("mpii_glue.py", message[message.index("from conformance") :].replace("(result,", "(2 * result,"))
    with open_evaluator("mpii_glue.py:single", Launch()) as evaluator:
        assert ask(evaluator, mixed_scene())["total"] == pytest.approx(TOTAL)


@slow
def test_writes_lead_into_a_scratch_folder(total, tmp_path):
    litter = f"""
    import os, pathlib, shutil
    open({str(tmp_path / "outside.txt")!r}, "w").close()
    os.makedirs("results/run1")
    distance.tofile({str(Path.cwd() / "repo/errors.bin")!r})
    np.save(os.path.join(os.path.dirname(__file__), "errors.npy"), distance)
    pathlib.Path({str(Path.cwd() / "repo/m.py")!r}).write_text("overwritten")
    os.remove({str(Path.cwd() / "repo/keep.txt")!r})
    shutil.rmtree({str(Path.cwd() / "repo/logs")!r})
    right"""
    files = {"m.py": FUNCTION.replace("\n    right", litter), "keep.txt": "", "logs/old.txt": ""}
    assert total(files)[0] == pytest.approx(TOTAL)
    assert not (tmp_path / "outside.txt").exists()


@slow
def test_the_command_takes_a_folder_with_data_and_a_baseline(write, mpii):
    write("my.repo/m.py", FUNCTION)
    sample = Path(__file__).parents[2] / "examples/sample"
    options = ["--case", "single/joints/*", "--baseline", "pins.json"]
    assert mpii("check", "my.repo", *options, "--update").returncode == 0
    result = mpii(
        "check", "my.repo", *options, "--json", "--data", sample / "release.mat", sample / "baseline.npy"
    )
    (row,) = (each for each in json.loads(result.stdout)[0]["impact"] if each["data"] == "baseline")
    assert (result.returncode, row["observed"]) == (0, pytest.approx(row["official"]))


@slow
def test_fuzzing_takes_a_folder(write, mpii):
    write("repo/m.py", FUNCTION.replace("5, 8", "5, 6, 7, 8"))
    result = mpii("fuzz", "repo", "--count", "30")
    assert (result.returncode, "mpii check repo --cases fuzz-case.json" in result.stdout) == (1, True)


@slow
def test_the_pytest_marker_takes_a_folder(write):
    write("repo/m.py", FUNCTION.replace("<= threshold", "< threshold"))
    marker = "pytest.mark.mpii('repo', cases=['single/threshold/exactly-half', 'single/joints/upper-neck'])"
    write("test_it.py", f"import pytest\n@{marker}\ndef test_mpii(mpii_case): mpii_case.check()")
    result = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert "1 failed, 1 passed" in result.stdout


def test_a_column_that_is_always_nan_is_a_fault_of_a_scorer_that_reads_a_label_file(write):
    write("repo/mpii.py", DATASET.replace('{"Knee"', '{"Head": np.nan, "Knee"'))
    with open_evaluator("repo", Launch()) as evaluator:
        answer = ask(evaluator, mixed_scene())
    assert (answer["total"], answer["head"]) == pytest.approx((TOTAL, np.nan), nan_ok=True)


def test_our_reading_of_a_checkout_does_not_use_up_the_scorers_time(tmp_path, monkeypatch):
    timers = []
    monkeypatch.setattr(
        survey, "source_files", lambda *_: timers.append(signal.getitimer(signal.ITIMER_REAL)) or ()
    )
    with time_limit():
        survey.setting(tmp_path, "threshold", "")
        assert signal.getitimer(signal.ITIMER_REAL)[0] > 0
    assert set(timers) == {(0, 0)}

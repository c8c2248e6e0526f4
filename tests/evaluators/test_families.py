"""A scorer of each family is found, called and proven. Faults stay faults, and doubt gives no verdict."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from conformance import check
from conformance.cases import MultiScene
from conformance.evaluators import Launch, open_evaluator
from mpii_ref import InputError
from tests.evaluators import scorers
from tests.evaluators.scenes import TOTAL, ask, group, mixed_scene, people
from tests.evaluators.scorers import DATASET, FUNCTION, MMPOSE, OWN_NAMES, OWN_ORDER, PRINCETON, SCRIPT

slow = pytest.mark.slow
needs_octave = pytest.mark.skipif(not shutil.which("octave"), reason="Octave is not installed")
TAKES_PREDS = "    def evaluate(self, cfg, preds, output_dir):\n"
BATCHES = """    def evaluate(self, results, res_folder=None):
        cfg = self.cfg
        preds = np.concatenate([batch["preds"][batch["bbox_ids"]] for batch in results])
"""
PEOPLE = """    def evaluate(self, outputs, cfg, epoch, writer):
        preds = np.stack([pose[0] for pose, box, path in outputs])
"""
TENSORS = "import torch\n" + FUNCTION.replace("np.linalg.norm", "torch.linalg.norm")
# As TensorFlow does, it refuses to subtract arrays of two precisions.
ONE_PRECISION = DATASET.replace("import os", "import os, numpy as tf").replace(
    'preds.transpose(1, 2, 0) - labels["pos_gt_src"]',
    'tf.subtract(preds.transpose(1, 2, 0), labels["pos_gt_src"].astype(tf.float32), casting="no")',
)
MOVES_AWAY = DATASET.replace("        return table", "        os.chdir(os.sep)\n        return table")
LOOP_OF_TABLES = SCRIPT.replace("    main(parser.parse_args())", "    args = parser.parse_args()")
LOOP_OF_TABLES += "    for args.threshold in (0.5, 0.1): main(args)"
HALF_MADE = "self.factor = np.ones(1)\n        self.factor *= np.load('factor.npy')\n        self.limit ="


def case(name, files, decimals, *notes, marks=()):
    return pytest.param(files, decimals, notes, id=name, marks=marks)


@pytest.mark.parametrize(
    ("files", "decimals", "notes"),
    [
        case(
            "gt_valid.mat, as a method",
            {"lib/dataset/mpii.py": DATASET, "eval/pckh.py": FUNCTION},
            9,
            "Found MPIIDataset.evaluate (lib/dataset/mpii.py, line 17).",
            "In place of its label file",
            "it adds 1 to the predictions",
            "We set cfg.TEST.PCKH_THRESHOLD to 0.5.",
            "To check it, give repo::eval/pckh.py:compute_pckh",
        ),
        case("gt_valid.mat, as a script", {"evaluation/eval.py": SCRIPT}, 3, "a precision of 0.001 points"),
        case("gt_valid.mat, in MATLAB", {"eval_PCKh.m": scorers.MATLAB}, 2, "the script", marks=needs_octave),
        case("mmpose", {"metrics.py": MMPOSE}, 9, "We supply the head sizes"),
        case("princeton-vl", {"test.py": PRINCETON}, 1, "results as fractions"),
        case("arrays", {"metrics.py": FUNCTION}, 9, "We take mask to mean that a joint is annotated"),
        case("mpii_ref", {"score.py": scorers.ON_THE_REFERENCE}, 9, "it adds 1 to the predictions"),
        case("mmeval", {"metrics.py": scorers.MMEVAL}, 9, marks=slow),
        case("Python 2", {"src/eval/pckh.py": scorers.PYTHON2_SCRIPT}, 2, "calls 'Mean'", marks=slow),
        case("batches", {"mpii.py": DATASET.replace(TAKES_PREDS, BATCHES)}, 9, marks=slow),
        case("another folder", {"mpii.py": MOVES_AWAY}, 9, marks=slow),
        case("one precision", {"mpii.py": ONE_PRECISION}, 9, marks=slow),
        case("tuples", {"mpii.py": DATASET.replace(TAKES_PREDS, PEOPLE)}, 9, marks=slow),
        case(
            "own order",
            {"measures.py": OWN_ORDER, "skeleton.py": OWN_NAMES},
            9,
            "pelvis and thorax at the places 0 and 1, as in skeleton.py",
            "-1 as the coordinates of a joint without a label",
            "a missing one is put far away",
            marks=slow,
        ),
        case(
            "a default that is overridden",
            {"m.py": FUNCTION.replace("=0.5", "=0.2"), "run.py": "compute_pckh(a, b, c, d, threshold=t)"},
            9,
            "We set threshold to 0.5.",
            marks=slow,
        ),
    ],
)
def test_a_right_scorer_gives_the_right_total(total, files, decimals, notes):
    found, said = total(files)
    assert found == pytest.approx(TOTAL, abs=0.5 * 10.0**-decimals)
    assert [each for each in notes if each not in said] == []


@slow
def test_a_function_of_tensors_gets_tensors(total):
    pytest.importorskip("torch")
    assert total({"m.py": TENSORS})[0] == pytest.approx(TOTAL, abs=1e-4)


@pytest.mark.parametrize("files", [scorers.POSEVAL, {"utils/ap.py": scorers.PPN}], ids=["poseval", "ppn"])
def test_a_multi_person_scorer_gets_each_joint_in_its_place(write, files):
    for name, source in files.items():
        write(f"repo/{name}", source)
    people = group()
    people["pred"][1, 15, :2] += 16  # The less confident left wrist is wrong, which halves its AP.
    with open_evaluator("repo", Launch()) as evaluator:
        answer = ask(evaluator, MultiScene([people]))
    assert {key: value for key, value in answer.items() if value != 100 and key != "wrist"} == pytest.approx(
        {"joints.left_wrist": 50, "total": 100 - 50 / 14}
    )


@slow
@pytest.mark.parametrize("python", os.environ.get("MPII_OLD_PYTHONS", "").split(os.pathsep))
@pytest.mark.parametrize(
    "source", [DATASET, DATASET.replace(TAKES_PREDS, BATCHES), SCRIPT, MMPOSE, FUNCTION], ids=range(5)
)
def test_old_interpreters(total, python, source):
    if not python:
        pytest.skip("set MPII_OLD_PYTHONS")
    assert total({"m.py": source}, python=Path(python))[0] == pytest.approx(TOTAL, abs=1e-3)


@slow
@pytest.mark.parametrize("python", os.environ.get("MPII_OLD_PYTHONS", "").split(os.pathsep))
def test_glue_in_an_old_interpreter_that_has_our_package_on_its_path(write, monkeypatch, python):
    if not python:
        pytest.skip("set MPII_OLD_PYTHONS")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    write(
        "mine.py", "from conformance import glue\ndef single(gt, pred, box): return glue.head_sizes(box)[0]"
    )
    with open_evaluator("mine.py:single", Launch(python=Path(python))) as evaluator:
        assert ask(evaluator, people()) == {"total": 30}


@slow
@pytest.mark.parametrize(
    ("source", "right", "wrong", "cause"),
    [
        (DATASET, "0.6 * np", "np", {"head-factor", "threshold"}),
        (DATASET, "cfg.TEST.PCKH_THRESHOLD", "0.6", {"head-factor", "threshold"}),
        (DATASET, "+ 1.0", "+ 2.0", {"pixel-offset"}),
        (DATASET, "+ 1.0", "- 1.0", {"pixel-offset"}),
        (DATASET, "error <=", "error <", {"strict-threshold"}),
        (SCRIPT, "default=0.5", "default=0.4", {"head-factor", "threshold"}),
        (MMPOSE, "thr=0.5", "thr=0.6", {"head-factor", "threshold"}),
        (FUNCTION, "=0.5", "=0.6", {"head-factor", "threshold"}),
        (FUNCTION, "5, 8", "5, 6, 7, 8", {"total-with-pelvis-and-thorax"}),
    ],
    ids=lambda each: each if isinstance(each, str) and "\n" not in each else "",
)
def test_a_fault_is_not_taken_for_a_convention(write, source, right, wrong, cause):
    write("repo/mpii.py", source.replace(right, wrong))
    report = check("repo", output=["total"], case=["single/ruler/*", "single/threshold/*", "single/joints/*"])
    assert not report.conforms
    assert cause & set(report.deviations)


@slow
def test_python_2_keeps_its_division(total):
    source = scorers.PYTHON2_SCRIPT.replace("100. * right[scored]", "100 * right[scored]")
    assert total({"pckh.py": source})[0] == 78


@slow
def test_our_markers_are_not_blamed_on_it(write):
    write("repo/skeleton.py", OWN_NAMES)
    write("repo/measures.py", OWN_ORDER)
    cases = ["single/coordinates/minus-one", "single/missing/prediction", "single/missing/annotation"]
    assert check("repo", case=cases).conforms


@slow
def test_a_scorer_on_the_reference_conforms(write):
    write("repo/score.py", scorers.ON_THE_REFERENCE)
    assert check("repo").conforms


@slow
def test_a_column_that_is_always_nan_is_judged(write):
    write("repo/mpii.py", DATASET.replace('{"Knee"', '{"Head": np.nan, "Knee"'))
    with open_evaluator("repo", Launch()) as evaluator:
        answer = ask(evaluator, mixed_scene())
    assert (answer["total"], answer["head"]) == pytest.approx((TOTAL, np.nan), nan_ok=True)


def doubt(name, source, message, marks=slow):
    return pytest.param(source, message, id=name, marks=marks)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        doubt("order", OWN_ORDER, "an order of its own, or wrong ids", marks=()),
        doubt("half", FUNCTION.replace("return", "return 0.5 *"), "do not get full marks, but 0.5"),
        doubt("count", FUNCTION.replace(" / mask[:, SCORED].sum()", ""), "do not get full marks, but 98"),
        doubt("always", FUNCTION.replace("(distance <=", "(0 <="), "distant predictions do not score 0"),
        doubt("columns", MMPOSE.replace("dict(", "dict(Knee=100 * right[:, 0].mean(), "), "0 moves knee"),
        doubt("diagonal", FUNCTION.replace("/ head_sizes", "/ 0.6 / head_sizes"), "may mean something else"),
        doubt(
            "cells", FUNCTION.replace("(predictions - targets", "(4 * (predictions - targets)"), "0.12 head"
        ),
        doubt("thigh", FUNCTION.replace("head_sizes[:, None]", "130"), "does not follow each person's head"),
        doubt("occluded", PRINCETON.replace('part == "all" or ', ""), "do not get full marks"),
        doubt("confidence", DATASET.replace("= preds[:, :, :2]", "= preds[preds[..., 2] > 0]"), "IndexError"),
        doubt("setting", DATASET.replace("0.6", "cfg.TEST.BIAS"), "we have no value for cfg.TEST.BIAS"),
        doubt("tables", LOOP_OF_TABLES, "prints 'Mean' more than once"),
        doubt(
            "half-made attribute",
            DATASET.replace("self.limit =", HALF_MADE).replace("0.6", "self.factor"),
            "scoring needs self.factor",
        ),
        doubt(
            "package",
            "import absent\n" + FUNCTION.replace("np.linalg", "absent"),
            r"scoring needs absent\.norm.*--python",
        ),
        doubt("exit", FUNCTION.replace("    right", "    __import__('os')._exit(4)\n    right"), "status 4"),
    ],
)
def test_without_a_proof_there_is_no_verdict(total, source, message):
    with pytest.raises(InputError, match=f"(?s)no verdict on repo.*{message}.*mpii verify.*def single"):
        total({"mpii.py": source})


@slow
def test_a_hang_in_compiled_code_ends_with_the_first_timeout(total):
    hang = "    sum(__import__('itertools').repeat(0))\n    right"
    with pytest.raises(InputError, match=r"7 people, it fails: gave no answer in 1\.5 s"):
        total({"m.py": FUNCTION.replace("    right", hang)}, timeout=1.5)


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

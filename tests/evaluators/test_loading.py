"""Only what scoring needs is loaded, and it keeps its meaning."""

import sys
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

import mpii_ref
from conformance import check, glue
from conformance.evaluators import Launch, open_evaluator
from conformance.evaluators.drivers.results import to_json
from conformance.evaluators.loading.failures import Missing
from mpii_ref import InputError
from tests.evaluators.scenes import ask, people
from tests.evaluators.scorers import DATASET


@pytest.fixture(autouse=True)
def forget_refusals():
    yield
    Missing.raised.clear()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import absent, sys\nsys.exit(1)\nabsent.train()\ndef f(): return 1", 1),
        ("a = 1\nb = a\na = 2\ndef f(): return a, b", (2, 1)),
        ("a = 1\nb = a\na = 2\ndef f(): return b, a", (1, 2)),
        ("ids = [5, 6]\nids.remove(6)\ndef f(): return ids", [5]),
        ("a = 1\ndef setup():\n global a\n a = 2\nsetup()\ndef f(): return a", 2),
        ("a = 1\nif __name__ == '__main__':\n a = 2\ndef f(): return a", 1),
        ("try:\n import absent\nexcept ImportError:\n absent = None\ndef f(): return absent", None),
        ("from numpy import *\ndef f(): return sum([[1, 2]], 1)[0]", 3),
        ("from pkg.inner import two\ndef f(): return two", 2),
        ("import absent\n@absent.jit(fast=True)\ndef f(a: absent.Tensor = 3): return a", 3),
        ("from tqdm import tqdm\ndef f(): return list(tqdm([1]))", [1]),
        ("def f():\n\tprint 'a', (1,\n 2)\n\treturn 7 / 2, 7. / 2, range(2) + [010]", (3, 3.5, [0, 1, 8])),
        ("from __future__ import division\ndef f():\n print 'print x'\n return 7 / 2", 3.5),
        ("def f():\n try: raise KeyError, 'k'\n except KeyError, e: return {1: 2L}.has_key(1)", True),
    ],
)
def test_a_function_is_loaded_alone(write, source, expected):
    write("pkg/__init__.py", "raise SystemExit")
    write("pkg/inner.py", "import absent\nfrom .base import one\ntwo = one + 1")
    write("pkg/base.py", "one = 1")
    assert glue.load(write("m.py", source), "f")() == expected


@pytest.mark.parametrize(
    "use", ["absent.limit > 1", "absent.clip(np.zeros(2))", "1 if absent.flag else 2", "k + 1"]
)
def test_a_stand_in_never_gives_a_value(write, use):
    function = glue.load(write("m.py", f"import absent, numpy as np\nk = 1 / 0\ndef f(): return {use}"), "f")
    with pytest.raises(Missing):
        function()


def test_a_plain_function_survives_its_files_imports(write):
    write("m.py", "import absent\ndef single(gt, pred, box): return absent.f(gt) if len(gt) == 3 else 50")
    with open_evaluator("m.py:single", Launch()) as evaluator:
        assert ask(evaluator, people()) == {"total": 50}
        with pytest.raises(InputError, match=r"no verdict.*scoring needs absent\.f.*--python"):
            ask(evaluator, people(3))


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Name, Sho., Mean\nhg4  90.5  --", {"total": np.nan, "columns": {"shoulder": 90.5}}),
        (
            "| Arch | Hip | Mean | Mean@0.1 |\n|---|---|\n| r50 | -100 | 88 | 21 |",
            {"total": 88, "columns": {"hip": -100}, "at": {"0.1": 21}},
        ),
        ("12:00:01 step 3 PCKh@0.5: 50.0\n12:00:02 step 4 PCKh@0.5: 88.4%", {"total": 88.4}),
        ("visible :\ntotal : 93\nall :\ntotal : 88 , count: 12", {"total": 88}),
        (
            "{'Knee': np.float64(80.0), 'Mean@0.1': np.float32(21.5)}",
            {"columns": {"knee": 80}, "at": {"0.1": 21.5}},
        ),
        ([("Head :", np.array([96.0])), ("PCKh@0.5:", 88)], {"total": 88, "columns": {"head": 96}}),
        (88.4, {"total": 88.4}),
    ],
)
def test_tables(table, expected):
    np.testing.assert_equal(glue.read_table(table), expected)


def test_glue_for_a_method_that_reads_its_labels(write):
    evaluate = glue.load(
        write("m.py", DATASET.replace("savemat(os", "print(os")), "MPIIDataset.evaluate", limit=0.5
    )
    config = SimpleNamespace(DATASET=SimpleNamespace(ROOT="..", TEST_SET="valid"))
    scene = people(error=15)
    gt, pred = glue.zero_based(scene.gt, scene.pred)
    with glue.labels_at("../annot/gt_valid.mat", gt, scene.head_box) as path:
        assert glue.read_table(evaluate(config, pred, None))["total"] == 100
        assert "pred.mat" in glue.printed(evaluate, config, pred, None)
    assert not path.exists()


@pytest.mark.parametrize("name", ["gt_valid.mat", "valid.json", "valid.h5"])
def test_written_labels_read_back(name):
    scene = people()
    scene.gt[0, 3] = np.nan
    with glue.labels_at(name, scene.gt, scene.head_box) as path:
        truth = mpii_ref.read_truth(path)
    np.testing.assert_equal(truth.gt, scene.gt)
    assert truth.head_size == pytest.approx([30, 30])


def test_a_meter_gets_batches():
    batches = []
    glue.run_meter(lambda *arrays: batches.append(arrays), [1, 2, 3], "abc", batch=2)
    assert batches == [([1, 2], "ab"), ([3], "c")]


def test_results_keep_every_key_and_may_be_objects():
    @dataclass
    class Result:
        Total: float
        auc: None = None

    assert to_json(Result(88.0)) == {"Total": 88.0}
    assert to_json({"Total": np.float32(1), "model": sys}) == {"Total": 1, "model": "<module>"}
    options = {"case": ["single/joints/head-top"]}
    assert check(lambda gt, pred, box: mpii_ref.pckh(gt, pred, mpii_ref.head_size(box)), **options).conforms

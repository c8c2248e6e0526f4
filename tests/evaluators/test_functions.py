"""Plain functions: how they are found, what they are given, and what they may return."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

import conformance
from conformance.answers import NoAnswer
from conformance.cases.scene import MultiScene
from conformance.evaluators import remote
from conformance.evaluators.interface import Identity, Launch
from conformance.evaluators.opening import open_evaluator
from mpii_ref import InputError
from tests.evaluators.scenes import ask, group, people, values

FUNCTIONS = """
    def single(gt, pred, head_box, threshold=0.5): return len(gt)
    def multi(groups, a=1, b=2): return sum(len(group["pred"]) for group in groups)
    def either(*arguments): return len(arguments)
    def neither(gt, pred): return 0
    def rounded(gt, pred, head_box): return 1.5
    rounded.decimals = 1
    def odd(gt, pred, head_box): return 1.5
    odd.decimals = "one"
"""


def test_a_function_that_calls_its_head_box_a_size_still_gets_the_box(tmp_path):
    (path := tmp_path / "mine.py").write_text(
        "import mpii_ref\n"
        "def pckh(gt, pred, head_size):\n"
        "    return mpii_ref.pckh(gt, pred, mpii_ref.head_size(head_size)).total\n"
    )
    assert conformance.check(f"{path}:pckh", case="single/head/*").conforms


def test_a_file_declares_its_task_and_precision(write):
    spec = f"{write('mine.py', FUNCTIONS)}:rounded"
    with open_evaluator(spec, Launch()) as evaluator:
        assert evaluator.identity == Identity(spec, ("single",), decimals=1)
        assert ask(evaluator, people()) == {"total": 1.5}


def test_a_module_is_found_in_the_current_folder(write):
    write("lib/mine.py", FUNCTIONS)
    with open_evaluator("lib.mine:multi", Launch()) as evaluator:
        assert ask(evaluator, MultiScene([group(2), group(3)])) == {"total": 5}


@pytest.mark.parametrize("name", ["metric", "json", "subject", "v1.2"])
def test_a_file_imports_its_siblings_and_leaves_no_cache(write, name):
    write("lib/results.py", "VALUE = 7")  # The worker has a module of this name too.
    write(f"lib/{name}.py", "import results\ndef single(gt, pred, box): return results.VALUE")
    with open_evaluator(f"lib/{name}.py:single", Launch()) as evaluator:
        assert ask(evaluator, people()) == {"total": 7}
    assert not list(Path.cwd().rglob("__pycache__"))


def test_a_file_in_a_package_imports_relatively(write):
    write("src/pose/__init__.py", "")
    write("src/pose/constants.py", "VALUE = 7")
    write("src/pose/metric.py", "from .constants import VALUE\ndef single(gt, pred, box): return VALUE")
    with open_evaluator("src/pose/metric.py:single", Launch()) as evaluator:
        assert ask(evaluator, people()) == {"total": 7}


def test_the_task_option_settles_an_open_signature(write):
    write("mine.py", FUNCTIONS)
    with open_evaluator("mine.py:either", Launch(task="single")) as evaluator:
        assert ask(evaluator, people()) == {"total": 3}


@pytest.mark.parametrize(
    ("spec", "launch", "message"),
    [
        ("absent.py:single", Launch(), "there is no file .*absent.py"),
        ("absent:single", Launch(), "No module named 'absent'"),
        ("mine.py:other", Launch(), "no function 'other'. Its functions: single, multi"),
        ("mine.py:single", Launch(task="multi"), r"--task multi calls multi\(groups\)"),
        ("mine.py:either", Launch(), "give --task single or --task multi"),
        ("mine.py:neither", Launch(), r"must be callable as single\(gt, pred, head_box\) or multi"),
        ("mine.py:odd", Launch(), "odd.decimals must be a whole number"),
        ("mine.txt", Launch(), "unknown evaluator .* reference, toolkit, .*mmeval, .*pytorch-ppn"),
        ("mine.py:single", Launch(python=Path("nowhere/python")), "nowhere/python is not a program"),
        ("mine.py:single", Launch(python=Path("false")), "exited with status 1\nCheck that .* is Python 3"),
    ],
)
def test_a_wrong_request_is_one_clear_error(write, spec, launch, message):
    write("mine.py", FUNCTIONS)
    with pytest.raises(InputError, match=message), open_evaluator(spec, launch):
        pass


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import not_installed", r"mine.py, line 1.* -m pip install not_installed`"),
        ("def single(:", "SyntaxError"),
        ("\nraise SystemExit('no GPU')", r"SystemExit: no GPU \(mine.py, line 2\)"),
        ("import os; print('bye'); os._exit(3)", "exited with status 3; its last output: bye"),
    ],
)
def test_a_failing_import_is_one_clear_error(write, source, message):
    write("mine.py", source)
    with pytest.raises(InputError, match=message), open_evaluator("mine.py:single", Launch()):
        pass


def test_a_hang_on_import_is_one_clear_error(write, monkeypatch):
    write("mine.py", "import time; time.sleep(600)")
    monkeypatch.setattr(remote, "START_ALLOWANCE", 0)
    with (
        pytest.raises(InputError, match="cannot start: it gave no answer"),
        open_evaluator("mine.py:single", Launch(timeout=0.5)),
    ):
        pass


def interpreters():
    return [sys.executable, *filter(None, os.environ.get("MPII_OLD_PYTHONS", "").split(os.pathsep))]


@pytest.mark.parametrize("python", interpreters())
def test_arrays_arrive_bit_for_bit_and_fresh(write, python):
    source = """
        import numpy as np
        def single(gt, pred, head_box):
            sent = np.load("sent.npz")
            for name, array in dict(gt=gt, pred=pred, head_box=head_box).items():
                assert array.shape[1:] == sent[name].shape[1:]
                assert array.tobytes() == sent[name][: len(gt)].tobytes()
            gt += 1
            return gt.shape[0]
    """
    write("mine.py", source)
    scene = people()
    scene.gt[0, :4] = [[np.nan, np.inf], [-np.inf, -0.0], [0.1 + 0.2, 5e-324], [1.7e308, 1e22]]
    np.savez("sent.npz", **vars(scene))
    with open_evaluator("mine.py:single", Launch(python=Path(python))) as evaluator:
        assert [values(reply)["total"] for reply in evaluator.ask([people(0), scene, scene])] == [0, 2, 2]


def test_empty_groups_keep_their_shapes(write):
    write("mine.py", "def multi(groups): raise ValueError({k: v.shape for k, v in groups[0].items()})")
    with open_evaluator("mine.py:multi", Launch()) as evaluator:
        (reply,) = evaluator.ask([MultiScene([group(0)])])
    assert "{'gt': (0, 16, 2), 'pred': (0, 16, 3), 'head_box': (0, 4)}" in reply.message


@pytest.fixture(scope="module")
def returning(tmp_path_factory):
    """The reply of an evaluator that returns the value of an expression."""
    folder = tmp_path_factory.mktemp("returning")
    expression_file = tmp_path_factory.mktemp("expression") / "result"
    (folder / "mine.py").write_text(
        "import fractions, pathlib, numpy as np\n"
        "class Tensor:\n"
        "    def tolist(self): return 2.5\n"
        "loop = []; loop.append(loop)\n"
        f"def single(gt, pred, box): return eval(pathlib.Path({str(expression_file)!r}).read_text())\n"
    )
    with open_evaluator(f"{folder}/mine.py:single", Launch()) as evaluator:

        def reply(expression):
            expression_file.write_text(expression)
            return next(evaluator.ask([people()]))

        yield reply


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("np.float32(2.5)", {"total": 2.5}),
        ("np.array(2.5)", {"total": 2.5}),
        ("np.array([2.5])", {"total": 2.5}),
        ("Tensor()", {"total": 2.5}),
        ("fractions.Fraction(5, 2)", {"total": 2.5}),
        ("np.nan", {"total": np.nan}),
        ("np.ma.masked", {"total": np.nan}),
        ("-np.inf", {"total": -np.inf}),
        ("None", {}),
        ("{'total': np.int64(3), 'model': object(), 'log': loop}", {"total": 3}),
        ("{'at': {np.float32(0.1): Tensor()}, 'columns': {'hip': np.nan}}", {"hip": np.nan, "at.0.1": 2.5}),
        ("{'curve': np.arange(51)}", {f"curve.{step / 100:g}": step for step in range(51)}),
    ],
)
def test_numbers_of_any_kind_are_read(returning, expression, expected):
    assert values(returning(expression)) == pytest.approx(expected, nan_ok=True, abs=0, rel=0)


@pytest.mark.parametrize(
    "expression",
    ["'good' * 10**6", "True", "(1, 2)", "object()", "1j", "loop", "10**5000", "{'joints': np.zeros(16)}"],
)
def test_rubbish_is_a_crash_with_a_short_message(returning, expression):
    reply = returning(expression)
    assert isinstance(reply, NoAnswer)
    assert reply.outcome == "crash"
    assert len(reply.message) < 300
    assert "exited" not in reply.message

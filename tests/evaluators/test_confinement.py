"""What an evaluator writes or deletes does not reach the user's files."""

import shlex
from pathlib import Path

import pytest

from conformance.evaluators import Launch, confinement, open_command, open_evaluator
from mpii_ref import InputError
from tests.evaluators.scenes import TOTAL, ask, people
from tests.evaluators.scorers import FUNCTION

pytestmark = pytest.mark.skipif(not confinement.can_confine(), reason="this system has no Landlock")
LITTER = """
    import h5py, os, shutil
    assert open("../settings.txt").read() == "mine"
    np.save("preds.npy", predictions)
    assert np.load("preds.npy").shape == predictions.shape
    os.system("rm -rf output/*")
    os.makedirs("output/run", exist_ok=True)
    h5py.File(os.path.join(os.path.dirname(__file__), "preds.h5"), "w").close()
    right"""


@pytest.fixture(autouse=True)
def users_files(write, tmp_path, monkeypatch):
    monkeypatch.delenv(confinement.SWITCH, raising=False)
    names = ["preds.npy", "preds.h5", "output/result.txt", "settings.txt", "../settings.txt"]
    files = [write(f"{folder}/{name}", "mine") for folder in (".", "repo") for name in names]
    yield
    assert [each for each in files if not each.is_file() or each.read_text() != "mine"] == []


def test_a_scorer_in_a_folder_litters_only_its_copy(total):
    assert total({"m.py": FUNCTION.replace("\n    right", LITTER)})[0] == pytest.approx(TOTAL)


def test_a_function_litters_only_its_copy(write):
    write("mine.py", f"import numpy as np\ndef single(gt, predictions, box):{LITTER} = 7\n    return right")
    with open_evaluator(f"{Path.cwd()}/mine.py:single", Launch()) as evaluator:
        assert ask(evaluator, people()) == {"total": 7}


def test_a_program_litters_only_its_copy_whatever_paths_it_uses(program):
    remove = shlex.join(["rm", "-rf", "output", "../settings.txt", str(Path("repo/output").absolute())])
    command = program(f"os.system({remove!r}); reply(7)")
    with open_command(command, Launch()) as evaluator:
        assert ask(evaluator, people()) == {"total": 7}


@pytest.mark.parametrize(
    "statement",
    [
        "np.save(FOLDER + '/preds.npy', pred)",
        pytest.param("__import__('h5py').File(FOLDER + '/preds.h5', 'w')", marks=pytest.mark.slow),
        pytest.param("__import__('shutil').rmtree(FOLDER + '/output')", marks=pytest.mark.slow),
        pytest.param("open('../settings.txt', 'w')", marks=pytest.mark.slow),
    ],
)
def test_a_write_that_is_refused_is_no_failure_of_the_evaluator(write, statement):
    write(
        "mine.py", f"import numpy as np\nFOLDER = {str(Path.cwd())!r}\ndef single(gt, pred, box): {statement}"
    )
    with (
        pytest.raises(InputError, match=r"(?s)no verdict on mine\.py:single: .*only a copy of its folder"),
        open_evaluator("mine.py:single", Launch()) as evaluator,
    ):
        ask(evaluator, people())


def test_without_confinement_nothing_runs_unless_the_user_says_so(write, monkeypatch):
    log = Path("log.txt").absolute()
    write("mine.py", f"def single(gt, pred, box): return open({str(log)!r}, 'w').write('ran')")
    monkeypatch.setattr(confinement, "can_confine", lambda: False)
    with pytest.raises(InputError, match="set MPII_UNCONFINED=1"), open_evaluator("mine.py:single", Launch()):
        pass
    assert not log.exists()
    monkeypatch.setenv("MPII_UNCONFINED", "1")
    with open_evaluator("mine.py:single", Launch()) as evaluator:
        assert ask(evaluator, people()) == {"total": 3}
    assert log.exists()

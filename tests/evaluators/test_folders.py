"""Which scorer of a folder is checked, and what is said if there is none."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.evaluators import Launch, dry_run, open_evaluator
from conformance.evaluators.loading import tree
from mpii_ref import InputError
from tests.evaluators import scorers
from tests.evaluators.scorers import DATASET, FUNCTION

slow = pytest.mark.slow
CALLER = (
    "\ndef report_pckh(pred, gt, mask, head_size): print('Mean', compute_pckh(pred, gt, mask, head_size))"
)
OWN_INTERFACE = "def calc_pckh(people, alpha): return 1"
AMONG_METERS = """\
class Average:
    def update(self, value): self.sum += value
class Keypoints:
    def update(self, person): self.pck += person.error < 0.5
"""


@pytest.mark.parametrize(
    ("files", "first"),
    [
        ({"a/b/data.py": DATASET, "util.py": FUNCTION}, "MPIIDataset.evaluate (a/b/data.py, line 17)"),
        ({"util.py": "\ufeff" + FUNCTION.replace("\n", "\r\n")}, "compute_pckh (util.py, line 4)"),
        ({"util.py": FUNCTION + CALLER}, "report_pckh (util.py, line 9)"),
        ({"tests/mpii.py": DATASET, "util.py": FUNCTION}, "compute_pckh (util.py, line 4)"),
        ({"coco.py": DATASET, "mpii_noisy.py": DATASET, "mpii.py": DATASET}, "MPIIDataset.evaluate (mpii.py"),
        ({"score.m": scorers.MATLAB, "old.py": scorers.PYTHON2_SCRIPT}, "the script (old.py, line 6)"),
        ({"evaluateAP.m": "", "evaluatePCKh.m": ""}, "the copy of the toolkit (evaluatePCKh.m, line 1)"),
    ],
)
def test_the_likeliest_scorer_goes_first(write, files, first):
    for name, source in files.items():
        write(f"repo/{name}", source)
    assert dry_run("repo", Launch()).startswith(f"repo: would run {first}")


@pytest.mark.parametrize("spec", ["repo/b.py", "repo::b.py:compute_pckh", "repo/b.py:compute_pckh"])
def test_one_scorer_is_selected(write, spec):
    write("repo/mpii.py", DATASET)
    write("repo/b.py", FUNCTION)
    assert "would run compute_pckh (b.py" in dry_run(spec, Launch())


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"m.py": OWN_INTERFACE},
            r"Found calc_pckh .*its own interface.*scorer\(people=\.\.\., alpha=0\.5\)",
        ),
        ({"m.py": AMONG_METERS}, r"file\.\nFound Keypoints\.update [^\n]*\nTo judge"),
        ({"m.py": "# PCK\n" + scorers.PROXY}, "Found accuracy .*heatmaps.* That is not PCKh"),
        ({"a.lua": "", "b.lua": "", "c.ipynb": ""}, "not read, and it has 2 Lua files and 1 notebook"),
        ({"m.py": FUNCTION.replace("):", ")")}, "syntax error: m.py, line 4"),
        ({"m.py": FUNCTION + "\0"}, "syntax error: m.py"),
        ({"jhmdb.py": FUNCTION}, "another data set. To check it, give repo::jhmdb.py:compute_pckh"),
        ({"m.py": "".join(f"# {line}\n" for line in DATASET.splitlines())}, "in its 1 source file"),
        ({".venv/mpii.py": DATASET}, "in its 0 source files"),
        ({"bert.py": "def score(self, pred, head_size): return pred / head_size"}, "in its 1 source file"),
        ({"m.py": DATASET.replace("preds[:, :, :2]", "self.model(preds.cuda())")}, "its own interface"),
    ],
)
def test_a_decline_says_what_was_found_and_what_to_do(write, files, message):
    for name, source in files.items():
        write(f"repo/{name}", source)
    with pytest.raises(
        InputError, match=f"(?s)found no MPII scorer of a known family.*{message}"
    ) as declined:
        dry_run("repo", Launch())
    assert "`mpii verify --`" in str(declined.value)
    assert "glue" in str(declined.value)


def test_a_selector_names_a_file_of_the_folder(write):
    write("repo/m.py", FUNCTION)
    with pytest.raises(InputError, match=r"repo has no file 'other\.py'"):
        dry_run("repo::other.py:f", Launch())


def test_a_folder_goes_before_the_built_in_of_its_name(write):
    write("hrnet/mpii.py", DATASET)
    write("mmeval/pckh.py", OWN_INTERFACE)
    write("reference/paper.pdf", "")
    assert dry_run("hrnet", Launch()).startswith("hrnet: would run MPIIDataset.evaluate (mpii.py")
    assert dry_run("hrnet", Launch(source=Path("mmeval"))).startswith("hrnet: would run mmeval in")
    assert dry_run("reference", Launch()) == "reference: would run mpii_ref."
    with pytest.raises(InputError, match="no verdict on mmeval"), open_evaluator("mmeval", Launch()):
        pass


def test_a_dry_run_runs_nothing(write, mpii):
    write("repo/lib/mpii.py", "open('ran.txt', 'w')\n" + DATASET)
    write("repo/tests/test_pckh.py", FUNCTION)
    result = mpii("check", "repo", "--dry-run")
    assert result.returncode == 0
    assert result.stdout.startswith("repo: would run MPIIDataset.evaluate (lib/mpii.py, line 18)")
    assert "give repo::tests/test_pckh.py:compute_pckh" in result.stdout
    assert not list(Path.cwd().rglob("ran.txt"))


def test_link_loops_do_no_harm_and_the_scorer_is_located(write):
    file = write("repo/m.py", FUNCTION)
    Path("repo/again").symlink_to(".")
    Path("repo/self.py").symlink_to("self.py")
    with open_evaluator("repo", Launch()) as evaluator:
        assert evaluator.identity.checkout == file.parent
        scorer = evaluator.identity.scorer
    assert (scorer.file, scorer.code.line, scorer.code.name) == (file, 4, "compute_pckh")
    assert scorer.family.name == "arrays"


def test_a_tree_can_be_too_large(write, monkeypatch):
    monkeypatch.setattr(tree, "MAX_ENTRIES", 2)
    for name in "abc":
        write(f"repo/{name}.jpg", "")
    with pytest.raises(InputError, match=r"more than 2 files.*subfolder"):
        dry_run("repo", Launch())


@slow
def test_the_command_takes_a_folder_with_data_and_a_baseline(write, mpii):
    write("my.repo/m.py", FUNCTION)
    sample = Path(__file__).parents[2] / "examples/sample"
    options = ["--case", "single/joints/*", "--baseline", "pins.json"]
    assert mpii("check", "my.repo", *options, "--update").returncode == 0
    data = ["--data", sample / "release.mat", sample / "baseline.npy"]
    result = mpii("check", "my.repo", *options, "--json", *data)
    (row,) = (each for each in json.loads(result.stdout)[0]["impact"] if each["data"] == "baseline")
    assert (result.returncode, row["observed"]) == (0, pytest.approx(row["official"]))


@slow
def test_fuzzing_takes_a_folder(write, mpii):
    write("repo/m.py", FUNCTION.replace("5, 8", "5, 6, 7, 8"))
    result = mpii("fuzz", "repo", "--count", "30")
    assert (result.returncode, "mpii check repo --cases fuzz-case.json" in result.stdout) == (1, True)


@slow
def test_the_pytest_marker_takes_a_folder(write):
    write("hrnet/m.py", FUNCTION.replace("<= threshold", "< threshold"))
    marker = "pytest.mark.mpii('hrnet', cases=['single/threshold/exactly-half', 'single/joints/upper-neck'])"
    write("test_it.py", f"import pytest\n@{marker}\ndef test_mpii(mpii_case): mpii_case.check()")
    result = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert "1 failed, 1 passed" in result.stdout

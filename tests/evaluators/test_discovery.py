"""Finding only reads."""

from pathlib import Path

import pytest

from conformance.evaluators import Launch, dry_run, open_evaluator, remote
from conformance.evaluators.discovery import find
from conformance.evaluators.worker.repository import tree
from mpii_ref import InputError
from tests.evaluators import scorers
from tests.evaluators.scorers import DATASET, FUNCTION


@pytest.mark.parametrize(
    ("file", "source", "expected"),
    [
        ("a/b/data.py", DATASET, ("MPIIDataset.evaluate", 17, "scorer")),
        ("util.py", FUNCTION, ("compute_pckh", 4, "scorer")),
        ("util.py", "\ufeff" + FUNCTION.replace("\n", "\r\n"), ("compute_pckh", 4, "scorer")),
        ("meter.py", scorers.METER, ("PCKhMeter.update", 9, "scorer")),
        ("old.py", scorers.PYTHON2_SCRIPT, ("", 6, "scorer")),
        ("score.m", scorers.MATLAB, ("", 1, "scorer")),
        ("train.py", scorers.PROXY, ("accuracy", 3, "proxy")),
        ("port/ap.py", "\ndef calc_mAP(a, b): pass", ("calc_mAP", 2, "adapter")),
        ("eval/evaluatePCKh.m", "", ("", 1, "toolkit")),
    ],
)
def test_what_is_found_and_where(write, file, source, expected):
    write(file, source)
    first = find(Path.cwd()).candidates[0]
    assert (str(first.file), first.name, first.line, first.kind) == (file, *expected)


def test_other_data_sets_and_comments_are_no_scorers(write):
    write("dataset/jhmdb.py", FUNCTION)
    write("dataset/mpii.py", "".join(f"# {line}\n" for line in DATASET.splitlines()))
    write(".venv/lib/mpii.py", DATASET)
    assert find(Path.cwd()).candidates == []


def test_detectors_and_neighbouring_methods_are_no_scorers(write):
    detector = "def score(self, pred): return self.bbox_head(pred.transpose()) ** 2 > 1"
    write("detector.py", detector)
    write("meter.py", scorers.METER + "    def describe(self, pckh_options): pckh_options.update(unit='%')")
    assert [each.name for each in find(Path.cwd()).candidates] == ["PCKhMeter.update"]


def test_a_copy_of_the_toolkit_goes_before_a_script_that_runs_a_network(write):
    write("test_mpii.m", "net = vl_simplenn(gpuArray(x)); pckh = sqrt(pred) < head_size; disp(pckh)")
    write("eval/evaluatePCKh.m", "")
    assert find(Path.cwd()).scorers[0].kind == "toolkit"


def test_a_part_of_the_toolkit_is_declined(write):
    write("repo/utils/assignGTmulti.m", "")
    with pytest.raises(InputError, match=r"toolkit .* is incomplete"), open_evaluator("repo", Launch()):
        pass


def test_a_dry_run_runs_nothing(write, mpii):
    write("repo/lib/mpii.py", "open('ran.txt', 'w')\n" + DATASET)
    write("repo/tests/test_pckh.py", FUNCTION)
    result = mpii("check", "repo", "--dry-run")
    assert result.returncode == 0
    assert result.stdout.startswith("repo: would run MPIIDataset.evaluate (lib/mpii.py, line 18)")
    assert "give repo::tests/test_pckh.py:compute_pckh" in result.stdout
    assert not list(Path.cwd().rglob("ran.txt"))


def test_link_loops_do_no_harm(write):
    write("repo/m.py", FUNCTION)
    Path("repo/again").symlink_to(".")
    Path("repo/self.py").symlink_to("self.py")
    assert dry_run("repo", Launch()).count("compute_pckh") == 1


@pytest.mark.parametrize(
    ("source", "spec", "message"),
    [
        (FUNCTION.replace("):", ")"), "repo", "syntax error: m.py, line 4"),
        (FUNCTION + "\0", "repo", "syntax error: m.py"),
        (scorers.PROXY, "repo", "(?s)found no MPII scorer.*That is not PCKh"),
        (FUNCTION, "repo::other.py:f", "repo has no file 'other.py'"),
    ],
)
def test_nothing_to_check_is_a_clear_error(write, source, spec, message):
    write("repo/m.py", source)
    with pytest.raises(InputError, match=message), open_evaluator(spec, Launch()):
        pass


def test_a_tree_can_be_too_large(write, monkeypatch):
    monkeypatch.setattr(tree, "MAX_ENTRIES", 2)
    for name in "abc":
        write(f"repo/{name}.jpg", "")
    with pytest.raises(InputError, match=r"more than 2 files.*subfolder"):
        dry_run("repo", Launch())


def test_windows_is_refused_in_one_line(write, monkeypatch):
    write("repo/m.py", FUNCTION)
    monkeypatch.setattr(remote, "IS_POSIX", False)
    with pytest.raises(InputError, match=r"^[^\n]*On Windows, use WSL\.$"), open_evaluator("repo", Launch()):
        pass


@pytest.mark.parametrize(
    "files",
    [
        {"core/metrics.py": FUNCTION, "configs/hand/onehand.py": "compute_pckh()"},
        {"posetrack/poseval/ap.py": "def calc_mAP(a, b): pass"},
    ],
)
def test_a_scorer_that_is_used_for_other_data_is_only_offered(write, files):
    for name, source in files.items():
        write(f"repo/{name}", source)
    with pytest.raises(InputError, match=r"another data set\. To try it, give (\S+)") as declined:
        dry_run("repo", Launch())
    argument = str(declined.value).partition("give ")[2].split()[0]
    assert "would run" in dry_run(argument, Launch())
    write("repo/mpii.py", "compute_pckh()")
    assert len(find(Path("repo")).scorers) == ("core/metrics.py" in files)


def test_attention_heads_are_no_heads(write):
    write("bert.py", "def score(self, pred): return (self.attention_head_size * pred) ** 2 > 1")
    assert find(Path.cwd()).candidates == []


@pytest.mark.parametrize(
    ("call", "first"),
    [
        ("for batch in loader: compute_pckh(*batch)", "validate"),
        ("for threshold in (0.1, 0.5): compute_pckh(*loader)", "compute_pckh"),
        ("compute_pckh(*loader)", "compute_pckh"),
        ("head_size = 0.6 * loader.diagonals; compute_pckh(a, b, c, head_size)", "validate"),
        ("head_size = loader.sizes[: m * n]; compute_pckh(a, b, c, head_size)", "compute_pckh"),
        ("compute_pckh(a, b, c, d, threshold=args.alpha)", "validate"),
    ],
)
def test_a_caller_goes_first_if_it_has_a_part_in_the_metric(write, call, first):
    write("repo/m.py", FUNCTION)
    write("repo/run.py", f"def validate(loader):\n    {call}")
    assert dry_run("repo", Launch()).startswith(f"repo: would run {first} ")

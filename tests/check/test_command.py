"""`mpii check` as a user runs it."""

import json
import re
import subprocess
import sys

import pytest

import conformance
from conformance.cases.storage import all_recorded_cases
from examples.flawed_evaluator import pckh
from tests.check.conftest import ROOT
from tests.evaluators.scenes import real_people

FLAWED = "examples/flawed_evaluator.py:pckh"
SAMPLE = ROOT / "examples/sample"


def test_the_reference_passes_every_case(check_json):
    status, (report,) = check_json("reference")
    assert (status, report["conforms"], report["explained"], report["deviations"]) == (0, True, True, [])
    assert [case["outcome"] for case in report["cases"]] == ["pass"] * len(all_recorded_cases())


@pytest.mark.slow(weight=2)
@pytest.mark.live
def test_so_does_the_toolkit(check_json):
    status, (report,) = check_json("toolkit", "--case", "*/threshold/*", "--case", "*/entries/*")
    assert (status, {case["outcome"] for case in report["cases"]}) == (0, {"pass"})


@pytest.mark.slow(weight=2)
def test_mmeval_shows_its_head_column_and_its_threshold(mpii):
    result = mpii("check", "mmeval")
    assert result.returncode == 1
    assert "Witness single/joints/upper-neck: Head is 100, not 50" in result.stdout
    assert "Witness single/threshold/exactly-half: Total is 92.8571, not 100" in result.stdout
    assert "\x1b" not in result.stdout
    assert len(result.stdout.splitlines()) <= 35


@pytest.mark.slow(weight=2)
def test_several_evaluators_give_a_report_each(check_json):
    status, reports = check_json("conformance.mpii_pckh:pckh", FLAWED, "--tier", "core")
    assert (status, [report["conforms"] for report in reports]) == (1, [True, False])
    assert reports[1]["deviations"] == ["head-factor", "total-with-pelvis-and-thorax", "strict-threshold"]
    assert {case["tier"] for case in reports[0]["cases"]} == {"core"}


def test_a_few_cases_are_diagnosed_from_the_whole_corpus(check_json):
    _, (report,) = check_json(FLAWED, "--case", "single/head/sc-bias")
    assert [case["id"] for case in report["cases"]] == ["single/head/sc-bias"]
    assert (report["causes"][0]["id"], report["causes"][0]["parameter"]) == ("head-factor", 1.0)


def test_reporting_nothing_does_not_conform(mpii, tmp_path):
    (tmp_path / "mine.py").write_text("def pckh(gt, pred, head_box): return {'PCKh': 90}")
    result = mpii("check", "mine.py:pckh", cwd=tmp_path)
    assert result.returncode == 1
    assert "Ignored keys: PCKh." in result.stdout
    assert "return Total as a number" in result.stdout


def test_float32_results_conform_with_four_decimals(check_json, tmp_path):
    (tmp_path / "mine.py").write_text(
        (ROOT / "tests/plain_evaluator.py").read_text()
        + "def narrow(a, b, c): return np.float32(single(a, b, c)['total'] / 100) * np.float32(100)\n"
        + "narrow.decimals = 4"
    )
    assert check_json("mine.py::narrow", cwd=tmp_path)[0] == 0


@pytest.mark.slow(weight=2)
@pytest.mark.data
def test_a_cause_that_the_files_cannot_show_is_not_passed_off_as_measured(mpii, data, tmp_path):
    plain = (ROOT / "tests/plain_evaluator.py").read_text()
    xywh = plain.replace("box[2] - box[0], box[3] - box[1]", "box[2], box[3]")
    (tmp_path / "alone.py").write_text(xywh)
    (tmp_path / "both.py").write_text(xywh.replace('"head": (8, 9)', '"head": (9, 9)'))
    without_boxes = data / "val/valid.json", data / "val/predictions/newell.h5"
    result = mpii("check", "alone.py:single", "both.py:single", "--data", *without_boxes, cwd=tmp_path)
    costs = re.findall(r"head-box-as-xywh \(C1\).*\n +Cost on (.*?):", result.stdout)
    assert costs == ["public predictions"] * 2
    assert "as the evaluator itself gave it" not in result.stdout
    assert "too high on newell" not in result.stdout


def test_where_the_reference_itself_differs_nothing_is_explained(check_json):
    status, (report,) = check_json("reference", "--cases", ROOT / "tests/differential/stray_auc.json")
    assert (status, report["explained"], len(report["unexplained"])) == (1, False, 1)


def test_a_case_can_be_printed_and_replayed(mpii, check_json, tmp_path):
    (tmp_path / "case.json").write_text(mpii("quirks", "single/head/sc-bias").stdout)
    _, (report,) = check_json(FLAWED, "--cases", tmp_path / "case.json")
    assert report["cases"][0]["wrong"] == [
        {"key": "total", "expected": pytest.approx(1300 / 14), "actual": 100}
    ]
    assert mpii("quirks", "single/absent").returncode == 2


@pytest.mark.data
def test_costs_and_ranks_come_from_the_users_files(check_json, data):
    methods = [f"val/predictions/{name}.h5" for name in ("newell", "tompson")]
    _, (report,) = check_json(FLAWED, "--data", data / "val/detections.mat", *(data / m for m in methods))
    toolkit = json.loads((data / "expected.json").read_text())["val/detections.mat"]
    assert [row["official"] for row in report["ranking"]] == pytest.approx(
        [toolkit[method]["total"] for method in methods], abs=1e-9, rel=0
    )
    people = real_people(data)
    assert report["ranking"][0]["deviating"] == pytest.approx(pckh(people.gt, people.pred, people.head_box))
    assert {cause["cost_data"] for cause in report["causes"]} == {"your files"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name an evaluator"),
        (["nobody"], "unknown evaluator 'nobody'"),
        (["reference", "--update"], "--baseline FILE"),
        (["reference", "--baseline", "absent.json"], "absent.json does not exist"),
        (["reference", "--tier", "easy"], "'easy' is no tier"),
        (["reference", "--output", "mean"], "'mean' is no output"),
        (["reference", "--case", "single/absent"], "no case matches"),
        (["reference", "--cases", "absent.json"], "absent.json"),
        (["reference", "--origin", "0"], "--data"),
        (["reference", "--html", "a", "--junit", "a"], "same file"),
        (["mine.py:pckh", "--html", "mine.py", "--force"], "also an input"),
        (["mine:pckh", "--junit", "mine.py", "--force"], "also an input"),
        (["--exec", "python mine.py", "--junit", "mine.py", "--force"], "also an input"),
        (["reference", "--markdown", "mine.py"], "give --force"),
        (["reference", "--baseline", "mine.py", "--update", "--force"], "not an mpii-baseline"),
        (["mine.py:pckh", "--tier", "file"], "not the file tier"),
    ],
)
def test_bad_usage_is_one_message(mpii, tmp_path, arguments, message):
    code = "def pckh(gt, pred, head_box): return 0"
    (tmp_path / "mine.py").write_text(code)
    result = mpii("check", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"mine.py": code}


@pytest.mark.parametrize("form", ["html", "markdown", "junit"])
def test_a_report_replaces_an_earlier_one_and_with_force_any_file(tmp_path, form):
    path = tmp_path / "report"
    path.write_text("notes")
    for name, force in (("first", True), ("second", False)):
        conformance.check("reference", case="single/head/sc-bias", name=name, force=force, **{form: path})
        assert name in path.read_text(encoding="utf-8")


def test_output_is_utf_8_under_any_code_page(mpii, tmp_path):
    (tmp_path / "模型.py").write_text("def pckh(gt, pred, head_box): return None")
    result = mpii("check", "模型.py:pckh", cwd=tmp_path, env={"PYTHONIOENCODING": "cp1252"})
    assert "模型.py:pckh does not conform" in result.stdout


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "conformance", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "scipy", "h5py", "matplotlib", "hypothesis", "jinja2", "oct2py"}

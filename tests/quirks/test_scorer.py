"""The PCKh scorer that `mpii scorer` prints, as a user has it: a copy, far from this package."""

import ast
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.io import savemat

import mpii_ref
from conformance.mpii_pckh import evaluate, pckh

PYTHONS = [sys.executable, *filter(None, os.environ.get("MPII_OLD_PYTHONS", "").split(os.pathsep))]


@pytest.fixture
def copy(mpii, tmp_path):
    (tmp_path / "mpii_pckh.py").write_text(mpii("scorer").stdout, encoding="utf-8")
    return tmp_path / "mpii_pckh.py"


@pytest.fixture
def gt_valid():
    """Two people, with head sizes of 30 and 60. The second has no right ankle."""
    missing = np.zeros((16, 2), np.uint8)
    missing[0, 1] = 1
    # MATLAB stores whole numbers in the narrowest class, in which the second box's sides would wrap around.
    boxes = np.array([[[0, 0], [30, 40]], [[60, 80], [0, 0]]], np.uint8).transpose(1, 2, 0)
    return {"pos_gt_src": np.full((16, 2, 2), 100, np.uint8), "jnt_missing": missing, "headboxes_src": boxes}


@pytest.mark.parametrize("python", PYTHONS)
def test_the_copy_conforms_in_every_output(mpii, copy, python):
    result = mpii("check", f"{copy}:pckh", "--python", python, "--json")
    (report,) = json.loads(result.stdout)
    assert (result.returncode, report["conforms"]) == (0, True)


def test_it_has_the_syntax_of_python_3_6_and_imports_only_numpy(copy):
    tree = ast.parse(copy.read_text(encoding="utf-8"), feature_version=(3, 6))
    imports = [each for each in tree.body if isinstance(each, ast.Import | ast.ImportFrom)]
    assert {getattr(each, "module", each.names[0].name) for each in imports} == {"os", "typing", "numpy"}


@pytest.mark.parametrize("python", PYTHONS)
def test_a_loaded_mapping_needs_no_scipy(copy, gt_valid, python):
    np.savez(copy.with_name("gt.npz"), **gt_valid)
    program = (
        "import sys; sys.modules['scipy'] = None; import numpy as np, mpii_pckh;"
        "print(mpii_pckh.evaluate(np.load('gt.npz'), np.full((2, 16, 2), 100), origin=1)['total'])"
    )
    assert subprocess.check_output([python, "-c", program], cwd=copy.parent, text=True) == "100.0\n"


@pytest.mark.parametrize(("origin", "correct"), [(1, 27), (0, 13)])
def test_the_origin_decides_a_joint_on_the_threshold(gt_valid, tmp_path, origin, correct):
    savemat(tmp_path / "gt_valid.mat", gt_valid)
    pred = np.full((2, 16, 3), (115, 100, 0.9), np.float32)
    for given in (gt_valid, tmp_path / "gt_valid.mat", str(tmp_path / "gt_valid.mat")):
        assert evaluate(given, pred, origin=origin)["total"] == pytest.approx(100 * correct / 27)
    assert (pred[..., 0] == 115).all()


def test_the_origin_is_never_assumed(gt_valid):
    with pytest.raises(TypeError, match="origin"):
        evaluate(gt_valid, np.zeros((2, 16, 2)))
    with pytest.raises(ValueError, match="0 or 1"):
        evaluate(gt_valid, np.zeros((2, 16, 2)), origin=-1)


@pytest.mark.parametrize(
    ("pred", "box"), [((1, 16, 2), (2, 4)), ((2, 16, 1), (2, 4)), ((16, 2, 2), (2, 4)), ((2, 16, 2), (1, 4))]
)
def test_no_shape_is_broadcast(pred, box):
    with pytest.raises(ValueError, match="expected the shapes"):
        pckh(np.zeros((2, 16, 2)), np.zeros(pred), np.ones(box))


@pytest.mark.data
def test_real_files_get_the_toolkits_numbers(data):
    name = "val/predictions/newell.h5"
    expected = json.loads((data / "expected.json").read_text())["val/detections.mat"][name]
    people = mpii_ref.read_people(data / "val/detections.mat", data / name)
    result = pckh(people.gt, people.pred, people.head_box)
    for output in ("total", "joints", "upper_body", "curve"):
        assert result[output] == pytest.approx(expected[output], abs=1e-9)
    assert result["auc"] == pytest.approx(expected["auc"], abs=1e-3)  # The toolkit approximates it (S8).
    # The damaged joints of gt_valid.mat cost the toolkit one joint too.
    assert round(evaluate(data / "val/gt_valid.mat", people.pred - 1, origin=0)["total"], 4) == 88.4257

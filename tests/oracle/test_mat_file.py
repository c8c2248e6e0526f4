"""Our packing of MAT files against SciPy's."""

from io import BytesIO

import numpy as np
import pytest
from scipy.io import loadmat, savemat

from conformance.cases import all_recorded_cases
from matlab_eval.files import FILE_NAMES
from matlab_eval.mat_file import mat_bytes
from mpii_ref import InputError
from tests.matlab import to_matlab


def described(value):
    """Everything that MATLAB tells apart."""
    if value.dtype.names:
        return value.shape, {
            name: [described(each) for each in value[name].flat] for name in value.dtype.names
        }
    if value.dtype == object:
        return value.shape, [each if each is None else described(each) for each in value.flat]
    return value.shape, value.dtype.str, np.ascontiguousarray(value).tobytes()


def test_every_odd_structure_reads_back_as_from_scipy(tmp_path):
    scenes = [case.scene for case in all_recorded_cases() if case.tier == "file"]
    assert len(scenes) > 100
    for scene in scenes:
        scene.write(tmp_path, force=True)
        release = {
            "img_train": np.array([scene.img_train], float),
            "single_person": tuple(scene.single_person),
        }
        groups = tuple(tuple(of_image) or None for of_image in scene.groups)
        trees = {"annolist": scene.annolist, "RELEASE": release, "groups": groups, "pred": scene.pred}
        for name in FILE_NAMES[scene.task]:
            savemat(by_scipy := BytesIO(), {name: to_matlab(trees[name])})
            ours = tmp_path / FILE_NAMES[scene.task][name]
            first, second = (loadmat(each, mat_dtype=True)[name] for each in (ours, by_scipy))
            assert repr(described(first)) == repr(described(second))


def test_official_files_keep_the_users_own(tmp_path):
    scene = next(case.scene for case in all_recorded_cases() if case.tier == "file")
    (tmp_path / "mpii_human_pose_v1_u12.mat").write_text("mine")
    with pytest.raises(InputError, match="it exists"):
        scene.write(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("value", [[[1, 2], [3, 4]], [1, None]])
def test_nested_lists_and_gaps_read_back_as_from_scipy(value):
    savemat(by_scipy := BytesIO(), {"v": to_matlab({"field": value})})
    first, second = (loadmat(each)["v"] for each in (BytesIO(mat_bytes("v", {"field": value})), by_scipy))
    assert described(first) == described(second)

"""The public files on which costs are measured, also as the structures that the toolkit reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from conformance.cases import FileScene
from conformance.impact import UserData, load_user_data
from matlab_eval.files import single_files
from mpii_ref.inputs import Task
from mpii_ref.official import MatValue

Variables = dict[str, MatValue]

SKELETON = "test/release_skeleton.npz"
_SINGLE_TRUTH, _MULTI_TRUTH = "val/detections.mat", "multi/mpi_val_groundtruth.mat"
_MULTI_PREDICTIONS = "multi/pred_keypoints_mpii_multi.mat"
# The costs are those of the first.
_METHODS = ("newell.h5", "tompson.h5", "bearpaw-hg_s1_b1.mat", "bearpaw-hg_s2_b1.mat", "bearpaw-hg_s8_b1.mat")


@dataclass(frozen=True, eq=False)
class PublicFiles:
    label: str
    data: UserData
    variables: Variables
    """For the first prediction file."""


def read_public_files(folder: Path) -> dict[Task, PublicFiles]:
    return {"single": _single(folder), "multi": _multi(folder)}


def separated_people(folder: Path) -> list[list[int]]:
    """`single_person` as RELEASE has it, for the validation people, each in an image of their own."""
    listed = set(map(tuple, np.load(folder / SKELETON)["single_person"].tolist()))
    names = ["RELEASE_img_index", "RELEASE_person_index"]
    indices = loadmat(folder / _SINGLE_TRUTH, variable_names=names)
    people = zip(*(indices[name].ravel().tolist() for name in names), strict=True)
    return [[1] if person in listed else [] for person in people]


def release(single_person: Sequence[list[int]]) -> MatValue:
    return FileScene("single", [], [0] * len(single_person), list(single_person), []).variables()["RELEASE"]


def _single(folder: Path) -> PublicFiles:
    files = [folder / "val/predictions" / name for name in _METHODS]
    data = load_user_data(folder / _SINGLE_TRUTH, files, "single")
    people = data.scored[0]
    variables = single_files(np.full_like(people.gt, np.nan), people.pred, people.head_box).variables()
    # The file's own rectangles, with their points in its order, under the image names that it lacks.
    annolist = loadmat(folder / _SINGLE_TRUTH, mat_dtype=True, variable_names=["annolist"])["annolist"]
    variables["annolist"]["annorect"] = annolist["annorect"]
    label = (
        f"{len(people.gt):,} validation people (detections.mat of bearpaw/pytorch-pose) with "
        "stacked-hourglass predictions (newell.h5 of anibali/eval-mpii-pose)"
    )
    return PublicFiles(label, data, variables)


def _multi(folder: Path) -> PublicFiles:
    data = load_user_data(folder / _MULTI_TRUTH, [folder / _MULTI_PREDICTIONS], "multi")
    annolist = loadmat(folder / _MULTI_TRUTH, mat_dtype=True)["annolist_test_multi"]
    groups = [[list(range(1, rects.size + 1))] for rects in annolist["annorect"].flat]
    variables = FileScene("multi", [], [0] * len(groups), [[]] * len(groups), [], groups).variables()
    variables |= {"annolist": annolist, "pred": loadmat(folder / _MULTI_PREDICTIONS, mat_dtype=True)["pred"]}
    label = (
        f"{len(groups):,} validation groups with their predictions (mpi_val_groundtruth.mat and "
        "pred_keypoints_mpii_multi.mat of NieXC/pytorch-ppn)"
    )
    return PublicFiles(label, data, variables)

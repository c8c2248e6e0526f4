"""Scenes with answers that can be worked out by eye, and the real ones."""

from functools import cache

import h5py
import numpy as np
from scipy.io import loadmat

from conformance.answers import KEYS, Answer
from conformance.cases.scene import MultiScene, SingleScene
from mpii_ref.official.annolist import parse_annolist

HEAD_BOX = [10.0, 10.0, 40.0, 50.0]  # 30 x 40, so the head size is 30 and the threshold 15 px.


def skeletons(count):
    return 100.0 + 50 * np.arange(count * 32).reshape(count, 16, 2)


def people(count=2, error=0.0):
    """Every joint is annotated, and predicted `error` pixels to the right."""
    gt = skeletons(count)
    return SingleScene(gt, gt + np.array([error, 0]), np.tile(HEAD_BOX, (count, 1)))


def group(count=2, score=0.9):
    """Every person is found exactly. No two scores tie."""
    gt = skeletons(count)
    scores = np.broadcast_to(score - 0.01 * np.arange(count)[:, None], (count, 16))
    return {"gt": gt, "head_box": np.tile(HEAD_BOX, (count, 1)), "pred": np.dstack([gt, scores])}


def values(reply):
    """What was reported, by key."""
    assert isinstance(reply, Answer), reply
    return {key: value for key, value, said in zip(KEYS, reply.values, reply.reported, strict=True) if said}


def ask(evaluator, scene):
    (reply,) = evaluator.ask([scene])
    return values(reply)


def _annolist(path, variable):
    return parse_annolist(loadmat(path, mat_dtype=True)[variable])


@cache
def real_people(data):
    truth = _annolist(data / "val/detections.mat", "annolist")
    with h5py.File(data / "val/predictions/newell.h5") as file:
        return SingleScene(truth.points, file["preds"][()].astype(float), truth.head_box)


@cache
def real_groups(data):
    truth = _annolist(data / "multi/mpi_val_groundtruth.mat", "annolist_test_multi")
    pred = _annolist(data / "multi/pred_keypoints_mpii_multi.mat", "pred")
    gts, boxes = (np.split(rows, truth.first_rect[1:]) for rows in (truth.points, truth.head_box))
    poses = np.split(np.dstack([pred.points, pred.scores]), pred.first_rect[1:])
    return MultiScene(
        [{"gt": gt, "head_box": box, "pred": pose} for gt, box, pose in zip(gts, boxes, poses, strict=True)]
    )


TOTAL = 100 * 51 / 65


def mixed_scene():
    """Of 70 scored joints 5 have no label, and 14 of the other 65 are wrong."""
    scene = people(5, error=-14.5)
    scene.pred[1] = scene.gt[1] + (0, 14.5)
    scene.pred[2] = scene.gt[2] + (15.5, 0)
    scene.pred[2, 6:8] = scene.gt[2, 6:8]
    scene.gt[3, [0, 1, 2, 10, 11]] = np.nan
    return scene

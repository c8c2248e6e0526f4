"""One worked example, and ways to save it in each format."""

import json
from pathlib import Path

import h5py
import numpy as np
from scipy.io import savemat

from tests.matlab import to_matlab

SAMPLE = Path(__file__).parents[2] / "examples/sample"

# Five people, whose 30 x 40 head boxes give a head size of 30, so that 15 pixels is just correct.
GT = 100.0 * np.arange(1, 6)[:, None, None] + np.arange(32).reshape(16, 2) * 7 + 600
GT[4, 0] = np.nan
GT[0, 1] = -30, 0
BOXES = np.array([[10.0, 200, 40, 240]] * 5)
OCCLUDED = np.zeros((5, 16), dtype=bool)
OCCLUDED[0, [10, 15]] = OCCLUDED[1, 10] = True
PRED = np.nan_to_num(GT) + np.array([3, 4])
PRED[0, 10] = GT[0, 10] + [16, 0]
PRED[1, 9] = GT[1, 9] + [0, 15]
PRED[2, 9] = GT[2, 9] + [0, -15.5]
PRED[3, 2] = np.nan
PRED[3, 6] += 99  # The pelvis is not scored.
# 69 joints are annotated. One right wrist, one head top and one right hip are wrong.
TOTAL = 100 * 66 / 69
COLUMNS = {"head": 90, "shoulder": 100, "elbow": 100, "wrist": 90, "hip": 90, "knee": 100, "ankle": 100}
NAMES = [f"{at}.jpg" for at in range(5)]
JOINTS = [
    "r ankle",
    "r knee",
    "r hip",
    "l hip",
    "l knee",
    "l ankle",
    "pelvis",
    "thorax",
    "upper neck",
    "head top",
]
JOINTS += ["r wrist", "r elbow", "r shoulder", "l shoulder", "l elbow", "l wrist"]
HEADINGS = [f"{joint}_{axis}" for joint in JOINTS for axis in "XY"]


def mat(path, compress=False, **variables):
    savemat(
        path,
        {name: to_matlab(value) for name, value in variables.items()},
        do_compression=compress,
        appendmat=False,
    )
    return path


def hdf5(path, **variables):
    with h5py.File(path, "w") as file:
        file.update(variables)
    return path


def mat73(path, **variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            node = (
                file.create_group(name)
                if value is None
                else file.create_dataset(name, data=value.T, compression=3)
            )
            node.attrs["MATLAB_class"] = np.bytes_("struct" if value is None else "double")
    with path.open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    return path


def npy(path, preds):
    with path.open("wb") as stream:
        np.save(stream, preds)
    return path


def npz(path, **variables):
    with path.open("wb") as stream:
        np.savez_compressed(stream, **variables)
    return path


def as_json(path, value):
    path.write_text(
        json.dumps(value.tolist() if isinstance(value, np.ndarray) else value).replace("NaN", "null")
    )
    return path


def rect(points, **fields):
    """A rectangle with a position. Points are rows of x and y, and perhaps a score."""
    point = [
        {"id": joint, **dict(zip(("x", "y", "score"), values, strict=False))}
        for joint, values in enumerate(points.tolist())
        if not np.isnan(values[0])
    ]
    return {"annopoints": {"point": point}, "objpos": {"x": 1, "y": 1}, **fields}


def entries(rects_of_entries):
    return [{"image": {"name": f"{at}.jpg"}, "annorect": rects} for at, rects in enumerate(rects_of_entries)]


def people():
    rects = [
        rect(gt, **dict(zip(("x1", "y1", "x2", "y2"), box.tolist(), strict=True)))
        for gt, box in zip(GT, BOXES, strict=True)
    ]
    for person, occluded in zip(rects, OCCLUDED, strict=True):
        for point in person["annopoints"]["point"]:
            point["is_visible"] = not occluded[point["id"]]
    return entries([person] for person in rects)


def submission(pred=PRED):
    return entries([rect(pose)] for pose in pred)


def release(path, activities=("a", "a", "b", "b", None), **changes):
    record = {
        "annolist": people(),
        "img_train": np.zeros((1, 5)),
        "single_person": ([1],) * 5,
        "act": [{"cat_name": name} for name in activities],
    }
    return mat(path, RELEASE=record | changes)


def tompson_variables(gt=GT):
    return {
        "pos_gt_src": np.nan_to_num(gt).transpose(1, 2, 0),
        "pos_pred_src": np.zeros((16, 2, len(gt))),
        "headboxes_src": np.tile(BOXES[0].reshape(2, 2, 1), len(gt)),
        "jnt_missing": np.isnan(gt[..., 0]).T.astype(float),
    }


def newell(path, gt=GT, occluded=OCCLUDED):
    visible = ~np.isnan(gt[..., 0]) & ~occluded
    return hdf5(path, part=np.nan_to_num(gt), normalize=np.full(len(gt), 30.0), visible=visible.astype(float))


def hrnet(path):
    records = [
        {
            "joints": np.nan_to_num(gt, nan=-1).tolist(),
            "joints_vis": (1 - np.isnan(gt[:, 0])).tolist(),
            "scale": 1.2,
        }
        for gt in GT
    ]
    return as_json(path, records)


def bearpaw(path, validation=(1,) * 5, scales=(1.2,) * 5):
    joints = np.dstack([np.nan_to_num(GT), ~np.isnan(GT[..., 0]) & ~OCCLUDED])
    fields = {"joint_self": joints.tolist(), "scale_provided": scales, "isValidation": validation}
    fields |= {"img_paths": NAMES, "objpos": [[1, 1]] * 5}
    return as_json(path, [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)])


def table(path, rows, separator=",", **options):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows), **options)
    return path


def label_rows(scales=(1.2,) * 5):
    """As in Arifkhan21/MPII-Dataset-in-CSV."""
    points = np.nan_to_num(GT, nan=-1).reshape(5, 32).tolist()
    rows = [[at, NAMES[at], *points[at], scales[at], "x", ["a", "a", "b", "b", "[]"][at]] for at in range(5)]
    return [["", "NAME", *HEADINGS, "Scale", "Activity", "Category"], *rows]


TRUTH_WRITERS = {
    "release": release,
    "annolist": lambda path: mat(path, compress=True, annolist=people()),
    "tompson": lambda path: mat(path, **tompson_variables()),
    "tompson-v7.3": lambda path: mat73(path, **tompson_variables()),
    "newell": newell,
    "hrnet": hrnet,
    "bearpaw": bearpaw,
}
ARRAY_WRITERS = {
    "mat": lambda path, preds: mat(path, preds=preds),
    "mat-compressed": lambda path, preds: mat(path, compress=True, preds=preds),
    "mat-v7.3": lambda path, preds: mat73(path, preds=preds),
    "hdf5": lambda path, preds: hdf5(path, preds=preds),
    "octave-hdf5": lambda path, preds: hdf5(path, **{"preds/value": preds.T, "preds/type": b"matrix"}),
    "npy": npy,
    "npz": lambda path, preds: npz(path, preds=preds, note=np.arange(3)),
    "npz-unnamed": lambda path, preds: npz(path, arr_0=preds),
    "json": as_json,
    "json-object": lambda path, preds: as_json(path, {"preds": preds.tolist()}),
}


def scored(poses, score=1.0):
    return np.concatenate([poses, np.full((len(poses), 16, 1), score)], axis=2)

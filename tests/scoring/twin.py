"""A full-size twin of the RELEASE file, with the oddities of the real one.

With the real data it has the real images, splits, groups and validation people; without, their numbers.
"""

import gc
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from scipy.io import loadmat

from tests.scoring import mat_writer

IMAGES, TEST_IMAGES, TEST_SINGLES, TEST_PEOPLE, TEST_GROUPS = 24987, 6908, 7247, 11731, 1758
ACTIVITIES = ("sports", "dancing", "home activities", "")


@dataclass
class Skeleton:
    names: list
    train: np.ndarray
    singles: list
    """For each image, 0-based."""
    positioned: list
    groups: list


@dataclass
class Twin:
    """The files, and a row for each person with a position."""

    release: Path
    labels: Path
    groups: Path
    image: np.ndarray
    person: np.ndarray
    train: np.ndarray
    single: np.ndarray
    gt: np.ndarray
    head_box: np.ndarray
    occluded: np.ndarray


def made_up_skeleton():
    order = np.random.RandomState(1).permutation(IMAGES)
    singles, positioned, groups = ([[] for _ in range(IMAGES)] for _ in range(3))
    others = TEST_PEOPLE - TEST_SINGLES
    for place, image in enumerate(order.tolist()):
        if place < TEST_IMAGES:
            alone = 1 + (place < TEST_SINGLES - TEST_IMAGES)
            grouped = (2 + (place < others - 2 * TEST_GROUPS)) * (place < TEST_GROUPS)
        else:
            alone, grouped = 1, 3 * (place < TEST_IMAGES + 3600)
        first = int(place % 50 == 0)  # The rectangle before has no position.
        positioned[image] = list(range(first, first + grouped + alone))
        singles[image] = positioned[image][grouped:]
        groups[image] = [positioned[image][:grouped]] if grouped else []
    train = np.isin(np.arange(IMAGES), order[TEST_IMAGES:])
    return Skeleton([f"{image:09}.jpg" for image in range(IMAGES)], train, singles, positioned, groups)


def real_skeleton(data):
    with np.load(data / "test/release_skeleton.npz") as file:
        names, train, pairs = file["name"].tolist(), file["img_train"], file["single_person"] - 1
    singles = [[] for _ in names]
    for image, person in pairs.tolist():
        singles[image].append(person)
    cells = loadmat(data / "test/groups_v12.mat")["groups"].ravel()
    groups = [[(group.ravel().astype(int) - 1).tolist() for group in cell.ravel()] for cell in cells]
    counts = Counter((data / "test/test_images.txt").read_text().split())
    positioned = []
    for image, name in enumerate(names):
        known = list(dict.fromkeys([*singles[image], *(one for group in groups[image] for one in group)]))
        if not train[image]:
            known = (known + [one for one in range(30) if one not in known])[: counts[name]]
        positioned.append(sorted(known))
    return Skeleton(names, train, singles, positioned, groups)


def real_validation(data):
    """The native records of the validation people, by image and person."""
    file = loadmat(data / "val/detections.mat", mat_dtype=True)
    keys = zip(
        file["RELEASE_img_index"][0].astype(int) - 1,
        file["RELEASE_person_index"][0].astype(int) - 1,
        strict=True,
    )
    return dict(zip(keys, (entry["annorect"][0, 0] for entry in file["annolist"][0]), strict=True))


def build(folder, data=None):
    skeleton = real_skeleton(data) if data else made_up_skeleton()
    validation = real_validation(data) if data else {}
    for image, person in validation:
        skeleton.positioned[image] = sorted({*skeleton.positioned[image], person})
    keys = [(image, person) for image, people in enumerate(skeleton.positioned) for person in people]
    image, person = np.array(keys).T
    twin = Twin(
        *(folder / name for name in ("release.mat", "annolist_dataset_v12.mat", "groups_v12.mat")),
        image,
        person,
        skeleton.train[image],
        np.array([one in skeleton.singles[at] for at, one in keys]),
        *_people(len(keys)),
    )
    for row, key in enumerate(keys):
        if key in validation:
            _copy_person(validation[key], twin, row)
    gc.disable()  # It would walk a million records again and again.
    try:
        _write(twin, skeleton)
    finally:
        gc.enable()
    return twin


def _people(count):
    random = np.random.RandomState(0)
    centre = random.randint(60, 1200, size=(count, 1, 2))
    gt = (centre + random.randint(-90, 90, size=(count, 16, 2))).astype(float)  # Down to -30.
    gt[:, 8:10] += random.uniform(size=(count, 2, 2)).round(4)
    head_box = np.hstack([gt[:, 9].round(), gt[:, 9].round() + random.randint(20, 90, size=(count, 2))])
    head_box[::9] = head_box[::9, [2, 3, 0, 1]]
    absent = random.uniform(size=(count, 16)) < 0.06
    absent[::97] = np.arange(16) != 12  # One point only.
    gt[absent] = np.nan
    occluded = (random.uniform(size=(count, 16)) < 0.2) & ~absent
    occluded[:, 8:10] = occluded[::11] = False
    return gt, head_box, occluded


def _copy_person(rect, twin, row):
    twin.head_box[row] = [rect[corner].item() for corner in ("x1", "y1", "x2", "y2")]
    twin.gt[row], twin.occluded[row] = np.nan, False
    for point in rect["annopoints"][0, 0]["point"].ravel():
        twin.gt[row, int(point["id"].item())] = point["x"].item(), point["y"].item()


def position(twin, rows):
    return twin.head_box[rows, :2]


def _rect(twin, row, labelled):
    x, y = position(twin, row).tolist()
    rect = {"scale": 1 + row % 40 / 8, "objpos": {"x": x, "y": y}}
    if not labelled:
        return rect
    hidden, shown = ("0", "1") if row % 5 == 0 else (False, True)
    points = [
        {
            "id": joint,
            "x": x,
            "y": y,
            "is_visible": None if joint in (8, 9) else hidden if occluded else shown,
        }
        for joint, ((x, y), occluded) in enumerate(
            zip(twin.gt[row].tolist(), twin.occluded[row].tolist(), strict=True)
        )
        if x == x
    ]
    if row % 11 == 0:
        points = [{field: point[field] for field in ("x", "y", "id")} for point in points]
    corners = dict(zip(("x1", "y1", "x2", "y2"), twin.head_box[row].tolist(), strict=True))
    more = {"head_r11": 0.5, "part_occ1": None} if row % 13 == 0 else {}
    return {**corners, "annopoints": {"point": points[6:] + points[:6]}, **rect, **more}


def _annolist(twin, skeleton, labelled):
    rects = [[] for _ in skeleton.names]
    for row, (image, person) in enumerate(zip(twin.image.tolist(), twin.person.tolist(), strict=True)):
        rects[image] += [{"scale": None}] * (person - len(rects[image]))
        rects[image].append(_rect(twin, row, labelled[row]))
    # Rectangles that have no position, among them any that a group names.
    for image, groups in enumerate(skeleton.groups):
        wanted = max([len(rects[image]) + (image % 41 == 0), *(one + 1 for group in groups for one in group)])
        rects[image] += [{"objpos": None}] * (wanted - len(rects[image]))
    return [
        {
            "image": {"name": name},
            "annorect": each or (None, 0)[image % 2],
            "frame_sec": None,
            "vididx": image % 900,
        }
        for image, (name, each) in enumerate(zip(skeleton.names, rects, strict=True))
    ]


def _write(twin, skeleton):
    acts = [ACTIVITIES[image % len(ACTIVITIES)] for image in range(IMAGES)]
    release = {
        "annolist": _annolist(twin, skeleton, twin.train),
        "img_train": skeleton.train,
        "version": "12",
        "single_person": tuple(np.array(people) + 1 for people in skeleton.singles),
        "act": [
            {"cat_name": act or None, "act_name": act or None, "act_id": 7 if act else -1} for act in acts
        ],
        "video_list": ("aaaaaaaaaaa", "bbbbbbbbbbb"),
    }
    mat_writer.write(twin.release, RELEASE=release)
    mat_writer.write(twin.labels, annolist=_annolist(twin, skeleton, ~twin.train & twin.single))
    groups = tuple(tuple(np.array(group) + 1 for group in each) or None for each in skeleton.groups)
    mat_writer.write(twin.groups, groups=groups)


def write_index(path, twin, rows):
    with h5py.File(path, "w") as file:
        file["index"], file["person"] = twin.image[rows].astype(float), twin.person[rows].astype(float)
    return path

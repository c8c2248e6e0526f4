"""The ways in which `--by` divides the people. To add one, write a function and name it in `BREAKDOWNS`.

All but visibility and activity follow the analysis of Andriluka et al. (2014), with bins of our own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mpii_ref import InputError
from mpii_ref.arrays import Bools, Floats, Ints, is_present
from mpii_ref.io import ScoringInput
from mpii_ref.joints import SCORED

UNKNOWN = "unknown"
ARMS_AND_LEGS = ((0, 1), (1, 2), (3, 4), (4, 5), (10, 11), (11, 12), (13, 14), (14, 15))
_POSES, _STARTS, _FITTED_POSES = 8, 10, 5000


@dataclass(frozen=True, eq=False)
class Bin:
    """What one row of a breakdown holds."""

    name: str
    members: Bools
    """Its people or groups."""
    occluded: bool | None = None
    """If not None, it holds only the occluded joints, or only the others."""
    pose: Floats | None = None
    """(16, 2): the mean pose of a cluster."""
    by: str = ""
    """The breakdown's name. The row of all people or groups has none."""


def _visibility(loaded: ScoringInput) -> list[Bin]:
    everybody = np.ones(len(_occluded(loaded, "visibility")), dtype=bool)
    return [Bin("visible", everybody, occluded=False), Bin("occluded", everybody, occluded=True)]


def _activity(loaded: ScoringInput) -> list[Bin]:
    if loaded.activities is None:
        raise InputError(
            "it has no activities, which --by activity needs. Use RELEASE, with --subset for validation "
            "people."
        )
    activities = np.where(loaded.activities == "", UNKNOWN, loaded.activities)
    return [Bin(name, activities == name) for name in np.unique(activities).tolist()]


def _truncation(loaded: ScoringInput) -> list[Bin]:
    unannotated = np.count_nonzero(~is_present(loaded.labels.gt)[:, SCORED], axis=1)
    return _between(unannotated, [1, 3, 5], [f"{n} unannotated" for n in ("0", "1-2", "3-4", "5 or more")])


def _occlusion(loaded: ScoringInput) -> list[Bin]:
    occluded = np.count_nonzero(_occluded(loaded, "occlusion")[:, SCORED], axis=1)
    names = [f"{n} occluded" for n in ("0", "1-2", "3-4", "5-6", "7 or more")]
    return _between(occluded, [1, 3, 5, 7], names)


def _foreshortening(loaded: ScoringInput) -> list[Bin]:
    lengths = limb_lengths(loaded.labels.gt, loaded.labels.head_size, ARMS_AND_LEGS)
    known = np.isfinite(lengths)
    with np.errstate(invalid="ignore"):
        shares = np.where(known, lengths, np.nan) / (lengths.sum(axis=0, where=known) / known.sum(axis=0))
    names = [f"shortest limb {share}" for share in ("under 40%", "40-60%", "60-80%", "80% or more")]
    return _between(np.fmin.reduce(shares, axis=1), [0.4, 0.6, 0.8], names)[::-1]


def _size(loaded: ScoringInput) -> list[Bin]:
    sizes = loaded.labels.head_size
    names = [f"head {pixels}" for pixels in ("under 40 px", "40-60 px", "60-80 px", "80-120 px")]
    usable = np.where(np.isfinite(sizes) & (sizes > 0), sizes, np.nan)
    return _between(usable, [40, 60, 80, 120], [*names, "head 120 px or more"])


def _viewpoint(loaded: ScoringInput) -> list[Bin]:
    """The rotation's first row is where the chest faces: to the camera, down, and to the right."""
    chest = loaded.labels.torso_rotation[:, 0]
    known = np.isfinite(chest).all(axis=1) & chest.any(axis=1)
    if not np.any(known):
        raise InputError(
            "it has no torso rotations, which --by viewpoint needs. Use detections.mat, or an annolist "
            "with torso_r11 to torso_r33."
        )
    camera, down, right = chest.T
    facing = {"the camera": camera, "left": -right, "right": right, "away": -camera, "up or down": abs(down)}
    nearest = np.argmax(list(facing.values()), axis=0)
    return _numbered(np.where(known, nearest, -1), [f"facing {way}" for way in facing])


def _pose(loaded: ScoringInput) -> list[Bin]:
    """Clusters of the fully annotated poses, centred and brought to one size. The largest comes first."""
    points = loaded.labels.gt[:, SCORED]
    with np.errstate(all="ignore"):
        points = points - points.mean(axis=1, keepdims=True)
        points /= np.sqrt((points * points).sum(axis=2).mean(axis=1))[:, None, None]
    shapes = points.reshape(len(points), -1)
    complete = np.isfinite(shapes).all(axis=1)
    cluster = np.full(len(shapes), -1)
    if np.any(complete):
        cluster[complete] = _clusters(shapes[complete])
    bins: list[Bin] = []
    for number in np.argsort(-np.bincount(cluster[complete]), kind="stable"):
        if (members := cluster == number).any():
            pose = np.full((16, 2), np.nan)
            pose[SCORED] = points[members].mean(axis=0)
            bins.append(Bin(f"pose {len(bins) + 1}", members, pose=pose))
    return bins + _numbered(cluster, [])


def _clusters(shapes: Floats) -> Ints:
    from scipy.cluster.vq import kmeans, vq  # Its import would slow every other run.

    distinct = np.unique(shapes, axis=0)  # Sorted, so that the order of the people changes nothing.
    distinct = distinct[:: len(distinct) // _FITTED_POSES + 1]
    random = np.random.RandomState(0)  # The legacy generator's stream is the same in every NumPy.
    starts = (distinct[random.permutation(len(distinct))[:_POSES]] for _ in range(_STARTS))
    centres, _ = min((kmeans(distinct, start) for start in starts), key=lambda found: found[1])
    return np.asarray(vq(shapes, centres)[0], dtype=np.intp)


def limb_lengths(gt: Floats, head_size: Floats, limbs: Sequence[tuple[int, int]]) -> Floats:
    """(N, limbs), in head sizes."""
    with np.errstate(all="ignore"):
        return np.column_stack([np.hypot(*(gt[:, one] - gt[:, other]).T) / head_size for one, other in limbs])


def _occluded(loaded: ScoringInput, by: str) -> Bools:
    occluded = loaded.labels.occluded & is_present(loaded.labels.gt)
    if not occluded.any():
        raise InputError(
            f"it marks no joint as occluded, which --by {by} needs. Use RELEASE, detections.mat or valid.h5."
        )
    return occluded


def _between(values: NDArray[np.float64 | np.intp], edges: list[float], names: list[str]) -> list[Bin]:
    """A value on an edge belongs to the bin above it."""
    return _numbered(np.where(np.isnan(values), -1, np.digitize(values, edges)), names)


def _numbered(numbers: Ints, names: list[str]) -> list[Bin]:
    """The bins that hold somebody. The number -1 is unknown."""
    bins = (Bin(name, numbers == number) for number, name in [*enumerate(names), (-1, UNKNOWN)])
    return [each for each in bins if each.members.any()]


BREAKDOWNS: dict[str, Callable[[ScoringInput], list[Bin]]] = {
    "visibility": _visibility,
    "activity": _activity,
    "truncation": _truncation,
    "occlusion": _occlusion,
    "foreshortening": _foreshortening,
    "pose": _pose,
    "viewpoint": _viewpoint,
    "size": _size,
}

"""From poses for each image to poses for each group. This step is the method's, and not the toolkit's."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from conformance.scoring.placement import Places, outlines, places_of
from mpii_ref.arrays import Floats, Ints, equal_pairs
from mpii_ref.errors import InputError, Problem, about
from mpii_ref.io import Predictions, Split, Truth, groups_by_split, image_keys
from mpii_ref.multi import best_for_each
from mpii_ref.official import annolist_of

Names = NDArray[np.str_]
_REACH = 3  # Wider than for a warning, since a dropped pose is lost.


def in_groups(truth: Truth, predictions: Predictions, split: Split | None) -> Predictions:
    """Predictions that do not name the image of each pose stay as they are."""
    named = predictions.keys.get("image", predictions.keys.get("image_id"))
    if predictions.form != "rows" or named is None:
        return predictions
    images, names = np.array(image_keys(named)), np.array(image_keys(truth.annolist.names))
    splits = groups_by_split(truth, split).values()
    meant = [each for each in splits if set(names[each.images]) & set(images)]
    with about(predictions.path):
        if len(meant) > 1:
            raise InputError("it has both test and training images. Choose a split with --split.")
        if not meant:
            raise InputError(f"no group of the labels is in an image that it names, such as {images[0]}.")
        poses, places = _with_scores(predictions), places_of(truth.annolist, meant[0])
    if not (np.isfinite(places.box).all() and (places.scale > 0).all()):
        raise InputError(f"{truth.path}: poses are assigned to groups by objpos and scale, which some lack.")

    pose, group = _assigned(poses[..., :2], images, places, names[meant[0].images])
    kept, elsewhere = len(set(pose)), np.count_nonzero(~np.isin(images, names[meant[0].images]))
    shared = f"{len(pose) - kept:,} copies fill groups that were left empty. " if len(pose) > kept else ""
    note = Problem(
        "assigned-to-groups",
        f"each pose went to the nearest group of its image, by box and scale: {kept:,} were kept and "
        f"{len(poses) - kept:,} dropped, {elsewhere:,} of those in images without a group. {shared}This step "
        "is part of your method, and not of the toolkit.",
    )
    annolist = annolist_of(poses[pose], per_entry=np.bincount(group, minlength=len(places.scale)))
    problems = (*predictions.problems, note)
    return replace(predictions, form="groups", annolist=annolist, keys={}, problems=problems)


def _assigned(poses: Floats, of_pose: Names, places: Places, of_group: Names) -> tuple[Ints, Ints]:
    """The pairs of a pose and its group, by group and then in the file's order."""
    group, pose = equal_pairs(of_group, of_pose)
    torsos, scales = (each[pose] for each in outlines(poses))
    fits, middles = places.fit(torsos, scales, group, _REACH), places.box.reshape(-1, 2, 2).mean(axis=1)
    from_box, from_middle = np.hypot(*places.offsets(torsos, group).T), np.hypot(*(torsos - middles[group]).T)
    merit = -np.lexsort([from_middle, from_box, ~fits]).argsort().astype(np.float64)
    kept = best_for_each(pose, merit, np.flatnonzero(fits))
    # An empty group would cost nothing (M6), so dropping all its poses would flatter the method.
    kept = np.union1d(kept, best_for_each(group, merit, np.flatnonzero(~np.isin(group, group[kept]))))
    return pose[kept], group[kept]


def _with_scores(predictions: Predictions) -> Floats:
    """In COCO's results, a joint's third value may be a flag. The pose's own score then stands in."""
    scores = predictions.annolist.scores
    if "score" in predictions.keys and np.isin(np.nan_to_num(scores), (0, 1, 2)).all():
        scores = np.where(scores == 0, 0, predictions.keys["score"][:, None])
    if np.isnan(scores).all():
        raise InputError("its poses have no scores. Give each joint as x, y and score, or each pose a score.")
    return np.dstack([predictions.annolist.points, scores])

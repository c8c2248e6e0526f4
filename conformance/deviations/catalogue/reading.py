"""Other readings of the official files (C3-C5, S1, S2, S10, M1, M10). Only the `file` tier shows these."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from conformance.deviations.pipeline import Run
from conformance.deviations.record import MULTI, SINGLE, Deviation
from mpii_ref.arrays import Floats, Ints
from mpii_ref.geometry import scaled_diagonal
from mpii_ref.inputs import Groups, People
from mpii_ref.official import Annolist, Flag, MatValue, Pairing, Tables, pair_single, paired_people

_Variables = Mapping[str, MatValue]


def _with_points(change: Callable[[MatValue], MatValue]) -> Callable[[_Variables, Run], _Variables]:
    def changed(variables: _Variables, run: Run) -> _Variables:
        variables = copy.deepcopy(variables)
        for name in ("annolist", "pred"):
            for rects in _field(variables[name], "annorect"):
                for annopoints in _field(rects, "annopoints"):
                    for points in _field(annopoints, "point"):
                        annopoints["point"].flat[0] = change(points)
        return variables

    return changed


def _field(struct: MatValue, name: str) -> list[MatValue]:
    return list(struct[name].flat) if name in (struct.dtype.names or ()) else []


def _numbered(points: MatValue) -> MatValue:
    for place, id_ in enumerate(_field(points, "id")):
        points["id"].flat[place] = np.full_like(id_, place)
    return points


def _pairing(run: Run) -> Pairing:
    return pair_single(run.tables.truth, run.tables.release, run.tables.submission)


def _by_image(people: People, run: Run) -> People:
    truth, submission, pairing = run.tables.truth, run.tables.submission, _pairing(run)
    image = truth.entry_of_rect[pairing.truth_rows]
    entry, place = np.searchsorted(pairing.images, image), pairing.truth_rows - truth.first_rect[image]
    exists = place < submission.rects_per_entry[entry]
    rows = np.where(exists, submission.first_rect[entry] + place, 0)
    pred = paired_people(truth, submission, replace(pairing, pred_rows=rows)).pred
    return replace(people, pred=np.where(exists[:, None, None], pred, np.nan))


def _by_name(variables: _Variables, run: Run) -> _Variables:
    names = [str(name) for image in _field(variables["pred"], "image") for name in _field(image, "name")]
    truth = [str(name) for image in _field(variables["annolist"], "image") for name in _field(image, "name")]
    if len(names) != variables["pred"].size or not set(names) <= set(truth):
        return variables
    place = {name: index for index, name in enumerate(truth)}
    order = sorted(range(len(names)), key=lambda index: place[names[index]])
    return {**variables, "pred": variables["pred"].ravel(order="F")[order]}


def _predicted_head(people: People, run: Run) -> People:
    box = run.tables.submission.head_box[_pairing(run).pred_rows]
    given = ~np.isnan(box).any(axis=1)
    return replace(people, head_size=np.where(given, scaled_diagonal(box), people.head_size))


def _everybody(tables: Tables, run: Run) -> Tables:
    image: Ints = tables.truth.entry_of_rect
    listed = np.column_stack([image, np.arange(len(image)) - tables.truth.first_rect[image]])
    return replace(tables, release=replace(tables.release, single_person=listed))


def _without_lone_coordinates(tables: Tables, run: Run) -> Tables:
    def without(annolist: Annolist) -> Annolist:
        lone = annolist.point_flags & (Flag.EMPTY_X | Flag.EMPTY_Y) > 0
        points = np.where(lone[..., None], np.nan, annolist.points)
        return replace(annolist, points=points, present=annolist.present & ~lone)

    return replace(tables, truth=without(tables.truth), submission=without(tables.submission))


def _members_once(tables: Tables, run: Run) -> Tables:
    groups = [
        (image, np.array(list(dict.fromkeys(members)), dtype=np.intp))
        for image, members in tables.groups or []
    ]
    return replace(tables, groups=groups)


def _widened(groups: Groups, run: Run) -> Groups:
    classes = "single_gt", "single_head", "single_pred"
    return replace(groups, **{name: np.zeros_like(getattr(groups, name)) for name in classes})


def _visible_only(gt: Floats, run: Run) -> Floats:
    assert isinstance(run.kept, People)
    return np.where(run.kept.occluded[..., None], np.nan, gt)


DEVIATIONS = [
    Deviation(
        "visible-only",
        "Occluded joints are left out.",
        "Score every annotated joint; never read is_visible.",
        Run.gt,
        tasks=SINGLE,
        then=_visible_only,
    ),
    Deviation(
        "last-point-wins",
        "Of two points with one id, the last counts.",
        "Keep the first.",
        Run.variables,
        then=_with_points(lambda points: points.ravel(order="F")[::-1]),
    ),
    Deviation(
        "points-by-position",
        "A point's place in its list is taken for its id.",
        "Look points up by their id.",
        Run.variables,
        then=_with_points(_numbered),
    ),
    Deviation(
        "paired-by-name",
        "Predictions are paired with ground truth by image name.",
        "To match the official number, pair entries by position.",
        Run.variables,
        rule="C5",
        then=_by_name,
    ),
    Deviation(
        "paired-within-image",
        "Rectangles are paired within each image, so an extra one shifts nothing.",
        "To match the official number, lay all rectangles with an objpos in one row.",
        Run.scored,
        tasks=SINGLE,
        rule="S2",
        then=_by_image,
    ),
    Deviation(
        "predicted-head-box",
        "A head box in the prediction is used.",
        "Use the ground truth's.",
        Run.scored,
        tasks=SINGLE,
        rule="C1",
        then=_predicted_head,
    ),
    Deviation(
        "everybody-scored",
        "People who are not in single_person are scored too.",
        "Score only the listed people.",
        Run.tables,
        tasks=SINGLE,
        then=_everybody,
    ),
    Deviation(
        "lone-coordinate-absent",
        "A point with an empty x or y is absent.",
        "To match the official number, use the other coordinate for both.",
        Run.tables,
        rule="S10",
        then=_without_lone_coordinates,
    ),
    Deviation(
        "repeated-member-once",
        "A person who is listed twice in a group counts once.",
        "Count them twice.",
        Run.tables,
        tasks=MULTI,
        rule="M1",
        then=_members_once,
    ),
    Deviation(
        "single-class-widened",
        "Coordinates of single class are widened before the distance is taken.",
        "To match the official number, compute such distances in float32.",
        Run.scored,
        tasks=MULTI,
        rule="M10",
        then=_widened,
    ),
]

"""The `file` tier: rules about the official structures, which arrays cannot express."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from conformance.cases.case import Draft
from conformance.cases.figures import INF, NAN
from conformance.cases.scene import FileScene
from matlab_eval.files import Record
from matlab_eval.mat_file import EmptyStruct
from mpii_ref.inputs import TASKS, Task
from tools.drafts.scenes import draft

_ON_TOP = 2.0**-30  # A step that single precision loses.


def drafts() -> Iterator[Draft]:
    for task in TASKS:
        yield from _points(task)
        yield from _rectangles(task)
    yield from _single_precision()
    yield from _selection()
    yield from _shifts()
    yield from _groups()
    yield from _long_lists()
    yield from _orders()


def _file(id_: str, rules: str, why: str, scene: FileScene) -> Draft:
    return draft("file", id_, rules, why, scene)


def _point(joint: Any, x: Any = 100, y: Any = 100, **fields: Any) -> Record:
    return {"id": joint, "x": x, "y": y, "score": 0.75} | fields


def _rect(*points: Record, **fields: Any) -> Record:
    box = {"x1": 85, "y1": 20, "x2": 115, "y2": 60}
    return box | {"objpos": {"x": 100, "y": 100}, "annopoints": {"point": list(points)}} | fields


def _at(x: float, **fields: Any) -> Record:
    """A person, or an exact prediction for them, with a right ankle and a right knee."""
    return _rect(_point(0, x, 300), _point(1, x, 200), **fields)


def _without(record: Record, *fields: str) -> Record:
    return {name: value for name, value in record.items() if name not in fields}


def _images(*rects: list[Record]) -> list[Record]:
    return [{"image": {"name": f"{index + 1}.jpg"}, "annorect": each} for index, each in enumerate(rects)]


def _pair(task: Task, person: Record, pose: Record) -> FileScene:
    """One image with this person and pose, and one with an ordinary pair, whose knee is wrong."""
    other = _rect(_point(0, 100, 300, score=0.25), _point(1, 170, 200, score=0.25))
    truth, pred = _images([person], [_at(100)]), _images([pose], [other])
    if task == "single":
        return FileScene(task, truth, [0, 0], [[1], [1]], pred)
    return FileScene(task, truth, [0, 0], [[], []], pred, [[[1]], [[1]]])


def _points(task: Task) -> Iterator[Draft]:
    ankle, knee, far = _point(0), _point(1, 100, 200), _point(0, 400)
    single, errors = np.float32, "S11" if task == "single" else "M11"
    widening, absence = ("S9", "S3 S4") if task == "single" else ("M10", "M2")
    for id_, rules, why, truth, pred in (
        ("any-order", "C3", "Points are found by id, not by place.", [ankle, knee], [knee, ankle]),
        (
            "first-prediction-wins",
            "C3",
            "Of two predicted points with one id, the first counts.",
            [ankle],
            [ankle, far],
        ),
        (
            "first-truth-wins",
            "C3",
            "Of two annotated points with one id, the first counts.",
            [far, ankle],
            [ankle],
        ),
        (
            "unknown-ids",
            "C3",
            "Ids outside 0-15, fractional or empty are ignored.",
            [ankle, _point(16)],
            [_point(-1, 400), _point(None, 400), _point(0.5, 400), _point(16, 400), ankle],
        ),
        (
            "pelvis",
            "C3",
            "Ids 6 and 7 are ignored.",
            [ankle, _point(6), _point(7)],
            [ankle, _point(6, 400), _point(7, 400)],
        ),
        (
            "integer-ids",
            "C3",
            "Ids may be of integer class, as SciPy writes them.",
            [ankle],
            [_point(np.int64(0))],
        ),
        (
            "occluded",
            "C4",
            "An occluded joint counts.",
            [_point(0, is_visible=False), knee | {"is_visible": True}],
            [far, knee],
        ),
        (
            "occluded-as-text",
            "C4",
            "is_visible is not read, whatever it holds.",
            [_point(0, is_visible="0"), knee | {"is_visible": "1"}],
            [far, knee],
        ),
        (
            "predicted-occluded",
            "C4",
            "A prediction marked as occluded counts.",
            [ankle],
            [_point(0, is_visible=False)],
        ),
        (
            "nan-truth",
            absence,
            "NaN ground truth is left out of PCKh, but is a positive in AP.",
            [_point(0, NAN, NAN), knee],
            [knee],
        ),
        (
            "nan-prediction",
            absence,
            "A NaN prediction is wrong in PCKh, and a false positive in AP.",
            [ankle, knee],
            [_point(0, NAN, NAN), knee],
        ),
        ("empty-x", "S10", "A point with an empty x takes its y for both.", [ankle], [_point(0, None, 102)]),
        ("empty-y", "S10", "A point with an empty y takes its x for both.", [_point(0, 102, None)], [ankle]),
        (
            "single-class",
            widening,
            "A single-class coordinate is widened in PCKh, but narrows the distance in AP.",
            [_point(0, 100 - _ON_TOP)],
            [_point(0, single(115), single(100))],
        ),
        (
            "single-class-truth",
            widening,
            "Ground truth of single class acts as a prediction of it does.",
            [_point(0, single(100), single(100))],
            [_point(0, 115 + _ON_TOP)],
        ),
        (
            "mixed-classes",
            widening,
            "An x of single class narrows the point's own y.",
            [ankle],
            [_point(0, single(100), 115 + _ON_TOP)],
        ),
        (
            "uint8",
            f"{widening} {errors}",
            "Integer coordinates do not wrap in PCKh, and are an error in AP.",
            [_point(0, np.uint8(100), np.uint8(100))],
            [_point(0, np.uint8(98), np.uint8(99))],
        ),
        (
            "integer-x",
            f"{widening} {errors}",
            "An x of integer class rounds the point's own y.",
            [ankle],
            [_point(0, np.int32(100), 115.25)],
        ),
        (
            "integer-not-compared",
            f"{widening} {errors}",
            "Integer coordinates pass where no person has that joint.",
            [ankle],
            [ankle, _point(1, np.int32(5), np.int32(5))],
        ),
        ("no-ids", errors, "Points without an id field are an error.", [ankle], [_without(ankle, "id")]),
        (
            "no-ids-in-truth",
            errors,
            "Annotated points without an id field are an error.",
            [_without(ankle, "id")],
            [ankle],
        ),
        ("no-y-field", errors, "Points without a y field are an error.", [ankle], [_without(ankle, "y")]),
        ("empty-coordinates", errors, "Empty x and y are an error.", [ankle], [_point(0, None, None)]),
        (
            "empty-pelvis",
            errors,
            "An empty pelvis is an error in PCKh only.",
            [ankle],
            [ankle, _point(6, None, None)],
        ),
        ("no-score", errors, "Scores are needed in AP only.", [ankle], [_without(ankle, "score")]),
        ("empty-score", errors, "An empty score is an error in AP only.", [ankle], [_point(0, score=None)]),
        (
            "pelvis-without-score",
            errors,
            "An unscored joint needs no score.",
            [ankle],
            [ankle, _point(6, score=None)],
        ),
    ):
        yield _file(f"points/{id_}", rules, why, _pair(task, _rect(*truth), _rect(*pred)))


def _single_precision() -> Iterator[Draft]:
    """Each step of a distance in turn (M10). All errors are within a rounding of the 15 px that match."""
    single = np.float32
    lost = 2.0**-19  # Single precision loses it from a coordinate near 100, but not from an error of 15.
    narrow = _point(0, single(115), single(100))
    for id_, why, person, pose in (
        (
            "truth-is-rounded",
            "Ground truth is rounded before it is subtracted from a single-class prediction.",
            _rect(_point(0, 100 - lost)),
            _rect(narrow),
        ),
        (
            "prediction-is-rounded",
            "A prediction is rounded before single-class ground truth is subtracted from it.",
            _rect(_point(0, single(100), single(100))),
            _rect(_point(0, 115 + lost)),
        ),
        (
            "head-size-is-rounded",
            "A head size is rounded before it divides a single-class error.",
            _rect(_point(0), y2=60 - _ON_TOP),
            _rect(narrow),
        ),
        (
            "error-is-rounded",
            "An error is rounded before a single-class head size divides it.",
            _rect(_point(0), x1=single(85)),  # In single precision, half its head size is 15 + 2**-20.
            _rect(_point(0, 115 + 2**-20 + _ON_TOP)),
        ),
        (
            "others-stay-double",
            "A single-class point does not narrow the other points of its pose.",
            _rect(_point(0), _point(1, 100, 200), _point(2)),
            _rect(narrow, _point(1, 115 + _ON_TOP, 200), _point(2, 102)),
        ),
    ):
        yield _file(f"precision/{id_}", "M10", why, _pair("multi", person, pose))


def _rectangles(task: Task) -> Iterator[Draft]:
    plain, off = _at(100), _at(120)
    errors, absence = ("S11", "S3") if task == "single" else ("M11", "M6 M11")
    no_head = dict.fromkeys(("x1", "y1", "x2", "y2"))
    for id_, rules, why, person, pose in (
        ("predicted-head", "C1", "A predicted head box is ignored.", plain, off | {"x2": 400}),
        ("no-predicted-head", "C1", "A prediction needs no head box.", plain, _without(plain, *no_head)),
        (
            "empty-head",
            "C1 S4",
            "An empty head box has size 0.",
            plain | no_head,
            _rect(_point(0, 100, 300), _point(1, 101, 200)),
        ),
        ("empty-x1", "C1 S10", "A corner with an empty x takes its y for both.", plain | {"x1": None}, off),
        (
            "empty-x1-x2",
            "C1 S10",
            "With no x at all, the head box is its height.",
            plain | {"x1": None, "x2": None},
            _rect(_point(0, 111, 300), _point(1, 113, 200)),
        ),
        (
            "single-class-head",
            "C1 M10",
            "A head box of single class is measured in single precision.",
            plain | {"x1": np.float32(85), "y2": 60 - 2**-20},
            _at(115),
        ),
        (
            "head-at-infinity",
            "C1 S4" if task == "single" else "C1 M2",
            "A head box with both sides at infinity has a size of NaN.",
            plain | {"x1": INF, "x2": INF},
            plain,
        ),
        (
            "empty-corner",
            errors,
            "A head box with one empty corner is an error.",
            plain | {"x1": None, "y1": None},
            plain,
        ),
        ("no-head-field", errors, "A missing head-box field is an error.", _without(plain, "y2"), plain),
        (
            "integer-head",
            errors,
            "A head box of integer class is an error.",
            plain | {"x1": np.int32(85)},
            plain,
        ),
        (
            "no-annopoints",
            absence,
            "A prediction without annopoints is wrong in PCKh, and an error in AP.",
            plain,
            _without(plain, "annopoints"),
        ),
        (
            "empty-annopoints",
            absence,
            "Empty predicted annopoints are wrong in PCKh, and an error in AP.",
            plain,
            plain | {"annopoints": None},
        ),
        (
            "no-point-field",
            absence,
            "Annopoints without a point field are wrong in PCKh, and an error in AP.",
            plain,
            plain | {"annopoints": {"points": 1}},
        ),
        (
            "empty-point-list",
            absence,
            "An empty point list means that all joints are absent.",
            plain,
            _rect(),
        ),
        (
            "empty-point-struct",
            absence,
            "So does an empty struct array of points.",
            plain,
            plain | {"annopoints": {"point": EmptyStruct(("id", "x", "y"))}},
        ),
        (
            "truth-without-annopoints",
            errors,
            "Ground truth without annopoints is an error in AP only.",
            _without(plain, "annopoints"),
            plain,
        ),
        (
            "truth-with-empty-annopoints",
            errors,
            "Empty annopoints are a person with no joints.",
            plain | {"annopoints": None},
            plain,
        ),
    ):
        yield _file(f"rectangles/{id_}", rules, why, _pair(task, person, pose))

    for id_, why, change in (
        (
            "names-swapped",
            "Image names are never compared.",
            lambda pred: [pred[0] | {"image": pred[1]["image"]}, pred[1] | {"image": pred[0]["image"]}],
        ),
        ("too-few", "A missing entry is an error.", lambda pred: pred[:1]),
        ("too-many", "A surplus entry is an error.", lambda pred: [*pred, pred[0]]),
        (
            "no-image",
            "Predictions need an image field in PCKh only.",
            lambda pred: [_without(entry, "image") for entry in pred],
        ),
        (
            "image-as-text",
            "In PCKh, image must be a struct with a name.",
            lambda pred: [entry | {"image": "1.jpg"} for entry in pred],
        ),
        (
            "annorect-is-a-number",
            "An annorect that is not a struct is an error.",
            lambda pred: [pred[0] | {"annorect": 7}, pred[1]],
        ),
    ):
        scene = _pair(task, _at(500), _at(500))
        scene.pred[:] = change(scene.pred)
        yield _file(f"entries/{id_}", f"C5 {errors}", why, scene)


def _single(
    truth: list[list[Record]], listed: list[list[int]], pred: list[list[Record]], train: int = 0
) -> FileScene:
    """The first `train` images are training images."""
    img_train = [1] * train + [0] * (len(truth) - train)
    return FileScene("single", _images(*truth), img_train, listed, _images(*[[]] * train, *pred)[train:])


def _selection() -> Iterator[Draft]:
    first, second, wrong = _at(100), _at(300), _at(900)
    unplaced = second | {"objpos": None}
    for id_, why, scene in (
        (
            "only-listed",
            "Only people in single_person are scored.",
            _single([[first, second]], [[2]], [[wrong, second]]),
        ),
        (
            "listed-in-any-order",
            "The order of the list does not matter.",
            _single([[first, second]], [[2, 1]], [[first, wrong]]),
        ),
        (
            "listed-twice",
            "A person who is listed twice counts once.",
            _single([[first, second]], [[1, 1, 2]], [[first, wrong]]),
        ),
        (
            "listed-but-absent",
            "Listed indices that do not exist are ignored.",
            _single([[first]], [[0, 1, 5]], [[first]]),
        ),
        (
            "training-image",
            "Training images are not scored, and have no entry.",
            _single([[second], [first]], [[1], [1]], [[first]], train=1),
        ),
        (
            "no-position",
            "A listed person without objpos is not scored.",
            _single([[unplaced, first]], [[1, 2]], [[wrong | {"objpos": None}, first]]),
        ),
        ("empty-image", "An image may have no people.", _single([[], [first]], [[], [1]], [[], [first]])),
        (
            "nobody-listed",
            "With nobody listed, there is nothing to score.",
            _single([[first]], [[]], [[first]]),
        ),
        (
            "flaw-in-unscored",
            "A flaw in a person who is not scored does no harm.",
            _single([[first, second | {"x1": np.int32(85)}]], [[1]], [[first, _rect(_point(0, None, None))]]),
        ),
    ):
        yield _file(f"selection/{id_}", "S1", why, scene)


def _shifts() -> Iterator[Draft]:
    a, b, c, stray = _at(100), _at(300), _at(500), _at(900)
    for id_, why, scene in (
        (
            "extra-rectangle",
            "One extra rectangle silently gives every later person the wrong prediction.",
            _single([[a], [b], [c]], [[1], [1], [1]], [[a, stray], [b], [c]]),
        ),
        (
            "unscored-left-out",
            "Leaving out a person who is not scored shifts the rest.",
            _single([[stray, a], [b, c]], [[2], [1]], [[a], [b, c]]),
        ),
        (
            "no-position",
            "A predicted rectangle without objpos is skipped, which shifts the rest.",
            _single([[a], [b, c]], [[1], [1]], [[a | {"objpos": None}], [b, c]]),
        ),
        (
            "wrong-image",
            "Image boundaries do not matter, only the order of rectangles.",
            _single([[a], [b]], [[1], [1]], [[a, b], []]),
        ),
        (
            "surplus-at-end",
            "A surplus at the end is ignored.",
            _single([[a], [b]], [[1], [1]], [[a], [b, stray]]),
        ),
        (
            "short-but-enough",
            "The row may end after the last scored person.",
            _single([[a], [b, c]], [[1], [1]], [[a], [b]]),
        ),
        (
            "too-short",
            "A row that ends before the last scored person is an error.",
            _single([[a], [b]], [[1], [1]], [[a], []]),
        ),
    ):
        yield _file(f"shift/{id_}", "S2", why, scene)


def _multi(members: list[list[int]], pred: list[list[Record]], listed: tuple[int, ...] = ()) -> FileScene:
    """A training image with a group, then a test image with three people in these groups."""
    truth = _images([_at(700)], [_at(100), _at(300), _at(500)])
    return FileScene("multi", truth, [1, 0], [[], list(listed)], _images(*pred), [[[1]], members])


def _groups() -> Iterator[Draft]:
    a, b, c = _at(100), _at(300), _at(500)
    for id_, rules, why, scene in (
        (
            "entry-per-group",
            "M1",
            "An image with two groups has two entries.",
            _multi([[1, 2], [3]], [[a], [c]]),
        ),
        (
            "entry-per-image",
            "M1 C5",
            "One entry for an image with two groups is an error.",
            _multi([[1, 2], [3]], [[a, b, c]]),
        ),
        ("outsider", "M1", "A pose on a person outside the group is false.", _multi([[1, 2]], [[c, a]])),
        (
            "single-member",
            "M1",
            "A group with a member in single_person is not scored.",
            _multi([[1, 2], [3]], [[c]], listed=(2,)),
        ),
        ("empty-group", "M1", "An empty group is not scored, and has no entry.", _multi([[], [1, 2]], [[a]])),
        (
            "in-two-groups",
            "M1",
            "A person in two groups counts in both.",
            _multi([[1, 2], [2, 3]], [[a, b], [c]]),
        ),
        ("repeated-member", "M1", "A repeated member counts twice.", _multi([[1, 1, 2]], [[a, b]])),
        ("no-position", "M1", "Poses need no objpos.", _multi([[1, 2]], [[_without(a, "objpos")]])),
        (
            "none-scored",
            "M1",
            "With no scored group, there is nothing to score.",
            _multi([[1]], [], listed=(1,)),
        ),
        ("absent-member", "M11", "A member who does not exist is an error.", _multi([[1, 4]], [[a]])),
        ("member-zero", "M11", "Members are numbered from 1.", _multi([[0, 1]], [[a]])),
    ):
        yield _file(f"groups/{id_}", rules, why, scene)
    scene = _pair("multi", _without(_at(100), "annopoints", "x1"), _at(100))
    scene.pred[0]["annorect"] = []
    yield _file(
        "groups/flaw-without-pose", "M6 M11", "Flawed ground truth passes if its group has no pose.", scene
    )


def _long_lists() -> Iterator[Draft]:
    plain = _at(100)
    long = _rect(*(_point(joint, 400) for joint in range(16, 56)), *plain["annopoints"]["point"])
    for task in TASKS:
        for side, person, pose in (("truth", long, plain), ("prediction", plain, long)):
            why = f"The scored points of the {side} come after 40 others, and still count."
            yield _file(f"long-list/{side}", "C3", why, _pair(task, person, pose))


def _standing(rank: int, *points: Record) -> Record:
    """A rectangle whose position, scale, head size and score all rise with `rank`."""
    x = 100 * rank
    head = {"x1": x - 15, "y1": 20 + rank, "x2": x + 15 + rank, "y2": 60 + 2 * rank}
    scored = (point | {"score": rank / 4} for point in points)
    return _rect(*scored, **head, objpos={"x": x, "y": 100 + rank}, scale=rank, score=rank / 4)


def _orders() -> Iterator[Draft]:
    """The rectangle that must come first is the middle one by every measure, so any sorting shows."""
    knee, ankles = _point(1, 200, 200), {rank: _point(0, 100 * rank, 300) for rank in (1, 2, 3)}
    people = [_standing(rank, ankle, knee) for rank, ankle in ankles.items()]

    poses = [_standing(2, knee), _standing(1, ankles[1]), _standing(3, ankles[3])]
    why = "A tie goes to the member whom the group lists first, not to the first rectangle of the image."
    scene = FileScene("multi", _images(people), [0], [[]], _images(poses), [[[2, 3, 1]]])
    yield _file("order/members", "M1 M4", why, scene)

    poses = [
        _standing(2, ankles[1], _point(1, 200, 900)),
        *(_standing(r, _point(0, 400 * r), knee) for r in (3, 1)),
    ]
    why = "A tie goes to the first pose of the entry, wherever it stands and whatever its score."
    truth = _images([people[0], _standing(9, _point(1, 900, 200))])
    yield _file("order/poses", "M4", why, FileScene("multi", truth, [0], [[]], _images(poses), [[[1, 2]]]))

    unsorted = [people[1], people[2], people[0]]
    pred = [people[1], *(_standing(rank, _point(0, 900)) for rank in (3, 1))]
    why = "The rectangles of an image keep their order, wherever the people stand."
    yield _file("order/rectangles", "S1 S2", why, _single([unsorted], [[1]], [pred]))

"""Matching, ranking and averaging in the multi-person task (M2-M9)."""

from collections.abc import Iterable, Iterator

from conformance.cases.case import Draft
from conformance.cases.figures import ALL, INF, NAN, Figure, figure, group
from conformance.cases.scene import MultiScene
from mpii_ref.arrays import Floats
from mpii_ref.joints import SCORED
from tools.drafts.scenes import but, core, each_alone, edge, groups

_APART = 120  # Far enough that no joint of one neighbour matches the same joint of the other.
LEFT, RIGHT = figure(), figure().moved(_APART)
_STRAY = figure().moved(400)


def drafts() -> Iterator[Draft]:
    yield from _fit()
    yield from _assignment()
    yield from _labels()
    yield from _positives()
    yield from _ranking()
    yield from _averages()


def _split(left: Iterable[int], right: Iterable[int], score: float = 0.75) -> Floats:
    """A pose with some joints on the left person, some on the right one, and the others on nobody."""
    errors = dict.fromkeys(left, (2.0, 1.0)) | dict.fromkeys(right, (_APART + 2.0, 1.0))
    return figure(errors, miss=ALL).pose(score)


def _having(person: Figure, *joints: int) -> Figure:
    for joint in but(*joints):
        person = person.placing(joint, gt=(NAN, NAN))
    return person


def _fit() -> Iterator[Draft]:
    for id_, why, members, pose in (
        (
            "better-person",
            "A pose goes to the person whom it fits best.",
            [LEFT, RIGHT],
            _split(SCORED[:4], SCORED[4:]),
        ),
        (
            "one-joint-steals",
            "A person with one annotated joint takes a pose from a fully annotated neighbour.",
            [LEFT, _having(RIGHT, 10)],
            _split(but(10), [10]),
        ),
        (
            "share-not-count",
            "3 joints of 4 beat 8 of 14.",
            [LEFT, _having(RIGHT, 8, 9, 14, 15)],
            _split(SCORED[:8], [8, 9, 14]),
        ),
        (
            "pelvis-does-not-count",
            "Pelvis and thorax take no part in the fit.",
            [LEFT, RIGHT],
            _split([0, 1, 2, 6, 7], [10, 11, 12, 13]),
        ),
        ("one-joint-is-enough", "One matching joint of 14 is a match.", [LEFT], _split([9], [])),
        ("no-joint", "A fit of 0 is no match.", [LEFT], _split([], [])),
        (
            "only-pelvis-matches",
            "A pose that matches only pelvis and thorax is unmatched.",
            [LEFT],
            _split([6, 7], []),
        ),
        (
            "person-without-joints",
            "A person with no annotated joint fits nobody.",
            [_having(RIGHT), LEFT],
            LEFT.pose(0.75),
        ),
        (
            "person-with-only-pelvis",
            "A person with only pelvis and thorax fits nobody.",
            [_having(RIGHT, 6, 7), LEFT],
            LEFT.pose(0.75),
        ),
        (
            "last-person-with-only-pelvis",
            "Nor does such a person when they come last.",
            [LEFT, _having(RIGHT, 6, 7)],
            LEFT.pose(0.75),
        ),
        (
            "own-head",
            "Each person's own head size decides what matches them.",
            [LEFT, figure(head=(-30, -80, 60, 40)).moved(_APART)],
            figure(rest=(_APART - 31, 1)).pose(0.75),
        ),
    ):
        yield core(f"fit/{id_}", "M3 M4", why, groups(group(members, pose)))
    why = "The fit is over annotated joints, so a short, perfect pose loses to a longer one."
    poses = figure(absent=but(8, 9, 10)).pose(0.875), figure(miss=[0, 1, 2]).pose(0.75)
    yield core("fit/short-pose", "M3", why, groups(group([LEFT], *poses)))
    why = "The fit counts matches. How near they are plays no part."
    poses = figure(rest=(7, 1)).pose(0.75), figure({0: (16, 1)}, rest=(1, 0)).pose(0.875)
    yield core("fit/nearer-is-no-better", "M3", why, groups(group([LEFT], *poses)))
    why = "A joint that the person has no annotation for does not lower the fit."
    poses = figure().pose(0.75), figure(absent=[0, 1, 2]).pose(0.875)
    yield core("fit/surplus-joints", "M3 M4", why, groups(group([figure(unannotated=[0, 1, 2])], *poses)))


def _assignment() -> Iterator[Draft]:
    both = [LEFT, RIGHT]
    for id_, why, members, poses in (
        (
            "in-order",
            "Two people and two poses, in the same order.",
            both,
            [LEFT.pose(0.75), RIGHT.pose(0.625)],
        ),
        (
            "reversed",
            "Poses need not come in the people's order.",
            both,
            [RIGHT.pose(0.75), LEFT.pose(0.625)],
        ),
        (
            "duplicate",
            "A second pose on the same person is false in every joint.",
            [LEFT],
            [LEFT.pose(0.75), LEFT.pose(0.625)],
        ),
        (
            "tie-first-pose",
            "Of two equal poses the first wins, though it is less confident.",
            [LEFT],
            [LEFT.pose(0.625), LEFT.pose(0.75)],
        ),
        (
            "tie-first-person",
            "A pose that fits two people equally keeps the first.",
            both,
            [_split(SCORED[:7], SCORED[7:]), figure(miss=SCORED[:4]).moved(_APART).pose(0.625)],
        ),
        (
            "tie-in-share",
            "1 joint of 2 ties with 2 of 4, so the first person wins.",
            [_having(LEFT, 0, 1), _having(RIGHT, 10, 11, 12, 13)],
            [_split([0], [10, 11])],
        ),
        (
            "confidence-is-ignored",
            "The better fit wins over the higher score.",
            [LEFT],
            [figure(miss=[0, 1, 2]).pose(0.875), LEFT.pose(0.625)],
        ),
        (
            "no-second-choice",
            "A pose that loses its best person does not fall back to a free one.",
            both,
            [LEFT.pose(0.75), _split(SCORED[:9], SCORED[9:], 0.625)],
        ),
        (
            "one-person-each",
            "A pose serves one person, even if it is the best for two.",
            both,
            [_split(SCORED[:9], SCORED[9:])],
        ),
        (
            "not-optimal",
            "The assignment is not the one with the best sum of fits.",
            both,
            [_split(SCORED[:8], SCORED[8:]), _split(SCORED[:7], [], 0.625)],
        ),
        (
            "loser-keeps-no-joint",
            "A losing pose is false even where the winner missed.",
            [LEFT],
            [_split(SCORED[:9], []), _split(SCORED[9:], [], 0.625)],
        ),
        (
            "twins",
            "Two people in one place: both poses keep the first, so the second stays unmatched.",
            [LEFT, LEFT],
            [LEFT.pose(0.75), LEFT.pose(0.625)],
        ),
        (
            "three-way",
            "Each person takes the best of the poses that kept them.",
            [*both, _STRAY],
            [
                _split(SCORED[:5], SCORED[5:8], 0.875),
                _STRAY.pose(0.375),
                _split([], SCORED[:3], 0.5),
                _split(SCORED[2:], [], 0.25),
            ],
        ),
    ):
        yield core(f"assign/{id_}", "M4", why, groups(group(members, *poses)))
    why = "A pose is compared with the people of its own group only."
    scene = groups(group([LEFT], RIGHT.pose(0.75)), group([RIGHT], LEFT.pose(0.625)))
    yield core("assign/other-group", "M4 C5", why, scene)


def _labels() -> Iterator[Draft]:
    for id_, why, subject in (
        ("wrong-joint", "A matched pose's wrong joint is a false positive.", figure(miss=[10])),
        ("wrong-head-top", "Head is the mean of upper neck and head top.", figure(miss=[9])),
        ("wrong-neck", "The upper neck counts in Head.", figure(miss=[8])),
        ("wrong-left-side", "Columns take both sides.", figure(miss=[3, 4, 5, 13, 14, 15])),
        ("wrong-pelvis", "Pelvis and thorax are not scored.", figure(miss=[6, 7])),
        (
            "absent-joint",
            "A joint that is not predicted is no detection, only a missed positive.",
            figure(absent=[10]),
        ),
        (
            "unannotated-joint",
            "Predicting a joint that the person has no annotation for is false.",
            figure(unannotated=[10]),
        ),
        (
            "neither",
            "A joint that is neither annotated nor predicted costs nothing.",
            figure(unannotated=[10], absent=[10]),
        ),
        ("one-point", "A pose may have one point only.", figure(absent=but(9))),
    ):
        yield core(f"label/{id_}", "M2 M5 C6", why, each_alone(subject))
    why = "Every joint of an unmatched pose is a false positive."
    yield core("label/stray-pose", "M5", why, groups(group([LEFT], LEFT.pose(0.625), _STRAY.pose(0.75))))
    why = "Each point is ranked by its own score, not by its pose's."
    scores = [0.875 if joint in (0, 1, 2) else 0.25 for joint in ALL]
    yield core("label/own-score", "M5 M7", why, groups(group([LEFT], LEFT.pose(scores), _STRAY.pose(0.5))))


def _positives() -> Iterator[Draft]:
    for id_, why, members, poses in (
        (
            "empty-group",
            "The people of a group with no pose are not counted, so it costs nothing.",
            [LEFT],
            [],
        ),
        (
            "empty-group-of-two",
            "An empty prediction costs nothing, however many people it misses.",
            [LEFT, RIGHT],
            [],
        ),
        (
            "pose-without-points",
            "A pose with no points is a pose, so the group's people count.",
            [LEFT],
            [figure(absent=ALL).pose()],
        ),
        (
            "pose-with-only-pelvis",
            "A pose with only pelvis and thorax is a pose.",
            [LEFT],
            [figure(absent=but(6, 7)).pose()],
        ),
        ("missed-neighbour", "One pose makes all the group's people count.", [LEFT, RIGHT], [LEFT.pose()]),
        (
            "uneven",
            "Only annotated joints are positives.",
            [LEFT, _having(RIGHT, 8, 9, 12, 13)],
            [LEFT.pose()],
        ),
    ):
        yield core(f"positives/{id_}", "M6", why, groups(group(members, *poses)))
    why = "With no pose at all, there are no detections and no positives: AP is 0."
    yield core("positives/no-poses", "M6 M8", why, MultiScene([group([LEFT]), group([RIGHT])]))


def _ranked(*detections: tuple[bool, float], missed: int = 0) -> MultiScene:
    """One group whose poses are each true (on a person of their own) or false, with these scores."""
    places = [figure().moved(256 * place) for place in range(len(detections) + missed)]
    members = [place for place, (true, _) in zip(places, detections, strict=False) if true]
    poses = [place.pose(score) for place, (_, score) in zip(places, detections, strict=False)]
    return groups(group([*members, *places[len(detections) :]], *poses))


def _ranking() -> Iterator[Draft]:
    yes, no = True, False
    for id_, why, scene in (
        (
            "false-last",
            "A false positive below every true one costs nothing.",
            _ranked((no, 1 / 32), (yes, 0.5)),
        ),
        (
            "false-first",
            "Detections are sorted by falling score, not left in file order.",
            _ranked((yes, 0.5), (no, 0.75)),
        ),
        (
            "tie-true-first",
            "Tied scores keep file order, and are not merged into one step.",
            _ranked((yes, 0.5), (no, 0.5)),
        ),
        (
            "tie-false-first",
            "Tied scores keep file order, also when that hurts.",
            _ranked((no, 0.5), (yes, 0.5), (yes, 0.25), (no, 0.25)),
        ),
        (
            "tie-mixed",
            "A run of tied scores is taken one by one.",
            _ranked((yes, 0.5), (no, 0.5), (no, 0.5), (yes, 0.5), (no, 0.5)),
        ),
        (
            "tie-long",
            "The sort is stable beyond 16 detections, where quicksort stops being so.",
            _ranked(*((place % 3 == 0, 0.5) for place in range(20))),
        ),
        (
            "tie-two-levels",
            "The sort is stable where it has to move tied scores, which a vectorised sort is not.",
            _ranked(*((place % 3 == 0, (0.5, 0.75)[place % 2]) for place in range(20))),
        ),
        ("negative", "Negative scores are ordinary.", _ranked((no, -2), (yes, -1))),
        ("zero", "A score of 0 is ordinary.", _ranked((yes, 0), (no, 0.5))),
        ("above-one", "Scores need not be probabilities.", _ranked((no, 2), (yes, 30))),
    ):
        yield core(f"rank/{id_}", "M7", why, scene)
    found = [figure().moved(256 * place) for place in range(4)]
    poses = [
        each.pose((16 * place + joint + 0.5) / 100 for joint in range(16)) for place, each in enumerate(found)
    ]
    why = "True detections with scores from 0.005 to 0.635, so that Total tells a cut-off."
    yield core("rank/score-ladder", "M5 M7", why, groups(group(found, *poses)))
    why = "Ties across groups keep the groups' order."
    scene = groups(group([LEFT], LEFT.pose()), group([LEFT], _STRAY.pose()))
    yield core("rank/tie-across-groups", "M7", why, scene)
    for id_, why, scene in (
        ("nan-false", "A NaN score ranks first.", _ranked((yes, 0.5), (no, NAN))),
        ("nan-true", "A point with a NaN score is still a detection.", _ranked((no, 0.5), (yes, NAN))),
        ("nan-tie", "NaN scores keep file order among themselves.", _ranked((yes, NAN), (no, NAN))),
        ("nan-before-infinite", "NaN ranks even above +Inf.", _ranked((no, INF), (yes, NAN))),
        ("negative-infinite", "A score of -Inf is still a detection.", _ranked((yes, -INF), (no, 0.5))),
        (
            "close",
            "Scores that float32 would tie are still told apart.",
            _ranked((no, 0.5), (yes, 0.5 + 2**-40)),
        ),
    ):
        yield edge(f"rank/{id_}", "M7", why, scene)
    for id_, why, pattern, missed in (
        ("envelope", "Precision is made non-increasing before the area is taken.", "-++", 0),
        ("all-points", "The area is over all points, not 11 or 101 samples.", "+-+--+", 3),
        ("low-recall", "Recall that is never reached adds nothing.", "+", 5),
        ("sawtooth", "Each rise in recall is paid at the best later precision.", "+--++-+---+", 1),
    ):
        detections = [(mark == "+", 1 - place / 16) for place, mark in enumerate(pattern)]
        yield core(f"area/{id_}", "M8", why, _ranked(*detections, missed=missed))


def _averages() -> Iterator[Draft]:
    for id_, why, subject in (
        ("never-predicted", "With positives and no detections, AP is 0.", figure(absent=[0])),
        (
            "never-annotated",
            "With detections and no positives, AP is NaN, and so are its column and Total.",
            figure(unannotated=[0]),
        ),
        (
            "never-seen",
            "With no detections, AP is 0 even with no positives.",
            figure(unannotated=[0], absent=[0]),
        ),
        ("pelvis-never-annotated", "Nobody needs a pelvis or a thorax.", figure(unannotated=[6, 7])),
    ):
        scene = MultiScene([group([subject], subject.pose(score)) for score in (0.75, 0.5)])
        yield core(f"average/{id_}", "M8 M9 C6", why, scene)
    why = "One group is enough."
    yield core("average/lone-group", "M9", why, MultiScene([group([LEFT], figure(miss=[0]).pose())]))
    why = "Every joint type has an AP of its own, in scored order."
    stairs = each_alone(*(figure(absent=range(step, 16)) for step in range(2, 17)))
    yield core("average/all-different", "M9 C6", why, stairs)
    why = "Total is the mean of 14 APs, however many positives each has."
    scene = groups(group([_having(LEFT, 8, 9), _having(RIGHT, 8, 9)], figure(absent=but(8, 9)).pose()))
    yield core("average/uneven-joints", "M9", why, scene)
    why = "Detections are pooled over groups: AP is not a mean of the groups' APs."
    scene = groups(group([LEFT], LEFT.pose(0.875), _STRAY.pose(0.75)), group([LEFT], LEFT.pose(0.625)))
    yield core("average/pooled-groups", "M7", why, scene)

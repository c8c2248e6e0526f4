"""The quirks, those that matter most first. No measured number is written here: see `Quirk.real_data`."""

from dataclasses import dataclass

from conformance.deviations import CATALOGUE, Deviation
from conformance.spec import readings
from mpii_ref.inputs import Task


@dataclass(frozen=True)
class Contrast:
    """Another reading, to set against the toolkit's."""

    task: Task
    deviation: Deviation
    case: str = ""
    """By default the smallest witness."""
    pictured: bool = False


@dataclass(frozen=True)
class Quirk:
    id: str
    title: str
    rules: str
    toolkit: str
    contrasts: list[Contrast]
    papers: str = ""
    """Empty where they are silent."""
    real_data: str = ""
    """A format string, over the stored experiments and each task's official Total as `single` and `multi`."""


def _single(deviation_id: str, case: str = "", pictured: bool = False) -> Contrast:
    return Contrast("single", CATALOGUE[deviation_id], case and f"single/{case}", pictured)


def _multi(deviation_id: str, case: str = "", pictured: bool = False) -> Contrast:
    return Contrast("multi", CATALOGUE[deviation_id], case and f"multi/{case}", pictured)


_ANDRILUKA, _PISHCHULIN = "Andriluka et al. (CVPR 2014)", "Pishchulin et al. (CVPR 2016)"

_QUIRKS = [
    Quirk(
        "empty-groups",
        "Predicting nothing for a group costs nothing",
        "M6",
        "People count as positives only if their group has a predicted pose. A method can therefore raise "
        "its mAP by withholding every pose of the groups that it is unsure of. A single pose, even one with "
        "no points, brings the whole group back.",
        [_multi("empty-groups-counted", pictured=True), _multi("pointless-pose-is-no-pose")],
        papers=f"{_PISHCHULIN} assign poses to people, and report AP for each part. They name no exception "
        "for a group without poses.",
        real_data="Every group of the public file has a pose. Deleting the poses of the "
        "{confident_half[emptied]:.0f} groups with the lowest mean score, which is half of them, raises mAP "
        "from {multi:.2f} to {confident_half[official]:.2f}. Counting their people as missed gives "
        "{confident_half[counted]:.2f}.",
    ),
    Quirk(
        "sc-bias",
        "Head size comes from the box, not from the head segment",
        "C1",
        "The threshold is half of 0.6 times the head box's diagonal. The factor, `SC_BIAS`, makes that "
        "stricter than half of the segment from upper neck to head top, and an evaluator that leaves it out "
        "is far more lenient.",
        [_single("head-segment", pictured=True), _multi("head-segment"), _single("head-factor")],
        papers=f"{_ANDRILUKA} set the threshold of PCKh at 50% of the head segment's length.",
        real_data="The annotated segment is {segment_share[share]:g} times the diagonal, within "
        "{segment_share[tolerance]:g}, for {segment_share[near]:,.0f} of the {segment_share[people]:,.0f} "
        "people who have both of its ends. Scored by the segment, which leaves out people without one, "
        "{segment_gain[files]:.0f} public prediction files gain {segment_gain[least]:.2f} to "
        "{segment_gain[most]:.2f} points.",
    ),
    Quirk(
        "pooled-total",
        "Total is not the mean of the columns, except in mAP",
        "S6 M9",
        "The Total of PCKh pools all counted joints, so ankles, which are often not annotated, weigh less "
        "than shoulders. It cannot be recomputed from the printed row. The Total of the multi-person table "
        "is the plain mean of 14 APs.",
        [_single("total-mean-of-joints"), _multi("map-weighted")],
    ),
    Quirk(
        "nan-annotations",
        "NaN means opposite things in the two tasks",
        "S4 M2",
        "In PCKh, an annotated point with NaN coordinates is left out, like a joint that is not annotated. "
        "In AP the same point is a positive that no pose can find. Likewise a predicted point at NaN is a "
        "false positive, where leaving it out would only be a miss. So a converter that pads missing joints "
        "with NaN is harmless in one task and lowers the score in the other.",
        [
            Contrast("single", readings.NAN_IS_MISSED, "single/points/nan-truth"),
            _multi("nan-truth-is-absent"),
            _multi("nan-prediction-is-absent"),
        ],
        real_data="The public files have no NaN points. Writing the unannotated joints of the multi-person "
        "file as NaN lowers mAP from {multi:.2f} to {nan_for_unannotated[official]:.2f}.",
    ),
    Quirk(
        "silent-shift",
        "One extra rectangle shifts every later prediction",
        "S2",
        "Predicted rectangles are not paired with people image by image. They are laid in one row across "
        "all images. After one extra or missing rectangle, or one without `objpos`, everybody is compared "
        "with somebody else's prediction, and no message says so.",
        [_single("paired-within-image", "shift/extra-rectangle")],
        real_data="One extra rectangle in entry {extra_rectangle[entry]:,.0f} of "
        "{extra_rectangle[entries]:,.0f} lowers Total from {single:.2f} to {extra_rectangle[official]:.2f}.",
    ),
    Quirk(
        "occluded-joints",
        "Visibility is never read",
        "C4",
        "An occluded joint is scored like any other, in both tasks.",
        [_single("visible-only")],
        papers=f"{_ANDRILUKA} annotate each joint's visibility.",
    ),
    Quirk(
        "fourteen-joints",
        "Pelvis and thorax are not scored",
        "C3 S6",
        "Fourteen joints are scored. Pelvis and thorax take no part in any result, nor in assigning poses "
        "to people.",
        [_single("total-with-pelvis-and-thorax", "joints/pelvis"), _multi("fit-with-pelvis-and-thorax")],
        papers=f"{_ANDRILUKA} annotate 16 joints.",
    ),
    Quirk(
        "no-pcpm",
        "The paper's working metric is not in the toolkit",
        "C2",
        "Only PCKh and AP are implemented: no PCPm, PCP or PCK. `mpii score --metric` computes them.",
        [Contrast("single", readings.PCPM, "single/head/sc-bias"), _single("joint-box-normaliser")],
        papers=f"{_ANDRILUKA} work with PCPm: a part is correct if both of its ends are within 50% of that "
        "part's mean length over the test set. PCP takes the part's own length. The PCK of Yang and Ramanan "
        "(2013) takes a fraction of the longer side of the box around the joints.",
        real_data="Predictions with a PCKh of {single:.2f} have a PCPm of {parts[pcpm]:.2f} and a PCP of "
        "{parts[pcp]:.2f}.",
    ),
    Quirk(
        "separated-people",
        "Only the people listed in single_person are scored",
        "S1",
        "Of the people in a test image, only those in `single_person` who have an `objpos` count. "
        "Validation scores, by convention, are over everybody in the split, so they are not over the same "
        "kind of people as test scores.",
        [_single("everybody-scored")],
        real_data="Only {separated_only[people]:,.0f} of the validation people are listed. They score "
        "{separated_only[official]:.2f}, and everybody together {single:.2f}.",
    ),
    Quirk(
        "head-column",
        "Head is two joints, and a column is a mean of two rates",
        "C6",
        "Head averages upper neck and head top. Unlike Total, a column does not pool: it is the plain mean "
        "of two percentages, however many people each is over.",
        [_single("head-top-only"), _single("columns-pooled")],
    ),
    Quirk(
        "on-the-threshold",
        "A joint exactly on the threshold is correct",
        "C2",
        "The comparison is `<=`. It matters most at the curve's first threshold, 0, where exact predictions "
        "are correct.",
        [_single("strict-threshold")],
    ),
    Quirk(
        "raw-coordinates",
        "No coordinate is special, and no pixel is added",
        "C4",
        "Zero and negative coordinates are places, not marks for a missing joint. The annotations count "
        "pixels from 1, and 0-based predictions are scored as they are, one pixel off.",
        [_single("pixel-offset"), _single("nonpositive-unannotated")],
    ),
    Quirk(
        "missing-predictions",
        "A missing prediction is infinitely far away",
        "S3",
        "In PCKh, a joint that is not predicted is wrong, and so is every joint of a person with no "
        "predicted points. Withholding gains nothing here, unlike in the multi-person task.",
        [_single("missing-person-skipped")],
    ),
    Quirk(
        "zero-head",
        "With a head of size zero, exact predictions vanish",
        "S4",
        "An exact prediction gives 0/0 and is left out, while any other is infinitely far and wrong. Such a "
        "person can only lower PCKh.",
        [_single("zero-head-exact-correct", "head/zero-size-mixed")],
    ),
    Quirk(
        "names-ignored",
        "Image names are never compared",
        "C5",
        "Entries pair with the ground truth by position. Predictions in another order are scored against "
        "the wrong images, even though each names the right one.",
        [_single("paired-by-name")],
    ),
    Quirk(
        "repeated-ids",
        "Of two points with one id, the first counts",
        "C3",
        "Points are looked up by `id`. A later point with the same id, and one with an unknown id, are "
        "dropped without a message.",
        [_single("last-point-wins"), _single("points-by-position")],
    ),
    Quirk(
        "one-joint-steals",
        "A person with one annotated joint can take a neighbour's pose",
        "M3",
        "Fit is the share of the person's annotated joints that match. One joint of one beats 13 of 14, and "
        "the pose's other joints are then false positives.",
        [_multi("fit-by-count", pictured=True)],
        papers=f"{_PISHCHULIN} assign a pose to the person for whom its PCKh is highest.",
    ),
    Quirk(
        "no-second-choice",
        "A pose that loses its best person gets no other",
        "M4",
        "Each pose picks one person, and each person one of those poses. A loser is false in every joint, "
        "even if it also fits somebody who is free. Scores play no part, and ties go to whoever comes first "
        "in the file.",
        [
            _multi("greedy-by-fit", pictured=True),
            _multi("confident-pose-wins", "assign/confidence-is-ignored"),
            _multi("last-person-wins-tie"),
        ],
        papers=f"{_PISHCHULIN} give each person at most one pose, by highest PCKh, and count the other "
        "poses as false positives.",
    ),
    Quirk(
        "unannotated-is-false",
        "In AP, predicting an unannotated joint is a false positive",
        "M5",
        "PCKh ignores a prediction for a joint that is not annotated. AP counts it against the method, at "
        "that point's own score: a pose has no score as a whole.",
        [_multi("unannotated-detections-ignored"), _multi("pose-score")],
    ),
    Quirk(
        "tied-scores",
        "With tied scores, AP depends on the order of the file",
        "M7",
        "Detections with equal scores are taken one by one, in file order. A NaN score ranks first.",
        [_multi("score-ties-reversed"), _multi("nan-scores-last")],
    ),
    Quirk(
        "ap-area",
        "AP is over all points, and may be 0 or NaN when nobody has the joint",
        "M8 M9",
        "The area is taken over every step, with precision made non-increasing. A joint type that nobody "
        "has gets 0 if it is never predicted, and NaN if it is. Either goes into the mean, so perfect "
        "predictions on a small subset can score under 100.",
        [
            _multi("ap-11-point", "area/all-points"),
            _multi("ap-without-envelope", "area/envelope"),
            _multi("no-positives-nan", "average/never-seen"),
        ],
    ),
    Quirk(
        "scored-groups",
        "The multi-person task scores groups, not images",
        "M1",
        "A submission has one entry for each scored group. A correct pose on somebody outside the group is "
        "a false positive. A group is dropped whole if one member is in `single_person`, and a member who "
        "is listed twice has to be found twice.",
        [_multi("repeated-member-once")],
    ),
    Quirk(
        "curve-and-area",
        "The curve starts at 0, and AUC is a rescaled area",
        "S7 S8",
        "There are 51 thresholds, so PCKh@0.1 is the 11th value. HRNet's Mean@0.1 is the 12th. AUC is the "
        "area under the lines that join them, divided by 0.5, which is not their mean.",
        [_single("at-next-threshold", "curve/around-a-tenth"), _single("auc-mean-of-points")],
    ),
    Quirk(
        "last-bit",
        "On the threshold, the formula for a length decides",
        "C7 S7",
        "Octave's vector length can be one bit away from the exact value even for whole pixels, and `k * "
        "0.01` from `k / 100`. That decides a joint which is on the threshold in exact arithmetic. `mpii "
        "check` does not count such cases against an evaluator.",
        [
            Contrast("single", readings.HYPOT, "single/last-bit/pythagorean-48-55"),
            Contrast("single", readings.HUNDREDTHS, "single/last-bit/step-35"),
        ],
    ),
    Quirk(
        "number-classes",
        "The class in which a coordinate is saved can change the score",
        "S9 M10",
        "PCKh widens coordinates to double. AP computes in the class that it is given, so the same float32 "
        "numbers can be correct in one task and wrong in the other.",
        [_single("float32-distances", "points/single-class"), _multi("single-class-widened")],
    ),
    Quirk(
        "lone-coordinate",
        "A point with one coordinate lies on the diagonal",
        "S10",
        "If `x` or `y` is empty, the other is used for both, and the joint can even be correct.",
        [_single("lone-coordinate-absent")],
    ),
    Quirk(
        "plain-input-raises",
        "Some clear inputs are errors, and not the same ones in both tasks",
        "S11 M11",
        "Integer coordinates and a pose with empty `annopoints` pass in PCKh, and raise in AP. Predictions "
        "without `image.name` raise in PCKh, which never compares the names, and pass in AP. `mpii submit "
        "--check` finds all of these.",
        [
            Contrast("single", readings.LENIENT_SINGLE, "single/entries/no-image"),
            Contrast("multi", readings.LENIENT_MULTI, "multi/points/uint8"),
        ],
    ),
]
QUIRKS = {quirk.id: quirk for quirk in _QUIRKS}

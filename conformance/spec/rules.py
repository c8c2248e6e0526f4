"""What the toolkit does, rule by rule. Cases, deviations and quirks refer to these ids."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    title: str
    statement: str
    """Plain text, with `backticks` around names."""


RULES: dict[str, Rule] = {
    "C1": Rule(
        "Head size",
        "Take the diagonal of the ground truth's head box, and multiply it by exactly 0.6 (`SC_BIAS`). The "
        "corners may come in either order. A head box in a prediction is never used. A box stored in single "
        "class is measured in single precision, in both tasks.",
    ),
    "C2": Rule(
        "Distance and threshold",
        "Divide the Euclidean error of a joint by the head size. The joint is correct if that distance is at "
        "most the threshold, which is 0.5 for the table.",
    ),
    "C3": Rule(
        "Joint ids",
        "A point's `id` says which joint it is; its place in the list does not. If an id repeats, the "
        "earliest point counts. Pelvis (6), thorax (7), and any id that is empty or not one of 0-15 are not "
        "scored.",
    ),
    "C4": Rule(
        "Coordinates as given",
        "Coordinates are used as they stand: nothing is added for the pixel origin, and 0 or a negative "
        "value is a place like any other. `is_visible` has no effect.",
    ),
    "C5": Rule(
        "Entries pair by position",
        "The nth entry of the predictions belongs to the nth test image, or group, whatever the image names "
        "say. The toolkit raises if the two counts differ.",
    ),
    "C6": Rule(
        "Columns",
        "Each column averages the percentages of its two joints, unweighted, and is NaN if either is. The "
        "table shows one decimal, with the rounding of C's `printf`.",
    ),
    "C7": Rule(
        "Lengths to the last bit",
        "The head diagonal, and the joint error of the multi-person task, are Octave's vector length: `big "
        "* sqrt(1 + (small / big)^2)`, from the larger and the smaller absolute component. A zero vector "
        "gives 0, a NaN component NaN, and otherwise an infinite one Inf. The last bit often differs from "
        "`hypot`. The joint error of the single-person task is `sqrt(dx^2 + dy^2)`.",
    ),
    "S1": Rule(
        "Who is scored",
        "A person is scored if their image is a test image (`img_train` is 0), their `objpos` is not empty, "
        "and the image's `single_person` lists their 1-based index. An index with no such person does no "
        "harm.",
    ),
    "S2": Rule(
        "Rectangles form one row",
        "Predictions have an entry for each test image. On each side, the rectangles that have an `objpos` "
        "are strung together across all images, and a scored person gets the prediction at their own place "
        "in that row. One rectangle too many or too few therefore hands every later person somebody else's "
        "prediction, with no message. The toolkit raises only if the row ends before the last scored "
        "person. Rectangles after that person are not used.",
    ),
    "S3": Rule(
        "A missing prediction is wrong",
        "A predicted coordinate that is absent or NaN becomes +Inf, which makes the joint wrong. If "
        "`annopoints` or `point` is absent or empty, that goes for every joint.",
    ),
    "S4": Rule(
        "A NaN distance is not counted",
        "A joint with a NaN distance is neither correct nor counted. This happens when it is not annotated, "
        "when either annotated coordinate is NaN, when the head box has a NaN (for all of that person's "
        "joints), when an exact prediction meets a head box that is empty or of size zero (0/0), and when a "
        "missing prediction meets ground truth at +Inf or an infinite head size. With a head size of zero, "
        "an inexact prediction is wrong.",
    ),
    "S5": Rule(
        "A joint's rate",
        "The PCKh of a joint type is `100 * (correct / counted)` over all people, in that order of "
        "operations. With nobody counted it is NaN.",
    ),
    "S6": Rule(
        "Total is pooled",
        "Total is the share that is correct of all counted joints of the 14 scored types, and UBody the "
        "same for ids 10-15. They are not averages of rates, so a joint type that nobody has does not make "
        "them NaN. They are NaN only when nothing is counted.",
    ),
    "S7": Rule(
        "The curve's thresholds",
        "The curve is Total at `k * 0.01` for k from 0 to 50, which is one bit above `k / 100` when k is "
        "35, 41 or 47. The table is taken at the last of these. That is Octave's range, which is filled "
        "from its start. MATLAB fills a range from both ends, so its thresholds should differ in the last "
        "bit when k is 29, 33, 34, 35 or 47. We derived that and did not run it. It would change no "
        "result on the public files, and in the cases only values that are not judged.",
    ),
    "S8": Rule(
        "AUC",
        "Join the points of the curve by straight lines, stretch the thresholds to run from 0 to 1, and "
        "take the area. The toolkit integrates numerically, so it misses the exact trapezoid sum: on "
        "rare curves by over 0.001 points. A NaN curve has a NaN area.",
    ),
    "S9": Rule(
        "Number classes in PCKh",
        "A point's `x` and `y` are first joined into one class. An integer class wins, and the other "
        "coordinate is rounded and saturated to it; failing that, single wins. The pair is then widened to "
        "double, before any arithmetic.",
    ),
    "S10": Rule(
        "A lone coordinate",
        "If a point's `x` or `y` is empty, the other stands for both. The same goes for one corner of a "
        "head box. If each corner has only one number, the diagonal is their difference, and if only one "
        "corner is wholly empty, the toolkit raises. The multi-person task does the same.",
    ),
    "S11": Rule(
        "Errors in PCKh",
        "The toolkit raises for an entry, of ground truth or predictions, that has a rectangle with an "
        "`objpos` and no `image.name`. For a scored person it raises if the points lack an `id`, `x` or `y` "
        "field; if a point's `x` and `y` are both empty, even on pelvis or thorax; if a field of the head "
        "box is missing; or if the head box is of integer class.",
    ),
    "M1": Rule(
        "Which groups are scored",
        "The groups file lists each image's groups. Those of test images are scored in that order, unless "
        "they are empty or `single_person` lists one of their members. One member is enough for a group. "
        "Somebody who is in two groups, or twice in one, counts twice. Predictions have an entry for each "
        "scored group, not for each image, and need neither `objpos` nor `image`.",
    ),
    "M2": Rule(
        "A NaN point is present",
        "A joint exists if there is a point with its id, whatever the coordinates, and a NaN distance is "
        "never a match. A NaN annotation is thus a positive that cannot be found, unlike in S4, and a NaN "
        "prediction is a false positive.",
    ),
    "M3": Rule(
        "Fit",
        "A pose's fit to a person is the share of that person's annotated scored joints that it matches: "
        "within 0.5 of the person's own head size, as in C2. Nothing fits a person who has no such joint. "
        "One who has just one can reach a fit of 1, and draw a pose away from a fully annotated neighbour.",
    ),
    "M4": Rule(
        "Assignment",
        "First every pose picks the person whom it fits best. Then every person picks the best-fitting of "
        "the poses that picked them. In both steps a tie goes to the earlier one, a fit of 0 does not "
        "count, and scores are not consulted. A pose that is turned down stays unmatched, even if somebody "
        "else is free.",
    ),
    "M5": Rule(
        "True and false detections",
        "Each scored joint of each pose is one detection, ranked by the `score` of that point. It is true "
        "only if the pose is matched to a person and the joint matches theirs. So it is false if the pose "
        "is unmatched, and also if the person has no annotation for that joint.",
    ),
    "M6": Rule(
        "Positives need a pose",
        "The positives are the annotated joints of those groups for which at least one pose is predicted. "
        "People in a group with no pose are not missed: they are not counted at all. Any pose will do, even "
        "one with an empty list of points or with nothing but a pelvis.",
    ),
    "M7": Rule(
        "Ranking",
        "For each joint type, the detections of all groups are ranked together, highest score first. Equal "
        "scores stay in file order, by group and then by pose, and each is a step of its own. NaN ranks "
        "above everything. A score may be negative.",
    ),
    "M8": Rule(
        "Average precision",
        "Raise the precision at each step to the best that any later step has, and take the area under the "
        "curve over every rise in recall, in percent. A joint type with no detections gets 0, whether or "
        "not it has positives. One with detections but no positives gets NaN.",
    ),
    "M9": Rule(
        "Total is a mean",
        "Total, or mAP, averages the 14 APs, unweighted, and is NaN if any is. This task has no UBody.",
    ),
    "M10": Rule(
        "Number classes in AP",
        "A distance is computed in single precision if one of its coordinates is stored in single class. "
        "Unlike in S9, nothing is widened.",
    ),
    "M11": Rule(
        "Errors in AP",
        "The toolkit raises for a group member who does not exist; a predicted `annorect` that is not a "
        "struct; a pose with absent or empty `annopoints`, or without `point` or `id` fields; and a scored "
        "point whose `score` is absent or empty. Coordinates that are both empty, or of integer class, "
        "raise only where a pose and a person of its group both have that joint; but if the coordinates "
        "are empty on both sides, the joint matches at distance 0. Ground truth raises if it "
        "lacks `annopoints`, `id` or a head-box field, or has an integer head box, but only in a group with "
        "a pose. Empty `annopoints` in the ground truth are no error: that person has no joints.",
    ),
}
